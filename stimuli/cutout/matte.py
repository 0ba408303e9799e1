"""Find a head's matte in a photograph, and put the head on a plain grey."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.doubts import find_doubt
from facespace.stimuli.cutout.layout import NECK_HALF_WIDTHS, Layout
from facespace.stimuli.cutout.opacity import find_opacity, refined
from facespace.stimuli.cutout.regions import Regions, find_regions
from facespace.stimuli.cutout.sides import Sides, find_sides
from facespace.stimuli.cutout.wall import find_wall
from facespace.stimuli.space import frame

REGIONS_SIZE = 256  # enough to tell the parts apart. Only the soft edge is read in more detail
COLLAR_FADE = 12  # frame units over which a neck fades into a high collar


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
    sides: Sides
    doubt: str | None  # why the cut-out is probably poor, as a sentence

    @property
    def coverage(self) -> np.ndarray:
        """From 0 to 1, as float32, at the size of the view in which the matte was found."""
        return self.faded(self.opacity.image()) / np.float32(255)

    def faded(self, opacity: np.ndarray) -> np.ndarray:
        """The uint8 coverage that an opacity of any size gives."""
        fade = fields.resized(self.fade.image(), len(opacity))
        return cv2.multiply(opacity, fade, scale=1 / 255)


def find_matte(view: np.ndarray, seen: np.ndarray, face: np.ndarray) -> Matte:
    """Tell the head from the wall and the clothes.

    `view` is the photograph in the wide frame, (512, 512, 3) uint8 RGB. The boolean images `seen`
    and `face` say where the photograph reaches, and what is surely head.
    """
    layout = Layout(seen, face).at(REGIONS_SIZE)
    small = fields.resized(view, REGIONS_SIZE)
    wall = find_wall(view, layout)
    regions = find_regions(small, layout, wall)
    sides = find_sides(small, layout, wall, regions)
    return Matte(
        opacity=_Packed.of(find_opacity(view, layout, wall, regions, sides)),
        fade=_Packed.of(cv2.convertScaleAbs(_fade(layout, regions), alpha=255)),
        sides=sides,
        doubt=find_doubt(small, layout, wall, regions),
    )


def _fade(layout: Layout, regions: Regions) -> np.ndarray:
    """The layout's fade, and a soft end wherever a sharp one would look torn."""
    near_outline = fields.ramp(fields.blurred(regions.head, 3), 0.95, 0.4)
    at_guess = near_outline * fields.ramp(regions.guessed, 0.3, 0.7)

    rows = round(COLLAR_FADE * layout.size / frame.SIZE)
    head_below = cv2.blur(regions.head.astype(np.float32), (1, rows), anchor=(0, 0))
    in_neck = fields.ramp(layout.from_midline, NECK_HALF_WIDTHS[1] + 8, NECK_HALF_WIDTHS[1])
    at_collar = (1 - head_below) * in_neck * fields.ramp(layout.below_chin, 0, 8)

    softening = np.maximum(at_guess, at_collar) * fields.ramp(layout.from_face, 0, 3)
    return layout.fade * (1 - softening)


def cut_out(view: np.ndarray, matte: Matte, background: int) -> tuple[np.ndarray, np.ndarray]:
    """The head on a plain grey level, and its coverage, both uint8 and of the size of `view`.

    `view` is the photograph in the wide frame, in RGB, at any size.
    """
    size = len(view)
    sides = matte.sides.at(size)
    opacity = refined(matte.opacity.image(), view, sides)
    coverage = matte.faded(opacity)
    picture = cv2.copyTo(view, coverage, np.full(view.shape, background, np.uint8))

    mixed = np.flatnonzero((coverage > 0) & (coverage < 255))
    head = sides.head_colours(view, mixed, share=opacity.take(mixed) / np.float32(255))
    shown = coverage.take(mixed)[:, None] / np.float32(255)
    picture.reshape(-1, 3)[mixed] = np.rint(background + shown * (head - background))
    return picture, coverage
