"""Faces on the line from a norm, such as the average, through one face."""

from facespace.stimuli.space.face import Face

NORM_PERCENT = -100  # a caricature at this percentage is the norm itself
OPPOSITE_PERCENT = -200  # and at this, as far beyond the norm as the face is before it
# An anti-face has the opposite shape, with the norm's texture. The opposite of a texture is no
# skin: a dark beard becomes a white one, and a dark brow a pale streak beside the norm's.
ANTI_SHAPE_PERCENT, ANTI_TEXTURE_PERCENT = OPPOSITE_PERCENT, NORM_PERCENT


def caricature_direction(face: Face, norm: Face) -> Face:
    """The direction in which a face is `moved` to caricature it: away from the norm."""
    return face - norm
