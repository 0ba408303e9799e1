"""A user's conditions table: reading it, choosing and crossing its rows, and checking its cells."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.tables import column_key, read_table
from facespace.files.text import name_key
from facespace.study.conditions import (
    IMAGE_COLUMNS,
    MAX_COLUMNS_LISTED,
    NO_ADAPTOR,
    ConditionsTable,
    as_number,
    comparable,
    misspelt,
    with_plain_minus,
)
from facespace.study.design import TaskName
from facespace.wording import some

MAX_ROWS = 50_000
OPTIONAL_COLUMNS = ("answer", "adaptor", "rotation", "trigger")
WHEN_EMPTY = {"answer": "", "adaptor": NO_ADAPTOR, "rotation": "0"}
# The log and the analysis have columns of their own with these names.
RESERVED_COLUMNS = {
    *("subject", "block", "trial", "response", "correct", "rt", "status", "key", "onset", "kind"),
    *("correct_side", "a_side", "dropped_frames", "excluded", "pause_s", "fixation_s"),
    *("adaptor_s", "adaptor_gap_s", "first_s", "first_mask_s", "gap_s", "exposure_s", "mask_s"),
}


def read_conditions(path: Path, task: TaskName) -> ConditionsTable:
    needed = IMAGE_COLUMNS[task]
    frame = read_table(path, (*needed, *OPTIONAL_COLUMNS))
    missing = [column for column in needed if column not in frame]
    if missing:
        raise FacespaceError(
            f"{path} has no column {some(missing)}. The `task` {task} needs {some(needed)}, with "
            f"the names of image files. Its columns are {some(frame.columns, MAX_COLUMNS_LISTED)}."
        )
    if frame.empty:
        raise FacespaceError(f"{path} has a header but no rows. Add one for each kind of trial.")
    check_length(str(path), len(frame))
    filled = [column for column in frame if column in needed or (frame[column] != "").any()]
    return ConditionsTable(str(path), frame[filled].to_dict("index"))


def check_length(source: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise FacespaceError(
            f"{source} gives {rows:,} kinds of trial, and the limit is {MAX_ROWS:,}. "
            "Use fewer, or choose some with `where`."
        )


def rows_meeting(table: ConditionsTable, where: Sequence[str]) -> list[int]:
    """The rows that meet every condition, such as `sex=female` or `percent=25,50`."""
    chosen = list(table.rows)
    for condition in where:
        name, equals, wanted = condition.partition("=")
        column = column_key(name)
        if not equals or column not in table.columns:
            raise FacespaceError(
                f"`where` takes COLUMN=VALUE, not {condition}. The columns of {table.source} are "
                f"{table.listed_columns}."
            )
        present = {comparable(cell): cell for cell in table.cells(column) if cell}
        is_one_value = wanted in present.values() or "," not in wanted
        values = [wanted] if is_one_value else wanted.split(",")
        for value in values:
            if comparable(value) not in present:
                raise FacespaceError(
                    f"No row of {table.source} has {column} {value!r}. "
                    f"For `where`, choose from: {some(present.values())}."
                )
        keys = {comparable(value) for value in values}
        chosen = [row for row in chosen if comparable(table.rows[row][column]) in keys]
    if not chosen:
        raise FacespaceError(f"No row of {table.source} has {some(where)}. Drop one `where`.")
    return chosen


def tidied(table: ConditionsTable, task: TaskName) -> ConditionsTable:
    """The table with no empty cell, and with one spelling for each value: `Male` is `male`."""
    clashes = [column for column in table.columns if column in RESERVED_COLUMNS]
    if clashes:
        raise FacespaceError(
            f"{table.source} has a column {clashes[0]}, and so has every session's log. Rename it. "
            "A right response goes in a column named answer, and blocks are named with `blocked`."
        )
    file_columns = table.file_columns(task)
    first_spelling: dict[tuple[str, str], str] = {}
    rows = {}
    for number, cells in table.rows.items():
        row = {}
        for column, cell in cells.items():
            if not cell and column not in WHEN_EMPTY:
                raise table.error(number, f"{column} is empty. Fill it in, or remove the row.")
            cell = cell or WHEN_EMPTY[column]
            if column not in file_columns:
                cell = with_plain_minus(cell)
                cell = first_spelling.setdefault((column, name_key(" ".join(cell.split()))), cell)
            row[column] = cell
        rows[number] = row
    return ConditionsTable(table.source, rows)


def refuse_slips(table: ConditionsTable, factors: Sequence[str]) -> None:
    """Name the row of a mistyped level, which would otherwise become a condition of its own."""
    for column in factors:
        rows_with = Counter(table.cells(column))
        slips = misspelt(cell for cell, _ in rows_with.most_common())
        words = [cell for cell in table.cells(column) if as_number(cell) is None]
        if len(words) == 1 and len(table.rows) > len(rows_with) > 2:  # one among repeated numbers
            slips += words
        for number, row in table.rows.items():
            if row[column] in slips:
                usual = some(cell for cell in rows_with if cell not in slips)
                raise table.error(
                    number,
                    f"{column} is {row[column]!r}, and elsewhere its levels are {usual}. "
                    "Correct or remove that row.",
                )


def crossed(
    table: ConditionsTable, column: str, cells: Sequence[str], setting: str
) -> ConditionsTable:
    """Every row once with each of `cells` in a new `column`. One copy keeps its number."""
    if not cells:
        return table
    if column in table.columns:
        raise FacespaceError(f"{table.source} has a column {column}. Leave out `{setting}`.")
    check_length(table.source, len(table.rows) * len(cells))
    last_row = max(table.rows)
    rows = {}
    for copy, cell in enumerate(dict.fromkeys(cells)):
        for number, row in table.rows.items():
            rows[number + copy * last_row] = {**row, column: cell}
    return ConditionsTable(table.source, rows)
