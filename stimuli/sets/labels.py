"""The labels of a study's faces, such as their sex or age, and the groups that they make."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.files.text import name_key
from facespace.wording import some

if TYPE_CHECKING:  # a tool that is given no labels starts sooner without pandas
    import pandas as pd

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = {"", "na", "n/a", "nan", "null", "?", "-", ".", *SPREADSHEET_ERRORS}
WHOLE_NUMBER = re.compile(r"^(-?\d+)[.,]0{1,2}$")  # three zeros may be thousands
MAX_COLUMNS_LISTED = 30
MAX_FACES_LISTED = 200


def label_value(cell: str) -> str:
    """A label without its case and spacing, or "" if it is missing. `1.0` is `1`."""
    value = " ".join(name_key(cell).split())
    value = WHOLE_NUMBER.sub(r"\1", value)
    return "" if value in MISSING else value


def find_column(path: Path, columns: Collection[str], name: str) -> str:
    """The column that a user means: `gender` finds `face_gender`, and `AgeRated` `age_rated`."""
    key = column_key(name)
    if key in columns:
        return key
    candidates = [column for column in columns if column.replace("_", "") == key.replace("_", "")]
    if not candidates:
        candidates = [column for column in columns if column.endswith(f"_{key}")]
    if len(candidates) != 1:
        raise FacespaceError(
            f"{path} has no one column {name!r}. Name one of {some(columns, MAX_COLUMNS_LISTED)}."
        )
    return candidates[0]


@dataclass(frozen=True)
class Labels:
    """`table` is the file's other columns, and `rows` says which of its rows label each face."""

    path: Path
    names: Sequence[str]  # of all the study's faces
    face_column: str
    table: "pd.DataFrame"
    rows: dict[int, list[int]]
    example: str = ""  # how the file names a face, if that is not plain

    def column(self, name: str) -> str:
        """The column that a user means."""
        return find_column(self.path, list(self.table.columns), name)

    def values(self, column: str) -> np.ndarray:
        """Each face's label in lower case, or "" if it has none."""
        cells = self.table[column].to_dict()
        values = np.full(len(self.names), "", object)
        for face, rows in self.rows.items():
            row_of_value = {cells[row]: row for row in rows if cells[row]}
            if len(row_of_value) > 1:
                raise FacespaceError(
                    f"{self.path}, rows {some(row_of_value.values())}, give face "
                    f"{self.names[face]} different values of {column}: {some(row_of_value)}. "
                    "Keep one row for each face."
                )
            if row_of_value:
                (values[face],) = row_of_value
        return values

    def levels(self, column: str, among: Iterable[int] | None = None) -> Counter[str]:
        """How often each value of a column occurs, in the rows of all faces or of some."""
        faces = self.rows if among is None else among
        rows = [row for face in faces for row in self.rows.get(face, ())]
        return Counter(sorted(value for value in self.table.loc[rows, column] if value))

    def two_valued(self, name: str | None, among: Iterable[int] | None = None) -> str:
        """The column that is named, or else the only one with two values."""
        if name is not None:
            return self.column(name)
        levels = {column: self.levels(column, among) for column in self.table}
        candidates = [column for column in levels if len(levels[column]) == 2]
        if len(candidates) == 1:
            return candidates[0]
        choices = []
        for column in candidates or levels:
            choices.append(f"{column} ({some(levels[column], 4) or 'empty'})")
        raise FacespaceError(
            f"{self.path} has {len(candidates) or 'no'} columns with just two values. "
            f"Choose with `column` among {some(choices, MAX_COLUMNS_LISTED)}."
        )

    def having(self, column: str, wanted: str) -> np.ndarray:
        """Whether each face has a value, or any of several with commas between them."""
        levels = self.levels(column)
        is_one_value = label_value(wanted) in levels  # even if it holds a comma
        texts = [wanted] if is_one_value else wanted.split(",")
        wanted_values = [label_value(text) for text in texts]
        for value in wanted_values:
            if value not in levels:
                raise FacespaceError(
                    f"No face has {column} {value!r} in {self.path}. Choose among {some(levels)}."
                )
        return np.isin(self.values(column), wanted_values)

    def where(self, conditions: Sequence[str]) -> np.ndarray:
        """The indices of the faces that meet every condition, such as `gender=female`."""
        meets_all = np.ones(len(self.names), bool)
        for condition in conditions:
            name, equals, wanted = condition.partition("=")
            if not equals:
                raise FacespaceError(f"{condition!r} is no condition. Write it as COLUMN=VALUE.")
            meets_all &= self.having(self.column(name), wanted)
        if not meets_all.any():
            raise FacespaceError(f"No face has {' and '.join(conditions)}. Drop a condition.")
        return np.flatnonzero(meets_all)

    def groups(self, column: str, among: Iterable[int] | None = None) -> dict[str, np.ndarray]:
        """The indices of the faces with each value."""
        values = self.values(column)
        faces = np.arange(len(values)) if among is None else np.array(list(among))
        levels = self.levels(column, faces)
        if not levels:
            raise FacespaceError(f"{self.path}: {column} is empty for these faces. Fill it in.")
        return {value: faces[values[faces] == value] for value in levels}

    def unlabelled(self, column: str | None = None) -> list[str]:
        """The faces that match no row, or have no value in `column`."""
        if column is None:
            return [name for index, name in enumerate(self.names) if index not in self.rows]
        values = self.values(column)
        return [name for name, value in zip(self.names, values, strict=True) if not value]

    def notes(self, column: str | None = None) -> list[str]:
        """What a user should know of the matching."""
        unlabelled = self.unlabelled(column)
        notes = [
            f"Labelled {len(self.names) - len(unlabelled)} of {len(self.names)} faces, which "
            f"{self.path.name} names in its column {self.face_column}."
        ]
        if self.example:
            notes.append(f"It gives a part of each name: {self.example}.")
        if unlabelled:
            notes.append(f"No label for {some(unlabelled, MAX_FACES_LISTED)}.")
        return notes
