"""A user's table of labels, matched to a study's faces however it names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.tables import column_key, read_table
from facespace.files.text import PathLike, name_key
from facespace.stimuli.photos.reading import SUFFIXES
from facespace.stimuli.sets.output import some

NAMING = ("face", "id", "file", "filename", "name", "photo", "photograph", "image", "stimulus")
USUAL_HEADERS = {*NAMING, "face_id", "sex", "gender", "age", "face_gender", "face_sex"}
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "."}
MOST = 0.8  # of a column's cells differ, and match a face, if it is a column of names
WHOLE = 1000  # closer than any number of a name's first parts
MAX_ROWS = 100_000
MAX_COLUMNS = 1000


def as_list(items: str | Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _stem(name: str) -> str:
    """A cell that may be a path, or a number from a spreadsheet, as a face's name."""
    name = re.split(r"[/\\]", name_key(name))[-1]
    stem, dot, suffix = name.rpartition(".")
    is_number = stem.isdecimal() and not suffix.strip("0")
    return stem if dot + suffix in SUFFIXES or is_number else name


def _parts(name: str) -> tuple[str, ...]:
    """The words and numbers in a name. Numbers lose their leading zeros, as they do in Excel."""
    return tuple(
        re.sub(r"(?<!\d)0+(?=\d)", "", part) for part in re.findall(r"[^\W_]+", name_key(name))
    )


class Names:
    """Finds faces by their name, their file's, or the start of it: `1` finds `001_03`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.exact = {name_key(name): index for index, name in enumerate(names)}
        self.whole, self.starts = defaultdict(list), defaultdict(list)
        for index, parts in enumerate(map(_parts, names)):
            self.whole[parts].append(index)
            for length in range(1, len(parts)):
                self.starts[parts[:length]].append(index)

    def find(self, name: str) -> tuple[list[int], int]:
        """The faces that `name` may mean, and how closely it names them."""
        for key in (name_key(name), stem := _stem(name)):
            if key in self.exact:
                return [self.exact[key]], WHOLE + 1
        parts = _parts(stem)
        if parts and parts in self.whole:  # `1` is no name for either of `01` and `001`
            return self.whole[parts] if len(self.whole[parts]) == 1 else [], WHOLE
        return self.starts.get(parts, []), len(parts)

    def rows(self, cells: pd.Series) -> dict[int, list[int]]:
        """For each face that `cells` name, the rows that name it most closely."""
        found: dict[int, dict[int, list[int]]] = {}
        for row, cell in cells.items():
            faces, closeness = self.find(cell)
            for face in faces:
                found.setdefault(face, {}).setdefault(closeness, []).append(row)
        whole = {face: rows for face, rows in found.items() if max(rows) >= WHOLE}
        if len(whole) > len(found) / 2:  # where names are written out, `ann` is not `ann_b`
            found = whole
        return {face: rows[max(rows)] for face, rows in found.items()}


@dataclass(frozen=True)
class Labels:
    """`table` is the file's other columns, and `rows` says which rows label each face."""

    path: Path
    names: Sequence[str]
    face_column: str
    table: pd.DataFrame
    rows: dict[int, list[int]]

    def column(self, name: str) -> str:
        """The column that a user means: `gender` finds `face_gender`."""
        key = column_key(name)
        found = [key] if key in self.table else [c for c in self.table if c.endswith(f"_{key}")]
        if len(found) != 1:
            raise FacespaceError(
                f"{self.path} has no one column {name!r}. Name one of: {some(self.table, 30)}."
            )
        return found[0]

    def values(self, column: str) -> np.ndarray:
        """Each face's label in lower case, or "" if it has none."""
        values, cells = np.full(len(self.names), "", object), self.table[column].to_dict()
        for face, rows in self.rows.items():
            given = {cells[row]: row for row in rows if cells[row]}
            if len(given) > 1:
                raise FacespaceError(
                    f"{self.path}, rows {some(given.values())}, give face {self.names[face]} "
                    f"different values of {column}: {some(given)}. Keep one row for each face."
                )
            values[face] = next(iter(given), "")
        return values

    def levels(self, column: str, among: Iterable[int] | None = None) -> Counter[str]:
        """How often each value of a column occurs, in the rows of all faces or of some."""
        faces = self.rows if among is None else among
        rows = [row for face in faces for row in self.rows.get(face, ())]
        return Counter(sorted(filter(None, self.table.loc[rows, column])))

    def two_valued(self, name: str | None, among: Iterable[int] | None = None) -> str:
        """The column that is named, or else the only one with two values."""
        if name is not None:
            return self.column(name)
        levels = {column: self.levels(column, among) for column in self.table}
        found = [column for column in levels if len(levels[column]) == 2]
        if len(found) != 1:
            choices = (f"{c} ({some(levels[c], 4) or 'empty'})" for c in found or levels)
            raise FacespaceError(
                f"{self.path} has {len(found) or 'no'} columns with just two values. "
                f"Choose with --column: {some(choices, 30)}."
            )
        return found[0]

    def having(self, column: str, wanted: str) -> np.ndarray:
        """Which faces have a value, or any of several with commas between them."""
        levels, values = self.levels(column), self.values(column)
        chosen = (
            [label_value(wanted)]
            if label_value(wanted) in levels
            else map(label_value, wanted.split(","))
        )
        found = np.zeros(len(values), bool)
        for value in chosen:
            if value not in levels:
                raise FacespaceError(
                    f"No face has {column} {value!r} in {self.path}. Choose from: {some(levels)}."
                )
            found |= values == value
        return found

    def where(self, conditions: str | Iterable[str]) -> np.ndarray:
        """The indices of the faces that meet every condition, such as `gender=female`."""
        found = np.ones(len(self.names), bool)
        for condition in (conditions := as_list(conditions)):
            name, equals, wanted = condition.partition("=")
            if not equals:
                raise FacespaceError(f"{condition!r} is no condition. Write it as COLUMN=VALUE.")
            found &= self.having(self.column(name), wanted)
        if not found.any():
            raise FacespaceError(f"No face has {' and '.join(conditions)}. Drop a condition.")
        return np.flatnonzero(found)

    def groups(self, column: str, among: Iterable[int] | None = None) -> dict[str, np.ndarray]:
        """The indices of the faces with each value."""
        values = self.values(column)
        faces = np.arange(len(values)) if among is None else np.array(list(among))
        if not (levels := self.levels(column, faces)):
            raise FacespaceError(f"{self.path}: {column} is empty for these faces. Fill it in.")
        return {value: faces[values[faces] == value] for value in levels}

    def unlabelled(self, column: str | None = None) -> list[str]:
        """The faces that match no row, or have no value in `column`."""
        values = self.values(column) if column else [i in self.rows for i in range(len(self.names))]
        return [name for name, value in zip(self.names, values, strict=True) if not value]

    def notes(self, column: str | None = None) -> list[str]:
        """What a user should know of the matching."""
        names = self.unlabelled(column)
        notes = [
            f"Labelled {len(self.names) - len(names)} of {len(self.names)} faces, which "
            f"{self.path.name} names in its column {self.face_column}."
        ]
        return notes + [f"No label for {some(names, 200)}."] * bool(names)


