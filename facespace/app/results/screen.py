"""Results: the report, the exclusion rules and the exports, of one kind of data at a time."""

from pathlib import Path
from typing import Any

from nicegui import run, ui

import facespace
from facespace.analysis.holdings import Holding, holdings
from facespace.app import opened
from facespace.app.command_box import CommandBox
from facespace.app.experiment.switcher import say_none_yet, switcher
from facespace.app.experiment.window import WindowCover
from facespace.app.fields import Fields
from facespace.app.kept import has_experiment
from facespace.app.phrases import plain
from facespace.app.pieces import notice, term
from facespace.app.results.rules import Rules
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.study.sessions import FOLDERS, Kind, has_real_sessions

KINDS: dict[Kind, str] = {"real": "Real subjects", "pilot": "Pilots", "simulated": "Simulated"}
MARKS = {
    "real": "",
    "pilot": "PILOT DATA: short tries, which are never pooled with real subjects.",
    "simulated": "SIMULATED DATA: they come from a model, say nothing about people, and are never "
    "pooled with real subjects.",
}
NO_SESSIONS = {
    "real": "No subject has been run yet. To see today what the report will be like, choose "
    "Simulated above.",
    "pilot": "No pilot has been run yet. Start one on the Experiment screen.",
    "simulated": "Simulated subjects go through the real design, so that you can read a report "
    "before anybody has come. Choose Simulate.",
}
MIXED = (
    "Further tests in which subjects and faces are both random effects, so that a result holds "
    "for other faces too. They can take minutes."
)
EXPORTS = {
    "trials.csv": "A row for each analysed trial, for R or Python.",
    "cell_means_wide.csv": "A row for each subject and a column for each condition, for JASP and "
    "SPSS.",
}


async def show(screen: Screen) -> None:
    cover = WindowCover(screen)
    if not await cover.begin():
        return
    with cover.body:
        if not (has_experiment(screen.folder) or has_real_sessions(screen.study)):
            say_none_yet(screen, "results")
            return
        _Results(screen, cover, await run.io_bound(holdings, screen.folder))


