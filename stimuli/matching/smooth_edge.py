"""Tidying a face's edge, where the flow also follows ears, earrings, strands of hair and the neck.

Like the flow's prior, this uses nothing from other faces. Eyes, nose and mouth stay as they are.
"""

from functools import cache

import numpy as np

from facespace.stimuli.matching.outline import ANGLES, adult_radii, points_at
from facespace.stimuli.space import frame

# An outline is smoothed over about these angles, in degrees, at these heights. A jaw has real
# corners, but a bump beside the ear is the ear's, and a dent in the chin is a crease or a shadow.
HEIGHTS, SMOOTHED_OVER = (135, 175, 200, 215), (11.0, 7.0, 7.0, 13.0)
ON_ONE_SIDE = 13.0  # what the other side does not share is seldom the face's own
FOREHEAD_Y = 50  # above this the outline is cut off, not matched, so it tends to the reference's
FOREHEAD_PULL = 0.3  # how strongly, where the matched outline has a weight of 1

NECK_ANGLE = np.radians(40)  # from the chin, almost to where the neck's side meets the jaw
# The shares of the way that the chin goes to the mouth, and the jaw's points to even spacing.
CHIN_FOLLOWS_MOUTH, EVENNESS = 0.9, 0.8

# Between these shares of the outline's radius, a shape begins to follow a change of the outline.
BLEND_FROM, BLEND_TO = 0.7, 0.97
AT_THE_BROWS = 0.2  # they reach almost to the edge, so the blend begins this much further out
BROW_Y, BROW_HEIGHT = 80, 20


def with_smooth_edge(shape: np.ndarray) -> np.ndarray:
    """A photograph's shape, with an outline that has no lumps, and a cut-off forehead."""
    angles, radii = _polar(frame.displace(shape, _adult_outline()))
    sizes = radii / np.interp(angles, ANGLES, adult_radii(), period=2 * np.pi)
    at_each_angle = np.interp(ANGLES, angles, sizes, period=2 * np.pi)
    smooth = 1 + _smoother() @ (at_each_angle - 1)
    smooth_sizes = np.interp(angles, ANGLES, smooth, period=2 * np.pi)
    outwards = np.column_stack([np.sin(angles), -np.cos(angles)])
    return _with_outline_moved(shape, outwards * (radii * (smooth_sizes / sizes - 1))[:, None])


def with_even_chin(shape: np.ndarray) -> np.ndarray:
    """A shape whose chin lies under its mouth, with the jaw spread evenly on either side.

    Between the sides of the neck, nothing marks a place along the jaw, so the flow slides there
    with the neck. The outline stays where it is.
    """
    from_the_chin = np.where(ANGLES < 0, ANGLES + np.pi, ANGLES - np.pi)
    rows = np.argsort(from_the_chin)
    rows = rows[np.abs(from_the_chin[rows]) <= NECK_ANGLE]  # from the image's right to its left
    in_reference = _adult_outline()[rows]
    jaw = frame.displace(shape, in_reference)
    lengths, reference_lengths = _lengths_along(jaw), _lengths_along(in_reference)

    middle = len(rows) // 2
    mouth_x = frame.displace(shape, frame.MOUTH_CORNERS)[:, 0].mean()
    chin = lengths[middle] + CHIN_FOLLOWS_MOUTH * (jaw[middle, 0] - mouth_x)
    even = np.interp(reference_lengths, reference_lengths[[0, middle, -1]], [0, chin, lengths[-1]])
    even = lengths + EVENNESS * (even - lengths)
    moves = np.zeros((len(ANGLES), 2))
    moves[rows] = np.column_stack([np.interp(even, lengths, x_or_y) for x_or_y in jaw.T]) - jaw
    return _with_outline_moved(shape, moves)


def nearness_to_the_edge() -> np.ndarray:
    """For each cell of the grid: 0 on the inner face, rising to 1 at its edge and beyond."""
    return _cells()[1].astype(np.float32)


@cache
def _adult_outline() -> np.ndarray:
    return points_at(adult_radii())


def _lengths_along(points: np.ndarray) -> np.ndarray:
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return np.concatenate([[0], np.cumsum(steps)])


def _polar(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angles and radii of `points` (..., 2) about the face's centre, as an outline has them."""
    x, y = np.moveaxis(points - frame.FACE_CENTRE, -1, 0)
    return np.arctan2(x, -y), np.hypot(x, y)


def _with_outline_moved(shape: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """A shape in which the outline has made these `moves` (angles, 2), and what is near follows."""
    angles, shares = _cells()
    x, y = (np.interp(angles, ANGLES, x_or_y, period=2 * np.pi) for x_or_y in moves.T)
    return shape + np.dstack([shares * x, shares * y]).astype(np.float32)


@cache
def _cells() -> tuple[np.ndarray, np.ndarray]:
    """Each cell's angle, and how far it follows the outline there."""
    cells = frame.centres(frame.GRID)
    angles, radii = _polar(cells)
    radii /= np.interp(angles, ANGLES, adult_radii(), period=2 * np.pi)
    start = BLEND_FROM + AT_THE_BROWS * np.exp(-(((cells[..., 1] - BROW_Y) / BROW_HEIGHT) ** 2))
    shares = np.clip((radii - start) / (BLEND_TO - start), 0, 1)
    return angles, shares * shares * (3 - 2 * shares)  # with no corner at either end


@cache
def _smoother() -> np.ndarray:
    """The matrix of a smoothing spline, for values at the ANGLES that are 0 for the reference."""
    heights = _adult_outline()[:, 1]
    same = np.eye(len(ANGLES))
    mirror = np.roll(same[::-1], 1, axis=0)
    bends = np.roll(same, 1, axis=0) - 2 * same + np.roll(same, -1, axis=0)
    trust = np.interp(heights, [FOREHEAD_Y, frame.BROWS_Y], [0, 1])
    pull = FOREHEAD_PULL * (1 - trust)

    def spline(widths_deg: np.ndarray) -> np.ndarray:
        stiffness = (widths_deg * len(ANGLES) / 360) ** 4
        return np.linalg.solve(
            np.diag(trust + pull) + (bends.T * stiffness) @ bends, np.diag(trust)
        )

    on_both_sides = spline(np.interp(heights, HEIGHTS, SMOOTHED_OVER))
    on_one_side = spline(np.full(len(ANGLES), ON_ONE_SIDE))
    return on_both_sides @ (same + mirror) / 2 + on_one_side @ (same - mirror) / 2
