"""Rows of text from session logs or tables, each of which knows its file and row number."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.wording import count

# How R, Excel, jsPsych, E-Prime and OpenSesame write that there is no value.
NO_VALUE = frozenset(
    {"", "na", "n/a", "#n/a", "#null!", "nan", "null", "undefined", ".", "?", "[]"}
)
# PsychoPy and OpenSesame write None for no answer. As a level, "none" is a name like any other.
NO_ANSWER = frozenset({"None", "-"})
TRUTH = {
    **dict.fromkeys(("true", "yes", "correct", "wahr", "vrai", "verdadero", "vero", "waar"), 1),
    **dict.fromkeys(("false", "no", "incorrect", "falsch", "faux", "falso", "onwaar"), 0),
}
QUOTED_LENGTH = 40  # characters of a bad cell
MOST_COLUMNS_LISTED = 60


@dataclass(frozen=True)
class Rows:
    """`text` has columns named by `column_key`. `places` has the `file` and `row` of each row."""

    text: pd.DataFrame
    places: pd.DataFrame

    def __contains__(self, column: str) -> bool:
        return column_key(column) in self.text

    def __getitem__(self, column: str) -> pd.Series:
        """A column's cells, which are empty if there is no such column."""
        if column in self:
            return self.text[column_key(column)]
        return pd.Series("", index=self.text.index, dtype=str)

    def keep(self, chosen: pd.Series) -> "Rows":
        return self if chosen.all() else Rows(self.text[chosen], self.places[chosen])

    def everywhere(self, value: bool) -> pd.Series:
        return pd.Series(value, index=self.text.index, dtype=bool)

    def first_place(self, chosen: pd.Series, *, short: bool = False) -> str:
        """The file and row of the first chosen row. Notes are shared, so they get it `short`."""
        file, row = self.places[chosen].iloc[0]
        return f"{Path(file).name if short else file}, row {row}"

    def refuse(self, bad: pd.Series, column: str, remedy: str) -> None:
        """Stop at the first row where `bad` is true, and quote its cell of `column`."""
        if not bad.any():
            return
        cell = self[column][bad].iloc[0]
        quoted = repr(cell[:QUOTED_LENGTH]) if cell else "empty"
        message = f"{self.first_place(bad)}: {column} is {quoted}. {remedy}"
        if bad.sum() > 1:
            message += f" The same goes for {count(bad.sum() - 1, 'more row')}."
        raise FacespaceError(message)


def each(cells: pd.Series, parse: Callable[[str], Any], dtype: Any = object) -> pd.Series:
    """`parse` of each cell. It runs once for each distinct text, which is much faster."""
    codes, distinct = pd.factorize(cells)
    parsed = pd.Series([parse(cell) for cell in distinct.tolist()], dtype=dtype)
    return parsed.take(codes).set_axis(cells.index)


def has_no_value(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(NO_VALUE)


def has_no_answer(cells: pd.Series) -> pd.Series:
    return has_no_value(cells) | cells.isin(NO_ANSWER)


def numbers(cells: pd.Series) -> pd.Series:
    """The cells as numbers, with either decimal mark. NaN where a cell is no finite number."""
    plain = cells.str.replace(",", ".").str.replace("−", "-")
    plain = plain.str.strip("[]")  # PsychoPy can store a response's time as a list of one
    is_number = plain.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
    return plain.where(is_number).astype(float)


def truths(cells: pd.Series) -> pd.Series:
    """The cells as 1 and 0. NaN where a cell is neither true nor false."""
    as_numbers = numbers(cells)
    as_words = each(cells, lambda cell: TRUTH.get(cell.casefold()), float)
    return as_numbers.where(as_numbers.isin([0, 1]), as_words)
