"""A set's manifest: `file`, `sha256`, and then whatever describes each file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from facespace.errors import FacespaceError
from facespace.files.records import csv_text
from facespace.files.tables import read_rows
from facespace.study.stimulus_set import MANIFEST

Row = dict[str, Any]

TOOL_COLUMNS = {"file", "sha256", "tool", "series"}  # every tool's manifest has these
NUMBER_COLUMNS = {
    *("percent", "sd"),
    *("n", "seed", "spread", "components"),
    *("smoothed_px", "clipped", "cut_off"),
}
NUMBER_ENDINGS = ("_percent", "_sd")


def table_text(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    """A CSV table. Where a row lacks a column, its cell is empty."""
    lines: list[Sequence[Any]] = [columns]
    for row in rows:
        lines.append([row.get(column) for column in columns])
    return csv_text(lines)


def manifest_text(rows: Sequence[Row], first_columns: Sequence[str] = ("file", "sha256")) -> str:
    """The manifest of these files, with every column that any of them has."""
    columns = dict.fromkeys(first_columns)
    for row in rows:
        columns.update(dict.fromkeys(row))
    return table_text(list(columns), rows)


def read_tool_manifest(folder: Path) -> list[Row]:
    """The rows for the files that are still in a tool's folder. A spreadsheet may have saved it."""
    path = folder / MANIFEST
    if not path.exists():
        return []
    columns, listed = read_rows(path, TOOL_COLUMNS)
    if not TOOL_COLUMNS.issubset(columns):
        raise FacespaceError(
            f"{path} was not written by these tools, and would be replaced. "
            "Name another folder with `out`."
        )
    rows = []
    for row in listed:
        name = Path(row["file"])
        is_inside = not name.is_absolute() and ".." not in name.parts
        if is_inside and (folder / name).is_file():
            rows.append(_with_numbers(row))
    _fill_in_percent(rows)
    return rows


def _with_numbers(row: Row) -> Row:
    """A row with its numbers as numbers. As text, -50 would be quoted, like a formula."""
    for column in row:
        if column in NUMBER_COLUMNS or column.endswith(NUMBER_ENDINGS):
            with suppress(InvalidOperation):  # it is empty, or holds a user's note
                row[column] = Decimal(row[column].replace(",", "."))  # which keeps every digit
    return row


def _fill_in_percent(rows: Sequence[Row]) -> None:
    """Give `percent` to the rows that release 1 wrote, so that a folder's rows are all alike."""
    older = [row for row in rows if row.get("shape_percent", "") != "" and not _has_percent(row)]
    values_in_series = defaultdict(set)
    for row in older:
        for column in ("shape_percent", "texture_percent"):
            values_in_series[row["series"], column].add(row.get(column))
    for row in older:
        if row["tool"] == "morph":
            shape_moves = len(values_in_series[row["series"], "shape_percent"]) > 1
            texture_moves = len(values_in_series[row["series"], "texture_percent"]) > 1
        else:
            shape_moves, texture_moves = row["shape_percent"] != 0, True
        only_texture_moves = texture_moves and not shape_moves
        row["percent"] = row.get("texture_percent" if only_texture_moves else "shape_percent")


def _has_percent(row: Row) -> bool:
    return row.get("percent", "") != ""
