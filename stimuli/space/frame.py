"""The coordinate frame of all faces, and the geometry of placements and shapes.

Points are (x, y), with pixel centres at whole numbers. The frame is SIZE units wide, whatever the
size of the stimuli. A *placement* is a 3 x 3 matrix from the frame to a photograph's pixels. A
*shape* is (GRID, GRID, 2): how far each place of the reference moves to reach a face's own. Whole
heads have a finer grid, so the functions here take the grid from the shape. Those that serve the
renderer also take a stack of shapes (n, GRID, GRID, 2), which is quicker than one after another.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np

SIZE = 256
CENTRE = (SIZE - 1) / 2  # the frame's middle, in x and in y. Faces are symmetric about this x
GRID = 64  # shapes hold no detail finer than this, so a spline through the grid loses nothing

# Where the average face lies. Its pupils are listed from the image's left.
PUPIL_DISTANCE = 68
PUPILS_Y, NOSE_Y, MOUTH_Y = 98, 141, 172
BROWS_Y = 72  # above this line, a face's edge is hair
FACE_CENTRE = (CENTRE, 126)  # halfway between the hairline and the chin
PUPILS = np.array([[CENTRE + side * PUPIL_DISTANCE / 2, PUPILS_Y] for side in (-1, 1)])
BETWEEN_PUPILS = PUPILS.mean(axis=0)
NAMED_POINTS = np.array([*PUPILS, [CENTRE, MOUTH_Y]])
MOUTH_CORNERS = np.array([[102, MOUTH_Y], [153, MOUTH_Y]])
PARTS = {  # as ellipses, each with its centre and radii
    "eyes": ((CENTRE, PUPILS_Y), (60, 15)),
    "nose": ((CENTRE, NOSE_Y - 3), (28, 16)),
    "mouth": ((CENTRE, MOUTH_Y + 2), (42, 28)),
}

MIN_AREA = 0.2  # a patch of skin squeezed below this share of its area is about to fold
MAX_STRAIN = 1.5  # steeper displacements smear the skin, and defeat `inverted`
# `inverted` is a damped fixed point, which holds for any stretch that `unfolded` leaves.
DAMPING, MAX_INVERSION_ROUNDS = 0.75, 30
REMAP_RESOLUTION = 1 / 32  # of a pixel: OpenCV samples no finer
# `dense` works in bands of rows, each of which needs only the nearest rows of the grid.
BAND_ROWS, MOST_BANDS = 100, 12
SPLINE_REACH = 2  # cells
# The weight of each of four grid lines, as a polynomial of the way from the second to the third.
CATMULL_ROM = np.array([[0, -1, 2, -1], [2, 0, -5, 3], [0, 1, 4, -3], [0, 0, -1, 1]]) / 2

Point = tuple[float, float]
Box = tuple[slice, slice]  # rows and columns
EVERYWHERE: Box = (slice(None), slice(None))
NO_SECOND_MAP: Any = None  # for cv2.remap, whose first map holds both x and y


def as_complex(points: np.ndarray) -> np.ndarray:
    """Points (..., 2) as x + iy, so that to multiply is to turn and scale."""
    return points @ [1, 1j]


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The shift, turn and scaling that takes (n, 2) points nearest to others, as a matrix."""
    before, after = as_complex(source), as_complex(target)
    from_the_middle = before - before.mean()
    turn = np.vdot(from_the_middle, after) / np.vdot(from_the_middle, from_the_middle)
    offset = after.mean() - turn * before.mean()
    return np.array(
        [[turn.real, -turn.imag, offset.real], [turn.imag, turn.real, offset.imag], [0, 0, 1]]
    )


def scaling(factor: float, x: float = 0, y: float = 0) -> np.ndarray:
    """From an image's pixels to those of one `factor` times as fine, in which it starts at x, y."""
    half = (factor - 1) / 2
    return np.array([[factor, 0, x + half], [0, factor, y + half], [0, 0, 1]])


def shift(x: float, y: float) -> np.ndarray:
    """The matrix that moves right by `x` and down by `y`."""
    return scaling(1, x, y)


def zoom(factor: float, about: np.ndarray) -> np.ndarray:
    """The matrix that enlarges about a point."""
    return similarity(about + np.eye(2), about + factor * np.eye(2))


def rotation(degrees: float, about: Point, scale: float = 1) -> np.ndarray:
    """The matrix that turns anticlockwise, and enlarges, about a point."""
    return np.vstack([cv2.getRotationMatrix2D(about, degrees, scale), [0, 0, 1]])


def scale_of(matrix: np.ndarray) -> float:
    """How many times a similarity enlarges."""
    return float(np.hypot(matrix[0, 0], matrix[1, 0]))


