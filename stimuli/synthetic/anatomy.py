"""Where the features lie, in surface coordinates.

The sizes are round figures for young adults, midway between the sexes: 63 mm between the pupils,
eyes 29 by 9.5 mm, a nose 35 mm wide and a mouth 51 mm wide. Outlines are (u, v) for u >= 0.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from facespace.stimuli.synthetic.chart import U, V, curve, step

Outline = Sequence[tuple[float, float]]

PUPIL_U = 31.5
NOSE_TIP = (0, 37)
MOUTH_V = 68.5
MOUTH_CORNER = (25.5, 68.5)

UPPER_LID = [(17, 2.2), (20, -0.6), (25, -3.4), (31, -4.3), (37, -3.7), (42, -1.7), (45.3, 0.8)]
LOWER_LID = [(17, 2.2), (18.5, 3.1), (22, 3.3), (28, 4.7), (34, 5.1), (41, 3.7), (45.3, 0.8)]
LID_CREASE = [(14, 2), (18, -2.6), (24, -6.1), (31, -7.3), (38, -6.6), (45, -3.3), (51, 1.4)]
BROW = [(10, -13.5), (18, -15.4), (30, -17.8), (42, -18.4), (50, -15.8), (58, -11)]
TEAR_TROUGH = [(15, 5), (22, 11), (32, 16), (45, 17)]
NOSE_BASE = [(0, 48), (3, 47.6), (7, 46), (11, 46.4), (15, 46), (18, 42)]
UPPER_LIP = [(0, 62.4), (5, 61.1), (11, 62.1), (18, 64.7), MOUTH_CORNER]
LIP_LINE = [(0, 68.9), (2, 68.8), (7, 68), (14, 68.4), (21, 68.8), MOUTH_CORNER]
LOWER_LIP = [(0, 78.6), (7, 78.4), (14, 76.8), (20, 73.6), MOUTH_CORNER]
JAW = [(0, 115.5), (13, 115), (24, 110.5), (38, 101), (54, 89), (70, 77), (84, 60), (95, 46)]
EAR = (101, 19)  # its middle


def _both_sides(outline: Outline) -> np.ndarray:
    """An outline's points from the image's left to its right."""
    mirror_image = [(-u, v) for u, v in reversed(outline) if u != 0]
    return np.array([*mirror_image, *outline], dtype=float)


# Named surface points, (n, 2) each, from the image's left to its right.
POINTS = {
    "pupils": _both_sides([(PUPIL_U, 0)]),
    "mouth": _both_sides([(0, MOUTH_V)]),
    "eyes": _both_sides(sorted([*UPPER_LID[::3], LOWER_LID[4]])),
    "brows": _both_sides(BROW[1:-1]),
    "nose": _both_sides([(0, -6), (0, 16), NOSE_TIP, NOSE_BASE[0], NOSE_BASE[-1]]),
    "lips": _both_sides(sorted(UPPER_LIP + LOWER_LIP[:-1])),
    "jaw": _both_sides([(u, v - 1) for u, v in JAW[:-1]]),
}


def below(outline: Outline, rounding_mm: float = 1) -> np.ndarray:
    """A half map of the distance in mm down from an outline."""
    return V - curve(U, _both_sides(outline), rounding_mm)


@cache
def eye_opening() -> np.ndarray:
    """A half map of the distance in mm inside the lids' edges, negative outside."""
    beyond_corners = np.maximum(np.abs(U - 31.2) - 13.5, 0)
    return np.minimum(below(UPPER_LID, 1.5), -below(LOWER_LID, 1.5)) - 0.6 * beyond_corners


@cache
def lips() -> np.ndarray:
    """A half map of the distance in mm inside the vermilion border, negative outside."""
    beyond_corner = np.maximum(U - MOUTH_CORNER[0] + 1, 0)
    return np.minimum(below(UPPER_LIP), -below(LOWER_LIP, 2)) - 0.6 * beyond_corner


@cache
def nostril() -> np.ndarray:
    """A half map that is one in the nostril, as much of it as shows from the front."""
    across = U - 9
    down = V - 44.6 + 0.04 * across - 0.045 * across**2
    return step(np.hypot(across / 4.2, down / 1.6), 1.5, 0.3)


@cache
def nose_wing() -> np.ndarray:
    """A half map that grows from 0 in the middle of the nose's wing to 1 at the groove round it."""
    return np.hypot((U - 10) / 8, (V - 39.8) / 7.4)


@cache
def beyond_nasolabial_fold() -> np.ndarray:
    """A half map of the distance in mm outwards from the fold between the nose and the mouth."""
    return U - curve(V, [(32, 14), (42, 20), (54, 28), (68, 33), (82, 34)], 3)


@cache
def ear() -> np.ndarray:
    """A half map that grows from 0 in the middle of the ear to 1 on its rim."""
    down = V - EAR[1]
    across = U - EAR[0] + 0.1 * down  # it leans back
    half_width = 13 - 0.1 * np.clip(down, -30, 30)  # and narrows to the lobe
    return np.hypot(across / half_width, down / 28)
