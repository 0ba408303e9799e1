"""The CSV files that facespace writes, in which users' text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from facespace.files.text import write_atomic

if TYPE_CHECKING:
    import pandas as pd

BYTE_ORDER_MARK = "\ufeff"
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape(value: Any) -> Any:
    """A cell as it is written: missing values empty, and formula-like text quoted."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    is_missing = value is None or value != value  # only NaN differs from itself
    return "" if is_missing else value


def unescape(cell: str) -> str:
    """The text that `escape` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Rows of cells as lines of CSV."""
    lines: list[str] = []  # the writer quotes a stray CR only if its own lines end with one
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(escape, row) for row in rows)
    return "".join(f"{line[:-2]}\n" for line in lines)


def for_spreadsheet(table: str) -> str:
    """A table that people open in Excel, which reads UTF-8 only after a byte-order mark.

    Plain ASCII needs none. Nor do logs and manifests get one, as those are read by programs.
    """
    return table if table.isascii() else BYTE_ORDER_MARK + table


def frame_for_spreadsheet(frame: "pd.DataFrame") -> str:
    """A table of results as the text of its CSV file."""
    cells = frame.astype(object).where(frame.notna(), None)
    return for_spreadsheet(csv_text([list(frame), *cells.to_numpy().tolist()]))


def write_records(path: Path, columns: Sequence[str], rows: Iterable[Mapping[Any, Any]]) -> None:
    """Write a whole table. For a data frame, pass `list(frame), frame.to_dict("records")`."""
    write_atomic(path, csv_text([columns, *([row.get(c) for c in columns] for row in rows)]))


def parse_records(text: str) -> list[dict[str, str]]:
    """The rows of a table that `csv_text` wrote."""
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    names = rows.fieldnames or ()
    return [{unescape(name): unescape(row[name]) for name in names} for row in rows]
