"""Eyeballs, lashes and brows, painted over the skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.synthetic import anatomy
from facespace.stimuli.synthetic.anatomy import PUPIL_U
from facespace.stimuli.synthetic.chart import (
    HALF,
    TEXELS_PER_MM,
    U,
    V,
    bell,
    blur,
    curve,
    halves,
    step,
    texel,
    window,
)
from facespace.stimuli.synthetic.skin import melanin
from facespace.stimuli.synthetic.variation import Chance, Head

EYE = window(48, -7, 8)  # painting only these parts of the map saves time
HAIRS = window(62, -28, 10)
# Linear reflectances. The white of the eye is hardly lighter than skin, and pink at the nose.
HAIR = np.array((0.045, 0.026, 0.017))
SCLERA = np.array((0.53, 0.45, 0.39), np.float32)
CARUNCLE = np.array((0.48, 0.2, 0.17), np.float32)
# Linear reflectance of the iris from least to most pigment: blue, grey-green, hazel, browns.
IRISES = np.array(
    [
        (0.1, 0.135, 0.16),
        (0.1, 0.11, 0.08),
        (0.09, 0.052, 0.024),
        (0.048, 0.022, 0.012),
        (0.025, 0.012, 0.008),
    ]
)
BROWN = IRISES[3]
PUPIL = np.array(0.004)
IRIS_RADIUS_MM = 5.9  # nearly the same in all adults
OVERSAMPLING = 3  # a hair is thinner than a texel


@dataclass(frozen=True)
class _Look:
    """What a head's two eyes and brows share. Sizes without a unit are relative to the average."""

    iris: np.ndarray
    iris_mm: float
    pupil_mm: float
    sclera: np.ndarray
    hair: np.ndarray
    brow_density: float
    brow_thickness: float
    lash_length: float


def _look(head: Head, chance: Chance) -> _Look:
    darkness = melanin(head)
    pigment = 2.1 + chance.trait(1) + 3.5 * darkness
    iris = [np.interp(pigment, range(len(IRISES)), channel) for channel in IRISES.T]
    return _Look(
        iris=np.array(iris, np.float32),
        iris_mm=IRIS_RADIUS_MM + chance.trait(0.2),
        pupil_mm=1.9 + chance.trait(0.25),
        sclera=SCLERA * np.exp(chance.trait(0.07) - 0.5 * darkness).astype(np.float32),
        hair=HAIR * np.exp(chance.trait(0.4) - 1.5 * darkness),
        brow_density=np.exp(chance.trait(0.3, male=0.12)),
        brow_thickness=0.93 + chance.trait(0.12, male=0.04),
        lash_length=1 + chance.trait(0.15, male=-0.05),
    )


def paint_eyes(head: Head, surface: np.ndarray, reflectance: np.ndarray) -> np.ndarray:
    """Paint both eyes and brows into `reflectance`, and return a map of the catchlights."""
    chance = Chance(head, "eyes")
    look = _look(head, chance)
    catchlights = np.zeros_like(surface[0])
    opening = step(anatomy.eye_opening()[EYE], -0.5, 0.7)
    for side in (0, 1):
        x, y = halves(surface[0])[side], halves(surface[1])[side]
        colour, glint = halves(reflectance)[side], halves(catchlights)[side]
        # The iris is drawn in space, so that it stays round whatever the shape of the lids.
        dx, dy = _from_the_pupil(x), _from_the_pupil(y)
        _cover(colour[EYE], _eyeball(chance, look, dx, dy), opening)
        glint[EYE] = opening * step(np.hypot(dx + 1.1, dy + 1.6), 0.9, 0.2)
        _cover(colour[HAIRS], look.hair, _brow(chance, look.brow_density, look.brow_thickness))
        _cover(colour[HAIRS], 0.4 * look.hair, _lashes(chance, look.lash_length))
    return catchlights


def _from_the_pupil(half_map: np.ndarray) -> np.ndarray:
    """The EYE's part of a half map, less its value at the pupil."""
    column, row = texel(np.array((PUPIL_U, 0))) - (HALF, EYE[0].start)
    return half_map[EYE] - cv2.getRectSubPix(half_map[EYE], (1, 1), (column, row))


def _cover(colour: np.ndarray, paint: np.ndarray, opacity: np.ndarray) -> None:
    """Mix in log colour, where partial cover looks as dark as it does among self-shading hairs."""
    patch = np.log(colour)
    patch += (np.log(paint, dtype=np.float32) - patch) * cv2.merge([opacity.astype(np.float32)] * 3)
    colour[:] = np.exp(patch)


