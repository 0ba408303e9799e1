"""Separating a folder of photographs into shapes and textures, and encoding new photographs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facespace.errors import FacespaceError
from facespace.parallel import one_thread_each, parallel_map
from facespace.stimuli.matching import quality as screening
from facespace.stimuli.matching.correspondence import (
    PANEL,
    Match,
    Panel,
    correspond,
    face_region,
    shared_marks,
)
from facespace.stimuli.matching.framing import Placed, Source, place
from facespace.stimuli.matching.outline import filled, fit_outline
from facespace.stimuli.matching.reference import named_points, reframed
from facespace.stimuli.photos.reading import Unusable
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.stored import Photograph, Record, Space
from facespace.study.settings.stimuli import StimulusSettings

MAX_SIZE_RATIO = 1.4  # no adult's head is this much larger or smaller than the average


def levels_for(
    count: int, settings: StimulusSettings, photos: Path, excluded: Mapping[Any, str]
) -> tuple[int, ...]:
    """The component levels of `count` faces, or an error that says why they are too few."""
    levels = settings.components or (5, 15, int(np.clip(count - 2, 16, 98)))
    if levels[-1] <= count - 2:
        return levels
    left_out = "".join(f"\n  Left out {file}: {why}" for file, why in sorted(excluded.items()))
    lower = f", or give --components of at most {count - 2}" if count > 2 else ""
    wanted = f"{levels[-1]} components" if settings.components else "the default levels"
    raise FacespaceError(
        f"Too few faces: {photos} has {count} usable photographs, and {wanted} need "
        f"at least {levels[-1] + 2}. Add photographs (JPEG, PNG, TIFF, BMP, WebP or HEIC){lower}."
        f"{left_out}"
    )


def _place_all(
    sources: Sequence[Source], settings: StimulusSettings, excluded: dict[Path, str]
) -> list[Placed]:
    def attempt(source: Source) -> Placed | None:
        try:
            return place(source, settings)
        except Unusable as reason:
            excluded[source.path] = str(reason)
            return None

    return [placed for placed in parallel_map(attempt, sources, "Finding faces") if placed]


def _silhouette(group: Sequence[Placed], size: int) -> np.ndarray:
    """The mask in the reference that half of some segmented images cover."""
    total = np.zeros((frame.SIZE,) * 2, np.float32)
    for placed in group:
        where = frame.pixel_map(placed.match.shape, frame.SIZE)
        total += cv2.remap(placed.silhouette, where, None, cv2.INTER_LINEAR)  # type: ignore[arg-type]
    inside = resized(cv2.GaussianBlur(total / len(group), (0, 0), 1), 2 * size) > 127
    return resized(inside.astype(np.uint8) * 255, size)


def _with(group: Sequence[Placed], matches: Sequence[Match]) -> list[Placed]:
    return [replace(placed, match=match) for placed, match in zip(group, matches, strict=True)]


class _Matching:
    """The correspondence of a set of faces, in a reference of their own."""

    def __init__(self, group: Sequence[Placed], aligned: bool) -> None:
        # The panel is spread over the set, and holds the faces with templates first.
        order = sorted(
            range(len(group)), key=lambda i: (not group[i].source.template, i * 0.618 % 1)
        )
        chosen, rest = sorted(order[:PANEL]), order[PANEL:]
        self.members = {group[i].source.path for i in chosen}
        start = np.mean([group[i].match.shape for i in chosen], axis=0)
        group = _with(group, [replace(p.match, shape=p.match.shape - start) for p in group])
        self.region = face_region()
        if aligned:
            cells = cv2.dilate(_silhouette([group[i] for i in chosen], frame.GRID), np.ones((7, 7)))
            self.region = cells.astype(np.float32) / 255
        members = correspond([group[i].match for i in chosen], self.region, realign=not aligned)
        self.points = named_points(members, aligned)
        if not aligned:
            members, self.points = reframed(members, self.points)
        self.panel = np.array(parallel_map(Match.texture, members))
        self.marks = shared_marks(members)
        others = correspond(
            [group[i].match for i in rest],
            self.region,
            realign=not aligned,
            panel=Panel(self.panel, self.marks),
        )
        matches = dict(zip([*chosen, *rest], [*members, *others], strict=True))
        self.group = _with(group, [matches[i] for i in range(len(group))])

    def mask(self, settings: StimulusSettings) -> np.ndarray:
        if settings.aligned:
            return _silhouette(self.group, settings.size)
        seen = np.array([p.match.seen(p.match.shape) for p in self.group], np.float32).mean(axis=0)
        return filled(fit_outline(self.panel, resized(seen, frame.SIZE)), settings.size)


def _faults(
    group: Sequence[Placed], quality: float, mask: np.ndarray, settings: StimulusSettings
) -> dict[Path, str]:
    cells = None if settings.aligned else resized(mask, frame.GRID) > 127
    return {p.source.path: why for p in group if (why := screening.fault(p, quality, cells))}


def _at_scale(placed: Placed, scale: float) -> Placed:
    """A face with its head size moved from its placement into its shape."""
    ratio = frame.scale_of(placed.match.placement) / scale
    if not 1 / MAX_SIZE_RATIO < ratio < MAX_SIZE_RATIO:
        raise FacespaceError(
            f"The head in {placed.source.path} is {ratio:.1f} times the average size, so the set "
            "was not shot at one distance and resolution. Build with --no-keep-head-size."
        )
    change = frame.zoom(1 / ratio, frame.NAMED_POINTS[:2].mean(axis=0))
    return replace(placed, match=placed.match.placed(change))


def _framed(
    group: list[Placed], settings: StimulusSettings, placements: Sequence[np.ndarray]
) -> list[Placed]:
    """Photographs aligned by the pupils, or kept in proportion to the typical of `placements`."""
    if settings.aligned:
        return group
    group = _with(group, [placed.match.aligned(frame.NAMED_POINTS[:2]) for placed in group])
    scale = float(np.median([frame.scale_of(placement) for placement in placements]))
    return [_at_scale(placed, scale) for placed in group] if settings.keep_head_size else group


def _view(match: Match, outline: np.ndarray) -> bytes:
    view = match.patch.sample(match.placement, frame.SIZE)
    line = np.rint(frame.displace(match.shape, outline) * 16).astype(np.int32)
    return encode(cv2.polylines(view, [line], True, (0, 255, 120), 1, cv2.LINE_AA, 4), ".jpg")


def separate(
    photos: Path,
    sources: Sequence[Source],
    excluded: dict[Path, str],
    settings: StimulusSettings,
    digest: str,
) -> Space:
    """The space of the usable sources. The others join `excluded`, and leave no trace in it."""
    group = _place_all(sources, settings, excluded)
    while True:
        levels_for(len(group), settings, photos, excluded)
        matching = _Matching(group, settings.aligned)
        matched, mask = matching.group, matching.mask(settings)
        quality = float(np.median([placed.match.quality for placed in matched]))
        unfit = _faults(matched, quality, mask, settings)
        copies, lookalikes = screening.compare(
            [placed.match for placed in matched], matching.region
        )
        for pair in copies:
            # The copy with more pixels stays, or else the one with the shorter name.
            kept, copy = sorted(
                (matched[i] for i in pair),
                key=lambda p: (-np.prod(p.size), len(p.source.path.stem)),
            )
            if not {kept.source.path, copy.source.path} & unfit.keys():
                name = kept.source.path.relative_to(photos).as_posix()
                unfit[copy.source.path] = f"near-duplicate of {name}. Keep one of them."
        excluded |= unfit
        if not unfit.keys() & matching.members:  # or else they have shaped the others' matches
            break
        group = [placed for placed in group if placed.source.path not in unfit]

    stems = [placed.source.path.stem for placed in matched]
    matched = [placed for placed in matched if placed.source.path not in unfit]
    matched = _framed(matched, settings, [placed.match.placement for placed in matched])
    contours = cv2.findContours(resized(mask, 512) >> 7, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(contours[0], key=len)[::8, 0] / 2 - 0.25
    names = [placed.source.path.stem for placed in matched]
    record = Record(
        settings=settings,
        source=digest,
        named_points=matching.points.tolist(),
        marks={count: points.tolist() for count, points in matching.marks.items()},
        photographs=[
            Photograph(
                face=name,
                file=placed.source.path.relative_to(photos).as_posix(),
                size=placed.size,
                placement=placed.match.placement.tolist(),
                quality=placed.match.quality,
                template=placed.source.template is not None,
            )
            for name, placed in zip(names, matched, strict=True)
        ],
        excluded={path.relative_to(photos).as_posix(): excluded[path] for path in sorted(excluded)},
        lookalikes=[
            (stems[i], stems[j], alike)
            for i, j, alike in lookalikes
            if {stems[i], stems[j]} <= {*names}
        ],
    )
    return Space(
        record,
        np.array([placed.match.shape for placed in matched]),
        np.array(parallel_map(lambda placed: placed.texture(settings), matched)),
        mask,
        matching.region,
        parallel_map(lambda texture: encode(texture, ".jpg", 95), list(matching.panel)),
        parallel_map(lambda placed: _view(placed.match, outline), matched),
    )


@one_thread_each()
def encode_sources(
    space: Space, sources: Sequence[Source]
) -> tuple[dict[Path, Face], dict[Path, str]]:
    """New photographs as faces of a space, which they do not change, and why any is left out."""
    settings, members = space.settings, space.record.photographs
    excluded: dict[Path, str] = {}
    group = _place_all(sources, settings, excluded)
    matches = [placed.match for placed in group]
    if settings.aligned:  # each starts from its centroid, as the members did
        moments = cv2.moments(resized(space.mask, frame.SIZE))
        start = np.array([moments["m10"], moments["m01"]], np.float32) / moments["m00"] - 127.5
        matches = [replace(match, shape=match.shape - start) for match in matches]
    matches = correspond(matches, space.region, realign=not settings.aligned, panel=space.target())
    group = _with(group, matches)
    excluded |= _faults(group, float(np.median([p.quality for p in members])), space.mask, settings)
    group = [placed for placed in group if placed.source.path not in excluded]
    group = _framed(group, settings, [np.array(member.placement) for member in members])
    return {p.source.path: Face(p.match.shape, p.texture(settings)) for p in group}, excluded
