"""Distances between two 8-bit images of one size, grey (H, W) or RGB (H, W, 3)."""

import cv2
import numpy as np


def grey(image: np.ndarray) -> np.ndarray:
    """An image's luma, as (H, W)."""
    if image.ndim == 3 and image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return image.reshape(image.shape[:2])


def mean_squared_error(a: np.ndarray, b: np.ndarray) -> float:
    """The papers' Euclidean distance, squared, per pixel and channel of the whole image."""
    return cv2.norm(a, b, cv2.NORM_L2SQR) / a.size
