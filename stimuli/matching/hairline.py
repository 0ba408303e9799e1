"""Finding a hairline, and moving a shape's forehead to it.

Flow cannot do this: hair has every colour, lies up to a third of the forehead's height from the
average's, and hangs over the line that is wanted. So skin is told from hair by each photograph's
own colours, along rays from between the ears.
"""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import scipy  # whose parts are slow to load, and load only when a whole head needs them

from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.paths import best_path
from facespace.stimuli.space import frame

# The reference's hairline is an arch that stands on the tops of its ears. Places near it are given
# by an angle from the vertical, and a radius that is 1 on the arch.
EARS_Y, HALF_WIDTH, TOP_Y = 104, 75.5, 16
EARS = np.array([[frame.CENTRE - HALF_WIDTH, EARS_Y], [frame.CENTRE + HALF_WIDTH, EARS_Y]])
SQUARENESS = 2.3  # the arch's exponent: 2 would be an ellipse
ANGLES = np.radians(np.arange(-90, 91, 4))
RADII = np.arange(0.3, 1.45, 0.0125)
# Visible skin typically reaches furthest at the forehead's corners, and least at the temples.
TYPICAL_RADII = np.interp(np.abs(ANGLES), np.radians([0, 20, 40, 60]), [0.99, 1.04, 1.04, 0.95])

HEADROOM = 32  # a high forehead ends above the frame, so the view is raised by this much
SURELY_SKIN, MOSTLY_HAIR = RADII < 0.8, (RADII > 1.12) & (RADII < 1.25)
BROWS_Y, BROWS_X, EYES_Y = 62, (10, 64), 90  # brows and eyes are neither
CHEEKS = np.ix_(np.r_[112:135:3] + HEADROOM, np.r_[72:110:3, 146:184:3])
# The least spread of log brightness, redness, yellowness and roughness, in skin or in hair.
LEAST_SD = np.array([0.1, 0.03, 0.03, 0.15])
DEGREES_OF_FREEDOM = 4  # heavy tails, for highlights and shadows
NEITHER = 2.0  # the log density of what is unlike both, such as a wall
STRAY_COST, BEND_COST = 12.8, 0.02  # of a squared distance from the arch, and of a squared step

HIGHER_SIDE = 0.9  # hair that is lower on one side mostly hangs over the forehead there
LOCK_WIDTH, SMOOTHING = 5, 1.5  # in ANGLES: a narrower dip is a lock of hair
FRINGE = 0.14  # a line further than this below the typical one is ever more surely a fringe
TRUST_IN_EARS = 0.7  # their departure from the typical height is partly error
# A forehead is higher above raised brows and in a longer face, by this share of either.
FOLLOWING = 1 / 3
BROWS, NOSE = np.array([[90, 78], [165, 78]]), np.array([[frame.CENTRE, frame.NOSE_Y + 5]])

# The forehead begins to follow the hairline just above the brows.
BROW_ANGLES, BROW_RADII = np.radians([0, 30, 65, 90]), [0.46, 0.57, 0.84, 0.87]
MIN_MARKS, MARKED_WITHIN = 5, 0.12  # a template has a hairline if this many lie this near the arch


def with_hairline(match: Match, marks: np.ndarray) -> Match:
    """A match in which the reference's hairline lands on the face's own.

    `marks` (n, 2) are where the points of the face's template, if any, lie in the reference.
    """
    mark_angles, mark_radii = polar(marks)
    on_the_hairline = (np.abs(mark_radii - 1) < MARKED_WITHIN) & (np.abs(mark_angles) < np.pi / 2)
    if on_the_hairline.sum() >= MIN_MARKS:
        moves = (match.marks_in_frame() - frame.displace(match.shape, marks))[on_the_hairline]
        angles = np.append(mark_angles[on_the_hairline], [-np.pi / 2, np.pi / 2])
        moves = np.vstack([moves, np.zeros((2, 2))])  # the ears stay
    else:
        angles, moves = ANGLES, _moves_to_the_hairline(match)
    cell_angles, shares = _cells()
    order = np.argsort(angles)
    x, y = (np.interp(cell_angles, angles[order], x_or_y[order]) for x_or_y in moves.T)
    return replace(match, shape=match.shape + np.dstack([shares * x, shares * y]).astype("f4"))


def _moves_to_the_hairline(match: Match) -> np.ndarray:
    """How far each point of the arch is from its place on the face, as (angles, 2)."""
    ears, top_y = _expected_arch(match)
    radii = 1 + _beyond_the_typical(_end_of_the_skin(match, ears, top_y))
    arch = _arch(EARS, TOP_Y, np.ones((len(ANGLES), 1)))[:, 0]
    hairline = _spaced_like(arch, _arch(ears, top_y, radii[:, None])[:, 0])
    moves = hairline - frame.displace(match.shape, arch)
    return scipy.ndimage.gaussian_filter1d(moves, SMOOTHING, axis=0)


def _expected_arch(match: Match) -> tuple[np.ndarray, float]:
    """Where a face's hairline would stand, and how high it would reach, by its other parts."""
    ears = frame.displace(match.shape, EARS)
    brows_drop = frame.values_at(match.shape, BROWS)[:, 1].mean()
    lengthening = frame.values_at(match.shape, NOSE)[0, 1] - brows_drop
    ears[:, 1] = EARS_Y + TRUST_IN_EARS * (ears[:, 1] - EARS_Y) - FOLLOWING * lengthening
    return ears, TOP_Y + FOLLOWING * (brows_drop - lengthening)


