"""`facespace run`: one subject's session, from the checks before it to how it ends."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass

from facespace.errors import FacespaceError
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.lab.booth import open_booth
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.keyboard import Stopped
from facespace.experiment.lab.layout import room_needed
from facespace.experiment.lab.texts import Texts
from facespace.experiment.lab.triggers import Triggers, open_triggers
from facespace.experiment.sessions.log import SessionLog, held
from facespace.experiment.sessions.log_rows import now
from facespace.experiment.sessions.request import Circumstances, Request
from facespace.experiment.sessions.session_procedure import Procedure
from facespace.experiment.sessions.slots import clean_id
from facespace.files.names import remedy_for
from facespace.files.text import PathLike, write_atomic
from facespace.progress import ProgressCallback, report, reporting_to
from facespace.study.folder import Study
from facespace.study.sessions import Session, has_real_sessions, read_info

MAX_AGE = 120


@dataclass(frozen=True)
class Outcome:
    """How a session ended. The subject may see it printed, so it does not name the condition."""

    session: Session | None  # None if stopped during the calibration

    def __str__(self) -> str:
        session = self.session
        if session is None:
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
    may_ask: bool = False,
    trigger_port: str | None = None,
    age: int | None = None,
    gender: str | None = None,
    vision: str | None = None,
    progress: ProgressCallback | None = None,
) -> Outcome:
    """Run one subject in a full-screen window. Escape stops the session, and loses no trial.

    Parameters
    ----------
    study
        The study's folder.
    subject
        A code of up to 64 characters. A pilot needs none.
    resume
        Go on with this subject's stopped session.
    pilot
        A short try in a window, which takes no slot.
    slot
        The slot to take, if not the next open one. For a pilot, the slot to imitate.
    screen
        Which screen to use, from 1.
    screen_width_cm, distance_cm
        The width of the screen's picture, and the viewing distance. Both are remembered.
    monitor
        A PsychoPy monitor, from which to take those two and the gamma.
    calibrate
        Measure both anew, with a ruler on the screen.
    may_ask
        Show that ruler if the two are not known, and do not refuse.
    trigger_port
        The serial port for triggers, if not the one in `study.toml`.
    age, gender, vision
        Kept for the methods text.
    progress
        Is told the screen's measures, once, before the first screen.

    Returns
    -------
    Outcome
        Its `session` has the `state`, the `trials` and the path of the `log`.

    Examples
    --------
    >>> facespace.run("study", "007", screen_width_cm=53, distance_cm=57).session.state
    'done'
    """
    _check_options(subject, resume, pilot, age)
    details = {"age": age, "gender": gender, "vision": vision}
    participant = {name: value for name, value in details.items() if value is not None}
    given = Calibration(screen_width_cm=screen_width_cm, distance_cm=distance_cm, monitor=monitor)

    opened = Study.open(study)
    settings = opened.settings.experiment
    name = clean_id("pilot" if subject is None else subject)
    request = Request(opened, name, "pilot" if pilot else "real", resume, slot)
    schedule, earlier = request.place()  # refuse what can be refused before a window opens
    if earlier and earlier.state == "done":
        return _finish_without_a_window(earlier)
    _check_images(opened)
    texts, needs = Texts(opened), room_needed(opened)
    if not has_real_sessions(opened):  # after that, the instructions can no longer be changed
        texts.refuse_blank_instructions(opened.background)

    log = None
    with reporting_to(progress), suppress(Stopped), ExitStack() as stack:
        triggers, port = Triggers(), trigger_port or settings.trigger_port
        has_triggers = opened.design.conditions[0].trigger is not None
        if has_triggers and (port or not pilot):
            triggers = stack.enter_context(open_triggers(port, settings))
        booth = stack.enter_context(
            open_booth(
                settings,
                needs,
                given,
                background=opened.background,
                screen=screen,
                calibrate=calibrate,
                may_ask=may_ask,
                windowed=pilot,
            )
        )
        report(booth.summary)
        instructions = texts.text("instructions", 0, len(schedule) - schedule.practice_trials)
        circumstances = Circumstances(booth.record, booth.versions, instructions, participant)
        schedule, log = _claim(request, stack, circumstances)
        _sit(Procedure(opened, booth, texts, triggers, schedule, log), schedule, log)
    return Outcome(Session(log.path, log.info) if log else None)


def _check_options(subject: str | None, resume: bool, pilot: bool, age: int | None) -> None:
    if pilot and resume:
        raise FacespaceError("A pilot cannot be resumed. Leave out `resume` to run a new one.")
    if subject is None and not pilot:
        raise FacespaceError(
            "Name the subject, such as `subject='007'`. To try it out, use `pilot=True`."
        )
    if age is not None and not 0 <= age <= MAX_AGE:
        raise FacespaceError(f"An age of {age} cannot be right. Give `age` in years.")


def _check_images(study: Study) -> None:
    """Every file is as it was made, and every condition's images are among those files."""
    stimuli = study.stimulus_set
    files = list(stimuli.checksums)
    for condition in study.design.conditions:
        files += condition.images.values()
    for file in dict.fromkeys(files):
        stimuli.content(file)


def _claim(
    request: Request, stack: ExitStack, circumstances: Circumstances
) -> tuple[Schedule, SessionLog]:
    try:
        return request.claim(stack, circumstances)
    except OSError as error:
        usual_remedy = (
            "Free some disk space, close programs that have them open, and check the permissions."
        )
        raise FacespaceError(
            f"Cannot write the session's files in {request.study.folder}: {error.strerror}. "
            f"{remedy_for(error, usual_remedy)}"
        ) from None


def _finish_without_a_window(session: Session) -> Outcome:
    """For a session that crashed just after its last trial."""
    with held(session.path):
        info = read_info(session.path).model_copy(update={"finished": now()})
        write_atomic(session.path, info.as_json())
    return Outcome(Session(session.path, info))


def _sit(procedure: Procedure, schedule: Schedule, log: SessionLog) -> None:
    try:
        procedure.run()
    except (Stopped, FacespaceError) as cause:
        if log.done < len(schedule):
            log.interrupted(str(cause))
            raise
    with suppress(OSError):  # every trial is saved, and that alone makes a session done
        log.update(finished=now())
    procedure.thank()
