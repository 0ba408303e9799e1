"""Where the named points lie on a set's reference, which no one has marked."""

import cmath

import numpy as np
from PIL import Image

from facespace.stimuli.matching.correspondence import correspond
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.outline import INSET
from facespace.stimuli.matching.regions import face_region
from facespace.stimuli.matching.solver import Panel
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.points import ON_THE_EDGE, ON_THE_STARTING_FACE, as_array, moved_to
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import Point

# The rows of `points_of_the_average`: the pupils and the mouth, and then those that a user moves.
FOR_FRAMING, FOR_CORRECTING = slice(0, 3), slice(3, None)


def points_of_the_average(textures: np.ndarray, aligned: bool) -> np.ndarray:
    """The starting face's points (n, 2), carried to the average of some `textures` by a match."""
    points = np.vstack([frame.NAMED_POINTS, as_array(ON_THE_STARTING_FACE)])
    average = textures.mean(axis=0, dtype=np.float32).astype(np.uint8)
    placement = np.eye(3)
    if aligned:
        try:
            placement = find_face(Image.fromarray(average))[0]
        except Unusable:  # segmented images need no detector, and may be of any object
            return points
    start = Match(Patch(average, np.eye(3)), placement)
    panel = Panel(np.array([starting_face(frame.SIZE)]))
    (match,) = correspond([start], face_region(), realign=True, panel=panel)
    return frame.apply(match.placement, frame.displace(match.shape, points))


def places_for_correcting(
    points: np.ndarray, outline: np.ndarray, aligned: bool
) -> dict[str, Point]:
    """Those of the average's `points` that a user can move, by name.

    Those of the edge go on the reference's `outline` (n, 2), so that a point looks wrong just when
    the outline is.
    """
    named = moved_to(ON_THE_STARTING_FACE, points[FOR_CORRECTING])
    if aligned:  # that outline goes round the ears and the neck
        return named
    return named | {name: _on_the_edge(named[name], outline) for name in ON_THE_EDGE}


def _on_the_edge(place: Point, outline: np.ndarray) -> Point:
    """The face's edge, which is just outside its outline, in the direction of a place."""
    centre = complex(*frame.FACE_CENTRE)
    rays = frame.as_complex(outline) - centre
    angle = np.angle(complex(*place) - centre)
    radius = np.interp(angle, np.angle(rays), np.abs(rays), period=2 * np.pi) + INSET
    edge = centre + cmath.rect(radius, angle)
    return edge.real, edge.imag
