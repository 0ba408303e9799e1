"""A conditions table for a folder of images, from what the folder's manifest says of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import comb
from pathlib import Path
from typing import NamedTuple

from facespace.errors import FacespaceError
from facespace.experiment.setup.conditions_table import check_length, rows_meeting
from facespace.files.drafts import STUDY_FILE
from facespace.files.images import has_image_suffix
from facespace.files.names import as_on_disk
from facespace.files.tables import read_table
from facespace.files.text import name_key
from facespace.study.conditions import FIRST_ROW, IMAGE_COLUMNS, ConditionsTable, as_number
from facespace.study.design import TaskName, level_text
from facespace.study.origins import ORIGIN_COLUMNS
from facespace.study.paper import LEVEL_COLUMN, is_original
from facespace.study.stimulus_set import MANIFEST, PART_COLUMNS, is_amount_of_mix

Row = dict[str, str]

# What a manifest measures of an image or records of its making. None of it is a factor.
BOOKKEEPING = {
    *("file", "sha256", "tool", "space", "smoothed_px", "clipped", "cut_off", "seed", "spread"),
    *("n", "faces", "first", "second", "width", "height", "finish", "person", "mse", "error"),
    *("luminance", "contrast", "sharpness", "outline", "area", "ssim"),
    *ORIGIN_COLUMNS,
}
LEVEL_COLUMNS = ("sd", "percent", *PART_COLUMNS, LEVEL_COLUMN)  # how far an image was changed
PAIR_STEPS = 2  # along a morph, as in studies of categorical perception
EMPTY = "none"


class Pair(NamedTuple):
    standard: Row
    changed: Row
    values: Row  # what describes the pair


def images_in(folder: Path) -> list[Row]:
    """Each picture's `file`, and whatever describes it."""
    if not folder.is_dir():
        raise FacespaceError(f"{folder} is not a folder. As `images`, name a folder of pictures.")
    has_manifest = (folder / MANIFEST).is_file()
    images = _listed_images(folder) if has_manifest else _found_images(folder)
    if not images:
        raise FacespaceError(f"{folder} holds no pictures. As `images`, name a folder that does.")
    return images


def conditions_for_folder(
    folder: Path, task: TaskName, where: Sequence[str], *, is_adaptive: bool
) -> ConditionsTable:
    images = images_in(folder)
    listing = ConditionsTable(str(folder), dict(enumerate(images)))
    chosen = [images[index] for index in rows_meeting(listing, where)]
    columns = descriptive_columns(chosen)
    level = _level_column(columns)

    if IMAGE_COLUMNS[task] == ("image",):
        rows = [{"image": image["file"]} | _values(image, columns) for image in chosen]
    elif level is None:
        rows = _rows(_unrelated_pairs(chosen, columns, task), task, both_ways=False)
    else:
        pairs = _graded_pairs(images, chosen, columns, level, task, is_adaptive)
        rows = _rows(pairs, task, both_ways=True)
    if not rows:
        raise FacespaceError(
            f"The `task` {task} needs pairs, and {folder} has one picture of each kind. "
            "Make more, such as at 0 and 50 percent, or write a table of `conditions`."
        )
    check_length(str(folder), len(rows))
    return ConditionsTable(str(folder), dict(enumerate(rows, FIRST_ROW)))


def _level_column(columns: list[str]) -> str | None:
    """The column along which pairs differ. Of several that `mix` varied, its last step counts."""
    amounts = [column for column in columns if is_amount_of_mix(column)]
    if amounts:
        return amounts[-1]
    return next((column for column in LEVEL_COLUMNS if column in columns), None)


def _listed_images(folder: Path) -> list[Row]:
    """The manifest's still pictures, without sheets and those that the user has deleted."""
    frame = read_table(folder / MANIFEST, ["file"])
    if "file" not in frame:
        raise FacespaceError(f"{folder / MANIFEST} has no column file. Add it, or move the table.")
    images = []
    for row in frame.to_dict("records"):
        path = as_on_disk(folder, row["file"])
        is_stimulus = has_image_suffix(path) and not path.name.endswith((".gif", "_sheet.png"))
        if is_stimulus and path.is_file():
            images.append(_with_part_and_percent(row))
    return images


def _with_part_and_percent(row: Row) -> Row:
    """One folder may hold several runs of a tool, which changed the shape, the texture or both."""
    if not all(row.get(column) for column in PART_COLUMNS):
        return {"part": "", "percent": ""} | row
    changed = [column for column in PART_COLUMNS if as_number(row[column])]
    part = " and ".join(column.removesuffix("_percent") for column in changed)
    percent = row.get("percent") or row[changed[0] if changed else PART_COLUMNS[0]]  # release 1's
    return {"part": part if row.get("face") else "", "percent": ""} | row | {"percent": percent}


