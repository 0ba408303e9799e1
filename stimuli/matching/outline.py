"""Fitting the face's outline to a study's reference.

An outline is held as its radius, from the face's centre, at each of the ANGLES.
"""

import math

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.features import DIRECTION, LUMINANCE, features
from facespace.stimuli.matching.paths import best_path
from facespace.stimuli.matching.solver import MAX_MIRRORED
from facespace.stimuli.space import frame

# Half of an adult's outline, in pupil distances from between the pupils, from forehead to chin: a
# face 2.2 wide at the cheekbones, with its chin 1.85 below the eyes, cut off under the hairline.
HALF_X = np.array([0, 0.55, 0.9, 1.06, 1.09, 0.98, 0.74, 0.38, 0])
HALF_Y = np.array([-0.97, -0.85, -0.5, 0, 0.45, 1.06, 1.48, 1.76, 1.85])
ANGLES = np.linspace(-np.pi, np.pi, 180, endpoint=False)  # from the forehead, clockwise
REACH = 14  # how far from the adult's outline a study's may lie
OFFSETS = np.arange(-REACH, REACH + 0.5, 0.5)
BEND_COST = 0.04  # of a squared change of offset between two angles, against an edge's strength
NOISY_FACES = 16  # with so few, bends cost double: their average still has their ears and curls
# Where no hair lies behind the ears, their rims are stronger edges than the cheeks'. So the edge is
# first followed by a path that is too stiff to turn out to them, and then closely, near that path.
STIFFNESS, LEEWAY = 6, 4
INSET = 3.0  # keeps out the blur of the edge, and the error of its match
CHIN_Y = 190  # below this, the jaw casts a shadow
HAIR_Y = frame.BROWS_Y - 12  # above this, what is not skin is hair
MIN_SKIN_SHARE, MIN_SEEN_SHARE = 0.75, 0.9  # of the photographs, for a place inside the outline
MAX_SAMPLE = 32  # faces: enough to show the edge


