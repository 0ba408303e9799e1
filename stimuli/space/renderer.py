"""The one renderer, which makes an image of a face's shape and texture."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.heads import Layers
from facespace.stimuli.space.masks import box_around
from facespace.stimuli.space.opening import Mouth

CUBIC_WINDOW = np.ones((5, 5), np.uint8)  # sampling reads up to two pixels beyond the mask


@dataclass(frozen=True)
class Warp:
    """A shape, made ready for any number of textures. `alpha` is the mask on that shape."""

    source: np.ndarray  # for each pixel of the image, the reference pixel that lands there
    alpha: np.ndarray
    background: int | None  # None if the textures bring their own

    def drawn(self, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A texture on this shape, as an 8-bit image, and that image's mask."""
        texture = as_bytes(texture)
        if self.background is None:
            return frame.sampled(texture, self.source, cv2.INTER_CUBIC), self.alpha
        image = np.full(self.alpha.shape + texture.shape[2:], self.background, np.uint8)
        box = box_around(self.alpha)  # all else is background, and need not be drawn
        face = frame.sampled(texture, self.source[box], cv2.INTER_CUBIC)
        alpha = _like(face, self.alpha[box])
        face = cv2.multiply(face, alpha, scale=1 / 255)
        image[box] = cv2.addWeighted(face, 1, 255 - alpha, self.background / 255, 0)
        return image, self.alpha

    def draw(self, texture: np.ndarray) -> np.ndarray:
        """The image alone."""
        return self.drawn(texture)[0]


@dataclass(frozen=True)
class HeadWarp(Warp):
    """The same for whole heads, whose textures hold their own masks."""

    layers: Layers

    def drawn(self, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        layers, texture = self.layers, as_bytes(texture)
        moving = texture[..., layers.moving]
        *colours, coverage = cv2.split(frame.sampled(moving, self.source, cv2.INTER_CUBIC))
        image = cv2.merge(colours)
        covered = _like(image, coverage)
        # No head is lighter than white. Without this, a reconstruction would glow beyond its hair.
        image = cv2.min(image, covered)
        if not layers.has_background:
            behind = cv2.convertScaleAbs(255 - covered, alpha=(self.background or 0) / 255)
            return cv2.add(image, behind), coverage
        behind = cv2.multiply(texture[..., layers.background], 255 - covered, scale=1 / 255)
        return cv2.add(image, behind), np.full_like(coverage, 255)


def _like(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A mask with as many channels as an image."""
    return mask if image.ndim == 2 else cv2.merge([mask] * 3)


@dataclass(frozen=True)
class Renderer:
    """Draws faces at the size of `mask`, which is uint8, in the reference, and travels."""

    mask: np.ndarray
    background: int
    segmented: bool = False  # the textures hold the background, so the mask need not cut
    window: np.ndarray | None = None  # a mask that stays where it is, in place of the face's own
    mouth: Mouth | None = None  # if the shapes can open it
    layers: Layers | None = None  # if the textures are of whole heads

    def pixels_read(self) -> np.ndarray:
        """Which pixels (size, size) of a texture can show in an image."""
        if self.window is not None or self.layers or self.segmented:
            return np.ones(self.mask.shape, bool)
        return cv2.dilate(self.mask, CUBIC_WINDOW) > 0

    def warp(self, shape: np.ndarray) -> Warp:
        """Prepare a shape, which is most of the work of rendering."""
        source = self._source(shape)
        if self.window is not None:
            return Warp(source, self.window, self.background)
        alpha = frame.sampled(self.mask, source)
        if self.layers:
            return HeadWarp(source, alpha, self.background, self.layers)
        return Warp(source, alpha, None if self.segmented else self.background)

    def _source(self, shape: np.ndarray) -> np.ndarray:
        size = len(self.mask)
        if self.mouth is None:
            return frame.pixel_map(frame.inverted(frame.unfolded(shape)), size)
        sides = self.mouth.sides(shape)
        return frame.moved_pixels(sides.displacement_to(self.mouth.in_textures, size))

    def render(self, face: Face) -> np.ndarray:
        """The face as an 8-bit image. A shape that would fold is smoothed there, not torn."""
        return self.warp(face.shape).draw(face.texture)
