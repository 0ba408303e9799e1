"""Where an image has its detail, and lifting it in the places that have lost it.

Blending faces smooths skin and hair far more than eyes and lips, which lie alike in all faces. One
filter for the whole image would therefore make the eyes harsh, and leave the skin like plastic. As
in Tiddeman, Burt & Perrett (2001), the gain differs from place to place in each band.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

# A band's local energy is smooth, so it is kept at half the band's size, and so are the gains.
WINDOW_PX = 0.85  # the SD of the window for that energy, at that size
FAINTEST_ENERGY = 1e-3  # squared grey levels: far below the noise of rounding
MAX_SHORTFALL = 8  # an average of 64 faces has an eighth of their pores. Less is only rounding.
# The shortfall is raised to one of these powers. At 1 it is just made up, and at 0 left alone.
EXPONENTS = np.linspace(-0.5, 1.5, 9, dtype=np.float32)
SAMPLED_PIXELS = 1500  # enough to choose an exponent by
REGION_SHARE = 1 / 6  # of the image's width: about an eye with its brow, or a chin
# A region goes this share of the way to the typical strength, so that a beard stays a beard.
REGION_PULL = 0.5
PRIOR_WEIGHT = 1e-3  # of the band's mean, which stands in where no original reaches


def split(image: np.ndarray, count: int) -> list[np.ndarray]:
    """The finest bands of a Laplacian pyramid. Each is an octave lower, and half as large."""
    bands = []
    for _ in range(count):
        coarser = cv2.pyrDown(image)
        bands.append(image - _doubled(coarser, image))
        image = coarser
    return bands


def merged(bands: Sequence[np.ndarray]) -> np.ndarray:
    """The sum of bands, at the size of the first."""
    total = bands[-1]
    for band in reversed(bands[:-1]):
        total = band + _doubled(total, band)
    return total


def _doubled(image: np.ndarray, like: np.ndarray) -> np.ndarray:
    height, width = like.shape
    return cv2.pyrUp(image, dstsize=(width, height))


def mask_of_energy(mask: np.ndarray, level: int) -> np.ndarray:
    """An image's mask, at the size of the energy of its band at a `level`."""
    step = 2 ** (level + 1)
    return np.ascontiguousarray(mask[::step, ::step])


def _local_mean(values: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), WINDOW_PX)


def _energy(band: np.ndarray) -> np.ndarray:
    return _local_mean(cv2.pyrDown(band * band)) + FAINTEST_ENERGY


def spread(values: np.ndarray, window_px: int) -> np.ndarray:
    """A wide blur that is quick: a square window's mean, taken twice."""
    window = (window_px, window_px)
    return cv2.blur(cv2.blur(values, window), window)


def _in_regions(energy: np.ndarray, mask: np.ndarray, image_width: int) -> np.ndarray:
    """The mean energy of the wide region around each pixel, as far as that is inside `mask`."""
    window_px = 2 * round(image_width * REGION_SHARE / 2) + 1
    prior = PRIOR_WEIGHT * cv2.mean(energy, mask)[0]
    weights = spread(mask.astype(np.float32), window_px)
    return (spread(energy * mask, window_px) + prior) / (weights + PRIOR_WEIGHT)


def evenness(strengths: np.ndarray) -> np.ndarray:
    """1 if all the strengths along the last axis are equal, and less the more a few stand out."""
    count = strengths.shape[-1]
    mean_square = np.vecdot(strengths, strengths) / count
    return strengths.sum(axis=-1) / count / np.sqrt(mean_square + FAINTEST_ENERGY)


def sample_of(mask: np.ndarray, count: int) -> np.ndarray:
    """The flat indices of about so many pixels, spread evenly over a mask."""
    inside = np.flatnonzero(mask > 0)
    return inside[:: max(1, len(inside) // count)]


@dataclass(frozen=True)
class TypicalBand:
    """One band of the originals: its energy in each place and region, its strength and evenness."""

    energy: np.ndarray
    regional_energy: np.ndarray
    strength: float
    evenness: float

    @classmethod
    def of(cls, bands: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> "TypicalBand":
        """Geometric means, so that a few beards do not put stubble on every chin."""
        log_sum, regional_log_sum, weight = np.zeros((3, *masks[0].shape), np.float32)
        log_strengths, evennesses = [], []
        for band, mask in zip(bands, masks, strict=True):
            energy = _energy(band)
            log_sum += np.log(energy) * mask
            regional_log_sum += np.log(_in_regions(energy, mask, len(energy)))
            weight += mask
            inside = energy[mask > 0]
            log_strengths.append(np.log(inside.mean()) / 2)
            evennesses.append(evenness(np.sqrt(inside)))
        prior = PRIOR_WEIGHT * log_sum.sum() / weight.sum()
        log_energy = (_local_mean(log_sum) + prior) / (_local_mean(weight) + PRIOR_WEIGHT)
        strength = np.exp(np.mean(log_strengths))
        regional_energy = np.exp(regional_log_sum / len(bands))
        return cls(np.exp(log_energy), regional_energy, float(strength), float(np.mean(evennesses)))

    def change_for(self, band: np.ndarray, mask: np.ndarray, corner: tuple[int, int]) -> np.ndarray:
        """What to add to a part of a picture's band, to make it as strong and even as this one.

        `mask`, and `corner` for the part's top and left, are at the size of the energy. Only what
        the band already holds is scaled.
        """
        top, left = corner
        height, width = mask.shape
        part = np.s_[top : top + height, left : left + width]
        energy = _energy(band)
        # This is near 1 at an edge or in a beard, which have more than the typical energy.
        shortfall = np.minimum(np.sqrt(1 + self.energy[part] / energy), MAX_SHORTFALL)
        log_shortfall = np.log(shortfall)

        sample = sample_of(mask, SAMPLED_PIXELS)
        lifts = np.exp(EXPONENTS[:, None] * log_shortfall.take(sample))
        evennesses = evenness(np.sqrt(energy.take(sample)) * lifts)
        exponent = float(np.interp(self.evenness, np.maximum.accumulate(evennesses), EXPONENTS))

        gain = np.exp(exponent * log_shortfall)
        regional_energy = _in_regions(energy * gain * gain, mask, len(self.energy))
        gain *= (self.regional_energy[part] / regional_energy) ** (REGION_PULL / 2)
        strength = cv2.mean(energy * gain * gain, mask)[0] ** 0.5
        gain = np.minimum(gain * (self.strength / strength), MAX_SHORTFALL)
        return band * _doubled(gain - 1, band)
