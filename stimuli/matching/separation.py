"""Separating a folder of photographs into shapes and textures, and encoding new photographs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facespace import __version__
from facespace.errors import FacespaceError
from facespace.parallel import parallel_map
from facespace.stimuli.matching.copies import find_copies
from facespace.stimuli.matching.correspondence import Panel, correspond, is_an_easy_set
from facespace.stimuli.matching.dissection import dissect, dissect_new
from facespace.stimuli.matching.framing import (
    Placed,
    finally_framed,
    matches_of,
    place_all,
    with_matches,
)
from facespace.stimuli.matching.likeness import find_lookalikes
from facespace.stimuli.matching.memory import Memory
from facespace.stimuli.matching.mouth_width import with_mouths_at_their_width
from facespace.stimuli.matching.open_mouths import with_closed_mouths
from facespace.stimuli.matching.quality import Standard, doubts, faults
from facespace.stimuli.matching.reference import MatchedSet, match_set
from facespace.stimuli.matching.steering import steered
from facespace.stimuli.photos.sources import Source, relative_name
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.heads import FROM_FACE_FRAME, TO_FACE_FRAME
from facespace.stimuli.space.images import decode, encode, resized
from facespace.stimuli.space.stored import Photograph, Record, Space
from facespace.study.settings.stimuli import StimulusSettings
from facespace.wording import count

MIN_FACES = 2
PANEL_JPEG_QUALITY = 95


def check_enough(
    faces: int, settings: StimulusSettings, photos: Path, excluded: Mapping[Path, str]
) -> None:
    """Refuse too few faces for a space, or for the levels asked for, and say why they are few."""
    wanted, needed = "a study needs", MIN_FACES
    remedy = "Add photographs (JPEG, PNG, TIFF, HEIC or another usual format)"
    if settings.components:
        spent = 2  # one face is left out, and one goes on the others' mean
        top_level = settings.components[-1]
        wanted, needed = f"{top_level} components need", top_level + spent
        if faces > spent:
            remedy += f", or give `components` of at most {faces - spent}"
        elif faces >= MIN_FACES:
            remedy += ", or give no `components`"
    if faces >= needed:
        return
    usable = count(faces, "usable photograph")
    lines = [f"Too few faces: {photos} has {usable}, and {wanted} at least {needed}. {remedy}."]
    lines += [f"  Left out {file}: {why}" for file, why in _by_name(excluded, photos).items()]
    raise FacespaceError("\n".join(lines))


def _by_name(excluded: Mapping[Path, str], photos: Path) -> dict[str, str]:
    return {relative_name(path, photos): excluded[path] for path in sorted(excluded)}


def separate(
    photos: Path,
    sources: Sequence[Source],
    excluded: Mapping[Path, str],
    settings: StimulusSettings,
    digest: str,
    memory: Memory | None = None,
) -> Space:
    """The space of the usable sources. It lists the others with those already `excluded`."""
    excluded = dict(excluded)
    matched = _match_the_fit(photos, sources, excluded, settings, memory or Memory())
    faces = [face for face in matched.faces if face.source.path not in excluded]
    lookalikes = find_lookalikes(faces, matched.named_points)
    faces = finally_framed(faces, settings, [face.match.placement for face in faces])
    mouth_corners = []
    if any(face.open_mouth for face in faces):
        faces, corners = with_mouths_at_their_width(faces, matched.named_points)
        mouth_corners = corners.tolist()
    parts = dissect(faces, matched, settings)
    record = Record(
        settings=settings,
        source=digest,
        release=__version__,
        named_points=parts.named_points.tolist(),
        marks={number: points.tolist() for number, points in matched.panel.marks.items()},
        places=matched.places,
        mouth_corners=mouth_corners,
        photographs=[
            _photograph(face, doubt, photos)
            for face, doubt in zip(parts.faces, doubts(parts.faces), strict=True)
        ],
        excluded=_by_name(excluded, photos),
        lookalikes=lookalikes,
    )
    space = Space(
        record,
        shapes=parts.shapes,
        textures=parts.textures,
        mask=parts.mask,
        region=matched.region,
        panel=parallel_map(_panel_jpeg, list(matched.panel.textures)),
        views=parts.views,
        mouth=parts.mouth,
        head=parts.head,
    )
    return replace(space, texture_products=space.texture_gram(space.textures))


def _match_the_fit(
    photos: Path,
    sources: Sequence[Source],
    excluded: dict[Path, str],
    settings: StimulusSettings,
    memory: Memory,
) -> MatchedSet:
    """Match the faces, again if need be, until no unfit one has shaped the others' matches.

    Unfit photographs and templates join `excluded`.
    """
    starts = place_all(sources, settings, excluded, memory)
    has_seen_the_mouths = False
    while True:
        check_enough(len(starts), settings, photos, excluded)
        matched = steered(match_set(starts, settings, memory), settings)
        if not has_seen_the_mouths:
            has_seen_the_mouths = True
            closed = with_closed_mouths(starts, matched.faces, matched.named_points, memory)
            if closed:
                starts = closed
                continue
        standard = Standard([face.match.quality for face in matched.faces])
        misled = [
            face.source
            for face in matched.faces
            if face.source.template and standard.has_failed(face)
        ]
        if misled:
            starts = _without_templates(starts, misled, settings, excluded, memory)
            continue
        unfit = faults(matched.faces, standard, None if settings.aligned else matched.mask)
        copies = _copies(photos, [face for face in matched.faces if face.source.path not in unfit])
        # Copies match each other so well that, beside them, a few other faces may seem to fail.
        unfit = unfit | copies if matched.members.isdisjoint(copies) else copies
        excluded |= unfit
        starts = [face for face in starts if face.source.path not in unfit]
        if matched.members.isdisjoint(unfit):
            check_enough(len(starts), settings, photos, excluded)
            return matched


def _copies(photos: Path, faces: Sequence[Placed]) -> dict[Path, str]:
    """Why each copy among the faces is left out."""
    reasons = {}
    for original, copy in find_copies(faces):
        if not copy.source.is_told_from(original.source):
            name = relative_name(original.source.path, photos)
            reasons[copy.source.path] = f"near-duplicate of {name}. Keep one of them."
    return reasons


def _without_templates(
    starts: list[Placed],
    misled: list[Source],
    settings: StimulusSettings,
    excluded: dict[Path, str],
    memory: Memory,
) -> list[Placed]:
    """The starts, once the `misled` sources have been placed again with no template."""
    for source in misled:
        assert source.template is not None
        excluded[source.template] = (
            "this template was set aside: no face that matches the others lies at its points. "
            f"Check them against {source.path.name}."
        )
    unmarked = [replace(source, template=None) for source in misled]
    again = place_all(unmarked, settings, excluded, memory)
    new_start = {face.source.path: face for face in again}
    kept = [face for face in starts if face.source.path not in excluded]
    return [new_start.get(face.source.path, face) for face in kept]


def _photograph(face: Placed, doubt: str | None, photos: Path) -> Photograph:
    return Photograph(
        face=face.source.name,
        file=relative_name(face.source.path, photos),
        size=face.size,
        placement=face.match.placement.tolist(),
        quality=face.match.quality,
        template=face.source.template is not None,
        doubt=doubt,
        sha256=face.source.sha256,
    )


def _panel_jpeg(texture: np.ndarray) -> bytes:
    return encode(texture, ".jpg", PANEL_JPEG_QUALITY)


def encode_sources(
    space: Space, sources: Sequence[Source]
) -> tuple[dict[Path, Face], dict[Path, str]]:
    """New photographs as faces of a space, which they do not change, and why any is left out."""
    settings, members = space.settings, space.record.photographs
    excluded: dict[Path, str] = {}
    faces = place_all(sources, settings, excluded, Memory())
    starts = matches_of(faces)
    if settings.aligned:  # each starts from its centroid, as the members did
        centroid = frame.centroid(resized(space.mask, frame.SIZE))
        mean_start = (centroid - frame.CENTRE).astype(np.float32)
        starts = [replace(match, shape=match.shape - mean_start) for match in starts]
    marks = {number: np.array(points) for number, points in space.record.marks.items()}
    panel = Panel(np.array(parallel_map(decode, space.panel)), marks)
    unmatched = with_matches(faces, starts)

    def matched(faces: list[Placed]) -> list[Placed]:
        matches = correspond(
            matches_of(faces),
            space.region,
            realign=not settings.aligned,
            panel=panel,
            whole_head=settings.whole_head,
            is_easy=is_an_easy_set(len(space.panel), space.mouth is not None),
        )
        return with_matches(faces, matches)

    faces = matched(unmatched)
    named_points = np.array(space.record.named_points)
    if space.head:
        named_points = frame.apply(TO_FACE_FRAME, named_points)
    if space.mouth:  # any other space has no room for teeth, so its flow must do what it can
        closed = with_closed_mouths(unmatched, faces, named_points, Memory())
        faces = matched(closed) if closed else faces

    standard = Standard([member.quality for member in members])
    face_mask = space.head.outline if space.head else space.mask
    excluded |= faults(faces, standard, None if settings.aligned else face_mask)
    faces = [face for face in faces if face.source.path not in excluded]
    placements = [np.array(member.placement) for member in members]
    if space.head:
        placements = [placement @ FROM_FACE_FRAME for placement in placements]
    faces = finally_framed(faces, settings, placements)
    if space.record.mouth_corners:
        corners = np.array(space.record.mouth_corners)
        faces, _ = with_mouths_at_their_width(faces, named_points, corners)
    paths = [face.source.path for face in faces]
    return dict(zip(paths, dissect_new(faces, space), strict=True)), excluded
