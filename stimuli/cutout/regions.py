"""Which pixels are head, which clothes and which wall: a graph cut on this photograph's colours.

Every likelihood here is a density over YCrCb colours, per cubic grey level.
"""

from dataclasses import dataclass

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
    skin: np.ndarray  # from 0 to 1: how much a pixel's colour is the face's, and not the hair's
    guessed: np.ndarray  # the part of the head's outline that follows no visible edge


class _Colours:
    """An image's pixels, sorted into the bins of a histogram."""

    def __init__(self, ycc: np.ndarray) -> None:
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
    ycc = cv2.cvtColor(view, cv2.COLOR_RGB2YCrCb)
    colours = _Colours(ycc)
    as_wall, as_shadow = _wall_likelihoods(view, wall)
    not_wall = ANY_COLOUR / (ANY_COLOUR + as_wall)
    clutter_share = np.mean(not_wall[layout.surround]) if layout.surround.any() else 0

    as_skin = colours.like(layout.face | (layout.neck & layout.seen))
    as_hair = colours.like(layout.crown * not_wall)
    as_head = (as_skin + as_hair) / 2 + 0.05 * ANY_COLOUR
    unlike_head = ANY_COLOUR / (ANY_COLOUR + as_head)
    as_clothes = colours.like(layout.shoulders * not_wall * unlike_head) + 0.5 * ANY_COLOUR
    as_clutter = colours.like(layout.surround * not_wall)
    on_body = fields.ramp(layout.below_chin, -25, 5) ** 2
    as_rest = as_wall + 0.05 * as_shadow + on_body * as_clothes
    as_rest += np.float32(fields.ramp(clutter_share, 0.1, 0.3) * clutter_share) * as_clutter

    evidence = np.log(as_head / (as_rest + fields.TINY))
    log_odds = np.clip(evidence, -MAX_EVIDENCE, MAX_EVIDENCE) + _expectation(layout)
    log_odds[wall.bare] = -MAX_EVIDENCE
    log_odds[~layout.seen] = 0
    log_odds[layout.from_face == 0] = CERTAIN
    head = fields.joined_to(_cheapest_cut(view, log_odds), layout.face)
    skin = as_skin / (as_skin + 0.2 * as_hair + 0.1 * ANY_COLOUR)
    return Regions(head, skin, head)


def _expectation(layout: Layout) -> np.ndarray:
    """The log odds of head, from the place alone."""
    far_out = fields.ramp(layout.from_face, 15, 70)
    return 3 * layout.core.astype(np.float32) + 0.5 - 2.5 * far_out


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
