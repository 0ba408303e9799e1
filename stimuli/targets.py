"""What a face is matched to: the blend of a panel's other faces that most resembles it."""

import cv2
import numpy as np

from .pictures import resized

MAX_WEIGHT = 0.15  # of any one face in a blend
PROBE_SIZE = 128  # enough pixels to judge a likeness


class Targets:
    """Ridge regressions on a panel's features (n, size, size, 4), within a `region` of the grid."""

    def __init__(self, panel: np.ndarray, region: np.ndarray) -> None:
        self.panel = panel
        stride = max(1, len(panel[0]) // PROBE_SIZE)
        self.pixels = np.s_[:, ::stride, ::stride]
        self.mean = panel[self.pixels].mean(axis=0)
        self.weight = cv2.merge([resized(region, len(self.mean))] * 4)
        self.probes = self._probes(panel)
        gram = (self.probes @ self.probes.T).astype(float)
        spread = gram.trace() / len(gram) + 1e-3
        self.offset = 100 * spread  # makes the weights sum to one
        self.gram = gram + self.offset
        # The ridge is one face's own spread: with less, a blend would copy the face's misalignment.
        self.inverse = np.linalg.inv(self.gram + spread * np.eye(len(gram)))

    def _probes(self, textures: np.ndarray) -> np.ndarray:
        probes = textures[self.pixels] - self.mean
        probes *= self.weight
        return probes.reshape(len(textures), -1)

    def _blend(self, products: np.ndarray, without: np.ndarray | None) -> np.ndarray:
        weights = products @ self.inverse
        if without is not None:  # exactly the regression on the rest of the panel
            own = weights[np.arange(len(weights)), without] / self.inverse.diagonal()[without]
            weights -= own[:, None] * self.inverse[without]
        # Two photographs of one face would otherwise follow each other, and not the reference.
        excess = np.maximum(weights - max(MAX_WEIGHT, 2 / len(self.panel)), 0)
        others = (np.abs(weights) > 1e-9) & (excess == 0)
        weights += (
            others * (excess.sum(axis=1) / np.maximum(others.sum(axis=1), 1))[:, None] - excess
        )
        blends = weights.astype(np.float32) @ self.panel.reshape(len(self.panel), -1)
        return blends.reshape(-1, *self.panel.shape[1:])

    def of(self, textures: np.ndarray, without: np.ndarray | None = None) -> np.ndarray:
        """A target for each texture, which makes no use of the member that `without` names."""
        products = (self._probes(textures) @ self.probes.T).astype(float)
        return self._blend(products + self.offset, without)

    def of_members(self) -> np.ndarray:
        """Each member's target, from the others."""
        return self._blend(self.gram, np.arange(len(self.panel)))
