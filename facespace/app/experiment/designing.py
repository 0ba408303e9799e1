"""The form of `facespace new`: a task, its pictures, and the roles of their columns."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nicegui import run, ui
from pydantic import Field

import facespace
from facespace.app.chooser import choose
from facespace.app.command_box import CommandBox
from facespace.app.experiment.pictures import PictureChoice, Thumbnail, thumbnails
from facespace.app.experiment.roles import ROLES, RoleChoice
from facespace.app.fields import Fields
from facespace.app.form import MARKED, SettingsForm
from facespace.app.jobs import for_the_user
from facespace.app.kept import DESIGN_FILES, Kept, has_experiment
from facespace.app.pieces import captioned_picture, heading, notice
from facespace.app.readings import Readings
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.experiment.setup.source import Source, possible_factors
from facespace.experiment.tasks import TASKS
from facespace.study.conditions import FIXED_RESPONSES, IMAGE_COLUMNS, NO_ADAPTOR
from facespace.study.design import TaskName
from facespace.study.family import folder_for_experiment
from facespace.study.settings.base import Section
from facespace.study.settings.design import MAX_REPEATS, MAX_STAIRCASE_TRIALS, DesignSettings
from facespace.wording import count

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
USUAL_STAIRCASE_TRIALS = 40
MOST_READINGS = 2 * len(TASKS)  # each task has its filters, and its conditions
NO_FACES = (
    "To show faces made from photographs, first build them on the Faces screen. Go on here only "
    "if your pictures are finished."
)
TOO_FEW_FACES = (
    "This study has too few faces for the 1996 experiment. Save a set on the Make screen, such as "
    "a morph, and choose it here."
)


_kept_reading = Kept(
    lambda home, read, *arguments: read(*arguments), *DESIGN_FILES, most=MOST_READINGS
)


class DesignOptions(Section):
    """The keywords of `new` that are typed, and the name of the experiment's folder."""

    name: str | None = Field(default=None, description="Of the experiment, and of its folder.")
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS, description="Showings of each condition.")
    trials: int = Field(
        default=USUAL_STAIRCASE_TRIALS,
        ge=1,
        le=MAX_STAIRCASE_TRIALS,
        description="Of each staircase.",
    )
    responses: tuple[str, ...] | None = Field(
        default=None, description="Names, as in female, male. Or a scale's ends, as in 1, 7."
    )
    question: str | None = Field(
        default=None, description="A line above the faces. If empty, the task's own."
    )
    rotations: tuple[float, ...] | None = Field(
        default=None, description="Shows each condition at each angle, as in 0, 180."
    )
    seed: int | None = Field(default=None, ge=0, description="Decides every order.")


@dataclass(frozen=True)
class _Reading:
    conditions: int
    columns: dict[str, list[str]]
    thumbnails: list[Thumbnail]


