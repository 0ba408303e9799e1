"""A request to run a subject: whether it can be met, and claiming its slot."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from secrets import token_hex
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.sessions.log import SessionLog, replay
from facespace.experiment.sessions.log_rows import log_columns, new_info, session_stem
from facespace.experiment.sessions.slots import design_change, find, free_slot, matching, slot_of
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, Display, Kind, Participant, Session, read_sessions

PILOT_TRIALS = 4  # in each block, and at most as many in the practice


@dataclass(frozen=True)
class Circumstances:
    """What a session records of its booth and its subject."""

    display: Display | None
    versions: dict[str, str]
    instructions: str
    participant: dict[str, Any]


@dataclass(frozen=True)
class Request:
    study: Study
    subject: str
    kind: Kind
    resume: bool = False
    slot: int | None = None

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.study.design, self.study.settings.seed)

    def place(self) -> tuple[Schedule, Session | None]:
        """The schedule as things stand now, and the session to go on with, if any."""
        practice = self.study.settings.experiment.practice_trials
        if self.kind == "pilot":
            slot = self.plan.slot(1 if self.slot is None else self.slot)
            return Schedule(self.plan, slot, min(practice, PILOT_TRIALS), PILOT_TRIALS), None
        sessions = read_sessions(self.study)
        change = design_change(self.study, sessions)
        if change:
            raise FacespaceError(change)
        if not self.resume:
            same_id = matching(sessions, self.subject)
            if same_id:
                raise FacespaceError(_already_used(same_id[0]))
            slot = self.plan.slot(free_slot(sessions, self.slot))
            return Schedule(self.plan, slot, practice), None

        session = find(self.study, sessions, self.subject)
        self._check_resumable(session)
        schedule = Schedule(self.plan, slot_of(session), practice)
        replay(session, schedule)
        return schedule, session

    def _check_resumable(self, session: Session) -> None:
        info = session.info
        if info.withdrawn is not None or (info.finished and session.state == "done"):
            raise FacespaceError(_already_used(session))
        if self.slot not in (None, info.slot):
            raise FacespaceError(f"{session.path} has slot {info.slot}. Leave out `slot`.")
        if not session.log.exists() and (info.finished or info.interruptions):
            raise FacespaceError(f"{session.log} is missing. Put it back, or withdraw the subject.")

    def claim(self, stack: ExitStack, booth: Circumstances) -> tuple[Schedule, SessionLog]:
        """Take the slot and open its log, while no other booth can. `stack` closes the log."""
        with self.study.locked():
            if Study.open(self.study.folder).fingerprint != self.study.fingerprint:
                raise FacespaceError(f"{self.study.folder} has just changed. Start again.")
            schedule, earlier = self.place()
            if earlier is None:
                return schedule, self._new_log(stack, schedule, booth)
            log = SessionLog(earlier.path, stack, log_columns(self.study))
            # Opening the log adds any answer that had waited for disk space.
            replay(Session(log.path, log.info), schedule)
            display = booth.display.model_dump(mode="json") if booth.display else None
            log.resumed(display=display, versions=booth.versions)
            log.update(participant=log.info.participant.model_copy(update=booth.participant))
            return schedule, log

    def _new_log(self, stack: ExitStack, schedule: Schedule, booth: Circumstances) -> SessionLog:
        info = new_info(self.study, schedule, self.subject, self.kind)
        circumstances = {
            "display": booth.display,
            "versions": info.versions | booth.versions,
            "participant": Participant(**booth.participant),
            "instructions": booth.instructions,
        }
        stem = session_stem(self.subject, token_hex(4))
        path = self.study.folder / FOLDERS[self.kind] / f"{stem}.json"
        return SessionLog(
            path, stack, log_columns(self.study), info.model_copy(update=circumstances)
        )


def _already_used(session: Session) -> str:
    remedy = {
        "partial": "To go on with that session, add `resume=True`.",
        "done": "That session is complete, so there is nothing to resume.",
        "withdrawn": "That subject is withdrawn: to resume, first undo the withdrawal.",
    }
    return (
        f"The `subject` ID {session.info.subject!r} is already used ({session.path}). "
        f"{remedy[session.state]} For a new person, choose another ID."
    )
