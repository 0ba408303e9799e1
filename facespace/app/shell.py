"""What every screen has: the navigation, the open study, and the bar of its job."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

from fastapi.responses import RedirectResponse, Response
from nicegui import Client, app, ui

from facespace.app import jobs, opened
from facespace.app.fields import FIELD_LOOK, Fields
from facespace.app.job_bar import JobBar
from facespace.app.kept import stamps
from facespace.app.phrases import plain
from facespace.app.pieces import heading, notice
from facespace.errors import FacespaceError
from facespace.study.family import home_of
from facespace.study.folder import Study

T = TypeVar("T")

SPACE_RECORD = "space/space.json"  # every build writes it, so screens watch it
WATCH_S = 1
UNNOTICED_S = 0.3  # for a shorter job, a bar would only flash
FAREWELL_S = 0.3  # for the tabs to be told before the server stops
PATIENCE_S = 120  # for a screen that reads a large study before it shows anything


@dataclass(frozen=True)
class Destination:
    """A screen in the navigation. `show` is given the `Screen` to fill, and may be async."""

    path: str
    title: str
    icon: str
    purpose: str
    show: Callable[["Screen"], Any]

    @property
    def needs_study(self) -> bool:
        return self.path != ""


class Screen:
    """One tab's view of one study. The study is named in the address, so tabs may differ."""

    header: ui.element  # the row of the title
    job_bar: JobBar

    def __init__(self, key: str) -> None:
        self.open_folder = opened.folder_of(key)
        if self.open_folder is not None:
            opened.open_folder(self.home.folder)

    @property
    def folder(self) -> Path:
        assert self.open_folder is not None, "only Start is shown without a study"
        return self.open_folder

    @property
    def study(self) -> Study:
        """The study as it is on disk now. A new one has no files yet: see `is_study`."""
        return Study(self.folder)

    @property
    def home(self) -> Study:
        """The study that holds the faces, if the open one is an experiment inside it."""
        return Study(home_of(self.folder))

    @property
    def is_study(self) -> bool:
        return self.study.settings_file.is_file()

    @property
    def is_built(self) -> bool:
        return (self.home.folder / SPACE_RECORD).is_file()

    def url(self, path: str, study: Path | None = None, **query: str) -> str:
        """The address of another screen, with this study or another. `query` is for `asked`."""
        folder = study or self.open_folder
        if folder is not None:
            query["study"] = opened.open_folder(folder)
        return f"/{path}?{urlencode(query)}"

    def asked(self, name: str) -> str | None:
        """A value in this screen's address."""
        return ui.context.client.request.query_params.get(name)

    async def run(
        self,
        title: str,
        work: Callable[[], T],
        fields: Fields | None = None,
        otherwise: str | None = None,
    ) -> T | None:
        """Do `work` as the study's job. None if it is cancelled, or if it fails.

        An error is shown in `fields`: by the one that it names, or else by that of `otherwise`.
        """
        client = ui.context.client
        fields = fields or Fields()
        fields.clear()
        try:
            job = jobs.start(self.job_bar.study or self.folder, title, work)
        except FacespaceError as busy:
            fields.show(busy)
            return None
        ended = asyncio.wrap_future(job.future)
        await asyncio.wait([ended], timeout=UNNOTICED_S)
        if job.is_running:
            self.job_bar.show_latest()
        await ended
        if not client.has_socket_connection:  # the bar will tell the next screen how it ended
            return None
        job.was_seen = True
        with client.content:
            self.job_bar.show_latest()
            if job.was_cancelled:
                ui.notify(f"{title}: cancelled.")
            if job.error is not None:
                fields.show(job.error, otherwise)
        return job.result

    def watch(
        self, on_change: Callable[[], Any], *patterns: str, folder: Path | None = None
    ) -> None:
        """Call `on_change` when any program changes the study's files that match `patterns`."""
        watched = folder or self.folder
        last_seen = stamps(watched, patterns)
        client = ui.context.client

        def check() -> Any:
            nonlocal last_seen
            if not client.has_socket_connection:  # a screen that was left lives on for a while
                return None
            seen = stamps(watched, patterns)
            if seen == last_seen:
                return None
            last_seen = seen
            return on_change()

        ui.timer(WATCH_S, check)

    def empty(self, message: str, button: str | None = None, path: str = "") -> None:
        """Say why there is nothing to show yet, with a button to the screen that comes first."""
        with ui.column().classes("empty"):
            ui.label(message)
            if button is not None:
                ui.button(button, on_click=lambda: ui.navigate.to(self.url(path)))


