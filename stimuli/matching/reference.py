"""A set's own reference face: matching the set to it, and its named points, framing and mask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import PANEL, correspond
from facespace.stimuli.matching.framing import Placed, matches_of, with_matches
from facespace.stimuli.matching.match import Match, shared_marks
from facespace.stimuli.matching.outline import fit_outline
from facespace.stimuli.matching.regions import face_region
from facespace.stimuli.matching.solver import Panel
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF, filled
from facespace.study.settings.stimuli import StimulusSettings

GOLDEN_RATIO = 0.618  # the fractions of its multiples spread evenly, however many are taken
MAX_SAMPLE = 48  # textures: enough for an average with clear pupils and mouth
AROUND_THE_SILHOUETTE = np.ones((7, 7))  # cells, so that the match sees both sides of the edge


@dataclass(frozen=True)
class MatchedSet:
    """Faces in correspondence with a reference of their own."""

    faces: list[Placed]
    members: set[Path]  # the photographs of the panel, which alone have shaped the reference
    panel: Panel
    region: np.ndarray
    named_points: np.ndarray
    mask: np.ndarray


def match_set(faces: Sequence[Placed], settings: StimulusSettings) -> MatchedSet:
    """Match a panel of the faces to each other, and then any further faces to that panel."""
    realign = not settings.aligned
    member_rows, other_rows = _choose_panel(faces)
    mean_start = np.mean([faces[row].match.shape for row in member_rows], axis=0)
    starts = [replace(match, shape=match.shape - mean_start) for match in matches_of(faces)]
    faces = with_matches(faces, starts)
    members = [faces[row] for row in member_rows]
    if settings.aligned:
        region = cv2.dilate(_silhouette(members, frame.GRID), AROUND_THE_SILHOUETTE)
        region = region.astype(np.float32) / 255
    else:
        region = face_region()

    match_faces = partial(
        correspond, region=region, realign=realign, whole_head=settings.whole_head
    )
    matches = match_faces(matches_of(members))
    named_points = _named_points(matches, settings.aligned)
    if realign:
        matches, named_points = _reframed(matches, named_points)
    panel = Panel(np.array(parallel_map(Match.texture, matches)), shared_marks(matches))
    others = [faces[row].match for row in other_rows]
    matches += match_faces(others, panel=panel)

    match_at = dict(zip(member_rows + other_rows, matches, strict=True))
    faces = with_matches(faces, [match_at[row] for row in range(len(faces))])
    if settings.aligned:
        mask = _silhouette(faces, settings.size)
    else:
        seen = np.array([face.match.seen() for face in faces], np.float32).mean(axis=0)
        mask = filled(fit_outline(panel.textures, resized(seen, frame.SIZE)), settings.size)
    paths = {member.source.path for member in members}
    return MatchedSet(faces, paths, panel, region, named_points, mask)


def _choose_panel(faces: Sequence[Placed]) -> tuple[list[int], list[int]]:
    """The rows of the panel and of the rest. It holds templates first, and spreads over the set."""

    def priority(row: int) -> tuple[bool, float]:
        return faces[row].source.template is None, (row * GOLDEN_RATIO) % 1

    rows = sorted(range(len(faces)), key=priority)
    return sorted(rows[:PANEL]), rows[PANEL:]


def _silhouette(faces: Sequence[Placed], size: int) -> np.ndarray:
    """The mask in the reference that half of some segmented images cover."""
    total = np.zeros((frame.SIZE, frame.SIZE), np.float32)
    for face in faces:
        assert face.silhouette is not None
        points = frame.pixel_map(face.match.shape, frame.SIZE)
        # It is 0 beyond the frame.
        total += cv2.remap(face.silhouette, points, frame.NO_SECOND_MAP, cv2.INTER_LINEAR)
    mean = cv2.GaussianBlur(total / len(faces), (0, 0), 1)
    inside = resized(mean, 2 * size) > HALF  # at twice the size, for a soft edge
    return resized(inside.astype(np.uint8) * 255, size)


def _named_points(matches: Sequence[Match], aligned: bool) -> np.ndarray:
    """The pupils and mouth of the average texture, from its match to the starting face."""
    sample = matches[:: math.ceil(len(matches) / MAX_SAMPLE)]
    textures = np.array(parallel_map(Match.texture, sample))
    return carried_to_the_average(frame.NAMED_POINTS, textures, aligned)


def carried_to_the_average(points: np.ndarray, textures: np.ndarray, aligned: bool) -> np.ndarray:
    """Where (n, 2) `points` of the starting face lie in the average of some `textures`."""
    average = textures.mean(axis=0, dtype=np.float32).astype(np.uint8)
    placement = np.eye(3)
    if aligned:
        try:
            placement = find_face(Image.fromarray(average))[0]
        except Unusable:  # segmented images need no detector, and may be of any object
            return points
    start = Match(Patch(average, np.eye(3)), placement)
    panel = Panel(np.array([starting_face(frame.SIZE)]))
    (match,) = correspond([start], face_region(), realign=True, panel=panel)
    return frame.apply(match.placement, frame.displace(match.shape, points))


def _reframed(matches: Sequence[Match], points: np.ndarray) -> tuple[list[Match], np.ndarray]:
    """Matches and named `points` in a reference that has its pupils where the frame wants them."""
    new_to_old = frame.similarity(frame.PUPILS, points[:2])
    old_to_new = np.linalg.inv(new_to_old)
    cells_in_old = frame.apply(new_to_old, frame.centres(frame.GRID))
    turn_and_scale = old_to_new[:2, :2].T.astype(np.float32)

    def moved(match: Match) -> Match:
        shape = frame.sampled(frame.dense(match.shape, frame.SIZE), cells_in_old)
        shape = frame.unfolded(shape @ turn_and_scale)
        return replace(match, placement=match.placement @ new_to_old, shape=shape)

    return parallel_map(moved, matches), frame.apply(old_to_new, points)
