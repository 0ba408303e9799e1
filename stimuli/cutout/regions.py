"""Which whole pixels are head: a graph cut that weighs colour, texture, place and edges."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import maxflow
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import NECK_HALF_WIDTHS, Layout
from facespace.stimuli.cutout.likelihoods import ANY_COLOUR, Likelihoods, find_likelihoods, unlike
from facespace.stimuli.cutout.wall import Wall

# These are log odds that one pixel is head.
MAX_FROM_COLOUR = 5
FROM_TEXTURE = FROM_ENCLOSURE = 1.5
NEAR_FACE, IN_CORE, FAR_OUT, FAR_OUT_IN_CLUTTER = 0.5, 3, -2.5, -3
CERTAIN = 1000

OUTLINE_COST = 12  # in log odds, for each pixel of an outline that follows no edge
CLEAR_STEP = 8  # grey levels between neighbours, at which that cost is halved
TO_THE_RIGHT = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]])
DOWNWARDS = TO_THE_RIGHT.T


@dataclass(frozen=True)
class Regions:
    head: np.ndarray
    from_skin: np.ndarray  # the distance to the face, the ears, the neck or a bald scalp
    guessed: np.ndarray  # from 0 to 1: how little of the nearby outline follows a visible edge

    @cached_property
    def depth(self) -> np.ndarray:
        """How far inside the head each pixel is."""
        return fields.distance_to(~self.head)

    @cached_property
    def distance(self) -> np.ndarray:
        """How far outside the head each pixel is."""
        return fields.distance_to(self.head)


def find_regions(view: np.ndarray, layout: Layout, wall: Wall) -> Regions:
    """The head, as one piece that holds the face."""
    likelihoods = find_likelihoods(view, layout, wall)
    head = _cheapest_cut(view, _log_odds(likelihoods, layout, wall))
    head = fields.joined_to(head, layout.inner_face)

    # A hole on the crown is shine, and one against a dark wall is shade.
    dark_wall = fields.lightness(wall.colours) + fields.tintedness(wall.colours) < 0.5
    head |= _holes(head, layout, widest_inlet=0) & ~layout.loose
    if dark_wall.any():
        head |= _holes(head, layout, widest_inlet=6) & dark_wall & (layout.below_chin < 0)

    skin = _skin(view, head, likelihoods, layout)
    return Regions(head, fields.distance_to(skin), _guessed(view, head, wall))


def _log_odds(likelihoods: Likelihoods, layout: Layout, wall: Wall) -> np.ndarray:
    """The log odds that each pixel is head, taken alone."""
    from_colour = np.log(likelihoods.head / likelihoods.backdrop)
    log_odds = np.clip(from_colour, -MAX_FROM_COLOUR, MAX_FROM_COLOUR)

    thin_neck, thick_neck = NECK_HALF_WIDTHS
    in_neck = fields.ramp(layout.from_midline, thick_neck, thin_neck) * (layout.below_chin > -15)
    log_odds += NEAR_FACE + IN_CORE * np.maximum(layout.core, in_neck)
    log_odds += FAR_OUT * fields.ramp(layout.from_face, 15, 70)
    log_odds += FAR_OUT_IN_CLUTTER * wall.clutter * fields.ramp(layout.from_face, 10, 40)

    # On a plain wall, what is rough or closed off by an edge is head, whatever its colour.
    on_plain_wall = (1 - wall.clutter) * (1 - layout.body)
    enclosed = fields.ramp(fields.distance_to(wall.bare), 2, 5) * unlike(likelihoods.shadow)
    log_odds += on_plain_wall * (FROM_TEXTURE * wall.textured + FROM_ENCLOSURE * enclosed)

    log_odds[wall.bare] = -MAX_FROM_COLOUR
    log_odds[~layout.seen] = 0
    log_odds[layout.inner_face] = CERTAIN
    return log_odds


def _cheapest_cut(view: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """The region that best agrees with the odds, with an outline that is short or on edges."""
    region = np.zeros(log_odds.shape, bool)
    left, top, width, height = cv2.boundingRect(fields.grown(log_odds > 0).view(np.uint8))
    if width == 0:
        return region
    box = np.s_[top : top + height, left : left + width]  # the rest need not be searched
    view, log_odds = view[box], log_odds[box]

    graph = maxflow.GraphFloat(log_odds.size, 2 * log_odds.size)
    nodes = graph.add_grid_nodes(log_odds.shape)
    for axis, direction in enumerate([DOWNWARDS, TO_THE_RIGHT]):
        step = fields.difference(view, np.roll(view, -1, axis))
        cost = OUTLINE_COST / (1 + (step / CLEAR_STEP) ** 2)
        graph.add_grid_edges(nodes, cost, direction, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(-log_odds, 0), np.maximum(log_odds, 0))
    graph.maxflow()
    region[box] = graph.get_grid_segments(nodes)
    return region


def _holes(head: np.ndarray, layout: Layout, widest_inlet: float) -> np.ndarray:
    """The head, and what it encloses but for narrow inlets."""
    clear_of_head = fields.distance_to(head) > widest_inlet / 2
    outside = fields.joined_to(clear_of_head, layout.from_edge < 2)
    return fields.distance_to(outside) > widest_inlet


def _skin(
    view: np.ndarray, head: np.ndarray, likelihoods: Likelihoods, layout: Layout
) -> np.ndarray:
    """The part of the head through which no wall can show."""
    # Thin hair on a wall can have skin's colour, but only in specks.
    skin_coloured = likelihoods.skin > 0.3 * likelihoods.hair + 2 * ANY_COLOUR
    skin = fields.blurred(head & skin_coloured, 2) > 0.7

    # Ears are lit otherwise than the face, but are at least as red.
    redness = cv2.subtract(view[..., 0], view[..., 1], dtype=cv2.CV_32F)
    face_redness = cv2.mean(redness, layout.inner_face.view(np.uint8))[0]
    ear_coloured = (redness >= 0.7 * face_redness) & (likelihoods.skin > 0.02 * likelihoods.hair)
    ear_coloured |= redness > face_redness + 5
    ears = layout.ears & (fields.blurred(head & ear_coloured, 1.5) > 0.6)
    return ears | fields.joined_to(skin | (layout.core & head), layout.inner_face)


def _guessed(view: np.ndarray, head: np.ndarray, wall: Wall) -> np.ndarray:
    """Near the head's outline, the share of it that follows no visible edge."""
    outline = cv2.morphologyEx(head.view(np.uint8), cv2.MORPH_GRADIENT, fields.NEIGHBOURS)
    step = fields.difference(
        cv2.dilate(view, fields.NEIGHBOURS), cv2.erode(view, fields.NEIGHBOURS)
    )
    unseen = fields.ramp(step - 2 * wall.noise, 12, 6)
    return fields.blurred(unseen * outline, 4) / (fields.blurred(outline, 4) + 1e-3)