def polar(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angles and radii of `points` (..., 2) of the reference."""
    x, y = np.moveaxis(points, -1, 0)
    across, up = (x - frame.CENTRE) / HALF_WIDTH, (EARS_Y - y) / (EARS_Y - TOP_Y)
    return np.arctan2(across, up), np.linalg.norm([across, up], SQUARENESS, axis=0)


def _arch(ears: np.ndarray, top_y: float, radii: np.ndarray) -> np.ndarray:
    """The points (angles, n, 2) at `radii` (angles, n), over a face's two `ears`."""
    middle = ears.mean(axis=0)
    axes = np.array([ears[1] - middle, [frame.CENTRE, top_y] - middle])
    directions = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])
    directions /= np.linalg.norm(directions, SQUARENESS, axis=1, keepdims=True)
    return (middle + radii[..., None] * (directions @ axes)[:, None]).astype(np.float32)


def _looks(match: Match) -> np.ndarray:
    """The log brightness, redness, yellowness and roughness of the raised view, (SIZE, SIZE, 4)."""
    view = match.patch.sample(match.placement @ frame.shift(0, -HEADROOM), frame.SIZE)
    red, green, blue = cv2.split(np.log(view + np.float32(15)))
    brightness = (red + 2 * green + blue) / 4
    detail = np.abs(brightness - cv2.GaussianBlur(brightness, (0, 0), 1))
    roughness = np.log(cv2.GaussianBlur(detail, (0, 0), 1.2) + 0.004)
    colours = cv2.GaussianBlur(cv2.merge([brightness, red - green, green - blue]), (0, 0), 0.9)
    return np.dstack([colours, roughness])


def _log_density(looks: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Of `looks` (..., 4), in a t distribution that is fitted to a `sample`, less a constant."""
    covariance = np.cov(sample.T) + np.diag(LEAST_SD**2)
    differences = looks - sample.mean(axis=0)
    distances = np.vecdot(differences @ np.linalg.inv(covariance), differences)
    falling = (DEGREES_OF_FREEDOM + len(LEAST_SD)) * np.log1p(distances / DEGREES_OF_FREEDOM)
    return -(falling + np.linalg.slogdet(covariance).logabsdet) / 2


def _end_of_the_skin(match: Match, ears: np.ndarray, top_y: float) -> np.ndarray:
    """The radius at each of the ANGLES at which the forehead's skin gives way to something else."""
    looks = _looks(match)
    points = _arch(ears, top_y, RADII[None])
    along_rays = frame.sampled(looks, points + np.array([0, HEADROOM], np.float32))
    from_the_middle, y = np.abs(points[..., 0] - frame.CENTRE), points[..., 1]
    is_brow = (y > BROWS_Y) & (from_the_middle > BROWS_X[0]) & (from_the_middle < BROWS_X[1])
    counts = ~is_brow & (y < EYES_Y)
    counts[len(ANGLES) // 2] = True  # whatever the ears' places, neither sample may be empty

    skin = np.vstack([along_rays[counts & SURELY_SKIN], *looks[CHEEKS]])
    hair = along_rays[counts & MOSTLY_HAIR]
    as_not_skin = np.logaddexp(_log_density(along_rays, hair), NEITHER)
    chance_of_skin = scipy.special.expit(_log_density(along_rays, skin) - as_not_skin)
    scores = np.cumsum(counts * (chance_of_skin - 0.5), axis=1) - STRAY_COST * (RADII - 1) ** 2
    return RADII[best_path(scores, BEND_COST)]


def _beyond_the_typical(radii: np.ndarray) -> np.ndarray:
    """How far out the hair's roots are, given where the visible skin ends."""
    beyond = radii - TYPICAL_RADII
    beyond += HIGHER_SIDE * (np.maximum(beyond, beyond[::-1]) - beyond)
    beyond = scipy.ndimage.grey_closing(beyond, LOCK_WIDTH)
    beyond /= 1 + (np.minimum(beyond, 0) / FRINGE) ** 2
    above_the_ears = np.interp(np.abs(ANGLES), np.radians([70, 90]), [1, 0])
    return above_the_ears * beyond


def _spaced_like(model: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Points on a `curve`, at the same shares of its length as those of a `model`."""

    def shares(points: np.ndarray) -> np.ndarray:
        lengths = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
        return lengths / lengths[-1]

    return np.column_stack([np.interp(shares(model), shares(curve), x_or_y) for x_or_y in curve.T])


@cache
def _cells() -> tuple[np.ndarray, np.ndarray]:
    """Each cell's angle, and how far it follows the hairline: not at all on brows and ears."""
    cells = frame.centres(frame.GRID)
    angles, radii = polar(cells)
    above_the_brows = np.interp(np.abs(angles), BROW_ANGLES, BROW_RADII)
    shares = np.clip((radii - above_the_brows) / (1 - above_the_brows), 0, 1)
    shares *= np.interp(cells[..., 1], [EARS_Y - 8, EARS_Y + 4], [1, 0])
    return angles, cv2.GaussianBlur(shares, (0, 0), 0.7)
