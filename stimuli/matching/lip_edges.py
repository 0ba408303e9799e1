"""The two curves, from corner to corner of a mouth, that look most like the edges of an opening.

Every mouth has such a best pair. Whether it is open is for `mouth.py` to say.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.matching.mouth_corners import find_corners
from facespace.stimuli.matching.mouth_view import (
    ROWS_PER_UNIT,
    MouthView,
    Y,
    along,
    from_below,
    slope,
)

# An edge is the line between the corners, plus some of each of three shapes.
ACROSS = np.linspace(-1, 1, 33)
ARCH = 1 - ACROSS**2
SHOULDERS = 4 * (np.sqrt(ARCH) - ARCH)  # makes an arch squarer
SKEW = 2.6 * ARCH * ACROSS
MIDDLE = np.abs(ACROSS) < 0.6
UPPER_DEPTHS, LOWER_DEPTHS = np.arange(-14, 8, 0.5), np.arange(-1, 26, 0.5)
SHOULDER_SIZES, SKEW_SIZES = np.array([-3, -1.5, 0, 1.5, 3]), np.array([-1, 0, 1])
ROUNDNESS = 0.1  # the shoulders of a typical lower edge, as a share of its depth
BENDING_COST = 0.03  # for each squared unit of shoulders or skew
MIN_GAP = 3.5  # curves any closer would be the two sides of one line

# A slope or a crease of this size counts half as much as the very strongest.
CLEAR_SLOPE, CLEAR_REDDENING, CLEAR_CREASE = 0.15, 0.06, 0.04
CREASE_TO_TEETH = 0.5  # from the shadow line at a lip's edge to where teeth begin
# What each unit of the opening's height is worth, beside edges that score up to about 1 a cue.
PALLOR_WORTH, CAVITY_WORTH = 0.05, 0.4
CLEAR_PALLOR = 0.1  # teeth are at least this much less red than skin, and lips this much more

# Distances below the line between the corners.
OVER_THE_MOUTH, ABOVE_THE_LIP = np.arange(-8, 20)[:, None], np.arange(-18, -8)[:, None]
CORNER_LEEWAY = 2  # a cavity begins no higher than this above that line

BLACK_RANGE = (-1.5, -0.7)  # the darkest of a mouth is a quarter to a half as bright as skin
# Ranges of darkness, over which colour is lost and over which a pixel comes to count as cavity.
SHADOW, CAVITY, CAVITY_BESIDE_DARK_LIPS = (0.25, 0.5), (0.5, 0.75), (0.8, 1.1)
# The weights of an edge's cues: paler inwards, a crease, brighter inwards, darker into a cavity.
# The lower edge trusts less in what the tips of the upper teeth also show.
UPPER_CUES = (1.0, 1.0, 1.2, 0.5)
LOWER_CUES = (0.5, 0.7, 0.3, 0.5)


@dataclass(frozen=True)
class Edges:
    """Two curves in a MouthView, and the images of that view by which they were chosen."""

    x: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    darkness: np.ndarray  # 0 at the skin's brightness, and 1 at the darkest of the mouth
    as_upper: np.ndarray  # what an upper edge scores for passing through each pixel
    as_lower: np.ndarray

    def between(self, margin: float, count: int) -> np.ndarray:
        """Curves spread over the opening's height, but for a share `margin` of it at each edge."""
        shares = np.linspace(margin, 1 - margin, count)[:, None]
        return self.upper + shares * (self.lower - self.upper)