def _found_images(folder: Path) -> list[Row]:
    """Each picture is a face. Pictures in subfolders have those as the levels of `folder`."""
    images = []
    for path in sorted(folder.rglob("*"), key=lambda path: name_key(path.as_posix())):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in relative.parts)
        is_in_a_study = any((folder / above / STUDY_FILE).exists() for above in relative.parents)
        if has_image_suffix(path) and not is_hidden and not is_in_a_study:
            subfolder = "/".join(relative.parts[:-1])
            images.append({"file": relative.as_posix(), "face": path.stem, "folder": subfolder})
    return images


def descriptive_columns(images: list[Row]) -> list[str]:
    """The columns that tell the images apart, and those that name the face and the level."""
    columns = []
    for column in images[0]:
        values = {image[column] for image in images} - {""}
        fewest_values = 1 if column in ("face", *LEVEL_COLUMNS) else 2
        if column not in BOOKKEEPING and len(values) >= fewest_values:
            columns.append(column)
    return columns


def _values(image: Row, columns: Sequence[str]) -> Row:
    return {column: image[column] or EMPTY for column in columns}


def _rows(pairs: Iterator[Pair], task: TaskName, *, both_ways: bool) -> list[Row]:
    """With `both_ways`, either image is the target in turn, so that naturalness is no clue."""
    rows = []
    for number, pair in enumerate(pairs):
        standard, changed = pair.standard["file"], pair.changed["file"]
        if task == "choice":
            rows.append({"a": changed, "b": standard} | pair.values)
        elif task == "same-different":
            twice = changed if number % 2 else standard
            rows.append({"a": standard, "b": changed} | pair.values)
            rows.append({"a": twice, "b": twice} | pair.values)
        else:
            rows.append({"target": standard, "foil": changed} | pair.values)
            if both_ways and not is_original(pair.standard):  # as in the paper, ORIG is the target
                rows.append({"target": changed, "foil": standard} | pair.values)
    return rows


def _unrelated_pairs(images: list[Row], columns: list[str], task: TaskName) -> Iterator[Pair]:
    """A choice compares every two images. Other tasks pair each with the next of its subfolder."""
    if task == "choice":
        check_length("Pairing every two of these images", comb(len(images), 2))
        for first, second in combinations(images, 2):
            yield Pair(second, first, {})
        return
    groups = defaultdict(list)
    for image in images:
        groups[image.get("folder")].append(image)
    for group in groups.values():
        if len(group) > 1:
            for image, following in pairwise([*group, group[0]]):
                yield Pair(image, following, _values(image, columns))


def _graded_pairs(
    images: list[Row],
    chosen: list[Row],
    columns: list[str],
    level: str,
    task: TaskName,
    is_adaptive: bool,
) -> Iterator[Pair]:
    """Pairs of images of one face, or of one morph, that differ in their `level`."""

    def amount(image: Row) -> float:
        return as_number(image[level]) or 0

    def face(image: Row) -> tuple[str, ...]:
        """What an amount of 0 shows. After `mix`, that depends on its other steps too."""
        name = image.get("face") or image.get("series", "")
        if is_amount_of_mix(level):
            return name, *(image[column] for column in columns if column != level)
        return (name,)

    unchanged = {face(image): image for image in images if amount(image) == 0}
    families = defaultdict(list)  # the images that differ in their level alone
    for image in sorted(chosen, key=amount):
        if amount(image) != 0:
            alike = [image[column] for column in columns if column not in (level, *LEVEL_COLUMNS)]
            families[face(image), *alike].append(image)

    for (name, *_), family in sorted(families.items()):
        at = {amount(image): image for image in family}
        mirrored = [size for size in at if size > 0 and -size in at]
        is_morph = level == "morph_percent" or not family[0].get("face")
        if name in unchanged:
            family = [unchanged[name], *family]
        if task == "choice" and mirrored:
            for size in mirrored:
                yield Pair(at[-size], at[size], _values(at[size], columns))
        elif is_morph and task != "choice" and not is_adaptive and len(family) > PAIR_STEPS:
            family.sort(key=amount)
            others = [column for column in columns if column not in PART_COLUMNS]
            for low, high in zip(family, family[PAIR_STEPS:], strict=False):
                midpoint = level_text((amount(low) + amount(high)) / 2)
                yield Pair(low, high, _values(high, others) | {level: midpoint})
        else:
            for changed in family[1:]:
                yield Pair(family[0], changed, _values(changed, columns))
