"""Faces on the line between two others."""

import numpy as np

from facespace.stimuli.space.face import Face


def morphed(first: Face, second: Face, shape_percent: float, texture_percent: float) -> Face:
    """The face whose shape and texture lie those percentages of the way to `second`."""
    return Face(
        _between(first.shape, second.shape, shape_percent),
        _between(first.texture, second.texture, texture_percent),
    )


def _between(start: np.ndarray, end: np.ndarray, percent: float) -> np.ndarray:
    share = np.float64(percent) / 100
    return (start * (1 - share)).astype(np.float32) + (end * share).astype(np.float32)


def continuum(start: float, end: float, steps: int) -> np.ndarray:
    """Evenly spaced percentages, with both ends. A single step is the midpoint."""
    if steps == 1:
        return np.array([(start + end) / 2])
    return np.linspace(start, end, steps)
