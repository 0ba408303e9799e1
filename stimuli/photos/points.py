"""The few named points by which a user corrects a face. Left and right are the picture's."""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from facespace.errors import FacespaceError
from facespace.stimuli.photos.templates import MIN_PUPIL_DISTANCE_PX
from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import Point
from facespace.wording import some

Points = Mapping[str, Point]

MEANINGS = {
    "left_pupil": "The middle of the pupil on the picture's left",
    "right_pupil": "The middle of the pupil on the picture's right",
    "nose": "The base of the nose, between the nostrils",
    "left_mouth": "The corner of the mouth on the picture's left",
    "right_mouth": "The corner of the mouth on the picture's right",
    "left_cheek": "The face's left edge, at the earlobe",
    "right_cheek": "The face's right edge, at the earlobe",
    "left_jaw": "The jaw's left edge, halfway from the earlobe to the chin",
    "right_jaw": "The jaw's right edge, halfway from the earlobe to the chin",
    "chin": "The lowest point of the chin",
}
# In the frame, on the face that the detector looks for.
ON_THE_STARTING_FACE: Points = {
    "left_pupil": (93.5, 97.3),
    "right_pupil": (161.5, 97.3),
    "nose": (127.5, 151),
    "left_mouth": (101, 172),
    "right_mouth": (154, 172),
    "left_cheek": (57, 147),
    "right_cheek": (198, 147),
    "left_jaw": (80, 201),
    "right_jaw": (175, 201),
    "chin": (127.5, 222),
}
ESSENTIAL = ("left_pupil", "right_pupil", "left_mouth", "right_mouth")  # they say where a face is

ACROSS_THE_FACE = (
    ("left_mouth", "nose", "right_mouth"),
    ("left_mouth", "right_mouth"),
    ("left_jaw", "chin", "right_jaw"),
    ("left_cheek", "left_pupil"),
    ("right_pupil", "right_cheek"),
)
DOWN_THE_FACE = (
    ("left_pupil", "nose", "left_mouth", "chin"),
    ("right_pupil", "nose", "right_mouth", "chin"),
    ("left_cheek", "left_jaw", "chin"),
    ("right_cheek", "right_jaw", "chin"),
)
# How far a point may lie from its usual place, in pupil distances. An open mouth drops the chin.
MAX_MISS, MAX_MISS_BELOW_THE_MOUTH = 0.5, 0.9
BELOW_THE_MOUTH = ("left_jaw", "right_jaw", "chin")
ON_THE_EDGE = ("left_cheek", "right_cheek", *BELOW_THE_MOUTH)


def as_array(points: Points) -> np.ndarray:
    return np.array(list(points.values()), float)


def moved_to(points: Points, places: np.ndarray) -> dict[str, Point]:
    """The same names, at other `places` (n, 2)."""
    return {name: (x, y) for name, (x, y) in zip(points, places.tolist(), strict=True)}


def pupils_and_mouth(points: Points) -> tuple[Point, Point, Point]:
    """The three points from which a match starts."""
    x, y = np.mean([points["left_mouth"], points["right_mouth"]], axis=0).tolist()
    return points["left_pupil"], points["right_pupil"], (x, y)


def first_guess(size: tuple[int, int]) -> dict[str, Point]:
    """A usual face in the middle of a photograph of this width and height, to be dragged."""
    scale = 0.7 * min(size) / frame.SIZE
    places = (as_array(ON_THE_STARTING_FACE) - frame.CENTRE) * scale + np.array(size) / 2
    return moved_to(ON_THE_STARTING_FACE, places)


def parsed(given: Mapping[str, object], size: tuple[int, int]) -> dict[str, Point]:
    """A user's points as numbers, if each has a known name and lies in the photograph."""
    points = {}
    width, height = size
    for name, place in given.items():
        if name not in MEANINGS:
            raise FacespaceError(f"`points` has no {name!r}. Its names are {some(MEANINGS)}.")
        try:
            x, y = np.array(place, float).reshape(2).tolist()
        except (TypeError, ValueError):
            raise FacespaceError(f"In `points`, {name} needs two numbers: x and y.") from None
        if not (0 <= x <= width and 0 <= y <= height):
            raise FacespaceError(
                f"In `points`, {name} at {x:g}, {y:g} is outside the photograph, which is {width} "
                f"x {height} px. Give x and y in those pixels, from the top left."
            )
        points[name] = (x, y)
    return points


def why_no_face(points: Points) -> str | None:
    """What keeps these points from being those of an upright face. None if nothing does."""
    missing = [name for name in ESSENTIAL if name not in points]
    if missing:
        return f"no face was matched there, so give {some(missing)} too"
    pupils = np.array([points["left_pupil"], points["right_pupil"]], float)
    across, down = pupils[1] - pupils[0]
    if np.hypot(across, down) < MIN_PUPIL_DISTANCE_PX:
        return f"the pupils are under {MIN_PUPIL_DISTANCE_PX} px apart"
    if across <= 0:
        return "left_pupil must lie left of right_pupil, as the picture shows them"

    upright = frame.apply(frame.similarity(pupils, frame.PUPILS), as_array(points))
    in_frame = moved_to(points, upright)
    for axis, direction, rows in ((0, "left of", ACROSS_THE_FACE), (1, "above", DOWN_THE_FACE)):
        for row in rows:
            names = [name for name in row if name in points]
            for first, second in pairwise(names):
                if in_frame[first][axis] >= in_frame[second][axis]:
                    return f"{first} must lie {direction} {second}"
    for name, place in in_frame.items():
        miss = math.dist(place, ON_THE_STARTING_FACE[name]) / frame.PUPIL_DISTANCE
        if miss > (MAX_MISS_BELOW_THE_MOUTH if name in BELOW_THE_MOUTH else MAX_MISS):
            return f"{name} is too far from where a face with these pupils has it"
    return None
