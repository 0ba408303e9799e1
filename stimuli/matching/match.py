"""One photograph's correspondence with the reference."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.templates import MIN_POINTS
from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import GRID

# While a match is rough, its placement follows the nose and mouth as well as the pupils.
STEADY_POINTS = np.array([*frame.PUPILS, [frame.CENTRE, frame.NOSE_Y], *frame.MOUTH_CORNERS])


def no_displacement() -> np.ndarray:
    """The reference's own shape."""
    return np.zeros((GRID, GRID, 2), np.float32)


@dataclass(frozen=True)
class Match:
    """One photograph's correspondence: reference point p lies at placement(p + shape(p))."""

    patch: Patch
    placement: np.ndarray
    shape: np.ndarray = field(default_factory=no_displacement)
    marks: np.ndarray | None = None  # the user's template, in the photograph's pixels
    quality: float = np.nan  # correlation of the face's features with those of its target
    part_qualities: tuple[float, ...] = (np.nan,) * len(frame.PARTS)  # the same for each of those
    rivals: tuple["Match", ...] = ()  # other places in the photograph where the face might be

    def texture(self, size: int = frame.SIZE) -> np.ndarray:
        """The photograph, warped to the reference's shape."""
        return self.patch.sample(self.placement, size, self.shape)

    def view(self, size: int = frame.SIZE) -> np.ndarray:
        """The photograph in the frame, with its own shape."""
        return self.patch.sample(self.placement, size)

    def placed(self, change: np.ndarray) -> "Match":
        """The same correspondence, with the similarity `change` moved from shape to placement."""
        grid = frame.centres(GRID)
        shape = frame.apply(np.linalg.inv(change), grid + self.shape) - grid
        return replace(self, placement=self.placement @ change, shape=shape)

    def aligned(self, points: np.ndarray) -> "Match":
        """The same correspondence, placed so that the reference's `points` move least."""
        return self.placed(frame.similarity(points, frame.displace(self.shape, points)))

    def seen(self, shape: np.ndarray | None = None) -> np.ndarray:
        """Which cells of the grid lie within the photograph, with this match's shape or another."""
        if shape is None:
            shape = self.shape
        return self.patch.reaches(self.placement, frame.centres(GRID) + shape)

    def marks_in_frame(self) -> np.ndarray:
        """The template's points (n, 2), of which there are none without a template."""
        if self.marks is None:
            return np.empty((0, 2))
        return frame.apply(np.linalg.inv(self.placement), self.marks)


def shared_marks(matches: Sequence[Match]) -> dict[int, np.ndarray]:
    """Where templates lie in the reference, for each number of points that several faces have."""
    groups: dict[int, list[np.ndarray]] = {}
    for match in matches:
        marks = match.marks_in_frame()
        if len(marks) > MIN_POINTS:  # three rough clicks only say where to start
            in_reference = frame.displace(frame.inverted(match.shape), marks)
            groups.setdefault(len(marks), []).append(in_reference)
    return {count: np.mean(group, axis=0) for count, group in groups.items() if len(group) > 1}
