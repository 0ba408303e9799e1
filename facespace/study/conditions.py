"""A lab's own Design, from the rows of a conditions table and the roles of its columns."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.study.design import Condition, Design, Factor, Level, Role, TaskName, level_text
from facespace.study.settings.design import DesignSettings
from facespace.wording import some

CONDITIONS_FILE = "conditions.csv"
NO_ADAPTOR = "none"
FIRST_ROW = 2  # of a table, below its header
MAX_COLUMNS_LISTED = 30
IMAGE_COLUMNS: dict[TaskName, tuple[str, ...]] = {
    "match": ("target", "foil"),
    "choice": ("a", "b"),
    "same-different": ("a", "b"),
    "identify": ("image",),
    "rate": ("image",),
}
FIXED_RESPONSES: dict[TaskName, tuple[str, ...]] = {
    "match": ("target", "foil"),
    "choice": ("a", "b"),
    "same-different": ("same", "different"),
}
STRAY_MARKS = " .,;:_'\"`´"
# A leading zero makes a code, such as 007, and not a number.
_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d*|(?=[.,]\d))(?:[.,]\d+)?(?:e[-+]?\d\d?)?", re.IGNORECASE)


@dataclass(frozen=True)
class ConditionsTable:
    """`rows` are under the numbers that the user sees, and `source` names the table in errors."""

    source: str
    rows: Mapping[int, Mapping[str, str]]

    @property
    def columns(self) -> list[str]:
        return list(next(iter(self.rows.values())))

    @property
    def listed_columns(self) -> str:
        """The columns' names, for a message."""
        return some(self.columns, MAX_COLUMNS_LISTED)

    def file_columns(self, task: TaskName) -> list[str]:
        """The columns that name images."""
        return [column for column in (*IMAGE_COLUMNS[task], "adaptor") if column in self.columns]

    def cells(self, column: str) -> list[str]:
        return [row[column] for row in self.rows.values()]

    def with_column(self, column: str, cells: Iterable[str]) -> "ConditionsTable":
        """The table with a column added or replaced."""
        numbered = zip(self.rows.items(), cells, strict=True)
        rows = {number: {**row, column: cell} for (number, row), cell in numbered}
        return ConditionsTable(self.source, rows)

    def error(self, row: int, problem: str) -> FacespaceError:
        return FacespaceError(f"{self.source}, row {row}: {problem}")


def as_number(cell: str) -> int | float | None:
    if not _NUMBER.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return int(number) if number.is_integer() else number


def with_plain_minus(cell: str) -> str:
    """`−50`, as it is copied from a paper, becomes `-50`. Any other text stays as it is."""
    plain = cell.replace("−", "-")
    return cell if as_number(plain) is None else plain


def comparable(cell: str) -> str:
    """What `where` compares: letter case, spacing and the spelling of a number do not count."""
    number = as_number(with_plain_minus(cell.strip()))
    return name_key(" ".join(cell.split())) if number is None else level_text(number)


def as_levels(cells: Iterable[str]) -> dict[str, Level]:
    """Each distinct cell's value: a number if they are all numbers, and otherwise its text."""
    numbers = {cell: as_number(cell) for cell in cells}
    if None in numbers.values():
        return {cell: cell for cell in numbers}
    return {cell: number for cell, number in numbers.items() if number is not None}


def misspelt(commonest_first: Iterable[Level]) -> list[Level]:
    """The levels that differ from a commoner one only by a stray mark, as `TEX.` does."""
    first: dict[str, Level] = {}
    return [
        level
        for level in commonest_first
        if isinstance(level, str) and first.setdefault(level.rstrip(STRAY_MARKS), level) != level
    ]


