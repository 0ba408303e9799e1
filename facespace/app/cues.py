"""The audit of a study's stimuli or of a set, as a button and its verdicts."""

import re
from pathlib import Path

from nicegui import ui

import facespace
from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields, notice
from facespace.app.shell import Screen, heading
from facespace.stimuli.audit.audit import Audit
from facespace.wording import some

EXPLANATION = (
    "A cue is a difference, such as in sharpness or lightness, by which subjects could tell "
    "pictures apart without looking at the faces."
)
MODES = (
    "The number after a mode is how many components rebuilt the face: TEX its texture, SHP its "
    "shape, BTH both, and PIX its bare pixels."
)


class CueAudit:
    """`folder` is a built study, or a tool's set."""

    def __init__(self, screen: Screen, folder: Path) -> None:
        self._screen, self._folder = screen, folder
        self._fields = Fields()
        heading("Cues")
        ui.label(EXPLANATION).classes("muted")
        with ui.row(wrap=False).classes("items-center"):
            ui.button("Look for cues", on_click=self.look).props("outline no-wrap")
            CommandBox().classes("col").show("audit", study=folder)
        self._fields.message_here()
        self._verdicts = ui.column().classes("items-stretch gap-small")

    def forget(self) -> None:
        self._verdicts.clear()

    async def look(self) -> None:
        audit = await self._screen.run(
            "Looking for cues", lambda: facespace.audit(self._folder), self._fields
        )
        if audit is not None:
            self._show(audit)

    def _show(self, audit: Audit) -> None:
        self._verdicts.clear()
        with self._verdicts:
            for note in audit.notes:
                notice(note)
            if audit.report is not None and len(audit.verdicts) > 1:
                ui.label(MODES).classes("caption")
            conditions_of: dict[str, list[str]] = {}
            for verdict in audit.verdicts:
                if verdict.findings:
                    lines = [f"{verdict.condition}: {verdict.sentence}"]
                    lines += [finding.evidence for finding in verdict.findings]
                    notice("\n".join([*lines, _with_labels(verdict.remedy)]), "warning")
                else:
                    conditions_of.setdefault(verdict.sentence, []).append(verdict.condition)
            for sentence, conditions in conditions_of.items():
                notice(f"{some(conditions)}: {sentence}", "good")
            ui.label(f"Measured at {audit.size_px} px.").classes("caption")


def _with_labels(remedy: str) -> str:
    """The options of `build`, as the Faces screen labels them."""

    def label(option: re.Match[str]) -> str:
        name = option[1].replace("-", " ").capitalize()
        return "“Colour” off" if name == "Grey" else f"“{name}”"

    return re.sub(r"--([a-z-]+)", label, remedy)
