"""Which pixels are head, which clothes and which wall: a graph cut on this photograph's colours.

Every likelihood here is a density over YCrCb colours, per cubic grey level.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import maxflow
import numpy as np
from scipy import ndimage

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.wall import Wall

BINS = 24  # along each axis of a histogram of colours
BIN_WIDTHS = np.array([256 / BINS, 4, 4])  # skin and clothes may differ by little but their tint
ANY_COLOUR = 1 / (BINS**3 * BIN_WIDTHS.prod())  # the likelihood if nothing is known
DARKEST_SHADOW = 0.4  # as a share of the wall's brightness
MAX_EVIDENCE = 5  # the log odds that one pixel's colour may give
CERTAIN = 1000
OUTLINE_COST = 12  # in log odds, for each pixel of an outline that follows no edge
RIGHT, DOWN = (
    np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]]),
    np.array([[0, 0, 0], [0, 0, 0], [0, 1, 0]]),
)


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


class _Colours:
    """An image's pixels, sorted into the bins of a histogram."""

    def __init__(self, view: np.ndarray) -> None:
        ycc = cv2.cvtColor(view, cv2.COLOR_RGB2YCrCb)
        lowest = np.array([0, 128, 128]) - np.array([0, BINS, BINS]) * BIN_WIDTHS / 2
        table = np.clip((np.arange(256)[:, None] - lowest) // BIN_WIDTHS, 0, BINS - 1)
        luma, red, blue = cv2.split(cv2.LUT(ycc, table.astype(np.int16)[None]))
        self.bins = ((luma * BINS + red) * BINS + blue).astype(np.intp)

    def like(self, weights: np.ndarray) -> np.ndarray:
        """Each pixel's likelihood, if it were drawn from those that have weight."""
        counts = np.bincount(self.bins.ravel(), weights.ravel(), BINS**3).astype(np.float32)
        counts /= max(counts.sum(), 1) * BIN_WIDTHS.prod()
        density = ndimage.gaussian_filter(counts.reshape(BINS, BINS, BINS), (1, 0.7, 0.7))
        return density.take(self.bins)


def find_regions(view: np.ndarray, layout: Layout, wall: Wall) -> Regions:
    """Learn the colours of skin, hair, clothes and clutter where each is expected, and cut."""
    colours = _Colours(view)
    as_wall, as_shadow = _wall_likelihoods(view, wall)
    misfit = fields.blurred(fields.difference(view, wall.colours), 1)
    exactly_wall = fields.ramp(misfit, 6 + 2 * wall.noise, 2 + wall.noise)
    as_shadow *= (1 - wall.textured) ** 2 * ~layout.core
    light_wall = fields.ramp(cv2.cvtColor(wall.colours, cv2.COLOR_RGB2GRAY), 50, 110)
    as_shadow *= light_wall  # on a dark wall, a darker patch is more likely hair
    exactly_wall *= light_wall * ~layout.core
    as_wall *= np.maximum(1.02 - wall.textured, 5 * exactly_wall)
    not_wall = _unlike(as_wall)

    as_skin = colours.like(layout.face | (layout.throat & (not_wall > 0.1)))
    surely_hair = layout.scalp & layout.skull
    as_hair = colours.like(np.maximum(layout.crown * _unlike(as_wall + as_shadow), surely_hair))
    as_head = (as_skin + as_hair) / 2 + 0.05 * ANY_COLOUR

    on_body = fields.ramp(layout.below_chin, -25, 5) ** 2
    as_clothes = colours.like(layout.shoulders * not_wall * _unlike(as_head)) + 0.5 * ANY_COLOUR
    as_rest = as_wall + 0.6 * as_shadow + on_body * as_clothes + fields.TINY
    if wall.clutter > 0:
        as_clutter = colours.like(layout.surround * not_wall) + ANY_COLOUR
        as_rest += wall.clutter / 2 * as_clutter

    log_odds = np.clip(np.log(as_head / as_rest), -MAX_EVIDENCE, MAX_EVIDENCE)
    log_odds += _expectation(layout, wall.clutter)
    # On a plain wall, what is rough or closed off by an edge is head, whatever its colour.
    closed_off = fields.ramp(fields.distance_to(wall.bare), 2, 5) * _unlike(as_shadow)
    log_odds += (1 - wall.clutter) * (1 - on_body) * (1.5 * wall.textured + 1.5 * closed_off)
    log_odds[wall.bare] = -MAX_EVIDENCE
    log_odds[~layout.seen] = 0
    log_odds[layout.face] = CERTAIN

    head = fields.joined_to(_cheapest_cut(view, log_odds), layout.face)
    holes = ~fields.joined_to(~head, layout.from_edge < 2)
    head |= holes & (~layout.loose | (light_wall < 0.5))  # shine on the crown, or shade in the hair
    # Thin hair on a wall can have skin's colour, but only in specks.
    skin = fields.blurred(head & (as_skin > 0.3 * as_hair + 2 * ANY_COLOUR), 2) > 0.7
    skin |= layout.ears & (
        fields.blurred(head & (as_skin > 0.1 * as_hair + 0.05 * ANY_COLOUR), 1.5) > 0.6
    )
    skin = fields.joined_to(skin | (layout.core & head), layout.face)
    return Regions(head, fields.distance_to(skin), _guessed(view, head, wall))


def _unlike(likelihood: np.ndarray) -> np.ndarray:
    """The probability that a pixel is something other than what has this likelihood."""
    return ANY_COLOUR / (ANY_COLOUR + likelihood)


def _expectation(layout: Layout, clutter: float) -> np.ndarray:
    """The log odds of head, from the place alone. In clutter, the place must count for more."""
    neck = fields.ramp(layout.from_midline, 34, 20) * (layout.below_chin > -15)
    near = 3 * np.maximum(layout.core, neck)
    far = 2.5 * fields.ramp(layout.from_face, 15, 70)
    far += 3 * clutter * fields.ramp(layout.from_face, 10, 40)
    return 0.5 + near - far


def _guessed(view: np.ndarray, head: np.ndarray, wall: Wall) -> np.ndarray:
    """Near the head's outline, the share of it that follows no visible edge."""
    neighbours = np.ones((3, 3))
    outline = cv2.morphologyEx(head.view(np.uint8), cv2.MORPH_GRADIENT, neighbours)
    step = fields.difference(cv2.dilate(view, neighbours), cv2.erode(view, neighbours))
    unseen = fields.ramp(step, 12 + 2 * wall.noise, 6 + 2 * wall.noise)
    return fields.blurred(unseen * outline, 4) / (fields.blurred(outline, 4) + 1e-3)


def _wall_likelihoods(view: np.ndarray, wall: Wall) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's likelihood as wall, and as a shadow on the wall."""
    luma, red, blue = _luma_and_tints(view.astype(np.float32))
    wall_luma, wall_red, wall_blue = _luma_and_tints(wall.colours)
    light = np.clip(luma / np.maximum(wall_luma, 1), DARKEST_SHADOW, 1)
    tint_noise = 1.5 + wall.noise / 3
    right_tint = _normal(red - light * wall_red, tint_noise)
    right_tint *= _normal(blue - light * wall_blue, tint_noise)
    as_wall = right_tint * _normal(luma - wall_luma, 2.5 * wall.noise)
    shadow_range = (1 - DARKEST_SHADOW) * np.maximum(wall_luma, 50)
    in_range = (light > DARKEST_SHADOW) & (light < 1)
    return as_wall, right_tint * in_range / shadow_range


def _luma_and_tints(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    luma, red, blue = cv2.split(cv2.cvtColor(colours, cv2.COLOR_RGB2YCrCb))
    return luma, red - 0.5, blue - 0.5


def _normal(misfit: np.ndarray, sigma: float) -> np.ndarray:
    squares = np.minimum((misfit / sigma) ** 2, 40)  # smaller densities are slow, and as good as 0
    return np.exp(-squares / 2) / float(sigma * np.sqrt(2 * np.pi))


def _cheapest_cut(view: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """The region that best agrees with the odds, with an outline that is short or on edges."""
    graph = maxflow.GraphFloat(log_odds.size, 2 * log_odds.size)
    nodes = graph.add_grid_nodes(log_odds.shape)
    colours = view.astype(np.float32)
    for axis, direction in enumerate([DOWN, RIGHT]):
        step = colours - np.roll(colours, -1, axis)
        cost = OUTLINE_COST / (1 + fields.dot(step, step) / 200)
        graph.add_grid_edges(nodes, cost, direction, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(-log_odds, 0), np.maximum(log_odds, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes)
