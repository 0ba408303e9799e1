"""Weighted sums of a space's faces, of which an average is the simplest."""

from collections.abc import Iterable

import numpy as np

from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space


def member(space: Space, index: int) -> Face:
    """One of the space's own faces."""
    return Face(space.shapes[index], space.textures[index])


def part_sum(parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sum of all the shapes, or of all the textures, with these `weights` (n,)."""
    return np.einsum("n,n...", weights.astype(np.float32), parts)


def weighted_sum(space: Space, weights: np.ndarray) -> Face:
    """The sum of the faces with these `weights` (n,). It is not clipped, so may be a direction."""
    return Face(part_sum(space.shapes, weights), part_sum(space.textures, weights))


def average_of(space: Space, indices: Iterable[int]) -> Face:
    """The average of some of the space's faces."""
    uses = np.bincount(list(indices), minlength=len(space.names))
    return weighted_sum(space, uses / uses.sum())
