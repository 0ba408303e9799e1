"""The corners of a mouth, open or closed: where its shadow ends. Lengths are in frame units."""

import cv2
import numpy as np

from facespace.stimuli.matching.mouth_view import ROWS_PER_UNIT, MouthView, X, Y, blurred

# Where corners are expected in a MouthView, and how far one is above the other, as (mean, SD).
USUAL_X, USUAL_Y, USUAL_TILT = (30, 7), (-2, 10), (0, 3)
SHADOW_HEIGHT = 6  # a corner's shadow is no taller than this, and a moustache is
PLAIN_DARKNESS = 0.2  # how much it counts that a place is dark, beside that it is a thin shadow
FADE = 4  # the shadow fades into the cheek within this distance
CLEAR_HEIGHT, CLEAR_WIDTH = 8, 9  # beyond that is no shadow, as there is beyond a gap in the teeth
FAINTEST = 0.01  # in log brightness: any less is noise


def find_corners(view: MouthView) -> tuple[np.ndarray, np.ndarray]:
    """The left and the right (x, y)."""
    shade = -blurred(view.fine_brightness, across=1.2, down=0.8)
    thin_shade = cv2.morphologyEx(shade, cv2.MORPH_TOPHAT, _box(SHADOW_HEIGHT, width=1))
    shadow = PLAIN_DARKNESS * shade + (1 - PLAIN_DARKNESS) * thin_shade
    shadow_nearby = cv2.dilate(shadow, _box(CLEAR_HEIGHT, CLEAR_WIDTH))

    left_x, left_scores = _best_of_each_row(shadow, shadow_nearby, side=-1)
    right_x, right_scores = _best_of_each_row(shadow, shadow_nearby, side=1)
    pair_scores = left_scores[:, None] + right_scores - _surprise(Y[:, None] - Y, USUAL_TILT)
    left, right = np.unravel_index(pair_scores.argmax(), pair_scores.shape)
    return np.array([left_x[left], Y[left]]), np.array([right_x[right], Y[right]])


def _best_of_each_row(
    shadow: np.ndarray, shadow_nearby: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The x at which each row's shadow most clearly ends on one side, and its score."""
    shadow_beyond = np.roll(shadow_nearby, -side * (FADE + CLEAR_WIDTH // 2), axis=1)
    fading = np.maximum(shadow - shadow_beyond, FAINTEST)
    scores = np.log(fading) - _surprise(side * X, USUAL_X)
    return X[scores.argmax(axis=1)], scores.max(axis=1) - _surprise(Y, USUAL_Y)


def _box(height: int, width: int) -> np.ndarray:
    return np.ones((height * ROWS_PER_UNIT + 1, width), np.uint8)


def _surprise(values: np.ndarray, normal: tuple[float, float]) -> np.ndarray:
    mean, sd = normal
    return ((values - mean) / sd) ** 2 / 2
