"""The one renderer, which makes an image of a face's shape and texture."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.frame import EVERYWHERE, Box
from facespace.stimuli.space.heads import Layers
from facespace.stimuli.space.masks import box_around
from facespace.stimuli.space.opening import Mouth

CUBIC_WINDOW = np.ones((5, 5), np.uint8)  # sampling reads up to two pixels beyond the mask
BOX_MARGIN = 2  # frame units: a rough look at where the outline goes is never further off
STACKED_PIXELS = 700_000  # of shapes that are prepared together, and still fit in the cache


@dataclass(frozen=True)
class Warp:
    """A shape, made ready for any number of textures. `alpha` is the mask on that shape."""

    box: Box  # beyond which the image is all background, and need not be drawn
    source: np.ndarray  # for each pixel in the box, the reference pixel that lands there
    alpha: np.ndarray
    background: int | None  # None if the textures bring their own

    def drawn(self, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A texture on this shape, as an 8-bit image, and that image's mask."""
        face = frame.sampled(as_bytes(texture), self.source, cv2.INTER_CUBIC)
        if self.background is None:
            return face, self.alpha
        image = np.full(self.alpha.shape + texture.shape[2:], self.background, np.uint8)
        alpha = _like(face, self.alpha[self.box])
        face = cv2.multiply(face, alpha, scale=1 / 255)
        if self.background > 0:
            face = cv2.addWeighted(face, 1, 255 - alpha, self.background / 255, 0)
        image[self.box] = face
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
        if self.mouth is None:
            return self._smooth_warps(shape[None])[0]
        size, sides = len(self.mask), self.mouth.sides(shape)
        box = self._box([sides.upper, sides.lower])
        displacement = sides.displacement_to(self.mouth.in_textures, size, box)
        return self._warp_from(frame.moved_pixels(displacement, size, box), box)

    def warps(self, shapes: np.ndarray) -> Iterator[Warp]:
        """The same for many shapes, in less time. The last digits depend on which go together."""
        if self.mouth:
            yield from map(self.warp, shapes)
            return
        at_once = max(1, STACKED_PIXELS // self.mask.size)
        for start in range(0, len(shapes), at_once):
            yield from self._smooth_warps(shapes[start : start + at_once])

    def _smooth_warps(self, shapes: np.ndarray) -> list[Warp]:
        size, grid = len(self.mask), shapes.shape[1]
        shapes = frame.unfolded(shapes)
        box = self._box(shapes)
        backwards = frame.inverted(shapes, frame.cells_for(box, size, grid))
        return [self._warp_from(source, box) for source in frame.pixel_map(backwards, size, box)]

    def _warp_from(self, source: np.ndarray, box: Box) -> Warp:
        if self.window is not None:
            return Warp(box, source, self.window, self.background)
        alpha = np.zeros(self.mask.shape, np.uint8)
        alpha[box] = frame.sampled(self.mask, source)
        if self.layers:
            return HeadWarp(box, source, alpha, self.background, self.layers)
        return Warp(box, source, alpha, None if self.segmented else self.background)

    def _box(self, fields: Iterable[np.ndarray]) -> Box:
        """The part of the image that holds the face, whichever of these `fields` moves it."""
        if self.window is not None:
            return box_around(self.window)
        if self.layers or self.segmented:
            return EVERYWHERE
        moves = np.array([frame.looked_up(field, self._outline) for field in fields])
        left, top, width, height = cv2.boundingRect((self._outline + moves).reshape(-1, 2))
        return _pixels(top, height, len(self.mask)), _pixels(left, width, len(self.mask))

    @cached_property
    def _outline(self) -> np.ndarray:
        """Points (1, n, 2) on the reference with its mouth closed, that surround all the mask."""
        a_pixel_wider = cv2.dilate(self.mask, np.ones((3, 3), np.uint8))
        contours, _ = cv2.findContours(a_pixel_wider, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        columns, rows = np.concatenate(contours, dtype=int).reshape(-1, 2).T
        points = frame.centres(len(self.mask))[rows, columns]
        if self.mouth:
            points, _ = self.mouth.in_textures.closed(points)
        return points[None].astype(np.float32)

    def render(self, face: Face) -> np.ndarray:
        """The face as an 8-bit image. A shape that would fold is smoothed there, not torn."""
        return self.warp(face.shape).draw(face.texture)


def _pixels(start: int, length: int, size: int) -> slice:
    """The pixels that cover a stretch of the frame and its margin. They are never none."""
    first = math.floor((start - BOX_MARGIN) * size / frame.SIZE)
    end = math.ceil((start + length + BOX_MARGIN) * size / frame.SIZE)
    return slice(min(max(first, 0), size - 1), max(end, 1))
