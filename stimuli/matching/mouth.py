"""Finding the opening of a mouth: the likeliest edges, if teeth or a cavity lie between them.

A doubtful mouth counts as closed. That costs an average some sharpness, whereas a lip that is taken
for an opening would vanish from every face that is made from it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.matching.lip_edges import MIDDLE, Edges, likeliest_edges, typical
from facespace.stimuli.matching.lip_tracing import traced
from facespace.stimuli.matching.mouth_view import MouthView, along
from facespace.stimuli.space import frame

ON_THE_LIP = np.arange(4)[:, None]  # distances from an edge, in frame units

# Each sign of teeth is divided by the size at which it would be enough on its own.
ENOUGH_PALLOR, ENOUGH_DIVISION, ENOUGH_WHITENESS = 0.7, 0.04, 0.5
# A band of gloss on a lip has lines too, so an opening as narrow as that needs more evidence.
NARROW_OPENINGS, ENOUGH_IF_NARROW = (3.5, 5), (1.5, 1)
BRIGHTEST_LIP = 0.15  # in log brightness: on dark skin, a lower lip can be the lighter
MIN_RIDGE = 0.12  # the line between closed lips may be ragged, but holds nothing bright

DIM, BLACK = 0.5, 0.8  # as darkness, which is 0 for skin and 1 for the darkest of the mouth
MIN_DIM_HEIGHT, MIN_BLACK_HEIGHT = 5, 3  # the shadow between closed lips is thinner
MIN_BLACK_SHARE = 0.55  # of a cavity's dim height. In dark lips, only that shadow is black
MIN_CAVITY_CONTRAST = 0.5  # in log brightness, with each lip
MIN_DROP = 2  # of the lower lip, below the corners. A moustache lies above them
MIN_LIP_REDNESS = 0.08
MIN_REDNESS_SHARE = 0.25  # of the reddest inside. Less is lipstick's colour, blurred over the skin


@dataclass(frozen=True)
class Lips:
    """The edges of a mouth's opening, in the frame of a Match's placement."""

    x: np.ndarray  # (n,) increasing, from the image-left corner of the opening to the right one
    upper: np.ndarray  # (n,) y of the upper lip's inner edge. Gums are inside the opening
    lower: np.ndarray  # (n,) y of the lower lip's inner edge, which meets `upper` at both ends


def find_opening(view: MouthView) -> Lips | None:
    """The edges of the opening, or None for a closed mouth."""
    edges = likeliest_edges(view)
    dim_height, black_height = _height_darker_than(DIM, edges), _height_darker_than(BLACK, edges)
    is_black = black_height > max(MIN_BLACK_HEIGHT, MIN_BLACK_SHARE * dim_height)
    is_dim = dim_height > MIN_DIM_HEIGHT

    if is_black or (is_dim and _lips_lie_outside(view, edges)):
        is_open = _is_cavity(view, edges) or _shows_teeth(view, edges)
    else:
        if dim_height > MIN_BLACK_HEIGHT:  # lips in lipstick or in shadow have drawn the edges out
            edges = likeliest_edges(view, dark_lips=True)
        is_open = _shows_teeth(view, edges)
    if not is_open or _is_moustache(view, edges):
        return None
    return _in_frame(view, traced(view, edges))


def _shows_teeth(view: MouthView, edges: Edges) -> bool:
    """Three signs add up, so that a grey photograph or a blurred one can do without one."""
    evidence = (
        _pallor(view, edges) / ENOUGH_PALLOR
        + _division(view, edges) / ENOUGH_DIVISION
        + _whiteness(view, edges) / ENOUGH_WHITENESS
    )
    enough = np.interp(typical(edges.lower - edges.upper), NARROW_OPENINGS, ENOUGH_IF_NARROW)
    return evidence > float(enough) and _ridge(view, edges) > MIN_RIDGE


def _pallor(view: MouthView, edges: Edges) -> float:
    """How much less red the inside is than the lips, plus how much less than the skin."""
    inside = along(view.redness, edges.x, edges.between(margin=0.15, count=8))
    paler_half = np.sort(inside, axis=0)[:4].mean(axis=0)  # the rest may be gums or tongue
    upper_lip = along(view.redness, edges.x, edges.upper - ON_THE_LIP).max(axis=0)
    lower_lip = along(view.redness, edges.x, edges.lower + ON_THE_LIP).max(axis=0)
    below_the_lips = min(typical(upper_lip - paler_half), typical(lower_lip - paler_half))
    below_the_skin = -typical(paler_half)
    return below_the_lips + below_the_skin


def _division(view: MouthView, edges: Edges) -> float:
    """The contrast of upright lines that cross the inside, as those between teeth do."""
    inside = edges.between(margin=0.2, count=6)
    x = np.linspace(edges.x[4], edges.x[-5], 61)  # clear of the corners, and finer than a tooth
    curves = np.array([np.interp(x, edges.x, curve) for curve in inside])
    row = along(view.fine_brightness, x, curves).mean(axis=0, keepdims=True)
    lines = cv2.GaussianBlur(row, (0, 0), 0.5) - cv2.GaussianBlur(row, (0, 0), 3)
    left, _, right = np.array_split(np.abs(lines[0]), 3)  # in the middle, gloss has lines too
    return float(left.mean() + right.mean()) / 2


def _whiteness(view: MouthView, edges: Edges) -> float:
    """How far nearly all of the inside is brighter than a lip. Gloss lights only a part."""
    inside = along(view.brightness, edges.x, edges.between(margin=0.25, count=6))
    return max(0.0, float(np.percentile(inside[:, MIDDLE], 25)) - BRIGHTEST_LIP)


def _ridge(view: MouthView, edges: Edges) -> float:
    """How much brighter the inside gets than both the darkest above and the darkest below."""
    columns = along(view.brightness, edges.x, np.linspace(edges.upper - 1, edges.lower + 1, 16))
    darkest_above = np.minimum.accumulate(columns)
    darkest_below = np.minimum.accumulate(columns[::-1])[::-1]
    return typical((columns - np.maximum(darkest_above, darkest_below)).max(axis=0))


def _height_darker_than(darkness: float, edges: Edges) -> float:
    inside = along(edges.darkness, edges.x, edges.between(margin=0.05, count=16))
    dark_share = np.mean(inside > darkness, axis=0)
    return typical(dark_share * (edges.lower - edges.upper))


def _lips_lie_outside(view: MouthView, edges: Edges) -> bool:
    """Whether red surrounds the edges. What is dim between them is then a tongue, and no lip."""
    above = along(view.redness, edges.x, edges.upper - ON_THE_LIP[-1])
    below = along(view.redness, edges.x, edges.lower + ON_THE_LIP[-1])
    reddest_inside = along(view.redness, edges.x, edges.between(margin=0.15, count=8)).max(axis=0)
    enough = max(MIN_LIP_REDNESS, MIN_REDNESS_SHARE * typical(reddest_inside))
    return min(typical(above), typical(below)) > enough


def _is_cavity(view: MouthView, edges: Edges) -> bool:
    """Whether a dark inside lies between two lighter lips, of which the lower has dropped."""
    darkest = along(view.brightness, edges.x, edges.between(margin=0.05, count=16)).min(axis=0)
    upper_lip = along(view.brightness, edges.x, edges.upper - 1 - ON_THE_LIP).mean(axis=0)
    lower_lip = along(view.brightness, edges.x, edges.lower + 1 + ON_THE_LIP).mean(axis=0)
    contrast = typical(np.minimum(upper_lip, lower_lip) - darkest)
    drop = typical(edges.lower) - float(edges.lower[[0, -1]].mean())
    return contrast > MIN_CAVITY_CONTRAST and drop > MIN_DROP


def _is_moustache(view: MouthView, edges: Edges) -> bool:
    """Whether the inside is dark above its corners but not below them, with no lip on top."""
    inside = edges.between(margin=0.05, count=16)
    is_dim = along(edges.darkness, edges.x, inside) > DIM
    is_high = inside < np.linspace(edges.upper[0], edges.upper[-1], len(edges.x))
    heights = edges.lower - edges.upper
    above = typical(np.mean(is_dim & is_high, axis=0) * heights)
    below = typical(np.mean(is_dim & ~is_high, axis=0) * heights)
    return above > MIN_DIM_HEIGHT > 2 * below and not _lips_lie_outside(view, edges)


def _in_frame(view: MouthView, edges: Edges) -> Lips:
    upper_points = frame.apply(view.to_frame, np.column_stack([edges.x, edges.upper]))
    lower_points = frame.apply(view.to_frame, np.column_stack([edges.x, edges.lower]))
    x = np.linspace(upper_points[0, 0], upper_points[-1, 0], len(edges.x))
    upper = np.interp(x, *upper_points.T)
    lower = np.maximum(np.interp(x, *lower_points.T), upper)
    lower[[0, -1]] = upper[[0, -1]]
    return Lips(x, upper, lower)
