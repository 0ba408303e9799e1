"""Whether a cut-out is probably poor, and why."""

import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.regions import Regions
from facespace.stimuli.cutout.wall import Wall
from facespace.stimuli.space import frame

MAX_CUT_LENGTH = 25  # in frame units: a few strands may leave the photograph
MAX_CLUTTER = 0.25
MAX_HIDDEN_AREA = 600  # square units of hair with the wall's colour. Shine makes up to about 350
MAX_GUESSED = 0.2  # the share of the outline that may follow no edge

CROPPED = "The photograph's edge cuts off part of the hair or the head. Use a wider crop."
TOO_LARGE = "The hair, or something behind it, reaches the edge of the picture and is cut off."
CLUTTERED = (
    "The background is not plain, so some of it may be kept, or some hair lost. "
    "Use a photograph taken against a plain wall."
)
HIDDEN = (
    "Part of the head has nearly the colour of the background, so its outline is a guess. "
    "Use a photograph taken against a wall of another colour."
)


def find_doubt(view: np.ndarray, layout: Layout, wall: Wall, regions: Regions) -> str | None:
    """The likeliest reason for a poor cut-out, or None if there is no sign of one."""
    pixel_width = frame.SIZE / layout.size
    above_chin = layout.seen & (layout.below_chin < 0)
    cut_off = regions.head & above_chin & (layout.from_edge < pixel_width / 2)
    by_photograph = cut_off & fields.grown(~layout.seen)
    if by_photograph.sum() * pixel_width > MAX_CUT_LENGTH:
        return CROPPED
    if wall.clutter > MAX_CLUTTER:
        return CLUTTERED
    if cut_off.sum() * pixel_width > MAX_CUT_LENGTH:
        return TOO_LARGE

    near_head = (layout.below_eyes < 0) & (layout.from_face > 2) & (layout.from_face < 20)
    hair = near_head & layout.seen & (fields.distance_to(wall.bare) > 4)
    like_wall = fields.blurred(fields.difference(view, wall.colours), 1) < 10 + 2 * wall.noise
    hidden_area = np.sum(hair & like_wall) * pixel_width**2
    outline = above_chin & regions.head & (regions.depth < 1.5 * pixel_width)
    guessed_share = np.sum(regions.guessed[outline]) / max(outline.sum(), 1)
    if hidden_area > MAX_HIDDEN_AREA or guessed_share > MAX_GUESSED:
        return HIDDEN
    return None
