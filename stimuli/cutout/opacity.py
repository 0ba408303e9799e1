"""The head's share of each pixel: 255 within it, 0 outside, and read from the colours between."""

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.regions import Regions
from facespace.stimuli.cutout.sides import MIN_CONTRAST, Sides
from facespace.stimuli.cutout.wall import Wall

# Shares of head in a pixel.
FAINTEST, SOLID = 0.02, 0.95  # beyond these, the rest is noise
GAP, THIN = 0.25, 0.7

# Distances, in units of the frame.
EDGE_REACH = 3  # how far the true edge may lie outside the region's
STRAND_REACH = 30  # how far loose hair is followed over a plain wall
LIGHT_WALL_DEPTH, TINTED_WALL_DEPTH = 7, 10  # how far such a wall is followed into thin hair


def find_opacity(
    view: np.ndarray, layout: Layout, wall: Wall, regions: Regions, sides: Sides
) -> np.ndarray:
    """The opacity at the size of `view`, which may be larger than the layout."""
    size = len(view)
    coarse_sides = sides.at(layout.size)
    contrast = coarse_sides.contrast
    least = _least(fields.resized(view, layout.size), coarse_sides, layout, wall, regions)
    least = fields.resized(least, size)
    most = fields.resized(_most(coarse_sides.backdrop, layout, wall, regions), size)
    unknown = np.flatnonzero(most > least)

    guess = fields.resized(fields.blurred(regions.head, 1), size).take(unknown)
    share = sides.at(size).head_share(view, unknown, guess)
    noise = np.minimum(FAINTEST + 2.5 * wall.noise / (contrast + MIN_CONTRAST), 0.4)
    share = fields.ramp(share, fields.resized(noise, size).take(unknown), SOLID)
    share = np.clip(share, least.take(unknown), most.take(unknown))
    opacity = cv2.convertScaleAbs(least, alpha=255)
    opacity.ravel()[unknown] = np.rint(255 * share)

    face = fields.resized_mask(layout.inner_face, size)
    return opacity * fields.joined_to(fields.grown(opacity > 0), face)


def refined(opacity: np.ndarray, view: np.ndarray, sides: Sides) -> np.ndarray:
    """An opacity at the size of `view` and `sides`. A larger view shows finer strands."""
    size = len(view)
    result = fields.resized(opacity, size)
    if size <= len(opacity):
        return result
    least = fields.resized(cv2.erode(opacity, fields.NEIGHBOURS), size)
    most = fields.resized(cv2.dilate(opacity, fields.NEIGHBOURS), size)
    unknown = np.flatnonzero(most > least)
    share = sides.head_share(view, unknown, guess=result.take(unknown) / np.float32(255))
    share = fields.ramp(share, 2 * FAINTEST, SOLID)
    result.ravel()[unknown] = np.clip(np.rint(255 * share), least.take(unknown), most.take(unknown))
    return result


def _least(
    view: np.ndarray, sides: Sides, layout: Layout, wall: Wall, regions: Regions
) -> np.ndarray:
    """1 where the head is solid, falling to 0 where the backdrop may show through.

    Shine on hair looks just like a light wall. So the backdrop is followed inwards only through
    thin hair, from outside or from the gaps in hair that hangs loose.
    """
    backdrop, contrast = sides.backdrop, sides.contrast
    off_backdrop = fields.difference(view, backdrop)
    tinted = fields.tintedness(backdrop)
    # A dark backdrop looks like the shade within hair, but no hair has a coloured wall's tint.
    recognisable = np.maximum(fields.lightness(backdrop), tinted)
    distinct = fields.ramp(contrast * (1 + tinted), 30, 70)
    very_distinct = fields.ramp(contrast, 90, 150)  # as dark hair is, and blond hair is not

    # An ear or an earring may be as light as thin hair, but no mixture has its colour.
    share = np.minimum(off_backdrop / (contrast + 1), 1)
    mixture = cv2.blendLinear(sides.head, backdrop, share, 1 - share)
    is_mixture = fields.difference(view, mixture) < 10 + 25 * tinted

    gaps = is_mixture & (share < GAP * distinct * recognisable)
    gaps &= (layout.loose | (wall.exact > 0.3)) & (regions.from_skin > 1)
    openings = gaps | ~regions.head
    depth = LIGHT_WALL_DEPTH * recognisable * very_distinct + TINTED_WALL_DEPTH * tinted * distinct
    thin = is_mixture & (share < THIN) & (regions.from_skin > 2)
    thin &= fields.distance_to(openings) < depth
    see_through = fields.joined_to(thin | openings, openings)

    # Keep closer to the outline along skin, and where the sides' colours say little.
    softness = fields.ramp(contrast, 40, 110) * fields.ramp(regions.from_skin, 1, 4)
    free_from = 0.45 - 0.25 * softness
    least = fields.ramp(fields.blurred(see_through, 1), free_from, free_from / 10)
    return np.maximum(least, layout.inner_face)


def _most(backdrop: np.ndarray, layout: Layout, wall: Wall, regions: Regions) -> np.ndarray:
    """1 as far out as hair can be told from the backdrop: far on a plain wall, else hardly."""
    on_wall = fields.ramp(fields.difference(backdrop, wall.colours), 20, 10)
    reach = EDGE_REACH + STRAND_REACH * on_wall * (1 - wall.clutter)
    return fields.ramp(regions.distance, reach, 0.6 * reach) * (layout.fade > 0)
