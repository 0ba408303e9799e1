"""The app's side of the subject's window: what it must know, and what it shows meanwhile."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import run, ui
from pydantic import Field

from facespace.app import jobs
from facespace.app.fields import Fields
from facespace.app.form import SettingsForm
from facespace.app.phrases import plain
from facespace.app.pieces import heading, notice
from facespace.app.shell import Screen, confirm
from facespace.errors import FacespaceError
from facespace.experiment.lab.calibration import last_remembered
from facespace.experiment.sessions import detached
from facespace.experiment.sessions.detached import Command, Launch
from facespace.study.family import family_of
from facespace.study.settings.base import Section
from facespace.wording import some

LOOK_S = 1.0  # between looks at a lock, which is all that the app does during a session


class ScreenOptions(Section):
    """The keywords that `run` and `check` share. Those functions check their ranges."""

    screen_width_cm: float | None = Field(
        default=None, title="Screen width", description="Of the picture, without the frame."
    )
    distance_cm: float | None = Field(
        default=None, title="Viewing distance", description="From the eyes to the screen."
    )
    calibrate: bool = Field(
        default=False,
        title="Measure with a ruler",
        description="The window first shows a line to measure, and asks for the distance.",
    )
    screen: int = Field(
        default=1, ge=1, title="Screen number", description="2 for a second screen."
    )
    monitor: str | None = Field(
        default=None,
        title="PsychoPy monitor",
        description="Takes width, distance and gamma from its Monitor Center.",
    )


class ScreenForm(SettingsForm):
    """Fields for the screen. Empty ones are filled in by what this computer remembers."""

    def __init__(self, errors: Fields, on_change: Callable[[], object]) -> None:
        super().__init__(ScreenOptions(), on_change, errors)
        self._remembered = ui.label().classes("muted")
        with ui.element().classes("pairs"):
            self.add("screen_width_cm", "distance_cm")
        self.add("calibrate")
        with ui.expansion("Another screen").props("dense"), ui.element().classes("pairs q-pt-sm"):
            self.add("screen", "monitor")
        self.fields["screen"].on_value_change(self.show_remembered)
        self.show_remembered()

    def show_remembered(self) -> None:
        typed = self.fields["screen"].value.strip()
        known = last_remembered(int(typed) if typed.isdecimal() else 1)
        if known.screen_width_cm and known.distance_cm:
            self._remembered.text = (
                f"This screen was last {known.screen_width_cm:g} cm wide, seen from "
                f"{known.distance_cm:g} cm. If that still holds, leave these empty."
            )
        else:
            self._remembered.text = (
                "Faces are sized in degrees, so measure these two. This computer remembers them."
            )


class WindowCover:
    """Takes the place of a screen's `body` while a window is open, and until its end is read.

    So the subject, who may see this page, sees no condition, and has no button under the keys.
    """

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._errors: Fields | None = None  # those of the form that started the window
        self._folder = screen.folder
        self._was_open = False
        self._is_filled = False
        self.on_return: Callable[[bool], Awaitable[None]] | None = None  # is told if it refused
        self._family = family_of(screen.folder)
        self._card = ui.card().classes("window-card")
        self._card.visible = False
        self.body = ui.element().classes("contents")

    @property
    def is_shown(self) -> bool:
        return self._card.visible

    async def begin(self) -> bool:
        """Whether the body is to be filled now. If not, the page is loaded again later."""
        await self._look()
        if not self.is_shown:
            self._show(await run.io_bound(detached.latest_launch, self._folder))
        ui.timer(LOOK_S, self._look)
        self._is_filled = not self.is_shown
        return self._is_filled

    async def open(self, command: Command, options: dict[str, Any], errors: Fields) -> None:
        """Start the window. If it refuses, the reason goes to `errors`, and the form comes back."""
        if self.is_shown:  # a double click
            return
        self._folder, self._errors = self._screen.folder, errors
        self._show(Launch(command=command, options=options))
        with errors.showing_errors():
            try:
                _refuse_while_busy()
                await run.io_bound(detached.launch, self._folder, command, options)
            except (FacespaceError, OSError):
                self._show(None)
                raise
            self._was_open = True

    async def _look(self) -> None:
        open_now = [folder for folder in self._family if detached.is_open(folder)]
        if bool(open_now) == self._was_open:
            return
        self._was_open = bool(open_now)
        if open_now:
            self._folder = open_now[0]
        launch = await run.io_bound(detached.latest_launch, self._folder)
        if launch is None:  # another tab has read it
            await self._return()
        elif launch.state == "refused" and self._errors is not None:
            errors = self._errors
            await self._return(was_refused=True)
            errors.show(FacespaceError(launch.message))
        else:
            self._show(launch)

    async def _return(self, *, was_refused: bool = False) -> None:
        await run.io_bound(detached.dismiss, self._folder)
        self._errors = None
        if not self._is_filled:
            ui.navigate.reload()
            return
        self._show(None)
        if self.on_return is not None:
            await self.on_return(was_refused)

    def _show(self, launch: Launch | None) -> None:
        self._card.visible = launch is not None
        self.body.visible = launch is None
        if launch is None:
            return
        with self._card.clear():
            if launch.state == "open":
                self._while_open(launch)
            else:
                self._afterwards(launch)

    def _while_open(self, launch: Launch) -> None:
        heading(f"{_name(launch)} is running").props("aria-live=polite")
        ui.label(
            "It has a window of its own, which takes a few seconds to open. Escape stops it there, "
            "and loses no trial. Closing this page or the app does not affect it."
        )
        ui.label("Do not type on this computer meanwhile: every key counts.").classes("muted")
        ui.button("Stop it", on_click=self._stop).props("outline").classes("self-start")

    def _afterwards(self, launch: Launch) -> None:
        ending = {"done": "is done", "stopped": "was stopped"}.get(launch.state, "could not go on")
        message = plain(launch.message)
        if launch.command == "check" and launch.state in ("done", "stopped"):
            is_ready = launch.state == "done"
            heading("This computer is ready" if is_ready else "The check found a problem")
            measures, _, verdict = message.partition("\n\n")
            ui.label(measures).classes("measures")
            if not is_ready:
                notice(verdict, "warning")
        else:
            heading(f"{_name(launch)} {ending}").props("aria-live=polite")
            kind = {"done": "good", "stopped": "warning"}.get(launch.state, "error")
            notice(message, kind)
        ui.button("Go on", on_click=self._return).classes("self-start")

    async def _stop(self) -> None:
        if await confirm("Close the window? Every answered trial is kept.", "Close the window"):
            await run.io_bound(detached.stop, self._folder)


def _refuse_while_busy() -> None:
    titles = [job.title for job in jobs.running()]
    if titles:
        raise FacespaceError(
            f"The app is busy, which could spoil the timing: {some(titles)}. Wait for that, or "
            "cancel it."
        )


def _name(launch: Launch) -> str:
    if launch.command == "check":
        return "The check"
    return "The pilot" if launch.options.get("pilot") else f"Subject {launch.options['subject']}"
