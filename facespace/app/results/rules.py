"""The exclusion rules, beside what they would leave out."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from nicegui import run, ui

from facespace.app.experiment.saving import SavedForm
from facespace.app.kept import DESIGN_FILES, Kept
from facespace.app.phrases import plain
from facespace.app.pieces import heading
from facespace.app.readings import Readings
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.study.sessions import FOLDERS, Kind
from facespace.study.withdrawals import WITHDRAWALS_FILE
from facespace.wording import count

TRIALS = ("rt_min_s", "rt_max_s", "rt_max_sd", "exclude_repeated", "keep_pauses")
SUBJECTS = ("exclude_subjects", "max_error_rate", "exclude_at_chance", "min_block_share")
SESSION_FILES = (WITHDRAWALS_FILE, *(f"{folder}/*" for folder in FOLDERS.values()))


class Rules:
    """`kind` gives the kind of data that is chosen. `on_change` has `read` called again."""

    def __init__(
        self, screen: Screen, kind: Callable[[], Kind], on_change: Callable[[], Awaitable[None]]
    ) -> None:
        self._screen, self._kind = screen, kind
        self._readings = Readings()
        self._form = SavedForm(screen, "analysis", on_change)
        with ui.element().classes("panes").style("--panes: 3fr 2fr; gap: 0; min-height: 0"):
            with ui.element().classes("pane"):
                with ui.element().classes("pane-body"):
                    self._fields()
                self._form.add_buttons()
            with ui.element().classes("pane-body side"):
                heading("With these rules")
                self._effect = ui.label().classes("lines").props("role=status")

    def _fields(self) -> None:
        ui.label(
            "Decide on these before you look at the results. The report's methods state them, and "
            "no file of a session is ever changed."
        ).classes("muted")
        for title, names in (("Trials", TRIALS), ("Subjects", SUBJECTS)):
            heading(title, level=3)
            with ui.element().classes("pairs"):
                self._form.add(*names)
        others = [name for name, _ in self._form.saved if name not in self._form.fields]
        with ui.expansion("Seldom needed").props("dense"), ui.element().classes("pairs q-pt-sm"):
            self._form.add(*others)

    async def read(self) -> None:
        self._form.read()
        rules = self._form.changes()
        if rules is None:
            return
        is_latest = self._readings.begin()
        self._effect.text = "Counting…"
        effect = await run.io_bound(_effect_of, self._screen.folder, self._kind(), rules)
        if is_latest():
            self._effect.text = effect


def _effect(study: Path, kind: Kind, rules: dict[str, Any]) -> str:
    from facespace.analysis.trials.exclusions import exclusion_lines  # pandas loads slowly
    from facespace.analysis.trials.loading import load

    if not any((study / FOLDERS[kind]).glob("*.json")):
        return f"There are no {kind} sessions yet. The rules will apply when there are."
    try:
        data = load(study, data=kind, rules=rules)
    except FacespaceError as error:
        return plain(error)
    subjects = count(data.analysed["subject"].nunique(), f"{kind} subject")
    kept = f"The analysis has {subjects} and {count(len(data.analysed), 'trial')}."
    left_out = exclusion_lines(data)
    if not left_out:
        return f"{kept}\n\nNothing is left out."
    return "\n".join([kept, "", "Left out:", *left_out])


_effect_of = Kept(_effect, *DESIGN_FILES, *SESSION_FILES, most=len(FOLDERS))
