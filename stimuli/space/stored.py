"""A study's face space: every face's shape and texture, and the folder that stores them."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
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
from facespace.stimuli.photos.corrections import Corrections
from facespace.stimuli.photos.people import grouped
from facespace.stimuli.space import frame, pca
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.frame import Point
from facespace.stimuli.space.heads import HeadReference, Layers
from facespace.stimuli.space.images import encode
from facespace.stimuli.space.masks import HALF, filled, oval
from facespace.stimuli.space.opening import Mouth
from facespace.stimuli.space.renderer import Renderer
from facespace.study.folder import Study
from facespace.study.settings.stimuli import StimulusSettings

OVAL_SHARE = 0.95  # of the faces, which the oval mask lies inside


class Photograph(BaseModel):
    """Where one face came from. `file` is relative to the folder of photographs."""

    face: str
    file: str
    size: tuple[int, int]
    placement: list[list[float]]  # 3 x 3, from the frame to this photograph's pixels
    quality: float
    template: bool
    doubt: str | None = None  # why a part may be badly matched, or a whole head badly cut out
    sha256: str = ""  # of the file. Older releases recorded neither this nor the person
    person: str = ""


class LeftOut(BaseModel):
    """A photograph that gave no face. It has no `size` if it could not be read."""

    face: str
    file: str
    sha256: str = ""
    size: tuple[int, int] | None = None


class Record(BaseModel):
    """`space.json`. `source` is a digest of all that the correspondence depends on."""

    settings: StimulusSettings  # as built, whatever has been typed into study.toml since
    source: str
    named_points: tuple[Point, Point, Point]  # the reference's pupils and mouth, in the frame
    marks: dict[int, list[Point]]  # where the users' templates lie in the reference
    photographs: list[Photograph]
    excluded: dict[str, str]  # file: reason
    lookalikes: list[tuple[str, str, float]]  # faces that the build takes for one person
    release: str = ""  # of facespace. Up to 3.0.0, it was not recorded
    places: dict[str, Point] = {}  # where the points of corrections lie in the reference
    mouth_corners: list[Point] = []  # in the reference's face, if any mouth is open
    given_people: dict[str, str] = {}  # face: person, by the user's table or folders
    left_out: list[LeftOut] = []  # the photographs among the `excluded`
    corrections: Corrections = {}  # as this build applied them

    @property
    def entries(self) -> list[Photograph | LeftOut]:
        """Every photograph, used or not."""
        return [*self.photographs, *self.left_out]


@dataclass(frozen=True, eq=False)
class Space:
    """`shapes` (n, GRID, GRID, 2) and 8-bit `textures` (n, size, size[, 3]), with their reference.

    `mask` (size, size) is the reference's. `region` and the JPEG textures in `panel` are what a new
    photograph is matched to. `views` are JPEGs of the photographs with their outlines. Only a
    set with open mouths has a `mouth`, and only one of whole heads a `head`. `texture_products` are
    the textures' inner products, which in a large set take far longer than their PCA.
    """

    record: Record
    shapes: np.ndarray
    textures: np.ndarray
    mask: np.ndarray
    region: np.ndarray
    panel: list[bytes]
    views: list[bytes]
    mouth: Mouth | None = None
    head: HeadReference | None = None
    texture_products: np.ndarray | None = None  # up to 3.1.0, they were not stored

    @property
    def settings(self) -> StimulusSettings:
        return self.record.settings

    @cached_property
    def names(self) -> list[str]:
        return [photograph.face for photograph in self.record.photographs]

    @cached_property
    def people(self) -> list[str]:
        """Each face's person. In a study of an older release, lookalikes are one person."""
        if self.record.photographs[0].person:
            return [photograph.person for photograph in self.record.photographs]
        pairs = [(first, second) for first, second, _ in self.record.lookalikes]
        return list(grouped(self.names, pairs).values())

    @cached_property
    def rows_of_person(self) -> dict[str, list[int]]:
        """The rows of each person's faces."""
        rows: dict[str, list[int]] = {}
        for row, person in enumerate(self.people):
            rows.setdefault(person, []).append(row)
        return rows

    @property
    def rows_by_person(self) -> list[int]:
        """Every row, with each person's together, so that they can share that person's fold."""
        return [row for rows in self.rows_of_person.values() for row in rows]

    @property
    def most_components(self) -> int:
        """How many components remain, whoever is left out. One face is spent on the mean."""
        most_of_one_person = max(len(rows) for rows in self.rows_of_person.values())
        return len(self.names) - most_of_one_person - 1

    def index(self, name: str) -> int:
        """The row of a face, named by its photograph's stem or file name, in any letter case."""
        keys = [name_key(face) for face in self.names]
        for key in (name_key(name), name_key(Path(name).stem)):
            if key in keys:
                return keys.index(key)
        for index, photograph in enumerate(self.record.photographs):
            if name_key(photograph.file) == name_key(Path(name).as_posix()):
                return index
        close = get_close_matches(name, self.names, n=3, cutoff=0)
        raise FacespaceError(f"The study has no face {name!r}. The nearest are {', '.join(close)}.")

    def face(self, name: str) -> Face:
        """One face's shape and texture, by its name."""
        index = self.index(name)
        return Face(self.shapes[index], self.textures[index])

    @cached_property
    def average(self) -> Face:
        """The mean shape and the mean texture."""
        return Face(self.shapes.mean(axis=0), self.textures.mean(axis=0, dtype=np.float32))

    @property
    def _layers(self) -> Layers | None:
        """What the channels of a texture hold, in a set of whole heads."""
        if self.head is None:
            return None
        settings = self.settings
        return Layers(3 if settings.colour else 1, has_background=settings.mask == "none")

    @cached_property
    def renderer(self) -> Renderer:
        """What draws any face as this study's stimuli are drawn."""
        settings = self.settings
        window = self._oval() if settings.mask == "oval" else None
        if settings.mask == "none" and not self.head:  # images that keep their framing show whole
            window = np.full_like(self.mask, 255)
        return Renderer(
            self.mask, settings.background, settings.aligned, window, self.mouth, self._layers
        )

    def _oval(self) -> np.ndarray:
        mask = cv2.resize(self.mask, (frame.SIZE, frame.SIZE))
        in_frame = Renderer(mask, 0, self.settings.aligned, mouth=self.mouth)
        outlines = [in_frame.warp(shape).alpha > HALF for shape in self.shapes]
        return filled(oval(np.mean(outlines, axis=0) >= OVAL_SHARE), self.settings.size)

    @property
    def pupil_distance(self) -> float:
        """The reference's, in units of the frame."""
        return math.dist(*self.record.named_points[:2])

    @cached_property
    def _rendered(self) -> tuple[np.ndarray, np.ndarray]:
        renderer = self.renderer
        alphas = np.empty(self.textures.shape[:3], np.uint8)
        images = np.empty((*alphas.shape, 3) if self.settings.colour else alphas.shape, np.uint8)

        def render(index: int) -> None:
            warp = renderer.warp(self.shapes[index])
            images[index], alphas[index] = warp.drawn(self.textures[index])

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
        grid = shapes.shape[1]
        cells = cv2.resize(self.mask, (grid, grid), interpolation=cv2.INTER_AREA) > HALF
        return pca.gram(shapes, cells) * (frame.SIZE / grid) ** 2

    def texture_gram(self, textures: np.ndarray) -> np.ndarray:
        """Inner products of textures inside the mask. Cut-out ones vary nowhere else."""
        if self._layers:  # a kept background is no part of anyone's head
            return pca.gram(textures[..., self._layers.moving])
        return pca.gram(textures, None if self.settings.aligned else self.mask > HALF)

    @cached_property
    def shape_components(self) -> pca.Components:
        return pca.Components(self.shape_gram(self.shapes), self.people)

    @cached_property
    def texture_components(self) -> pca.Components:
        products = self.texture_products
        if products is None:
            products = self.texture_gram(self.textures)
        return pca.Components(products, self.people)

    @cached_property
    def pixel_components(self) -> pca.Components:
        return pca.Components(pca.gram(self.originals), self.people)

    @property
    def pixel_variance(self) -> float:
        """The originals' variance per pixel and channel, in which the papers express errors."""
        return float(self.pixel_components.variances.sum() / self.originals[0].size)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The name and content of each file of the folder `space/`."""
        yield "space.json", self.record.model_dump_json(indent=1).encode()
        arrays = {
            "shapes": self.shapes,
            "textures": self.textures,
            "mask": self.mask,
            "region": self.region,
        }
        if self.texture_products is not None:
            arrays["texture_products"] = self.texture_products
        for part in (self.mouth, self.head):
            if part:
                arrays |= {item.name: getattr(part, item.name) for item in fields(part)}
        archive = io.BytesIO()
        np.savez(archive, allow_pickle=False, **arrays)
        yield "faces.npz", archive.getvalue()
        for folder, pictures in (("panel", self.panel), ("views", self.views)):
            for number, content in enumerate(pictures):
                yield f"{folder}/{number:04}.jpg", content
        yield "reference.png", encode(self.renderer.render(self.average))


def open_space(study: PathLike) -> Space:
    """Open the face space of a built study.

    Parameters
    ----------
    study
        The folder that `build` made.

    Returns
    -------
    Space
        The faces' `names`, `shapes` and `textures`, their components, and the study's `renderer`.

    Examples
    --------
    >>> space = facespace.open_space("study")
    >>> morph = (space.face("anna") + space.face("ben")) / 2
    >>> image = space.renderer.render(morph)
    """
    folder = Study.open(study).space
    try:
        return _read(folder)
    except (FileNotFoundError, ValueError, KeyError, EOFError, BadZipFile):
        raise FacespaceError(
            f"{folder} is missing or damaged. Restore it from a backup, or build the same "
            "photographs into a new study."
        ) from None


def _read(folder: Path) -> Space:
    record = Record.model_validate_json((folder / "space.json").read_bytes())
    panel, views = _numbered_pictures(folder / "panel"), _numbered_pictures(folder / "views")
    with np.load(folder / "faces.npz") as arrays:
        shapes, textures = arrays["shapes"], arrays["textures"]
        mask, region = arrays["mask"], arrays["region"]
        mouth = Mouth(arrays["line"], arrays["parting"]) if "line" in arrays else None
        head = HeadReference(arrays["outline"], arrays["crown"]) if "crown" in arrays else None
        products = arrays.get("texture_products")
    if not panel or not len(views) == len(shapes) == len(record.photographs):
        raise ValueError("the files do not belong together")
    return Space(record, shapes, textures, mask, region, panel, views, mouth, head, products)


def _numbered_pictures(folder: Path) -> list[bytes]:
    """0000.jpg, 0001.jpg and so on, but no other file that a user keeps there."""
    pictures: list[bytes] = []
    while True:
        path = folder / f"{len(pictures):04}.jpg"
        if not path.is_file():
            return pictures
        pictures.append(path.read_bytes())
