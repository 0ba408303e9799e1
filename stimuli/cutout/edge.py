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
    outside = (fields.distance_to(regions.head) > 2) & layout.seen
    off_wall = view - wall.colours
    off_wall = fields.dot(off_wall, off_wall) / 3
    # Loose hair lies outside too, so what looks like the wall counts for far more.
    purity = 1 / (1 + off_wall / (3 * wall.noise) ** 2) + 0.02
    backdrop = fields.spread(cv2.medianBlur(view, 5), outside * purity, COLOURS_SIZE)

    inside = (fields.distance_to(~regions.head) > 1.5) & layout.seen
    contrast = view - fields.resized(backdrop, layout.size)
    purity = (fields.dot(contrast, contrast) / (3 * 255**2)) ** 2 + 1e-6
    head = fields.spread(view, inside * purity, COLOURS_SIZE // 2)
    return Sides(cv2.convertScaleAbs(head), cv2.convertScaleAbs(backdrop))


def find_opacity(
    view: np.ndarray, layout: Layout, wall: Wall, regions: Regions, sides: Sides
) -> np.ndarray:
    """The head's share of each pixel of `view`, as uint8. The rest may be of a smaller size."""
    size = len(view)
    depth = fields.distance_to(~regions.head)
    distance = fields.distance_to(regions.head)

    # Skin ends sharply, but the wall shows deep into hair, if it differs enough to be seen there.
    contrast = sides.head.astype(np.float32) - fields.resized(sides.backdrop, len(sides.head))
    contrast = fields.resized(np.sqrt(fields.dot(contrast, contrast) / 3), layout.size)
    inside = depth > 2
    hair = fields.blurred((1 - regions.skin) * inside, 3) / (fields.blurred(inside, 3) + 1e-4)
    soft_depth = 2 + 6 * fields.ramp(hair, 0.4, 0.8) * fields.ramp(contrast, 40, 100)
    least = fields.ramp(depth / soft_depth, 0.6, 1.3)
    least = np.maximum(least, fields.ramp(fields.distance_to(~layout.face), 1, 3))

    off_wall = fields.resized(sides.backdrop, layout.size) - wall.colours
    on_wall = fields.ramp(fields.dot(off_wall, off_wall) / 3, 20**2, 10**2)
    reach = 3 + STRAND_REACH * on_wall * float(fields.ramp(wall.plainness, 0.7, 0.9))
    most = fields.ramp(distance / reach, 1, 0.6) * (layout.fade > 0)

    least = fields.resized(least, size).ravel()
    most = fields.resized(most, size).ravel()
    unknown = np.flatnonzero(most > least)
    guess = fields.resized(fields.blurred(regions.head, 1), size).ravel()[unknown]
    share = sides.unmix(view, unknown, guess)
    noise = 0.02 + 2.5 * wall.noise / (contrast + MIN_CONTRAST)
    noise = np.minimum(fields.resized(noise, size).ravel()[unknown], 0.4)
    share = (share - noise) / (0.95 - noise)
    opacity = least.copy()
    opacity[unknown] = np.clip(share, least[unknown], most[unknown])
    opacity = cv2.convertScaleAbs(opacity.reshape(size, size), alpha=255)

    near_hair = cv2.dilate(opacity, np.ones((3, 3))) > 0
    return opacity * fields.joined_to(near_hair, fields.resized_mask(layout.face, size))
