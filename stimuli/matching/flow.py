"""One step of gradient-based optical flow, regularised by smoothness alone.

The prior is a Matérn spectrum over cosines. It knows nothing of other faces' shapes, so it cannot
draw a shape into their span.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facespace.stimuli.space.frame import GRID, SIZE, displace
from facespace.stimuli.space.masks import box_around

# The planes of `evidence`: products of the gradient's x and y, and of the difference t.
XX, XY, YY, XT, YT, TT = range(6)
BOX_STEP = 4  # cells: this many are a whole number of pixels at every level
PIXELS_AT_ONCE = 40_000  # of small images, which together still fit in the processor's cache
MARK_WEIGHT = 16.0  # a clicked point counts as if its error had an SD of a quarter of a unit

PIXELS_PER_COSINE = 3  # a small image has no evidence of more
# The gradient is mostly the target's. A face's own hairs and pores would only hold it in place.
TARGET_SHARE = 0.7


@dataclass(frozen=True)
class Prior:
    """How large and how smooth a field is expected to be."""

    sd: float = 5.0  # of a displacement, in units of the frame
    knee: float = 3  # the spectrum falls beyond this cosine
    slope: float = 2.6  # of that fall. Less slope makes lumpy outlines
    cosines: int = 40  # each way: the shortest wave is 13 units, about the height of an eye
    across: float = 0.6  # faces differ less in x than in y
    asymmetric: float = 0.4  # and they are nearly symmetric
    iterations: int = 10  # of conjugate gradients. A looser prior needs more


FACE_PRIOR = Prior()


def evidence(textures: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Lucas and Kanade's sums XX to YT, as (faces, 5, n, n), for pairs of images of features.

    The images show the same n x n cells of the grid as the `weights` (faces, n, n). Cells count by
    those, and less where two images disagree, as under a fringe or a beard.
    """
    faces, cells_across = weights.shape[:2]
    size = targets.shape[1]
    sums = np.zeros((faces, TT + 1, cells_across, cells_across), np.float32)
    is_used = weights.max(axis=0) > 0
    if is_used.any():
        cells, pixels = _cells_and_pixels(is_used, size)
        pixels_per_unit = size / cells_across * GRID / SIZE
        at_once = max(1, PIXELS_AT_ONCE // size**2)
        for first in range(0, faces, at_once):
            some = slice(first, first + at_once)
            sums[some, :, *cells] = _pooled_products(
                textures[some, *pixels], targets[some, *pixels], pixels_per_unit
            )
    disagreements = np.array([cv2.GaussianBlur(plane, (3, 3), 0.7) for plane in sums[:, TT]])
    return sums[:, :TT] * (weights / (1 + disagreements))[:, None]


def _pooled_products(
    textures: np.ndarray, targets: np.ndarray, pixels_per_unit: float
) -> np.ndarray:
    """The planes XX to TT in each cell, as (faces, 6, rows, columns)."""
    faces, height, width, channels = textures.shape
    # The faces are stacked as one tall image, as each call to OpenCV has a cost of its own.
    change = (textures - targets).reshape(-1, width, channels)
    both = cv2.scaleAdd(change, 1 - TARGET_SHARE, targets.reshape(change.shape))
    dx = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=pixels_per_unit / 2)
    dy = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=pixels_per_unit / 2)
    dy[::height] = dy[height - 1 :: height] = 0  # where two faces meet

    pixels_per_cell = pixels_per_unit * SIZE / GRID
    rows, columns = round(height / pixels_per_cell), round(width / pixels_per_cell)
    pairs = ((dx, dx), (dx, dy), (dy, dy), (dx, change), (dy, change), (change, change))
    pooled = [
        cv2.resize(a * b, (columns, faces * rows), interpolation=cv2.INTER_AREA) for a, b in pairs
    ]
    every_channel = np.ones(channels, np.float32)
    planes = np.reshape(pooled, (-1, channels)) @ every_channel  # much faster than `sum`
    return planes.reshape(len(pairs), faces, rows, columns).swapaxes(0, 1)


