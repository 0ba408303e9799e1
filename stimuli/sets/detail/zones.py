"""Making a whole head equally sharp from the face outwards, in one zone after another.

Hair has far more detail than skin, and people have more or less of it. One gain for the whole
picture would blur the face of someone with curls, and make a bald man's harsh.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facespace.distance import grey
from facespace.stimuli.sets.detail.changes import back_to_luminance, changed
from facespace.stimuli.space.picture import Picture

# The SD of the blur whose remainder is scaled. A finer one would leave a difference that shows
# when the picture is made smaller.
DETAIL_PX = 1.4
# Grey levels by which a pixel may come to pass all its neighbours. More would rim an ear in black.
MAX_OVERSHOOT = 5
NEIGHBOURS = np.ones((3, 3), np.uint8)
ROUNDS = 3  # rounding and those limits make each miss a little


@dataclass(frozen=True)
class Zone:
    """Fine detail is scaled by at most `max_gain`, as far as each pixel has `weight`.

    The aim is that the picture has this `sharpness` inside `mask`, which holds all the inner zones.
    """

    weight: np.ndarray
    mask: np.ndarray
    sharpness: float
    max_gain: float


def matched_in_zones(picture: Picture, zones: Sequence[Zone], keep_luminance: bool) -> Picture:
    """The picture with each zone's sharpness. With `keep_luminance`, its mean and contrast stay."""
    plain = grey(picture.image).astype(np.float32)
    lowest = cv2.erode(plain, NEIGHBOURS) - plain - MAX_OVERSHOOT
    highest = cv2.dilate(plain, NEIGHBOURS) - plain + MAX_OVERSHOOT
    detail = plain - cv2.GaussianBlur(plain, (0, 0), DETAIL_PX)
    change = np.zeros_like(plain)
    for zone in zones:
        inside = zone.mask > 0
        own_detail = zone.weight * detail
        own_laplacian = cv2.Laplacian(own_detail, cv2.CV_32F)[inside]
        gain = 1.0
        for _ in range(ROUNDS):
            laplacian = cv2.Laplacian(plain + np.rint(change), cv2.CV_32F)[inside]
            wanted_gain = gain + _share_to_add(laplacian, own_laplacian, zone.sharpness)
            step = min(max(wanted_gain, 0), zone.max_gain) - gain
            gain += step
            change = np.minimum(np.maximum(change + step * own_detail, lowest), highest)
            if keep_luminance:
                change += back_to_luminance(picture, change, plain)
    return changed(picture, change)


def _share_to_add(laplacian: np.ndarray, addition: np.ndarray, sharpness: float) -> float:
    """How much of an `addition` brings a Laplacian's values nearest to an SD of `sharpness`."""
    # The share solves a * share**2 + 2 * b * share + c = 0.
    a = float(addition @ addition)
    b = float(addition @ laplacian)
    c = float(laplacian @ laplacian) - len(laplacian) * sharpness**2
    if a == 0:
        return 0
    return (math.sqrt(max(b * b - a * c, 0)) - b) / a
