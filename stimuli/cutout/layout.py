"""Where the parts of a portrait are expected in the wide frame, before any colour is looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.space import frame, heads

# Lengths are in units of the wide frame.
PUPIL_DISTANCE = frame.PUPIL_DISTANCE * heads.SCALE
SKULL_CENTRE = (frame.CENTRE, heads.PUPILS_Y - 0.14 * PUPIL_DISTANCE)
SKULL_RADII = (0.92 * PUPIL_DISTANCE, 1.27 * PUPIL_DISTANCE)  # within even a small bald head
FOREHEAD_RADII = (0.88 * PUPIL_DISTANCE, 1.05 * PUPIL_DISTANCE)  # about the skull's centre
NECK_HALF_WIDTHS = (0.47 * PUPIL_DISTANCE, 0.8 * PUPIL_DISTANCE)  # of a thin and a thick neck
SHOULDERS_FROM = 1.13 * PUPIL_DISTANCE  # from the midline
HEAD_HALF_WIDTH = 1.22 * PUPIL_DISTANCE  # hair further out stands free of the skull
USUAL_HAIR_DEPTH = PUPIL_DISTANCE  # beyond this distance from the face, a portrait is mostly wall

# The neck fades between two depths below the chin. To the sides the fade rises, as a collar does.
FADE_FROM, FADE_TO = 13, 42
FADE_RISE, FADE_RISE_WIDTH = 13, 30
EDGE_FADE = 5  # hair fades over this distance before the photograph or the frame ends


@dataclass(frozen=True)
class Layout:
    """The zones of one portrait, as square images of one size."""

    seen: np.ndarray  # where the photograph reaches
    face: np.ndarray

    def at(self, size: int) -> "Layout":
        return Layout(fields.resized_mask(self.seen, size), fields.resized_mask(self.face, size))

    @property
    def size(self) -> int:
        return len(self.face)

    @cached_property
    def _places(self) -> np.ndarray:
        """Where the rows, or the columns, lie in the frame."""
        return frame.centres(self.size)[0, :, 0]

    @cached_property
    def from_midline(self) -> np.ndarray:
        """Each column's distance from the midline, as a row."""
        return np.abs(self._places[None, :] - frame.CENTRE)

    @cached_property
    def below_eyes(self) -> np.ndarray:
        """How far each row is below the pupils, as a column."""
        return self._places[:, None] - heads.PUPILS_Y

    @cached_property
    def below_chin(self) -> np.ndarray:
        """How far each row is below this face's chin, as a column."""
        face_rows = self._places[self.face.any(axis=1)]
        chin_y = face_rows.max() if face_rows.size else heads.CHIN_Y
        return self._places[:, None] - chin_y

    @cached_property
    def from_face(self) -> np.ndarray:
        """The distance to the face and a usual forehead, of which an outline may hold little."""
        forehead = frame.elliptic_radius(frame.centres(self.size), SKULL_CENTRE, FOREHEAD_RADII) < 1
        return fields.distance_to(self.face | forehead)

    @cached_property
    def inner_face(self) -> np.ndarray:
        """What is face even if its outline was matched poorly."""
        return fields.distance_to(~self.face) > 3

    @cached_property
    def skull(self) -> np.ndarray:
        return frame.elliptic_radius(frame.centres(self.size), SKULL_CENTRE, SKULL_RADII) < 1

    @cached_property
    def neck(self) -> np.ndarray:
        return (self.from_midline < NECK_HALF_WIDTHS[0]) & (self.below_eyes > 0)

    @cached_property
    def throat(self) -> np.ndarray:
        """The part of the neck that few collars cover."""
        return self.neck & (self.below_chin < 12) & self.seen

    @cached_property
    def ears(self) -> np.ndarray:
        """Where the ears are, unless hair covers them."""
        return (self.from_face < 22) & (self.below_eyes > -10) & (self.below_eyes < 44)

    @cached_property
    def core(self) -> np.ndarray:
        """What is head in all but a photograph that is already cut out."""
        return self.inner_face | self.skull | self.neck

    @cached_property
    def scalp(self) -> np.ndarray:
        """Just above the forehead: hair, or the top of a bald head."""
        above_brows = (self.below_eyes < -25) & self.seen
        return above_brows & (self.from_face > 2) & (self.from_face < 9)

    @cached_property
    def crown(self) -> np.ndarray:
        """A wider band round the upper face, which holds the hair's colours and some wall."""
        above_ears = (self.below_eyes < -15) & self.seen
        return above_ears & (self.from_face > 2) & (self.from_face < 15)

    @cached_property
    def beside_face(self) -> np.ndarray:
        """Where long hair shows the colour of its ends, above any clothes."""
        between_eyes_and_jaw = (self.below_eyes > 0) & (self.below_chin < -15) & self.seen
        return between_eyes_and_jaw & (self.from_face > 5) & (self.from_face < 25)

    @cached_property
    def loose(self) -> np.ndarray:
        """Where hair may hang loose, with the wall showing through."""
        return ((self.below_eyes > 0) | (self.from_midline > HEAD_HALF_WIDTH)) & ~self.core

    @cached_property
    def body(self) -> np.ndarray:
        """From 0 to 1: how well each row may hold clothes, as a column."""
        return fields.ramp(self.below_chin, -25, 5) ** 2

    @cached_property
    def shoulders(self) -> np.ndarray:
        """Where the clothes are, unless long hair covers them."""
        return (self.from_midline > SHOULDERS_FROM) & (self.below_chin > 10) & self.seen

    @cached_property
    def surround(self) -> np.ndarray:
        """Where the wall is most likely. In a tight crop, that is only the corners."""
        candidates = self.seen & (self.below_chin < 0) & ~self.core
        far_out = candidates & (self.from_face >= USUAL_HAIR_DEPTH)
        far_out &= self.from_midline > HEAD_HALF_WIDTH  # hair may be piled high
        if far_out.sum() >= 0.15 * candidates.sum():
            return far_out
        return candidates & (self.from_face >= np.quantile(self.from_face[candidates], 0.85))

    @cached_property
    def from_edge(self) -> np.ndarray:
        """The distance to where the photograph or the frame ends."""
        inside = np.pad(self.seen[1:-1, 1:-1], 1)
        return fields.distance_to(~inside) - frame.SIZE / self.size

    @cached_property
    def fade(self) -> np.ndarray:
        """How much of the head is shown, from 0 to 1. The face is always shown whole."""
        rise = FADE_RISE * (1 - np.exp(-((self.from_midline / FADE_RISE_WIDTH) ** 2)))
        at_neck = fields.ramp(self.below_chin + rise, FADE_TO, FADE_FROM)
        at_edge = fields.ramp(self.from_edge, 0, EDGE_FADE)
        near_face = fields.ramp(fields.distance_to(self.face), EDGE_FADE, 0) * self.seen
        shown = np.maximum(at_neck * at_edge, near_face)
        return shown * shown * (3 - 2 * shown)  # eased, so that neither end shows as a line
