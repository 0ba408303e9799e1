"""One step of gradient-based optical flow, regularised by smoothness alone.

The prior is a Matérn spectrum over cosines. It knows nothing of other faces' shapes, so it cannot
draw a shape into their span.
"""

from functools import cache

import cv2
import numpy as np

from facespace.stimuli.space.frame import GRID, SIZE, displace

MARK_WEIGHT = 16.0  # a clicked point counts as if its error had an SD of a quarter of a unit

COSINES = 40  # each way: the shortest wave is 13 units, about the height of an eye
SHAPE_SD = 5.0  # of a displacement, in units of the frame
KNEE, SLOPE = 3, 2.6  # the spectrum falls beyond the third cosine. Less slope makes lumpy outlines
ACROSS, ASYMMETRIC = 0.6, 0.4  # faces differ less in x than in y, and are nearly symmetric
ITERATIONS = 10  # of conjugate gradients: more change nothing that the next round would not


@cache
def _prior(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosines (GRID, count), and the SD of their products, (2, count, count), in x and y."""
    k = np.arange(COSINES)
    cosines = np.cos(np.pi * np.outer(np.arange(GRID) + 0.5, k) / GRID)
    cosines /= np.linalg.norm(cosines, axis=0)
    spectrum = (1 + (k[:, None] ** 2 + k**2) / KNEE**2) ** (-SLOPE / 2)
    spectrum *= SHAPE_SD * GRID / np.linalg.norm(spectrum)
    odd = k % 2 == 1  # a symmetric face has x displacement odd about its midline, and y even
    sd = [spectrum * np.where(odd, 1, ASYMMETRIC) * ACROSS, spectrum * np.where(odd, ASYMMETRIC, 1)]
    return cosines[:, :count].astype(np.float32), np.array(sd, np.float32)[:, :count, :count].copy()


def evidence(texture: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Lucas and Kanade's sums (5, GRID, GRID) xx, xy, yy, xt, yt for two images of features.

    Cells count by their `weights`, and less where the two disagree, as under a fringe or a beard.
    """
    sums, size = np.zeros((6, GRID, GRID), np.float32), len(target)
    x, y, width, height = cv2.boundingRect((weights > 0).view(np.uint8))
    box = np.array([y // 4, -(-(y + height) // 4), x // 4, -(-(x + width) // 4)]) * 4
    cells, pixels = (np.s_[a:b, c:d] for a, b, c, d in (box, box * size // GRID))
    if width:  # the box is in fours of cells, which are whole pixels at every level
        both, change = texture[pixels] + target[pixels], texture[pixels] - target[pixels]
        dx, dy = (cv2.Sobel(both, -1, x, 1 - x, ksize=1, scale=size / SIZE / 4) for x in (1, 0))
        pairs = ((dx, dx), (dx, dy), (dy, dy), (dx, change), (dy, change), (change, change))
        shape = weights[cells].shape[::-1]
        pooled = [cv2.resize(a * b, shape, interpolation=cv2.INTER_AREA) for a, b in pairs]
        sums[:, *cells] = np.array(pooled) @ np.ones(target.shape[2], np.float32)
    return sums[:5] * (weights / (1 + cv2.GaussianBlur(sums[5], (3, 3), 0.7)))


def add_marks(
    sums: np.ndarray, shape: np.ndarray, region: np.ndarray, points: np.ndarray, marks: np.ndarray
) -> None:
    """Add to one face's `evidence` that the `points` in the `region` lie at a user's `marks`."""
    error = displace(shape, points) - marks
    column, row = np.clip((points + 0.5) * GRID // SIZE, 0, GRID - 1).astype(int).T
    for plane, value in ((0, 1), (2, 1), (3, error[:, 0]), (4, error[:, 1])):
        np.add.at(sums[plane], (row, column), MARK_WEIGHT * region[row, column] * value)


def improved(shapes: np.ndarray, sums: np.ndarray, stride: float, size: int) -> np.ndarray:
    """Shapes (n, GRID, GRID, 2) after `stride` Gauss-Newton steps on `evidence` at `size`."""
    cosines, sd = _prior(min(COSINES, size // 3))  # a small image has no evidence of more
    diagonal, cross = np.ascontiguousarray(sums[:, 0:3:2]), sums[:, 1:2]

    def analyse(field: np.ndarray, basis: np.ndarray = cosines) -> np.ndarray:
        return basis.T @ (field.reshape(-1, GRID) @ basis).reshape(len(sums), 2, GRID, -1)

    def synthesise(weights: np.ndarray) -> np.ndarray:
        rows = (cosines @ (weights * sd)).reshape(-1, len(cosines.T))
        return (rows @ cosines.T).reshape(diagonal.shape)

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("nijk,nijk->n", a, b).reshape(-1, 1, 1, 1) + np.float32(1e-20)

    weights = analyse(np.moveaxis(shapes, 3, 1)) / sd
    # Conjugate gradients, with the diagonal of the normal equations as the preconditioner.
    conditioner = 1 / (analyse(diagonal, cosines**2) * sd**2 + 1)
    residual = -weights - analyse(sums[:, 3:]) * sd
    direction = conditioner * residual
    fit = dot(residual, direction)
    for _ in range(ITERATIONS):
        field = synthesise(direction)
        effect = analyse(diagonal * field + cross * field[:, ::-1]) * sd + direction
        length = fit / dot(direction, effect)
        weights += stride * length * direction
        residual -= length * effect
        scaled = conditioner * residual
        fit, previous = dot(residual, scaled), fit
        direction = scaled + fit / previous * direction
    return np.ascontiguousarray(np.moveaxis(synthesise(weights), 1, 3))