def ask_before_leaving(client: Client, has_unsaved_work: bool) -> None:
    """Turn the browser's own question on or off."""
    handler = "event => event.preventDefault()" if has_unsaved_work else "null"
    client.run_javascript(f"window.onbeforeunload = {handler}")


async def confirm(question: str, action: str) -> bool:
    """Ask before a step that cannot be undone. `action` is the text of the button that takes it."""
    with ui.context.client.content, ui.dialog() as dialog, ui.card():
        ui.label(question)
        with ui.row().classes("full-width justify-end"):
            ui.button("Cancel", on_click=lambda: dialog.submit(False)).props("flat autofocus")
            ui.button(action, on_click=lambda: dialog.submit(True))
    answer = await dialog
    dialog.delete()
    return bool(answer)


def add_screens(destinations: Sequence[Destination]) -> None:
    app.colors(primary="#1f5f8b", negative="#b3261e", positive="#2b7148", warning="#8a5a00")
    for style_sheet in sorted(Path(__file__).parent.rglob("*.css")):
        ui.add_css(style_sheet.read_text("utf-8"), shared=True)
    ui.button.default_props("no-caps unelevated")
    ui.card.default_props("flat bordered")
    for field in (ui.input, ui.number, ui.select, ui.textarea):
        field.default_props(FIELD_LOOK)
    for destination in destinations:
        _add_screen(destination, destinations)


def _add_screen(destination: Destination, destinations: Sequence[Destination]) -> None:
    title = f"{destination.title} · facespace"

    @ui.page(f"/{destination.path}", title=title, response_timeout=PATIENCE_S)
    async def page(study: str = "") -> Response | None:
        screen = Screen(study)
        if destination.needs_study and screen.open_folder is None:
            return RedirectResponse("/")
        ui.on_exception(lambda error: Fields().show(jobs.for_the_user(error)))
        _navigation(screen, destination, destinations)
        with ui.element().classes("beside-navigation"):
            main = ui.element().classes("screen")
            screen.job_bar = JobBar(screen.open_folder)
        ui.skip_link("Skip to the screen", target=main)
        with main:
            await _fill(screen, destination)
        return None


async def _fill(screen: Screen, destination: Destination) -> None:
    with ui.element("header") as screen.header:
        heading(destination.title, level=1)
        ui.label(destination.purpose).classes("muted")
    try:
        shown = destination.show(screen)
        if inspect.isawaitable(shown):
            await shown
    except Exception as error:
        notice(plain(jobs.for_the_user(error)), "error")
        ui.button("Try again", on_click=ui.navigate.reload).classes("self-start")


def _navigation(screen: Screen, current: Destination, destinations: Sequence[Destination]) -> None:
    with ui.element("nav").classes("navigation").props("aria-label=Screens"):
        ui.label("facespace").classes("brand")
        if screen.open_folder is None:
            ui.label("No study is open").classes("study-name muted")
        else:
            name = ui.label(screen.folder.name).classes("study-name")
            name.props["title"] = str(screen.folder)
        for destination in destinations:
            if destination.needs_study and screen.open_folder is None:
                entry: ui.element = ui.element().classes("unavailable")
            else:
                entry = ui.link(target=screen.url(destination.path))
            if destination is current:
                entry.props("aria-current=page")
            with entry.classes("destination"):
                ui.icon(destination.icon, size="20px")
                ui.label(destination.title)
        ui.space()
        ui.button("Quit", icon="power_settings_new", on_click=_quit).props("flat align=left")


async def _quit() -> None:
    question = "Quit facespace? Your study is saved, and a session that is running goes on."
    for job in jobs.running():
        question += f" This will be cancelled: {job.title}."
    if not await confirm(question, "Quit"):
        return
    for client in app.clients():
        if client.has_socket_connection:
            client.content.clear()
            with client.content, ui.column().classes("empty stopped"):
                ui.label("facespace has stopped. You can close this tab.")
            client.run_javascript("window.socket.io.reconnection(false)")
    await asyncio.sleep(FAREWELL_S)
    app.state.server.should_exit = True
