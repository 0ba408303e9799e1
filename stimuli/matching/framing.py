"""From one photograph's file to the start of its match: where its face lies in the frame."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facespace.distance import grey
from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.stimuli.matching.correspondence import Match
from facespace.stimuli.photos import templates
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.reading import Patch, Unusable, by_stem, find_files, read_photograph
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import as_bytes
from facespace.study.settings.stimuli import StimulusSettings

BACKGROUND_TOLERANCE = 10  # grey levels: a JPEG's ringing, and less than the darkest skin


@dataclass(frozen=True)
class Source:
    """A photograph, and the template beside it."""

    path: Path
    template: Path | None = None


def find_sources(photos: Path) -> list[Source]:
    """The photographs in and below a folder, by name, or the one photograph that is named."""
    paths = by_stem([photos] if photos.is_file() else find_files(photos))
    folder = photos.parent if photos.is_file() else photos
    beside = by_stem(
        path
        for path in find_files(folder, templates.SUFFIXES, deep=folder == photos)
        if (own := paths.get(name_key(path.stem))) and own.parent == path.parent
    )
    return [Source(path, beside.get(key)) for key, path in paths.items()]


@dataclass(frozen=True)
class Placed:
    """A source, its upright size, and its match. Segmented images have a `silhouette` (GRID²)."""

    source: Source
    size: tuple[int, int]
    match: Match
    silhouette: np.ndarray | None = None

    def texture(self, settings: StimulusSettings) -> np.ndarray:
        """The photograph, sampled once at the displaced positions, at the size of the stimuli."""
        match = self.match
        if settings.size > frame.SIZE:  # finer patches of all photographs would fill the memory
            image = read_photograph(self.source.path)
            patch = Patch.cut(image, match.placement, settings.size)
            match = replace(
                match, patch=_segmented(patch, settings)[0] if settings.aligned else patch
            )
        if not settings.colour:
            match = replace(match, patch=replace(match.patch, pixels=grey(match.patch.pixels)))
        return match.texture(settings.size)


def place(source: Source, settings: StimulusSettings) -> Placed:
    """Read a source and find its face, or raise `Unusable`."""
    image = read_photograph(source.path)
    marks = named = None
    if source.template:
        template = templates.read_template(source.template)
        marks, named = template.points, template.named_points()
        if named is not None and not _is_plausible(named, image):
            raise FacespaceError(
                f"{source.template}: the pupils and mouth make no face in {source.path.name}, "
                f"which is {image.width} x {image.height} px. Give x and y in those pixels, from "
                "the top left."
            )
    if settings.aligned:
        return _framed(source, image, marks, settings)
    found = find_face(image) if named is None else [frame.similarity(frame.NAMED_POINTS, named)]
    best, *rivals = (Match(Patch.cut(image, at, frame.SIZE), at, marks=marks) for at in found)
    return Placed(source, image.size, replace(best, rivals=tuple(rivals)))


def _is_plausible(named: np.ndarray, image: Image.Image) -> bool:
    left, right, mouth = named @ [1, 1j]
    if abs(right - left) < 8 or (named < 0).any() or (named > image.size).any():
        return False
    mouth = (mouth - left) / (right - left)
    return 0.1 < mouth.real < 0.9 and 0.5 < mouth.imag < 1.8


def _framed(
    source: Source, image: Image.Image, marks: np.ndarray | None, settings: StimulusSettings
) -> Placed:
    """A segmented image, whose longer side fills the frame."""
    side = max(image.size)
    placement = frame.scaling(side / frame.SIZE, *(np.array(image.size) - side) // 2)
    patch, inside = _segmented(Patch.cut(image, placement, frame.SIZE), settings)
    if inside.mean() < 0.01:
        raise Unusable("no face: the image is blank. Remove it.")
    moments = cv2.moments(inside, binaryImage=True)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    offset = frame.apply(np.linalg.solve(placement, patch.origin), centroid) - 127.5
    if settings.centre:
        placement = placement @ frame.scaling(1, *offset)
    # For the match, every face starts from its centroid, wherever the frame has that.
    shape = np.zeros((frame.GRID, frame.GRID, 2), np.float32) + np.float32(
        offset * (not settings.centre)
    )
    silhouette = Patch(inside * 255, patch.origin).sample(placement, frame.SIZE)
    return Placed(source, image.size, Match(patch, placement, shape, marks), silhouette)


def _segmented(patch: Patch, settings: StimulusSettings) -> tuple[Patch, np.ndarray]:
    """A patch on the study's background, and 1 where it shows the head, or all of a scene."""
    pixels = patch.pixels
    border = np.vstack([pixels[0], pixels[:, 0], pixels[:, -1]])
    colour = np.median(border, axis=0)
    if (np.abs(border - colour).max(axis=1) <= 1).mean() < 0.5:  # it was not cut out
        return patch, np.ones(pixels.shape[:2], np.uint8)
    pixels = cv2.copyMakeBorder(pixels, 8, 8, 8, 8, cv2.BORDER_CONSTANT, value=colour.tolist())
    inside = 255 - cv2.inRange(pixels, colour - BACKGROUND_TOLERANCE, colour + BACKGROUND_TOLERANCE)
    outlines = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    inside = cv2.drawContours(np.zeros_like(inside), outlines, -1, 1, cv2.FILLED)
    if np.ptp([*colour, settings.background]) > 0:
        # A pixel at the edge is part old background: the more so, the nearer it is to that colour.
        contrast = np.abs(pixels - colour.astype(np.float32)).max(axis=2) * inside
        edge = cv2.erode(inside, np.ones((5, 5))) == 0
        share = edge * (1 - contrast / np.maximum(cv2.dilate(contrast, np.ones((5, 5))), 1))
        pixels = as_bytes(pixels + share[..., None] * (settings.background - colour))
        pixels[inside == 0] = settings.background
    return Patch(pixels, patch.origin @ frame.scaling(1, -8, -8)), inside
