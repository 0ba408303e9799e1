"""The Make screen's layout, the study and labels that it reads, and saving."""

import asyncio
from pathlib import Path
from typing import Any

from nicegui import background_tasks, run, ui

import facespace
from facespace.app import opened, recent
from facespace.app.chooser import TABLE_SUFFIXES, PathField
from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields
from facespace.app.kept import palette_of
from facespace.app.make.choices import Choices
from facespace.app.make.controls import COMPONENTS_AT_A_TIME, Controls
from facespace.app.make.live_face import LiveFace
from facespace.app.make.saved_set import show_set
from facespace.app.make.set_dialog import SetDialog
from facespace.app.pieces import heading, waiting
from facespace.app.shell import SPACE_RECORD, Screen
from facespace.demonstration import LABELS as DEMO_LABELS
from facespace.errors import FacespaceError
from facespace.stimuli.sets.selection import optional_labels
from facespace.stimuli.sets.writer import Made
from facespace.stimuli.tools.palette import Palette
from facespace.wording import count

PAUSE_S = 0.3  # after a slider's last move, until the command is shown
LABELS_IN_A_STUDY = ("labels.csv", DEMO_LABELS)


def show(screen: Screen) -> None:
    if screen.is_built:
        MakeScreen(screen)
        return
    screen.empty("New faces are made from the study's own. Build those first.", "Faces", "faces")
    screen.watch(ui.navigate.reload, SPACE_RECORD, folder=screen.home.folder)


