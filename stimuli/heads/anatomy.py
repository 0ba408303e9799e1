"""Where the features lie, in surface coordinates.

The sizes are round figures for young adults, midway between the sexes: 63 mm between the pupils,
eyes 29 by 9.5 mm, a nose 35 mm wide and a mouth 51 mm wide. Outlines are (u, v) for u >= 0.
"""

from functools import cache

import numpy as np

from .chart import U, V, curve, step

PUPIL_U = 31.5
MOUTH_V = 68.5
MOUTH_CORNER = (25.5, 68.8)

UPPER_LID = [(16.5, 2.2), (20, -0.6), (25, -3.5), (31, -4.5), (37, -3.9), (42, -2), (46, 0.6)]
LOWER_LID = [(16.5, 2.2), (18, 3.2), (22, 3.6), (28, 5), (34, 5.4), (41, 3.9), (46, 0.6)]
LID_CREASE = [(14, 2), (18, -2.6), (24, -6.4), (31, -7.8), (38, -7.1), (45, -3.8), (51, 0.8)]
BROW = [(10, -14), (18, -16), (30, -18.8), (42, -19.8), (50, -17), (58, -12)]
NOSE_BASE = [(0, 47.5), (3, 47.2), (7, 45.4), (11, 45.8), (15, 45.4), (18, 42)]
UPPER_LIP = [(0, 62.4), (5, 60.8), (11, 62.2), (18, 65.2), MOUTH_CORNER]
LIP_LINE = [(0, 68.9), (2, 68.8), (7, 67.9), (14, 68.3), (21, 68.9), MOUTH_CORNER]
LOWER_LIP = [(0, 78.4), (7, 78.2), (14, 76.3), (20, 73), MOUTH_CORNER]
JAW = [(0, 116), (12, 115), (24, 110), (38, 100), (52, 88), (68, 76), (84, 60), (95, 48)]
EAR = (101, 20)


def _both_sides(outline: list) -> np.ndarray:
    """An outline's points from the image's left to its right."""
    return np.array([(-u, v) for u, v in outline[::-1] if u] + outline, dtype=float)


POINTS = {
    "pupils": _both_sides([(PUPIL_U, 0)]),
    "mouth": _both_sides([(0, MOUTH_V)]),
    "eyes": _both_sides(UPPER_LID[::3] + LOWER_LID[4:5]),
    "brows": _both_sides(BROW[1:-1]),
    "nose": _both_sides([(0, -6), (0, 16), (0, 37), NOSE_BASE[0], NOSE_BASE[-1]]),
    "lips": _both_sides(UPPER_LIP + LOWER_LIP[:-1]),
    "jaw": _both_sides([(u, v - 1) for u, v in JAW[:-1]]),
}


def below(outline: list, rounding_mm: float = 1) -> np.ndarray:
    """A half map of the distance in mm down from an outline."""
    return V - curve(U, _both_sides(outline), rounding_mm)


@cache
def eye_opening() -> np.ndarray:
    """A half map of the distance in mm inside the lids' edges, negative outside."""
    beyond_corners = np.maximum(np.abs(U - 31.25) - 14, 0)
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
    return step(np.hypot(across / 4.6, (V - 44 + 0.05 * across - 0.03 * across**2) / 1.7), 1.4, 0.4)


@cache
def ear() -> np.ndarray:
    """A half map that grows from 0 in the middle of the ear to 1 on its rim."""
    down = V - EAR[1]
    return np.hypot((U - EAR[0] + 0.1 * down) / (13 - 0.08 * np.clip(down, -30, 30)), down / 30)
