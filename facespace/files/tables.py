"""Reading users' tables, as spreadsheets and other programs save them."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from facespace.errors import FacespaceError
from facespace.files.records import unescape
from facespace.files.text import read_text

if TYPE_CHECKING:
    import pandas as pd

# 240 subjects' trials are 72,000 rows, 1.1 million cells and 8 MB.
MAX_MEGABYTES = 200
MAX_ROWS = 1_100_000  # just above a full Excel sheet
MAX_CELLS = 30_000_000
HEADER_ROWS = 50  # how far down titles and notes may push the header
SEPARATORS = ",;\t|"
SAMPLE_CHARACTERS = 1_000_000
WORKBOOKS = (".xlsx", ".xlsm")
NOT_READ = (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".jasp", ".psydat", ".edat2", ".edat3")
EPRIME_LOG = "*** Header Start ***"

Grid = list[list[str]]  # a sheet's or a file's cells, with titles, notes and empty rows


class EmptyTable(FacespaceError):
    """A file has no cell with anything in it."""


@dataclass(frozen=True)
class _Header:
    """A row that may be the header. `rank` is its score, and then its count of expected names."""

    index: int
    rank: tuple[Any, ...]


def column_key(name: str) -> str:
    """A header's name without its letter case and spacing: ` Face ID` is `face_id`."""
    return "_".join(name.casefold().split())


def read_table(
    path: Path,
    expected: Collection[str] = (),
    prefer: Callable[["pd.DataFrame"], Any] | None = None,
) -> "pd.DataFrame":
    """A CSV, TSV or .xlsx table as stripped text, indexed by the row numbers that the user sees.

    Columns are named by `column_key`. Empty rows, repeats of the header and columns with no name
    are left out.

    The header is the first row that has most of the `expected` names or, if none has any, the
    first that is as wide as the table. `prefer` overrules that: it is given the table that each
    sheet and each possible header would make, and the highest score wins. Sheets that tie are
    refused.
    """
    return _table_below(*_grid_and_header(path, expected, prefer))


def read_rows(path: Path, expected: Collection[str]) -> tuple[list[str], list[dict[str, str]]]:
    """The columns and rows of `read_table`, for a small command that can do without pandas."""
    places, body = _cells_below(*_grid_and_header(path, expected, prefer=None))
    rows = []
    for cells in body.values():
        rows.append({name: cells[place] for name, place in places.items()})
    return list(places), rows


def _grid_and_header(
    path: Path, expected: Collection[str], prefer: Callable[["pd.DataFrame"], Any] | None
) -> tuple[Grid, int]:
    if not path.is_file():
        raise FacespaceError(f"{path} is not a file. Check the path.")
    if path.suffix.lower() in NOT_READ:
        raise FacespaceError(f"{path} is in a format that is not read. Save it as .xlsx or CSV.")
    _check_megabytes(path, path.stat().st_size)
    is_workbook = path.suffix.lower() in WORKBOOKS
    grids = _sheets(path) if is_workbook else {"": _split_text(path, expected)}
    grids = {name: grid for name, grid in grids.items() if any(any(row) for row in grid)}
    if not grids:
        raise EmptyTable(f"{path} is empty. Give a table with a header and rows.")

    headers = {name: _best_header(grid, expected, prefer) for name, grid in grids.items()}
    best_rank = max(header.rank for header in headers.values())
    best_sheets = [name for name, header in headers.items() if header.rank == best_rank]
    if len(best_sheets) > 1:
        raise FacespaceError(
            f"{path} has several sheets that could be the table: {', '.join(best_sheets)}. "
            "Put all the rows on one sheet, and save that sheet alone."
        )
    grid, top = grids[best_sheets[0]], headers[best_sheets[0]].index
    _check_shape(path, grid, top, expected)
    return grid, top


def _names_in(row: list[str], expected: Collection[str]) -> int:
    return len({column_key(cell) for cell in row}.intersection(expected))


def _best_header(
    grid: Grid, expected: Collection[str], prefer: Callable[["pd.DataFrame"], Any] | None
) -> _Header:
    top_rows = grid[:HEADER_ROWS]
    filled = [sum(map(bool, row)) for row in top_rows]
    widths = Counter(width for width in filled if width > 1)
    usual_width = widths.most_common(1)[0][0] if widths else max(filled)

    headers = []
    for index, row in enumerate(top_rows):
        names = _names_in(row, expected)
        if names or filled[index] >= usual_width:
            score = prefer(_table_below(grid, index)) if prefer else 0
            headers.append(_Header(index, (score, names)))

    def merit(header: _Header) -> tuple[Any, ...]:
        """Of rows with as many expected names, a title such as "Face" is the narrower."""
        _, expected_names = header.rank
        return header.rank, filled[header.index] if expected_names else 0

    return max(headers, key=merit)


