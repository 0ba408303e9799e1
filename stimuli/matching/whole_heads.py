"""Cutting matched faces out as whole heads, and the layers of their textures."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.cutout.fields import spread
from facespace.stimuli.cutout.matte import Matte, cut_out, find_matte
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.widening import Widener, crown_of, wide_placement
from facespace.stimuli.space import frame, heads
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.heads import HeadReference
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF
from facespace.study.settings.stimuli import StimulusSettings

MATTE_SIZE = 512
FAINT_HAIR = 30  # from this coverage of 255, a place moves with the head over a kept background
RIM = 0.6  # units of the background that move too, so that no edge of the head is left behind


def as_whole_heads(
    faces: Sequence[Placed], outline: np.ndarray, crown: np.ndarray | None
) -> tuple[list[Placed], HeadReference]:
    """Faces in the wide frame, each with its matte. With no `crown` given, it is their mean."""
    mattes = parallel_map(lambda face: _matte(face, outline), faces, "Cutting out heads")
    crowns = [crown_of(matte.coverage) for matte in mattes]
    if crown is None:
        crown = np.mean(crowns, axis=0)
    widener = Widener(crown)
    wide_faces = []
    for face, matte, own_crown in zip(faces, mattes, crowns, strict=True):
        shape = widener.widened(face.match.shape, own_crown)
        match = replace(face.match, placement=wide_placement(face.match), shape=shape)
        wide_faces.append(replace(face, match=match, matte=matte))
    return wide_faces, HeadReference(outline, crown)


def _matte(face: Placed, outline: np.ndarray) -> Matte:
    placement = wide_placement(face.match)
    patch = face.read_patch(placement, MATTE_SIZE)
    on_the_face = frame.sampled(
        outline, frame.pixel_map(frame.inverted(face.match.shape), len(outline))
    )
    is_face = heads.widened_image(np.pad(on_the_face[1:-1, 1:-1], 1), MATTE_SIZE) > HALF
    view = patch.sample(placement, MATTE_SIZE)
    return find_matte(view, patch.reaches(placement, frame.centres(MATTE_SIZE)), is_face)


def head_texture(
    match: Match, matte: Matte, points: np.ndarray, settings: StimulusSettings
) -> np.ndarray:
    """The layers of a head's texture, whose pixels lie at `points` of the photograph's frame."""
    view = match.view(settings.size)
    on_black, coverage = cut_out(view, matte, background=0)
    photographed = match.patch.sample_at(match.placement, points)
    if settings.mask == "head":
        head = frame.sampled(on_black, _in_pixels(points), cv2.INTER_CUBIC)
        coverage = frame.sampled(coverage, _in_pixels(points), cv2.INTER_CUBIC)
        cv2.copyTo(photographed, cv2.inRange(coverage, 255, 255), head)  # sampled only once
        return _merged([head, coverage], settings.colour)

    moving = _with_rim(coverage)
    seen = match.patch.reaches(match.placement, frame.centres(settings.size))
    background = _background(view, moving, seen)
    moving = frame.sampled(moving, _in_pixels(points))
    head = cv2.multiply(photographed, cv2.merge([moving] * 3), scale=1 / 255)
    return _merged([head, moving, background], settings.colour)


def _in_pixels(points: np.ndarray) -> np.ndarray:
    return frame.apply(frame.scaling(len(points) / frame.SIZE), points)


def _merged(layers: list[np.ndarray], colour: bool) -> np.ndarray:
    return cv2.merge([layer if colour else grey(layer) for layer in layers])


def _with_rim(coverage: np.ndarray) -> np.ndarray:
    """All of a head and a little more, with a soft edge."""
    rim_px = RIM * len(coverage) / frame.SIZE
    to_the_head = cv2.distanceTransform(cv2.inRange(coverage, 0, FAINT_HAIR), cv2.DIST_L2, 3)
    return as_bytes(255 * np.minimum(2 - to_the_head / max(rim_px, 1), 1))


def _background(view: np.ndarray, moving: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The photograph, continued smoothly behind the head and beyond its own edges."""
    is_clear = (moving == 0) & seen
    is_shown = (moving < 255) & seen
    continued = spread(view, is_clear, min(len(view), MATTE_SIZE))
    return cv2.copyTo(view, is_shown.view(np.uint8), resized(as_bytes(continued), len(view)))
