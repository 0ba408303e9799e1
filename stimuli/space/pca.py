"""Principal components, and exact leave-one-out projections, from one Gram matrix.

Everything here is in *weights* on the faces: a component or a reconstruction is `weights @ data`.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg.lapack import dlasd4

from facespace.stimuli.space.face import as_bytes

BLOCK = 1_000_000  # values converted to floating point at a time, so that memory stays small
NULL = 1e-11  # a component with less of the first one's variance is rounding error


def _blocks(data: np.ndarray) -> Iterator[slice]:
    width = max(BLOCK // len(data), 1024)
    return (slice(start, start + width) for start in range(0, data[0].size, width))


def gram(data: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Inner products (n, n) of `data` (n, H, W, ...) about their mean, inside `mask` (H, W)."""
    flat = data.reshape(len(data), -1)
    if mask is not None:
        mask = np.repeat(mask.ravel(), flat.shape[1] // mask.size)
    total = np.zeros((len(data), len(data)))
    for block in _blocks(data):
        part = (flat[:, block] if mask is None else flat[:, block].compress(mask[block], 1)) * 1.0
        part = part.astype(float, copy=False)
        part -= part.mean(axis=0)
        total += part @ part.T
    return total


def combine(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """`weights` (..., n) applied to `data` (n, ...), in its type: 8-bit data is clipped."""
    rows, flat = weights.reshape(-1, len(data)).astype(np.float32), data.reshape(len(data), -1)
    result = np.empty((len(rows), flat.shape[1]), data.dtype)
    for block in _blocks(data):
        part = rows @ flat[:, block].astype(np.float32, copy=False)
        result[:, block] = as_bytes(part) if data.dtype == np.uint8 else part
    return result.reshape(weights.shape[:-1] + data.shape[1:])


class Components:
    """The PCA of n faces, given their inner products about any common origin."""

    def __init__(self, products: np.ndarray) -> None:
        self.count = n = len(products)
        centred = products - products.mean(axis=0)
        values, vectors = np.linalg.eigh(centred - centred.mean(axis=1, keepdims=True))
        keep = np.flatnonzero(values > max(NULL * values[-1], 0))[::-1]
        self.scatter, vectors = values[keep], vectors[:, keep]
        vectors = vectors * np.where((vectors**3).sum(axis=0) < 0, -1, 1)  # a reproducible sign
        self.variances = self.scatter / (n - 1)
        self.scores = vectors * np.sqrt(self.scatter)  # (n, components)
        self.axes = (vectors / np.sqrt(self.scatter)).T  # the weights of each unit component

    def fold(self, left_out: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The other faces' first `count` components, and the left-out face's scores on them.

        The components are rows, in terms of the whole set's. Leaving out one face is a rank-one
        downdate of the scatter, so each is one root of a secular equation (Bunch, Nielsen and
        Sorensen, 1978). Components that the others lack are zero.
        """
        n, score = self.count, self.scores[left_out]
        basis = np.zeros((count, len(score)))
        if len(score) > 1:
            # LAPACK solves updates, with distinct poles and no zero in the vector.
            top, order = self.scatter[0], np.arange(len(score))
            poles = np.sqrt(1 - self.scatter / top + 1e-15 * order)
            vector = np.where(np.abs(score) > 1e-9 * top**0.5, score, 1e-9 * top**0.5)
            length = np.linalg.norm(vector)
            vector, strength = vector / length, n / (n - 1) * length**2 / top
            for k in order[: min(count, n - 2)]:
                below, root, above, _ = dlasd4(k, poles, vector, strength)
                if 1 - root**2 > NULL:
                    basis[k] = vector / (below * above)
            basis /= np.maximum(np.linalg.norm(basis, axis=1, keepdims=True), 1e-300)
        elif count and np.delete(self.scores, left_out, axis=0).var() > NULL * self.scatter.sum():
            basis[0] = 1
        return basis, basis @ score * n / (n - 1)

    def leave_one_out(self, left_out: int, levels: Sequence[int]) -> np.ndarray:
        """Weights (levels, n) that reconstruct a face from the others' first k components."""
        basis, scores = self.fold(left_out, max(levels))
        used = np.arange(len(scores)) < np.array(levels)[:, None]
        points = (used * scores) @ basis - self.scores[left_out] / (self.count - 1)
        weights = points @ self.axes + 1 / self.count
        if len(self.scatter) == self.count - 1:
            weights[:, left_out] = 0  # as it is, but for rounding
        return weights