def fit_outline(textures: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A smooth outline (n, 2) just inside the jaw, ears and hair of textures (n, SIZE, SIZE, 3).

    `seen` (SIZE, SIZE) is the share of the photographs that reach to each place.
    """
    adult = adult_radii()
    scores = _edge_scores(textures, adult)
    of_both_sides = (scores + _mirrored(scores)) / 2
    if len(textures) <= MAX_MIRRORED:  # the reference is then symmetric
        scores = of_both_sides
    bend_cost = BEND_COST * (1 + NOISY_FACES / len(textures))
    stiff_path = OFFSETS[best_path(of_both_sides, STIFFNESS * bend_cost)]
    scores[np.abs(OFFSETS - stiff_path[:, None]) > LEEWAY] = -np.inf
    radii = adult + OFFSETS[best_path(scores, bend_cost)]
    radii -= _retreat(radii, textures, seen)
    return points_at(_smoothed(_without_dents(radii), sigma=2.5) - INSET)


def _mirrored(values: np.ndarray) -> np.ndarray:
    """For values at the ANGLES, those on the face's other side."""
    return np.roll(values[::-1], 1, axis=0)


def _without_dents(radii: np.ndarray) -> np.ndarray:
    """The convex hull. A dent in the reference would be in every face of the set."""
    corners = cv2.convexHull(points_at(radii), returnPoints=False).ravel().astype(int)
    rays = frame.as_complex(points_at(radii) - frame.FACE_CENTRE)
    x, y = (
        np.interp(ANGLES, ANGLES[corners], x_or_y[corners], period=2 * np.pi)
        for x_or_y in (rays.real, rays.imag)
    )
    return np.hypot(x, y)


def _rays(radii: np.ndarray) -> np.ndarray:
    """The points (angles, n, 2) at `radii` (angles, n) from the centre."""
    directions = np.stack([np.sin(ANGLES), -np.cos(ANGLES)], axis=1)
    return (frame.FACE_CENTRE + radii[..., None] * directions[:, None]).astype(np.float32)


def points_at(radii: np.ndarray) -> np.ndarray:
    """The points (angles, 2) at one radius for each angle."""
    return _rays(radii[:, None])[:, 0]


def _smoothed(radii: np.ndarray, sigma: float) -> np.ndarray:
    """Values at the ANGLES, under a Gaussian that wraps around."""
    three_turns = cv2.GaussianBlur(np.tile(radii, (1, 3)), (0, 0), sigma)
    return three_turns.reshape(3, -1)[1]


def adult_radii() -> np.ndarray:
    """The outline of a typical adult."""
    x = HALF_X * frame.PUPIL_DISTANCE
    y = HALF_Y * frame.PUPIL_DISTANCE + frame.PUPILS_Y - frame.FACE_CENTRE[1]
    return _smoothed(np.interp(np.abs(ANGLES), np.arctan2(x, -y), np.hypot(x, y)), sigma=3)


def _edge_scores(textures: np.ndarray, adult: np.ndarray) -> np.ndarray:
    """How much each of the OFFSETS from the `adult` radii looks like the edge, at each angle."""
    sample = textures[:: math.ceil(len(textures) / MAX_SAMPLE)]
    mean = np.mean(parallel_map(features, list(sample)), axis=0)
    points = _rays(adult[:, None] + OFFSETS)
    along_rays = frame.sampled(mean, points)
    heights = points_at(adult)[:, 1]

    tangents = np.gradient(frame.as_complex(points_at(adult)))
    across = np.angle(tangents) + np.pi / 2
    doubled_directions = frame.as_complex(along_rays[..., DIRECTION])
    scores = (doubled_directions * np.exp(-2j * across)[:, None]).real
    # The chin's shadow ends in an edge as well, but one that grows lighter outwards.
    darkening = -np.gradient(frame.sampled(mean[..., LUMINANCE].copy(), points), axis=1)
    scores[heights > CHIN_Y] += 2 * darkening[heights > CHIN_Y]
    scores -= (OFFSETS / REACH) ** 2 / 2
    # Above the brows there is no edge to follow, so the outline stays near the adult's.
    scores[heights < frame.BROWS_Y] = -((OFFSETS - INSET) ** 2) / 500
    return scores


def _retreat(radii: np.ndarray, textures: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """How far to move in at each angle, to keep out hair and the edges of cropped photographs."""
    steps = np.linspace(0.78, 1, 45) * radii[:, None]
    points = _rays(steps)
    is_not_skin = frame.sampled(_skin_share(textures), points) < MIN_SKIN_SHARE
    is_hair = is_not_skin & (points[..., 1] < HAIR_Y)
    is_cropped = frame.sampled(seen, points) < MIN_SEEN_SHARE
    first_obstacle = np.where(is_hair | is_cropped, steps, np.inf).min(axis=1)
    retreat = np.maximum(radii - first_obstacle, 0)
    retreat = np.maximum(retreat, _mirrored(retreat))  # a parting is no asymmetry
    widened = np.max([np.roll(retreat, shift) for shift in range(-3, 4)], axis=0)
    return _smoothed(widened, sigma=6)


def _skin_share(textures: np.ndarray) -> np.ndarray:
    """The share of faces in which each place has about the colour of that face's cheeks."""
    log_colour = np.log(textures[:, 1::2, 1::2].astype(np.float32) + 20)  # at half the size
    cheeks = log_colour[:, 58:72, 40:88]
    log_colour -= np.median(cheeks, axis=(1, 2), keepdims=True)
    red, green, blue = np.moveaxis(log_colour, 3, 0)
    is_as_light = green > -0.45
    has_the_hue = np.abs(red - blue) < 0.22
    share = (is_as_light & has_the_hue).mean(axis=0, dtype=np.float32)
    return cv2.resize(share, (frame.SIZE, frame.SIZE))
