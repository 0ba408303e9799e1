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
        self._mean, self._squared_mean, self._variance = _local_moments(original)

    def map(self, image: np.ndarray) -> np.ndarray:
        """The SSIM in the window around each pixel."""
        mean, squared_mean, variance = _local_moments(image)
        product_of_means = self._mean * mean
        covariance = cv2.blur(self._original * image, WINDOW_PX) - product_of_means

        shared = (2 * product_of_means + LUMINANCE_CONSTANT) * (2 * covariance + CONTRAST_CONSTANT)
        luminances = self._squared_mean + squared_mean + LUMINANCE_CONSTANT
        contrasts = self._variance + variance + CONTRAST_CONSTANT
        return shared / (luminances * contrasts)


def _local_moments(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean in each window, its square, and the variance."""
    mean = cv2.boxFilter(image, cv2.CV_32F, WINDOW_PX)
    squared_mean = mean**2
    return mean, squared_mean, cv2.sqrBoxFilter(image, cv2.CV_32F, WINDOW_PX) - squared_mean
