"""A face's mirror image, as a face of the same space."""

from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.matching.correspondence import Match, Panel, correspond
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.stored import Space


class Mirror:
    """Reflects faces about the line midway between the reference's pupils.

    The reference is not quite symmetric, so each of its points finds its partner on the other side
    by a match to its mirror image. `renderer` has the part of the mask that both sides share.
    """

    def __init__(self, space: Space) -> None:
        (left, _), (right, _), _ = space.record.named_points
        self.reflection = np.array([[-1, 0, left + right], [0, 1, 0], [0, 0, 1]])
        texture = resized(as_bytes(space.average.texture), frame.SIZE)
        texture = texture if texture.ndim == 3 else cv2.merge([texture] * 3)
        mirrored = Patch(texture, np.eye(3)).sample(self.reflection, frame.SIZE)
        (match,) = correspond(
            [Match(Patch(mirrored, np.eye(3)), np.eye(3))],
            space.region,
            realign=False,
            panel=Panel(texture[None]),
        )
        # A partner's partner should be the point itself, so the match meets its inverse halfway.
        grid = frame.centres(frame.GRID).reshape(-1, 2)
        there = frame.apply(self.reflection, frame.displace(match.shape, grid))
        back = frame.displace(frame.inverted(match.shape), frame.apply(self.reflection, grid))
        self.partners = (there + back) / 2
        to_partner = self._mirrored(self.partners)
        size = len(space.mask)
        to_pixels = frame.scaling(size / frame.SIZE) @ self.reflection
        self.pixels = frame.apply(to_pixels, frame.centres(size) + frame.dense(to_partner, size))
        own = space.renderer
        window = None
        if own.window is not None:
            flipped = Patch(own.window, frame.scaling(frame.SIZE / size))
            window = np.minimum(own.window, flipped.sample(self.reflection, size))
        mask = np.minimum(own.mask, self._swapped(own.mask))
        self.renderer = replace(own, mask=mask, window=window)

    def _mirrored(self, points: np.ndarray) -> np.ndarray:
        """The shape that takes the grid to the mirror image of as many `points`."""
        places = frame.apply(self.reflection, points).reshape(frame.GRID, frame.GRID, 2)
        return (places - frame.centres(frame.GRID)).astype(np.float32)

    def _swapped(self, image: np.ndarray) -> np.ndarray:
        return cv2.remap(image, self.pixels, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def __call__(self, face: Face) -> Face:
        shape = self._mirrored(frame.displace(face.shape, self.partners))
        return Face(shape, self._swapped(face.texture))
