"""Choosing a folder or a file. A browser's own dialog never tells a page where a file is."""

import os
import string
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from nicegui import ui

from facespace.app.fields import FIELD_LOOK
from facespace.app.pieces import notice
from facespace.wording import count

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MOST_LISTED = 300  # more would be slow to draw, and typing narrows the list


def typed_path(text: str | None) -> Path | None:
    """A path as people paste it: in quotes, as a file:// address, or from ~. None if empty."""
    text = (text or "").strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    if text.startswith("file://"):
        text = url2pathname(urlparse(text).path)
    if not text:
        return None
    return Path(os.path.expanduser(text)).absolute()  # noqa: PTH111, as Path's raises on ~name


class PathField(ui.input):
    """A path to type or to browse for: a folder, or with `suffixes` a file of those kinds."""

    def __init__(
        self, label: str, value: Path | None = None, *, suffixes: Sequence[str] = ()
    ) -> None:
        super().__init__(label, value=str(value or ""))
        self._suffixes = suffixes
        self._on_chosen: Callable[[], Awaitable[None]] | None = None
        self.classes("full-width").props(FIELD_LOOK).props("spellcheck=false")
        with self.add_slot("append"):
            browse = ui.button("Browse", on_click=self._browse).props("flat dense")
            browse.props["aria-label"] = f"Browse: {label}"

    @property
    def path(self) -> Path | None:
        return typed_path(self.value)

    async def _browse(self) -> None:
        chosen = await choose(self.props["label"], self.path, suffixes=self._suffixes)
        if chosen is not None:
            self.value = str(chosen)
            if self._on_chosen is not None:
                await self._on_chosen()

    def on_path_chosen(self, handler: Callable[[], Awaitable[None]]) -> None:
        """For work that is too slow to do at each letter: after Browse, Enter or leaving."""
        self._on_chosen = handler
        self.on("change", handler)


async def choose(
    title: str, start: Path | None = None, *, suffixes: Sequence[str] = ()
) -> Path | None:
    """Ask for a folder, or with `suffixes` for a file. None if the user cancels."""
    with ui.context.client.content:
        dialog = _Chooser(title, _nearest_folder(start), suffixes)
    chosen = await dialog
    dialog.delete()
    return chosen


def _nearest_folder(path: Path | None) -> Path:
    candidates = [] if path is None else [path, *path.parents]
    for candidate in candidates:
        if os.path.isdir(candidate):  # noqa: PTH112, as Path's raises on a forbidden folder
            return candidate
    return Path.home()


def _places() -> dict[str, Path]:
    home = Path.home()
    places = {"Home": home}
    for name in ("Desktop", "Documents", "Pictures", "Downloads"):
        places[name] = home / name
    if os.name == "nt":
        for letter in string.ascii_uppercase:
            places[f"{letter}:"] = Path(f"{letter}:/")
    else:
        places |= {"Volumes": Path("/Volumes"), "Computer": Path("/")}
    return {name: path for name, path in places.items() if os.path.isdir(path)}  # noqa: PTH112


class _Chooser(ui.dialog):
    def __init__(self, title: str, start: Path, suffixes: Sequence[str]) -> None:
        super().__init__()
        self._suffixes = suffixes
        self._folder = start
        with self, ui.card().classes("chooser"):
            ui.label(title).classes("subheading")
            with ui.row().classes("gap-small"):
                for name, place in _places().items():
                    ui.button(name, on_click=lambda to=place: self._go(to)).props("flat dense")
            with ui.row(wrap=False).classes("full-width items-center"):
                up = ui.button(icon="arrow_upward", on_click=lambda: self._go(self._folder.parent))
                up.props('flat round aria-label="Up one folder"')
                self._address = ui.input("Folder").classes("col").props("autofocus")
                self._address.on("keydown.enter", self._go_to_typed)
                self._filter = ui.input("Find", on_change=self._list).props("debounce=200")
            self._problem = notice(kind="error")
            self._entries = ui.list().props("dense role=group").classes("entries")
            with ui.row().classes("full-width items-center"):
                self._summary = ui.label().classes("caption col")
                ui.button("Cancel", on_click=lambda: self.submit(None)).props("flat")
                if not suffixes:
                    ui.button("Choose this folder", on_click=self._choose_folder)
        self._go(start)

    def _go(self, folder: Path) -> None:
        self._folder = folder
        self._address.value = str(folder)
        self._filter.value = ""
        self._list()

    def _enter(self, folder: Path) -> None:
        self._go(folder)
        self._address.run_method("focus")  # as the entry that had the keyboard's focus has gone

    def _go_to_typed(self) -> None:
        path = typed_path(self._address.value) or self._folder
        if self._is_wanted_file(path):
            self.submit(path)
        else:
            self._go(path)

    def _choose_folder(self) -> None:
        self._go_to_typed()
        if not self._problem.text:
            self.submit(self._folder)

    def _is_wanted_file(self, path: Path) -> bool:
        return path.suffix.lower() in self._suffixes and path.is_file()

    def _list(self) -> None:
        self._entries.clear()
        self._problem.text = self._summary.text = ""
        try:
            with os.scandir(self._folder) as entries:
                visible = [entry for entry in entries if not entry.name.startswith(".")]
            folders = [Path(entry) for entry in visible if entry.is_dir()]
        except OSError as error:
            self._problem.text = f"{self._folder}: {error.strerror}. Choose another folder."
            return
        files = [Path(entry) for entry in visible if self._is_wanted_file(Path(entry))]
        listed = sorted(folders, key=_name_in_any_case) + sorted(files, key=_name_in_any_case)
        wanted = self._filter.value.casefold()
        listed = [path for path in listed if wanted in _name_in_any_case(path)]
        with self._entries:
            for path in listed[:MOST_LISTED]:
                self._entry(path, is_folder=path not in files)
        file_count = len(visible) - len(folders)
        self._summary.text = f"{count(len(folders), 'folder')} and {count(file_count, 'file')}."
        if len(listed) > MOST_LISTED:
            self._summary.text += f" The first {MOST_LISTED} are listed: use Find for the rest."

    def _entry(self, path: Path, is_folder: bool) -> None:
        choose_it = self._enter if is_folder else self.submit
        with ui.item(on_click=lambda: choose_it(path)).classes("items-center gap-small"):
            ui.icon("folder" if is_folder else "description", size="xs").classes("muted")
            ui.label(path.name.encode(errors="replace").decode())  # Linux allows any bytes


def _name_in_any_case(path: Path) -> str:
    return path.name.casefold()