class Designer:
    """With `is_again`, the open experiment is made anew. Otherwise a further one is made.

    A study that is still an empty folder becomes the experiment itself.
    """

    def __init__(self, screen: Screen, *, is_again: bool) -> None:
        self._screen, self._is_again = screen, is_again
        self._is_in_place = is_again or not screen.is_study
        self._errors = Fields()
        self._readings = Readings()
        self._earlier = screen.study.settings.design if is_again else DesignSettings()
        for role, (title, _) in ROLES.items():
            self._errors.call(role, title)
        with ui.element().classes("panes").style("--panes: repeat(2, minmax(0, 1fr))"):
            with ui.card().classes("pane"), ui.element().classes("pane-body"):
                self._task_and_pictures()
            with ui.card().classes("pane"):
                with ui.element().classes("pane-body"):
                    self._design()
                with ui.element().classes("pane-foot"):
                    self._buttons()

    def _task_and_pictures(self) -> None:
        if not self._screen.is_study:
            notice(NO_FACES)
        elif not has_experiment(self._screen.home.folder):
            notice(TOO_FEW_FACES)
        heading("1. The task")
        tasks = {name: f"{name.capitalize()}: {task.summary}" for name, task in TASKS.items()}
        self._task = ui.radio(tasks, value=self._earlier.task or "choice").props("dense")
        self._task.props("aria-label=Task").on_value_change(self.read_source)
        self._errors.call("task", "Task")
        heading("2. The pictures")
        self._pictures = PictureChoice(self._screen, self._errors, self.read_source, self._is_again)
        with ui.row(wrap=False).classes("items-center"):
            self._found = ui.label().classes("muted col").props("role=status")
            self._again = ui.button("Read again", on_click=self.read_source).props("flat dense")
        self._thumbnails = ui.element().classes("thumbnails")

    def _design(self) -> None:
        earlier = self._earlier
        heading("3. The design")
        self._roles = RoleChoice(earlier, self.read_source)
        options = DesignOptions(
            repeats=earlier.repeats,
            trials=earlier.trials or USUAL_STAIRCASE_TRIALS,
            responses=earlier.responses or None,
        )
        self._form = SettingsForm(options, self._describe, self._errors)
        with ui.element().classes("pairs"):
            if not self._is_in_place:
                self._form.add("name")
            self._form.add("repeats", "trials", "responses", "question")
        with ui.expansion("Inversion, adaptation and seed").props("dense"):
            with ui.element().classes("pairs q-py-sm"):
                self._form.add("rotations", "seed")
            self._adaptor_fields()
        self._form.fields["rotations"].on_value_change(self.read_source)

    def _adaptor_fields(self) -> None:
        offered = {NO_ADAPTOR: NO_ADAPTOR}  # each choice's title, by its path

        async def add() -> None:
            start = self._screen.home.folder / "tools"
            path = await choose("An adaptor", start, suffixes=PICTURE_SUFFIXES)
            if path is not None:
                offered[str(path)] = path.name
                adaptors.set_options(offered)
                adaptors.value = [*adaptors.value, str(path)]

        with ui.row(wrap=False):
            adaptors = ui.select(offered, label="Adaptors", multiple=True, value=[])
            adaptors.props["hint"] = "Pictures to look at before each trial. none is a baseline."
            adaptors.classes("col").on_value_change(self.read_source)
            ui.button("Add a picture", on_click=add).props("flat no-wrap")
        self._adaptors = self._errors.add("adaptors", adaptors)

    def _buttons(self) -> None:
        self._errors.message_here()
        with ui.row().classes("items-center"):
            title = "Make it again" if self._is_again else "Make the experiment"
            ui.button(title, on_click=self._make)
            if has_experiment(self._screen.folder):
                back = self._screen.url("experiment")
                ui.button("Cancel", on_click=lambda: ui.navigate.to(back)).props("flat")
            ui.label("Timing and texts come next.").classes("muted")
        self._command = CommandBox()

    def _typed(self) -> DesignOptions | None:
        changes = self._form.changes()
        return None if changes is None else DesignOptions(**dict(self._form.saved) | changes)

    def _source(self, typed: DesignOptions) -> dict[str, Any]:
        crossed = {"rotations": typed.rotations or (), "adaptors": self._adaptors.value}
        return self._pictures.keywords() | crossed

    def _keywords(self, typed: DesignOptions) -> dict[str, Any]:
        """Those of `new`, without what the fields that are hidden hold."""
        keywords = self._source(typed) | self._roles.keywords()
        keywords |= {"task": self._task.value, "question": typed.question, "seed": typed.seed}
        if keywords["adaptive"]:
            keywords["trials"] = typed.trials
        else:
            keywords["repeats"] = typed.repeats
        if _has_own_responses(self._task.value):
            keywords["responses"] = typed.responses or ()
        if self._is_in_place:
            return keywords | {"study": self._screen.folder}
        return keywords | {"study": folder_for_experiment(self._screen.folder, typed.name or "")}

    def _describe(self) -> None:
        is_adaptive = bool(self._roles.columns_that_are("adaptive"))
        self._form.set_visible("repeats", not is_adaptive)
        self._form.set_visible("trials", is_adaptive)
        self._form.set_visible("responses", _has_own_responses(self._task.value))
        self._command.visible = False
        typed = self._typed()
        if typed is not None:
            with suppress(FacespaceError):  # the form is not complete yet
                self._command.show("new", **self._keywords(typed))

    async def read_source(self) -> None:
        """Show what the chosen pictures give for the chosen task."""
        task, typed = self._task.value, self._typed()
        self._pictures.explain_table(task)
        self._describe()
        if typed is None:
            return
        is_latest = self._readings.begin()
        self._errors.clear()
        self._found.text = ""
        self._thumbnails.clear()
        try:
            source = Source(**self._source(typed))
        except FacespaceError:  # no path has been given yet
            self._roles.offer({})
            self._again.visible = False
            return
        self._again.visible = self._pictures.setting is not None  # the user may mend such files
        self._found.text = "Reading…"
        is_adaptive = bool(self._roles.columns_that_are("adaptive"))
        try:
            values = await self._read_with(Source.values_to_choose, source, task)
            if is_latest():
                self._pictures.offer_filters(values)
            reading = await self._read_with(_read, source, task, is_adaptive)
        except (FacespaceError, OSError) as error:
            if is_latest():
                self._found.text = ""
                self._errors.show(for_the_user(error), self._pictures.setting)
            return
        if is_latest():
            self._show(reading, task)

    async def _read_with(self, read: Callable[..., Any], source: Source, *arguments: Any) -> Any:
        """A build's stimuli are many, and change only with its manifest, so readings are kept."""
        home = self._screen.home.folder
        if source.images == home:
            return await run.io_bound(_kept_reading, home, read, source, *arguments)
        return await run.io_bound(read, source, *arguments)

    def _show(self, reading: _Reading, task: TaskName) -> None:
        is_pair = len(IMAGE_COLUMNS[task]) > 1
        kind = "a pair of pictures" if is_pair else "one picture"
        self._found.text = f"That gives {count(reading.conditions, 'condition')}, each {kind}:"
        with self._thumbnails.clear():
            for thumbnail in reading.thumbnails:
                captioned_picture(thumbnail.address, thumbnail.column)
        self._thumbnails.classes(replace="thumbnails in-pairs" if is_pair else "thumbnails")
        self._roles.offer(reading.columns)
        self._describe()

    async def _make(self) -> None:
        typed = self._typed()
        if typed is None:
            self._errors.show(FacespaceError(MARKED))
            return
        keywords = None
        with self._errors.showing_errors():
            keywords = self._keywords(typed)
        if keywords is None:
            return
        made = await self._screen.run(
            "Making the experiment",
            lambda: facespace.new(**keywords),
            self._errors,
            otherwise=self._pictures.setting,
        )
        if made is not None:
            ui.navigate.to(self._screen.url("experiment", made.folder))


def _has_own_responses(task: TaskName) -> bool:
    return task not in FIXED_RESPONSES


def _read(source: Source, task: TaskName, is_adaptive: bool) -> _Reading:
    table = source.table(task, is_adaptive=is_adaptive)
    return _Reading(len(table.rows), possible_factors(table, task), thumbnails(table, task))