def _eyeball(chance: Chance, look: _Look, dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    """The colours of the EYE's texels, which lie `dx` and `dy` mm from the pupil."""
    rows, columns = EYE
    radius, u = np.hypot(dx, dy), U[:, columns]
    beyond_iris, beyond_pupil = radius - look.iris_mm, radius - look.pupil_mm
    colour = np.tile(look.sclera, (*radius.shape, 1))
    _cover(colour, CARUNCLE, 0.3 * step(radius, 7, 16) + 0.6 * step(u, 21, 18.5))

    fibres = np.interp(np.arctan2(dy, dx), np.linspace(-np.pi, np.pi, 48), chance.noise(48))
    dark_rim = 1 - 0.65 * step(beyond_iris, -1.6, -0.2)
    lightness = np.exp(0.2 * fibres + 0.09 * dy) * dark_rim
    _cover(colour, look.iris * lightness[..., None], step(beyond_iris, 0.5, -0.6))
    is_light = look.iris[0] > 0.06  # such an iris is brown around the pupil
    ring_opacity = 0.5 if is_light else 0.0
    _cover(colour, BROWN * 1.2, ring_opacity * step(beyond_pupil, 2, 0))
    _cover(colour, PUPIL, step(beyond_pupil, 0.3, -0.5))

    under_lid = V[rows] - curve(u, anatomy.UPPER_LID, 1.5)
    shade = (0.36 + 0.64 * step(under_lid, -0.5, 4.5)) * (1 - 0.4 * step(radius, 7, 15))
    return colour * shade[..., None]


def _brow(chance: Chance, density: float, thickness: float) -> np.ndarray:
    """Hairs that stand up near the nose, and further out lie flat and converge on the crest."""
    count = round(340 * density)
    u = 9 + 47 * chance.random.beta(1.35, 1.6, count)
    offset = chance.random.normal(0, 0.55, count).clip(-1.3, 1.3)
    half_height = thickness * np.interp(u, (10, 18, 40, 56), (3.9, 4.1, 3.6, 2.3))
    v = curve(u, anatomy.BROW, 3) + offset * half_height + 0.8
    angle = np.interp(u, (10, 17, 28, 42, 55), (-1.4, -0.7, -0.28, 0.05, 0.5))
    angle += chance.random.normal(0, 0.16, count) - 0.35 * offset
    hairs = _strokes(u, v, angle, chance.random.uniform(2.5, 5.5, count), bend=0.35)
    fade = 0.5 + 0.5 * bell(U[:, HAIRS[1]] - 29, 15)
    return (1 - np.exp(-1.05 * hairs - 0.8 * blur(hairs, 1.4))) * fade


def _lashes(chance: Chance, length: float) -> np.ndarray:
    opacity = np.zeros_like(anatomy.eye_opening()[HAIRS])
    lids = ((anatomy.UPPER_LID, 1, 70, 0.1), (anatomy.LOWER_LID, -1, 30, 1.0))
    for lid, up, count, gap_mm in lids:  # `up` is the sign of the way that the lashes point
        u = 21 + 25 * chance.random.beta(1.4, 1, count)
        v = curve(u, lid, 1.5) - up * gap_mm
        angle = up * np.interp(u, (21, 30, 46), (-1.9, -1.3, -0.3))
        angle += chance.random.normal(0, 0.2, count)
        lengths = length * chance.random.uniform(1, 2.4, count)
        darkness = 0.3 + 0.17 * up
        opacity += darkness * _strokes(u, v, angle, lengths, bend=0.3 * up)
    u = U[:, HAIRS[1]]
    roots = bell(V[HAIRS[0]] - curve(u, anatomy.UPPER_LID, 1.5) + 0.2, 0.6 * length)
    roots = 0.95 * roots + 0.12 * bell(anatomy.eye_opening()[HAIRS] + 1.2, 0.7)
    return 1 - np.exp(-1.6 * opacity - roots * step(u, 15, 27) * step(u, 48, 43))


def _strokes(
    u: np.ndarray, v: np.ndarray, angle: np.ndarray, length: np.ndarray, bend: float
) -> np.ndarray:
    """How much of each texel in `HAIRS` is covered by hairs with these roots and directions."""
    root = u + 1j * (v - V[HAIRS[0].start])  # complex, so that a direction is exp(i angle)
    middle = root + length / 2 * np.exp(1j * angle)
    tip = middle + length / 2 * np.exp(1j * (angle + bend))
    path = np.stack([root, middle, tip], axis=1)
    points = np.stack([path.real, path.imag], axis=2) * TEXELS_PER_MM * OVERSAMPLING
    height, width = (part.stop - part.start for part in HAIRS)
    canvas = np.zeros((height * OVERSAMPLING, width * OVERSAMPLING), np.uint8)
    cv2.polylines(canvas, list(points.round().astype(np.int32)), False, 255)
    return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)
