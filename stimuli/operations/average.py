"""Weighted sums of a space's faces, of which an average is the simplest."""

from collections.abc import Iterable

import numpy as np

from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space


def member(space: Space, index: int) -> Face:
    """One of the space's own faces."""
    return Face(space.shapes[index], space.textures[index])


def weighted_sum(space: Space, weights: np.ndarray) -> Face:
    """The sum of the faces with these `weights` (n,). It is not clipped, so may be a direction."""
    weights = weights.astype(np.float32)
    shape = np.einsum("n,n...", weights, space.shapes)
    texture = np.einsum("n,n...", weights, space.textures)
    return Face(shape, texture)


def average_of(space: Space, indices: Iterable[int]) -> Face:
    """The average of some of the space's faces."""
    uses = np.bincount(list(indices), minlength=len(space.names))
    return weighted_sum(space, uses / uses.sum())
