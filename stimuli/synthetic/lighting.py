"""Soft studio light that stays with the camera, worked out for each texel."""

from functools import cache

import cv2
import numpy as np

from facespace.stimuli.synthetic import anatomy
from facespace.stimuli.synthetic.chart import TEXELS_PER_MM, U, V, blur, mirrored, mix, step
from facespace.stimuli.synthetic.eyes import paint_eyes
from facespace.stimuli.synthetic.skin import skin
from facespace.stimuli.synthetic.variation import Head

# Direction and strength of each lamp: a key light above the camera, and a fill on either side.
LAMPS = [((-0.18, -0.5, 0.85), 0.79), ((0.66, 0.25, 0.7), 0.22), ((-0.6, 0.45, 0.66), 0.13)]
AMBIENT = (0.052, 0.036, 0.032)  # reddish, as shadows are lit by the skin around them
SCATTER = (0.75, 0.45, 0.35)  # share of red, green and blue that spreads under the skin
SHINE = 0.065  # the brightest highlight on matt skin, as a share of white
GAMMA = 2.2  # of a display


def lit_texture(head: Head, surface: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """The map of the colours that the camera sees, as uint8 (v, u, 3)."""
    reflectance, shine = skin(head)
    catchlights = paint_eyes(head, surface, reflectance)
    normals = _normals(surface)

    def facing(direction: np.ndarray) -> np.ndarray:
        return np.maximum(mix(direction @ rotation / np.linalg.norm(direction), normals), 0)

    key, *fills = (power * facing(np.array(direction)) for direction, power in LAMPS)
    sunlit, exposed = _shadow(surface[2]), _exposure(surface[2])
    light = (key * sunlit + sum(fills) * (0.5 + 0.5 * sunlit)) * exposed
    spread = blur(light, 1.6) - light
    light = cv2.merge(
        [light + share * spread + glow for share, glow in zip(SCATTER, AMBIENT, strict=True)]
    )

    mirror = facing(np.add(LAMPS[0][0], (0, 0, 1)))
    broad = np.exp(12 * (mirror - 1))
    gloss = (
        SHINE * np.maximum(shine, 0) * sunlit * (0.55 * broad + 1.2 * np.square(np.square(broad)))
        + 0.8 * catchlights
    )
    colour = np.multiply(reflectance, light, out=light)
    colour += cv2.merge([gloss] * 3)
    np.log(colour, out=colour)
    colour /= GAMMA
    np.exp(colour, out=colour)
    return cv2.multiply(colour, _scanned(), scale=255, dtype=cv2.CV_8U)


def _normals(surface: np.ndarray) -> np.ndarray:
    across, down = (
        [
            cv2.Sobel(plane, -1, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE)
            for plane in surface
        ]
        for dx in (1, 0)
    )
    normals = np.empty_like(surface)
    for i in range(3):
        normals[i] = across[i - 2] * down[i - 1] - across[i - 1] * down[i - 2]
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
    sunk = sum(np.maximum(blur(z, mm) - z, 0) * (gain / mm) for mm, gain in ((1.8, 0.6), (7, 0.8)))
    return 1 / (1 + np.minimum(sunk, 0.7))


@cache
def _scanned() -> np.ndarray:
    """A map that is black where a scan is trimmed: the hair, behind the ears, and the neck."""
    hairline = (U / 89) ** 2 + (np.maximum(-V, 0) / 84) ** 2.2
    kept = step(hairline - 0.45 * step(V, -10, 50), 1.06, 0.9)
    kept = np.maximum(kept, step(anatomy.ear(), 1.08, 0.98))
    kept *= step(V + (U / 24) ** 2, 135, 131)
    return cv2.merge([mirrored(kept)] * 3)
