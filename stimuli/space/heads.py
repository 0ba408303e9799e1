"""Whole heads: their wider frame, and the layers of their textures.

A whole head's texture has further channels. First come its colours, which are black wherever it is
not; then its *coverage*, from 0 to 255; and then, if the photograph's background is kept, that
background's colours. Shapes move the head over the background, which therefore never bends.
"""

from dataclasses import dataclass

import numpy as np

from facespace.stimuli.space import frame

GRID = 128  # so that the smaller face still has as fine a grid as in the face's frame
SCALE = 0.625  # of a face in the wide frame: there is room for high and for wide hair
PUPILS_Y = 122
CHIN_Y, COLLAR_Y = PUPILS_Y + 78, PUPILS_Y + 106  # from the collar down, nothing moves or changes
FROM_FACE_FRAME = frame.shift(0, PUPILS_Y - frame.PUPILS_Y) @ frame.zoom(
    SCALE, frame.BETWEEN_PUPILS
)
TO_FACE_FRAME = np.linalg.inv(FROM_FACE_FRAME)


@dataclass(frozen=True)
class HeadReference:
    """What a space of whole heads knows of its reference, beyond the mask."""

    outline: np.ndarray  # (SIZE, SIZE) mask of the face alone, in the face's frame
    crown: np.ndarray  # the distance from between the pupils to the top of the hair, by angle

    def face_mask(self, size: int) -> np.ndarray:
        """The face alone in the wide frame, as (size, size)."""
        return widened_image(self.outline, size)


def widened_image(image: np.ndarray, size: int) -> np.ndarray:
    """An image or a field of the face's frame, in the wide frame. Its edge is repeated."""
    return frame.looked_up(image, frame.apply(TO_FACE_FRAME, frame.centres(size)))


@dataclass(frozen=True)
class Layers:
    """Which of a texture's channels hold what, given its number of `colours`: 1 or 3."""

    colours: int
    has_background: bool

    @property
    def head(self) -> slice:
        return slice(0, self.colours)

    @property
    def coverage(self) -> int:
        return self.colours

    @property
    def moving(self) -> slice:
        """The head and its coverage."""
        return slice(0, self.colours + 1)

    @property
    def background(self) -> slice:
        return slice(self.colours + 1, None)
