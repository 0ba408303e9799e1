"""The skin's colour, as amounts of pigment that each absorb some red, green and blue light."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from facespace.stimuli.synthetic import anatomy
from facespace.stimuli.synthetic.anatomy import below
from facespace.stimuli.synthetic.chart import (
    HALF,
    TEXELS,
    TEXELS_PER_MM,
    U,
    V,
    bell,
    blur,
    mirrored,
    spot,
    step,
)
from facespace.stimuli.synthetic.variation import Chance, Head

AVERAGE_SKIN = (0.58, 0.35, 0.255)  # linear reflectance
# Optical density in red, green and blue of one unit of melanin, of blood, and of grey.
ABSORPTION = np.array([(0.8, 1.05, 1.25), (0.3, 1.0, 0.85), (1.0, 0.92, 0.84)], np.float32)
MELANIN, BLOOD, GREY = range(3)

# Pigment by region: the pigment, mean amount, SD within a sex, and half of men's lead over women.
REGIONS: dict[str, list[tuple[int, float, float, float]]] = {
    "all": [(BLOOD, 0, 0.045, 0.02), (GREY, 0, 0.03, 0.01)],
    "forehead": [(MELANIN, 0.02, 0.04, 0), (BLOOD, 0, 0.025, 0)],
    "cheeks": [(BLOOD, 0.14, 0.07, -0.015), (MELANIN, 0, 0.04, 0)],
    "nose": [(BLOOD, 0.12, 0.05, 0)],
    "chin": [(BLOOD, 0.05, 0.04, 0)],
    "ears": [(BLOOD, 0.15, 0.07, 0)],
    "ear hollows": [(MELANIN, 0.7, 0.12, 0), (BLOOD, 0.2, 0, 0)],
    "nose grooves": [(MELANIN, 0.2, 0.05, 0), (BLOOD, 0.14, 0.06, 0)],
    "mouth corners": [(MELANIN, 0.35, 0.1, 0)],
    "upper lids": [(MELANIN, 0.16, 0.08, 0), (GREY, 0.14, 0.05, 0)],
    "under the eyes": [(GREY, 0.13, 0.06, 0), (BLOOD, 0.05, 0.03, 0)],
    "lid creases": [(MELANIN, 0.35, 0.17, 0), (GREY, 0.2, 0, 0)],
    "eye lines": [(MELANIN, 0.07, 0.04, 0)],
    "nasolabial folds": [(MELANIN, 0.04, 0.04, 0.01)],
    "forehead lines": [(MELANIN, 0, 0.02, 0)],
    "lips": [(BLOOD, 0.47, 0.08, -0.03), (GREY, 0.2, 0.06, 0)],
    "upper lip": [(MELANIN, 0.1, 0.06, 0)],
    "lip line": [(MELANIN, 1.15, 0.15, 0), (BLOOD, 0.3, 0, 0)],
    "nostrils": [(MELANIN, 1.7, 0.2, 0), (BLOOD, 0.4, 0, 0)],
    "lid margins": [(BLOOD, 0.16, 0.06, 0)],
}
# Uneven pigment, as SD at each scale in mm. Flat colour is what makes skin look like plastic.
MOTTLING = {
    MELANIN: {32: 0.028, 16: 0.02, 4: 0.018, 2: 0.018},
    BLOOD: {32: 0.022, 8: 0.022, 2: 0.024},
}
MOLES = 6  # on the whole map, so that two or three show


def melanin(head: Head) -> float:
    """The head's overall pigment: 0 for the average head, and with a long tail to dark skin."""
    score = Chance(head, "tone").trait(1, male=0.12)
    return 0.11 * score + 0.3 * max(score - 0.8, 0) ** 2


