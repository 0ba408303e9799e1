"""A face as shape and texture."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Face:
    """`shape` (GRID, GRID, 2) moves the reference's pixels; `texture` holds their values.

    The texture is (size, size) or (size, size, 3) RGB, from 0 to 255. Faces add, subtract and scale
    like vectors. In a set with open mouths a shape has a third channel, for the opening. A whole
    head's texture has further channels, for its coverage and any background.

    Examples
    --------
    >>> morph = (first + second) / 2
    >>> average = sum(faces) / len(faces)
    >>> exchange = Face(first.shape, second.texture)
    """

    shape: np.ndarray
    texture: np.ndarray

    def __post_init__(self) -> None:
        for part in ("shape", "texture"):
            object.__setattr__(self, part, np.asarray(getattr(self, part), np.float32))

    def __add__(self, other: "Face") -> "Face":
        return Face(self.shape + other.shape, self.texture + other.texture)

    def __radd__(self, other: int) -> "Face":
        """`sum(faces)` starts by adding the first face to 0."""
        if isinstance(other, int) and other == 0:
            return self
        return NotImplemented

    def __sub__(self, other: "Face") -> "Face":
        return Face(self.shape - other.shape, self.texture - other.texture)

    def __mul__(self, factor: float) -> "Face":
        return Face(self.shape * factor, self.texture * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Face":
        return self * (1 / divisor)


def as_bytes(values: np.ndarray) -> np.ndarray:
    """Grey levels rounded and clipped to 8 bits."""
    if values.dtype == np.uint8:
        return values
    return cv2.convertScaleAbs(np.maximum(values, 0))
