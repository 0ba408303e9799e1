"""Changing a whole head's face, while it keeps its own hair and background.

A difference between faces also holds the difference between their hair. Added to a third head, that
would be a ghost of other people's hair, and a halo where the third has none.
"""

import cv2
import numpy as np

from facespace.stimuli.operations.own_skin import DARK_OFFSET, small_colours
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF
from facespace.stimuli.space.stored import Space

FEATHER = 6.0  # units of the wide frame, inside the face's outline, over which a change fades out
FOREHEAD_TO_BROWS_Y = (heads.PUPILS_Y - 29, heads.PUPILS_Y - 20)  # higher up are others' fringes
CHEEK_ROWS = slice(heads.PUPILS_Y + 10, heads.PUPILS_Y + 22)
SKIN_LIGHTNESS, SKIN_HUE = 0.55, 0.16  # how far a neck's log colour may be from a cheek's


def keeping_own_hair(space: Space, face: Face, direction: Face) -> Face:
    """A direction whose texture changes only this face's skin. Other masks need no such care."""
    layers = space.renderer.layers
    if space.head is None or layers is None:
        return direction
    size = len(face.texture)
    outline = space.head.face_mask(frame.SIZE)
    if space.mouth:
        outline = space.mouth.opened_mask(outline)
    depth = cv2.distanceTransform((outline > HALF).view(np.uint8), cv2.DIST_L2, 5)
    on_the_face = cv2.GaussianBlur(np.minimum(depth / FEATHER, 1), (0, 0), 1)
    heights = np.arange(frame.SIZE)[:, None]
    on_the_face *= np.interp(heights, FOREHEAD_TO_BROWS_Y, [0, 1])

    # Beyond the outline, whatever looks like the cheeks changes its tone as they do.
    colours = small_colours(space, face) + DARK_OFFSET
    on_the_cheeks = on_the_face[CHEEK_ROWS] > 0.9
    cheek = np.median(colours[CHEEK_ROWS][on_the_cheeks], axis=0)
    steps = small_colours(space, direction)
    cheek_step = np.median(steps[CHEEK_ROWS][on_the_cheeks], axis=0)
    is_skin = _likeness(np.log(np.maximum(colours, 1) / np.maximum(cheek, 1)))
    if layers.has_background:  # which holds the chest, so the change must end above that
        is_skin *= np.interp(heights, [heads.CHIN_Y, heads.COLLAR_Y], [1, 0])

    on_the_face, is_skin = (resized(share, size)[..., None] for share in (on_the_face, is_skin))
    own = face.texture[..., layers.head]
    covered = face.texture[..., layers.coverage, None] / 255
    toned = is_skin * (own + DARK_OFFSET * covered) * (cheek_step / np.maximum(cheek, 1))
    in_full = direction.texture[..., layers.head] * covered
    step = np.zeros_like(direction.texture)
    step[..., layers.head] = toned + on_the_face * (in_full - toned)
    return Face(direction.shape, step)


def _likeness(log_ratios: np.ndarray) -> np.ndarray:
    """From 0 to 1, given each channel's ratio to the cheeks."""
    lightness = log_ratios.mean(axis=2)
    tints = log_ratios - lightness[..., None]
    # Fourth powers make the likeness fall steeply. They are squared squares, as those are quicker.
    squared_lightness = (lightness / SKIN_LIGHTNESS) ** 2
    squared_hue = np.einsum("yxc,yxc->yx", tints, tints) / SKIN_HUE**2
    unlikeness = squared_lightness**2 + squared_hue**2
    return cv2.GaussianBlur(1 / (1 + unlikeness), (0, 0), 1)
