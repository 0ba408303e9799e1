"""One photograph, large: its verdict, its points, and what the user can say of it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from nicegui import events, run, ui

import facespace
from facespace.app import opened
from facespace.app.command_box import CommandBox
from facespace.app.faces.point_edits import PointEdits
from facespace.app.fields import Fields
from facespace.app.phrases import with_labels_of
from facespace.app.pieces import captioned_picture, heading, notice, term
from facespace.app.readings import Readings
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.stimuli.photos.points import ESSENTIAL
from facespace.stimuli.review import Review, Reviewed
from facespace.study.settings.stimuli import StimulusSettings
from facespace.wording import some

TONES = {"good": "good", "weak": "warning", "left out": "error"}
SMALL_COPY = "This is a small copy. For the photograph and its points, give its folder under Build."
POINTS = (
    "A build matches every pixel of each face to an average face. The outline and the points show "
    "where that match fell. Points that you move steer the next build. Tab reaches each point, and "
    "the arrow keys move it, faster with Shift."
)
PERSON = (
    "A face is reconstructed from other people's faces only, so the build must know which "
    "photographs show one person."
)


class PointEditor(ui.element, component="point_editor.js"):
    pass


class PhotographPanel:
    """`on_edit` is called when points are moved, and `on_corrected` once a correction is saved."""

    review: Review
    shown: Reviewed

    def __init__(
        self,
        screen: Screen,
        on_edit: Callable[[], object],
        on_corrected: Callable[[Reviewed], Awaitable[None]],
    ) -> None:
        self._screen, self._on_edit, self._on_corrected = screen, on_edit, on_corrected
        self.photos: Path | None = None
        self.stimulus_urls: dict[str, str] = {}  # by face
        self.is_frozen = False  # whether the study's stimuli must stay as they are
        self._edits: dict[tuple[str, str], PointEdits] = defaultdict(PointEdits)
        self._path: Path | None = None  # of the shown photograph, if it is as it was built
        self._editor: PointEditor | None = None
        self._file = ""  # of the shown photograph
        self._readings = Readings()
        self._fields = Fields()
        self._stage = ui.element().classes("stage")
        with ui.card().classes("verdict"):
            self._words = ui.column().classes("items-stretch")
            self._fields.message_here()
            self._actions = ui.column().classes("items-stretch")
            ui.space()
            self._command = CommandBox()
        ui.keyboard(self._on_key)

    def edits_of(self, photograph: Reviewed) -> PointEdits:
        return self._edits[photograph.file, photograph.sha256]

    async def show(self, photograph: Reviewed, view_url: str | None) -> None:
        """`view_url` is the study's own small picture, for when the photograph is not at hand."""
        is_latest = self._readings.begin()
        url, problem = None, SMALL_COPY
        if self.photos is not None and photograph.size is not None:
            path = self.photos / photograph.file
            try:
                url = await run.io_bound(opened.photograph_url, path, photograph.sha256)
            except FacespaceError as error:
                problem = str(error)
        if not is_latest():  # the user has gone on to another meanwhile
            return
        # From here nothing waits, so the buttons always act on the photograph that is in view.
        if photograph.file != self._file:
            self._fields.clear()
            self._command.visible = False
        self.shown, self._file, self._path = photograph, photograph.file, None
        if url is None:
            self._show_without_photograph(view_url, problem if photograph.size else "")
        else:
            self._path = path
            self._show_in_editor(url)
        self._describe()
        self._offer_actions()

    def _show_without_photograph(self, view_url: str | None, problem: str) -> None:
        self._stage.clear()
        self._editor = None
        with self._stage:
            if view_url is not None:
                view = ui.element("img").props('alt="The face, with its outline"')
                view.props["src"] = view_url
            ui.label(problem or "This file cannot be shown.").classes("stage-note")

    def _show_in_editor(self, url: str) -> None:
        if self._editor is None:
            self._stage.clear()
            with self._stage:
                self._editor = PointEditor().on("moved", self._moved)
        assert self.shown.size is not None
        width, height = self.shown.size
        self._editor.props["meanings"] = self.review.meanings
        self._editor.props["photograph"] = {
            "file": self.shown.file,
            "src": url,
            "width": width,
            "height": height,
            "outline": self.shown.outline,
        }
        self._draw_points()

    def _draw_points(self) -> None:
        if self._editor is None:
            return
        shown, moved = self.shown, self.edits_of(self.shown).points
        points = shown.points | moved
        if not self._has_points_to_move():
            points = {}
        elif shown.status == "left out":  # the other points are found once these are known
            points = {name: points[name] for name in ESSENTIAL}
        self._editor.props["points"] = points
        self._editor.props["own"] = shown.given_points | moved

    def _has_points_to_move(self) -> bool:
        return self._path is not None and not self.is_frozen and not self.shown.leave_out

    def _describe(self) -> None:
        shown = self.shown
        self._words.clear()
        with self._words:
            with ui.element():
                heading(shown.face)
                ui.label(shown.file).classes("caption")
            notice(with_labels_of(StimulusSettings, shown.verdict), TONES[shown.status])
            if shown.status != "left out" and shown.face in self.stimulus_urls:
                captioned_picture(self.stimulus_urls[shown.face], "As subjects will see it")

    def _offer_actions(self) -> None:
        self._actions.clear()
        if self.is_frozen or not (self.shown.sha256 or self._path):
            return
        with self._actions:
            if self._has_points_to_move():
                self._point_actions()
            if self.shown.status != "left out":
                self._person_actions()
            if self.shown.leave_out:
                self._button("Put this face back", undo="leave_out")
            elif self.shown.status != "left out":
                self._button("Leave this face out", leave_out=True)

    def _button(self, text: str, **correction: Any) -> None:
        ui.button(text, on_click=lambda: self._correct(**correction)).props("outline")

    def _point_actions(self) -> None:
        with ui.column().classes("gap-small items-stretch"):
            term("Points", POINTS).classes("text-weight-medium")
            if self.shown.status == "left out":
                advice = "Drag the four points onto the pupils and the corners of the mouth."
            else:
                advice = "Drag any point that is off. The wheel zooms."
            ui.label(advice).classes("caption")
            with ui.row().classes("gap-small"):
                self._save = ui.button("Save points", on_click=self._save_points)
                self._undo = ui.button("Undo", on_click=lambda: self._step(PointEdits.undo))
                self._redo = ui.button("Redo", on_click=lambda: self._step(PointEdits.redo))
                for button in (self._undo, self._redo):
                    button.props("flat")
            if self.shown.given_points:
                self._button("Take my saved points back", undo="points")
        self._enable_buttons()

    def _person_actions(self) -> None:
        shown = self.shown
        others = {
            each.file: each.face
            for each in sorted(self.review.photographs, key=lambda each: each.face)
            if each.file != shown.file and each.status != "left out"
        }
        with ui.column().classes("gap-small items-stretch"):
            term("Person", PERSON).classes("text-weight-medium")
            if shown.same_person:
                ui.label(f"Built as one person with {some(shown.same_person, 4)}.")
            for file, face in others.items():
                if face in shown.same_person and file not in (*shown.same_as, *shown.not_same_as):
                    self._button(f"{face} is someone else", not_same_as=file)
            if shown.same_as:
                self._button(f"Take back: same as {some(shown.same_as, 2)}", undo="same_as")
            if shown.not_same_as:
                self._button(f"Take back: not {some(shown.not_same_as, 2)}", undo="not_same_as")
            select = ui.select(others, label="The same person as", with_input=True)
            select.props("options-dense")
            select.on_value_change(self._same_person)

    async def _same_person(self, event: events.ValueChangeEventArguments) -> None:
        if event.value is not None:
            await self._correct(same_as=event.value)

    def _enable_buttons(self) -> None:
        edits = self.edits_of(self.shown)
        self._save.enabled = self._undo.enabled = bool(edits.points)
        self._redo.enabled = edits.can_redo

    def _moved(self, event: events.GenericEventArguments) -> None:
        move = event.args
        for photograph in self.review.photographs:
            if photograph.file == move["file"]:
                self.edits_of(photograph).move(move["name"], *move["place"], by_key=move["byKey"])
        self._after_edit()

    def _step(self, step: Callable[[PointEdits], None]) -> None:
        if self._has_points_to_move():
            step(self.edits_of(self.shown))
            self._after_edit()

    def _after_edit(self) -> None:
        if self._has_points_to_move():
            self._fields.clear()
            self._draw_points()
            self._enable_buttons()
        self._on_edit()

    def _on_key(self, event: events.KeyEventArguments) -> None:
        if event.action.keydown and (event.modifiers.ctrl or event.modifiers.meta):
            letter = event.key.name.lower()
            if letter == "y" or (letter == "z" and event.modifiers.shift):
                self._step(PointEdits.redo)
            elif letter == "z":
                self._step(PointEdits.undo)

    async def _save_points(self) -> None:
        await self._correct(points=self.edits_of(self.shown).points)

    def _path_or_name(self, file: str) -> Path | str:
        """By its path, a photograph is found by its content."""
        if self.photos is not None and (self.photos / file).is_file():
            return self.photos / file
        return file

    async def _correct(self, **correction: Any) -> None:
        photograph = self.shown
        for name in ("same_as", "not_same_as"):
            if name in correction:
                correction[name] = self._path_or_name(correction[name])
        study, which = self._screen.home.folder, self._path or photograph.file
        keywords = {"study": study, "photograph": which, **correction}
        corrected = await self._screen.run(
            "Saving", lambda: facespace.correct(**keywords), self._fields
        )
        if corrected is None:
            return
        if correction.get("points") == self.edits_of(photograph).points:  # none moved meanwhile
            del self._edits[photograph.file, photograph.sha256]
        self._command.show("correct", **keywords)
        await self._on_corrected(replace(corrected, sha256=photograph.sha256))
