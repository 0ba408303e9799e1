"""Soft studio light that stays with the camera, worked out for each texel."""

from functools import cache

import cv2
import numpy as np

from . import anatomy
from .chart import TEXELS_PER_MM, U, V, blur, mirrored, step
from .eyes import paint_eyes
from .skin import skin
from .variation import Head

# Direction and strength of each lamp: a key light above the camera, and a fill on either side.
LAMPS = [((-0.12, -0.5, 0.86), 0.68), ((0.62, 0.05, 0.78), 0.17), ((-0.62, 0.1, 0.78), 0.15)]
AMBIENT = 0.1
SCATTER = (0.75, 0.45, 0.35)  # share of red, green and blue that spreads under the skin
SHINE = 0.055
GAMMA = 2.2


def lit_texture(head: Head, surface: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """The map of the colours that the camera sees, as uint8 (v, u, 3)."""
    reflectance, shine = skin(head)
    catchlights = paint_eyes(head, surface, reflectance)
    normals = _normals(surface)

    def facing(direction: np.ndarray) -> np.ndarray:
        unit = (direction @ rotation / np.linalg.norm(direction)).astype(np.float32)
        return np.maximum(np.tensordot(unit, normals, 1), 0)

    key, *fills = (power * facing(np.array(direction)) for direction, power in LAMPS)
    sunlit, exposed = _shadow(surface[2]), _exposure(surface[2])
    light = (key * sunlit + sum(fills) + AMBIENT) * exposed
    spread = blur(light, 1.6) - light
    light = cv2.merge([light + share * spread for share in SCATTER])

    mirror = facing(np.add(LAMPS[0][0], (0, 0, 1)))
    broad = np.exp(12 * (mirror - 1))
    gloss = SHINE * shine * sunlit * (0.6 * broad + np.square(np.square(broad))) + 0.8 * catchlights
    colour = (reflectance * light + cv2.merge([gloss] * 3)) * _scanned()
    return cv2.convertScaleAbs(np.maximum(colour, 1e-9) ** (1 / GAMMA), alpha=255)


def _normals(surface: np.ndarray) -> np.ndarray:
    across, down = (
        [
            cv2.Sobel(plane, -1, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE)
            for plane in surface
        ]
        for dx in (1, 0)
    )
    normals = np.stack(
        [across[i - 2] * down[i - 1] - across[i - 1] * down[i - 2] for i in range(3)]
    )
    return normals / np.sqrt(np.einsum("ijk,ijk->jk", normals, normals) + 1e-12)


def _shadow(z: np.ndarray) -> np.ndarray:
    """How much of the key light gets past what overhangs each texel: brow, nose, lip or chin."""
    slope = np.zeros_like(z)
    for mm in (2, 4, 7, 12, 20):
        rows = mm * TEXELS_PER_MM
        np.maximum(slope[rows:], (z[:-rows] - z[rows:]) / mm, out=slope[rows:])
    return 1 - 0.75 * blur(step(slope, 0.5, 2.8), 1.9)


def _exposure(z: np.ndarray) -> np.ndarray:
    """Ambient occlusion: a texel that lies below its surroundings sees less of the room."""
    sunk = sum(np.maximum(blur(z, mm) - z, 0) * (gain / mm) for mm, gain in ((1.8, 0.6), (7, 0.6)))
    return 1 / (1 + sunk)


@cache
def _scanned() -> np.ndarray:
    """A map that is black where a scan is trimmed: the hair, behind the ears, and low on the neck."""
    back = [(0, -84), (25, -83), (48, -77), (70, -60), (84, -36), (91, -10), (96, 20), (104, 70)]
    kept = step(anatomy.below(back, 5) / (1 + 3 * step(U, 45, 90)), 0, 2)
    kept = np.maximum(kept, step(anatomy.ear(), 1.08, 0.98))
    kept *= step(V + (U / 26) ** 2, 135, 133) * step(U, 118, 116)
    return cv2.merge([mirrored(kept**GAMMA)] * 3)
