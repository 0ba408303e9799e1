"""What is compared when two faces are matched: edges and local contrast, not brightness.

Widths are in pixels of whatever image is given, so a smaller image yields coarser features.
"""

import cv2
import numpy as np

# The channels of an image of features. The edge's direction takes the last two.
CHANNELS = 4
LUMINANCE, COLOUR, DIRECTION = 0, 1, slice(2, 4)
SINE = 3

# Logarithms make contrast independent of exposure and skin tone. The offsets quieten dark noise.
_LOG_LUMA = np.log(np.arange(256, dtype=np.float32) + 20)
_LOG_COLOUR = np.log(np.arange(256, dtype=np.float32) + 10)
# Each channel's weight beside luminance contrast: the best on a mix of clean and degraded sets.
REDNESS_WEIGHT, SKIN_WEIGHT, DIRECTION_WEIGHT = 0.6, 2.5, 1.8
# Contrast is relative to that within this distance, but faint contrast is noise and stays faint.
NEIGHBOURHOOD = 10
LUMA_FLOOR, REDNESS_FLOOR, EDGE_FLOOR = 0.025, 0.01, 0.05
SKIN_TOLERANCE = (0.09, 0.12, 0.6)  # how far one face's log redness, yellowness and luma range
CHEEK_ROWS, CHEEK_COLUMNS = (0.43, 0.56), (0.31, 0.69)  # as shares of the frame
WIDE_BLUR = 2.5  # from this sigma on, a blur is made at half the size, which is faster


def features(image: np.ndarray, *, skin: bool = False) -> np.ndarray:
    """(H, W, 4) float32 from 8-bit RGB: luminance contrast, redness contrast, and edge direction.

    Redness finds lips. With `skin`, that channel also rises where the colour is that of the cheeks,
    which tells the face's edge from that of the hair.
    """
    red, green, blue = cv2.split(image)
    log_green = cv2.LUT(green, _LOG_COLOUR)
    luma = _blur(cv2.LUT(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), _LOG_LUMA), sigma=0.55)
    redness = _blur(cv2.LUT(red, _LOG_COLOUR) - log_green, sigma=0.9)
    luminance = _contrast(luma, surround=2, floor=LUMA_FLOOR)
    colour = _contrast(redness, surround=4, floor=REDNESS_FLOOR) * REDNESS_WEIGHT
    if skin:
        yellowness = _blur(log_green - cv2.LUT(blue, _LOG_COLOUR), sigma=0.9)
        colour += _likeness_to_cheeks([redness, yellowness, luma])
    return cv2.merge([luminance, colour, *_edge_direction(luma)])


def mirrored(images: np.ndarray) -> np.ndarray:
    """The features (n, H, W, 4) that the mirror images would have."""
    flipped: np.ndarray = np.array([cv2.flip(image, 1) for image in images])
    flipped[..., SINE] *= -1
    return flipped


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < WIDE_BLUR:
        width = 2 * int(2 * sigma + 0.5) + 1
        return cv2.GaussianBlur(image, (width, width), sigma)
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(_blur(half, sigma / 2), image.shape[::-1])


def _contrast(image: np.ndarray, surround: float, floor: float) -> np.ndarray:
    """A band-pass image, in units of its local RMS, which counts as at least `floor`."""
    band = image - _blur(image, surround)
    return band / cv2.sqrt(_blur(band * band, NEIGHBOURHOOD) + floor**2)


def _likeness_to_cheeks(channels: list[np.ndarray]) -> np.ndarray:
    """How near each pixel's redness, yellowness and luma are to those of the frame's middle."""
    size = len(channels[0])
    top, bottom, left, right = (int(share * size) for share in (*CHEEK_ROWS, *CHEEK_COLUMNS))
    distance = np.ones_like(channels[0])
    for channel, tolerance in zip(channels, SKIN_TOLERANCE, strict=True):
        cheeks = np.sort(channel[top:bottom, left:right:2], axis=None)
        median = cheeks[len(cheeks) // 2]
        distance += np.square((channel - median) / tolerance)
    return _blur(SKIN_WEIGHT / distance, sigma=1)


def _edge_direction(luma: np.ndarray) -> list[np.ndarray]:
    """The cosine and sine of twice the gradient's angle, as strong as the edge is locally.

    With the angle doubled, a jaw matches whether it is lighter or darker than what lies behind it.
    """
    dx = cv2.Sobel(luma, -1, 1, 0, ksize=1, scale=0.5)
    dy = cv2.Sobel(luma, -1, 0, 1, ksize=1, scale=0.5)
    xx, yy = dx * dx, dy * dy
    energy = xx + yy
    local_energy = _blur(energy, sigma=4) + EDGE_FLOOR**2
    gain = DIRECTION_WEIGHT / cv2.sqrt((energy + 1e-9) * local_energy)
    cosine, sine = (xx - yy) * gain, 2 * dx * dy * gain
    return [_blur(cosine, sigma=0.7), _blur(sine, sigma=0.7)]
