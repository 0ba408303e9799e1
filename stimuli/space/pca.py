"""Principal components, and exact leave-one-out projections, from one Gram matrix.

Everything here is in *weights* on the faces: a component or a reconstruction is `weights @ data`.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from facespace.parallel import MAX_THREADS, parallel_map
from facespace.stimuli.space.downdate import Downdate
from facespace.stimuli.space.face import as_bytes

BLOCK = 1_000_000  # values converted to floating point at a time, so that memory stays small
MIN_BLOCK_WIDTH = 1024  # narrower products are slow
FEW_ROWS = 6  # up to so many rows of weights are quicker one by one than as a matrix
MOST_BLENDED = 0.7  # of an image: picking out more would cost more time and memory than it saves
NULL = 1e-11  # a component with less of the first one's variance is rounding error
RECENT_FOLDS = 8  # are kept, as all of a person's faces share one
# A component with under this share of another's variance is far from it, and its part in that one
# is a polynomial of this degree in its variance, to 13 digits.
FAR_SHARE, FAR_DEGREE = 0.5, 17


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

    def of_block(block: slice) -> np.ndarray:
        part = flat[:, block]
        if mask is not None:
            part = part.compress(mask[block], axis=1)
        part = part.astype(float)
        part -= part.mean(axis=0)
        return part @ part.T

    blocks, total = _blocks(data), np.zeros((len(data), len(data)))
    for start in range(0, len(blocks), MAX_THREADS):  # a few at a time, as each result is large
        total += sum(parallel_map(of_block, blocks[start : start + MAX_THREADS]))
    return total


def combine(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """`weights` (..., n) applied to `data` (n, ...), in its type: 8-bit data is clipped."""
    rows = weights.reshape(-1, len(data)).astype(np.float32)
    flat = data.reshape(len(data), -1)
    result = np.empty((len(rows), flat.shape[1]), data.dtype)
    for block in _blocks(data):
        values = flat[:, block].astype(np.float32, copy=False)
        part = rows @ values if len(rows) > FEW_ROWS else np.array([row @ values for row in rows])
        result[:, block] = as_bytes(part) if data.dtype == np.uint8 else part
    return result.reshape(weights.shape[:-1] + data.shape[1:])


class Blender:
    """Makes many weighted means of 8-bit `images` (n, H, W, ...), by weights that sum to 1.

    No work is spent where all the images agree. Beyond the `wanted` pixels (H, W), a result is
    just the first image.
    """

    def __init__(self, images: np.ndarray, wanted: np.ndarray | None = None) -> None:
        self._first = images[0]
        self._is_blended = images.min(axis=0) < images.max(axis=0)
        if wanted is not None:
            self._is_blended[~wanted] = False
        self._values = images.reshape(len(images), -1)
        self._is_worth_it = self._is_blended.mean() < MOST_BLENDED
        if self._is_worth_it:
            self._values = self._values.compress(self._is_blended.ravel(), axis=1)

    def blends(self, weights: np.ndarray) -> np.ndarray:
        """An image for each row of the `weights` (..., n)."""
        values = combine(weights, self._values)
        shape = weights.shape[:-1] + self._first.shape
        if not self._is_worth_it:
            return values.reshape(shape)
        images = np.broadcast_to(self._first, shape).copy()
        for row in np.ndindex(weights.shape[:-1]):
            images[row][self._is_blended] = values[row]
        return images


class Components:
    """The PCA of n faces, given their inner products about any common origin.

    `people` names each face's person. A face is never left out without that person's others.

    Attributes
    ----------
    variances : (components,)
        From the largest down. `scatter` holds the same as sums of squares.
    scores : (n, components)
        Each face's coordinate on each component.
    axes : (components, n)
        The weights on the faces that make each component, at unit length.
    most_components : int
        How many remain, whoever is left out.
    null : float
        A scatter that is no larger is rounding error.
    """

    def __init__(self, products: np.ndarray, people: Sequence[str] | None = None) -> None:
        self.count = len(products)
        self.people = np.arange(self.count) if people is None else np.array(people)
        most_of_one_person = int(np.unique_counts(self.people).counts.max())
        self.most_components = self.count - most_of_one_person - 1
        self.basis_without = lru_cache(RECENT_FOLDS)(self._basis_without_several)
        centred = products - products.mean(axis=0)
        centred = centred - centred.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(centred)  # from the smallest up
        self.null = max(NULL * values[-1], 0)
        kept = np.flatnonzero(values > self.null)[::-1]
        self.scatter, vectors = values[kept], vectors[:, kept]
        skews = (vectors**3).sum(axis=0)
        vectors = vectors * np.where(skews < 0, -1, 1)  # a sign that is the same on any computer
        self.variances = self.scatter / (self.count - 1)
        self.scores = vectors * np.sqrt(self.scatter)
        self.axes = (vectors / np.sqrt(self.scatter)).T

    def _same_person(self, face: int) -> np.ndarray:
        """The rows of all faces of this one's person."""
        return np.flatnonzero(self.people == self.people[face])

    def mean_of_others(self, left_out: int) -> np.ndarray:
        """The scores of the mean of other people's faces. Those of all faces sum to zero."""
        rows = self._same_person(left_out)
        return -self.scores[rows].sum(axis=0) / (self.count - len(rows))

    def fold(self, left_out: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Other people's first `count` components, and the left-out face's scores on them.

        The components are rows, in terms of the whole set's. Those that the others lack are zero.
        """
        rows = self._same_person(left_out)
        if len(rows) > 1:
            basis = self.basis_without(tuple(rows), count)
            return basis, basis @ (self.scores[left_out] - self.mean_of_others(left_out))
        scores = self.scores[left_out]
        # From the others' mean, the face is n / (n - 1) times as far as from the whole set's.
        stretch = self.count / (self.count - 1)
        most = min(count, self.count - 2)
        found = Downdate(self.scatter, scores * np.sqrt(stretch), most, self.null).basis(most)
        basis = np.zeros((count, len(scores)))
        basis[: len(found)] = found
        return basis, basis @ scores * stretch

    def _basis_without_several(self, rows: tuple[int, ...], count: int) -> np.ndarray:
        """The first `count` components of the set without the faces at these `rows`."""
        scores = self.scores[list(rows)]
        shift_of_the_mean = scores.sum(axis=0) / np.sqrt(self.count - len(rows))
        removed = np.vstack([scores, shift_of_the_mean])
        span = self._span_of_leading(scores, count)
        removed = removed @ span
        values, vectors = np.linalg.eigh((span.T * self.scatter) @ span - removed.T @ removed)
        most = min(count, self.count - len(rows) - 1)
        kept = np.flatnonzero(values > self.null)[::-1][:most]
        basis = np.zeros((count, len(self.scatter)))
        basis[: len(kept)] = (span @ vectors[:, kept]).T
        return basis

    def _span_of_leading(self, scores: np.ndarray, count: int) -> np.ndarray:
        """Orthonormal columns that hold the first `count` components without faces at `scores`.

        They are the set's near components, and a few mixtures of all its far ones. In a large set
        that makes a fold as quick as in a small one.
        """
        total = len(self.scatter)
        # Leaving out m faces moves no component down by more than m places.
        lowest = self.scatter[count + len(scores) - 1 :].max(initial=0)
        near = int(np.count_nonzero(self.scatter > FAR_SHARE * lowest))
        if near + (FAR_DEGREE + 1) * len(scores) >= total:
            return np.eye(total)
        far_scatter = self.scatter[near:]
        polynomials = chebvander(2 * far_scatter / far_scatter[0] - 1, FAR_DEGREE)
        mixtures = np.hstack([polynomials * face[near:, None] for face in scores])
        span = np.eye(total, near + mixtures.shape[1])
        span[near:, near:] = np.linalg.qr(mixtures).Q
        return span

    def leave_one_out(self, left_out: int, levels: Sequence[int]) -> np.ndarray:
        """Weights (levels, n) that reconstruct a face from other people's first k components."""
        basis, scores = self.fold(left_out, max(levels))
        is_used = np.arange(len(scores)) < np.array(levels)[:, None]
        reconstructions = np.where(is_used, scores, 0) @ basis + self.mean_of_others(left_out)
        weights = reconstructions @ self.axes + 1 / self.count
        if len(self.scatter) == self.count - 1:
            weights[:, self._same_person(left_out)] = 0  # as it is, but for rounding
        return weights
