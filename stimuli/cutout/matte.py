"""Find a head's matte in a photograph, and put the head on a plain grey."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.cutout import edge, fields
from facespace.stimuli.cutout.doubts import find_doubt
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.regions import find_regions
from facespace.stimuli.cutout.wall import find_wall

REGIONS_SIZE = 256


@dataclass(frozen=True)
class _Packed:
    """A uint8 image, compressed, since a build keeps thousands of mattes."""

    data: bytes
    shape: tuple[int, ...]

    @classmethod
    def of(cls, image: np.ndarray) -> "_Packed":
        return cls(zlib.compress(image.tobytes(), level=1), image.shape)

    def image(self) -> np.ndarray:
        return np.frombuffer(zlib.decompress(self.data), np.uint8).reshape(self.shape)


@dataclass(frozen=True)
class Matte:
    """How much of each place in the wide frame is head."""

    opacity: _Packed  # the head's share of each pixel of the photograph
    fade: _Packed  # how much of that is shown: none below the neck, or beyond the photograph
    sides: edge.Sides
    doubt: str | None  # why the cut-out is probably poor, as a sentence

    @property
    def coverage(self) -> np.ndarray:
        """From 0 to 1, as float32, at the size of the view in which the matte was found."""
        opacity = self.opacity.image()
        fade = fields.resized(self.fade.image(), len(opacity))
        return cv2.multiply(opacity, fade, scale=1 / 255) / np.float32(255)


def find_matte(view: np.ndarray, seen: np.ndarray, face: np.ndarray) -> Matte:
    """Tell the head from the wall and the clothes.

    `view` is the photograph in the wide frame, (512, 512, 3) uint8 RGB. The boolean images `seen`
    and `face` say where the photograph reaches, and what is surely head.
    """
    layout = Layout(seen, face).at(REGIONS_SIZE)
    small = fields.resized(view, REGIONS_SIZE)
    wall = find_wall(view, layout)
    regions = find_regions(small, layout, wall)
    sides = edge.find_sides(small, layout, wall, regions)
    opacity = edge.find_opacity(view, layout, wall, regions, sides)
    # An outline that was guessed would look torn if it were sharp.
    feathered = fields.ramp(fields.blurred(regions.head, 3), 0.4, 0.95)
    feathering = fields.ramp(regions.guessed, 0.3, 0.7) * fields.ramp(layout.from_face, 0, 3)
    fade = cv2.convertScaleAbs(layout.fade * (1 - feathering * (1 - feathered)), alpha=255)
    return Matte(
        _Packed.of(opacity), _Packed.of(fade), sides, find_doubt(small, layout, wall, regions)
    )


def cut_out(view: np.ndarray, matte: Matte, background: int) -> tuple[np.ndarray, np.ndarray]:
    """The head on a plain grey level, and its coverage, both uint8 and of the size of `view`.

    `view` is the photograph in the wide frame, in RGB, at any size.
    """
    size = len(view)
    opacity = _opacity_for(view, matte)
    fade = fields.resized(matte.fade.image(), size)
    coverage = cv2.multiply(opacity, fade, scale=1 / 255)
    picture = cv2.copyTo(view, coverage, np.full_like(view, background, order="C"))

    mixed = np.flatnonzero((coverage > 0) & (coverage < 255))
    share = opacity.take(mixed)[:, None] / np.float32(255)
    shown = fade.take(mixed)[:, None] / np.float32(255)
    backdrop = edge.colours_at(fields.resized(matte.sides.backdrop, size), mixed)
    head = edge.colours_at(fields.resized(matte.sides.head, size), mixed)
    # What the mixture leaves unexplained is the head's own detail, as far as the pixel is head.
    detail = edge.colours_at(view, mixed) - backdrop - share * (head - backdrop)
    head = np.clip(head + detail, 0, 255)
    picture.reshape(-1, 3)[mixed] = np.rint(shown * share * (head - background) + background)
    return picture, coverage


def _opacity_for(view: np.ndarray, matte: Matte) -> np.ndarray:
    """The opacity at the view's size. A larger view shows finer strands, so it is read again."""
    size = len(view)
    stored = matte.opacity.image()
    opacity = fields.resized(stored, size)
    if size <= len(stored):
        return opacity
    neighbours = np.ones((3, 3))
    least = fields.resized(cv2.erode(stored, neighbours), size)
    most = fields.resized(cv2.dilate(stored, neighbours), size)
    unknown = np.flatnonzero(most > least)
    share = matte.sides.unmix(view, unknown, opacity.take(unknown) / np.float32(255))
    share = (share - 0.04) / 0.91
    opacity.put(unknown, np.clip(255 * share, least.take(unknown), most.take(unknown)))
    return opacity
