"""A second opinion on the width of mouths, for sets with several expressions.

Along the lips, flow has little to go by, and it leaves a broad smile too narrow. The corners that
the mouth's own shadow shows are about as uncertain, but in another way, so the two meet.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.mouth_corners import find_corners
from facespace.stimuli.matching.mouth_view import MouthView
from facespace.stimuli.space import frame

# Lengths are in units of the face's frame.
SHADOWS_SHARE = 0.4
MAX_DISAGREEMENT = 3.0  # beyond this, a shadow is more likely a dimple or a moustache
SPREAD_PER_OPENING = 0.08  # lips that part also draw their flesh towards the corners
REACH_SIDEWAYS, REACH_UP_AND_DOWN = 25, 22


def with_mouths_at_their_width(
    faces: Sequence[Placed], named_points: np.ndarray, in_reference: np.ndarray | None = None
) -> tuple[list[Placed], np.ndarray]:
    """Matched faces, with each mouth's corners moved part of the way to where its shadow ends.

    The corners (2, 2) `in_reference` are returned too. If none are given, they are these faces'.
    """
    unit = math.dist(*named_points[:2]) / frame.PUPIL_DISTANCE
    corners = parallel_map(lambda face: _corners(face, named_points), faces)
    if in_reference is None:
        of_each_face = [
            frame.displace(frame.inverted(face.match.shape), found)
            for face, found in zip(faces, corners, strict=True)
        ]
        in_reference = np.asarray(np.median(of_each_face, axis=0))
    widening = _widening(in_reference, unit)

    results = []
    for face, found in zip(faces, corners, strict=True):
        left_miss, right_miss = (found - frame.displace(face.match.shape, in_reference))[:, 0]
        limit = MAX_DISAGREEMENT * unit
        outwards = SHADOWS_SHARE * limit * math.tanh((right_miss - left_miss) / 2 / limit)
        if face.open_mouth:
            outwards += SPREAD_PER_OPENING * np.ptp(face.opening[..., 1], axis=0).max()
        shape = frame.unfolded(face.match.shape + np.float32(outwards) * widening)
        results.append(replace(face, match=replace(face.match, shape=shape)))
    return results, in_reference


def _corners(face: Placed, named_points: np.ndarray) -> np.ndarray:
    if face.open_mouth:
        return face.opening[0, [0, -1]]
    view = MouthView.of(face.match, named_points)
    return frame.apply(view.to_frame, np.array(find_corners(view)))


def _widening(corners: np.ndarray, unit: float) -> np.ndarray:
    """The shape that moves both of the reference's `corners` outwards by 1."""
    (left, right), heights = corners.T
    x, y = np.moveaxis(frame.centres(frame.GRID), 2, 0)
    reach = REACH_SIDEWAYS * unit
    sideways = np.interp(x, [left - reach, left, right, right + reach], [0, -1, 1, 0])
    sideways *= np.exp(-(((y - heights.mean()) / (REACH_UP_AND_DOWN * unit)) ** 2) / 2)
    return np.dstack([sideways, np.zeros_like(sideways)]).astype(np.float32)
