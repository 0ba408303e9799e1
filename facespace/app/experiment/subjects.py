"""Subjects: the slots, and starting, resuming and withdrawing."""

from pathlib import Path
from typing import Any

from nicegui import run, ui
from nicegui.events import GenericEventArguments
from pydantic import Field

import facespace
from facespace.app.command_box import CommandBox
from facespace.app.experiment.switcher import say_none_yet, switcher
from facespace.app.experiment.window import ScreenForm, WindowCover
from facespace.app.fields import Fields
from facespace.app.form import MARKED, SettingsForm
from facespace.app.kept import has_experiment
from facespace.app.phrases import plain
from facespace.app.pieces import heading, notice, term
from facespace.app.shell import Screen
from facespace.errors import FacespaceError
from facespace.experiment.sessions.slots import clean_id, matching, names_of
from facespace.experiment.sessions.status import Place, Status, running_among
from facespace.study.design import Design, level_text
from facespace.study.sessions import Session
from facespace.study.settings.base import Section

ROWS_A_PAGE = 100
ELSEWHERE_S = 5  # between looks at a session that a terminal or another booth runs
SLOT = (
    "A numbered place in the plan, with a group and an order of blocks. New subjects take the "
    "lowest open one, which keeps the design balanced."
)
STATES = {
    "done": "All trials are answered.",
    "partial": "The session stopped early. Resume goes on at the next trial.",
    "running": "The session is in progress, from a terminal or in another booth.",
    "withdrawn": "The files stay, but analyses and exports leave them out. The slot is open again.",
}
BUTTONS = {"Resume": ["partial"], "Withdraw": ["partial", "done"], "Undo": ["withdrawn"]}


class SubjectOptions(Section):
    """The keywords of `run` that describe one subject."""

    subject: str | None = Field(
        default=None, title="Subject ID", description="A code such as 007, not a name."
    )
    slot: int | None = Field(default=None, title="Slot", description="If empty, the next open one.")
    age: int | None = Field(default=None, title="Age", description="In years.")
    gender: str | None = Field(default=None, title="Gender", description="In their own words.")
    vision: str | None = Field(
        default=None, title="Vision", description="Such as normal, or corrected."
    )
    trigger_port: str | None = Field(
        default=None, title="Trigger port", description="If empty, that of the experiment."
    )


async def show(screen: Screen) -> None:
    cover = WindowCover(screen)
    if not await cover.begin():
        return
    with cover.body:
        if not has_experiment(screen.folder):
            say_none_yet(screen, "subjects")
            return
        switcher(screen, "subjects")
        _Subjects(screen, cover, await run.io_bound(facespace.status, screen.folder))


