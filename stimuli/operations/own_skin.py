"""Carrying a change within a person, such as a smile, to somebody with darker skin.

A fold or a shadow takes away a share of the light, not a number of grey levels. Added as it is, the
fold of a light face would be a black gash in a dark one. So the change is scaled by the ratio of
the two skins.
"""

import cv2
import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.stored import Space

DARK_OFFSET = 20  # grey levels: keeps the ratios of dark colours steady
SMOOTHING = 0.7  # units of the frame: the ratio follows brows and lips, but not pores
# Much of what changes on dark skin is its sheen, which is no brighter on light skin.
MAX_RATIO = 1
REDNESS = np.array([1, -1, 0], np.float32)  # of red, green and blue
REDDER = np.array([0.66, -0.34, 0], np.float32)  # by 1, and no lighter


def suited_to_skin(space: Space, face: Face, direction: Face, seen_on: Face) -> Face:
    """A direction that starts from the face `seen_on`, as it would show on the skin of `face`."""
    own, other = (small_colours(space, each) + DARK_OFFSET for each in (face, seen_on))
    ratio = np.clip(own / np.maximum(other, 1), 0, MAX_RATIO)
    if space.mouth:  # everyone's teeth are alike
        x, y = np.moveaxis(frame.centres(frame.SIZE), 2, 0)
        across = space.mouth.in_textures.across(x, y)
        ratio[(across > 0) & (across < 1)] = 1
    ratio = resized(cv2.GaussianBlur(ratio, (0, 0), SMOOTHING), len(face.texture))

    texture = direction.texture.copy()
    _colours(space, texture)[:] *= np.atleast_3d(ratio)
    if space.settings.colour:
        their_end = _colours(space, (seen_on + direction).texture) * ratio.mean(axis=2)[..., None]
        _limit_redness(_colours(space, texture), _colours(space, face.texture), their_end)
    return Face(direction.shape, texture)


def _limit_redness(change: np.ndarray, own: np.ndarray, their_end: np.ndarray) -> None:
    """Keep the redness after a `change` between the face's `own` and that of `their_end`.

    Where a red lip has moved away, paler lips would otherwise turn green.
    """
    added, furthest = change @ REDNESS, (their_end - own) @ REDNESS
    allowed = np.clip(added, np.minimum(furthest, 0), np.maximum(furthest, 0))
    change += (allowed - added)[..., None] * REDDER


def small_colours(space: Space, face: Face) -> np.ndarray:
    """A face's colours at the size of the frame, as (SIZE, SIZE, 1 or 3)."""
    colours = np.ascontiguousarray(_colours(space, face.texture))
    return np.atleast_3d(resized(colours, frame.SIZE))


def _colours(space: Space, texture: np.ndarray) -> np.ndarray:
    """A view of a texture, without a whole head's further channels."""
    layers = space.renderer.layers
    return texture[..., layers.head] if layers else np.atleast_3d(texture)
