"""Giving each column of the conditions its role in the design."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from facespace.app.pieces import glossary
from facespace.errors import FacespaceError
from facespace.study.settings.design import DesignSettings
from facespace.wording import some

FOUND = "found"
# Each keyword of `new` that names columns, with its title and its meaning.
ROLES = {
    FOUND: (
        "Automatic",
        "The column changes from trial to trial. If it names the faces, it is the item instead.",
    ),
    "between": ("Between subjects", "Each subject gets only one of the column's levels."),
    "blocked": ("In blocks", "Each level has a block of its own, in counterbalanced orders."),
    "adaptive": ("Staircase", "The answers so far choose the level, to find a threshold quickly."),
    "item": ("Item", "The column names the face. It is no factor."),
}
LEVELS_NAMED = 5


class RoleChoice:
    """A column keeps its role while other choices make it come and go."""

    def __init__(self, earlier: DesignSettings, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._columns: dict[str, list[str]] = {}
        self._roles = dict.fromkeys(earlier.between, "between")
        self._roles |= dict.fromkeys(earlier.blocked, "blocked")
        if earlier.adaptive:
            self._roles[earlier.adaptive] = "adaptive"
        if earlier.item:
            self._roles[earlier.item] = "item"
        self._box = ui.element().classes("pairs even")
        self._glossary = glossary(dict(ROLES.values()))
        self._glossary.visible = False

    def offer(self, columns: dict[str, list[str]]) -> None:
        if columns == self._columns:
            return
        self._columns = columns
        self._glossary.visible = bool(columns)
        with self._box.clear():
            for column, levels in columns.items():
                self._add(column, levels)

    def _add(self, column: str, levels: list[str]) -> None:
        def choose() -> object:
            self._roles[column] = field.value
            return self._on_change()

        titles = {role: title for role, (title, _) in ROLES.items()}
        value = self._roles.get(column, FOUND)
        field = ui.select(titles, label=f"Role of {column}", value=value, on_change=choose)
        if column == "adaptor":  # whose levels are long paths
            field.props["hint"] = "Automatic puts several adaptors in blocks."
        else:
            field.props["hint"] = some(levels, LEVELS_NAMED)

    def columns_that_are(self, role: str) -> list[str]:
        return [column for column in self._columns if self._roles.get(column) == role]

    def keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {}
        for role in ("between", "blocked"):
            keywords[role] = self.columns_that_are(role)
        for role in ("adaptive", "item"):
            columns = self.columns_that_are(role)
            if len(columns) > 1:
                raise FacespaceError(f"Give the role `{role}` to only one of {some(columns)}.")
            keywords[role] = columns[0] if columns else None
        return keywords