def label_value(cell: str) -> str:
    """A label without its case and spacing. `1.0` is `1`."""
    value = re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", " ".join(name_key(cell).split()))
    return "" if value in MISSING else value


def read_labels(path: PathLike, names: Sequence[str], face_column: str | None = None) -> Labels:
    """The labels of the faces with these `names`, from a CSV, TSV or .xlsx table."""
    path = Path(path)
    table = read_table(path, USUAL_HEADERS | {column_key(face_column or "face")})
    if len(table) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        raise FacespaceError(
            f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns of labels. "
            "Keep one row for each face, and the columns that you need."
        )
    if len(table.columns) < 2 or table.empty:
        raise FacespaceError(
            f"{path} holds no labels. It needs a header, such as face,sex, and a row for each face."
        )
    finder = Names(names)
    if face_column is None:
        column = _face_column(path, table, finder, names)
    else:
        column = Labels(path, names, "", table, {}).column(face_column)
    if not (rows := finder.rows(table[column])):
        raise FacespaceError(
            f"{path}: the column {column} ({some(table[column], 3)}) names none of the faces, "
            f"which are {some(names, 3)}. Write their names in it, or give another --face-column."
        )
    if finder.find(column)[0] and re.search(r"\d", column):
        raise FacespaceError(f"{path} has no header. Add a first row such as face,sex.")
    table = table.loc[sorted({row for own in rows.values() for row in own})]
    return Labels(path, names, column, table.drop(columns=column).map(label_value), rows)


def _face_column(path: Path, table: pd.DataFrame, finder: Names, names: Sequence[str]) -> str:
    """The column that names most faces. Ages and row numbers match numbered faces by chance."""
    usual = {c for c in table if set(_parts(c)[-1:]) & set(NAMING) or c.endswith("id")}
    rows, counts = {}, {}
    for column in table:
        cells = table.loc[table[column] != "", column]
        if column in usual or cells.nunique() >= MOST * len(cells):
            rows[column] = finder.rows(cells)
            count = len({cells[own[0]] for own in rows[column].values()})
            if column in usual or count >= MOST * min(cells.nunique(), len(names)) > 0:
                counts[column] = count
    if not counts:
        raise FacespaceError(
            f"{path} has no column that names the faces, which are {some(names, 3)}. Its columns "
            f"are {some(table)}. Add one, or choose it with --face-column."
        )
    rivals = [column for column in counts if counts[column] >= MOST * max(counts.values())]
    if usual.intersection(rivals):
        rivals = [c for c in rivals if c in usual or not table[c].str.fullmatch(r"\d*").all()]
    best = max(rivals, key=lambda column: len(rows[column]))
    if any(own != rows[best].get(face, own) for c in rivals for face, own in rows[c].items()):
        raise FacespaceError(
            f"{path} has several columns that could name the faces: {some(rivals)}. "
            "Choose with --face-column."
        )
    return best
