"""Sessions that are killed at random moments and resumed. timing.py runs this."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from timing_common import RUN, Result

from facespace.study.folder import Study
from facespace.study.sessions import read_sessions
from tests.experiment import colours
from tests.experiment.outsider import find_faces, is_text, make_study
from tests.experiment.scripted import schedule_of, steps_of

LAST_LOW_IMAGE = 13  # the staircases' subject calls the images above this number high


def killed_session(
    subject: Any, study: Path, kills: int, see: Callable[[Any], Any], decide: Callable[[Any], str]
) -> tuple[int, int, list[dict[str, str]]]:
    """Sit a session with `kills`: one in five in the start-up, and the others among the trials.

    `see` finds a trial in a screenshot, and `decide` gives the key for it. The result is the
    number of kills, the number that lost or changed a trial, and the log.
    """
    random = Random(0)
    rows: list[dict[str, str]] = []
    killed = lost = 0
    while not (sessions := read_sessions(Study(study))) or sessions[0].state != "done":
        process = subject.start("run", study, *RUN, *(["--resume"] if sessions else []))
        early = random.random() < 0.2
        timer = threading.Timer(random.uniform(0, 4 if early else 1), process.kill)
        if early and killed < kills:
            timer.start()
        answered = []
        try:
            subject.begin()
            if not early and killed < kills:
                timer.start()
            while True:
                subject.until(lambda shot: see(shot) or is_text(shot))
                if not see(subject.last):
                    subject.read()
                    continue
                time.sleep(0.05)
                key = decide(see(subject.last))
                subject.answer(key)
                if subject.last.any():  # the next screen came, so the trial must be on disk
                    answered.append(key)
        except AssertionError:
            if process.poll() is None or process.returncode > 0:
                raise
        timer.cancel()
        killed += process.returncode < 0
        earlier, rows = rows, [row for s in read_sessions(Study(study)) for row in s.trials]
        new_keys = [row["key"] for row in rows[len(earlier) :]]
        lost += rows[: len(earlier)] != earlier or new_keys[: len(answered)] != answered
    return killed, lost, rows


def kill_results(name: str, kills: int, killed: int, lost: int, as_planned: bool) -> list[Result]:
    return [
        Result(f"{name}: kills, each resumed", str(killed), killed == kills),
        Result(f"{name}: kills that lost or changed a trial", str(lost), lost == 0),
        Result(f"{name}: the trials of an unbroken session", str(as_planned), as_planned),
    ]


def killed_paper_session(subject: Any, folder: Path, kills: int) -> list[Result]:
    study = make_study(folder, 100, fixation_s=0.05)
    killed, lost, rows = killed_session(subject, study, kills, find_faces, lambda seen: seen.match)
    planned = [(s.condition.images["foil"], s.side) for s in steps_of(schedule_of(study, 1))]
    logged = [(row["file"], row["key"]) for row in rows]
    return kill_results("1996", kills, killed, lost, logged == planned)


def killed_staircases(subject: Any, folder: Path, kills: int) -> list[Result]:
    """Two interleaved staircases, which must go on from where they were."""
    table = [
        {"image": f"{2 * level + kind}.png", "level": level, "kind_of": kind}
        for level in range(20)
        for kind in (0, 1)
    ]
    design = {"responses": ["low", "high"], "adaptive": "level", "trials": 3 * kills}
    settings = {"fixation_s": 0.05, "background": 0}
    study = colours.colour_study(folder, "identify", table, settings=settings, **design)

    def decide(seen: list[Any]) -> str:
        return "right" if seen[0][0] > LAST_LOW_IMAGE else "left"

    def respond(step: Any) -> str:
        number = int(Path(step.condition.images["image"]).stem)
        return "high" if number > LAST_LOW_IMAGE else "low"

    killed, lost, rows = killed_session(subject, study, kills, colours.images_on, decide)
    planned = [s.condition.images["image"] for s in steps_of(schedule_of(study, 1), respond)]
    return kill_results("Staircases", kills, killed, lost, [r["image"] for r in rows] == planned)