def _cells_below(grid: Grid, top: int) -> tuple[dict[str, int], dict[int, list[str]]]:
    """The first place of each named column, and the rows by their numbers."""
    header, width = grid[top], len(grid[top])
    body = {}
    for number, row in enumerate(grid[top + 1 :], top + 2):
        cells = row if len(row) == width else (row + [""] * width)[:width]
        if any(cells) and cells != header:
            body[number] = cells
    places: dict[str, int] = {}
    for place, name in enumerate(map(column_key, header)):
        if name:
            places.setdefault(name, place)
    return places, body


def _table_below(grid: Grid, top: int) -> "pd.DataFrame":
    import pandas as pd  # here, as it is slow to load

    places, body = _cells_below(grid, top)
    names = pd.Index([column_key(name) for name in grid[top]])
    table = pd.DataFrame(list(body.values()), index=list(body), columns=names, dtype=str)
    return table.iloc[:, list(places.values())]


def _check_shape(path: Path, grid: Grid, top: int, expected: Collection[str]) -> None:
    for name, times in Counter(map(column_key, grid[top])).items():
        if times > 1 and name in expected:
            raise FacespaceError(f"{path} has {times} columns named {name}. Keep one of them.")
    width = len(grid[top])
    for number, row in enumerate(grid[top + 1 :], top + 2):
        if any(row[width:]):
            raise FacespaceError(
                f"{path}, row {number}, has {len(row)} cells, and the header has {width}. A value "
                "may hold the separator, such as a decimal comma: put it in double quotes, or "
                "save the table as .xlsx. If it is an extra column, give it a name."
            )


def _check_megabytes(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise FacespaceError(
            f"{path} holds {size / 1e6:.0f} MB, and the limit is {MAX_MEGABYTES} MB. "
            "Remove the columns that are not needed, and save it as CSV."
        )


def _check_cells(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise FacespaceError(
            f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
            "Remove the rows and columns that are not needed."
        )


def _cleaned(row: list[str]) -> list[str]:
    return [unescape(cell) if "'" in cell else cell for cell in map(str.strip, row)]


def _split_text(path: Path, expected: Collection[str]) -> Grid:
    text = read_text(path)
    if text.startswith(EPRIME_LOG):
        raise FacespaceError(
            f"{path} is E-Prime's own log, which is no table. Merge the .edat files with E-Merge, "
            "and export the result from E-DataAid as text for Excel."
        )
    csv.field_size_limit(MAX_MEGABYTES * 10**6)  # jsPsych may keep a whole image in one cell
    lines = io.StringIO(text, newline="")
    separator = _separator(text, expected)
    grid: Grid = []
    width = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            grid.append(_cleaned(row))
            width = max(width, len(row))
            _check_cells(path, len(grid), width)
    except csv.Error as error:
        raise FacespaceError(
            f"{path}, row {len(grid) + 1}, cannot be read ({error}). "
            "Look there for a double quote that is stray or never closed."
        ) from None
    return grid


def _separator(text: str, expected: Collection[str]) -> str:
    """The separator that brings out the expected names, or else splits most lines alike.

    `csv.Sniffer`, which pandas also uses, is misled by titles and by decimal commas.
    """
    lines = text[:SAMPLE_CHARACTERS].splitlines()[:HEADER_ROWS]

    def fit(separator: str) -> tuple[int, int]:
        rows = []
        for line in lines:
            rows.append([cell.strip(' "') for cell in line.split(separator)])
        names = max((_names_in(row, expected) for row in rows), default=0)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return names, max(widths.values(), default=0)

    return max(SEPARATORS, key=fit)


def _sheets(path: Path) -> dict[str, Grid]:
    """The visible sheets of a workbook. pandas would drop the zeros of an ID shown as 001."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            _check_megabytes(path, sum(part.file_size for part in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles that openpyxl would not keep
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _sheet_as_shown(path, sheet) for sheet in visible}
    except (BadZipFile, KeyError, ValueError, SyntaxError):  # XML errors are SyntaxErrors
        raise FacespaceError(
            f"{path} is not an Excel workbook, is damaged or has a password. "
            "Open it and save it again as .xlsx or CSV."
        ) from None


def _sheet_as_shown(path: Path, sheet: Any) -> Grid:
    sheet.reset_dimensions()  # some programs record them wrongly
    grid: Grid = []
    width = 0
    for row in sheet.iter_rows():
        grid.append(_cleaned([_cell_as_shown(cell) for cell in row]))
        width = max(width, len(row))
        _check_cells(path, len(grid), width)
    return [row + [""] * (width - len(row)) for row in grid]


def _cell_as_shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    is_padded = type(cell.value) is int and set(cell.number_format or "") == {"0"}
    if is_padded:  # the format 000 shows 7 as 007
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)
