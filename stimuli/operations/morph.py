"""Faces on the line between two others."""

import numpy as np

from facespace.stimuli.operations.outlines import blended_heads
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.heads import Layers


def morphed(
    first: Face,
    second: Face,
    shape_percent: float,
    texture_percent: float,
    layers: Layers | None = None,
) -> Face:
    """The face whose shape and texture lie those percentages of the way to `second`.

    With the renderer's `layers`, two whole heads are given one outline.
    """
    texture = _between(first.texture, second.texture, texture_percent)
    if layers and 0 < texture_percent < 100:
        share = float(texture_percent) / 100
        texture[..., layers.moving] = blended_heads(layers, first.texture, second.texture, share)
    return Face(_between(first.shape, second.shape, shape_percent), texture)


def _between(start: np.ndarray, end: np.ndarray, percent: float) -> np.ndarray:
    share = np.float64(percent) / 100
    return (start * (1 - share)).astype(np.float32) + (end * share).astype(np.float32)


def continuum(start: float, end: float, steps: int) -> np.ndarray:
    """Evenly spaced percentages, with both ends. A single step is the midpoint."""
    if steps == 1:
        return np.array([(start + end) / 2])
    return np.linspace(start, end, steps)