class MakeScreen:
    _palette: Palette
    _controls: Controls

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._study = screen.home.folder
        self._choices = Choices()
        self._given_face_column: str | None = None
        self._pause: asyncio.TimerHandle | None = None
        self._fields = Fields()
        self._fields.call("away_from", "from")
        self._fields.call("towards", "to")
        self._labels_dialog = self._make_labels_dialog()
        self._fields.message_here()
        self._waiting = waiting("Opening the faces…")
        with ui.element().classes("make fills") as self._layout:
            with ui.element().classes("make-column"):
                self._face = LiveFace(self._fields.show)
                with ui.row().classes("gap-small"):
                    ui.button("Save this picture", on_click=self._save_picture)
                    ui.button("Save a set", on_click=self._ask_for_set).props("outline")
                    ui.space()
                    ui.button("Reset", on_click=lambda: self._controls.reset()).props("flat")
                self._outcome = ui.element().classes("notice good")
            with ui.element().classes("make-column"):
                self._controls_card = ui.card().classes("make-controls")
                self._command = CommandBox()
        self._layout.visible = False
        background_tasks.create(self._open(), context=self._layout)
        screen.watch(self._open, SPACE_RECORD, folder=self._study)

    async def _open(self) -> None:
        """Read the space, and the labels that were last used with it. The choices stay."""
        remembered = recent.recall(self._study)
        self._labels.value = str(remembered.labels or _labels_inside(self._study) or "")
        self._face_column.value = remembered.face_column
        with self._fields.showing_errors():
            palette = await run.io_bound(palette_of, self._study)
            with self._labels_fields.showing_errors(otherwise="labels"):
                palette = await run.io_bound(self._with_labels, palette)
            await self._use(palette)
            if self._labels_fields.has_error:
                self._labels_dialog.open()
        self._waiting.visible = False

    def _with_labels(self, palette: Palette) -> Palette:
        face_column = self._face_column.value.strip() or None
        labels = optional_labels(palette.space, self._labels.path, face_column)
        self._given_face_column = face_column
        return palette.with_labels(labels)

    async def _use(self, palette: Palette) -> None:
        """The components of a large study take seconds, so a fresh face does not wait for them."""
        if self._choices.amounts:
            await run.io_bound(palette.prepare, COMPONENTS_AT_A_TIME)
        self._palette = palette
        self._controls_card.clear()
        with self._controls_card:
            self._controls = Controls(palette, self._choices, self._redraw, self._labels_button)
        self._layout.visible = True
        self._redraw()
        background_tasks.create(self._offer_components(), context=self._layout)

    async def _offer_components(self) -> None:
        controls = self._controls
        with self._fields.showing_errors():
            await run.io_bound(self._palette.prepare, COMPONENTS_AT_A_TIME)
            if controls is self._controls:  # other labels, or a new build, bring new ones
                controls.show_components()

    def _redraw(self) -> None:
        self._fields.clear()
        self._face.show(self._palette, self._choices.recipe())
        if self._pause is not None:  # a new command during a move would hold the picture up
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(PAUSE_S, self._show_command)

    def _show_command(self) -> None:
        self._command.show("mix", **self._with_study(self._choices.keywords()))

    def _labels_button(self) -> None:
        labels = self._palette.labels
        text = "Choose labels" if labels is None else f"Labels: {labels.path.name}"
        button = ui.button(text, icon="table_chart", on_click=self._labels_dialog.open)
        button.props("flat dense no-wrap align=left").classes("labels-button")

    def _make_labels_dialog(self) -> ui.dialog:
        self._labels_fields = fields = Fields()
        with ui.dialog() as dialog, ui.card().classes("set-dialog"):
            heading("Labels")
            ui.label(
                "A table with a row for each face: a column of their names, and others such as "
                "sex or age. It gives the transform its directions, and each group its average."
            ).classes("muted")
            labels = PathField("Table of labels", suffixes=TABLE_SUFFIXES)
            self._labels = fields.add("labels", labels)
            column = ui.input("Column of names")
            column.props('hint="Leave this empty, and it is found by its content."')
            self._face_column = fields.add("face_column", column.classes("full-width"))
            fields.message_here()
            with ui.row().classes("full-width justify-end"):
                ui.button("Cancel", on_click=dialog.close).props("flat")
                ui.button("Use these labels", on_click=self._take_labels)
        return dialog

    async def _take_labels(self) -> None:
        with self._labels_fields.showing_errors(otherwise="labels"):
            palette = await run.io_bound(self._with_labels, self._palette)
            if palette.labels is not None and not palette.dimensions():
                raise FacespaceError(
                    "This table has no column of groups or of numbers. Add one, such as sex or age."
                )
            face_column = self._face_column.value.strip()
            recent.remember(self._study, labels=self._labels.path, face_column=face_column)
            self._labels_dialog.close()
            if palette.dimensions() and self._choices.label not in palette.dimensions():
                self._choices.label = palette.dimensions()[0]
            await self._use(palette)
            self._tell(palette.labels.notes() if palette.labels else [])

    def _with_study(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """All the keywords of `mix`. The labels are among them only if they are used."""
        labels = self._palette.labels
        ends = [*keywords["faces"], keywords.get("second", "")]
        has_a_group = "where" in keywords or any("=" in name for name in ends)
        uses_labels = has_a_group or "transform" in keywords
        keywords = keywords | {"study": self._study}
        if labels is not None and uses_labels:
            keywords |= {"labels": labels.path, "face_column": self._given_face_column}
        return keywords

    async def _save_picture(self) -> None:
        await self._save(self._with_study(self._choices.keywords()), self._fields)

    def _ask_for_set(self) -> None:
        with self._layout:
            dialog = SetDialog(
                self._choices,
                self._controls.sliders,
                self._palette,
                self._study / "tools",
                self._with_study,
                self._save,
            )
        dialog.open()

    async def _save(self, keywords: dict[str, Any], fields: Fields) -> None:
        self._outcome.clear()
        made = await self._screen.run("Saving", lambda: facespace.mix(**keywords), fields)
        if made is not None:
            self._command.show("mix", **keywords)
            self._tell_of(made)

    def _tell(self, sentences: list[str]) -> None:
        self._outcome.clear()
        with self._outcome:
            for sentence in sentences:
                ui.label(sentence)

    def _tell_of(self, made: Made) -> None:
        folder = made.folder.relative_to(self._study).as_posix()
        self._tell([f"Saved {count(len(made.files), 'picture')} in {folder}."])
        with self._outcome, ui.row().classes("items-center"):
            if len(made.files) == 1:
                ui.link("Open the picture", opened.file_url(made.files[0]), new_tab=True)
            ui.link("Use in an experiment", self._screen.url("experiment", images=folder))
            if len(made.files) > 1:
                look = ui.button("Check the set", on_click=lambda: self._check(made))
                look.props("flat dense")
        with self._outcome:
            for note in made.notes:
                ui.label(note).classes("caption")

    def _check(self, made: Made) -> None:
        with self._layout:
            show_set(self._screen, made)


def _labels_inside(study: Path) -> Path | None:
    for name in LABELS_IN_A_STUDY:
        if (study / name).is_file():
            return study / name
    return None
