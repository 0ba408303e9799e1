"""Faces moved along single principal components, as in Vetter & Troje (1995)."""

import numpy as np

from facespace.stimuli.operations.average import part_sum
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import Components
from facespace.stimuli.space.stored import Space

PARTS = ("shape", "texture")


def percents_of_parts(percent: float, only: str | None) -> tuple[float, float]:
    """A percentage for the shape and one for the texture, if both move or `only` one."""
    shape_percent = 0 if only == "texture" else percent
    texture_percent = 0 if only == "shape" else percent
    return shape_percent, texture_percent


def components_of_part(space: Space, part: str) -> Components:
    """The PCA of `shape` or of `texture`."""
    return space.shape_components if part == "shape" else space.texture_components


def component_direction(space: Space, part: str, number: int) -> Face:
    """One SD along a component, counted from 1. `face + sd * direction` changes only that part."""
    pca = components_of_part(space, part)
    sd = np.sqrt(pca.variances[number - 1])
    weights = pca.axes[number - 1] * sd
    if part == "shape":
        return Face(part_sum(space.shapes, weights), np.zeros_like(space.textures[0]))
    return Face(np.zeros_like(space.shapes[0]), part_sum(space.textures, weights))
