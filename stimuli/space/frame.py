"""The coordinate frame of all faces, and the geometry of placements and shapes.

Points are (x, y), with pixel centres at whole numbers. The frame is SIZE units wide, whatever the
size of the stimuli. A *placement* is a 3 x 3 matrix from the frame to a photograph's pixels. A
*shape* is (GRID, GRID, 2): how far each place of the reference moves to reach a face's own.
"""

from functools import cache

import cv2
import numpy as np

SIZE = 256
CENTRE = (SIZE - 1) / 2  # the frame's middle, in x and in y. Faces are symmetric about this x
GRID = 64  # shapes hold no detail finer than this, so a spline through the grid loses nothing
# The average face's pupils (left in the image first), and the middle of its mouth.
NAMED_POINTS = np.array([[93.5, 98], [161.5, 98], [CENTRE, 172]])
PUPIL_DISTANCE = 68
MIN_AREA = 0.2  # a patch of skin squeezed below this share of its area is about to fold
MAX_STRAIN = 1.5  # steeper displacements smear the skin, and defeat `inverted`


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The shift, turn and scaling that takes (n, 2) points nearest to others, as a matrix."""
    turn, shift = np.polyfit(source @ [1, 1j], target @ [1, 1j], 1)
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
    )


def scaling(factor: float, x: float = 0, y: float = 0) -> np.ndarray:
    """From an image's pixels to those of one `factor` times as fine, in which it starts at x, y."""
    half = (factor - 1) / 2
    return np.array([[factor, 0, x + half], [0, factor, y + half], [0, 0, 1]])


def zoom(factor: float, about: np.ndarray) -> np.ndarray:
    """The matrix that enlarges about a point."""
    return similarity(about + np.eye(2), about + factor * np.eye(2))


def scale_of(matrix: np.ndarray) -> float:
    return float(np.hypot(*matrix[:2, 0]))


def apply(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` (..., 2) moved by a matrix."""
    return cv2.transform(points.reshape(1, -1, 2), matrix[:2]).reshape(points.shape)


@cache
def centres(size: int) -> np.ndarray:
    """Where the pixels of a `size` x `size` image lie in the frame, as (size, size, 2)."""
    line = (np.arange(size, dtype=np.float32) + 0.5) * (SIZE / size) - 0.5
    return np.dstack(np.meshgrid(line, line))


def _spline(positions: np.ndarray) -> np.ndarray:
    """Catmull-Rom weights (n, GRID) of the grid lines. OpenCV's cubic would ripple on a ramp."""
    at = np.clip((positions + 0.5) * GRID / SIZE - 0.5, 0, GRID - 1)
    d = np.abs(at[:, None] - np.arange(GRID))
    weights = np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)
    weights[d >= 2] = 0
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _upsampling(size: int) -> tuple[np.ndarray, np.ndarray]:
    rows = _spline(centres(size)[0, :, 0])
    return rows, np.kron(rows.T, np.eye(2, dtype=np.float32))


def dense(shape: np.ndarray, size: int) -> np.ndarray:
    """The displacement of each pixel of a `size` x `size` image, in frame units."""
    rows, columns = _upsampling(size)
    return (rows @ (shape.reshape(GRID, -1) @ columns)).reshape(size, size, 2)


def pixel_map(shape: np.ndarray, size: int) -> np.ndarray:
    """Where each pixel of a `size` x `size` image moves to, in those pixels, for `cv2.remap`."""
    return dense(shape * np.float32(size / SIZE), size) + _indices(size)


@cache
def _indices(size: int) -> np.ndarray:
    return np.ascontiguousarray(np.indices((size, size), np.float32).T)


def displace(shape: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where (n, 2) points of the reference lie on a face."""
    rows = (_spline(points[:, 1]) @ shape.reshape(GRID, -1)).reshape(-1, GRID, 2)
    return points + np.einsum("ng,ngc->nc", _spline(points[:, 0]), rows)


def inverted(shape: np.ndarray) -> np.ndarray:
    """The shape that leads from a face back to the reference. `shape` must not fold."""
    step = np.float32(GRID / SIZE)
    forward, back = shape * step, -shape * step
    close = 0
    for _ in range(30):  # a damped fixed point, which holds for any stretch that `unfolded` leaves
        there = cv2.remap(forward, _indices(GRID) + back, None, 1, borderMode=cv2.BORDER_REPLICATE)
        miss = there + back
        back = cv2.scaleAdd(miss, -0.75, back)
        close += cv2.norm(miss, cv2.NORM_INF) < 1 / 32  # the resolution of `remap`
        if close == 3:
            break
    return back / step


def areas(shape: np.ndarray) -> np.ndarray:
    """The factor by which each grid cell's area changes. A fold is a negative one."""
    moved = centres(GRID) + shape
    across, down = np.diff(moved, axis=1), np.diff(moved, axis=0)
    corners = [
        a[..., 0] * d[..., 1] - a[..., 1] * d[..., 0]
        for a, d in ((across[:-1], down[:, :-1]), (across[1:], down[:, 1:]))
    ]
    return np.minimum(*corners) * (GRID / SIZE) ** 2


def _strained(shape: np.ndarray) -> np.ndarray:
    across, down = np.diff(shape, axis=1)[1:], np.diff(shape, axis=0)[:, 1:]
    squares = across * across + down * down
    strain = squares[..., 0] + squares[..., 1]
    return (areas(shape) < MIN_AREA) | (strain > (MAX_STRAIN * SIZE / GRID) ** 2)


def unfolded(shape: np.ndarray) -> np.ndarray:
    """`shape`, smoothed just where it would fold or tear, and just as much as that takes."""
    rounds = 0
    while (tight := _strained(shape)).any():
        rounds += 1
        sigma = 1 + rounds / 8
        near = cv2.GaussianBlur(np.pad(tight, (0, 1)).astype(np.float32), (0, 0), sigma)
        share = np.minimum(near * 4 * sigma, 1)[..., None]
        shape = shape + share * (cv2.GaussianBlur(shape, (0, 0), sigma) - shape)
    return shape
