"""The CSV files that facespace writes, in which users' text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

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
    # The writer quotes a stray CR only if its own lines end with CR LF. So each line is taken as
    # it is written, and given a plain LF.
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerows(map(escape, row) for row in rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def for_spreadsheet(table: str) -> str:
    """A table that people open in Excel, which reads UTF-8 only after a byte-order mark.

    Plain ASCII needs none. Nor do logs and manifests get one, as those are read by programs.
    """
    return table if table.isascii() else BYTE_ORDER_MARK + table


def frame_for_spreadsheet(frame: "pd.DataFrame") -> str:
    """A table of results as the text of its CSV file."""
    cells = frame.astype(object).where(frame.notna(), None)
    return for_spreadsheet(csv_text([list(frame), *cells.to_numpy().tolist()]))


def parse_records(text: str) -> list[dict[str, str]]:
    """The rows of a table that `csv_text` wrote."""
    reader = csv.DictReader(io.StringIO(text, newline=""), restval="")
    names = reader.fieldnames or ()
    records = []
    for row in reader:
        records.append({unescape(name): unescape(row[name]) for name in names})
    return records
