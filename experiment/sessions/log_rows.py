"""What is written about a session and a trial, for real, pilot and simulated subjects alike."""

import platform
import re
from datetime import datetime

from facespace import __version__
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.trial import Answer, Step, Trial
from facespace.experiment.tasks import fullest_trial
from facespace.study.folder import Study
from facespace.study.sessions import Kind, SessionInfo

MAX_ID_IN_NAME = 32  # characters, so that paths stay within Windows' 260
Row = dict[str, object]


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def session_stem(subject: str, suffix: str) -> str:
    """A file name that is legal on every system, whatever the ID holds."""
    plain = re.sub(r"[^\w-]|^-", "_", subject)
    return f"{plain[:MAX_ID_IN_NAME]}_{suffix}"


def new_info(study: Study, schedule: Schedule, subject: str, kind: Kind) -> SessionInfo:
    settings = study.settings.experiment.model_dump(mode="json")
    settings["practice_trials"] = schedule.practice_trials  # a pilot has fewer
    return SessionInfo(
        subject=subject,
        kind=kind,
        slot=None if kind == "pilot" else schedule.slot.number,
        group=schedule.slot.group,
        order=schedule.slot.order,
        trials_per_block=schedule.trials_per_block,
        fingerprint=study.fingerprint,
        seed=study.settings.seed,
        settings=settings,
        started=now(),
        versions={
            "facespace": __version__,
            "python": platform.python_version(),
            "system": platform.platform(),
        },
    )


def log_columns(study: Study) -> list[str]:
    """The header of a new log. `kind` comes last, which shows that a row is whole."""
    design = study.design
    trial = fullest_trial(design, study.settings.experiment)
    condition = trial.step.condition
    answers_vary = len({each.answer for each in design.conditions}) > 1
    columns = [
        "subject",
        *(factor.name for factor in design.factors),
        "block",
        "trial",
        *([design.item] if design.item else []),
        "correct",
        "rt",
        "status",
        *trial.logged,
        "key",
        *condition.values,
        "onset",
        *(f"{screen.name}_s" for screen in trial.screens),
        "dropped_frames",
        "response",
        *condition.images,
        *(["answer"] if answers_vary else []),
        *(["trigger"] if condition.trigger else []),
        "kind",
    ]
    return list(dict.fromkeys(columns))


def planned_cells(step: Step) -> Row:
    """The cells that the schedule decides."""
    condition = step.condition
    return {
        **condition.images,
        **condition.values,
        "block": step.block,
        "trial": step.number,
        "answer": condition.answer,
        "trigger": condition.trigger,
    }


def cell_text(value: object) -> str:
    """A cell as it reads back from the log, where a number has all of its digits."""
    return "" if value is None else str(value)


def trial_row(info: SessionInfo, trial: Trial, answer: Answer, *, repeated: bool = False) -> Row:
    if trial.step.block == 0:
        status = "practice"
    elif answer.response is None:
        status = "timeout"
    else:
        status = "repeated" if repeated else "ok"
    return {
        **planned_cells(trial.step),
        **trial.logged,
        **{f"{name}_s": f"{seconds:.6f}" for name, seconds in answer.times_s.items()},
        "subject": info.subject,
        "response": _as_logged(answer.response),
        "correct": None if trial.answer is None else int(answer.response == trial.answer),
        "rt": None if answer.rt_s is None else f"{answer.rt_s:.6f}",
        "status": status,
        "key": answer.key,
        "onset": f"{answer.onset_s:.6f}",
        "dropped_frames": answer.dropped_frames,
        "kind": info.kind,
    }


def _as_logged(response: str | None) -> int | str | None:
    """A rating of -3 is a number, and must not be guarded as text that looks like a formula."""
    if response is not None and re.fullmatch(r"-[1-9]\d*", response):
        return int(response)
    return response
