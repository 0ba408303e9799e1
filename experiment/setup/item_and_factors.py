"""Which of a conditions table's columns is the item, and which are factors."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.study.conditions import IMAGE_COLUMNS, ConditionsTable, as_levels
from facespace.study.design import TaskName
from facespace.study.stimulus_set import PART_COLUMNS

# Headers that name a face, the likeliest first. `face_id` and `face_a` count as `face`.
ITEM_NAMES = (
    *("item", "face", "identity", "person", "model", "actor", "exemplar", "pair", "continuum"),
    *("series", "stimulus", "id", "name"),
)
ITEM_ENDINGS = ("", "_id", "id", "_name", "_no", "_number", "_a", "_1", "1")
MAX_NAMED_LEVELS = 8  # a column with more different words lists faces, not a factor's levels


def named_columns(table: ConditionsTable, names: Sequence[str], setting: str) -> list[str]:
    """The columns that a user means by `names`."""
    for name in names:
        if column_key(name) not in table.columns:
            raise FacespaceError(
                f"`{setting}` names {name}, and {table.source} has no such column. "
                f"Choose from: {table.listed_columns}."
            )
        if setting != "item" and _levels(table, column_key(name)) < 2:
            raise FacespaceError(
                f"`{setting}` names {name}, which has one value throughout {table.source}. "
                "A factor needs two or more."
            )
    return [column_key(name) for name in names]


def columns_for_roles(table: ConditionsTable, task: TaskName) -> list[str]:
    """The columns that may be a factor or the item."""
    never = {*IMAGE_COLUMNS[task], "answer", "trigger"}
    if "percent" in table.columns:
        never.update(PART_COLUMNS)
    return [column for column in table.columns if column not in never]


def find_item_and_mixed(
    table: ConditionsTable, task: TaskName, named: Mapping[str, list[str]]
) -> tuple[ConditionsTable, str | None, list[str]]:
    """The item and the mixed factors, beside the `named` roles. The table may gain an `item`."""
    factors = [*named["between"], *named["blocked"], *named["adaptive"]]
    free = [column for column in columns_for_roles(table, task) if column not in factors]
    item = named["item"][0] if named["item"] else _find_item(table, free)
    mixed = _find_mixed(table, [column for column in free if column != item], factors, item)

    image_column = IMAGE_COLUMNS[task][0]
    deciding = _different_pairs(table) if task == "same-different" else table
    has_several_images_a_cell = not _follows_from(deciding, image_column, factors + mixed)
    if item is None and has_several_images_a_cell and "item" not in table.columns:
        stems = [PurePosixPath(cell).stem for cell in table.cells(image_column)]
        return table.with_column("item", stems), "item", mixed
    return table, item, mixed


def _different_pairs(table: ConditionsTable) -> ConditionsTable:
    """Without the same pairs, which only repeat the images of the others."""
    rows = {number: row for number, row in table.rows.items() if row["a"] != row["b"]}
    return ConditionsTable(table.source, rows)


def _levels(table: ConditionsTable, column: str) -> int:
    return len(set(as_levels(table.cells(column)).values()))


def _find_item(table: ConditionsTable, columns: Sequence[str]) -> str | None:
    for name in ITEM_NAMES:
        for ending in ITEM_ENDINGS:
            if name + ending in columns:
                return name + ending
    listing = [column for column in columns if column != "adaptor" and _lists_faces(table, column)]
    return listing[0] if listing else None


def _lists_faces(table: ConditionsTable, column: str) -> bool:
    levels = as_levels(table.cells(column))
    is_text = any(isinstance(level, str) for level in levels.values())
    return is_text and len(levels) > MAX_NAMED_LEVELS


def _find_mixed(
    table: ConditionsTable, columns: Sequence[str], factors: Sequence[str], item: str | None
) -> list[str]:
    """The columns that vary in their own right, beside the `factors` that the user has named.

    One that merely restates other factors or the item could not be told from them in any test.
    """

    def precedence(column: str) -> tuple[int, bool]:
        """A morph's level comes before its category, and a user's word before an angle or file."""
        return -_levels(table, column), column in ("adaptor", "rotation")

    mixed: list[str] = []
    for column in sorted(columns, key=precedence):
        restates_factors = _follows_from(table, column, [*factors, *mixed])
        restates_item = (
            item is not None
            and _follows_from(table, column, [item])
            and _levels(table, column) > max(2, _levels(table, item) / 2)
        )
        if not (restates_factors or restates_item or _lists_faces(table, column)):
            mixed.append(column)
    return [column for column in columns if column in mixed]


def _follows_from(table: ConditionsTable, column: str, others: Sequence[str]) -> bool:
    """Whether rows that agree in `others` always agree in `column`."""
    value_for: dict[tuple[str, ...], str] = {}
    for row in table.rows.values():
        key = tuple(row[other] for other in others)
        if value_for.setdefault(key, row[column]) != row[column]:
            return False
    return True
