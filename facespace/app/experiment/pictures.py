"""Choosing an experiment's pictures: a set, a folder or a table, and which of its rows to use."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from nicegui import ui

from facespace.app.chooser import TABLE_SUFFIXES, PathField
from facespace.app.fields import Fields
from facespace.app.kept import has_experiment
from facespace.app.shell import Screen
from facespace.errors import FacespaceError, UnreadableImage
from facespace.files.images import open_image
from facespace.study.conditions import IMAGE_COLUMNS, ConditionsTable
from facespace.study.design import TaskName
from facespace.study.family import sets_of
from facespace.wording import some

FOLDER, TABLE = "Any folder of pictures", "A conditions table"
THUMBNAILS, THUMBNAIL_PX = 6, 128


@dataclass(frozen=True)
class Thumbnail:
    column: str  # of the conditions table, such as target or foil
    address: str


class PictureChoice:
    """`on_change` is called once a choice is complete, and not for each letter of a path."""

    def __init__(
        self,
        screen: Screen,
        errors: Fields,
        on_change: Callable[[], Awaitable[None]],
        is_again: bool,
    ) -> None:
        self._on_change = on_change
        self._offered = _offered(screen, is_again)
        self._values: dict[str, list[str]] = {}
        self._filters: dict[str, ui.select] = {}
        titles = [*self._offered, FOLDER, TABLE]
        self._kind = ui.select(titles, label="Pictures", value=titles[0])
        asked = screen.asked("images")
        for title, (_, path) in self._offered.items():
            if asked and path == screen.home.folder / asked:
                self._kind.value = title
        self._kind.on_value_change(self._after_a_choice)
        self._folder = errors.add("images", PathField("Folder of pictures"))
        self._folder.props["hint"] = "Subfolders, such as happy and sad, become the factor folder."
        self._table = errors.add("conditions", PathField("Table", suffixes=TABLE_SUFFIXES))
        for field in (self._folder, self._table):
            field.on_path_chosen(self._after_a_choice)
        self._filter_box = ui.element().classes("pairs even")
        errors.call("where", "Only…")
        self._show_fields()

    def keywords(self) -> dict[str, Any]:
        """Those of `new`. With no path yet, the error says where to give one."""
        if self._kind.value in self._offered:
            keyword, path = self._offered[self._kind.value]
            return {keyword: path, "where": self._where()}
        is_folder = self._kind.value == FOLDER
        keyword, field = ("images", self._folder) if is_folder else ("conditions", self._table)
        if field.path is None:
            raise FacespaceError(f"Choose the `{keyword}`, with Browse.")
        return {keyword: field.path, "where": self._where()}

    @property
    def setting(self) -> str | None:
        """The field that takes the errors which name no other."""
        return {FOLDER: "images", TABLE: "conditions"}.get(self._kind.value)

    def explain_table(self, task: TaskName) -> None:
        self._table.props["hint"] = (
            "A row for each kind of trial, in CSV or .xlsx. The pictures' file names go under "
            f"{some(IMAGE_COLUMNS[task])}, and any right responses under answer. Other columns are "
            "factors."
        )

    def offer_filters(self, values: dict[str, list[str]]) -> None:
        """A list for each column, from which to choose the rows to use."""
        if values == self._values:
            return
        self._values, self._filters = values, {}
        with self._filter_box.clear():
            for column, choices in values.items():
                self._filters[column] = ui.select(
                    choices, label=f"Only {column}", multiple=True, on_change=self._on_change
                ).props("clearable options-dense")

    def _where(self) -> list[str]:
        chosen = {column: field.value for column, field in self._filters.items() if field.value}
        return [f"{column}={','.join(values)}" for column, values in chosen.items()]

    def _show_fields(self) -> None:
        self._folder.visible = self._kind.value == FOLDER
        self._table.visible = self._kind.value == TABLE

    async def _after_a_choice(self) -> None:
        self._show_fields()
        self.offer_filters({})
        await self._on_change()


def _offered(screen: Screen, is_again: bool) -> dict[str, tuple[str, Path]]:
    """What the study already has, by its title: the keyword of `new`, and the path."""
    home, offered = screen.home, {}
    if is_again:
        offered["Those that it has now"] = ("conditions", screen.study.conditions_file)
    for folder in sets_of(home.folder):
        name = folder.relative_to(home.folder / "tools").as_posix()
        offered[f"The set “{name}”"] = ("images", folder)
    if has_experiment(home.folder) and not home.has_own_design:
        offered["The build's originals and reconstructions"] = ("images", home.folder)
    return offered


def thumbnails(table: ConditionsTable, task: TaskName) -> list[Thumbnail]:
    """The pictures of some rows from all over the table."""
    columns, rows = IMAGE_COLUMNS[task], list(table.rows.values())
    rows_wanted = THUMBNAILS // len(columns)
    stride = max(1, len(rows) // rows_wanted)
    shown = []
    for row in rows[::stride][:rows_wanted]:
        for column in columns:
            with suppress(UnreadableImage):  # `new` will name it
                shown.append(Thumbnail(column, _small_copy(Path(row[column]))))
    return shown


def _small_copy(file: Path) -> str:
    """As a data address, since the app serves no file from outside the study."""
    image = open_image(file.read_bytes())
    image.thumbnail((THUMBNAIL_PX, THUMBNAIL_PX))
    png = BytesIO()
    image.save(png, "PNG")
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
