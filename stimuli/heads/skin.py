"""The skin's colour, as amounts of pigment that each absorb some red, green and blue light."""

from functools import cache

import cv2
import numpy as np

from . import anatomy
from .anatomy import below
from .chart import TEXELS, U, V, bell, blur, curve, mirrored, spot, step
from .variation import Chance, Head

AVERAGE_SKIN = (0.56, 0.335, 0.235)  # linear reflectance
# Optical density in red, green and blue of one unit of melanin, of blood, and of grey.
ABSORPTION = np.array([(0.8, 1.05, 1.25), (0.3, 1.0, 0.85), (1.0, 0.9, 0.78)], np.float32)
MELANIN, BLOOD, GREY = range(3)

# Pigment by region: the pigment, mean amount, SD within a sex, and half of men's lead over women.
REGIONS = {
    "all": [(BLOOD, 0, 0.045, 0.02), (GREY, 0, 0.03, 0.01)],
    "forehead": [(MELANIN, 0.02, 0.04, 0), (BLOOD, 0, 0.025, 0)],
    "cheeks": [(BLOOD, 0.14, 0.07, -0.015), (MELANIN, 0, 0.04, 0)],
    "nose": [(BLOOD, 0.12, 0.05, 0)],
    "chin": [(BLOOD, 0.05, 0.04, 0)],
    "ears": [(BLOOD, 0.22, 0.07, 0), (GREY, 0.1, 0.04, 0)],
    "upper lids": [(MELANIN, 0.16, 0.08, 0), (BLOOD, 0.08, 0.04, 0)],
    "under the eyes": [(GREY, 0.13, 0.06, 0), (BLOOD, 0.05, 0.03, 0)],
    "lid creases": [(MELANIN, 0.42, 0.17, 0)],
    "eye lines": [(MELANIN, 0.07, 0.04, 0)],
    "nasolabial folds": [(MELANIN, 0.09, 0.05, 0.01)],
    "forehead lines": [(MELANIN, 0.008, 0.015, 0.005)],
    "lips": [(BLOOD, 0.46, 0.08, -0.03), (GREY, 0.1, 0.06, 0)],
    "upper lip": [(MELANIN, 0.1, 0.06, 0)],
    "lip line": [(GREY, 1.1, 0.15, 0), (BLOOD, 0.6, 0, 0)],
    "nostrils": [(GREY, 1.7, 0.2, 0), (BLOOD, 0.6, 0, 0)],
    "lid margins": [(BLOOD, 0.25, 0.08, 0)],
}
MOTTLING = {MELANIN: {20.0: 0.022, 7.0: 0.014, 2.5: 0.014}, BLOOD: {14.0: 0.022, 3.5: 0.022}}


def melanin(head: Head) -> float:
    """The head's overall pigment: 0 for the average head, and with a long tail to dark skin."""
    score = Chance(head, "tone").trait(1, 0.12)
    return 0.17 * score + 0.16 * max(score - 0.4, 0) ** 2


