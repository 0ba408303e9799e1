"""The average head's surface. x is to the image's right, y down and z towards the viewer, in mm."""

from functools import cache

import numpy as np

from . import anatomy
from .anatomy import below
from .chart import U, V, bell, blur, curve, mirrored, spot, step

# Each of these is (v, value) down the head.
HALF_WIDTH = [(-110, 35), (-90, 50), (-70, 63), (-45, 71), (-20, 71.5), (-5, 70.5), (15, 71)]
HALF_WIDTH += [(45, 66.7), (68, 61.5), (86, 54), (100, 51), (125, 52), (150, 58)]
PROFILE = [(-110, -38), (-85, -13), (-65, -1), (-45, 6), (-20, 10), (-3, 5), (20, 5), (50, 7)]
PROFILE += [(70, 7), (90, 5), (125, 3)]
SQUARENESS = [(-90, 2.1), (-30, 2.4), (15, 2.8), (45, 2.3), (70, 2), (110, 1.9)]
NOSE_HEIGHT = [(-16, 0), (-6, 1.5), (4, 6), (20, 15), (35, 23.5), (40, 23), (44, 18), (49, 9)]
NOSE_SIGMA = [(-16, 9), (-3, 6.5), (12, 7.6), (26, 8.8), (37, 9.2), (47, 7)]

FACE_DEPTH_MM = 75  # from the front of the face to where the head is widest
SIDE_MM = 24  # the outer band of the frontal view, where u leaves x to go round the side

# Swellings and hollows: u, v, their sigmas, and height.
FORMS = {
    "brow ridge": (30, -18, 17, 7, 2.0),
    "frontal eminence": (27, -52, 18, 16, 1.5),
    "temple": (66, -22, 9, 16, -3.0),
    "eye socket": (30, -1, 15, 9.5, -8.0),
    "inner corner of the eye": (16, -2, 5, 7.5, -3.5),
    "eyeball": (31.5, 0, 8.5, 7, 5.5),
    "cheekbone": (50, 21, 13, 11, 2.5),
    "cheek": (33, 35, 13, 14, 3.0),
    "hollow of the cheek": (54, 56, 11, 15, -1.5),
    "dental arch": (0, 66, 19, 15, 5.5),
    "corner of the mouth": (27, 69, 3.5, 3.5, -1.5),
    "beside the mouth": (34, 67, 5, 8, 1.0),
    "philtrum": (0, 57.5, 2.6, 4.5, -0.8),
    "ridge of the philtrum": (5.2, 57, 2, 5, 0.5),
    "under the lip": (0, 84.5, 13, 4, -2.6),
    "chin": (5, 101, 14, 10, 5.0),
}


@cache
def average_surface() -> np.ndarray:
    """Maps of x, y and z: (3, v, u)."""
    width = curve(V, HALF_WIDTH, 7)
    round_side = np.maximum(U - width + SIDE_MM, 0)
    x = U - round_side + SIDE_MM * np.tanh(round_side / SIDE_MM)
    lateral = np.minimum(x / width, 1)

    def section(exponent: np.ndarray | float) -> np.ndarray:
        return np.sqrt(1 - lateral**exponent) - 1

    face = curve(V, PROFILE, 7) + FACE_DEPTH_MM * section(curve(V, SQUARENESS, 12))
    for *place, height in FORMS.values():
        face += height * spot(*place)
    face += _nose() + _lids() + _lips()

    inside_jaw = -below(anatomy.JAW, 5) * curve(U, [(5, 1), (40, 0.75)], 5)
    face -= 11 * np.exp(-np.maximum(inside_jaw, -2) / 5.5)
    neck = -42 + 42 * section(2)
    under_jaw = step(inside_jaw / (1 + 5 * step(U, 35, 85)), 1, -2.5)
    z = (
        face
        + (neck - face) * under_jaw
        - 0.022 * np.maximum(round_side - 25, 0) ** 2 / (1 + round_side / 100)
    )
    x += _ear()
    return np.stack([mirrored(x, -1), mirrored(V + 0 * U), mirrored(z)])


def _nose() -> np.ndarray:
    ridge = curve(V, NOSE_HEIGHT, 2.5) * np.exp(-0.5 * (U / curve(V, NOSE_SIGMA, 4)) ** 2.3)
    ridge += 1.5 * spot(2.5, 37, 4.5, 4)
    wing = 10 * np.maximum(1 - ((U - 9) / 8.8) ** 2 - ((V - 40) / 7.5) ** 2, 0) ** 0.6
    nose = (ridge**3 + wing**3) ** (1 / 3) * step(below(anatomy.NOSE_BASE), 2.2, -3)
    return blur(nose - 2 * anatomy.nostril(), 0.7)


def _lids() -> np.ndarray:
    opening, crease = anatomy.eye_opening(), below(anatomy.LID_CREASE, 2)
    span = step(np.abs(U - 32), 20, 10)
    fold = 1.0 * step(crease, 0.6, -1.5) * bell(crease, 4)
    lower = below(anatomy.LOWER_LID, 3)
    roll = 0.5 * bell(lower - 2, 1.8) - 0.25 * bell(lower - 6, 2)
    return span * (fold + roll) - 0.7 * step(opening, -0.8, 0.6)


def _lips() -> np.ndarray:
    line = below(anatomy.LIP_LINE)
    span = np.maximum(1 - (U / 27) ** 2, 0) ** 1.3
    upper = 3.2 * bell(np.minimum(below(anatomy.UPPER_LIP, 2) - 1.5, 0), 4.5)
    lower = 3.6 * bell(np.maximum(below(anatomy.LOWER_LIP, 2) + 4, 0), 3)
    parting = np.exp(-np.abs(line) / 2.4)
    return blur(span * (np.where(line < 0, upper, lower) * (1 - parting) - 0.6 * parting), 0.5)


def _ear() -> np.ndarray:
    """How far the ear stands out from the side of the head."""
    radius = anatomy.ear()
    flare = np.maximum(U - 88 + 0.06 * V, 0) * 0.52
    relief = 1.6 * bell(radius - 0.86, 0.09) + 1.3 * bell(radius - 0.52, 0.1)
    bowl = 3.5 * spot(96, 24, 4, 8)
    return blur((flare + relief * step(U, 88, 98) - bowl) * step(radius, 1.08, 0.92), 0.6)
