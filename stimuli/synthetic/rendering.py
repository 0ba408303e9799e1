"""The orthographic camera: pictures of a head, and where its surface points fall in them."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facespace.stimuli.space import frame
from facespace.stimuli.synthetic.anatomy import NOSE_TIP, PUPIL_U
from facespace.stimuli.synthetic.chart import mix, texel
from facespace.stimuli.synthetic.lighting import lit_texture
from facespace.stimuli.synthetic.shape import surface
from facespace.stimuli.synthetic.variation import Head

PUPIL_DISTANCE = frame.PUPIL_DISTANCE / frame.SIZE  # of the image's width, for the average head
PUPIL_LINE = 104.5 / frame.SIZE  # from the image's top edge
PIVOT_MM = np.array((0, 20, -35))  # inside the face, so that a turned head stays in the frame
MIN_RASTER_PX = 512  # fewer samples than texels would alias


def render(
    head: Head,
    *,
    size: int = frame.SIZE,
    shift_px: tuple[float, float] = (0, 0),
    yaw_deg: float = 0,
    pitch_deg: float = 0,
) -> np.ndarray:
    """The head on black, as uint8 RGB (size, size, 3).

    Positive `shift_px` (x, y) moves it right and down. Positive yaw turns the nose to the image's
    right, and positive pitch lifts it. Turns beyond about 20 degrees show the trimmed edges.
    """
    shape, rotation = surface(head), _rotation(yaw_deg, pitch_deg)
    texture = lit_texture(head, shape, rotation)
    oversampling = max(2, math.ceil(MIN_RASTER_PX / size))
    raster = size * oversampling
    x, y = (_pixels(shape, rotation, size, shift_px) + 0.5) * oversampling - 0.5
    tip_column, tip_row = texel(np.array(NOSE_TIP)).astype(int)

    # First down each column of the map: which of its rows is seen in each row of the image.
    map_rows = cv2.transpose(_visible(cv2.transpose(y), tip_row, raster))
    every_column = np.indices(map_rows.shape, np.float32)[1]
    x_along_rows = _sample(x, every_column, map_rows)
    # Then along each row of the image: which column of the map is seen in each pixel.
    columns = _visible(x_along_rows, tip_column, raster)
    every_row = np.indices(columns.shape, np.float32)[0]
    rows = _sample(map_rows, columns, every_row)
    return cv2.resize(_sample(texture, columns, rows), (size, size), interpolation=cv2.INTER_AREA)


def project(
    head: Head,
    points: ArrayLike,
    *,
    size: int = frame.SIZE,
    shift_px: tuple[float, float] = (0, 0),
    yaw_deg: float = 0,
    pitch_deg: float = 0,
) -> np.ndarray:
    """Where surface `points` (n, 2) fall in the picture that `render` makes, hidden or not.

    The result is (n, 2) of x and y, with pixel centres at integers. A point is (u, v) in mm, right
    of the midline and below the pupils, and is the same anatomical place on every head.
    """
    from scipy.ndimage import map_coordinates

    columns, rows = texel(np.asarray(points, dtype=float)).T
    planes = _pixels(surface(head), _rotation(yaw_deg, pitch_deg), size, shift_px)
    x, y = (
        map_coordinates(plane, [rows, columns], output=float, order=1, mode="nearest")
        for plane in planes
    )
    return np.column_stack([x, y])


def _rotation(yaw_deg: float, pitch_deg: float) -> np.ndarray:
    yaw, _ = cv2.Rodrigues(np.radians((0, yaw_deg, 0)))
    pitch, _ = cv2.Rodrigues(np.radians((pitch_deg, 0, 0)))
    return yaw @ pitch


def _pixels(
    shape: np.ndarray, rotation: np.ndarray, size: int, shift_px: tuple[float, float]
) -> np.ndarray:
    """Maps of each texel's x and y in the picture: (2, v, u)."""
    scale = size * PUPIL_DISTANCE / (2 * PUPIL_U)
    origin = size * np.array((0.5, PUPIL_LINE)) - 0.5 + shift_px
    origin += scale * (PIVOT_MM - rotation @ PIVOT_MM)[:2]
    turned = mix(scale * rotation[:2], shape)
    return turned + origin.astype(np.float32)[:, None, None]


def _visible(positions: np.ndarray, nearest: int, length: int) -> np.ndarray:
    """For each line of `positions`, the fractional index that is seen at 0, 1, ... `length` - 1.

    A head recedes on both sides of index `nearest`, so whatever doubles back from there is hidden.
    Beyond the outline, the index is that of either end of the line, where the texture is black.
    """
    lines, count = positions.shape
    horizon = np.empty((lines, count))
    horizon[:, nearest::-1] = np.minimum.accumulate(positions[:, nearest::-1], axis=1)
    horizon[:, nearest:] = np.maximum.accumulate(positions[:, nearest:], axis=1)
    # Laid end to end, all the lines are inverted in one call.
    line = np.arange(lines, dtype=float)[:, None]
    spacing = max(horizon[:, -1].max(), length) - min(horizon[:, 0].min(), 0) + 1
    horizon += line * spacing
    indices = np.arange(horizon.size, dtype=float)
    found = np.interp(np.arange(length) + line * spacing, horizon.ravel(), indices)
    return (found - line * count).astype(np.float32)


def _sample(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
