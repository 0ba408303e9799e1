"""A study's face space: every face's shape and texture, and the folder that stores them."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from pydantic import BaseModel

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key
from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import Panel
from facespace.stimuli.matching.outline import filled, oval
from facespace.stimuli.space import frame, pca
from facespace.stimuli.space.face import Face, Renderer
from facespace.stimuli.space.images import decode, encode
from facespace.study.folder import Study
from facespace.study.settings.stimuli import StimulusSettings

Point = tuple[float, float]


class Photograph(BaseModel):
    """Where one face came from. `file` is relative to the folder of photographs."""

    face: str
    file: str
    size: tuple[int, int]
    placement: list[list[float]]  # 3 x 3, from the frame to this photograph's pixels
    quality: float
    template: bool


class Record(BaseModel):
    """`space.json`. `source` is a digest of all that the correspondence depends on."""

    settings: StimulusSettings  # as built, whatever has been typed into study.toml since
    source: str
    named_points: tuple[Point, Point, Point]  # the reference's pupils and mouth, in the frame
    marks: dict[int, list[Point]]  # where the users' templates lie in the reference
    photographs: list[Photograph]
    excluded: dict[str, str]  # file: reason
    lookalikes: list[tuple[str, str, float]]


@dataclass(frozen=True, eq=False)
class Space:
    """`shapes` (n, GRID, GRID, 2) and 8-bit `textures` (n, size, size[, 3]), with their reference.

    `mask` (size, size) is the reference's. `region` and the JPEG textures in `panel` are what a new
    photograph is matched to. `views` are JPEGs of the photographs with their outlines.
    """

    record: Record
    shapes: np.ndarray
    textures: np.ndarray
    mask: np.ndarray
    region: np.ndarray
    panel: list[bytes]
    views: list[bytes]

    @property
    def settings(self) -> StimulusSettings:
        return self.record.settings

    @cached_property
    def names(self) -> list[str]:
        return [photograph.face for photograph in self.record.photographs]

    def index(self, name: str) -> int:
        """The row of a face, named by its photograph's stem or file name, in any letter case."""
        keys = [name_key(own) for own in self.names]
        for key in (name_key(name), name_key(Path(name).stem)):
            if key in keys:
                return keys.index(key)
        close = get_close_matches(name, self.names, 3, 0) or self.names[:3]
        raise FacespaceError(f"The study has no face {name!r}. The nearest are {', '.join(close)}.")

    def face(self, name: str) -> Face:
        index = self.index(name)
        return Face(self.shapes[index], self.textures[index])

    @cached_property
    def average(self) -> Face:
        return Face(self.shapes.mean(axis=0), self.textures.mean(axis=0, dtype=np.float32))

    @cached_property
    def renderer(self) -> Renderer:
        window = None
        if self.settings.mask == "oval":
            own = Renderer(cv2.resize(self.mask, (frame.SIZE,) * 2), 0)
            inside = np.mean([own.warp(shape).alpha > 127 for shape in self.shapes], axis=0)
            window = filled(oval(inside >= 0.95), self.settings.size)
        return Renderer(self.mask, self.settings.background, self.settings.aligned, window)

    @cached_property
    def _rendered(self) -> tuple[np.ndarray, np.ndarray]:
        renderer, images = self.renderer, np.empty_like(self.textures)
        alphas = np.empty(images.shape[:3], np.uint8)

        def render(index: int) -> None:
            warp = renderer.warp(self.shapes[index])
            images[index], alphas[index] = warp.draw(self.textures[index]), warp.alpha

        parallel_map(render, range(len(images)))
        return images, alphas

    @property
    def originals(self) -> np.ndarray:
        """Every face rendered from its own shape and texture: ORIG, before luminance matching."""
        return self._rendered[0]

    @property
    def alphas(self) -> np.ndarray:
        """The mask of each of the `originals`."""
        return self._rendered[1]

    def shape_gram(self, shapes: np.ndarray) -> np.ndarray:
        """Inner products of shapes inside the reference's mask, summed over the frame's pixels."""
        cells = cv2.resize(self.mask, (frame.GRID,) * 2, interpolation=cv2.INTER_AREA) > 127
        return pca.gram(shapes, cells) * (frame.SIZE / frame.GRID) ** 2

    def texture_gram(self, textures: np.ndarray) -> np.ndarray:
        """Inner products of textures inside the mask. Segmented ones vary nowhere else."""
        return pca.gram(textures, None if self.settings.aligned else self.mask > 127)

    @cached_property
    def shape_components(self) -> pca.Components:
        return pca.Components(self.shape_gram(self.shapes))

    @cached_property
    def texture_components(self) -> pca.Components:
        return pca.Components(self.texture_gram(self.textures))

    @cached_property
    def pixel_components(self) -> pca.Components:
        return pca.Components(pca.gram(self.originals))

    @property
    def pixel_variance(self) -> float:
        """The originals' variance per pixel and channel, in which the papers express errors."""
        return float(self.pixel_components.variances.sum() / self.textures[0].size)

    def save(self, folder: Path) -> None:
        (folder / "space.json").write_text(self.record.model_dump_json(indent=1), "utf-8")
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        np.savez(folder / "faces.npz", **arrays)
        for name in _JPEGS:
            (folder / name).mkdir()
            for number, content in enumerate(getattr(self, name)):
                (folder / name / f"{number:04}.jpg").write_bytes(content)
        (folder / "reference.png").write_bytes(encode(self.renderer.render(self.average)))

    def target(self) -> Panel:
        """What a new photograph is matched to."""
        marks = {count: np.array(points) for count, points in self.record.marks.items()}
        return Panel(np.array(parallel_map(decode, self.panel)), marks)


_ARRAYS = ("shapes", "textures", "mask", "region")
_JPEGS = ("panel", "views")


def open_space(study: PathLike) -> Space:
    """The face space of a built study."""
    folder = Study.open(study).space
    try:
        record = Record.model_validate_json((folder / "space.json").read_bytes())
        with np.load(folder / "faces.npz") as file:
            parts = {name: file[name] for name in _ARRAYS}
        for name in _JPEGS:
            parts[name] = [path.read_bytes() for path in sorted((folder / name).glob("[0-9]*.jpg"))]
        if parts["panel"] and len(parts["views"]) == len(parts["shapes"]) == len(
            record.photographs
        ):
            return Space(record, **parts)
    except (FileNotFoundError, ValueError, KeyError, EOFError, BadZipFile):
        pass
    raise FacespaceError(
        f"{folder} is missing or damaged. Restore it from a backup, or build the same photographs "
        "into a new study."
    )
