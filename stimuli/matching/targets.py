"""What a face is matched to: the blend of a panel's other faces that most resembles it."""

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.features import CHANNELS, mirrored
from facespace.stimuli.space.images import resized

# The most that one face weighs in a blend. Two photographs of one face would otherwise chase each
# other and not the reference; at the coarse levels, though, a good lookalike is worth that risk.
MAX_WEIGHT, MAX_COARSE_WEIGHT = 0.15, 0.4
FINE_SIZE = 128
PROBE_SIZE = 64  # enough pixels to judge a likeness
PART_WIDTH = 8192  # a long product is shared between the cores in parts of this many columns


def probes(textures: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The features (n, size, size, 4) at some flat pixel indices, as one row for each texture."""
    count = len(textures)
    return textures.reshape(count, -1, CHANNELS).take(pixels, axis=1).reshape(count, -1)


def _parts(width: int) -> list[slice]:
    return [slice(start, start + PART_WIDTH) for start in range(0, width, PART_WIDTH)]


def _inner_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each row of `first` with each row of `second`."""
    parts = parallel_map(lambda part: first[:, part] @ second[:, part].T, _parts(first.shape[1]))
    return np.sum(parts, axis=0, dtype=float)


def _capped(weights: np.ndarray, most: float) -> np.ndarray:
    """Rows of weights, with what exceeds `most` shared among the row's other members."""
    excess = np.maximum(weights - most, 0)
    takes_a_share = (np.abs(weights) > 1e-9) & (excess == 0)
    share = excess.sum(axis=1) / np.maximum(takes_a_share.sum(axis=1), 1)
    return weights + np.where(takes_a_share, share[:, None], -excess)


class Targets:
    """Ridge regressions on a panel's features (n, size, size, 4), within a `region` of the images.

    `with_mirror_images` doubles the panel, which makes the targets of a small set less noisy.
    """

    def __init__(
        self, panel: np.ndarray, region: np.ndarray, *, with_mirror_images: bool = False
    ) -> None:
        self.member_count = len(panel)
        if with_mirror_images:
            panel = np.concatenate([panel, mirrored(panel)])
        self.panel = panel
        self.size = panel.shape[1]
        stride = max(1, self.size // PROBE_SIZE)
        inside = resized(region, self.size) > 0.5
        rows, columns = np.nonzero(inside[::stride, ::stride])
        self.pixels = (rows * self.size + columns) * stride

        self.probes = probes(panel, self.pixels)
        self.mean = self.probes.mean(axis=0)
        self.probes -= self.mean
        gram = _inner_products(self.probes, self.probes)
        spread = gram.trace() / len(gram) + 1e-3
        self.offset = 100 * spread  # a large constant feature makes the weights sum to one
        self.gram = gram + self.offset
        # The ridge is one face's own spread: with less, a blend would copy the face's misalignment.
        self.inverse = np.linalg.inv(self.gram + spread * np.eye(len(gram)))

    def of(self, textures: np.ndarray, without: np.ndarray | None = None) -> np.ndarray:
        """A target for each texture, which makes no use of the member that `without` names."""
        products = _inner_products(probes(textures, self.pixels) - self.mean, self.probes)
        return self._blends(self._weights(products + self.offset, without))

    def of_members(self) -> np.ndarray:
        """Each member's target, from the others."""
        members = np.arange(self.member_count)
        return self._blends(self._weights(self.gram[members], without=members))

    def _weights(self, products: np.ndarray, without: np.ndarray | None) -> np.ndarray:
        weights = products @ self.inverse
        if without is not None:
            weights -= self._part_owed_to(without, weights)
        most = MAX_WEIGHT if self.size >= FINE_SIZE else MAX_COARSE_WEIGHT
        twice_the_mean = 2 / len(self.panel)
        return _capped(weights, max(most, twice_the_mean)).astype(np.float32)

    def _part_owed_to(self, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What each row of `weights` loses in the exact regression without its one of `members`."""
        images = members[:, None] + np.arange(0, len(self.panel), self.member_count)
        among_them = self.inverse[images[:, :, None], images[:, None, :]]
        unwanted = np.take_along_axis(weights, images, axis=1)
        amounts = np.linalg.solve(among_them, unwanted[..., None])
        return (amounts * self.inverse[images]).sum(axis=1)

    def _blends(self, weights: np.ndarray) -> np.ndarray:
        members = self.panel.reshape(len(self.panel), -1)
        blends = np.empty((len(weights), members.shape[1]), np.float32)

        def blend(part: slice) -> None:
            np.matmul(weights, members[:, part], out=blends[:, part])

        parallel_map(blend, _parts(members.shape[1]))
        return blends.reshape(-1, *self.panel.shape[1:])
