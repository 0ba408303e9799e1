"""From one photograph's file to the start of its match: where its face lies in the frame."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError
from facespace.parallel import parallel_map
from facespace.stimuli.cutout.matte import Matte
from facespace.stimuli.matching.match import Match, no_displacement
from facespace.stimuli.matching.memory import Memory, key_of
from facespace.stimuli.matching.segmented import on_background
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.reading import Patch, Preview
from facespace.stimuli.photos.sources import Source
from facespace.stimuli.photos.templates import Template, read_template
from facespace.stimuli.photos.unusable import BadTemplate, Unusable
from facespace.stimuli.space import frame
from facespace.study.settings.stimuli import StimulusSettings

MIN_HEAD_SHARE = 0.01  # of a segmented image
MIN_SIDE_PX = 16
PREVIEW_SIDE_PX = 640  # enough for a head that takes up half of a portrait's width
NEAR_ENOUGH = 0.2  # pupil distances: from this near to a user's points, the flow finds them
MAX_SIZE_RATIO = 1.4  # no adult's head is this much larger or smaller than the average


@dataclass(frozen=True)
class OpenMouth:
    """The `edges` (2, n, 2) of an opening in a photograph's pixels, and the patch that shows it."""

    edges: np.ndarray
    patch: Patch


@dataclass(frozen=True)
class Placed:
    """A source, its upright size, and its match. Segmented images have a `silhouette` (SIZE²).

    With an `open_mouth`, the match's patch has that mouth closed. A whole head has a `matte`.
    """

    source: Source
    size: tuple[int, int]
    match: Match
    silhouette: np.ndarray | None = None
    open_mouth: OpenMouth | None = None
    matte: Matte | None = None

    @property
    def opening(self) -> np.ndarray:
        """The edges (2, n, 2) of its open mouth, in the frame."""
        assert self.open_mouth is not None
        return frame.apply(np.linalg.inv(self.match.placement), self.open_mouth.edges)

    def read_patch(self, placement: np.ndarray, size: int) -> Patch:
        """What an image of `size` x `size` needs of the photograph, which is read again."""
        preview = Preview.for_patch(self.source.path, self.size, placement, size)
        return preview.patch(placement, size)

    def as_photographed(self, settings: StimulusSettings) -> Match:
        """The match, with a patch that is unchanged, and as wide and fine as the stimuli need."""
        if settings.size <= frame.SIZE and self.matte is None:
            return replace(self.match, patch=(self.open_mouth or self.match).patch)
        # Finer patches of all photographs would fill the memory, so this one is read again.
        patch = self.read_patch(self.match.placement, settings.size)
        if settings.aligned:
            patch, _ = on_background(patch, settings.background)
        return replace(self.match, patch=patch)


def matches_of(faces: Sequence[Placed]) -> list[Match]:
    return [face.match for face in faces]


def with_matches(faces: Sequence[Placed], matches: Sequence[Match]) -> list[Placed]:
    return [replace(face, match=match) for face, match in zip(faces, matches, strict=True)]


def place_all(
    sources: Sequence[Source], settings: StimulusSettings, excluded: dict[Path, str], memory: Memory
) -> list[Placed]:
    """The sources in which a face is found. The others, and bad templates, join `excluded`."""

    def attempt(source: Source) -> Placed | None:
        try:
            return _place_corrected(source, settings, memory)
        except BadTemplate as error:
            excluded[error.path] = f"this template was set aside: {error.cause}"
            return attempt(replace(source, template=None))
        except Unusable as reason:
            excluded[source.path] = str(reason)
            return None

    return [face for face in parallel_map(attempt, sources, "Finding faces") if face]


def _place_corrected(source: Source, settings: StimulusSettings, memory: Memory) -> Placed:
    """A user's points place a face only if the detector does not find it there.

    Then moving a point leaves the set's match as it was, and only this face is matched again.
    """
    if settings.aligned or not (source.correction and source.correction.start):
        return _place(source, settings, memory)
    given = np.array(source.correction.start)
    with suppress(Unusable):
        face = _place(source, settings, memory)
        in_frame = frame.apply(np.linalg.inv(face.match.placement), given)
        if np.abs(in_frame - frame.NAMED_POINTS).max() < NEAR_ENOUGH * frame.PUPIL_DISTANCE:
            return face
    return _place(source, settings, memory, named_points=given)


