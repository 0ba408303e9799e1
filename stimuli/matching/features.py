"""What is compared when two faces are matched: edges and local contrast, not brightness.

Widths are in pixels of whatever image is given, so a smaller image yields coarser features.
"""

from typing import Any

import cv2
import numpy as np

# Logarithms make contrast independent of exposure and skin tone. The offsets quieten dark noise.
_LOG_LUMA = np.log(np.arange(256, dtype=np.float32) + 20)
_LOG_COLOUR = np.log(np.arange(256, dtype=np.float32) + 10)
# Each channel's weight beside luminance contrast: the best on a mix of clean and degraded sets.
REDNESS, SKIN, DIRECTION = 0.6, 2.5, 1.8
# Contrast is relative to that within this distance, but faint contrast is noise and stays faint.
NEIGHBOURHOOD = 10
LUMA_FLOOR, REDNESS_FLOOR, EDGE_FLOOR = 0.025, 0.01, 0.02
SKIN_TOLERANCE = (0.09, 0.12, 0.6)  # how far one face's log redness, yellowness and luma range


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < 2.5:
        return cv2.GaussianBlur(image, (2 * int(2 * sigma + 0.5) + 1,) * 2, sigma)
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(_blur(half, sigma / 2), image.shape[::-1])


def _contrast(image: np.ndarray, surround: float, floor: float) -> np.ndarray:
    """A band-pass image, in units of its local RMS, which counts as at least `floor`."""
    band = image - _blur(image, surround)
    return band / cv2.sqrt(_blur(band * band, NEIGHBOURHOOD) + floor**2)


def _skin(channels: list[np.ndarray]) -> np.ndarray:
    """How near each pixel's redness, yellowness and luma are to those of the frame's middle."""
    size = len(channels[0])
    middle = np.s_[int(0.43 * size) : int(0.56 * size), int(0.31 * size) : int(0.69 * size) : 2]
    distance: Any = 1
    for channel, tolerance in zip(channels, SKIN_TOLERANCE, strict=True):
        samples = np.sort(channel[middle], axis=None)
        distance += np.square((channel - samples[len(samples) // 2]) / tolerance)
    return _blur(SKIN / distance, 1)


def features(image: np.ndarray, *, skin: bool = False) -> np.ndarray:
    """(H, W, 4) float32 from 8-bit RGB: luminance contrast, redness contrast, and edge direction.

    Redness finds lips. Direction is a doubled angle, so that a jaw matches whether it is lighter or
    darker than what lies behind it. With `skin`, the second channel also rises where the colour is
    that of the cheeks, which tells the face's edge from that of the hair.
    """
    red, green, blue = cv2.split(image)
    log_green = cv2.LUT(green, _LOG_COLOUR)
    luma = _blur(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), _LOG_LUMA), 0.55)
    redness = _blur(cv2.LUT(red, _LOG_COLOUR) - log_green, 0.9)
    colour = _contrast(redness, 4, REDNESS_FLOOR) * REDNESS
    if skin:
        colour += _skin([redness, _blur(log_green - cv2.LUT(blue, _LOG_COLOUR), 0.9), luma])
    dx, dy = (cv2.Sobel(luma, -1, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
    xx, yy = dx * dx, dy * dy
    energy = xx + yy
    gain = DIRECTION / cv2.sqrt((energy + 1e-9) * (_blur(energy, 4) + EDGE_FLOOR**2))
    directions = [_blur(part * gain, 0.7) for part in (xx - yy, 2 * dx * dy)]
    return cv2.merge([_contrast(luma, 2, LUMA_FLOOR), colour, *directions])
