"""Principal components, and exact leave-one-out projections, from one Gram matrix.

Everything here is in *weights* on the faces: a component or a reconstruction is `weights @ data`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dlasd4

from facespace.stimuli.space.face import as_bytes

BLOCK = 1_000_000  # values converted to floating point at a time, so that memory stays small
MIN_BLOCK_WIDTH = 1024  # narrower products are slow
NULL = 1e-11  # a component with less of the first one's variance is rounding error


def _blocks(data: np.ndarray) -> list[slice]:
    """Ranges of the columns of `data`, once each face is flattened to a row."""
    width = max(BLOCK // len(data), MIN_BLOCK_WIDTH)
    return [slice(start, start + width) for start in range(0, data[0].size, width)]


def gram(data: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Inner products (n, n) of `data` (n, H, W, ...) about their mean, inside `mask` (H, W)."""
    flat = data.reshape(len(data), -1)
    if mask is not None:
        channels = flat.shape[1] // mask.size
        mask = np.repeat(mask.ravel(), channels)
    total = np.zeros((len(data), len(data)))
    for block in _blocks(data):
        part = flat[:, block]
        if mask is not None:
            part = part.compress(mask[block], axis=1)
        part = part.astype(float)
        part -= part.mean(axis=0)
        total += part @ part.T
    return total


def combine(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """`weights` (..., n) applied to `data` (n, ...), in its type: 8-bit data is clipped."""
    rows = weights.reshape(-1, len(data)).astype(np.float32)
    flat = data.reshape(len(data), -1)
    result = np.empty((len(rows), flat.shape[1]), data.dtype)
    for block in _blocks(data):
        part = rows @ flat[:, block].astype(np.float32, copy=False)
        result[:, block] = as_bytes(part) if data.dtype == np.uint8 else part
    return result.reshape(weights.shape[:-1] + data.shape[1:])


class Components:
    """The PCA of n faces, given their inner products about any common origin.

    Attributes
    ----------
    variances : (components,)
        From the largest down. `scatter` holds the same as sums of squares.
    scores : (n, components)
        Each face's coordinate on each component.
    axes : (components, n)
        The weights on the faces that make each component, at unit length.
    """

    def __init__(self, products: np.ndarray) -> None:
        self.count = len(products)
        centred = products - products.mean(axis=0)
        centred = centred - centred.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(centred)  # from the smallest up
        kept = np.flatnonzero(values > max(NULL * values[-1], 0))[::-1]
        self.scatter, vectors = values[kept], vectors[:, kept]
        skews = (vectors**3).sum(axis=0)
        vectors = vectors * np.where(skews < 0, -1, 1)  # a sign that is the same on any computer
        self.variances = self.scatter / (self.count - 1)
        self.scores = vectors * np.sqrt(self.scatter)
        self.axes = (vectors / np.sqrt(self.scatter)).T

    def fold(self, left_out: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The other faces' first `count` components, and the left-out face's scores on them.

        The components are rows, in terms of the whole set's. Those that the others lack are zero.
        """
        scores = self.scores[left_out]
        basis = np.zeros((count, len(scores)))
        if len(scores) > 1:
            self._downdate(scores, basis)
        elif count:  # the set has one component at most, which the others have if they vary
            others = np.delete(self.scores, left_out, axis=0)
            if others.var() > NULL * self.scatter.sum():
                basis[0] = 1
        # From the others' mean, the face is n / (n - 1) times as far as from the whole set's.
        return basis, basis @ scores * self.count / (self.count - 1)

    def _downdate(self, scores: np.ndarray, basis: np.ndarray) -> None:
        """Fill the rows of `basis` with the components of the set without the face at `scores`.

        Leaving out one face is a rank-one downdate of the scatter, so each component is one root of
        a secular equation (Bunch, Nielsen and Sorensen, 1978). LAPACK solves updates, so the
        scatter is subtracted from its largest value.
        """
        n, largest = self.count, self.scatter[0]
        # LAPACK needs distinct poles, and no zero in the vector.
        poles = np.sqrt(1 - self.scatter / largest + 1e-15 * np.arange(len(scores)))
        almost_zero = 1e-9 * largest**0.5
        vector = np.where(np.abs(scores) > almost_zero, scores, almost_zero)
        length = np.linalg.norm(vector)
        direction = vector / length
        strength = n / (n - 1) * length**2 / largest
        for k in range(min(len(basis), len(scores), n - 2)):
            poles_minus_root, root, poles_plus_root, _ = dlasd4(k, poles, direction, strength)
            share_of_largest = 1 - root**2
            if share_of_largest > NULL:
                basis[k] = direction / (poles_minus_root * poles_plus_root)
        lengths = np.linalg.norm(basis, axis=1, keepdims=True)
        np.divide(basis, lengths, out=basis, where=lengths > 0)

    def leave_one_out(self, left_out: int, levels: Sequence[int]) -> np.ndarray:
        """Weights (levels, n) that reconstruct a face from the others' first k components."""
        basis, scores = self.fold(left_out, max(levels))
        is_used = np.arange(len(scores)) < np.array(levels)[:, None]
        mean_of_others = -self.scores[left_out] / (self.count - 1)
        reconstructions = np.where(is_used, scores, 0) @ basis + mean_of_others
        weights = reconstructions @ self.axes + 1 / self.count
        if len(self.scatter) == self.count - 1:
            weights[:, left_out] = 0  # as it is, but for rounding
        return weights
