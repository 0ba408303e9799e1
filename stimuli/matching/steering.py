"""Matching the faces that a user has corrected, so that they follow their named points."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facespace.stimuli.matching.correspondence import correspond
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.open_mouths import with_lips_closed
from facespace.stimuli.matching.reference import MatchedSet
from facespace.stimuli.matching.solver import Panel
from facespace.stimuli.photos.points import (
    ON_THE_EDGE,
    Points,
    as_array,
)
from facespace.stimuli.space import frame
from facespace.study.settings.stimuli import StimulusSettings

# How far a point's pull reaches, as an SD in the frame: over an eye, or along the face's edge.
REACH, REACH_AT_THE_EDGE = 12, 34


def steered(matched: MatchedSet, settings: StimulusSettings) -> MatchedSet:
    """The set, once each corrected face is matched again to the others, and to its points.

    This is a second step, because only a finished reference says where those points belong.
    """
    corrected = [row for row, face in enumerate(matched.faces) if face.source.points]
    if not corrected:
        return matched
    places = matched.places

    # Eyes, nose and mouth may have been taken for something else, and the flow must start anew.
    # At the edge, it would only follow the same beard or shadow again.
    rows_with: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row in corrected:
        inner = tuple(name for name in matched.faces[row].source.points if name not in ON_THE_EDGE)
        if inner:
            rows_with[inner].append(row)
    faces = list(matched.faces)
    member_rows = [row for row, face in enumerate(faces) if face.source.path in matched.members]
    for names, rows in rows_with.items():
        others = [place for place, row in enumerate(member_rows) if row not in rows]
        targets = matched.panel.textures[others] if others else matched.panel.textures
        panel = Panel(targets, {len(names): np.array([places[name] for name in names])})
        matches = correspond(
            [_marked(faces[row], names) for row in rows],
            matched.region,
            realign=not settings.aligned,
            panel=panel,
            whole_head=settings.whole_head,
            is_easy=matched.is_easy,
        )
        for row, match in zip(rows, matches, strict=True):
            faces[row] = replace(faces[row], match=match)

    textures = matched.panel.textures.copy()
    for row in corrected:
        names = tuple(faces[row].source.points)
        faces[row] = replace(faces[row], match=_pulled(_marked(faces[row], names), names, places))
        if row in member_rows:
            textures[member_rows.index(row)] = faces[row].match.texture()
    panel = replace(matched.panel, textures=textures)
    return replace(matched, faces=faces, panel=panel)


def _marked(face: Placed, names: Sequence[str]) -> Match:
    """A face's match, with some of its points. An open mouth is matched closed, and so are they."""
    points = np.array([face.source.points[name] for name in names])
    return replace(face.match, marks=with_lips_closed(face, points, frame.PUPIL_DISTANCE))


def _pulled(match: Match, names: Sequence[str], places: Points) -> Match:
    """A match bent the rest of the way to its marks, which have `names`. Other `places` stay put.

    The flow only weighs the points against the image, which is what misled it in the first place.
    """
    in_reference = as_array(places)
    now = frame.displace(match.shape, in_reference)
    wanted = now.copy()
    given = [list(places).index(name) for name in names]
    wanted[given] = match.marks_in_frame()
    reaches = np.array([REACH_AT_THE_EDGE if name in ON_THE_EDGE else REACH for name in places])

    def influences(where: np.ndarray) -> np.ndarray:
        distances = np.linalg.norm(where[..., None, :] - in_reference, axis=-1)
        return np.exp(-((distances / reaches) ** 2) / 2)

    pulls = np.linalg.solve(influences(in_reference), wanted - now)
    shape = match.shape + influences(frame.centres(len(match.shape))) @ pulls
    return replace(match, shape=frame.unfolded(shape.astype(np.float32)), marks=None)
