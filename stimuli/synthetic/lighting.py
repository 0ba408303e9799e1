"""Soft studio light that stays with the camera, worked out for each texel."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facespace.stimuli.synthetic import anatomy
from facespace.stimuli.synthetic.chart import TEXELS_PER_MM, U, V, blur, mirrored, mix, step
from facespace.stimuli.synthetic.eyes import paint_eyes
from facespace.stimuli.synthetic.skin import skin
from facespace.stimuli.synthetic.variation import Head

# Direction and strength of each lamp: a key light above the camera, and a fill on either side.
KEY_DIRECTION, KEY_POWER = (-0.18, -0.5, 0.85), 0.79
FILLS = [((0.66, 0.25, 0.7), 0.22), ((-0.6, 0.45, 0.66), 0.13)]
TO_CAMERA = (0, 0, 1)
AMBIENT = (0.052, 0.036, 0.032)  # reddish, as shadows are lit by the skin around them
SCATTER = (0.75, 0.45, 0.35)  # share of red, green and blue that spreads under the skin
SHINE = 0.065  # the brightest highlight on matt skin, as a share of white
GAMMA = 2.2  # of a display


def lit_texture(head: Head, surface: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """The map of the colours that the camera sees, as uint8 (v, u, 3)."""
    reflectance, shine = skin(head)
    catchlights = paint_eyes(head, surface, reflectance)
    normals = _normals(surface)

    def facing(direction: ArrayLike) -> np.ndarray:
        """The cosine between each texel's normal and a direction, or 0 if it faces away."""
        in_head = np.array(direction) @ rotation / np.linalg.norm(np.array(direction))
        return np.maximum(mix(in_head, normals), 0)

    depth = surface[2]
    unshadowed = _shadow(depth)
    key = KEY_POWER * facing(KEY_DIRECTION) * unshadowed
    fill = sum(power * facing(direction) for direction, power in FILLS) * (0.5 + 0.5 * unshadowed)
    colour = _under_the_skin((key + fill) * _exposure(depth))
    colour *= reflectance

    halfway = facing(np.add(KEY_DIRECTION, TO_CAMERA))  # a texel that faces this mirrors the key
    broad = np.exp(12 * (halfway - 1))
    highlight = 0.55 * broad + 1.2 * np.square(np.square(broad))
    gloss = SHINE * np.maximum(shine, 0) * unshadowed * highlight + 0.8 * catchlights
    colour += cv2.merge([gloss] * 3)
    return cv2.multiply(_gamma_corrected(colour), _scanned(), scale=255, dtype=cv2.CV_8U)


def _under_the_skin(light: np.ndarray) -> np.ndarray:
    """The red, green and blue light at each texel, once some has spread sideways."""
    spread = blur(light, 1.6) - light
    channels = zip(SCATTER, AMBIENT, strict=True)
    return cv2.merge([light + share * spread + ambient for share, ambient in channels])


def _gamma_corrected(colour: np.ndarray) -> np.ndarray:
    """`colour ** (1 / GAMMA)`, in place and by logarithms, which is faster."""
    np.log(colour, out=colour)
    colour /= GAMMA
    return np.exp(colour, out=colour)


def _slopes(surface: np.ndarray, du: int, dv: int) -> list[np.ndarray]:
    """The derivatives of x, y and z along u or along v."""
    border = cv2.BORDER_REPLICATE
    return [cv2.Sobel(plane, -1, du, dv, ksize=1, borderType=border) for plane in surface]


def _normals(surface: np.ndarray) -> np.ndarray:
    """The unit cross product of the surface's two tangents, as (3, v, u)."""
    x_u, y_u, z_u = _slopes(surface, du=1, dv=0)
    x_v, y_v, z_v = _slopes(surface, du=0, dv=1)
    normals = np.empty_like(surface)
    normals[0] = y_u * z_v - z_u * y_v
    normals[1] = z_u * x_v - x_u * z_v
    normals[2] = x_u * y_v - y_u * x_v
    normals /= np.sqrt(np.einsum("ijk,ijk->jk", normals, normals) + 1e-12)
    return normals


def _shadow(z: np.ndarray) -> np.ndarray:
    """How much of the key light gets past what overhangs each texel: brow, nose, lip or chin."""
    slope = np.zeros_like(z)
    for mm in (2, 4, 7, 12, 20, 30):
        rows = mm * TEXELS_PER_MM
        np.maximum(slope[rows:], (z[:-rows] - z[rows:]) / mm, out=slope[rows:])
    return 1 - 0.75 * blur(step(slope, 0.3, 2.6), 1.9)


def _exposure(z: np.ndarray) -> np.ndarray:
    """Ambient occlusion: a texel that lies below its surroundings sees less of the room."""
    sunk = np.zeros_like(z)
    for mm, gain in ((1.8, 0.6), (7, 0.8)):  # creases, and hollows
        sunk += np.maximum(blur(z, mm) - z, 0) * (gain / mm)
    return 1 / (1 + np.minimum(sunk, 0.7))


@cache
def _scanned() -> np.ndarray:
    """A map that is black where a scan is trimmed: the hair, behind the ears, and the neck."""
    hairline = (U / 89) ** 2 + (np.maximum(-V, 0) / 84) ** 2.2
    kept = step(hairline - 0.45 * step(V, -10, 50), 1.06, 0.9)
    kept = np.maximum(kept, step(anatomy.ear(), 1.08, 0.98))
    kept *= step(V + (U / 24) ** 2, 135, 131)
    return cv2.merge([mirrored(kept)] * 3)
