"""Finding a study's faces by the names that users, and their tables, give them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from facespace.files.images import SUFFIXES
from facespace.files.text import name_key

# How closely a text names a face. A text that fits only in part scores its number of parts.
EXACT = 1001
WHOLE = 1000  # the same but for separators and leading zeros
MAX_FOLDERS = 10  # in front of a stem

BETWEEN_SEPARATORS = re.compile(r"[^\W_]+")
WORD_OR_NUMBER = re.compile(r"\d+|[^\W\d_]+")
LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")

Parts = tuple[str, ...]


class Found(NamedTuple):
    faces: list[int]
    closeness: int


class FaceNames:
    """Finds faces by their name, their file's, or the start of it: `1` finds `001_03`.

    With `inner_parts`, a code inside the name serves too: `AF-200` finds `CFD-AF-200-228-N`.
    """

    def __init__(self, names: Sequence[str], *, inner_parts: bool = False) -> None:
        self.inner_parts = inner_parts
        self.find = cache(self._find)  # a workbook's cells are tried under many headers
        self._pattern = WORD_OR_NUMBER if inner_parts else BETWEEN_SEPARATORS
        self.count = len(names)
        self._exact = {name_key(name): index for index, name in enumerate(names)}
        self._whole: dict[Parts, list[int]] = defaultdict(list)
        self._partial: dict[Parts, list[int]] = defaultdict(list)
        all_parts = [self._parts(name) for name in names]
        shared = _shared_length(all_parts)
        for index, parts in enumerate(all_parts):
            self._whole[parts].append(index)
            pieces = _codes(parts, shared) if inner_parts else _beginnings(parts)
            for piece in set(pieces):
                self._partial[piece].append(index)

    def _parts(self, name: str) -> Parts:
        """The parts of a name. Numbers lose their leading zeros, as they do in Excel."""
        return tuple(LEADING_ZEROS.sub("", part) for part in self._pattern.findall(name_key(name)))

    def _find(self, text: str) -> Found:
        """The faces that `text` may mean, and how closely it names them."""
        stem = _stem(text)
        for key in (name_key(text), *_with_folders(text, stem), stem):
            if key in self._exact:
                return Found([self._exact[key]], EXACT)
        parts = self._parts(stem)
        if parts and parts in self._whole:
            faces = self._whole[parts]
            is_plain = len(faces) == 1  # `1` is no name for either of `01` and `001`
            return Found(faces if is_plain else [], WHOLE)
        return Found(self._partial.get(parts, []), len(parts))

    def rows_by_face(self, cells: Mapping[int, str]) -> dict[int, list[int]]:
        """For each face that a column's `cells` name, the rows that name it most closely."""
        best_closeness: dict[int, int] = {}
        rows: dict[int, list[int]] = {}
        for row, cell in cells.items():
            faces, closeness = self.find(cell)
            for face in faces:
                if closeness > best_closeness.get(face, 0):
                    best_closeness[face] = closeness
                    rows[face] = []
                if closeness == best_closeness[face]:
                    rows[face].append(row)
        written_out = [face for face in rows if best_closeness[face] >= WHOLE]
        if len(written_out) > len(rows) / 2:  # in such a table, `ann` is not `ann_b`
            return {face: rows[face] for face in written_out}
        return rows


def finders_for(names: Sequence[str]) -> list[FaceNames]:
    """The ways to find these faces, in the order in which to try them."""
    return [FaceNames(names), FaceNames(names, inner_parts=True)]


def _stem(text: str) -> str:
    """A cell that may be a path, or a number from a spreadsheet, as a face's name."""
    name = re.split(r"[/\\]", name_key(text))[-1]
    stem, dot, suffix = name.rpartition(".")
    is_a_whole_number = stem.isdecimal() and not suffix.strip("0")  # such as 12.0
    return stem if dot + suffix in SUFFIXES or is_a_whole_number else name


def _with_folders(text: str, stem: str) -> list[str]:
    """The names that a path's face has if its stem is not unique: `anna_1` for `anna/1.jpg`."""
    folders = re.split(r"[/\\]", name_key(text))[:-1][-MAX_FOLDERS:]
    return ["_".join([*folders[start:], stem]) for start in range(len(folders))]


def _shared_length(all_parts: Sequence[Parts]) -> int:
    """How many parts all the names begin with."""
    length = 0
    for parts_at_one_place in zip(*all_parts, strict=False):
        if len(set(parts_at_one_place)) > 1:
            break
        length += 1
    return length


def _beginnings(parts: Parts) -> Iterator[Parts]:
    for end in range(1, len(parts)):
        yield parts[:end]


def _codes(parts: Parts, shared: int) -> Iterator[Parts]:
    """The runs of a name's parts that may stand for the person.

    They begin after the `shared` parts that all names have, or hold the first number after those.
    Later numbers count a person's photographs, and would match other numbers by chance.
    """
    for end in range(shared + 1, len(parts) + 1):
        yield parts[shared:end]
    numbers = [place for place in range(shared, len(parts)) if parts[place].isdecimal()]
    if numbers:
        for start in range(numbers[0] + 1):
            for end in range(numbers[0] + 1, len(parts) + 1):
                yield parts[start:end]
