"""A form for one section of `study.toml`, which saves its edits and follows those of others."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import run, ui

import facespace
from facespace.app.command_box import CommandBox
from facespace.app.form import SettingsForm
from facespace.app.jobs import for_the_user
from facespace.app.phrases import plain
from facespace.app.pieces import notice
from facespace.app.shell import Screen, ask_before_leaving
from facespace.errors import FacespaceError
from facespace.experiment.setup.configuration import ChangedMeanwhile
from facespace.study.design import level_text


class SavedForm(SettingsForm):
    """`section` is "experiment" or "analysis". `on_change` is called after each edit or save."""

    def __init__(
        self, screen: Screen, section: str, on_change: Callable[[], Awaitable[None]]
    ) -> None:
        super().__init__(getattr(screen.study.settings, section), self._after_an_edit)
        self.on_fault: Callable[[str], Any] = lambda setting: None  # to bring its field into view
        self._screen, self._section, self._on_new_values = screen, section, on_change
        self._started_from: dict[str, Any] = {}  # for each edited setting, what the user saw

    def add_buttons(self) -> ui.element:
        with ui.element().classes("pane-foot") as foot:
            self._unreadable = notice(kind="error")
            self.errors.message_here()
            with ui.row().classes("items-center"):
                self._save = ui.button("Save", on_click=self.save)
                self._discard = ui.button("Discard", on_click=self._discard_edits).props("flat")
                self._state = ui.label().classes("muted").props("role=status")
            self._command = CommandBox()
        self._save.enabled = self._discard.enabled = False
        return foot

    def read(self) -> None:
        """Show what others have saved, in the fields that are not being edited."""
        try:
            self.follow(getattr(self._screen.study.settings, self._section))
        except FacespaceError as error:  # somebody is editing the file, and has made a slip
            self._unreadable.text = plain(error)
        else:
            self._unreadable.text = ""
        if self._started_from:  # what the other saved may be just what was typed here
            self._show_state("")

    async def save(self) -> bool:
        """Whether the file now has what the form shows."""
        self.errors.clear()
        changes = self.changes()
        if changes:
            await self._send(changes)
        elif changes is not None:  # at most the spelling differs, as 1.0 from 1
            await self._discard_edits()
        if self.at_fault:
            self.on_fault(self.at_fault[0])
        return not self.edited

    async def _send(self, changes: dict[str, Any]) -> None:
        folder, expected = self._screen.folder, self._started_from
        try:
            saved = await run.io_bound(facespace.configure, folder, changes, expected=expected)
        except (FacespaceError, OSError) as error:
            self.read()
            if isinstance(error, ChangedMeanwhile) and error.setting:  # now the user knows of it
                self._started_from[error.setting] = getattr(self.saved, error.setting)
            self.errors.show(for_the_user(error))
            return
        self.follow(getattr(saved.settings, self._section), keep_edits=False)
        self._show_state("Saved.")
        await self._on_new_values()

    async def _discard_edits(self) -> None:
        self.follow(self.saved, keep_edits=False)
        self.read()
        self.errors.clear()
        self._command.visible = False
        self._show_state("")
        await self._on_new_values()

    def _after_an_edit(self) -> Awaitable[None]:
        changes = self.changes()
        if changes:
            typed = {name: _as_typed(value) for name, value in changes.items()}
            self._command.show("configure", study=self._screen.folder, settings=typed)
        self._show_state("")
        return self._on_new_values()

    def _show_state(self, when_saved: str) -> None:
        edited = self.edited
        self._started_from = {
            name: self._started_from.get(name, getattr(self.saved, name)) for name in edited
        }
        self._save.enabled = self._discard.enabled = bool(edited)
        self._state.text = "Not saved yet." if edited else when_saved
        ask_before_leaving(self._save.client, bool(edited))


def _as_typed(value: Any) -> str:
    """A setting's value as `--set` takes it."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return level_text(value).replace("\n", "\\n")
