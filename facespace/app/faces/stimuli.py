"""What the last build made: its stimuli, their cues, who is who, and the report."""

from nicegui import ui

from facespace.app import opened
from facespace.app.cues import CueAudit
from facespace.app.faces.last_build import LastBuild
from facespace.app.phrases import plain
from facespace.app.pieces import heading, notice
from facespace.app.shell import Screen
from facespace.stimuli.built import Built
from facespace.stimuli.review import Review
from facespace.study.cues import read_verdicts
from facespace.wording import count, some

MOST_FILES_NAMED = 50
MODES = (
    "ORIG is the original. TEX has a reconstructed texture, SHP a reconstructed shape, and BTH "
    "both. PIX is reconstructed from bare pixels. The number is that of the components."
)
WHAT_IS_AUDITED = (
    "These verdicts are on the pictures of the 1996 experiment. A set from Make, or an experiment "
    "of your own, has verdicts of its own."
)
NO_RECONSTRUCTIONS = (
    "There are too few faces for reconstructions. Make needs none, but the 1996 experiment does."
)


class StimuliPanel:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._build_spoken_of = ""  # the record of the build whose words are shown
        with ui.element().classes("columns"):
            with ui.card().classes("items-stretch"):
                self._summary = ui.column().classes("items-stretch")
                self._last_words = ui.column().classes("items-stretch")
            with ui.card().classes("items-stretch"):
                self._cues = CueAudit(screen, screen.home.folder, WHAT_IS_AUDITED)

    def show(self, review: Review, build: LastBuild) -> None:
        record = build.record
        if record.model_dump_json() != self._build_spoken_of:
            self._last_words.clear()
        study = self._screen.home
        self._cues.show(read_verdicts(study))
        self._summary.clear()
        with self._summary:
            heading("What was built")
            pictures = count(build.pictures, "picture")
            faces = len(record.photographs)
            ui.label(f"{pictures} of {record.settings.size} px, from {faces:,} faces.")
            if build.levels:
                ui.label(f"Each face is reconstructed from {some(build.levels)} components.")
                ui.label(MODES).classes("caption")
            else:
                notice(NO_RECONSTRUCTIONS)
            with ui.element():
                report = opened.file_url(study.stimuli / "report.html")
                ui.link("Open the stimulus report", report, new_tab=True)
                ui.label("It is the record for a referee.").classes("caption")
            heading("Who is who")
            for sentence in build.who_is_who:
                ui.label(plain(sentence))
            if review.other_files:
                self._other_files(review.other_files)

    def _other_files(self, reasons: dict[str, str]) -> None:
        with ui.expansion(f"{count(len(reasons), 'other file')} not used").props("dense"):
            for file in list(reasons)[:MOST_FILES_NAMED]:
                ui.label(f"{file}: {reasons[file]}").classes("caption")
            if len(reasons) > MOST_FILES_NAMED:
                ui.label("The stimulus report names the rest.")

    def add_words_of(self, built: Built) -> None:
        self._build_spoken_of = built.space.record.model_dump_json()
        self._last_words.clear()
        with self._last_words:
            for note in built.notes:
                notice(note, "warning")
            with ui.expansion("All that the build said").props("dense"):
                ui.label(str(built)).classes("build-words")
