"""The structural similarity (SSIM) of Wang et al. (2004), of many images to one original.

The values are scikit-image's with `use_sample_covariance=False`. A build measures every stimulus,
and this takes a fraction of the time, as it uses OpenCV's filter and measures the original once.
"""

import cv2
import numpy as np

WINDOW_PX = (7, 7)
# The paper's C1 and C2, which keep the ratios steady in dark and in flat places.
LUMINANCE_CONSTANT = (0.01 * 255) ** 2
CONTRAST_CONSTANT = (0.03 * 255) ** 2


class Similarity:
    """Compares 8-bit grey images with one `original`."""

    def __init__(self, original: np.ndarray) -> None:
        self._original = original.astype(np.float32)
        self._mean = _local_mean(self._original)
        self._squared_mean = self._mean**2
        self._variance = _local_mean(self._original**2) - self._squared_mean

    def map(self, image: np.ndarray) -> np.ndarray:
        """The SSIM in the window around each pixel."""
        image = image.astype(np.float32)
        mean = _local_mean(image)
        squared_mean = mean**2
        product_of_means = self._mean * mean
        variance = _local_mean(image**2) - squared_mean
        covariance = _local_mean(self._original * image) - product_of_means

        shared = (2 * product_of_means + LUMINANCE_CONSTANT) * (2 * covariance + CONTRAST_CONSTANT)
        luminances = self._squared_mean + squared_mean + LUMINANCE_CONSTANT
        contrasts = self._variance + variance + CONTRAST_CONSTANT
        return shared / (luminances * contrasts)


def _local_mean(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values, WINDOW_PX)
