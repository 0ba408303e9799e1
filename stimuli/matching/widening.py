"""From a match of the face to one of the whole head, in the wide frame.

The flow's field is kept where it had evidence: on the face, ears and hairline. The top of the hair
is matched by its silhouette. Everything else follows as a thin plate would bend, so that hair moves
with the head and is not drawn into streaks.
"""

from functools import cached_property

import cv2
import numpy as np
import scipy  # whose parts are slow to load, and load only when a whole head needs them

from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.regions import bordered_head_region
from facespace.stimuli.space import frame, heads

PLATE_GRID = 64  # the plate is smooth, so a coarse grid holds it
FACE_WEIGHT, CROWN_WEIGHT, EDGE_WEIGHT = 30.0, 1.0, 1.0  # each against the plate's stiffness
TENSION = 0.05  # without it, a slope at the face's edge would go on to the frame's

BETWEEN_PUPILS = np.array([frame.CENTRE, heads.PUPILS_Y])
CROWN_ANGLES = np.radians(np.arange(-80, 81, 4))  # from straight up
FULL_WEIGHT_ANGLE = np.radians(55)  # further down, the silhouette may be an ear's or long hair's
RADII = np.arange(0, heads.PUPILS_Y, 0.5)
CROWN_SMOOTHING = 2.0  # in angles: curls and strands are no shape
MAX_CROWN_SHIFT = 14.0  # in the wide frame. Higher hair than this stays high in the texture


def crown_of(coverage: np.ndarray) -> np.ndarray:
    """How far a head reaches at each of the CROWN_ANGLES, given its coverage from 0 to 1."""
    rays = BETWEEN_PUPILS + RADII[:, None, None] * _directions()
    along_rays = frame.looked_up(coverage.astype(np.float32), rays.astype(np.float32))
    radii = along_rays.sum(axis=0, keepdims=True) * (RADII[1] - RADII[0])
    return cv2.GaussianBlur(radii, (0, 0), CROWN_SMOOTHING)[0]


def _directions() -> np.ndarray:
    return np.column_stack([np.sin(CROWN_ANGLES), -np.cos(CROWN_ANGLES)])


def wide_placement(match: Match) -> np.ndarray:
    return match.placement @ heads.TO_FACE_FRAME


class Widener:
    """Extends shapes beyond the region that the flow matched, to a reference's `crown`."""

    def __init__(self, crown: np.ndarray) -> None:
        self._crown_points = BETWEEN_PUPILS + crown[:, None] * _directions()
        self._crown = crown
        self._trust = bordered_head_region() ** 2
        self._face_weights = FACE_WEIGHT * heads.widened_image(self._trust, PLATE_GRID).ravel()
        fading = np.interp(np.abs(CROWN_ANGLES), [FULL_WEIGHT_ANGLE, CROWN_ANGLES[-1]], [1, 0])
        self._crown_weights = CROWN_WEIGHT * fading**2
        each_cell = np.eye(PLATE_GRID**2, dtype=np.float32).reshape(PLATE_GRID, PLATE_GRID, -1)
        self._at_crown = scipy.sparse.csr_array(frame.values_at(each_cell, self._crown_points))

    @cached_property
    def _plate(self) -> "scipy.sparse.linalg.SuperLU":
        """The normal equations, which are the same for every face."""
        sparse = scipy.sparse
        step = sparse.eye_array(PLATE_GRID - 1, PLATE_GRID, k=1)
        step = step - sparse.eye_array(PLATE_GRID - 1, PLATE_GRID)
        laplacian = sparse.kronsum(step.T @ step, step.T @ step)
        is_still = frame.centres(PLATE_GRID)[..., 1] > heads.COLLAR_Y
        is_still[0] = is_still[:, 0] = is_still[:, -1] = True
        held = sparse.diags_array(self._face_weights + EDGE_WEIGHT * is_still.ravel())
        crown = self._at_crown.T @ sparse.diags_array(self._crown_weights) @ self._at_crown
        bending = laplacian @ laplacian + TENSION * laplacian
        return sparse.linalg.splu(sparse.csc_array(bending + held + crown))

    def widened(self, shape: np.ndarray, crown: np.ndarray) -> np.ndarray:
        """The whole head's shape (heads.GRID, heads.GRID, 2), given its face's and its `crown`."""
        flow = frame.dense(shape, frame.SIZE) * np.float32(heads.SCALE)
        coarse = heads.widened_image(flow, PLATE_GRID).reshape(-1, 2)
        shifts = MAX_CROWN_SHIFT * np.tanh((crown - self._crown) / MAX_CROWN_SHIFT)
        pull = self._crown_weights[:, None] * shifts[:, None] * _directions()
        plate = self._plate.solve(self._face_weights[:, None] * coarse + self._at_crown.T @ pull)
        plate = frame.dense(plate.reshape(PLATE_GRID, PLATE_GRID, 2).astype("f4"), heads.GRID)
        trust = heads.widened_image(self._trust, heads.GRID)[..., None]
        return frame.unfolded(plate + trust * (heads.widened_image(flow, heads.GRID) - plate))