def own_design(table: ConditionsTable, roles: DesignSettings) -> Design:
    """The Design of a table whose image cells are paths from the study's `stimuli/`."""
    assert roles.task is not None
    image_columns = IMAGE_COLUMNS[roles.task]
    role_of = _role_of_each_factor(roles)
    for column in [*image_columns, *role_of, *filter(None, [roles.item])]:
        if column not in table.columns:
            raise FacespaceError(
                f"{table.source} has no column {column}. Its columns are {table.listed_columns}."
            )
    logged = [name for name in table.columns if name not in (*image_columns, "answer", "trigger")]
    values = {name: as_levels(table.cells(name)) for name in [*logged, *role_of]}
    if roles.item and roles.item not in role_of:
        values[roles.item] = {cell: cell for cell in table.cells(roles.item)}

    responses = FIXED_RESPONSES.get(roles.task, roles.responses)
    conditions = tuple(
        Condition(
            images=_images(row, image_columns),
            values={name: levels[row[name]] for name, levels in values.items()},
            answer=_answer(table, number, roles.task, responses),
            rotation_deg=_rotation(table, number),
            trigger=_trigger(table, number),
        )
        for number, row in table.rows.items()
    )
    if all(condition.answer is not None for condition in conditions):
        measures, chance = ("rt", "correct"), 1 / len(responses)
    else:
        measures, chance = ("response", "rt"), None
    return Design(
        task=roles.task,
        factors=tuple(_factor(name, role, values[name]) for name, role in role_of.items()),
        measures=measures,
        item=roles.item,
        chance=chance,
        responses=responses,
        conditions=conditions,
        repeats=roles.repeats,
        staircase_trials=roles.trials,
    )


def _role_of_each_factor(roles: DesignSettings) -> dict[str, Role]:
    columns_by_role: dict[Role, tuple[str, ...]] = {
        "between": roles.between,
        "blocked": roles.blocked,
        "mixed": roles.mixed,
        "adaptive": (roles.adaptive,) if roles.adaptive else (),
    }
    role_of: dict[str, Role] = {}
    for role, columns in columns_by_role.items():
        for column in columns:
            if column in role_of:
                raise FacespaceError(
                    f"{column} cannot be both `{role_of[column]}` and `{role}`. Give it one role."
                )
            role_of[column] = role
    return role_of


def _factor(name: str, role: Role, values: Mapping[str, Level]) -> Factor:
    levels = tuple(dict.fromkeys(values.values()))
    factor = Factor(name, role, levels)
    if factor.is_numeric:
        return Factor(name, role, tuple(sorted(levels)))
    if name == "adaptor":  # a file is known by its name alone
        stems = {level: PurePosixPath(str(level)).stem for level in levels}
        if len(set(stems.values())) == len(levels):
            return Factor(name, role, levels, level_titles=stems)
    return factor


def _images(row: Mapping[str, str], columns: tuple[str, ...]) -> dict[str, str]:
    images = {column: row[column] for column in columns}
    if row.get("adaptor", NO_ADAPTOR) != NO_ADAPTOR:
        images["adaptor"] = row["adaptor"]
    return images


def _answer(
    table: ConditionsTable, row: int, task: TaskName, responses: tuple[str, ...]
) -> str | None:
    cells = table.rows[row]
    given = cells.get("answer", "")
    if task == "match":
        if given.casefold() not in ("", "target"):
            raise table.error(row, "in a match, the target is the answer. Remove that column.")
        return "target"
    if not given:
        if task == "same-different":
            return "same" if cells["a"] == cells["b"] else "different"
        return None
    if task == "rate":
        raise table.error(row, "a rating has no right answer. Remove or rename the answer column.")
    number = as_number(given)
    spellings = {given.casefold(), given if number is None else level_text(number)}
    for response in responses:
        if response.casefold() in spellings:
            return response
    raise table.error(row, f"the answer is {given!r}. Write one of: {', '.join(responses)}.")


def _rotation(table: ConditionsTable, row: int) -> float:
    cell = table.rows[row].get("rotation") or "0"
    degrees = as_number(cell)
    if degrees is None or abs(degrees) > 360:
        raise table.error(row, f"the rotation is {cell!r}. Write degrees, such as 0 or 180.")
    return degrees


def _trigger(table: ConditionsTable, row: int) -> int | None:
    cell = table.rows[row].get("trigger")
    if cell is None:
        return None
    byte = int(cell) if cell.isdecimal() else as_number(cell)
    if not isinstance(byte, int) or not 1 <= byte <= 255:
        raise table.error(row, f"the trigger is {cell!r}. Write a whole number from 1 to 255.")
    return byte
