"""One subject's session: the checks before it, the slot, and how it ends."""

import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from secrets import token_hex
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.design.plan import Plan, Slot, Trial
from facespace.experiment.lab.booth import Booth, open_booth
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.keyboard import Stopped
from facespace.experiment.lab.player import Task
from facespace.experiment.lab.texts import Wording
from facespace.experiment.sessions.images import Images
from facespace.experiment.sessions.log import SessionLog, check_progress, held, update_info
from facespace.experiment.sessions.rows import file_stem, new_info, now
from facespace.experiment.sessions.slots import clean_id, design_change, find, free_slot, matching
from facespace.files.text import PathLike
from facespace.study.folder import Study
from facespace.study.paper import built_stimuli
from facespace.study.sessions import FOLDERS, Kind, Participant, Session, read_sessions

PILOT_FACES = 4  # in each block
END_SCREEN_S = 5.0
MAX_AGE = 120


@dataclass(frozen=True)
class Outcome:
    """What `run` prints. The subject may see it, so it does not name the condition."""

    session: Session | None  # None if stopped during the calibration

    def __str__(self) -> str:
        if (session := self.session) is None:
            return "Stopped before the session began. No slot was taken."
        info = session.info
        who = "The pilot" if info.kind == "pilot" else f"Subject {info.subject}"
        saved = f"{session.completed} of {session.planned} trials are in {session.log}"
        if session.state == "done":
            return f"{who} is done: {saved}"
        advice = "\nTo go on, give the same command with --resume." if info.kind == "real" else ""
        return f"{who} was stopped: {saved}{advice}"


def run(
    study: PathLike,
    subject: str | None = None,
    *,
    resume: bool = False,
    pilot: bool = False,
    slot: int | None = None,
    screen: int = 1,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    monitor: str | None = None,
    calibrate: bool = False,
    age: int | None = None,
    gender: str | None = None,
    vision: str | None = None,
) -> Outcome:
    """Run one subject in a full-screen window, in the next open slot or in `slot`.

    `resume` goes on with a stopped session. A `pilot` is short, runs in a window with the
    condition of `slot` (by default 1), and takes no slot. The screen's width and the viewing
    distance are remembered for each screen and resolution; `calibrate` measures them again.
    """
    if pilot and resume:
        raise FacespaceError("A pilot cannot be resumed. Leave out --resume to run a new one.")
    if subject is None and not pilot:
        raise FacespaceError("Name the subject, such as --subject 007. To try it out, use --pilot.")
    if age is not None and not 0 <= age <= MAX_AGE:
        raise FacespaceError(f"An age of {age} cannot be right. Give --age in years.")
    subject = clean_id("pilot" if subject is None else subject)
    details: dict[str, Any] = {"age": age, "gender": gender, "vision": vision}
    details = {name: value for name, value in details.items() if value is not None}
    given = Calibration(screen_width_cm=screen_width_cm, distance_cm=distance_cm, monitor=monitor)

    opened = Study.open(study)
    plan, images, wording = Plan.of(opened), Images(opened), Wording(opened)
    if pilot:
        practice = min(plan.practice_trials, PILOT_FACES)
        plan = replace(plan, faces=plan.faces[:PILOT_FACES], practice_trials=practice)
    request = _Request(opened, plan, subject, "pilot" if pilot else "real", resume, slot)
    _, earlier = request.place()  # refuse what can be refused before a window opens
    if earlier and earlier.state == "done":  # it crashed just after its last trial
        with held(earlier.path):
            return Outcome(update_info(earlier.path, finished=now()))
    for stimulus in built_stimuli(opened.stimulus_set):
        images.content(stimulus)

    log = None
    with suppress(Stopped), ExitStack() as stack:
        at_terminal = sys.stdin is not None and sys.stdin.isatty()
        options = {"calibrate": calibrate, "may_ask": at_terminal, "windowed": pilot}
        booth = stack.enter_context(open_booth(opened.settings, given, screen=screen, **options))
        print(booth.summary, flush=True)
        try:
            log, schedule = request.claim(stack, booth, wording, details)
        except OSError as error:
            raise FacespaceError(
                f"Cannot write the session's files in {opened.folder}: {error.strerror}. Free some "
                "disk space, close programs that have them open, and check the permissions."
            ) from None
        task = Task(booth, log, schedule, images, wording, opened.settings.experiment)
        try:
            task.run()
        except (Stopped, FacespaceError) as cause:
            if log.done < len(schedule):
                log.interrupted(str(cause))
                raise
        with suppress(OSError):  # every trial is saved, and that alone makes a session done
            log.update(finished=now())
        task.thank(END_SCREEN_S)
    return Outcome(Session(log.path, log.info) if log else None)


@dataclass(frozen=True)
class _Request:
    study: Study
    plan: Plan
    subject: str
    kind: Kind
    resume: bool
    slot: int | None

    def place(self) -> tuple[Slot, Session | None]:
        """The slot as things stand now, and the session to go on with, if any."""
        if self.kind == "pilot":
            return self.plan.slot(1 if self.slot is None else self.slot), None
        sessions = read_sessions(self.study)
        if change := design_change(self.study, sessions):
            raise FacespaceError(change)
        if not self.resume:
            if used := matching(sessions, self.subject):
                raise FacespaceError(_already_used(used[0]))
            return self.plan.slot(free_slot(sessions, self.slot)), None

        session = find(self.study, sessions, self.subject)
        info = session.info
        if info.withdrawn is not None or (info.finished and session.state == "done"):
            raise FacespaceError(_already_used(session))
        if self.slot not in (None, info.slot):
            raise FacespaceError(f"{session.path} has slot {info.slot}. Leave out --slot.")
        if not session.log.exists() and (info.finished or info.interruptions):
            raise FacespaceError(f"{session.log} is missing. Put it back, or withdraw the subject.")
        slot = Slot(info.slot or 0, info.mode, info.order)
        check_progress(session, self.plan.schedule(slot))
        return slot, session

    def claim(
        self, stack: ExitStack, booth: Booth, wording: Wording, details: dict[str, Any]
    ) -> tuple[SessionLog, list[Trial]]:
        """Take the slot and open its log, while no other booth can."""
        with self.study.locked():
            if Study(self.study.folder).fingerprint != self.study.fingerprint:
                raise FacespaceError(f"{self.study.folder} has just changed. Start again.")
            slot, earlier = self.place()
            if earlier:
                log = SessionLog(earlier.path, stack)
                log.resumed(display=booth.record.model_dump(mode="json"), versions=booth.versions)
                log.update(participant=log.info.participant.model_copy(update=details))
            else:
                info = new_info(self.study, self.plan, slot, self.subject, self.kind)
                circumstances = {
                    "display": booth.record,
                    "versions": info.versions | booth.versions,
                    "participant": Participant(**details),
                    "instructions": wording.text("instructions", 0, self.plan.trials),
                }
                name = f"{file_stem(self.subject, token_hex(4))}.json"
                path = self.study.folder / FOLDERS[self.kind] / name
                log = SessionLog(path, stack, info.model_copy(update=circumstances))
        return log, self.plan.schedule(slot)


def _already_used(session: Session) -> str:
    remedy = {
        "partial": "To go on with that session, add --resume.",
        "done": "That session is complete, so there is nothing to --resume.",
        "withdrawn": "That subject is withdrawn: to --resume, first use facespace withdraw --undo.",
    }
    return (
        f"The subject ID {session.info.subject!r} is already used ({session.path}). "
        f"{remedy[session.state]} For a new person, choose another ID."
    )
