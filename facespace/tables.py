"""Reading users' tables, as spreadsheets and other programs save them."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from .errors import FacespaceError
from .files import read_text
from .records import unescape


def column_key(name: str) -> str:
    """A header's name without its letter case and spacing: ` Face ID` is `face_id`."""
    return "_".join(name.casefold().split())


def read_table(path: Path, expected: Collection[str] = ()) -> pd.DataFrame:
    """A CSV, TSV or .xlsx table as stripped text, indexed by the row numbers that the user sees.

    Columns are named by `column_key`. The header is the first row that has most of the
    `expected` names or, if none has any, the first row that is as wide as the table.
    """
    text = read_text(path)
    separator = max(",;\t", key=text.count)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    if not rows:
        raise FacespaceError(f"{path} is empty. Give a table with a header and rows.")
    header = max(
        range(min(len(rows), 20)),
        key=lambda i: (sum(column_key(c) in expected for c in rows[i]), sum(map(bool, rows[i]))),
    )
    table = pd.DataFrame(rows, index=range(1, len(rows) + 1)).fillna("").iloc[header + 1 :]
    table = table.map(lambda cell: unescape(cell.strip()))
    table.columns = [column_key(name) for name in rows[header]]
    return table[(table != "").any(axis=1)]