def _cells_and_pixels(
    used: np.ndarray, size: int
) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The rows and columns that hold the `used` cells: in the grid, and in an image of `size`."""
    left, top, width, height = cv2.boundingRect(used.view(np.uint8))
    cells, pixels = [], []
    for start, length in ((top, height), (left, width)):
        first = start // BOX_STEP * BOX_STEP
        end = math.ceil((start + length) / BOX_STEP) * BOX_STEP
        cells.append(slice(first, end))
        pixels.append(slice(first * size // len(used), end * size // len(used)))
    return (cells[0], cells[1]), (pixels[0], pixels[1])


def add_marks(
    sums: np.ndarray, shape: np.ndarray, region: np.ndarray, points: np.ndarray, marks: np.ndarray
) -> None:
    """Add to one face's `evidence` that the `points` in the `region` lie at a user's `marks`."""
    error_x, error_y = (displace(shape, points) - marks).T
    columns, rows = np.clip((points + 0.5) * GRID // SIZE, 0, GRID - 1).astype(int).T
    weights = MARK_WEIGHT * region[rows, columns]
    for plane, value in ((XX, 1), (YY, 1), (XT, error_x), (YT, error_y)):
        np.add.at(sums[plane], (rows, columns), weights * value)


@cache
def _spectrum(prior: Prior, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosines (GRID, count), and the SD of their products, (2, count, count), in x and y."""
    frequency = np.arange(prior.cosines)
    cosines = np.cos(np.pi * np.outer(np.arange(GRID) + 0.5, frequency) / GRID)
    cosines /= np.linalg.norm(cosines, axis=0)
    spectrum = (1 + (frequency[:, None] ** 2 + frequency**2) / prior.knee**2) ** (-prior.slope / 2)
    spectrum *= prior.sd * GRID / np.linalg.norm(spectrum)
    # A symmetric face's displacement is odd about its midline in x, and even in y.
    is_odd = frequency % 2 == 1
    sd_x = spectrum * np.where(is_odd, 1, prior.asymmetric) * prior.across
    sd_y = spectrum * np.where(is_odd, prior.asymmetric, 1)
    sd = np.array([sd_x, sd_y], np.float32)
    return cosines[:, :count].astype(np.float32), sd[:, :count, :count].copy()


def _analysed(fields: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The coefficients (n, 2, count, count) of fields (n, 2, rows, columns), given the cosines."""
    along_rows = fields.reshape(-1, len(across)) @ across
    return down.T @ along_rows.reshape(len(fields), 2, len(down), -1)


def _synthesised(coefficients: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The fields that have these coefficients."""
    along_columns = (down @ coefficients).reshape(-1, across.shape[1])
    return (along_columns @ across.T).reshape(len(coefficients), 2, len(down), len(across))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each face's inner product, never quite zero, in a shape that multiplies its coefficients."""
    return np.einsum("nijk,nijk->n", first, second).reshape(-1, 1, 1, 1) + np.float32(1e-20)


def improved(
    shapes: np.ndarray, sums: np.ndarray, stride: float, size: int, prior: Prior = FACE_PRIOR
) -> np.ndarray:
    """Shapes (n, GRID, GRID, 2) after `stride` Gauss-Newton steps on `evidence` at `size`.

    The unknowns are the cosines' coefficients, in units of their prior SD. The normal equations
    are solved for all faces at once, by conjugate gradients with their diagonal as preconditioner.
    """
    count = min(prior.cosines, size // PIXELS_PER_COSINE)
    cosines, sd = _spectrum(prior, count)
    rows, columns = box_around(
        (sums[:, XX] + sums[:, YY]).max(axis=0) > 0
    )  # elsewhere there is no evidence
    sums, down, across = sums[..., rows, columns], cosines[rows], cosines[columns]
    xx_and_yy = sums.take([XX, YY], axis=1)
    xy = sums[:, XY, None]
    xt_and_yt = sums[:, XT : YT + 1]

    def normal_equations(scores: np.ndarray) -> np.ndarray:
        x_and_y = _synthesised(scores * sd, down, across)
        y_and_x = x_and_y[:, ::-1]
        return _analysed(xx_and_yy * x_and_y + xy * y_and_x, down, across) * sd + scores

    scores = _analysed(np.moveaxis(shapes, 3, 1), cosines, cosines) / sd
    preconditioner = 1 / (_analysed(xx_and_yy, down**2, across**2) * sd**2 + 1)
    residual = -scores - _analysed(xt_and_yt, down, across) * sd
    direction = preconditioner * residual
    misfit = _dot(residual, direction)
    for _ in range(prior.iterations):
        effect = normal_equations(direction)
        length = misfit / _dot(direction, effect)
        scores += stride * length * direction
        residual -= length * effect
        steepest = preconditioner * residual
        previous_misfit = misfit
        misfit = _dot(residual, steepest)
        direction = steepest + misfit / previous_misfit * direction
    return np.ascontiguousarray(np.moveaxis(_synthesised(scores * sd, cosines, cosines), 1, 3))