class _Results:
    def __init__(self, screen: Screen, cover: WindowCover, held: dict[Kind, Holding]) -> None:
        self._screen, self._cover, self._held = screen, cover, held
        self._report_shown: tuple[Any, ...] = ()
        is_only_simulated = held["simulated"].sessions > 0 and held["real"].sessions == 0
        switcher(screen, "results")
        with ui.card().classes("pane fills"):
            with ui.row(wrap=False).classes("items-center justify-between q-pr-sm tab-row"):
                with ui.tabs().props("dense no-caps active-color=primary") as tabs:
                    for title in ("Report", "Exclusion rules", "Export"):
                        ui.tab(title)
                self._kind = ui.toggle(
                    dict(KINDS), value="simulated" if is_only_simulated else "real"
                )
                self._kind.props("no-caps unelevated dense padding='2px 12px' aria-label=Data")
            self._mark = notice(kind="warning").classes("data-mark")
            with ui.tab_panels(tabs, value="Report", animated=False):
                with ui.tab_panel("Report").classes("flush"):
                    self._report_panel()
                with ui.tab_panel("Exclusion rules").classes("flush"):
                    self._rules = Rules(screen, lambda: self._kind.value, self._read)
                with ui.tab_panel("Export"):
                    self._export_panel()
        self._tabs = tabs
        tabs.on_value_change(self._read)
        self._kind.on_value_change(self._read)
        self._show()
        cover.on_return = lambda was_refused: self._read()
        sessions = [f"{folder}/*.json" for folder in FOLDERS.values()]
        screen.watch(self._read, *sessions, "study.toml", ".written.json")

    def _report_panel(self) -> None:
        self._errors = Fields()
        with ui.element().classes("report-tools"):
            with ui.row(wrap=False).classes("items-center"):
                self._simulate = ui.button("Simulate", on_click=self._make_subjects)
                self._simulate.props("outline")
                self._analyse = ui.button(
                    "Make the report", on_click=lambda: self._make_report(self._kind.value)
                )
                self._analyse.classes("text-no-wrap")
                self._mixed = ui.checkbox(on_change=self._show_commands)
                self._mixed.props('dense aria-label="Mixed models"')
                term("Mixed models", MIXED).classes("text-no-wrap")
                self._command = CommandBox().classes("col")
                self._report_links = ui.column().classes("items-center text-no-wrap gap-none")
            self._errors.message_here()
            self._stale = notice(kind="warning")
            self._notes = notice()
        self._report = ui.element().classes("contents")

    def _export_panel(self) -> None:
        self._export_errors = Fields()
        ui.label(
            "The export follows the saved exclusion rules. It holds no picture and no withdrawn "
            "subject."
        ).classes("muted")
        self._export = ui.button("Export", on_click=self._make_export).classes("self-start")
        self._export_errors.message_here()
        self._exported = notice(kind="good")
        self._files = ui.column().classes("gap-small")
        self._export_command = CommandBox()

    async def _read(self) -> None:
        if self._cover.is_shown:
            return
        try:
            self._held = await run.io_bound(holdings, self._screen.folder)
        except FacespaceError as error:
            self._stale.text = plain(error)
            return
        self._show()
        if self._tabs.value == "Exclusion rules":
            await self._rules.read()

    def _show(self) -> None:
        kind = self._kind.value
        held = self._held[kind]
        counted = {name: f"{title} ({self._held[name].sessions})" for name, title in KINDS.items()}
        self._kind.set_options(counted)
        self._mark.text = MARKS[kind]
        self._simulate.visible = kind == "simulated"
        self._analyse.enabled = self._export.enabled = held.sessions > 0
        self._stale.text = ""
        if held.report and not held.is_report_current:
            self._stale.text = (
                "This report may be out of date, as sessions or settings may have changed since. "
                f"Choose {'Simulate' if kind == 'simulated' else 'Make the report'} to renew it."
            )
        self._show_commands()
        self._show_report(kind, held)
        self._show_files(held.export)

    def _show_commands(self) -> None:
        source, kind = self._screen.folder, self._kind.value
        if kind == "simulated" and not self._held[kind].sessions:
            self._command.show("simulate", study=source)
        else:
            self._command.show("analyse", source=source, data=kind, mixed=self._mixed.value)
        self._export_command.show("export", source=source, data=kind)

    def _show_report(self, kind: Kind, held: Holding) -> None:
        """It is drawn again only when it has changed, so that the reader keeps the place."""
        page = held.report / "index.html" if held.report else None
        version = page.stat().st_mtime_ns if page else 0
        if self._report_shown == (kind, version, held.sessions > 0):
            return
        self._report_shown = (kind, version, held.sessions > 0)
        self._errors.clear()
        self._exported.text = self._notes.text = ""
        self._report_links.clear()
        with self._report.clear():
            if page is None:
                ready = "The sessions are here. Choose Make the report."
                self._screen.empty(ready if held.sessions else NO_SESSIONS[kind])
                return
            address = f"{opened.file_url(page)}?version={version}"
            frame = ui.element("iframe").classes("report-frame").props("title=Report")
            frame.props["src"] = address
        with self._report_links:
            copy = ui.button("Copy the text", on_click=lambda: _copy_text(page)).props("flat dense")
            copy.tooltip("The methods and results, for a manuscript")
            ui.link("Open in a tab", address, new_tab=True).tooltip(str(page))

    def _show_files(self, folder: Path | None) -> None:
        with self._files.clear():
            if folder is None:
                return
            for name, content in EXPORTS.items():
                ui.link(name, opened.file_url(folder / name)).props("download")
                ui.label(content).classes("muted q-mb-sm")
            ui.label("A BIDS data set, for an archive, is in this folder too:").classes("muted")
            ui.label(str(folder)).classes("code")

    async def _make_subjects(self) -> None:
        folder = self._screen.folder
        simulation = await self._screen.run(
            "Simulating subjects", lambda: facespace.simulate(folder), self._errors
        )
        if simulation is not None:
            await self._read()
            await self._make_report("simulated")

    async def _make_report(self, kind: Kind) -> None:
        folder, mixed = self._screen.folder, self._mixed.value
        results = await self._screen.run(
            "Making the report",
            lambda: facespace.analyse(folder, data=kind, mixed=mixed),
            self._errors,
        )
        if results is not None:
            await self._read()
            self._notes.text = "\n".join(results.file_notes)

    async def _make_export(self) -> None:
        folder, kind = self._screen.folder, self._kind.value
        export = await self._screen.run(
            "Exporting", lambda: facespace.export(folder, data=kind), self._export_errors
        )
        if export is not None:
            await self._read()
            self._exported.text = "\n".join(export.summary)


def _copy_text(page: Path) -> None:
    ui.clipboard.write(page.with_name("methods_and_results.txt").read_text("utf-8"))
    ui.notify("Copied")
