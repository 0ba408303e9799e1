"""The audit of a study's stimuli or of a set, as a button and its verdicts."""

from collections.abc import Sequence
from pathlib import Path

from nicegui import ui

import facespace
from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields
from facespace.app.phrases import with_labels_of
from facespace.app.pieces import heading, notice
from facespace.app.shell import Screen
from facespace.study.cues import StoredVerdict
from facespace.study.settings.stimuli import StimulusSettings
from facespace.wording import some

EXPLANATION = (
    "A cue is a difference, such as in sharpness or lightness, by which subjects could tell "
    "pictures apart without looking at the faces."
)


class CueAudit:
    """`folder` is a built study, or a tool's set. `scope` ends the explanation."""

    def __init__(self, screen: Screen, folder: Path, scope: str = "") -> None:
        self._screen, self._folder = screen, folder
        self._fields = Fields()
        heading("Cues")
        ui.label(f"{EXPLANATION} {scope}").classes("muted")
        self._verdicts = ui.column().classes("items-stretch gap-small")
        with ui.row(wrap=False).classes("items-center"):
            ui.button("Look for cues", on_click=self.look).props("outline no-wrap")
            CommandBox().classes("col").show("audit", study=folder)
        self._fields.message_here()

    async def look(self) -> None:
        audit = await self._screen.run(
            "Looking for cues", lambda: facespace.audit(self._folder), self._fields
        )
        if audit is None:
            return
        verdicts = []
        for verdict in audit.verdicts:
            evidence = " ".join(finding.evidence for finding in verdict.findings)
            verdicts.append(
                StoredVerdict(verdict.condition, verdict.sentence, evidence, verdict.remedy)
            )
        self.show(verdicts)
        with self._verdicts:
            ui.label(" ".join([*audit.notes, f"Measured at {audit.size_px} px."])).classes("muted")

    def show(self, verdicts: Sequence[StoredVerdict]) -> None:
        """Conditions with the same verdict are told of together, and those with a cue first."""
        alike: dict[tuple[str, str], list[StoredVerdict]] = {}
        for verdict in sorted(verdicts, key=lambda verdict: not verdict.remedy):
            alike.setdefault((verdict.sentence, verdict.remedy), []).append(verdict)
        self._verdicts.clear()
        with self._verdicts:
            for (sentence, remedy), group in alike.items():
                conditions = some(verdict.condition for verdict in group)
                with notice(f"{conditions}: {sentence}", "warning" if remedy else "good"):
                    if remedy:
                        ui.label(with_labels_of(StimulusSettings, remedy))
                        self._evidence(group)

    def _evidence(self, verdicts: Sequence[StoredVerdict]) -> None:
        with ui.element("details").classes("caption"):
            with ui.element("summary"):
                ui.label("The evidence")
            for verdict in verdicts:
                ui.label(f"{verdict.condition}: {verdict.evidence}")
