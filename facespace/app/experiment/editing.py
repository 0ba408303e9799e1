"""An experiment's design in words, its settings beside a preview, and trying it out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import run, ui

import facespace
from facespace.app.command_box import CommandBox
from facespace.app.cues import CueAudit
from facespace.app.experiment.saving import SavedForm
from facespace.app.experiment.stage import Stage
from facespace.app.experiment.window import ScreenForm, WindowCover
from facespace.app.fields import Fields
from facespace.app.jobs import for_the_user
from facespace.app.kept import DESIGN_FILES, Kept
from facespace.app.pieces import glossary, heading, notice
from facespace.app.readings import Readings
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.experiment.lab.previewing import Preview
from facespace.experiment.sessions.detached import Command
from facespace.experiment.setup.configuration import in_words, is_fixed, with_settings
from facespace.experiment.setup.relevance import settings_that_matter
from facespace.experiment.tasks import task_of
from facespace.study.folder import Study
from facespace.study.settings.experiment import HARDWARE_SETTINGS

# Each tab's groups of settings. A setting that is in none comes last, under "Other".
TABS: dict[str, dict[str, list[str]]] = {
    "Design": {
        "Groups and blocks": ["modes", "levels", "faces_per_block"],
        "Practice and breaks": [
            "practice_trials",
            "break_every",
            "min_break_s",
            "feedback_s",
            "feedback",
        ],
    },
    "Timing": {
        "Each trial": ["fixation_s", "timeout_s", "exposure_s", "exposure_frames", "mask_s"],
        "Faces in turn": ["in_turn", "first_s", "gap_s"],
        "Adaptation": ["adaptor_first_s", "adaptor_top_up_s", "adaptor_scale"],
    },
    "Texts": {
        "The task": ["instructions", "question_text", "low_text", "high_text"],
        "Before the trials": ["left_text", "right_text", "practice_text", "start_text"],
        "Between and after": [
            "break_text",
            "continue_text",
            "correct_text",
            "wrong_text",
            "slow_text",
            "end_text",
        ],
    },
    "Display": {
        "Faces": ["extent_deg", "image_deg", "rotation_deg", "background"],
        "Keys and letters": ["left_key", "right_key", "font"],
        "EEG": ["photodiode", "trigger_port", "trigger_baud", "trigger_reset"],
    },
}
TRY = "Try it"
PAPER_TERMS = {
    "TEX": "Only the texture is rebuilt from principal components. The shape is the face's own.",
    "SHP": "Only the shape is rebuilt from principal components. The texture is the face's own.",
    "BTH": "Both shape and texture are rebuilt from principal components.",
    "PIX": "The plain picture is rebuilt from principal components, with no separation of shape.",
    "REC": "REC05 is rebuilt from 5 principal components, the commonest ways in which the faces "
    "differ. With more of them, it is nearer the original.",
}
TERMS = {
    "Counterbalanced": "Subjects get the blocks in different orders, so that practice and "
    "tiredness favour no block.",
    "Item": "The face that a trial shows. It recurs across conditions, and is no factor.",
}
FIXED = (
    "Subjects have started, so what they see is fixed. For a change, make a new experiment, or "
    "withdraw them all."
)


class Editor:
    """`remake` is given for an experiment whose task and pictures may still change."""

    def __init__(
        self, screen: Screen, cover: WindowCover, remake: Callable[[], None] | None
    ) -> None:
        self._screen, self._cover, self._remake = screen, cover, remake
        self._form = SavedForm(screen, "experiment", self.redraw)
        self._tab_of: dict[str, str] = {}
        self._readings = Readings()
        with ui.element().classes("panes").style("--panes: 500px minmax(0, 1fr)"):
            with ui.card().classes("pane"):
                self._panels(screen.study)
                self._fixed = notice().classes("q-ma-sm")
                self._foot = self._form.add_buttons()
            with ui.card().classes("pane"):
                self._stage = Stage(self.redraw)
        self._tabs.on_value_change(self._show_buttons)
        self._form.on_fault = lambda setting: self._tabs.set_value(self._tab_of[setting])
        for name, field in self._form.fields.items():
            field.on("focus", partial(self._stage.turn_to, name))
        cover.on_return = self._after_a_window
        screen.watch(self._read, "study.toml", "stimuli/manifest.csv", "sessions/*.json")

    def _show_buttons(self) -> None:
        self._foot.visible = self._tabs.value != TRY or bool(self._form.edited)

    def _panels(self, study: Study) -> None:
        wanted = settings_that_matter(study)
        with ui.tabs().props("dense no-caps align=left active-color=primary") as self._tabs:
            for title in (*TABS, TRY):
                ui.tab(title)
        with ui.tab_panels(self._tabs, value="Design", animated=False):
            for title, groups in TABS.items():
                with ui.tab_panel(title):
                    if title == "Design":
                        self._design_in_words(study)
                    for group, names in groups.items():
                        self._group(title, group, [name for name in names if name in wanted])
                    if title == "Display":
                        others = [name for name in wanted if name not in self._tab_of]
                        self._group(title, "Other", others)
            with ui.tab_panel(TRY):
                self._try_panel()
                if study.has_own_design:  # a build's stimuli are audited on the Faces screen
                    CueAudit(self._screen, study.folder)

    def _design_in_words(self, study: Study) -> None:
        self._words = ui.element().classes("design-words")
        self._meanings = TERMS if study.has_own_design else PAPER_TERMS | TERMS
        self._change = ui.button("Change the task, pictures or factors", on_click=self._remake)
        self._change.props("outline").classes("self-start")
        self._change.visible = self._remake is not None

    def _group(self, tab: str, title: str, names: list[str]) -> None:
        if not names:
            return
        self._tab_of |= dict.fromkeys(names, tab)
        heading(title, level=3)
        with ui.element().classes("pairs"):
            for name in names:
                self._form.add(name)
                if name == "instructions":
                    self._own_text = ui.button("Start from the task's own text")
                    self._own_text.props("flat dense").classes("wide")
                    self._own_text.on_click(self._fill_instructions)

    def _try_panel(self) -> None:
        self._errors = Fields()
        self._display = ScreenForm(self._errors, self._show_commands)
        self._errors.message_here()
        with ui.element().classes("pairs"):
            pilot = ui.button("Run a pilot", on_click=lambda: self._open("run", pilot=True))
            pilot.props("icon=play_arrow")
            ui.button("Check this computer", on_click=lambda: self._open("check")).props("outline")
            ui.label(
                "Four trials a block, in a window. It takes no slot, and is never pooled with "
                "subjects. Your edits are saved first."
            ).classes("caption")
            ui.label(
                "Tests the refresh rate, dropped frames and the keys. Have a ruler at hand."
            ).classes("caption")
        self._command = CommandBox()
        self._show_commands()

    def _show_commands(self) -> None:
        options = self._display.changes()
        if options is not None:
            self._command.show("run", study=self._screen.folder, pilot=True, **options)

    def _fill_instructions(self) -> None:
        study = with_settings(self._screen.study, self._form.changes() or {})
        text = task_of(study.design).instructions(study.design, study.settings.experiment)
        self._form.fields["instructions"].value = text

    async def _open(self, command: Command, **keywords: Any) -> None:
        options = self._display.changes()
        if options is not None and await self._form.save():
            self._command.show(command, study=self._screen.folder, **options, **keywords)
            await self._cover.open(command, options | keywords, self._errors)

    async def _after_a_window(self, was_refused: bool) -> None:
        self._display.show_remembered()
        await self._read()

    async def _read(self) -> None:
        if not self._cover.is_shown:
            self._form.read()
            await self.redraw()

    async def redraw(self) -> None:
        """Show the study as it would be with the form's edits."""
        changes = self._form.changes()
        if changes is None:
            return
        is_latest = self._readings.begin()
        stage = self._stage
        try:
            study, words, fixed = await run.io_bound(_look_at, self._screen.folder, changes)
            if is_latest():
                self._show_words(words, fixed)
            preview = await run.io_bound(_preview, study.folder, stage.slot, stage.trial, changes)
        except (FacespaceError, OSError) as error:
            if is_latest():
                stage.show_problem(str(for_the_user(error)))
            return
        if is_latest():
            stage.show(preview, study.design)

    def _show_words(self, words: str, fixed: bool) -> None:
        with self._words.clear():
            for line in words.splitlines():
                ui.label(line)
            meanings = {
                word: meaning
                for word, meaning in self._meanings.items()
                if word.casefold() in words.casefold()
            }
            if meanings:
                glossary(meanings)
        self._show_buttons()
        self._fixed.text = FIXED if fixed else ""
        for name, field in self._form.fields.items():
            is_free = not fixed or name in HARDWARE_SETTINGS or name in self._form.edited
            field.enabled = is_free
        self._change.visible = self._remake is not None and not fixed
        self._own_text.visible = not fixed and not self._form.fields["instructions"].value


def _describe(folder: Path, changes: dict[str, Any]) -> tuple[Study, str]:
    edited = with_settings(Study(folder), changes)
    return edited, in_words(edited)


_description_of = Kept(_describe, *DESIGN_FILES)


def _look_at(folder: Path, changes: dict[str, Any]) -> tuple[Study, str, bool]:
    saved = Study.open(folder)
    edited, words = _description_of(folder, changes)
    return edited, words, is_fixed(saved)


def _preview(folder: Path, slot: int, trial: int, changes: dict[str, Any]) -> Preview:
    return facespace.preview(folder, slot=slot, trial=trial, settings=changes)
