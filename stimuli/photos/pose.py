"""Placing a face that has been roughly found: the turn, size and shift that fit it best."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import cv2
import numpy as np

from facespace.stimuli.matching.features import CHANNELS, features
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.space import frame

SEARCH_SIZE = 64  # the frame is searched at this many pixels across
ROLLS_DEG = range(-18, 19, 6)
SCALES = 1.09 ** np.arange(-2, 3)
SHIFTS = list(product(range(-4, 5), repeat=2))  # x and y, in those pixels
ROWS, COLUMNS = slice(12, 54), slice(14, 50)  # brows to lips, with room to turn
INNER_FACE_RADII = (66, 76)  # of the ellipse that is compared, in the frame
NEAR_THE_LIMIT = 0.15  # a change of log size, or a turn in radians, that a better fit may exceed


@dataclass(frozen=True)
class _Poses:
    """The starting face at each turn and size. Each array has a row for each of the `changes`."""

    changes: list[np.ndarray]
    weighted_features: np.ndarray
    weights: np.ndarray


@cache
def _poses() -> _Poses:
    changes, weighted_features, weights = [], [], []
    for roll_deg, scale in product(ROLLS_DEG, SCALES):
        change = frame.rotation(roll_deg, about=(frame.CENTRE, frame.CENTRE), scale=scale)
        upright = frame.apply(np.linalg.inv(change), frame.centres(SEARCH_SIZE))[ROWS, COLUMNS]
        radius = frame.elliptic_radius(upright, frame.FACE_CENTRE, INNER_FACE_RADII)
        weight = np.clip(5 * (1 - radius), 0, 1)[..., None]
        expected = features(starting_face(SEARCH_SIZE, change))[ROWS, COLUMNS]
        expected /= np.sqrt((weight * expected**2).sum())
        changes.append(change)
        weighted_features.append((weight * expected).ravel())
        weights.append(weight.ravel())
    return _Poses(changes, np.array(weighted_features), np.array(weights))


def refined(patch: Patch, rough: np.ndarray) -> tuple[np.ndarray, float]:
    """The placement near `rough` that is most like the starting face, and that correlation."""
    placement, likeness = _best_nearby(patch, rough)
    change = np.linalg.solve(rough, placement)
    size_and_turn = complex(change[0, 0], change[1, 0])
    if abs(np.log(size_and_turn)) > NEAR_THE_LIMIT:
        return _best_nearby(patch, placement)
    return placement, likeness


def _best_nearby(patch: Patch, placement: np.ndarray) -> tuple[np.ndarray, float]:
    poses = _poses()
    seen = features(patch.sample(placement, SEARCH_SIZE))
    energy = cv2.transform(seen * seen, np.ones((1, CHANNELS)))
    products = _at_each_shift(seen) @ poses.weighted_features.T
    energies = _at_each_shift(energy) @ poses.weights.T
    correlations = products / np.sqrt(energies + 1e-3)
    shift, pose = np.unravel_index(correlations.argmax(), correlations.shape)
    x, y = np.multiply(SHIFTS[shift], frame.SIZE / SEARCH_SIZE)
    return placement @ frame.shift(x, y) @ poses.changes[pose], float(correlations[shift, pose])


def _at_each_shift(image: np.ndarray) -> np.ndarray:
    """The compared part of an image, as one row for each of the SHIFTS."""
    windows = [
        image[ROWS.start + y : ROWS.stop + y, COLUMNS.start + x : COLUMNS.stop + x]
        for x, y in SHIFTS
    ]
    return np.array(windows).reshape(len(SHIFTS), -1)
