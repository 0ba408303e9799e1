"""The head's soft edge, where a pixel is a mixture of the head's colour and the backdrop's."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.regions import Regions
from facespace.stimuli.cutout.wall import Wall

COLOURS_SIZE = 128  # the colours on the two sides of the edge vary no faster than this holds
TINT_WEIGHT = 3  # shine and shade change a head's brightness, so its tint says more
METRIC = (TINT_WEIGHT * np.eye(3) - (TINT_WEIGHT - 1) / 3).astype(np.float32) / 3
MIN_CONTRAST = 8  # grey levels: between colours more alike, a mixture cannot be read
STRAND_REACH = 30  # how far loose hair is followed over a plain wall


@dataclass(frozen=True)
class Sides:
    """The colours that mix at each place, as small uint8 images."""

    head: np.ndarray
    backdrop: np.ndarray  # wall or clothes

    def unmix(self, view: np.ndarray, pixels: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """The head's share of the `pixels` (flat indices), or `guess` where the sides are alike."""
        backdrop = colours_at(fields.resized(self.backdrop, len(view)), pixels)
        contrast = colours_at(fields.resized(self.head, len(view)), pixels) - backdrop
        direction = contrast @ METRIC
        found = fields.dot(colours_at(view, pixels) - backdrop, direction)
        whole = fields.dot(contrast, direction)
        return (found + MIN_CONTRAST**2 * guess) / (whole + MIN_CONTRAST**2)


def colours_at(image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """An RGB image's colours at flat indices, as (n, 3) float32."""
    return image.reshape(-1, 3).take(pixels, axis=0).astype(np.float32)


def find_sides(view: np.ndarray, layout: Layout, wall: Wall, regions: Regions) -> Sides:
    """Carry the colours from well inside the head outwards, and those from outside it inwards."""
    outside = (regions.distance > 2) & layout.seen
    off_wall = fields.difference(view, wall.colours)
    # Loose hair lies outside too, so what looks like the wall counts for far more.
    purity = 1 / (1 + (off_wall / (3 * wall.noise)) ** 2) + 0.02
    purity += 0.5 * (1 - wall.textured) ** 2
    backdrop = fields.spread(cv2.medianBlur(view, 5), outside * purity, COLOURS_SIZE)

    # What differs most from the backdrop has least of it mixed in.
    inside = (regions.depth > 1.5) & layout.seen
    contrast = fields.difference(view, fields.resized(backdrop, layout.size))
    full_contrast = float(np.quantile(contrast[layout.scalp], 0.75)) if layout.scalp.any() else 255
    purity = np.square(np.square(np.minimum((contrast + 1) / (full_contrast + 1), 1)))
    by_skin = fields.ramp(regions.from_skin, 4, 2)
    skin = fields.spread(view, inside * purity, COLOURS_SIZE // 2)
    hair = fields.spread(view, inside * purity * (1.001 - by_skin), COLOURS_SIZE // 4, far_weight=1)
    on_crown = fields.ramp(layout.y, 100, 80) * (1 - _tinted(fields.resized(backdrop, layout.size)))
    by_skin = fields.resized(np.maximum(by_skin, on_crown), COLOURS_SIZE)
    head = cv2.blendLinear(
        fields.resized(skin, COLOURS_SIZE), fields.resized(hair, COLOURS_SIZE), by_skin, 1 - by_skin
    )
    return Sides(cv2.convertScaleAbs(head), cv2.convertScaleAbs(backdrop))


def find_opacity(
    view: np.ndarray, layout: Layout, wall: Wall, regions: Regions, sides: Sides
) -> np.ndarray:
    """The head's share of each pixel of `view`, as uint8. The rest may be of a smaller size."""
    size = len(view)
    contrast = fields.difference(sides.head, fields.resized(sides.backdrop, len(sides.head)))
    contrast = fields.resized(contrast, layout.size)
    guess = fields.blurred(regions.head, 1)
    least = _least_opacity(fields.resized(view, layout.size), layout, regions, sides, contrast)
    most = _most_opacity(layout, wall, regions, sides)

    least = fields.resized(least, size)
    most = fields.resized(most, size)
    unknown = np.flatnonzero(most > least)
    share = sides.unmix(view, unknown, fields.resized(guess, size).take(unknown))
    noise = np.minimum(0.02 + 2.5 * wall.noise / (contrast + MIN_CONTRAST), 0.4)
    noise = fields.resized(noise, size).take(unknown)
    share = (share - noise) / (0.95 - noise)
    opacity = cv2.convertScaleAbs(least, alpha=255)
    opacity.ravel()[unknown] = np.rint(
        255 * np.clip(share, least.take(unknown), most.take(unknown))
    )

    near_hair = cv2.dilate(opacity, np.ones((3, 3))) > 0
    return opacity * fields.joined_to(near_hair, fields.resized_mask(layout.face, size))


def _least_opacity(
    view: np.ndarray, layout: Layout, regions: Regions, sides: Sides, contrast: np.ndarray
) -> np.ndarray:
    """1 where the head is solid, falling to 0 where the backdrop may show through.

    Shine on hair looks just like a light wall. So the backdrop is followed inwards only through
    thin hair, from outside or from the gaps in hair that hangs loose.
    """
    backdrop = fields.resized(sides.backdrop, layout.size)
    off_backdrop = fields.difference(view, backdrop)
    grey = fields.greyed(backdrop)
    tinted = _tinted(backdrop)
    # A dark backdrop looks like the shade within hair, but no hair has a coloured wall's tint.
    telling = np.maximum(fields.ramp(grey[..., 0], 50, 110), tinted)
    clear = fields.ramp(contrast, 30, 70)

    empty = (off_backdrop < 0.25 * contrast * clear * telling) & (regions.from_skin > 1)
    openings = (empty & layout.loose) | ~regions.head
    thin = (off_backdrop < 0.7 * contrast) & (regions.from_skin > 2)
    reach = 7 * telling * fields.ramp(contrast, 90, 150) + 10 * tinted * clear
    thin &= fields.distance_to(openings) < reach
    see_through = fields.joined_to(thin | openings, openings)
    # Where the two sides are alike, the outline says more than the colours do.
    least = fields.ramp(
        fields.blurred(see_through, 1) / (0.5 - 0.3 * fields.ramp(contrast, 40, 110)), 1, 0.1
    )
    return np.maximum(least, fields.ramp(fields.distance_to(~layout.face), 1, 3))


def _tinted(backdrop: np.ndarray) -> np.ndarray:
    """From 0 for a grey or a cream backdrop, to 1 for a clearly coloured one."""
    return fields.ramp(fields.difference(backdrop, fields.greyed(backdrop)), 15, 35)


def _most_opacity(layout: Layout, wall: Wall, regions: Regions, sides: Sides) -> np.ndarray:
    """1 as far out as hair can be told from the backdrop: far on a plain wall, else hardly."""
    off_wall = fields.difference(fields.resized(sides.backdrop, layout.size), wall.colours)
    on_wall = fields.ramp(off_wall, 20, 10)
    reach = 3 + STRAND_REACH * on_wall * (1 - wall.clutter)
    return fields.ramp(regions.distance / reach, 1, 0.6) * (layout.fade > 0)
