"""What a face is matched to: the blend of a panel's other faces that most resembles it."""

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.space.images import resized

# The most that one face weighs in a blend. Two photographs of one face would otherwise chase each
# other and not the reference; at the coarse levels, though, a good lookalike is worth that risk.
MAX_WEIGHT, MAX_COARSE_WEIGHT = 0.15, 0.4
PROBE_SIZE = 128  # enough pixels to judge a likeness


def probes(textures: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The features (n, size, size, 4) at some flat pixel indices, as one row for each texture."""
    return textures.reshape(len(textures), -1, 4).take(pixels, axis=1).reshape(len(textures), -1)


def _parts(width: int) -> list[slice]:
    """Column ranges, so that a long product is shared between the cores."""
    return [slice(start, start + 8192) for start in range(0, width, 8192)]


def _product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.sum(parallel_map(lambda s: a[:, s] @ b[:, s].T, _parts(a.shape[1])), 0, dtype=float)


class Targets:
    """Ridge regressions on a panel's features (n, size, size, 4), within a `region` of the grid."""

    def __init__(self, panel: np.ndarray, region: np.ndarray) -> None:
        self.panel = panel
        stride, inside = max(1, len(panel[0]) // PROBE_SIZE), resized(region, len(panel[0])) > 0.5
        rows, columns = np.nonzero(inside[::stride, ::stride])
        self.pixels = (rows * len(inside) + columns) * stride
        self.probes = probes(panel, self.pixels)
        self.mean = self.probes.mean(axis=0)
        self.probes -= self.mean
        gram = _product(self.probes, self.probes)
        spread = gram.trace() / len(gram) + 1e-3
        self.offset = 100 * spread  # makes the weights sum to one
        self.gram = gram + self.offset
        # The ridge is one face's own spread: with less, a blend would copy the face's misalignment.
        self.inverse = np.linalg.inv(self.gram + spread * np.eye(len(gram)))

    def _blend(self, products: np.ndarray, without: np.ndarray | None) -> np.ndarray:
        weights = products @ self.inverse
        if without is not None:  # exactly the regression on the rest of the panel
            own = weights[np.arange(len(weights)), without] / self.inverse.diagonal()[without]
            weights -= own[:, None] * self.inverse[without]
        most = MAX_WEIGHT if len(self.panel[0]) >= PROBE_SIZE else MAX_COARSE_WEIGHT
        excess = np.maximum(weights - max(most, 2 / len(self.panel)), 0)
        others = (np.abs(weights) > 1e-9) & (excess == 0)
        weights += (
            others * (excess.sum(axis=1) / np.maximum(others.sum(axis=1), 1))[:, None] - excess
        )
        rows, flat = weights.astype(np.float32), self.panel.reshape(len(self.panel), -1)
        blends = np.empty((len(rows), flat.shape[1]), np.float32)
        parallel_map(lambda s: np.matmul(rows, flat[:, s], blends[:, s]), _parts(flat.shape[1]))
        return blends.reshape(-1, *self.panel.shape[1:])

    def of(self, textures: np.ndarray, without: np.ndarray | None = None) -> np.ndarray:
        """A target for each texture, which makes no use of the member that `without` names."""
        products = _product(probes(textures, self.pixels) - self.mean, self.probes)
        return self._blend(products + self.offset, without)

    def of_members(self) -> np.ndarray:
        """Each member's target, from the others."""
        return self._blend(self.gram, np.arange(len(self.panel)))