def _place(
    source: Source,
    settings: StimulusSettings,
    memory: Memory,
    named_points: np.ndarray | None = None,
    least_side_px: float = PREVIEW_SIDE_PX,
) -> Placed:
    """The face is looked for in a small copy first, and in the whole photograph if it is small."""
    preview = Preview.read(source.path, least_side_px)
    width, height = size = preview.full_size
    if min(size) < MIN_SIDE_PX:
        raise Unusable(f"no face fits in {width} x {height} px. Remove it.")
    template = _template(source, size)
    marks = template.points if template else None
    if settings.aligned:
        return _place_segmented(source, preview, marks, settings)
    if template:
        named_points = template.named_points()
    if named_points is None:
        placements = _found(source, preview, memory)
    else:
        placements = [frame.similarity(frame.NAMED_POINTS, named_points)]
    if not placements or not preview.fine_enough(placements[0], frame.SIZE):
        return _place(source, settings, memory, named_points, least_side_px=math.inf)
    best, *rivals = (
        Match(preview.patch(placement, frame.SIZE), placement, marks=marks)
        for placement in placements
    )
    return Placed(source, size, replace(best, rivals=tuple(rivals)))


def _found(source: Source, preview: Preview, memory: Memory) -> list[np.ndarray]:
    """The detector's placements. There are none if the whole photograph is still to be searched."""
    key = key_of(source.sha256 or source.path, preview.shrinking)
    if key not in memory:
        try:
            memory[key] = np.array(find_face(preview.image))
        except Unusable:
            if preview.shrinking == 1:
                raise
            return []
    return [preview.to_photograph @ placement for placement in memory[key]]


def _template(source: Source, size: tuple[int, int]) -> Template | None:
    if source.template is None:
        return None
    template = read_template(source.template)
    if not template.fits(size):
        raise BadTemplate(
            source.template,
            f"its points make no face in {source.path.name}, which is {size[0]} x "
            f"{size[1]} px. Give x and y in those pixels, from the top left.",
        )
    return template


def _place_segmented(
    source: Source, preview: Preview, marks: np.ndarray | None, settings: StimulusSettings
) -> Placed:
    """An image that keeps its framing: its longer side fills the frame."""
    side = max(preview.full_size)
    left, top = (np.array(preview.full_size) - side) // 2
    placement = frame.scaling(side / frame.SIZE, left, top)
    patch, head = on_background(preview.patch(placement, frame.SIZE), settings.background)
    if head.mean() < MIN_HEAD_SHARE:
        raise Unusable("no face: the image is blank. Remove it.")
    patch_to_frame = np.linalg.solve(placement, patch.origin)
    off_centre = frame.apply(patch_to_frame, frame.centroid(head)) - frame.CENTRE
    # For the match, every face starts from its centroid, wherever the frame has that.
    shape = no_displacement()
    if settings.centre:
        placement = placement @ frame.shift(*off_centre)
    else:
        shape += off_centre.astype(np.float32)
    silhouette = Patch(head * 255, patch.origin).sample(placement, frame.SIZE)
    return Placed(source, preview.full_size, Match(patch, placement, shape, marks), silhouette)


def finally_framed(
    faces: list[Placed], settings: StimulusSettings, placements: Sequence[np.ndarray]
) -> list[Placed]:
    """Matched faces aligned by the pupils, or kept in proportion to the typical of `placements`."""
    if settings.aligned:
        return faces
    faces = with_matches(faces, [face.match.aligned(frame.PUPILS) for face in faces])
    if not settings.keep_head_size:
        return faces
    typical_scale = float(np.median([frame.scale_of(placement) for placement in placements]))
    return [_with_head_size(face, typical_scale) for face in faces]


def _with_head_size(face: Placed, typical_scale: float) -> Placed:
    """A face with its head size moved from its placement into its shape."""
    ratio = frame.scale_of(face.match.placement) / typical_scale
    if not 1 / MAX_SIZE_RATIO < ratio < MAX_SIZE_RATIO:
        raise FacespaceError(
            f"The head in {face.source.path} is {ratio:.1f} times the average size, so the set "
            "was not shot at one distance and resolution. Build with `keep_head_size=False`."
        )
    return replace(face, match=face.match.placed(frame.zoom(1 / ratio, frame.BETWEEN_PUPILS)))
