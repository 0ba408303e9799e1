"""The average head's surface. x is to the image's right, y down and z towards the viewer, in mm."""

from functools import cache

import numpy as np

from facespace.stimuli.synthetic import anatomy
from facespace.stimuli.synthetic.anatomy import below
from facespace.stimuli.synthetic.chart import U, V, bell, blur, curve, mirrored, spot, step

# Each is (v, value) down the head.
HALF_WIDTH = [
    *[(-110, 30), (-90, 48), (-70, 62), (-45, 70.5), (-20, 71.5), (-5, 71), (15, 71)],
    *[(45, 67), (68, 62.5), (82, 57), (96, 50), (120, 50), (150, 58)],
]
# The midline's depth, without the features.
PROFILE = [
    *[(-110, -42), (-85, -15), (-65, -2), (-45, 6), (-20, 9.5), (-3, 5)],
    *[(20, 5), (50, 7), (70, 7), (90, 5), (125, 3)],
]
# The exponent of the head's superelliptic cross-section.
SQUARENESS = [(-90, 2.1), (-30, 2.5), (15, 2.9), (45, 2.4), (70, 2.1), (110, 1.9)]
# The height and the breadth of the nose's ridge.
NOSE_HEIGHT = [(-18, 0), (-7, 1.5), (4, 6.5), (20, 15), (34, 21), (40, 19), (44, 15), (49, 9)]
NOSE_SIGMA = [(-16, 11), (-3, 6.8), (12, 8.2), (26, 9.4), (37, 9.4), (47, 7)]

FACE_DEPTH_MM = 75  # from the front of the face to where the head is widest
SIDE_MM = 24  # the outer band of the frontal view, where u leaves x to go round the side

# Swellings and hollows: u, v, their sigmas, and height.
FORMS = {
    "brow ridge": (30, -18, 17, 7, 2.0),
    "frontal eminence": (27, -52, 18, 16, 1.5),
    "temple": (66, -22, 9, 16, -3.0),
    "eye socket": (29, 0, 15, 9.5, -8.0),
    "above the outer eye": (43, -10, 8, 4.5, 1.5),
    "inner corner of the eye": (17, -3, 5.5, 7, -3.2),
    "eyeball": (31.5, 0, 8.5, 7, 5.5),
    "cheekbone": (50, 21, 13, 11, 2.5),
    "cheek": (31, 33, 13, 14, 3.6),
    "hollow of the cheek": (54, 56, 11, 15, -0.6),
    "dental arch": (0, 66, 19, 15, 5.0),
    "corner of the mouth": (26.5, 69, 3.5, 3.5, -2.0),
    "beside the mouth": (34, 67, 5, 8, 1.0),
    "philtrum": (0, 57.5, 2.6, 4.5, -0.8),
    "ridge of the philtrum": (5.2, 57, 2.2, 5, 0.4),
    "under the lip": (0, 84.5, 13, 4, -2.6),
    "chin": (5, 101, 13, 10, 5.0),
    "beside the chin": (27, 93, 7, 10, -0.8),
}


@cache
def average_surface() -> np.ndarray:
    """Maps of x, y and z: (3, v, u)."""
    width = curve(V, HALF_WIDTH, 7)
    round_side = np.maximum(U - width + SIDE_MM, 0)
    x = U - round_side + SIDE_MM * np.tanh(round_side / SIDE_MM)
    log_lateral = np.log(np.minimum(x / width, 1))

    def section(exponent: np.ndarray | float) -> np.ndarray:
        """The depth of a superellipse: 0 at the midline, and -1 where the head is widest."""
        return np.sqrt(1 - np.exp(exponent * log_lateral)) - 1

    face = curve(V, PROFILE, 7) + FACE_DEPTH_MM * section(curve(V, SQUARENESS, 12))
    for u, v, sigma_u, sigma_v, height in FORMS.values():
        face += height * spot(u, v, sigma_u, sigma_v)
    face += _nose() + _cheek_pad() + _lids() + _lips()

    inside_jaw = -below(anatomy.JAW, 5) * curve(U, [(5, 1), (40, 0.75)], 5)
    face -= 10 * np.exp(-np.maximum(inside_jaw, 0) / 7)  # it rounds off towards the jaw
    neck = -44 + 46 * section(2) - 3 * spot(19, 135, 8, 22)
    under_jaw = _ramp(-inside_jaw / (1 + 2.5 * step(U, 35, 85)), 1.2)
    z = neck + (face - neck) * np.exp(-under_jaw / 3.3)
    z -= _ramp(round_side - 40, 20)  # behind the ears, the surface goes on backwards
    behind_jaw = 5 * step(inside_jaw, 4, -14) * step(U, 40, 75) * step(V, 110, 80) * step(V, 40, 60)
    x -= behind_jaw
    x += _ear()
    y = np.tile(V, U.shape)
    return np.stack([mirrored(x, -1), mirrored(y), mirrored(z)])


def _ramp(value: np.ndarray, rounding: float) -> np.ndarray:
    """The larger of `value` and zero, with the corner rounded off."""
    return np.maximum(value, 0) + np.maximum(rounding - np.abs(value), 0) ** 2 / (4 * rounding)


def _nose() -> np.ndarray:
    ridge = curve(V, NOSE_HEIGHT, 2.5) * bell(U, curve(V, NOSE_SIGMA, 4))
    ridge += 4.5 * step((U / 9.5) ** 2 + ((V - 36.5) / 8) ** 2, 2, -0.3)
    wing = 9 * np.sqrt(np.maximum(1 - anatomy.nose_wing() ** 2, 0))
    nose = np.hypot(ridge, wing) * step(below(anatomy.NOSE_BASE), 2.2, -3)
    return blur(nose - 2 * anatomy.nostril(), 0.7)


def _cheek_pad() -> np.ndarray:
    """The soft step from the upper lip up to the cheek, and the trough above the cheek."""
    fold, trough = anatomy.beyond_nasolabial_fold(), below(anatomy.TEAR_TROUGH, 3)
    pad = 1.3 * step(fold, -2.5, 6) * bell(fold, 12) * bell(V - 48, 13)
    return pad - 0.55 * bell(trough, 2.8) * bell(U - 24, 9)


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
    both = np.where(line < 0, upper, lower)
    return blur(span * (both * (1 - parting) - 0.6 * parting), 0.5)


def _ear() -> np.ndarray:
    """How far the ear stands out from the side of the head."""
    radius = anatomy.ear()
    flare = np.maximum(U - 88 + 0.05 * V, 0) * 0.4
    rim, inner_ridge = bell(radius - 0.88, 0.09), bell(radius - 0.5, 0.11)
    relief = (1.3 * rim + 1.3 * inner_ridge) * step(U, 88, 98) - 3.5 * spot(96, 23, 4, 7)
    return blur((flare + relief) * step(radius, 1.08, 0.92), 0.6)
