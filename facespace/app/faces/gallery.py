"""Every photograph of the last build, weakest first, beside the one that is being looked at."""

from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from nicegui import ui

from facespace.app import opened
from facespace.app.faces.last_build import LastBuild
from facespace.app.faces.photograph import PhotographPanel
from facespace.app.shell import Screen, ask_before_leaving
from facespace.stimuli.review import Review, Reviewed
from facespace.study.folder import Study
from facespace.wording import count

TONES = {"good": "", "weak": "text-warning", "left out": "text-negative"}


class FaceList(ui.element, component="face_list.js"):
    pass


class Gallery:
    def __init__(self, screen: Screen, on_corrected: Callable[[], object]) -> None:
        self._on_corrected = on_corrected
        self._screen = screen
        self._photographs: dict[str, Reviewed] = {}
        self._view_urls: dict[str, str] = {}
        self._chosen = ""
        self.unsaved: list[str] = []  # the faces whose moved points are not saved
        with ui.element().classes("gallery fills") as self._layout:
            with ui.element().classes("face-column"):
                find = ui.input("Find a face").props("clearable debounce=150")
                self._list = FaceList().on("chosen", lambda event: self._choose(event.args))
                self._list.props["rows"] = []
                find.on_value_change(lambda: self._list.props.update(wanted=find.value or ""))
                self._summary = ui.label().classes("caption")
            self.panel = PhotographPanel(screen, self._note_unsaved, self._take_correction)

    async def show(self, review: Review, build: LastBuild) -> None:
        record = build.record
        self.panel.review = review
        self._photographs = {photograph.file: photograph for photograph in review.photographs}
        views = opened.file_url(self._screen.home.space / "views")
        self._view_urls = {
            photograph.file: f"{views}/{row:04}.jpg?{record.source[:8]}"
            for row, photograph in enumerate(record.photographs)
        }
        self.panel.stimulus_urls = _urls_of(build.originals, self._screen.home)
        counts = Counter(photograph.status for photograph in review.photographs)
        faces = count(len(record.photographs), "face")
        self._summary.text = f"{faces}, {counts['weak']} weak. {counts['left out']} left out."
        self._note_unsaved()
        self._fill_list()
        file = self._chosen if self._chosen in self._photographs else review.photographs[0].file
        self._list.props["start"] = file
        await self._choose(file)

    async def _take_correction(self, photograph: Reviewed) -> None:
        """Show it at once, as a new review of a large study takes seconds."""
        self._photographs[photograph.file] = photograph
        self._note_unsaved()
        self._fill_list()
        self._on_corrected()
        await self._choose(self._chosen)

    @property
    def is_pending(self) -> bool:
        return any(photograph.is_pending for photograph in self._photographs.values())

    async def _choose(self, file: str) -> None:
        if file in self._photographs:
            self._chosen = file
            await self.panel.show(self._photographs[file], self._view_urls.get(file))

    def _note_unsaved(self) -> None:
        photographs = self._photographs.values()
        unsaved = [each.face for each in photographs if self.panel.edits_of(each).points]
        if unsaved != self.unsaved:
            self.unsaved = unsaved
            self._fill_list()
            ask_before_leaving(self._layout.client, bool(unsaved))

    def _fill_list(self) -> None:
        self._list.props["rows"] = [self._row(each) for each in self._photographs.values()]

    def _row(self, photograph: Reviewed) -> dict[str, str | None]:
        note, tone = photograph.status.capitalize(), TONES[photograph.status]
        if photograph.face in self.unsaved:
            note, tone = "Points not saved", "text-primary"
        elif photograph.is_pending:
            note = "To be left out" if photograph.leave_out else "Awaits a build"
            tone = "text-primary"
        return {
            "file": photograph.file,
            "face": photograph.face,
            "picture": self._view_urls.get(photograph.file),
            "note": note,
            "tone": tone,
        }


def _urls_of(originals: list[dict[str, str]], study: Study) -> dict[str, str]:
    """By face. The checksum makes the browser fetch a picture again after a build."""
    folder = opened.file_url(study.stimuli)
    return {row["face"]: f"{folder}/{quote(row['file'])}?{row['sha256']}" for row in originals}
