"""A face's mirror image, as a face of the same space."""

from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.matching.correspondence import Match, Panel, correspond
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face, Renderer, as_bytes
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.stored import Space

IDENTITY = np.eye(3)


class Mirror:
    """Reflects faces about the line midway between the reference's pupils.

    The reference is not quite symmetric, so each of its points finds its partner on the other side
    by a match to its mirror image. `renderer` has the part of the mask that both sides share.
    """

    def __init__(self, space: Space) -> None:
        left_pupil, right_pupil, _ = space.record.named_points
        twice_the_midline = left_pupil[0] + right_pupil[0]
        self.reflection = np.array([[-1, 0, twice_the_midline], [0, 1, 0], [0, 0, 1]])
        self._partner_points = self._find_partners(space)
        self._partner_pixels = self._partners_of_pixels(len(space.mask))
        self.renderer = self._shared_by_both_sides(space.renderer)

    def mirror_image(self, face: Face) -> Face:
        """The face with left and right exchanged."""
        partners_on_face = frame.displace(face.shape, self._partner_points)
        return Face(self._shape_to_reflection(partners_on_face), self._sides_swapped(face.texture))

    def direction_to_symmetry(self, face: Face) -> Face:
        """What must be added to a face to make it the average of itself and its mirror image."""
        return (self.mirror_image(face) - face) / 2

    def _find_partners(self, space: Space) -> np.ndarray:
        """For each point of the shapes' grid, its partner on the reference's other side."""
        texture = resized(as_bytes(space.average.texture), frame.SIZE)
        if texture.ndim == 2:
            texture = cv2.cvtColor(texture, cv2.COLOR_GRAY2RGB)
        reflected = Patch(texture, IDENTITY).sample(self.reflection, frame.SIZE)
        start = Match(Patch(reflected, IDENTITY), IDENTITY)
        panel = Panel(np.array([texture]))
        (match,) = correspond([start], space.region, realign=False, panel=panel)

        # A partner's partner should be the point itself, so the match meets its inverse halfway.
        grid = frame.centres(frame.GRID).reshape(-1, 2)
        there = frame.apply(self.reflection, frame.displace(match.shape, grid))
        back = frame.displace(frame.inverted(match.shape), frame.apply(self.reflection, grid))
        return (there + back) / 2

    def _partners_of_pixels(self, size: int) -> np.ndarray:
        """For each pixel of a texture, its partner's place, as (size, size, 2)."""
        asymmetry = self._shape_to_reflection(self._partner_points)
        reflected_partners = frame.centres(size) + frame.dense(asymmetry, size)
        back_to_pixels = frame.scaling(size / frame.SIZE) @ self.reflection
        return frame.apply(back_to_pixels, reflected_partners)

    def _shared_by_both_sides(self, renderer: Renderer) -> Renderer:
        mask = np.minimum(renderer.mask, self._sides_swapped(renderer.mask))
        if renderer.window is None:
            return replace(renderer, mask=mask)
        size = len(renderer.window)
        window = Patch(renderer.window, frame.scaling(frame.SIZE / size))
        reflected = window.sample(self.reflection, size)
        return replace(renderer, mask=mask, window=np.minimum(renderer.window, reflected))

    def _shape_to_reflection(self, points: np.ndarray) -> np.ndarray:
        """The shape that takes the grid to the mirror image of as many `points`."""
        places = frame.apply(self.reflection, points).reshape(frame.GRID, frame.GRID, 2)
        return (places - frame.centres(frame.GRID)).astype(np.float32)

    def _sides_swapped(self, image: np.ndarray) -> np.ndarray:
        return cv2.remap(
            image,
            map1=self._partner_pixels,
            map2=None,
            interpolation=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
