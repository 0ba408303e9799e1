"""How much detail an image has at each spatial frequency, and the filter that changes that.

The spectrum is summed in rings of like frequency. Ring 0 is all that is too coarse to be detail.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import fft

# Narrower rings would echo edges. Wider ones would let differences show after resizing.
RING_RATIO = 1.35  # of each ring's frequencies to those of the one before
FINEST_FREQUENCY = 0.5  # cycles per pixel. The last ring holds the corners beyond it.
STEPS_PER_RING = 12  # in which a filter's gain goes from one ring's to the next's
MAX_GAIN = 4  # of one filtering, so that a ring that is nearly empty is not blown up
FAINTEST_POWER = 1e-9  # which keeps a plain image from dividing by zero


def ring_count(coarsest_frequency: float) -> int:
    """How many rings match the detail down to a frequency, in cycles per pixel."""
    between = round(np.log(FINEST_FREQUENCY / coarsest_frequency) / np.log(RING_RATIO))
    return max(between, 1) + 2  # with ring 0, and the corners


@dataclass(frozen=True)
class _Layout:
    """For each coefficient of a cosine transform, its `ring`, and its finer `step` outwards."""

    ring: np.ndarray
    step: np.ndarray


@lru_cache(maxsize=16)
def _layout(height: int, width: int, rings: int) -> _Layout:
    down = np.arange(height, dtype=np.float32) / (2 * height)
    across = np.arange(width, dtype=np.float32) / (2 * width)
    frequency = np.hypot(down[:, None], across)
    frequency[0, 0] = across[1]  # the mean has no logarithm, and belongs to ring 0 as well
    last_ring = rings - 1
    last_ring_starts = last_ring - 0.5
    position = last_ring_starts + np.log(frequency / FINEST_FREQUENCY) / np.log(RING_RATIO)
    position = np.clip(position, 0, last_ring)
    ring = np.rint(position).astype(np.intp)
    return _Layout(ring, np.rint(position * STEPS_PER_RING).astype(np.uint8))


def ring_powers(image: np.ndarray, mask: np.ndarray, rings: int) -> np.ndarray:
    """The power of an image's Laplacian in each ring, inside a `mask` of 0 and 1.

    They add up to the square of the audit's sharpness. The Laplacian also flattens the spectrum,
    so that the mask's edge leaks little power from coarse rings into fine ones.
    """
    laplacian = cv2.Laplacian(image, cv2.CV_32F)
    mean = cv2.mean(laplacian, mask)[0]
    coefficients = fft.dctn((laplacian - mean) * mask, norm="ortho")
    ring = _layout(*mask.shape, rings).ring
    powers = np.bincount(ring.ravel(), np.square(coefficients).ravel(), rings)
    return powers / cv2.countNonZero(mask) + FAINTEST_POWER


def change_towards(image: np.ndarray, powers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """What to add to an image whose rings have `powers`, to bring them near the `wanted` ones."""
    rings = len(powers)
    gains = np.clip(np.sqrt(wanted / powers), 1 / MAX_GAIN, MAX_GAIN)
    gains[0] = 1
    gain_at_step = np.interp(np.arange(256) / STEPS_PER_RING, np.arange(rings), gains)
    step = _layout(*image.shape, rings).step
    added_share = cv2.LUT(step, (gain_at_step - 1).astype(np.float32))
    return fft.idctn(fft.dctn(image) * added_share)
