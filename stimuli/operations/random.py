"""New faces, drawn from the normal distribution that fits a space's own."""

import numpy as np

from facespace.stimuli.operations.average import part_sum, weighted_sum
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import Components
from facespace.stimuli.space.stored import Space


def random_face(
    space: Space, random: np.random.Generator, spread: float = 1, components: int | None = None
) -> Face:
    """A face with `spread` times the space's SD, on all its components or on the first ones.

    Shape and texture share one draw, so they go together as they do in the space's faces.
    """
    count = len(space.names)
    normal = random.standard_normal(count)
    deviation = (normal - normal.mean()) * spread / np.sqrt(count - 1)  # as weights on the faces
    if components is None:
        return weighted_sum(space, 1 / count + deviation)
    shape_weights = 1 / count + _on_first(components, space.shape_components, deviation)
    texture_weights = 1 / count + _on_first(components, space.texture_components, deviation)
    shape = part_sum(space.shapes, shape_weights)
    texture = part_sum(space.textures, texture_weights)
    return Face(shape, texture)


def _on_first(components: int, pca: Components, weights: np.ndarray) -> np.ndarray:
    """The part of `weights` that lies on the first components."""
    scores = weights @ pca.scores[:, :components]
    return scores @ pca.axes[:components]
