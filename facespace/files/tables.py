"""Reading users' tables, as spreadsheets and other programs save them."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.records import unescape
from facespace.files.text import read_text

# 240 subjects' trials are 72,000 rows, 1.1 million cells and 8 MB.
MAX_MEGABYTES = 200
MAX_ROWS = 1_100_000  # just above a full Excel sheet
MAX_CELLS = 30_000_000
HEADER_ROWS = 50  # how far down titles and notes may push the header
SEPARATORS = ",;\t|"

Rows = list[list[str]]


def column_key(name: str) -> str:
    """A header's name without its letter case and spacing: ` Face ID` is `face_id`."""
    return "_".join(name.casefold().split())


def read_table(path: Path, expected: Collection[str] = ()) -> pd.DataFrame:
    """A CSV, TSV or .xlsx table as stripped text, indexed by the row numbers that the user sees.

    Columns are named by `column_key`. The header is the first row that has most of the
    `expected` names or, if none has any, the first row that is as wide as the table. Empty rows,
    repeats of the header and columns with no name are left out.
    """
    if not path.is_file():
        raise FacespaceError(f"{path} is not a file. Check the path.")
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".jasp"):
        raise FacespaceError(f"{path} is in a format that is not read. Save it as .xlsx or CSV.")
    _check_size(path, path.stat().st_size)
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    rows = _workbook_rows(path, expected) if is_workbook else _text_rows(path, expected)
    if not any(map(any, rows)):
        raise FacespaceError(f"{path} is empty. Give a table with a header and rows.")

    top = _find_header(rows, expected)[1]
    names = [column_key(name) for name in rows[top]]
    for name, count in Counter(names).items():
        if count > 1 and name in expected:
            raise FacespaceError(f"{path} has {count} columns named {name}. Keep one of them.")
    body, width = {}, len(names)
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if any(row[width:]) and not is_workbook:
            raise FacespaceError(
                f"{path}, row {number}, has {len(row)} cells, and the header has {width}. A value "
                "may hold the separator, such as a decimal comma: put it in double quotes, or "
                "save the table as .xlsx. If it is an extra column, give it a name."
            )
        if any(row[:width]) and row != rows[top]:
            body[number] = row[:width] + [""] * (width - len(row))
    table = pd.DataFrame(list(body.values()), index=list(body), columns=names, dtype=str)
    return table.loc[:, ~table.columns.duplicated() & (table.columns != "")]


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise FacespaceError(
            f"{path} holds {size / 1e6:.0f} MB, and the limit is {MAX_MEGABYTES} MB. "
            "Remove the columns that are not needed, and save it as CSV."
        )


def _find_header(rows: Rows, expected: Collection[str]) -> tuple[tuple[int, int], int]:
    """The header's score (expected names, then filled cells) and its index."""
    scores = []
    for row in rows[:HEADER_ROWS]:
        found = len({column_key(cell) for cell in row}.intersection(expected))
        scores.append((found, sum(map(bool, row))))
    best = max(scores, default=(0, 0))
    if not best[0]:  # a stray wide row of data is no header
        widths = Counter(filled for _, filled in scores if filled > 1).most_common(1)
        usual = widths[0][0] if widths else best[1]
        best = next((score for score in scores if score[1] >= usual), best)
    return best, scores.index(best) if scores else 0


def _collect(path: Path, rows: Iterator[list[str]]) -> Rows:
    """The rows with their cells stripped, within the limits."""
    collected: Rows = []
    width = 0
    try:
        for row in rows:
            collected.append([unescape(c) if "'" in c else c for c in map(str.strip, row)])
            width = max(width, len(row))
            if len(collected) > MAX_ROWS or len(collected) * width > MAX_CELLS:
                raise FacespaceError(
                    f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
                    "Remove the rows and columns that are not needed."
                )
    except csv.Error as error:
        raise FacespaceError(
            f"{path}, row {len(collected) + 1}, cannot be read ({error}). "
            "Look there for a double quote that is stray or never closed."
        ) from None
    return collected


def _text_rows(path: Path, expected: Collection[str]) -> Rows:
    text = read_text(path)

    def split(separator: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    def score(separator: str) -> tuple[int, int, int]:
        """Expected names found, then rows that split alike, then the width of those."""
        with suppress(csv.Error):
            rows = list(islice(split(separator, False), HEADER_ROWS))
            for width, alike in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
                return _find_header(rows, expected)[0][0], alike, width
        return 0, 0, 0

    return _collect(path, split(max(SEPARATORS, key=score), True))


def _workbook_rows(path: Path, expected: Collection[str]) -> Rows:
    """The rows of the one visible sheet that has most of the expected names."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            _check_size(path, sum(part.file_size for part in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles that openpyxl would not keep
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record them wrongly
                if sheet.sheet_state == "visible":
                    cells = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                    sheets[sheet.title] = _collect(path, cells)
    except (BadZipFile, KeyError, ValueError, SyntaxError):  # XML errors are SyntaxErrors
        raise FacespaceError(
            f"{path} is not an Excel workbook, is damaged or has a password. "
            "Open it and save it again as .xlsx or CSV."
        ) from None
    found = {n: _find_header(r, expected)[0][0] for n, r in sheets.items() if any(map(any, r))}
    best = [name for name in found if found[name] == max(found.values())]
    if len(best) > 1:
        raise FacespaceError(
            f"{path} has several sheets that could be the table: {', '.join(best)}. "
            "Put all the rows on one sheet, and save that sheet alone."
        )
    return sheets[best[0]] if best else []


def _cell_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))  # 1, which the sheet shows as 001
    return str(cell.value)
