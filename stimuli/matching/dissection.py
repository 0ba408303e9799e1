"""The last step of the separation: from matched photographs to shapes and textures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.open_mouths import reference_mouth, shape_with_opening
from facespace.stimuli.matching.reference import MatchedSet
from facespace.stimuli.matching.teeth import Teeth
from facespace.stimuli.matching.whole_heads import as_whole_heads, head_texture
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.face import Face, as_bytes
from facespace.stimuli.space.heads import HeadReference
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.masks import FRACTION_BITS, edge_of, for_drawing
from facespace.stimuli.space.opening import Mouth
from facespace.stimuli.space.stored import Space
from facespace.study.settings.stimuli import StimulusSettings

OUTLINE_COLOUR = (0, 255, 120)


@dataclass(frozen=True)
class Dissected:
    """The arrays of a `Space`, and its `faces` as they are placed in that space's frame."""

    faces: list[Placed]
    shapes: np.ndarray
    textures: np.ndarray
    views: list[bytes]
    mask: np.ndarray
    named_points: np.ndarray
    mouth: Mouth | None
    head: HeadReference | None


def dissect(faces: list[Placed], matched: MatchedSet, settings: StimulusSettings) -> Dissected:
    """The shapes and textures of a set's fit and framed `faces`."""
    mask, named_points, head = matched.mask, matched.named_points, None
    if settings.whole_head and not settings.aligned:
        faces, head = as_whole_heads(faces, resized(mask, frame.SIZE), crown=None)
        named_points = frame.apply(heads.FROM_FACE_FRAME, named_points)
        mask = head.face_mask(settings.size)
    pupil_distance = math.dist(*named_points[:2])
    mouth = reference_mouth(faces, pupil_distance)
    if mouth:
        mask = mouth.opened_mask(mask)

    shapes, textures, views = _sampled(faces, mouth, pupil_distance, edge_of(mask), settings)
    if head:
        coverages = textures[..., 3 if settings.colour else 1]
        mask = as_bytes(coverages.mean(axis=0, dtype=np.float32))
    return Dissected(faces, shapes, textures, views, mask, named_points, mouth, head)


def dissect_new(faces: list[Placed], space: Space) -> list[Face]:
    """Further fit and framed faces, as faces of a space."""
    if not faces:
        return []
    settings, mouth = space.settings, space.mouth
    if space.head:
        faces, _ = as_whole_heads(faces, space.head.outline, space.head.crown)
    pupil_distance = space.pupil_distance
    shapes, textures, _ = _sampled(faces, mouth, pupil_distance, edge_of(space.mask), settings)
    return [Face(shape, texture) for shape, texture in zip(shapes, textures, strict=True)]


def _sampled(
    faces: Sequence[Placed],
    mouth: Mouth | None,
    pupil_distance: float,
    outline: np.ndarray,
    settings: StimulusSettings,
) -> tuple[np.ndarray, np.ndarray, list[bytes]]:
    """The shapes, the textures, and each photograph as a JPEG with the reference's `outline`."""
    teeth = Teeth(mouth, settings.size, pupil_distance, settings.colour) if mouth else None

    def sample(face: Placed) -> tuple[np.ndarray, np.ndarray, bytes]:
        if mouth:
            shape = shape_with_opening(face, mouth, pupil_distance)
            sides = mouth.sides(shape)
            displacement = mouth.in_textures.displacement_to(sides, settings.size)
            line = sides.opened(*mouth.in_textures.closed(outline))
        else:
            shape = face.match.shape
            displacement = frame.dense(shape, settings.size)
            line = frame.displace(shape, outline)
        points = frame.centres(settings.size) + displacement

        match = face.as_photographed(settings)
        if face.matte:
            texture = head_texture(match, face.matte, points, settings)
        elif settings.colour:
            texture = match.patch.sample_at(match.placement, points)
        else:
            patch = replace(match.patch, pixels=grey(match.patch.pixels))
            texture = patch.sample_at(match.placement, points)
        if teeth:
            teeth.put_into(texture, sides)
        return (
            shape,
            texture,
            _outlined_jpeg(match.patch.sample(match.placement, frame.SIZE, roughly=True), line),
        )

    label = "Taking textures" if settings.whole_head else ""
    shapes, textures, views = zip(*parallel_map(sample, faces, label), strict=True)
    return np.array(shapes), np.array(textures), list(views)


def _outlined_jpeg(view: np.ndarray, line: np.ndarray) -> bytes:
    corners = [for_drawing(line)]
    cv2.polylines(view, corners, True, OUTLINE_COLOUR, lineType=cv2.LINE_AA, shift=FRACTION_BITS)
    return encode(view, ".jpg")
