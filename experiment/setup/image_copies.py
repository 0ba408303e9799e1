"""Copying the images that a conditions table names into a study's stimulus set."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from facespace.errors import FacespaceError, UnreadableImage
from facespace.experiment.setup.manifest_origins import origins_by_checksum
from facespace.files.images import open_image
from facespace.files.names import file_stem, whole_name
from facespace.files.text import name_key
from facespace.files.writer import Draft
from facespace.parallel import parallel_map
from facespace.study.conditions import NO_ADAPTOR, ConditionsTable
from facespace.study.design import TaskName
from facespace.study.origins import Origin

MAX_IMAGES = 20_000
MID_GREY, OPAQUE = 128, 255
CORNER_TOLERANCE = 3  # grey levels: a JPEG's noise


@dataclass(frozen=True)
class Copied:
    """One image in the study. `background` is its top corners' grey level, if they share one."""

    file: str
    sha256: str
    width: int
    height: int
    background: int | None
    origin: Origin


def locate_images(table: ConditionsTable, task: TaskName, folder: Path) -> ConditionsTable:
    """The table with each image's full path. Its own paths lead from `folder`."""
    finder = _Finder(folder)
    for column in table.file_columns(task):
        found: dict[str, str] = {}
        for number, row in table.rows.items():
            cell = row[column]
            if cell in found:
                continue
            if column == "adaptor" and name_key(cell) == NO_ADAPTOR:
                found[cell] = NO_ADAPTOR
                continue
            path = finder.find(cell)
            if path is None:
                raise table.error(
                    number,
                    f"{column} names {cell}, and there is no such file in {folder.resolve()}. "
                    "Correct the name, with its ending, or put the file there.",
                )
            found[cell] = str(path)
        table = table.with_column(column, [found[cell] for cell in table.cells(column)])
    return table


class _Finder:
    """A table gives the same study on every system: slashes and letter case are free.

    Each file comes back as the disk spells it, or `A.png` and `a.png` would be two images.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, cell: str) -> Path | None:
        path = self._folder
        for part in Path(cell.replace("\\", "/")).parts:
            alike = self._names_in(path).get(name_key(part), [])
            path = path / (alike[0] if len(alike) == 1 else part)
        return Path(path.parent.resolve(), path.name) if path.is_file() else None

    def _names_in(self, folder: Path) -> dict[str, list[str]]:
        """A folder's names, by their `name_key`. It is listed only once."""
        if folder not in self._listings:
            names = self._listings[folder] = {}
            with suppress(OSError):  # it is no folder, or one that may only be passed through
                for entry in folder.iterdir():
                    names.setdefault(name_key(entry.name), []).append(entry.name)
        return self._listings[folder]


def copy_images(
    table: ConditionsTable, task: TaskName, draft: Draft
) -> tuple[ConditionsTable, list[Copied]]:
    """Write a located table's images to `stimuli/`, and return it with their names there."""
    columns = table.file_columns(task)
    first_row: dict[str, int] = {}
    for number, row in table.rows.items():
        for column in columns:
            first_row.setdefault(row[column], number)
    first_row.pop(NO_ADAPTOR, None)
    if len(first_row) > MAX_IMAGES:
        raise FacespaceError(
            f"{table.source} has {len(first_row):,} images, and the limit is {MAX_IMAGES:,}. "
            "Use fewer, or choose some with `where`."
        )
    names = _distinct_names(first_row)
    origins = origins_by_checksum(map(Path, names))

    def copy(source: str) -> Copied:
        content = Path(source).read_bytes()
        try:
            image = open_image(content)
        except UnreadableImage as cause:
            raise table.error(first_row[source], f"{source}: {cause}") from None
        sha256 = draft.write(f"stimuli/{names[source]}", content)
        origin = origins.get(sha256, Origin())
        return Copied(names[source], sha256, image.width, image.height, _background(image), origin)

    copied = parallel_map(copy, list(names), "Copying images")
    for column in columns:
        in_study = [names.get(cell, NO_ADAPTOR) for cell in table.cells(column)]
        table = table.with_column(column, in_study)
    return table, copied


def _distinct_names(sources: Iterable[str]) -> dict[str, str]:
    """Each file keeps its name or, if that is taken, gains its folder's, and then a number."""
    paths = {source: Path(source) for source in sources}
    bearers = Counter(name_key(path.name) for path in paths.values())
    names, taken = {}, set()
    for source, path in paths.items():
        is_shared = bearers[name_key(path.name)] > 1
        stem = file_stem(f"{path.parent.name}_{path.stem}" if is_shared else path.stem)
        name, number = whole_name(stem + path.suffix), 1
        while name_key(name) in taken:
            number += 1
            name = whole_name(f"{stem}_{number}{path.suffix}")
        taken.add(name_key(name))
        names[source] = name
    return names


def _background(image: Image.Image) -> int | None:
    corners = [image.crop((x, 0, x + 1, 1)).convert("RGBA") for x in (0, image.width - 1)]
    pixels = [corner.tobytes() for corner in corners]
    channels = [value for pixel in pixels for value in pixel[:3]]
    is_opaque = all(pixel[3] == OPAQUE for pixel in pixels)
    is_one_grey = max(channels) - min(channels) <= CORNER_TOLERANCE
    return channels[0] if is_opaque and is_one_grey else None


def common_background(images: list[Copied]) -> int:
    """The grey that all the images stand on, so that no edge shows. Otherwise, mid grey."""
    levels = sorted(image.background for image in images if image.background is not None)
    if len(levels) == len(images) and levels[-1] - levels[0] <= CORNER_TOLERANCE:
        return levels[len(levels) // 2]
    return MID_GREY
