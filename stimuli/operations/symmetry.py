"""A face's mirror image, as a face of the same space."""

from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.matching.correspondence import Match, Panel, correspond
from facespace.stimuli.matching.regions import head_region
from facespace.stimuli.matching.widening import Widener
from facespace.stimuli.operations.morph import morphed
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.opening import PARTING, SMOOTH
from facespace.stimuli.space.renderer import Renderer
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
        self._grid = space.shapes.shape[1]
        self._partner_points = self._find_partners(space)
        self._partner_pixels = self._partners_of_pixels(len(space.mask))
        self.renderer = self._shared_by_both_sides(space.renderer)

    def mirror_image(self, face: Face) -> Face:
        """The face with left and right exchanged."""
        displacements = self._at_partners(face.shape[..., SMOOTH])
        shape = self._shape_to_reflection(self._partner_points + displacements)
        if face.shape.shape[2] > PARTING:
            parting = self._at_partners(face.shape[..., [PARTING, PARTING]])[..., 0]
            shape = np.dstack([shape, parting])
        return Face(shape, self._sides_swapped(face.texture))

    def direction_to_symmetry(self, face: Face) -> Face:
        """What must be added to a face to make it the average of itself and its mirror image."""
        return morphed(face, self.mirror_image(face), 50, 50, self.renderer.layers) - face

    def _find_partners(self, space: Space) -> np.ndarray:
        """For each point of the shapes' grid, its partner on the other side: (grid, grid, 2)."""
        texture = as_bytes(space.average.texture)
        if space.renderer.layers:
            texture = texture[..., space.renderer.layers.head]
        size = len(texture) if space.head else frame.SIZE
        texture = resized(np.ascontiguousarray(texture), size)
        if texture.ndim == 2:
            texture = cv2.cvtColor(texture, cv2.COLOR_GRAY2RGB)
        # Faces are matched in the face's own frame, whatever the frame of the space.
        placement = heads.FROM_FACE_FRAME if space.head else IDENTITY
        patch = Patch(texture, frame.scaling(frame.SIZE / size))
        reflected = patch.sample(self.reflection @ placement, frame.SIZE)
        start = Match(Patch(reflected, IDENTITY), IDENTITY)
        panel = Panel(np.array([patch.sample(placement, frame.SIZE)]))
        region = head_region() if space.head else space.region
        (match,) = correspond([start], region, realign=False, panel=panel)
        asymmetry = match.shape
        if space.head:
            crown = space.head.crown
            asymmetry = Widener(crown).widened(asymmetry, crown[::-1])

        # A partner's partner should be the point itself, so the match meets its inverse halfway.
        grid = frame.centres(self._grid).reshape(-1, 2)
        there = frame.apply(self.reflection, frame.displace(asymmetry, grid))
        back = frame.displace(frame.inverted(asymmetry), frame.apply(self.reflection, grid))
        return ((there + back) / 2).reshape(self._grid, self._grid, 2).astype(np.float32)

    def _at_partners(self, field: np.ndarray) -> np.ndarray:
        """The values of a field of two channels at each grid point's partner."""
        return frame.looked_up(frame.dense(field, frame.SIZE), self._partner_points)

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
        return frame.apply(self.reflection, points) - frame.centres(self._grid)

    def _sides_swapped(self, image: np.ndarray) -> np.ndarray:
        """OpenCV takes four channels at most, and a whole head may have more."""
        channels = cv2.split(image)
        return cv2.merge(
            [frame.sampled(channel, self._partner_pixels, cv2.INTER_CUBIC) for channel in channels]
        )
