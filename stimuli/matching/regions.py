"""How much each cell of the grid counts when photographs are matched."""

import cv2
import numpy as np

from facespace.stimuli.matching.hairline import polar
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized

# The ellipse that holds a face and its edge, and the height above which a fringe does not count.
FACE_CENTRE, FACE_RADII = (frame.CENTRE, 134), (88, 108)
FRINGE_Y = 55
# Ears and neck show where a jaw begins and ends, but hair and collars hide them.
SURROUND_WEIGHT = 0.3
EARS_TOP_Y, JAW_TOP_Y = 80, 115
EARS_HALF_WIDTH, NECK_HALF_WIDTH = 104, 85
EARS_TO_NECK_Y = (165, 185)
INTO_THE_HAIR = (1.0, 1.15)  # in radii of the hairline: the weight falls between these

FULL_WEIGHT = 0.9  # a cell of a region above this is wholly on the face
CORE_DEPTH = 0.33  # of the way from the region's edge to its middle


def face_region() -> np.ndarray:
    """The face and its edge, less the fringe, and faintly what is around the jaw."""
    cells = frame.centres(frame.GRID)
    radius = frame.elliptic_radius(cells, FACE_CENTRE, FACE_RADII)
    below_the_fringe = np.interp(cells[..., 1], [FRINGE_Y, frame.BROWS_Y], [0, 1])
    face = np.clip((1 - radius) * 8, 0, 1) * below_the_fringe
    return np.maximum(face, SURROUND_WEIGHT * ears_and_neck(JAW_TOP_Y)).astype(np.float32)


def ears_and_neck(top_y: float) -> np.ndarray:
    """The ears, the upper neck and all between them, from a height down."""
    x, y = np.moveaxis(frame.centres(frame.GRID), 2, 0)
    half_width = np.interp(y, EARS_TO_NECK_Y, [EARS_HALF_WIDTH, NECK_HALF_WIDTH])
    between_the_sides = np.clip((half_width - np.abs(x - frame.CENTRE)) / 10, 0, 1)
    below_the_top = np.clip((y - top_y) / 12, 0, 1)
    return (between_the_sides * below_the_top).astype(np.float32)


def part_pixels(part: str, size: int) -> np.ndarray:
    """The pixels of a `size` x `size` texture on one of the frame's PARTS, or the skin around."""
    radius = frame.elliptic_radius(frame.centres(frame.GRID), *frame.PARTS[part])
    return resized((radius < 1).astype(np.float32), size) > FULL_WEIGHT


def head_region() -> np.ndarray:
    """Where a whole head's shape has been matched: face, ears, upper neck and hairline."""
    _, radii = polar(frame.centres(frame.GRID))
    forehead = np.interp(radii, INTO_THE_HAIR, [1, 0]).astype(np.float32)
    return np.maximum(ears_and_neck(EARS_TOP_Y), forehead)


def bordered_head_region() -> np.ndarray:
    """The same with an empty edge, for the wide frame, which repeats that edge."""
    return np.pad(head_region()[1:-1, 1:-1], 1)


def core(region: np.ndarray, size: int) -> np.ndarray:
    """The pixels of a `size` x `size` texture that are well inside the face."""
    inside = np.pad(region > FULL_WEIGHT, 1).astype(np.uint8)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return cv2.resize(depth, (size, size)) > CORE_DEPTH * depth.max()
