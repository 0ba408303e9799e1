"""Small operations on square images of the wide frame. Lengths are in its units, not pixels."""

import cv2
import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.masks import HALF

TINY = 1e-12  # keeps a divisor above zero
NEIGHBOURS = np.ones((3, 3), np.uint8)


def resized(image: np.ndarray, size: int) -> np.ndarray:
    """An image at `size` x `size`: averaged if that is smaller, and interpolated if larger."""
    if size == len(image):
        return image
    interpolation = cv2.INTER_AREA if size < len(image) else cv2.INTER_LINEAR
    return cv2.resize(image, (size, size), interpolation=interpolation)


def resized_mask(mask: np.ndarray, size: int) -> np.ndarray:
    """A boolean image at `size` x `size`."""
    return resized(mask.astype(np.uint8) * 255, size) > HALF


def ramp(values: np.ndarray, zero_at: float | np.ndarray, one_at: float | np.ndarray) -> np.ndarray:
    """0 up to one value and 1 from another, with a straight line between."""
    return np.clip((np.asarray(values, np.float32) - zero_at) / (one_at - zero_at), 0, 1)


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur, as float32."""
    pixels = sigma * len(image) / frame.SIZE
    return cv2.GaussianBlur(image.astype(np.float32, copy=False), (0, 0), pixels)


def distance_to(mask: np.ndarray) -> np.ndarray:
    """How far each pixel is from the nearest one of `mask`, and at most the frame's width."""
    pixels = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3)
    return np.minimum(pixels, len(mask)) * (frame.SIZE / len(mask))


def grown(mask: np.ndarray) -> np.ndarray:
    """A boolean image, and its pixels' neighbours."""
    return cv2.dilate(mask.view(np.uint8), NEIGHBOURS).view(bool)


def joined_to(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The pieces of `mask` that hold a seed."""
    piece_count, pieces = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    is_seeded = np.zeros(piece_count, bool)
    is_seeded[pieces[seeds & mask]] = True
    return is_seeded.take(np.asarray(pieces, np.intp))


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The dot products of two float32 arrays of colours (..., 3)."""
    return (first * second) @ np.ones(3, np.float32)


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far apart two images' colours are, as a root mean square in grey levels."""
    return length(cv2.subtract(first, second, dtype=cv2.CV_32F))


def length(differences: np.ndarray) -> np.ndarray:
    """The root mean square of colour differences (..., 3)."""
    differences = differences.astype(np.float32, copy=False)
    return np.sqrt(dot(differences, differences) / 3)


def lightness(colours: np.ndarray) -> np.ndarray:
    """From 0 for what is as dark as the shade within hair, to 1 for what is clearly lighter."""
    return ramp(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), 50, 110)


def tintedness(colours: np.ndarray) -> np.ndarray:
    """From 0 for grey or cream, to 1 for what is clearly coloured."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    return ramp(difference(colours, cv2.merge([grey] * 3)), 15, 35)


def spread(
    colours: np.ndarray, weights: np.ndarray, size: int, far_weight: float = 0.05
) -> np.ndarray:
    """Everywhere, the weighted mean of the nearest colours that have weight, at `size` x `size`.

    A surround of twice the width counts `far_weight` times as much.
    """
    weights = weights.astype(np.float32, copy=False)
    # A fourth channel of ones sums the weights.
    sums = cv2.cvtColor(colours.astype(np.float32, copy=False), cv2.COLOR_RGB2RGBA)
    sums = resized(sums * cv2.merge([weights] * 4), size)
    pyramid = [sums]
    while len(pyramid[-1]) > 1:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    sums = pyramid.pop()
    for finer in reversed(pyramid):
        sums = cv2.scaleAdd(cv2.pyrUp(sums), far_weight, finer)
    total = cv2.extractChannel(sums, 3) + np.finfo(np.float32).tiny
    return cv2.cvtColor(sums, cv2.COLOR_RGBA2RGB) / cv2.merge([total] * 3)
