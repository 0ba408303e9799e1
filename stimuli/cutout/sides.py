"""The colours on the two sides of the head's edge, of which each pixel there is a mixture."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.regions import Regions
from facespace.stimuli.cutout.wall import Wall

SIZE = 128  # the sides' colours vary no faster than this holds
TINT_WEIGHT = 3  # shine and shade change a head's brightness, so its tint says more
METRIC = (TINT_WEIGHT * np.eye(3) - (TINT_WEIGHT - 1) / 3).astype(np.float32) / 3
MIN_CONTRAST = 8  # grey levels: between colours more alike, a mixture cannot be read


@dataclass(frozen=True)
class Sides:
    """Two uint8 RGB images of one size. Pixels of them are named by their flat indices."""

    head: np.ndarray
    backdrop: np.ndarray  # wall or clothes

    def at(self, size: int) -> "Sides":
        return Sides(fields.resized(self.head, size), fields.resized(self.backdrop, size))

    @cached_property
    def contrast(self) -> np.ndarray:
        """How far apart the sides are, in grey levels."""
        return fields.difference(self.head, self.backdrop)

    def head_share(self, view: np.ndarray, pixels: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """How much head is mixed into these pixels, or `guess` where the sides are alike."""
        backdrop = _colours_at(self.backdrop, pixels)
        contrast = _colours_at(self.head, pixels) - backdrop
        direction = contrast @ METRIC
        found = fields.dot(_colours_at(view, pixels) - backdrop, direction)
        whole = fields.dot(contrast, direction)
        return (found + MIN_CONTRAST**2 * guess) / (whole + MIN_CONTRAST**2)

    def head_colours(self, view: np.ndarray, pixels: np.ndarray, share: np.ndarray) -> np.ndarray:
        """The (n, 3) colours of these pixels, with the backdrop taken out of them."""
        head = _colours_at(self.head, pixels)
        backdrop = _colours_at(self.backdrop, pixels)
        mixture = backdrop + share[:, None] * (head - backdrop)
        # To divide this by the share would be exact, but would blow up a faint strand's errors.
        detail = _colours_at(view, pixels) - mixture
        return np.clip(head + detail, 0, 255)


def _colours_at(image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return image.reshape(-1, 3).take(pixels, axis=0).astype(np.float32)


def find_sides(view: np.ndarray, layout: Layout, wall: Wall, regions: Regions) -> Sides:
    """Carry the colours from well inside the head outwards, and those from outside it inwards."""
    backdrop = _backdrop(view, layout, wall, regions)
    head = _head(view, layout, regions, fields.resized(backdrop, layout.size))
    return Sides(cv2.convertScaleAbs(head), cv2.convertScaleAbs(backdrop))


def _backdrop(view: np.ndarray, layout: Layout, wall: Wall, regions: Regions) -> np.ndarray:
    outside = (regions.distance > 2) & layout.seen
    # Loose hair lies outside too, so what is smooth or like the wall counts for far more.
    off_wall = fields.difference(view, wall.colours) / (3 * wall.noise)
    purity = 0.02 + 1 / (1 + off_wall**2) + (1 - wall.textured) ** 2 / 2
    return fields.spread(cv2.medianBlur(view, 5), outside * purity, SIZE)


def _head(view: np.ndarray, layout: Layout, regions: Regions, backdrop: np.ndarray) -> np.ndarray:
    inside = (regions.depth > 1.5) & layout.seen
    # What differs from the backdrop as much as thick hair does has none of it mixed in.
    contrast = fields.difference(view, backdrop) + 1
    full_contrast = float(np.quantile(contrast[layout.scalp], 0.75)) if layout.scalp.any() else 255
    purity = inside * np.minimum(contrast / full_contrast, 1) ** 4

    # Skin, and hair in the light from above, are as they are nearby. Loose hair may be thin all
    # over, so it takes its colour from further away.
    by_skin = fields.ramp(regions.from_skin, 4, 2)
    is_skin = inside & (regions.from_skin == 0)
    nearby = fields.spread(view, np.maximum(purity, is_skin), SIZE, far_weight=0.2)
    thick_hair = fields.spread(view, purity * (1.001 - by_skin), SIZE // 4, far_weight=1)
    top_lit = 0.6 * fields.ramp(layout.below_eyes, -16, -36) * (1 - fields.tintedness(backdrop))
    nearby_share = fields.resized(np.maximum(by_skin, top_lit), SIZE)
    thick_hair = fields.resized(thick_hair, SIZE)
    return cv2.blendLinear(nearby, thick_hair, nearby_share, 1 - nearby_share)
