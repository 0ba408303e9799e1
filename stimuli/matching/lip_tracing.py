"""Letting the edges of an open mouth leave their family of curves, to follow the lips closely."""

from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.matching.lip_edges import ARCH, MIDDLE, SHADOW, Edges, ramp, typical
from facespace.stimuli.matching.mouth_view import MouthView, along
from facespace.stimuli.matching.paths import best_path

STEP = 0.5
OUTWARDS = np.arange(-4, 8, STEP)  # the offsets that are tried, away from the opening
STIFFNESS = 1.5  # the cost of an offset's squared change from one point to the next
SMOOTHING = 1.5  # in points

# The best edge is often the tips of the upper teeth. Whatever has their colour is inside as well.
LOWER_TEETH_WORTH = 0.5  # for each unit of height
TELLING_REDNESS = (0.05, 0.2)  # of the lip over the teeth: from no guide to a sure one
TEETH_TO_LIP = (0.2, 0.5)  # the part of the way between their colours over which likeness ends
MIN_TEETH_SHARE = 0.25  # of the opening, to know their colour by
LIP_DEPTHS = np.arange(7)[:, None]
RIM = 0.3  # the lower lip begins this far below the middle of the crease that teeth make with it


def traced(view: MouthView, edges: Edges) -> Edges:
    """The best paths near the two edges, with the same corners."""
    upper_choices = edges.upper - OUTWARDS[:, None]
    lower_choices = edges.lower + OUTWARDS[:, None]
    upper_scores = along(edges.as_upper, edges.x, upper_choices)
    lower_scores = along(edges.as_lower, edges.x, lower_choices)
    teeth = _likeness_to_teeth(view, edges, lower_choices)
    lower_scores += LOWER_TEETH_WORTH * STEP * np.cumsum(teeth, axis=0)

    upper = edges.upper - _best_offsets(upper_scores)
    lower = edges.lower + _best_offsets(lower_scores) + RIM * np.sqrt(ARCH)
    return replace(edges, upper=upper, lower=np.maximum(lower, upper))


def _likeness_to_teeth(view: MouthView, edges: Edges, curves: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether the colour on `curves` is nearer to this mouth's teeth than its lip."""
    inside = edges.between(margin=0.15, count=8)[:, MIDDLE]
    redness = along(view.redness, edges.x[MIDDLE], inside)
    is_lit = along(edges.darkness, edges.x[MIDDLE], inside) < SHADOW[0]
    is_tooth = is_lit & (redness < 0)
    if is_tooth.mean() < MIN_TEETH_SHARE:
        return np.zeros_like(curves)
    teeth = np.median(redness[is_tooth])
    lip = typical(along(view.redness, edges.x, edges.lower + LIP_DEPTHS).max(axis=0))
    contrast = max(lip - teeth, TELLING_REDNESS[0])
    towards_the_lip = (along(view.redness, edges.x, curves) - teeth) / contrast
    in_the_light = 1 - ramp(along(edges.darkness, edges.x, curves), *SHADOW)
    as_pale = 1 - ramp(towards_the_lip, *TEETH_TO_LIP)
    trust = np.interp(contrast, TELLING_REDNESS, [0, 1])
    return as_pale * in_the_light * trust


def _best_offsets(scores: np.ndarray) -> np.ndarray:
    """The smooth path through `scores` (offset, point) that begins and ends at no offset."""
    of_each_point = scores.T.copy()
    of_each_point[[0, -1]] = np.where(OUTWARDS == 0, 0, -np.inf)
    path = best_path(of_each_point, STIFFNESS * STEP**2)
    offsets = cv2.GaussianBlur(OUTWARDS[None, path], (0, 0), SMOOTHING)[0]
    offsets[[0, -1]] = 0
    return offsets
