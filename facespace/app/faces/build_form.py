"""Choosing the photographs and the options, and building."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import ui

import facespace
from facespace.app import recent
from facespace.app.chooser import TABLE_SUFFIXES, PathField
from facespace.app.command_box import CommandBox
from facespace.app.form import SettingsForm
from facespace.app.kept import palette_of
from facespace.app.pieces import heading
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.stimuli.built import Built

GROUPS = {
    "The pictures": ["size", "background", "mask", "colour"],
    "Against cues": ["match_luminance", "match_detail"],
    "For the 1996 experiment": ["components"],
    "The photographs": ["keep_head_size", "aligned", "centre", "people"],
}
PHOTOGRAPHS_HINT = (
    "Frontal photographs, with one face in each. Subfolders are searched too. They are only read, "
    "and never leave this computer."
)


class BuildForm:
    """`may_build` can ask the user first. `on_built` is given what `build` returned."""

    def __init__(
        self,
        screen: Screen,
        may_build: Callable[[], Awaitable[bool]],
        on_built: Callable[[Built], Awaitable[None]],
    ) -> None:
        self._screen, self._may_build, self._on_built = screen, may_build, on_built
        self._study = screen.home.folder
        self._form = SettingsForm(screen.home.settings.stimuli, self._describe)
        self.fields = self._form.errors
        with ui.card().classes("items-stretch"):
            photos = PathField("Folder of photographs", recent.recall(self._study).photos)
            photos.props["hint"] = PHOTOGRAPHS_HINT
            self.photos = self.fields.add("photos", photos)
            self._options()
            self.fields.message_here()
            with ui.row(wrap=False).classes("items-center"):
                self.button = ui.button("Build", icon="play_arrow", on_click=self.build)
                self.button.props("no-wrap")
                self._command = CommandBox().classes("col")
        self.photos.on_value_change(self._describe)
        self._describe()

    def _options(self) -> None:
        with ui.element().classes("columns build-options"):
            self._column_of("The pictures")
            self._column_of("Against cues", "For the 1996 experiment")
            with self._column_of("The photographs"):
                self._people = PathField("Table of who is who", suffixes=TABLE_SUFFIXES)
        self._people.props["hint"] = "It has a column of faces' names, and a column named person."
        self._people.on_value_change(self._describe)

    def _column_of(self, *groups: str) -> ui.column:
        with ui.column().classes("items-stretch") as column:
            for title in groups:
                heading(title)
                self._form.add(*GROUPS[title])
        return column

    def follow_settings(self) -> None:
        """Show study.toml as it is now, except in the fields that the user is editing."""
        with self.fields.showing_errors():
            self._form.follow(self._screen.home.settings.stimuli)
        self._describe()

    def _keywords(self) -> dict[str, Any] | None:
        """Every setting that is not the usual one is named, so the command serves anywhere."""
        changes = self._form.changes()
        if changes is None:
            return None
        if changes.get("components", ()) is None:
            changes["components"] = ""  # to `build`, None would mean "as it is"
        unusual = self._form.saved.model_dump(exclude_defaults=True)
        keywords = {"photos": self.photos.path, "study": self._study, **unusual, **changes}
        if keywords.get("people") == "table" and self._people.path is not None:
            keywords["people"] = self._people.path
        return keywords

    def _describe(self) -> None:
        self._people.visible = self._form.fields["people"].value == "table"
        keywords = self._keywords()
        if keywords is None or keywords["photos"] is None:
            self._command.visible = False
        else:
            self._command.show("build", **keywords)

    async def build(self) -> None:
        self.follow_settings()
        keywords = self._keywords()
        if keywords is None:
            self.fields.show(FacespaceError("Correct the options that are marked, and then build."))
            return
        if keywords["photos"] is None:
            self.fields.show(FacespaceError("Choose the `photos`, with Browse."))
            return
        if not await self._may_build():
            return

        def work() -> Built:
            palette_of.forget()  # a large build needs its memory
            built = facespace.build(**keywords)
            recent.remember(self._study, photos=keywords["photos"])
            return built

        # An error that names no setting is one of the photographs', unless a table is read too.
        otherwise = None if self._people.visible else "photos"
        built = await self._screen.run("Building", work, self.fields, otherwise)
        if built is not None:
            self._form.follow(self._screen.home.settings.stimuli, keep_edits=False)
            await self._on_built(built)
