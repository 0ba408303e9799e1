"""A face as shape and texture, and the one renderer that makes an image of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.space import frame


@dataclass(frozen=True, eq=False)
class Face:
    """`shape` (GRID, GRID, 2) moves the reference's pixels; `texture` holds their values.

    The texture is (size, size) or (size, size, 3) RGB, from 0 to 255. Faces add, subtract and scale
    like vectors.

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


@dataclass(frozen=True)
class Warp:
    """A shape, made ready for any number of textures. `alpha` is its mask in the image."""

    source: np.ndarray  # for each pixel of the image, the reference pixel that lands there
    alpha: np.ndarray
    background: int | None  # None if the textures bring their own

    def draw(self, texture: np.ndarray) -> np.ndarray:
        """A texture on this shape, as an 8-bit image."""
        image = frame.sampled(as_bytes(texture), self.source, cv2.INTER_CUBIC)
        if self.background is None:
            return image
        alpha = self.alpha if image.ndim == 2 else cv2.merge([self.alpha] * 3)
        image = cv2.multiply(image, alpha, scale=1 / 255)
        return cv2.addWeighted(image, 1, 255 - alpha, self.background / 255, 0)


@dataclass(frozen=True)
class Renderer:
    """Draws faces at the size of `mask`, which is uint8, in the reference, and travels."""

    mask: np.ndarray
    background: int
    segmented: bool = False  # the textures hold the background, so the mask need not cut
    window: np.ndarray | None = None  # a mask that stays where it is, in place of the face's own

    def warp(self, shape: np.ndarray) -> Warp:
        """Prepare a shape, which is most of the work of rendering."""
        to_reference = frame.inverted(frame.unfolded(shape))
        source = frame.pixel_map(to_reference, len(self.mask))
        if self.window is not None:
            return Warp(source, self.window, self.background)
        alpha = frame.sampled(self.mask, source)
        return Warp(source, alpha, None if self.segmented else self.background)

    def render(self, face: Face) -> np.ndarray:
        """The face as an 8-bit image. A shape that would fold is smoothed there, not torn."""
        return self.warp(face.shape).draw(face.texture)