def apply(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` (..., 2) moved by a matrix."""
    return cv2.transform(points.reshape(1, -1, 2), matrix[:2]).reshape(points.shape)


def sampled(
    image: np.ndarray,
    points: np.ndarray,
    interpolation: int = cv2.INTER_LINEAR,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """An image's values at float32 `points` (H, W, 2). Beyond its edge, it repeats that edge."""
    return cv2.remap(image, points, NO_SECOND_MAP, interpolation, out, cv2.BORDER_REPLICATE)


@cache
def centres(size: int) -> np.ndarray:
    """Where the pixels of a `size` x `size` image lie in the frame, as (size, size, 2)."""
    line = (np.arange(size, dtype=np.float32) + 0.5) * (SIZE / size) - 0.5
    return np.dstack(np.meshgrid(line, line))


def corners(margin: float) -> np.ndarray:
    """The frame's corners (4, 2), once a `margin` of its width is added on every side."""
    directions = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]], np.float32)
    return CENTRE + directions * SIZE * (0.5 + margin)


def elliptic_radius(points: np.ndarray, centre: Point, radii: Point) -> np.ndarray:
    """For `points` (..., 2): 0 at the centre of an upright ellipse, and 1 on its edge."""
    across = (points[..., 0] - centre[0]) / radii[0]
    down = (points[..., 1] - centre[1]) / radii[1]
    return np.hypot(across, down)


def centroid(mask: np.ndarray) -> np.ndarray:
    """The x and y of an image's centre of mass."""
    moments = cv2.moments(mask)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def _spline(positions: np.ndarray, grid: int) -> tuple[np.ndarray, np.ndarray]:
    """The four grid lines around each of n positions, and their weights, each as (4, n).

    It is Catmull and Rom's spline. OpenCV's cubic would ripple on a ramp.
    """
    in_cells = np.clip((positions + 0.5) * grid / SIZE - 0.5, 0, grid - 1)
    line_before = in_cells.astype(int)
    t = in_cells - line_before
    weights = CATMULL_ROM @ np.array([np.ones_like(t), t, t * t, t * t * t])
    lines = line_before + np.arange(-1, 3)[:, None]
    within = np.minimum(np.maximum(lines, 0), grid - 1)
    weights *= lines == within
    return within, (weights / weights.sum(axis=0)).astype(np.float32)


@cache
def _bands(grid: int, size: int) -> list[tuple[slice, slice, np.ndarray]]:
    """The spline from `grid` rows to `size`, without its zeros: rows made, rows used, weights."""
    lines, of_lines = _spline(centres(size)[0, :, 0], grid)
    weights = np.zeros((size, grid), np.float32)
    np.add.at(weights, (np.arange(size), lines), of_lines)
    bands = []
    for rows in np.array_split(np.arange(size), min(size // BAND_ROWS + 1, MOST_BANDS)):
        cells = np.flatnonzero(weights[rows].any(axis=0))
        made, used = slice(rows[0], rows[-1] + 1), slice(cells[0], cells[-1] + 1)
        bands.append((made, used, weights[made, used].copy()))
    return bands


def _with_more_rows(fields: np.ndarray, size: int, wanted: slice) -> np.ndarray:
    """The `wanted` rows of `fields` (..., grid, width, 2), once they are stretched to `size`."""
    flat = fields.reshape(*fields.shape[:-2], -1)
    top, bottom, _ = wanted.indices(size)
    result = np.empty((*flat.shape[:-2], bottom - top, flat.shape[-1]), np.float32)
    for made, used, weights in _bands(flat.shape[-2], size):
        first, end = max(made.start, top), min(made.stop, bottom)
        if first < end:
            of_those_rows = weights[first - made.start : end - made.start]
            those_rows = result[..., first - top : end - top, :]
            np.matmul(of_those_rows, flat[..., used, :], out=those_rows)
    return result.reshape(*result.shape[:-1], -1, 2)


def _tall(fields: np.ndarray) -> np.ndarray:
    """A stack of fields (..., H, W, 2) as one image, with each below the last."""
    return fields.reshape(-1, *fields.shape[-2:])


def dense(shape: np.ndarray, size: int, box: Box = EVERYWHERE) -> np.ndarray:
    """The displacement of each pixel in a `box` of a `size` x `size` image, in frame units."""
    rows, columns = box
    if size == shape.shape[-2]:
        return shape[..., rows, columns, :].astype(np.float32)
    wide = cv2.transpose(_with_more_rows(cv2.transpose(_tall(shape)), size, columns))
    return _with_more_rows(wide.reshape(*shape.shape[:-2], -1, 2), size, rows)


def pixel_map(shape: np.ndarray, size: int, box: Box = EVERYWHERE) -> np.ndarray:
    """Where each pixel in that box moves to, in the whole image's pixels, for `sampled`."""
    points = dense(shape * np.float32(size / SIZE), size, box)
    points += _pixel_positions(size)[box]
    return points


def moved_pixels(displacement: np.ndarray, size: int, box: Box) -> np.ndarray:
    """The same, for a displacement that is already `dense` in that box."""
    return cv2.scaleAdd(displacement, size / SIZE, _pixel_positions(size)[box])


@cache
def _pixel_positions(size: int) -> np.ndarray:
    line = np.arange(size, dtype=np.float32)
    return np.dstack(np.meshgrid(line, line))


def values_at(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The values (n, channels) of a field (grid, grid, channels) at (n, 2) points."""
    grid = len(field)
    columns, by_column = _spline(points[:, 0], grid)
    rows, by_row = _spline(points[:, 1], grid)
    cells = (rows[:, None] * grid + columns).reshape(16, -1).T
    weights = (by_row[:, None] * by_column).reshape(16, -1).T
    around = field.reshape(grid * grid, -1).take(cells, axis=0)
    return (weights[:, None] @ around)[:, 0]


def looked_up(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The values of a field or an image of any size, at float32 `points` (H, W, 2) of the frame."""
    return sampled(image, apply(scaling(len(image) / SIZE), points))


def displace(shape: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where (n, 2) points of the reference lie on a face. Any mouth's opening is left closed."""
    return points + values_at(shape, points)[:, :2]


def cells_for(box: Box, size: int, grid: int) -> Box:
    """The cells of a grid from which `dense` makes a `box` of a `size` x `size` image."""

    def cells(pixels: slice) -> slice:
        first, end, _ = pixels.indices(size)
        return slice(
            max(first * grid // size - SPLINE_REACH, 0), end * grid // size + 1 + SPLINE_REACH
        )

    return cells(box[0]), cells(box[1])


def inverted(shape: np.ndarray, cells: Box = EVERYWHERE) -> np.ndarray:
    """The shape that leads from a face back to the reference. `shape` must not fold.

    Beyond the `cells`, it is only a first guess.
    """
    grid = shape.shape[-2]
    cells_per_unit = np.float32(grid / SIZE)
    forward = _tall(shape) * cells_per_unit
    positions, lowest, highest = _places_in_a_stack(len(forward) // grid, grid, cells)
    back = _tall(shape[..., *cells, :]) * -cells_per_unit
    exact_rounds = 0
    for _ in range(MAX_INVERSION_ROUNDS):
        points = positions + back
        if len(forward) > grid:  # no shape may be looked up in its neighbour
            points = cv2.min(cv2.max(points, lowest), highest)
        miss = sampled(forward, points) + back
        back = cv2.scaleAdd(miss, -DAMPING, back)
        if cv2.norm(miss, cv2.NORM_INF) < REMAP_RESOLUTION:
            exact_rounds += 1
        if exact_rounds == 3:
            break
    inverse = -shape
    in_the_cells = inverse[..., *cells, :]
    in_the_cells[:] = back.reshape(in_the_cells.shape) / cells_per_unit
    return inverse


def _places_in_a_stack(count: int, grid: int, cells: Box) -> tuple[np.ndarray, ...]:
    """Where some `cells` of each shape lie in a `_tall` stack, and that shape's first and last."""
    positions = _pixel_positions(grid)[cells]
    first = np.zeros((count, *positions.shape), np.float32)
    first[..., 1] = grid * np.arange(count)[:, None, None]
    return _tall(first + positions), _tall(first), _tall(first + (grid - 1))


def _steps(shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How the displacement changes from each cell to the next across and down, as x + iy."""
    moves = np.ascontiguousarray(shape[..., :2], np.float32).view(np.complex64)[..., 0]
    return np.diff(moves, axis=-1), np.diff(moves, axis=-2)


def _areas(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    cell = SIZE / down.shape[-1]
    # Where a and b are two sides of a parallelogram, its area is the imaginary part of a* b.
    top_and_bottom, left_and_right = np.conj(across + cell), down + 1j * cell
    at_top_left = (top_and_bottom[..., :-1, :] * left_and_right[..., :-1]).imag
    at_bottom_right = (top_and_bottom[..., 1:, :] * left_and_right[..., 1:]).imag
    return np.minimum(at_top_left, at_bottom_right) / cell**2


def areas(shape: np.ndarray) -> np.ndarray:
    """The factor by which each grid cell's area changes. A fold is a negative one."""
    return _areas(*_steps(shape))


def _strained(shape: np.ndarray) -> np.ndarray:
    """The cells that are about to fold or tear."""
    across, down = _steps(shape)
    squared_strain = np.abs(across[..., 1:, :]) ** 2 + np.abs(down[..., 1:]) ** 2
    is_torn = squared_strain > (MAX_STRAIN * SIZE / shape.shape[-2]) ** 2
    return is_torn | (_areas(across, down) < MIN_AREA)


def unfolded(shape: np.ndarray) -> np.ndarray:
    """`shape`, smoothed just where it would fold or tear, and just as much as that takes."""
    sigma = 1.0
    strained = _strained(shape)
    if shape.ndim == 4 and strained.any():
        return np.array([unfolded(one) for one in shape])
    while strained.any():
        sigma += 1 / 8
        nearness = cv2.GaussianBlur(np.pad(strained, (0, 1)).astype(np.float32), (0, 0), sigma)
        share = np.minimum(nearness * 4 * sigma, 1)[..., None]
        shape = shape + share * (cv2.GaussianBlur(shape, (0, 0), sigma) - shape)
        strained = _strained(shape)
    return shape
