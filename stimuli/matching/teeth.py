"""What a closed mouth hides: the shading of a row of teeth, with no tooth in it.

No photograph shows it. It is seen when a morph or a transform parts the lips, which would otherwise
smear the line between them over the teeth. It owes nothing to the set's open mouths, or a smile
that is left out would come back through the other faces.
"""

import numpy as np

from facespace.distance import grey
from facespace.stimuli.space import frame
from facespace.stimuli.space.masks import box_around
from facespace.stimuli.space.opening import Mouth, Sides, heights_at

# Lengths are in units of the face's frame.
MARGIN, MIN_MARGIN_PX = 0.7, 1.5  # inside the opening's edges, a texture always stays its own
CLOSED_GAP, OPEN_GAP = 0.3, 1.0  # between these heights, an opening begins to show what is inside
# Lips that have only begun to part leave the teeth in shadow, and most of all in the corners.
IN_THE_MIDDLE, IN_THE_CORNERS = np.array([132, 123, 118]), np.array([62, 44, 42])


class Teeth:
    """The hidden teeth, for textures of one `size` that have this reference's `mouth`."""

    def __init__(self, mouth: Mouth, size: int, pupil_distance: float, colour: bool) -> None:
        self._unit = pupil_distance / frame.PUPIL_DISTANCE
        pixels_per_unit = size / frame.SIZE
        x, y = np.moveaxis(frame.centres(size), 2, 0)
        upper, lower = (heights_at(edge, x) for edge in mouth.in_textures.edges)
        depth_px = np.minimum(y - upper, lower - y) * pixels_per_unit
        margin_px = max(MARGIN * self._unit * pixels_per_unit, MIN_MARGIN_PX)
        inside = np.clip(depth_px / margin_px - 1, 0, 1)
        self._box = box_around(inside > 0)
        self._inside, self._x = inside[self._box], x[self._box][0]

        from_the_middle = np.linspace(-1, 1, len(self._x))[None, :, None]
        light = np.cos(from_the_middle * np.pi / 2)
        row = (IN_THE_CORNERS + light * (IN_THE_MIDDLE - IN_THE_CORNERS)).astype(np.float32)
        self._row = row if colour else grey(row)[..., None]

    def put_into(self, texture: np.ndarray, sides: Sides) -> None:
        """Change one face's texture, wherever the `sides` of its shape leave its lips closed."""
        upper, lower = sides.edges
        gaps = np.interp(self._x, sides.line[:, 0], lower[:, 1] - upper[:, 1]) / self._unit
        is_closed = np.interp(gaps, [CLOSED_GAP, OPEN_GAP], [1, 0])
        share = (self._inside * is_closed)[..., None]
        colours = slice(self._row.shape[2])  # a whole head has further channels
        own = np.atleast_3d(texture)[self._box][..., colours]
        own[:] = np.rint(own + share * (self._row - own))
