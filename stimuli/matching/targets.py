"""What a face is matched to: the blend of a panel's other faces that most resembles it."""

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.features import CHANNELS, mirrored
from facespace.stimuli.space.images import resized

# Two photographs of one person would hold on to each other, and not go to the reference. So one
# face weighs little in a blend. In a small set that is not enough, and such a pair is kept apart.
MAX_WEIGHT = 0.15
SAME_PERSON = 0.42  # different people's asymmetries correlate less than this
ANCHOR_WEIGHT = 1.5  # in faces
PROBE_SIZE = 40  # enough pixels to judge a likeness
PART_WIDTH = 8192  # a long product is shared between the cores in parts of this many columns


def _probes(textures: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The features (n, size, size, 4) at some flat pixel indices, as one row for each texture."""
    count = len(textures)
    return textures.reshape(count, -1, CHANNELS).take(pixels, axis=1).reshape(count, -1)


def _parts(width: int) -> list[slice]:
    return [slice(start, start + PART_WIDTH) for start in range(0, width, PART_WIDTH)]


def _inner_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of each row of `first` with each row of `second`."""
    parts = parallel_map(lambda part: first[:, part] @ second[:, part].T, _parts(first.shape[1]))
    return np.sum(parts, axis=0, dtype=float)


def _capped(weights: np.ndarray) -> np.ndarray:
    """Rows of weights, with what is too much for one member shared among the row's others."""
    is_used = np.abs(weights) > 1e-9
    twice_the_mean = 2 / is_used.sum(axis=1, keepdims=True)
    most = np.maximum(MAX_WEIGHT, twice_the_mean)
    excess = np.maximum(weights - most, 0)
    takes_a_share = is_used & (excess == 0)
    share = excess.sum(axis=1) / np.maximum(takes_a_share.sum(axis=1), 1)
    return weights + np.where(takes_a_share, share[:, None], -excess)


class Targets:
    """Ridge regressions on a panel's features (n, size, size, 4), within a `region` of the images.

    Two things make the targets of a small set less noisy. `with_mirror_images` doubles the panel,
    and the features of an `anchor`, a typical face, are mixed into every target.
    """

    def __init__(
        self,
        panel: np.ndarray,
        region: np.ndarray,
        *,
        with_mirror_images: bool = False,
        anchor: np.ndarray | None = None,
    ) -> None:
        self.member_count, self.anchor = len(panel), anchor
        if with_mirror_images:
            panel = np.concatenate([panel, mirrored(panel)])
        self.panel = panel
        self.size = panel.shape[1]
        stride = max(1, self.size // PROBE_SIZE)
        inside = resized(region, self.size) > 0.5
        rows, columns = np.nonzero(inside[::stride, ::stride])
        self.pixels = (rows * self.size + columns) * stride

        self.probes = _probes(panel, self.pixels)
        self.mean = self.probes.mean(axis=0)
        self.probes -= self.mean
        gram = _inner_products(self.probes, self.probes)
        spread = gram.trace() / len(gram) + 1e-3
        self.offset = 100 * spread  # a large constant feature makes the weights sum to one
        self.gram = gram + self.offset
        self.same_person = self._same_person(gram)
        # The ridge is one face's own spread: with less, a blend would copy the face's misalignment.
        self.inverse = np.linalg.inv(self.gram + spread * np.eye(len(gram)))

    def of(self, textures: np.ndarray, without: np.ndarray | None, *, out: np.ndarray) -> None:
        """Put each texture's target in `out`. None uses the member that `without` names."""
        products = _inner_products(_probes(textures, self.pixels) - self.mean, self.probes)
        self._blend(self._weights(products + self.offset, without), out)

    def of_members(self, *, out: np.ndarray) -> None:
        """Put each member's target, from the others, in `out`."""
        members = np.arange(self.member_count)
        self._blend(self._weights(self.gram[members], without=members), out)

    def people(self) -> float:
        """About how many different people the panel shows."""
        return float(np.sum(1 / self.same_person.sum(axis=1)))

    def _same_person(self, gram: np.ndarray) -> np.ndarray:
        """Which members (n, n) show one person, as far as their mirror images tell."""
        count = self.member_count
        themselves = np.eye(count, dtype=bool)
        if count == len(self.panel):
            return themselves
        asymmetric = gram[:count, :count] - gram[:count, count:]
        lengths = np.sqrt(np.maximum(asymmetric.diagonal(), 1e-3))
        are_alike = themselves | (asymmetric / np.outer(lengths, lengths) > SAME_PERSON)
        has_no_one_else = are_alike.all(axis=1)
        are_alike[has_no_one_else] = themselves[has_no_one_else]
        return are_alike

    def _weights(self, products: np.ndarray, without: np.ndarray | None) -> np.ndarray:
        weights = products @ self.inverse
        if without is not None:
            for row, member in zip(weights, without, strict=True):
                row -= self._part_owed_to(member, row)
        return _capped(weights).astype(np.float32)

    def _part_owed_to(self, member: int, weights: np.ndarray) -> np.ndarray:
        """What some `weights` lose in the exact regression without a member's person."""
        copies = len(self.panel) // self.member_count
        images = np.flatnonzero(np.tile(self.same_person[member], copies))
        amounts = np.linalg.solve(self.inverse[np.ix_(images, images)], weights[images])
        return amounts @ self.inverse[images]

    def _blend(self, weights: np.ndarray, targets: np.ndarray) -> None:
        members = self.panel.reshape(len(self.panel), -1)
        blends = targets.reshape(len(targets), -1)

        def blend(part: slice) -> None:
            np.matmul(weights, members[:, part], out=blends[:, part])

        parallel_map(blend, _parts(members.shape[1]))
        if self.anchor is not None:
            share = ANCHOR_WEIGHT / (ANCHOR_WEIGHT + self.people() - 1)
            targets += share * (self.anchor - targets)
