"""Matching faces whose mouths are open.

Teeth have no partner in a closed mouth, so flow cannot match them. Each open mouth is closed in its
photograph before the flow, and the opening is put back afterwards, as the shape's parting.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import OpenMouth, Placed
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.memory import Memory
from facespace.stimuli.matching.mouth import find_opening
from facespace.stimuli.matching.mouth_view import MouthView
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.opening import (
    UPPER_SHARE,
    Mouth,
    Sides,
    closing_line,
    heights_at,
    only_parted,
    parting_field,
)

# Lengths are in units of the face's frame.
SEAM_WIDTH, SEAM_DARKNESS = 0.9, 0.5  # of the shadow between closed lips
SHADOW_ABOVE, SHADOW_BELOW, SHADOW_BEYOND_CORNERS = 0.5, 0.3, 2.0  # of an opening
ACROSS_THE_FRAME = np.arange(frame.SIZE, dtype=np.float32)
LINE_DEGREE = 4  # enough for a lip's bow
SNAP_REACH = 5.0  # how far from the lips a shape is bent so that they meet on the reference's line


def with_closed_mouths(
    starts: Sequence[Placed], matched: Sequence[Placed], named_points: np.ndarray, memory: Memory
) -> list[Placed] | None:
    """The `starts`, with the mouths closed that are open once `matched`. None if there are none."""
    pupil_distance = math.dist(*named_points[:2])
    unit = pupil_distance / frame.PUPIL_DISTANCE
    views = (MouthView.of(face.match, named_points) for face in matched)
    openings = [memory.result_of(_shadowed_opening, view, unit) for view in views]
    if not any(edges.size for edges in openings):
        return None

    def closed(row: int) -> Placed:
        start, match, edges = starts[row], matched[row].match, openings[row]
        if edges.size == 0:
            return start
        parting = parting_field(edges, pupil_distance, frame.GRID)
        patch = _closed_patch(match, closing_line(edges), parting)
        mouth = OpenMouth(frame.apply(match.placement, edges), match.patch)
        face = replace(start, match=replace(match, patch=patch), open_mouth=mouth)
        marks = None if match.marks is None else with_lips_closed(face, match.marks, pupil_distance)
        return replace(face, match=Match(patch, match.placement, start.match.shape, marks))

    return parallel_map(closed, range(len(starts)))


def _shadowed_opening(view: MouthView, unit: float) -> np.ndarray:
    """The edges (2, n, 2) of any opening and the shadow around it, which closed lips have too."""
    lips = find_opening(view)
    if lips is None:
        return np.empty((2, 0, 2))
    from_the_middle = np.linspace(-1, 1, len(lips.x))
    x = lips.x + SHADOW_BEYOND_CORNERS * unit * from_the_middle
    depth = unit * np.sqrt(1 - from_the_middle**2)
    upper, lower = lips.upper - SHADOW_ABOVE * depth, lips.lower + SHADOW_BELOW * depth
    return np.array([np.column_stack([x, upper]), np.column_stack([x, lower])])


def with_lips_closed(face: Placed, points: np.ndarray, pupil_distance: float) -> np.ndarray:
    """Where (n, 2) points of a photograph lie once its mouth is closed."""
    if face.open_mouth is None:
        return points
    edges, placement = face.opening, face.match.placement
    parting = parting_field(edges, pupil_distance, frame.GRID)
    sides = Sides.of(only_parted(parting), closing_line(edges))
    closed, _ = sides.closed(frame.apply(np.linalg.inv(placement), points))
    return frame.apply(placement, closed)


def _closed_patch(match: Match, line: np.ndarray, parting: np.ndarray) -> Patch:
    patch = match.patch
    height, width = patch.pixels.shape[:2]
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    to_patch = np.linalg.solve(patch.origin, match.placement)
    points = frame.apply(np.linalg.inv(to_patch), pixels)
    below = points[..., 1] - heights_at(line, points[..., 0])
    parted = frame.looked_up(parting, points)
    points[..., 1] += np.where(below > 0, 1 - UPPER_SHARE, -UPPER_SHARE) * parted
    closed = frame.sampled(patch.pixels, frame.apply(to_patch, points), cv2.INTER_CUBIC)
    seam = np.exp(-((below / SEAM_WIDTH) ** 2) / 2) * np.minimum(parted / SEAM_WIDTH, 1)
    return replace(patch, pixels=as_bytes(closed * (1 - SEAM_DARKNESS * seam[..., None])))


def reference_mouth(faces: Sequence[Placed], pupil_distance: float) -> Mouth | None:
    """The mouth of a matched set's reference, if any face has its own open."""
    open_faces = [face for face in faces if face.open_mouth]
    if not open_faces:
        return None
    lines = [_line_in_reference(face) for face in open_faces]
    x, y = np.concatenate(lines).T
    left, right = np.median([line[[0, -1], 0] for line in lines], axis=0)
    between_the_corners = np.polynomial.Polynomial.fit(x, y, LINE_DEGREE)
    heights = between_the_corners(np.clip(ACROSS_THE_FRAME, left, right))
    line = np.column_stack([ACROSS_THE_FRAME, heights])
    widest = np.max([_parting(face, pupil_distance) for face in open_faces], axis=0)
    return Mouth(line, widest)


def _line_in_reference(face: Placed) -> np.ndarray:
    return frame.displace(frame.inverted(face.match.shape), closing_line(face.opening))


def _parting(face: Placed, pupil_distance: float) -> np.ndarray:
    """How far each place of the reference is parted on this face."""
    shape = face.match.shape
    on_the_face = parting_field(face.opening, pupil_distance, frame.SIZE)
    return frame.looked_up(on_the_face, frame.centres(len(shape)) + shape)


def shape_with_opening(face: Placed, mouth: Mouth, pupil_distance: float) -> np.ndarray:
    """A matched face's shape, with its parting as a third channel."""
    shape = face.match.shape
    if face.open_mouth is None:
        return np.dstack([shape, np.zeros(shape.shape[:2], np.float32)])
    snapped = replace(face.match, shape=_snapped(face, mouth.line, pupil_distance))
    return np.dstack([snapped.shape, _parting(replace(face, match=snapped), pupil_distance)])


def _snapped(face: Placed, line: np.ndarray, pupil_distance: float) -> np.ndarray:
    """A face's shape, bent a little so that the reference's `line` lands where its lips meet."""
    shape = face.match.shape
    reach = SNAP_REACH * pupil_distance / frame.PUPIL_DISTANCE
    own_line = closing_line(face.opening)
    x, y = frame.displace(shape, line).T
    beyond_a_corner = np.maximum(own_line[0, 0] - x, x - own_line[-1, 0]).clip(min=0)
    misses = (heights_at(own_line, x) - y) * np.exp(-((beyond_a_corner / reach) ** 2))
    cell_x, cell_y = np.moveaxis(frame.centres(len(shape)), 2, 0)
    nearness = np.exp(-(((cell_y - heights_at(line, cell_x)) / reach) ** 2) / 2)
    downwards = np.interp(cell_x, line[:, 0], misses) * nearness
    return frame.unfolded(shape + np.dstack([np.zeros_like(downwards), downwards]).astype("f4"))
