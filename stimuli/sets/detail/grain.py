"""The very finest detail, from one pixel to the next, which is the audit's sharpness.

In real skin it gathers in pores and hairs. What is left in a blend is spread evenly, and would look
like a carpet of noise if it were only strengthened.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.sets.detail.bands import evenness, sample_of

GRAIN_PX = 0.9  # the SD of a blur that removes nearly all that the Laplacian measures
WINDOW_PX = 1.5  # the SD of the window for the grain's local strength
ROUNDING_ENERGY = 1  # about what rounding to 8 bits gives the Laplacian
# The local strength is raised to one of these powers: above 0 the grain gathers, and below spreads.
EXPONENTS = np.linspace(0.4, -0.4, 5, dtype=np.float32)
WEAKEST, STRONGEST = -1, 3  # natural logarithms of a strength against the mean: outliers are cut
MAX_GAIN = 2  # an image that would need more has no grain to strengthen
SAMPLED_PIXELS = 50_000  # enough to choose an exponent by


@dataclass(frozen=True)
class Grain:
    """The SD of the Laplacian, and how evenly that is spread over the pixels."""

    strength: float
    evenness: float

    @classmethod
    def of(cls, luma: np.ndarray, mask: np.ndarray) -> "Grain":
        laplacian = cv2.Laplacian(luma, cv2.CV_32F)[mask > 0]
        return cls(float(laplacian.std()), float(evenness(np.abs(laplacian))))

    def gathering(self, luma: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """A gain for each pixel's grain, which makes an image's about as even as this one."""
        laplacian = cv2.Laplacian(luma, cv2.CV_32F)
        energy = cv2.GaussianBlur(laplacian * laplacian, (0, 0), WINDOW_PX)
        log_strength = np.log(energy + ROUNDING_ENERGY) / 2
        log_strength = np.clip(log_strength - cv2.mean(log_strength, mask)[0], WEAKEST, STRONGEST)

        sample = sample_of(mask, SAMPLED_PIXELS)
        gains = np.exp(EXPONENTS[:, None] * log_strength.take(sample))
        evennesses = evenness(np.abs(laplacian.take(sample)) * gains)
        exponent = float(np.interp(self.evenness, evennesses, EXPONENTS))
        gain = np.exp(exponent * log_strength)
        return gain * self.strengthening(laplacian * gain, mask)

    def strengthening(self, laplacian: np.ndarray, mask: np.ndarray) -> float:
        """One gain for all of an image's grain, which makes it as strong as this one."""
        _, sd = cv2.meanStdDev(laplacian, mask=mask)
        return self.strength / sd.item() if self.strength < MAX_GAIN * sd.item() else 1


def grain_of(image: np.ndarray) -> np.ndarray:
    """The part of an image that those gains apply to."""
    return image - cv2.GaussianBlur(image, (0, 0), GRAIN_PX)
