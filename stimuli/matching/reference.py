"""A set's own reference face: matching the set to it, and its named points, framing and mask."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import (
    PANEL,
    Groups,
    correspond_in_groups,
    is_an_easy_set,
)
from facespace.stimuli.matching.framing import Placed, matches_of, with_matches
from facespace.stimuli.matching.match import Match, shared_marks
from facespace.stimuli.matching.memory import Memory, key_of, packed, unpacked
from facespace.stimuli.matching.outline import fit_outline
from facespace.stimuli.matching.places import (
    FOR_FRAMING,
    places_for_correcting,
    points_of_the_average,
)
from facespace.stimuli.matching.regions import face_region
from facespace.stimuli.matching.solver import Panel
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF, edge_of, filled
from facespace.study.settings.stimuli import StimulusSettings

GROUP = 100  # about so many faces beyond the panel are matched, and remembered, together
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
    places: dict[str, frame.Point]  # of the points that a user can move
    mask: np.ndarray
    is_easy: bool


def match_set(faces: Sequence[Placed], settings: StimulusSettings, memory: Memory) -> MatchedSet:
    """Match a panel of the faces to each other, and then any further faces to that panel."""
    realign = not settings.aligned
    member_rows, other_groups = _panel_and_groups(faces)
    mean_start = np.mean([faces[row].match.shape for row in member_rows], axis=0)
    starts = [replace(match, shape=match.shape - mean_start) for match in matches_of(faces)]
    faces = with_matches(faces, starts)
    members = [faces[row] for row in member_rows]
    if settings.aligned:
        region = cv2.dilate(_silhouette(members, frame.GRID), AROUND_THE_SILHOUETTE)
        region = region.astype(np.float32) / 255
    else:
        region = face_region()

    is_easy = is_an_easy_set(len(members), any(face.open_mouth for face in faces))
    (matches,) = _matched([matches_of(members)], region, settings, is_easy, None, memory)
    points = memory.result_of(points_of_the_average, _sample_of_textures(matches), settings.aligned)
    if realign:
        matches, points = _reframed(matches, points)
    panel = Panel(np.array(parallel_map(Match.texture, matches)), shared_marks(matches))
    others = [[faces[row].match for row in rows] for rows in other_groups]

    match_at = dict(zip(member_rows, matches, strict=True))
    matched_others = _matched(others, region, settings, is_easy, panel, memory)
    for rows, group in zip(other_groups, matched_others, strict=True):
        match_at.update(zip(rows, group, strict=True))
    faces = with_matches(faces, [match_at[row] for row in range(len(faces))])
    if settings.aligned:
        mask = _silhouette(faces, settings.size)
    else:
        seen = np.array([face.match.seen() for face in faces], np.float32).mean(axis=0)
        outline = memory.result_of(fit_outline, panel.textures, resized(seen, frame.SIZE))
        mask = filled(outline, settings.size)
    places = places_for_correcting(points, edge_of(mask), settings.aligned)
    paths = {member.source.path for member in members}
    return MatchedSet(faces, paths, panel, region, points[FOR_FRAMING], places, mask, is_easy)


def _panel_and_groups(faces: Sequence[Placed]) -> tuple[list[int], list[list[int]]]:
    """The rows of the panel, which holds templates first, and of the rest in groups.

    Both go by lots made from the files' checksums. That is a fair draw, and one that a new
    photograph seldom changes, except in its own group.
    """

    lots = [lot_of(face.source.sha256 or face.source.name) for face in faces]

    def priority(row: int) -> tuple[bool, int]:
        return faces[row].source.template is None, lots[row]

    rows = sorted(range(len(faces)), key=priority)
    members, others = rows[:PANEL], rows[PANEL:]
    groups: list[list[int]] = [[] for _ in range(math.ceil(len(others) / GROUP))]
    for row in others:
        groups[lots[row] % len(groups)].append(row)
    return sorted(members), [group for group in groups if group]


def lot_of(text: str) -> int:
    """A number that looks random, and is the same for this text on any computer."""
    return zlib.crc32(text.encode())


def _matched(
    groups: Groups,
    region: np.ndarray,
    settings: StimulusSettings,
    is_easy: bool,
    panel: Panel | None,
    memory: Memory,
) -> list[list[Match]]:
    """Each group's matches, to each other or to a `panel`. Those in `memory` are not made again."""
    if not groups:
        return []
    realign, whole_head = not settings.aligned, settings.whole_head
    of_the_panel = [panel.textures, *panel.marks.values()] if panel else []
    task = key_of(region, realign, whole_head, is_easy, *of_the_panel)
    keys = [key_of(task, parallel_map(key_of, group)) for group in groups]

    new = {key: group for key, group in zip(keys, groups, strict=True) if key not in memory}
    results = correspond_in_groups(
        list(new.values()),
        region,
        realign=realign,
        panel=panel,
        whole_head=whole_head,
        is_easy=is_easy,
    )
    for key, matches in zip(new, results, strict=True):
        memory[key] = packed(matches, new[key])
    return [unpacked(memory[key], group) for key, group in zip(keys, groups, strict=True)]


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


def _sample_of_textures(matches: Sequence[Match]) -> np.ndarray:
    sample = matches[:: math.ceil(len(matches) / MAX_SAMPLE)]
    return np.array(parallel_map(Match.texture, sample))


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

    return [moved(match) for match in matches], frame.apply(old_to_new, points)
