"""Start: a recent study, a new one, or the demo."""

from functools import partial
from pathlib import Path

import platformdirs
from nicegui import ui

import facespace
from facespace.app import opened, recent
from facespace.app.chooser import PathField, choose
from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields, folder_name
from facespace.app.pieces import heading
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.study.folder import Study


def show(screen: Screen) -> None:
    with ui.element().classes("columns"):
        with ui.card():
            _recent_studies()
        with ui.column().classes("items-stretch"):
            with ui.card():
                _new_study()
            with ui.card():
                _demo(screen)


def _go_to(folder: Path) -> None:
    ui.navigate.to(f"/{opened.open_study(folder)}")


def _usual_place() -> Path:
    """Where the user keeps studies, to judge by the latest."""
    for entry in recent.studies():
        if entry.study.parent.is_dir():
            return entry.study.parent
    documents = platformdirs.user_documents_path()
    return documents if documents.is_dir() else Path.home()


def _recent_studies() -> None:
    fields = Fields()

    def open_study(folder: Path | None) -> None:
        if folder is not None:
            with fields.showing_errors():
                _go_to(Study.open(folder).folder)

    def reopen(folder: Path) -> None:
        if folder.is_dir() and not Study(folder).settings_file.exists():  # begun, and not yet built
            _go_to(folder)
        else:
            open_study(folder)

    async def browse() -> None:
        open_study(await choose("Open a study", _usual_place()))

    def forget(folder: Path) -> None:
        recent.forget(folder)
        listing.refresh()

    @ui.refreshable
    def listing() -> None:
        entries = recent.studies()
        if not entries:
            ui.label("The studies that you open will be listed here.").classes("muted")
        for entry in entries:
            with ui.row(wrap=False).classes("full-width items-center gap-small"):
                with ui.item(on_click=partial(reopen, entry.study)).classes("col recent"):
                    ui.label(entry.study.name).classes("text-weight-medium")
                    ui.label(str(entry.study.parent)).classes("caption")
                remove = ui.button(icon="close", on_click=partial(forget, entry.study))
                remove.props("flat round size=sm color=grey-7")
                remove.props["aria-label"] = f"Take {entry.study.name} off this list"
                remove.tooltip("Take it off this list. Its files stay.")

    with ui.row().classes("full-width items-center justify-between"):
        heading("Recent studies")
        ui.button("Open another", icon="folder_open", on_click=browse).props("outline")
    fields.message_here()
    with ui.element().classes("recent-list"):
        listing()


def _new_study() -> None:
    fields = Fields()

    def begin() -> None:
        with fields.showing_errors():
            _go_to(_new_folder(place.path, folder_name(name, "name")))

    heading("A new study")
    ui.label("A study is one folder, with its stimuli, settings, data and report.").classes("muted")
    name = fields.add("name", ui.input("Name")).classes("full-width").on("keydown.enter", begin)
    place = fields.add("place", PathField("Keep it in", _usual_place()))
    fields.message_here()
    ui.button("Begin", on_click=begin)


def _new_folder(place: Path | None, name: str) -> Path:
    if place is None or not place.is_dir():
        raise FacespaceError("`place` must be a folder that exists. Choose one with Browse.")
    folder = place / name
    visible_files = [path for path in folder.glob("*") if not path.name.startswith(".")]
    if visible_files:
        raise FacespaceError(f"{folder} exists already. Open it, or choose another `name`.")
    folder.mkdir(exist_ok=True)
    return folder


def _demo(screen: Screen) -> None:
    fields = Fields()

    async def make() -> None:
        folder = place.path
        if folder is None:
            fields.show(FacespaceError("Choose a `study`."))
            return
        screen.job_bar.study = folder.resolve()

        def work() -> bool:
            facespace.demo(folder)
            recent.remember(folder)
            return True

        if await screen.run("Making the demo", work, fields, otherwise="study"):
            _go_to(folder)

    heading("The demo")
    ui.label(
        "A finished study to look round, with 100 synthetic heads and simulated subjects. "
        "It takes about a minute to make."
    ).classes("muted")
    place = PathField("Folder for the demo", _usual_place() / "facespace demo")
    fields.add("study", place)
    fields.message_here()
    ui.button("Make the demo", on_click=make).props("outline")
    command = CommandBox()
    command.show("demo", study=place.path)
    place.on_value_change(lambda: command.show("demo", study=place.path))