def likeliest_edges(view: MouthView, *, dark_lips: bool = False) -> Edges:
    """Try every pair of a family of curves between the mouth's corners.

    With `dark_lips`, only what is quite black is taken for the cavity.
    """
    left, right = find_corners(view)
    x, chord = np.linspace(left, right, len(ACROSS)).T
    mouth = chord + OVER_THE_MOUTH
    black = np.clip(np.percentile(along(view.brightness, x, mouth), 0.5), *BLACK_RANGE)
    darkness = view.brightness / np.float32(black)
    cavity = ramp(darkness, *(CAVITY_BESIDE_DARK_LIPS if dark_lips else CAVITY))
    cavity = _without_moustache(cavity, chord)

    # What lies between two curves is the difference of the sums down to each.
    worth = CAVITY_WORTH * cavity + _worth_of_colour(view, darkness, x, chord)
    worth_above = (np.cumsum(worth, axis=0) - worth / 2) / ROWS_PER_UNIT
    as_upper, as_lower = _edge_scores(view, cavity)
    as_upper -= worth_above
    as_lower += worth_above
    uppers, upper_scores = _best_curves(as_upper, x, chord, UPPER_DEPTHS, 0)
    lowers, lower_scores = _best_curves(as_lower, x, chord, LOWER_DEPTHS, ROUNDNESS)

    pair_scores = upper_scores[:, None] + lower_scores
    pair_scores[LOWER_DEPTHS - UPPER_DEPTHS[:, None] < MIN_GAP] = -np.inf
    best_upper, best_lower = np.unravel_index(pair_scores.argmax(), pair_scores.shape)
    upper = uppers[best_upper]
    return Edges(x, upper, np.maximum(lowers[best_lower], upper), darkness, as_upper, as_lower)


def typical(values: np.ndarray) -> float:
    """The median over the middle of the mouth, of a value for each point of an edge."""
    return float(np.median(values[MIDDLE]))


def ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 up to `start`, and 1 from `end` on."""
    return np.clip((values - start) / (end - start), 0, 1)


def _strength(values: np.ndarray, clear: float) -> np.ndarray:
    """Between -1 and 1, so that a long faint edge outweighs a short strong one."""
    return values / (np.abs(values) + clear)


def _without_moustache(cavity: np.ndarray, chord: np.ndarray) -> np.ndarray:
    """Above the corners, darkness is cavity only for as long as it goes on unbroken from below."""
    corner_row = np.searchsorted(Y, chord.mean() - CORNER_LEEWAY)
    unbroken = np.minimum.accumulate(cavity[:corner_row][::-1])[::-1]
    return np.vstack([unbroken, cavity[corner_row:]])


def _worth_of_colour(
    view: MouthView, darkness: np.ndarray, x: np.ndarray, chord: np.ndarray
) -> np.ndarray:
    """Teeth are less red than skin, and lips more. Shadows have no colour to go by."""
    above_the_lip = chord[MIDDLE] + ABOVE_THE_LIP
    skin = min(0.0, float(np.median(along(view.redness, x[MIDDLE], above_the_lip))))
    pallor = np.clip((skin - view.redness) / CLEAR_PALLOR, -1, 1)
    return PALLOR_WORTH * pallor * (1 - ramp(darkness, *SHADOW))


def _edge_scores(view: MouthView, cavity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each pixel looks like the upper edge of an opening, and like the lower."""
    crease = cv2.Sobel(view.brightness, -1, 0, 2, ksize=1, scale=ROWS_PER_UNIT**2)
    crease = _strength(np.maximum(crease, 0), CLEAR_CREASE)
    reddening = _strength(slope(view.redness), CLEAR_REDDENING)
    brightening = _strength(view.brightening, CLEAR_SLOPE)

    def score(inwards: int, weights: tuple[float, ...]) -> np.ndarray:
        paler = from_below(-inwards * reddening, inwards * CREASE_TO_TEETH)
        brighter = from_below(np.maximum(inwards * brightening, 0), inwards * CREASE_TO_TEETH)
        into_cavity = np.maximum(-inwards * brightening, 0) * from_below(cavity, inwards * 2)
        cues = (paler, crease, brighter, into_cavity)
        by_colour, by_crease, by_teeth, by_cavity = map(np.multiply, weights, cues)
        return by_colour + by_crease + np.maximum(by_teeth, by_cavity)

    return score(1, UPPER_CUES), score(-1, LOWER_CUES)


def _best_curves(
    scores: np.ndarray, x: np.ndarray, chord: np.ndarray, depths: np.ndarray, roundness: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each depth of its middle below the `chord`, the best curve and its mean score."""
    shoulders, skews = (sizes.ravel() for sizes in np.meshgrid(SHOULDER_SIZES, SKEW_SIZES))
    bends = np.outer(shoulders, SHOULDERS) + np.outer(skews, SKEW)
    arches = chord + np.outer(depths, ARCH + roundness * SHOULDERS)
    curves = arches[:, None] + bends
    totals = along(scores, x, curves).mean(axis=2) - BENDING_COST * (shoulders**2 + skews**2)
    return curves[np.arange(len(depths)), totals.argmax(axis=1)], totals.max(axis=1)