def skin(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Maps of linear reflectance (v, u, 3), and of how strongly the skin shines."""
    chance = Chance(head, "skin")
    regions = _regions()
    amounts = np.zeros((len(ABSORPTION), len(REGIONS)), np.float32)
    for column, pigments in enumerate(REGIONS.values()):
        for pigment, mean, sd, male in pigments:
            amounts[pigment, column] = mean + chance.trait(sd, male)
    maps = [mirrored(half) for half in np.tensordot(amounts, regions, 1)]
    for pigment, sds in MOTTLING.items():
        maps[pigment] += chance.field(sds, mirror=0)

    beard, freckled, oily, lips = _zones()
    grain = chance.noise(TEXELS, TEXELS)
    pores = blur(grain, 0.35)
    stubble = max(0.05 + chance.trait(0.06, 0.11), 0) * (1 if chance.masculinity > 0 else 0.4)
    lip_lines = cv2.blur(grain, (2, 11)) * lips
    maps[GREY] += stubble * beard * (1 + 0.45 * grain)
    maps[MELANIN] += melanin(head) + (0.05 + chance.trait(0.01, 0.006)) * pores
    maps[MELANIN] += freckled * _marks(chance, 60 * np.exp(chance.trait(1.2)), 0.2, 0.55)
    maps[MELANIN] += _marks(chance, 6, 0.8, 0.65)
    maps[BLOOD] += _marks(chance, 14 * np.exp(chance.trait(0.7)), 0.25, 1.2) + 0.3 * lip_lines

    to_log_colour = np.column_stack([-ABSORPTION.T, np.log(AVERAGE_SKIN)])
    reflectance = np.exp(cv2.transform(cv2.merge(maps), to_log_colour))
    shine = (oily * (1 + chance.trait(0.22))) * (1 - 0.45 * pores - 1.3 * lip_lines)
    return reflectance, shine


def _marks(chance: Chance, count: float, darkness: float, sigma_mm: float) -> np.ndarray:
    """A map of scattered round marks, such as freckles."""
    marks = np.zeros((TEXELS, TEXELS), np.float32)
    rows, columns = chance.random.integers(TEXELS, size=(2, round(count * chance.individuality)))
    marks[rows, columns] = 25 * sigma_mm**2 * darkness * chance.random.uniform(0.2, 1, len(rows))
    return blur(marks, sigma_mm)


@cache
def _regions() -> np.ndarray:
    """A half map of each of `REGIONS`."""
    line, lower_lid = below(anatomy.LIP_LINE), below(anatomy.LOWER_LID, 3)
    lips = step(anatomy.lips(), -0.8, 1.2)
    eye_span = step(np.abs(U - 32), 19, 9)
    fold = U - curve(V, [(34, 16), (42, 21), (54, 29), (68, 34), (82, 35)], 3)
    trough = below([(15, 5), (22, 11), (32, 16), (45, 17)], 3)
    maps = {
        "all": 1 + 0 * U * V,
        "forehead": spot(0, -52, 45, 22),
        "cheeks": spot(42, 33, 16, 15),
        "nose": spot(6, 36, 11, 11),
        "chin": spot(0, 98, 16, 10),
        "ears": step(anatomy.ear(), 1.2, 0.8),
        "upper lids": spot(28, -5, 14, 5.5),
        "under the eyes": spot(20, 5, 7, 6) + 0.6 * bell(trough + 2, 3) * bell(U - 27, 10),
        "lid creases": bell(below(anatomy.LID_CREASE, 2), 0.6) * eye_span,
        "eye lines": (bell(lower_lid - 3.8, 0.6) + bell(trough, 1.2) * bell(U - 22, 8)) * eye_span,
        "nasolabial folds": bell(fold, 1.9) * bell(V - 49, 11) * step(V, 36, 42),
        "forehead lines": np.cos(0.7 * V + np.cos(U / 11)) ** 7 * spot(0, -46, 30, 10),
        "lips": lips,
        "upper lip": lips * step(line, 0.5, -0.5),
        "lip line": (bell(line, 0.5) + 0.2 * bell(line, 1.6)) * step(U, 28, 24),
        "nostrils": anatomy.nostril(),
        "lid margins": step(anatomy.eye_opening(), -2, 0),
    }
    return np.stack([maps[name] for name in REGIONS])


@cache
def _zones() -> list[np.ndarray]:
    """Maps of where a beard grows, freckles gather, the skin is oily, and of the lips."""
    lips = step(anatomy.lips(), -0.5, 1.5)
    cheek_line = below([(0, 49), (16, 49), (30, 57), (48, 52), (66, 36), (80, 10), (90, 60)], 3)
    beard = step(cheek_line / (1 + U / 14), -2, 3) * step(anatomy.lips(), 0, -2.5)
    beard *= (0.7 + 0.5 * spot(10, 56, 13, 6) + 0.5 * spot(0, 104, 22, 12)) * step(V, 145, 115)
    beard *= 1 - 0.7 * spot(17, 83, 7, 5)
    freckled = 0.35 + spot(20, 22, 26, 17)
    oily = 0.6 + 0.5 * spot(0, -42, 30, 20) + 0.7 * spot(0, 26, 9, 18) + 0.3 * spot(38, 24, 14, 10)
    oily = (oily + 0.6 * lips) * step(anatomy.eye_opening(), -0.5, -3) * (1 - anatomy.nostril())
    oily *= step(np.abs(below(anatomy.LIP_LINE)) + np.maximum(U - 25, 0), 0.5, 3)
    return [mirrored(half) for half in (beard, freckled, oily * step(V, 125, 105), lips)]