class _Subjects:
    def __init__(self, screen: Screen, cover: WindowCover, status: Status) -> None:
        self._screen, self._cover = screen, cover
        self._errors = Fields()
        self._sessions: dict[str, Session] = {}  # by the name of their files
        with ui.element().classes("panes").style("--panes: 350px minmax(0, 1fr)"):
            with ui.card().classes("pane"):
                self._start_form(status.design)
            with ui.card().classes("pane"):
                self._slots(status.design)
        self._elsewhere = ui.timer(ELSEWHERE_S, self._look_elsewhere, active=False)
        self._show(status)
        cover.on_return = self._after_a_session
        screen.watch(self._read, "sessions/*.json", "withdrawals.json", "study.toml")

    def _start_form(self, design: Design) -> None:
        with ui.element().classes("pane-body"):
            heading("A new subject")
            self._subject = SettingsForm(SubjectOptions(), self._show_command, self._errors)
            self._subject.add("subject")
            self._subject.fields["subject"].on("keydown.enter", self._start).props(
                remove="debounce"
            )
            with ui.expansion("Age, gender, vision and slot").props("dense"):
                ui.label("All are optional. The first three go into the methods.").classes("muted")
                with ui.element().classes("pairs"):
                    self._subject.add("age", "gender", "vision", "slot")
            if design.conditions[0].trigger is not None:
                self._subject.add("trigger_port")
            self._display = ScreenForm(self._errors, self._show_command)
        with ui.element().classes("pane-foot"):
            self._errors.message_here()
            ui.button("Start the session", icon="play_arrow", on_click=self._start)

    def _slots(self, design: Design) -> None:
        with ui.element().classes("report-tools"):
            with ui.row().classes("items-baseline"):
                term("Slots", SLOT).classes("subheading")
                self._counts = ui.row().classes("col")
                self._next = ui.label().classes("muted")
            self._problems = notice(kind="warning")
            self._outcome = notice(kind="good")
        titles = {"slot": "Slot", "subject": "Subject", "state": "State", "trials": "Trials"}
        if design.between:
            titles["group"] = "Group"
        if design.blocked:
            titles["order"] = "Order of blocks"
        titles["buttons"] = ""
        columns = [{"name": name, "field": name, "label": title} for name, title in titles.items()]
        self._table = ui.table(
            rows=[], columns=columns, column_defaults={"align": "left"}, pagination=ROWS_A_PAGE
        )
        self._table.classes("slots").props("flat dense")
        self._table.add_slot(
            "body-cell-subject",
            """<q-td :props="props" class="wraps">{{ props.value }}
            <div class="caption">{{ props.row.started }}</div></q-td>""",
        )
        self._table.add_slot(
            "body-cell-state",
            """<q-td :props="props" class="wraps">
            <span :class="['state', props.value]">{{ props.value }}</span>
            <div class="caption">{{ props.row.reason }}</div></q-td>""",
        )
        self._table.add_slot(
            "body-cell-buttons",
            """<q-td :props="props" class="text-right text-no-wrap">
            <q-btn v-for="button in props.row.buttons" :key="button" :label="button" flat dense
              no-caps color="primary" class="q-px-sm" :aria-label="button + ' ' + props.row.subject"
              @click="$parent.$emit('press', button, props.row.id)" /></q-td>""",
        )
        self._table.on("press", self._press)
        self._command = CommandBox().classes("q-ma-sm")

    async def _read(self) -> None:
        if self._cover.is_shown:
            return
        try:
            self._show(await run.io_bound(facespace.status, self._screen.folder))
        except FacespaceError as error:
            self._problems.text = plain(error)

    async def _look_elsewhere(self) -> None:
        """A session that is killed changes no file. Only its lock tells that it has ended."""
        still = await run.io_bound(running_among, self._screen.study, self._running)
        if still != self._running:
            await self._read()

    def _show(self, status: Status) -> None:
        self._running = status.running
        places = status.places
        self._sessions = {session.path.name: session for session in status.sessions}
        names = names_of(status.sessions)
        self._table.rows = [_row(place, status.design, names) for place in places]
        self._table.props["hide-pagination"] = len(places) <= ROWS_A_PAGE
        states = [place.state for place in places]
        with self._counts.clear():
            for state, meaning in STATES.items():
                if state in states:
                    term(f"{states.count(state)} {state}", meaning)
            if not status.sessions:
                ui.label("No subject has started yet.").classes("muted")
        self._next.text = f"The next subject gets slot {status.next_slot}."
        self._problems.text = plain("\n".join(status.problems))
        self._elsewhere.active = "running" in states

    def _options(self) -> dict[str, Any] | None:
        subject = self._subject.changes()
        display = None if subject is None else self._display.changes()
        return None if subject is None or display is None else subject | display

    def _show_command(self) -> None:
        options = self._options()
        if options and "subject" in options:
            self._command.show("run", study=self._screen.folder, **options)

    async def _start(self) -> None:
        options = self._options()
        if options is None:
            self._errors.show(FacespaceError(MARKED))
            return
        if not options.get("subject", "").strip():
            self._errors.show(FacespaceError("Give this person's `subject`."))
            return
        with self._errors.showing_errors():
            options["subject"] = clean_id(options["subject"])
            self._outcome.text = ""
            await self._cover.open("run", options, self._errors)

    async def _after_a_session(self, was_refused: bool) -> None:
        """One subject's details must not pass to the next. After a refusal, they stay."""
        await self._read()
        typed = self._subject.fields["subject"].value
        if not was_refused:
            self._display.fields["calibrate"].value = False
        if not was_refused and matching(list(self._sessions.values()), typed):
            port = (self._subject.changes() or {}).get("trigger_port")
            self._subject.follow(SubjectOptions(), keep_edits=False)
            if port:
                self._subject.fields["trigger_port"].value = port
        self._display.show_remembered()

    async def _press(self, event: GenericEventArguments) -> None:
        button, name = event.args
        session = self._sessions.get(name)
        if session is None:
            return
        actions = {"Resume": self._resume, "Withdraw": self._withdraw, "Undo": self._undo}
        self._outcome.text = ""
        await actions[button](session)

    def _named(self, session: Session) -> str:
        return names_of(list(self._sessions.values()))[session.path]

    def _whose(self, session: Session) -> dict[str, Any]:
        return {"study": self._screen.folder, "subject": self._named(session)}

    async def _resume(self, session: Session) -> None:
        options = self._options()
        if options is None:
            return
        of_the_booth = {*self._display.fields, "trigger_port"}
        options = {name: value for name, value in options.items() if name in of_the_booth}
        options |= {"subject": self._named(session), "resume": True}
        self._command.show("run", study=self._screen.folder, **options)
        await self._cover.open("run", options, self._errors)

    async def _withdraw(self, session: Session) -> None:
        keywords = self._whose(session)
        errors = Fields()

        async def withdraw() -> None:
            with errors.showing_errors():
                dialog.submit(
                    await run.io_bound(facespace.withdraw, **keywords, reason=reason.value)
                )

        with ui.context.client.content, ui.dialog() as dialog, ui.card().classes("window-card"):
            heading(f"Withdraw subject {session.info.subject}?")
            ui.label(f"{STATES['withdrawn']} Exports in the study are removed. You can undo it.")
            reason = errors.add("reason", ui.input("Reason")).props("autofocus")
            reason.on("keydown.enter", withdraw)
            errors.message_here()
            with ui.row().classes("justify-end"):
                ui.button("Cancel", on_click=lambda: dialog.submit(None)).props("flat")
                ui.button("Withdraw", on_click=withdraw)
        withdrawal = await dialog
        dialog.delete()
        if withdrawal is not None:
            self._outcome.text = str(withdrawal)
            self._command.show("withdraw", **keywords, reason=withdrawal.session.info.withdrawn)
            await self._read()

    async def _undo(self, session: Session) -> None:
        keywords = self._whose(session)
        try:
            withdrawal = await run.io_bound(facespace.withdraw, **keywords, undo=True)
        except FacespaceError as error:
            self._problems.text = plain(error)
            return
        self._outcome.text = str(withdrawal)
        self._command.show("withdraw", **keywords, undo=True)
        await self._read()


def _row(place: Place, design: Design, names: dict[Path, str]) -> dict[str, Any]:
    slot, session = place.slot, place.session
    groups = [f.level_label(slot.group[f.name]) for f in design.between if f.name in slot.group]
    is_one_factor = len(design.blocked) == 1
    block_name = design.blocked[0].level_label if is_one_factor else level_text
    row: dict[str, Any] = {
        "id": f"slot {slot.number}",
        "slot": slot.number,
        "state": place.state,
        "group": ", ".join(groups),
        "order": (", " if is_one_factor else "; ").join(map(block_name, slot.order)),
        "started": place.started,
        "buttons": [button for button, states in BUTTONS.items() if place.state in states],
    }
    if session is not None:
        row["id"] = session.path.name
        row["subject"] = names[session.path]
        row["trials"] = f"{session.completed}/{session.planned}"
        row["reason"] = session.info.withdrawn
    return row
