"""Finding the opening of a mouth: the likeliest edges, if teeth or a cavity lie between them."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.matching.lip_edges import MIDDLE, Edges, likeliest_edges
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.mouth_view import MouthView, along
from facespace.stimuli.space import frame

# Each sign of teeth is divided by the size at which it would be enough on its own.
ENOUGH_PALLOR, ENOUGH_DIVISION = 0.7, 0.04
MIN_OUTLINE = 0.03  # a beard is pale and streaked too, but it is not set in a darker frame
# A lip in shadow is dark too, but it is neither this tall nor this far below both its neighbours.
MIN_CAVITY_HEIGHT, MIN_CAVITY_CONTRAST = 4.5, 0.55
MIN_DROP = 2  # of the lower lip, below the corners. A moustache lies above them
CAVITY_DARKNESS = 0.65
ON_THE_LIP = np.arange(4)[:, None]  # distances from an edge


@dataclass(frozen=True)
class Lips:
    """The edges of a mouth's opening, in the frame of a Match's placement."""

    x: np.ndarray  # (n,) increasing, from the image-left corner of the opening to the right one
    upper: np.ndarray  # (n,) y of the upper lip's inner edge. Gums are inside the opening
    lower: np.ndarray  # (n,) y of the lower lip's inner edge, which meets `upper` at both ends


def find_opening(match: Match, named_points: np.ndarray = frame.NAMED_POINTS) -> Lips | None:
    """The edges of the opening, or None for a closed mouth.

    `named_points` are the reference's pupils and mouth. Only images that keep their own framing
    have them far from the usual places.
    """
    view = MouthView.of(match, named_points)
    edges = likeliest_edges(view)
    if _shows_teeth(view, edges) or _shows_cavity(view, edges):
        return _in_frame(view, edges)
    return None


def _between(edges: Edges, margin: float, count: int) -> np.ndarray:
    """Curves spread over the opening's height, but for a share `margin` of it at each edge."""
    shares = np.linspace(margin, 1 - margin, count)[:, None]
    return edges.upper + shares * (edges.lower - edges.upper)


def _shows_teeth(view: MouthView, edges: Edges) -> bool:
    """Two signs add up, so that a grey photograph or a blurred one can do without one."""
    evidence = _pallor(view, edges) / ENOUGH_PALLOR + _division(view, edges) / ENOUGH_DIVISION
    return evidence > 1 and _outline(view, edges) > MIN_OUTLINE


def _outline(view: MouthView, edges: Edges) -> float:
    """How steeply the brightness rises inwards, at the weaker edge. A lip fades out gradually."""
    inwards = 0.6 * ON_THE_LIP
    at_upper = along(view.brightening, edges.x, edges.upper + inwards).max(axis=0)
    at_lower = -along(view.brightening, edges.x, edges.lower - inwards).min(axis=0)
    return float(min(np.median(at_upper[MIDDLE]), np.median(at_lower[MIDDLE])))


def _pallor(view: MouthView, edges: Edges) -> float:
    """How much less red the inside is than the lips, plus how much less than the skin."""
    inside = along(view.redness, edges.x, _between(edges, margin=0.15, count=8))
    paler_half = np.sort(inside, axis=0)[:4].mean(axis=0)  # the rest may be gums or tongue
    upper_lip = along(view.redness, edges.x, edges.upper - ON_THE_LIP).max(axis=0)
    lower_lip = along(view.redness, edges.x, edges.lower + ON_THE_LIP).max(axis=0)
    below_the_lips = min(np.median((lip - paler_half)[MIDDLE]) for lip in (upper_lip, lower_lip))
    below_the_skin = -np.median(paler_half[MIDDLE])
    return float(below_the_lips + below_the_skin)


def _division(view: MouthView, edges: Edges) -> float:
    """The contrast of upright lines that cross the inside, as those between teeth do."""
    inside = _between(edges, margin=0.2, count=6)
    x = np.linspace(edges.x[4], edges.x[-5], 61)  # clear of the corners, and finer than a tooth
    curves = np.array([np.interp(x, edges.x, curve) for curve in inside])
    row = along(view.fine_brightness, x, curves).mean(axis=0, keepdims=True)
    lines = cv2.GaussianBlur(row, (0, 0), 0.5) - cv2.GaussianBlur(row, (0, 0), 3)
    left, _, right = np.array_split(np.abs(lines[0]), 3)  # in the middle, gloss has lines too
    return float(left.mean() + right.mean()) / 2


def _shows_cavity(view: MouthView, edges: Edges) -> bool:
    inside = _between(edges, margin=0.05, count=16)
    dark_share = np.mean(along(edges.darkness, edges.x, inside) > CAVITY_DARKNESS, axis=0)
    height = dark_share * (edges.lower - edges.upper)
    darkest = along(view.brightness, edges.x, inside).min(axis=0)
    upper_lip = along(view.brightness, edges.x, edges.upper - 1 - ON_THE_LIP).mean(axis=0)
    lower_lip = along(view.brightness, edges.x, edges.lower + 1 + ON_THE_LIP).mean(axis=0)
    contrast = np.minimum(upper_lip, lower_lip) - darkest
    is_tall = np.median(height[MIDDLE]) > MIN_CAVITY_HEIGHT
    has_dropped = edges.lower[MIDDLE].mean() - edges.lower[[0, -1]].mean() > MIN_DROP
    return bool(is_tall and has_dropped and np.median(contrast[MIDDLE]) > MIN_CAVITY_CONTRAST)


def _in_frame(view: MouthView, edges: Edges) -> Lips:
    upper_points = frame.apply(view.to_frame, np.column_stack([edges.x, edges.upper]))
    lower_points = frame.apply(view.to_frame, np.column_stack([edges.x, edges.lower]))
    x = np.linspace(upper_points[0, 0], upper_points[-1, 0], len(edges.x))
    upper = np.interp(x, *upper_points.T)
    lower = np.maximum(np.interp(x, *lower_points.T), upper)
    lower[[0, -1]] = upper[[0, -1]]
    return Lips(x, upper, lower)
