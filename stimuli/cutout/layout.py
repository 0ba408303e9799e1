"""Where the parts of a portrait are expected in the wide frame, before any colour is looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.space import frame

EYES_Y = 116
USUAL_CHIN_Y = 190
SKULL_CENTRE, SKULL_RADII = (frame.CENTRE, 110), (39, 54)  # within even a small bald head
NECK_HALF_WIDTH = 20  # within even a thin neck
SHOULDERS_FROM = 48  # from the midline: beyond even a thick neck
USUAL_HAIR_DEPTH = 40  # beyond this distance from the face, most of a portrait is wall

# The neck fades between two depths below the chin. To the sides the fade rises, as a collar does.
FADE_FROM, FADE_TO = 8, 36
FADE_RISE, FADE_RISE_WIDTH = 12, 30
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
    def y(self) -> np.ndarray:
        """Each row's place in the frame, as a column."""
        return frame.centres(self.size)[:, :1, 1].copy()

    @cached_property
    def from_midline(self) -> np.ndarray:
        """Each column's distance from the midline, as a row."""
        return np.abs(self.y.T - frame.CENTRE)

    @cached_property
    def below_chin(self) -> np.ndarray:
        """How far each row is below the chin, as a column."""
        face_rows = self.y[self.face.any(axis=1)]
        chin_y = face_rows.max() if face_rows.size else USUAL_CHIN_Y
        return self.y - chin_y

    @cached_property
    def from_face(self) -> np.ndarray:
        return fields.distance_to(self.face)

    @cached_property
    def skull(self) -> np.ndarray:
        return frame.elliptic_radius(frame.centres(self.size), SKULL_CENTRE, SKULL_RADII) < 1

    @cached_property
    def neck(self) -> np.ndarray:
        return (self.from_midline < NECK_HALF_WIDTH) & (self.y > EYES_Y)

    @cached_property
    def throat(self) -> np.ndarray:
        """The part of the neck that few collars cover."""
        return self.neck & (self.below_chin < 12) & self.seen

    @cached_property
    def ears(self) -> np.ndarray:
        """Where the ears are, unless hair covers them."""
        return (self.from_face < 14) & (self.y > EYES_Y - 10) & (self.y < EYES_Y + 28)

    @cached_property
    def core(self) -> np.ndarray:
        """What is head in all but a photograph that is already cut out."""
        return self.face | self.skull | self.neck

    @cached_property
    def scalp(self) -> np.ndarray:
        """Just above the forehead: hair, or the top of a bald head."""
        above_brows = (self.y < EYES_Y - 25) & self.seen
        return above_brows & (self.from_face > 1) & (self.from_face < 7)

    @cached_property
    def crown(self) -> np.ndarray:
        """A band round the upper face, which shows the hair's colour."""
        return (self.from_face > 2) & (self.from_face < 12) & (self.y < EYES_Y - 15) & self.seen

    @cached_property
    def loose(self) -> np.ndarray:
        """Where hair may hang loose, with the wall showing through."""
        return ((self.y > EYES_Y) | (self.from_midline > 52)) & ~self.core

    @cached_property
    def shoulders(self) -> np.ndarray:
        """Where the clothes are, unless long hair covers them."""
        return (self.from_midline > SHOULDERS_FROM) & (self.below_chin > 10) & self.seen

    @cached_property
    def surround(self) -> np.ndarray:
        """Where the wall is most likely. In a tight crop, that is only the corners."""
        candidates = self.seen & (self.below_chin < 0) & ~self.core
        if not candidates.any():
            return candidates
        farthest = np.quantile(self.from_face[candidates], 0.85)
        return candidates & (self.from_face >= min(farthest, USUAL_HAIR_DEPTH))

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
        near_face = fields.ramp(self.from_face, EDGE_FADE, 0) * self.seen
        shown = np.maximum(at_neck * at_edge, near_face)
        return shown * shown * (3 - 2 * shown)  # eased, so that neither end shows as a line
