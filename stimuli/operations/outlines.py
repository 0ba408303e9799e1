"""Blending the textures of two whole heads, so that the blend has one outline.

A shape follows the top of the hair only a little, and its sides not at all. In a plain blend, the
hair that only one head has is a ghost around the other. So each head's hair is first brought
towards the depth that lies between the two, and whatever still stands out is left opaque.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.operations.hair_depth import with_equal_depths
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.heads import Layers

OPAQUE_FROM = 0.25  # a head with less of a share fades, so that a morph's ends are its faces
# Lengths are in units of the wide frame.
RIM = 1.5  # over a kept background, this much of a head's edge may be wall
TEMPLES_Y, EARS_Y = heads.PUPILS_Y - 25, heads.PUPILS_Y - 5
JAW_Y, NECK_Y = heads.CHIN_Y - 10, heads.CHIN_Y + 10
NECK_X, SHOULDERS_X = 35, 50  # from the midline
SURELY_INSIDE = 0.95  # of full coverage
CONTINUED_PX = 128  # the colours around a head are smooth, so a small image holds them


@dataclass(frozen=True)
class _Head:
    """One of the two heads. All but its colours are from 0 to 1."""

    colours: np.ndarray  # (1 or 3, size, size), as they would be if the head were opaque
    coverage: np.ndarray
    solid: np.ndarray  # the coverage, less any rim of wall
    share: float

    @property
    def opacity(self) -> float:
        """That of the parts that the other head lacks."""
        return min(1, self.share / OPAQUE_FROM) ** 2


def blended_heads(
    layers: Layers, first: np.ndarray, second: np.ndarray, share: float
) -> np.ndarray:
    """The moving layers of the texture that has a `share` of the `second`, from 0 to 1."""
    first, second = as_bytes(first[..., layers.moving]), as_bytes(second[..., layers.moving])
    first, second = with_equal_depths(first, second, share)
    one, other = _head(layers, first, 1 - share), _head(layers, second, share)
    return np.moveaxis(_part_of_blend(one, other) + _part_of_blend(other, one), 0, 2)


def _head(layers: Layers, moving: np.ndarray, share: float) -> _Head:
    channels = np.array(cv2.split(moving), np.float32)
    coverage = channels[layers.coverage] / 255
    solid = coverage
    if layers.has_background:
        width_px = 2 * round(RIM * len(moving) / frame.SIZE) + 1
        solid = cv2.erode(coverage, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width_px,) * 2))
    colours = channels[layers.head] / np.maximum(coverage, 1 / 255)
    return _Head(np.minimum(colours, 255), coverage, solid, share)


def _part_of_blend(head: _Head, other: _Head) -> np.ndarray:
    """The colours and the coverage that one head gives to the blend, as (channels, size, size)."""
    own, others = _coverage_beside(head, other), _coverage_beside(other, head)
    shared = np.minimum(own, others)
    alone = head.opacity * (own - shared)
    coverage = head.share * shared + alone

    # What stands alone takes on the other's colour where hair meets hair, and neck meets neck.
    # Beside the face it does not, as long hair would take the colour of the other's ears.
    crown, neck = _crown_and_neck(len(own))
    is_no_wall = 1 - (head.coverage - head.solid)
    tinted = alone * other.share * (crown * is_no_wall + neck)
    colours = head.colours * (coverage - tinted) + _continued(other) * tinted
    return np.array([*colours, 255 * coverage])


def _coverage_beside(head: _Head, other: _Head) -> np.ndarray:
    """A head's rim of wall gives way to the other head, in whose hair it would be a pale line."""
    return head.coverage - (head.coverage - head.solid) * other.solid * other.opacity


def _continued(head: _Head) -> np.ndarray:
    """A head's colours, continued smoothly beyond its outline."""
    channels, size, _ = head.colours.shape
    small = np.dstack([fields.resized(channel, CONTINUED_PX) for channel in head.colours])
    in_rgb = np.broadcast_to(small, (CONTINUED_PX, CONTINUED_PX, 3))
    is_inside = fields.resized(head.solid, CONTINUED_PX) > SURELY_INSIDE
    spread = cv2.split(fields.spread(in_rgb, is_inside, CONTINUED_PX))
    return np.array([fields.resized(channel, size) for channel in spread[:channels]])


@cache
def _crown_and_neck(size: int) -> tuple[np.ndarray, np.ndarray]:
    """How much each pixel belongs to either, from 0 to 1."""
    x, y = np.moveaxis(frame.centres(size), 2, 0)
    crown = fields.ramp(y, EARS_Y, TEMPLES_Y)
    near_the_midline = fields.ramp(np.abs(x - frame.CENTRE), SHOULDERS_X, NECK_X)
    return crown, near_the_midline * fields.ramp(y, JAW_Y, NECK_Y)
