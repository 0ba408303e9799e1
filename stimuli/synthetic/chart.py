"""Surface coordinates, which name the same anatomical place on every head.

`u` runs from the midline round to behind the ears, positive on the image's right, and `v` runs down
from the pupils. Both are in mm, and over the average face they are the frontal view's x and y.
A map is a float32 array of (v, u) texels. A half map holds u > 0, and is mirrored to make a map.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike

TEXELS_PER_MM = 2  # about one texel per pixel of a 512 px image
TEXELS = 480  # each way: from ear to ear, and from above the forehead to the neck
TOP_MM = -96
HALF = TEXELS // 2

V = (np.arange(TEXELS, dtype=np.float32) / TEXELS_PER_MM + TOP_MM)[:, None]
U = ((np.arange(HALF, dtype=np.float32) + 0.5) / TEXELS_PER_MM)[None]


def texel(points: np.ndarray) -> np.ndarray:
    """The fractional (column, row) in a map of each (u, v)."""
    first_texel = (-U.max(), TOP_MM)
    return (points - first_texel) * TEXELS_PER_MM


def window(u_max: int, v_min: int, v_max: int) -> tuple[slice, slice]:
    """The part of a half map from the midline to `u_max`, between two heights."""
    top = (v_min - TOP_MM) * TEXELS_PER_MM
    bottom = (v_max - TOP_MM) * TEXELS_PER_MM
    return slice(top, bottom), slice(0, u_max * TEXELS_PER_MM)


def mirrored(half: np.ndarray, sign: int = 1) -> np.ndarray:
    """The map that is `half` on the right, and `sign` times its mirror image on the left."""
    left: np.ndarray = cv2.flip(half, 1)
    left *= sign
    return np.hstack([left, half])


def halves(whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Writable views of a map's left and right, each laid out as a half map."""
    return whole[:, HALF - 1 :: -1], whole[:, HALF:]


def mix(weights: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """Weighted sums of `maps`. BLAS is avoided: on a busy computer its threads stall each other."""
    return np.einsum("...i,ijk->...jk", weights.astype(np.float32), maps)


def bell(distance: np.ndarray, sigma: float | np.ndarray) -> np.ndarray:
    """A Gaussian of height one, which is zero far out because denormal numbers are slow."""
    exponent = np.square(distance) * (-0.5 / sigma**2)
    return np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -15)


def step(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """A smooth change from 0 at `start` to 1 at `end`."""
    share = (value - start) * (1 / (end - start))
    share.clip(0, 1, out=share)  # in place, as this runs on whole maps many times for each head
    smooth = 3 - 2 * share
    smooth *= np.square(share, out=share)
    return smooth


def spot(u: float, v: float, sigma_u: float, sigma_v: float) -> np.ndarray:
    """A half map of a soft spot of height one, with the spill from its twin across the midline."""
    across = bell(U - u, sigma_u) + bell(U + u, sigma_u)
    return bell(V - v, sigma_v) * (across / across.max())


def curve(at: np.ndarray, knots: ArrayLike, rounding_mm: float) -> np.ndarray:
    """The line through (position, value) `knots`, with rounded corners, read off `at` positions."""
    positions, values = np.transpose(knots)
    offsets = np.linspace(-3, 3, 41)
    samples = np.interp(at[..., None] + rounding_mm * offsets, positions, values)
    return np.average(samples, axis=-1, weights=bell(offsets, 1)).astype(np.float32)


def blur(image: np.ndarray, sigma_mm: float) -> np.ndarray:
    """A Gaussian blur, made at a lower resolution if it is wide."""
    sigma = sigma_mm * TEXELS_PER_MM
    if sigma < 3:
        kernel = 2 * round(2.7 * sigma) + 1
        return cv2.GaussianBlur(image, (kernel, kernel), sigma)
    height, width = image.shape[:2]
    small = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(blur(small, sigma_mm / 2), (width, height))
