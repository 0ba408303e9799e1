"""The part of a photograph around the mouth, measured against that face's own skin.

Lengths are in frame units. The origin is where the match puts the mouth, and y runs down.
Brightness and redness are logarithms less those of the skin, so exposure and white balance cancel.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facespace.stimuli.matching.match import Match
from facespace.stimuli.space import frame

HALF_WIDTH, TOP, BOTTOM = 50, -38, 36  # from the cheeks to below a dropped lower lip
ROWS_PER_UNIT = 2  # a lip's edge is a thin, level line, so rows are finer than columns
X = np.arange(-HALF_WIDTH, HALF_WIDTH + 1, dtype=np.float32)
Y = np.arange(TOP, BOTTOM, 1 / ROWS_PER_UNIT, dtype=np.float32)
CHEEK_X = 25
CHEEKS = [np.ix_(Y < -26, np.abs(X - side * CHEEK_X) < 15) for side in (-1, 1)]

_LOG = np.log(np.arange(256, dtype=np.float32) + 10)  # the 10 keeps the noise of black small


@dataclass(frozen=True)
class MouthView:
    """Images with rows at `Y` and columns at `X`."""

    fine_brightness: np.ndarray
    brightness: np.ndarray  # blurred, mostly along the lips
    redness: np.ndarray  # of red over green: high on lips, low on teeth, and 0 in a grey photograph
    to_frame: np.ndarray

    @classmethod
    def of(cls, match: Match, named_points: np.ndarray) -> "MouthView":
        """`named_points` are the pupils and the mouth of the match's reference.

        Only images that keep their own framing have them far from the usual places.
        """
        on_the_face = frame.displace(match.shape, named_points)
        to_frame = frame.similarity(frame.PUPILS, on_the_face[:2])  # the eyes give size and tilt
        to_frame[:2, 2] = on_the_face[2]
        pixels = _pixels(match, to_frame)

        red, green, _ = cv2.split(pixels)
        brightness: np.ndarray = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), _LOG)
        redness = cv2.LUT(red, _LOG) - cv2.LUT(green, _LOG)
        brightness -= _skin(brightness)
        redness -= _skin(redness)
        return cls(brightness, blurred(brightness), blurred(redness), to_frame)

    @cached_property
    def brightening(self) -> np.ndarray:
        """How fast the brightness rises on the way down."""
        return slope(self.brightness)


def _pixels(match: Match, to_frame: np.ndarray) -> np.ndarray:
    step = 1 / ROWS_PER_UNIT
    to_view = np.array([[step, 0, X[0] - step / 2], [0, step, Y[0]], [0, 0, 1]])
    to_patch = np.linalg.solve(match.patch.origin, match.placement @ to_frame @ to_view)
    square_pixels = cv2.warpAffine(
        match.patch.pixels,
        to_patch[:2],
        (len(X) * ROWS_PER_UNIT, len(Y)),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(square_pixels, (len(X), len(Y)), interpolation=cv2.INTER_AREA)


def _skin(image: np.ndarray) -> np.ndarray:
    """The skin's level in each column. It runs from cheek to cheek, as light from one side does."""
    levels = [np.median(image[cheek]) for cheek in CHEEKS]
    return np.interp(X, [-CHEEK_X, CHEEK_X], levels).astype(np.float32)


def blurred(image: np.ndarray, across: float = 1, down: float = 0.5) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigmaX=across, sigmaY=down * ROWS_PER_UNIT)


def slope(image: np.ndarray) -> np.ndarray:
    """The change with each unit downwards."""
    return cv2.Sobel(image, -1, 0, 1, ksize=1, scale=ROWS_PER_UNIT / 2)


def from_below(image: np.ndarray, distance: float) -> np.ndarray:
    """At each place, the value at a `distance` below it. A negative distance looks up."""
    rows = np.arange(len(Y)) + round(distance * ROWS_PER_UNIT)
    return image.take(rows, axis=0, mode="clip")


def along(image: np.ndarray, x: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """An image's values on `curves` (..., n), which give a y for each of `x` (n,)."""
    rows = ((curves - TOP) * ROWS_PER_UNIT).astype(np.float32).reshape(-1, len(x))
    columns = np.tile((x + HALF_WIDTH).astype(np.float32), (len(rows), 1))
    values = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(curves.shape)
