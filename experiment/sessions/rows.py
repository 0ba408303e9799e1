"""What is written about a session and a trial, for real, pilot and simulated subjects alike."""

import platform
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from facespace import __version__
from facespace.experiment.design.plan import Plan, Side, Slot, Trial
from facespace.files.records import csv_text
from facespace.study.folder import Study
from facespace.study.sessions import TRIAL_COLUMNS, Kind, SessionInfo

HEADER = csv_text([TRIAL_COLUMNS])
MAX_ID_IN_NAME = 32  # characters, so that paths stay within Windows' 260


@dataclass(frozen=True)
class Response:
    """`side` and `rt_s` are None after a timeout. `onset_s` counts from the session's start."""

    side: Side | None
    rt_s: float | None
    onset_s: float
    fixation_s: float


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def file_stem(subject: str, suffix: str) -> str:
    """A name that is legal on every system, whatever the ID holds."""
    return re.sub(r"[^\w-]|^-", "_", subject)[:MAX_ID_IN_NAME] + f"_{suffix}"


def new_info(study: Study, plan: Plan, slot: Slot, subject: str, kind: Kind) -> SessionInfo:
    return SessionInfo(
        subject=subject,
        kind=kind,
        slot=None if kind == "pilot" else slot.number,
        group={"mode": slot.mode},
        order=slot.order,
        trials_per_block=len(plan.faces),
        fingerprint=study.fingerprint,
        seed=plan.seed,
        settings=study.settings.experiment.model_dump(mode="json")
        | {"practice_trials": plan.practice_trials},  # a pilot has fewer
        started=now(),
        versions={
            "facespace": __version__,
            "python": platform.python_version(),
            "system": platform.platform(),
        },
    )


def planned_cells(trial: Trial) -> dict[str, Any]:
    """The columns that the schedule decides."""
    return {
        "mode": trial.mode,
        "components": trial.components,
        "block": trial.block,
        "trial": trial.number,
        "face": trial.face,
        "correct_side": trial.correct_side,
    }


def trial_cells(
    info: SessionInfo, trial: Trial, file: str, response: Response, *, repeated: bool = False
) -> list[Any]:
    """One row of the CSV. `file` is the reconstruction that was shown."""
    if trial.block == 0:
        status = "practice"
    elif response.side is None:
        status = "timeout"
    else:
        status = "repeated" if repeated else "ok"
    cells = planned_cells(trial) | {
        "subject": info.subject,
        "correct": int(response.side == trial.correct_side),
        "rt": None if response.rt_s is None else f"{response.rt_s:.6f}",
        "status": status,
        "key": info.settings.get(f"{response.side}_key"),
        "file": file,
        "onset": f"{response.onset_s:.6f}",
        "fixation_s": f"{response.fixation_s:.6f}",
        "kind": info.kind,
    }
    return [cells[column] for column in TRIAL_COLUMNS]