def skin(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Maps of linear reflectance (v, u, 3), and of how strongly the skin shines."""
    chance, zones = Chance(head, "skin"), _zones()
    pigments = _smooth_pigments(chance)

    grain = chance.noise(TEXELS, TEXELS)
    pores = blur(grain, 0.35)
    lip_lines = cv2.blur(grain, (2, 11)) * zones.lips
    stubble = 0.06 * math.exp(chance.trait(0.48, male=0.98))
    pigments[GREY] += stubble * zones.beard * (1 + 0.45 * grain)
    pore_darkness = 0.05 + chance.trait(0.01, male=0.003)
    pigments[MELANIN] += melanin(head) + pore_darkness * pores

    freckles = 60 * math.exp(chance.trait(1.2))
    pimples = 14 * math.exp(chance.trait(0.7))
    pigments[MELANIN] += zones.freckles * _marks(chance, freckles, darkness=0.2, sigma_mm=0.55)
    pigments[MELANIN] += _marks(chance, MOLES, darkness=0.8, sigma_mm=0.65)
    pigments[BLOOD] += _marks(chance, pimples, darkness=0.25, sigma_mm=1.2) + 0.3 * lip_lines

    to_log_colour = np.column_stack([-ABSORPTION.T, np.log(AVERAGE_SKIN)])
    reflectance = np.exp(cv2.transform(cv2.merge(pigments), to_log_colour))
    oil = zones.oil * (1 + chance.trait(0.22))
    return reflectance, oil * (1 - 0.45 * pores - 1.3 * lip_lines)


def _smooth_pigments(chance: Chance) -> list[np.ndarray]:
    """A map of each pigment, by region and mottled, before any fine detail."""
    half_maps = np.zeros((len(ABSORPTION), TEXELS, HALF), np.float32)
    for name, region in _regions().items():
        for pigment, mean, sd, male in REGIONS[name]:
            half_maps[pigment] += (mean + chance.trait(sd, male)) * region
    pigments = [mirrored(half) for half in half_maps]
    for pigment, sd_by_scale in MOTTLING.items():
        pigments[pigment] += chance.field(sd_by_scale, mirror=0)
    return pigments


def _marks(chance: Chance, count: float, darkness: float, sigma_mm: float) -> np.ndarray:
    """A map of scattered round marks, such as freckles."""
    marks = np.zeros((TEXELS, TEXELS), np.float32)
    rows, columns = chance.random.integers(TEXELS, size=(2, round(count * chance.individuality)))
    area = 2 * np.pi * (sigma_mm * TEXELS_PER_MM) ** 2
    marks[rows, columns] = area * darkness * chance.random.uniform(0.2, 1, len(rows))
    return blur(marks, sigma_mm)


@cache
def _regions() -> dict[str, np.ndarray]:
    """A half map of each of `REGIONS`."""
    line, lower_lid = below(anatomy.LIP_LINE), below(anatomy.LOWER_LID, 3)
    lips = step(anatomy.lips() / (1 + 0.7 * step(line, 0, 4)), -0.9, 1.2)
    ear = anatomy.ear()
    eye_span = step(np.abs(U - 32), 19, 9)
    fold, trough = anatomy.beyond_nasolabial_fold(), below(anatomy.TEAR_TROUGH, 3)
    return {
        "all": np.ones_like(U),
        "forehead": spot(0, -52, 45, 22),
        "cheeks": spot(42, 33, 16, 15),
        "nose": spot(6, 36, 11, 11),
        "chin": spot(0, 98, 16, 10),
        "ears": step(ear, 1.2, 0.8),
        "ear hollows": spot(97, 22, 3.5, 7) + 0.7 * bell(ear - 0.7, 0.07) * step(V, 38, 15),
        "nose grooves": bell(anatomy.nose_wing() - 1, 0.14) * step(U, 9, 17) * step(V, 30, 40),
        "mouth corners": spot(25.5, 68.8, 2.2, 1.8),
        "upper lids": spot(29, -4, 14, 5.5),
        "under the eyes": spot(20, 5, 7, 6) + 0.6 * bell(trough + 2, 3) * bell(U - 27, 10),
        "lid creases": bell(below(anatomy.LID_CREASE, 2), 0.6) * eye_span,
        "eye lines": (bell(lower_lid - 3.8, 0.6) + bell(trough, 1.2) * bell(U - 22, 8)) * eye_span,
        "nasolabial folds": bell(fold, 1.9) * bell(V - 49, 11) * step(V, 36, 42),
        "forehead lines": np.cos(0.7 * V + np.cos(U / 11)) ** 7 * spot(0, -46, 30, 10),
        "lips": lips,
        "upper lip": lips * step(line, 0.5, -0.5),
        "lip line": (bell(line, 0.5) + 0.2 * bell(line, 1.6)) * step(U, 27, 22.5),
        "nostrils": anatomy.nostril(),
        "lid margins": step(anatomy.eye_opening(), -2, 0),
    }


class _Zones(NamedTuple):
    """Maps of where each of these is found."""

    beard: np.ndarray
    freckles: np.ndarray
    oil: np.ndarray
    lips: np.ndarray


@cache
def _zones() -> _Zones:
    lips = step(anatomy.lips(), -0.5, 1.5)
    cheek_line = below([(0, 49), (16, 49), (30, 57), (48, 52), (66, 36), (80, 10), (90, 60)], 3)
    beard = step(cheek_line / (1 + U / 14), -2, 3) * step(anatomy.lips(), 0, -2.5)
    beard *= (0.7 + 0.5 * spot(10, 56, 13, 6) + 0.5 * spot(0, 104, 22, 12)) * step(V, 145, 115)
    beard *= 1 - 0.7 * spot(17, 83, 7, 5)  # bare patches under the lip
    freckled = 0.35 + spot(20, 22, 26, 17)
    oily = 0.6 + 0.5 * spot(0, -42, 30, 20) + 0.7 * spot(0, 26, 9, 18) + 0.3 * spot(38, 24, 14, 10)
    oily = (oily + 0.6 * lips) * step(anatomy.eye_opening(), -0.5, -3) * (1 - anatomy.nostril())
    oily *= 1 - 0.8 * bell(below(anatomy.BROW, 3), 3.5) * step(U, 8, 16)
    oily *= step(np.abs(below(anatomy.LIP_LINE)) + np.maximum(U - 25, 0), 0.5, 3)
    oily *= step(V, 125, 105)  # matt on the neck, as on the eyes, brows and lip line
    return _Zones(mirrored(beard), mirrored(freckled), mirrored(oily), mirrored(lips))
