"""Timing and crash safety of `facespace run`, as another process sees them.

    python benchmarks/timing.py

It needs Linux with Xvfb, a quiet machine, and about ten minutes. A subject who sees only the
screen and presses real keys sits a full session; then a second session is killed at random
moments and resumed. The exit code is 1 if a target is missed.

Xvfb has no vertical sync, so this measures the software, not a monitor or a keyboard.
"""

import argparse
import sys
import tempfile
import threading
import time
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from facespace.experiment.design.plan import Plan
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "experiment"))
from outsider import PATIENCE_S, find_faces, is_text, make_study, outsider

RUN = ("--subject", "outsider", "--screen-width-cm", 53, "--distance-cm", 57)
FRAME_MS = 1000 / 60
Result = tuple[str, str, bool]  # the measure, its value, and whether it meets the target


def watch(subject: Any, shows_cross: bool) -> float:
    """The time at which the cross, or else the faces, came: the first look that shows it."""
    width, height = subject.size
    deadline = time.perf_counter() + PATIENCE_S
    while time.perf_counter() < deadline:
        above, centre = subject.shot(width // 2, height // 2 - 60, (1, 61))[[0, -1], 0, 0]
        now = time.perf_counter()
        if (centre == 255 and not above) if shows_cross else (above and not centre):
            return now
    raise TimeoutError("The screen did not change.")


def full_session(subject: Any, folder: Path, faces: int) -> list[Result]:
    study, random = make_study(folder, faces, size=256), Random(0)
    launched = time.perf_counter()
    subject.start("run", study, *RUN)
    while not subject.shot(0, subject.size[1] // 2 - 20, (subject.size[0], 40)).any():
        assert subject.process.poll() is None, subject.process.communicate()[0]
        time.sleep(0.02)
    first_screen_s = time.perf_counter() - launched
    for key in ("space", "left", "right"):
        subject.read(key)

    sent, rts_s, fixations_s = [], [], []
    for number in range(3 * faces):
        if number % faces == 0:
            subject.until(is_text)
            time.sleep(0.2)
            subject.press("space")
        fixated = watch(subject, shows_cross=True)
        time.sleep(0.8)
        onset = watch(subject, shows_cross=False)
        time.sleep(0.02)
        seen = find_faces(subject.shot())
        key = seen.other if random.random() < 0.1 else seen.match
        time.sleep(random.uniform(0.1, 0.3))
        subject.key(key, True)
        subject.key(key, False)
        pressed = time.perf_counter()
        subject.x.flush()
        sent.append((key, seen.match, str(int(key == seen.match))))
        rts_s.append(pressed - onset)
        fixations_s.append(onset - fixated)
    subject.read()
    subject.output()

    [session] = read_sessions(Study(study))
    logged = [(row["key"], row["correct_side"], row["correct"]) for row in session.trials]
    right = sum(a == b for a, b in zip(logged, sent, strict=True))
    errors = 1000 * (np.array([float(row["rt"]) for row in session.trials]) - rts_s)
    fixations = 1000 * (np.array(fixations_s) - 1)
    return [
        ("First screen (under 4 s)", f"{first_screen_s:.2f} s", first_screen_s < 4),
        ("Responses logged right", f"{right} of {len(sent)}", right == len(sent)),
        (
            "RT error, median (within 1 ms)",
            f"{np.median(errors):+.2f} ms",
            abs(np.median(errors)) <= 1,
        ),
        (
            "RT error, SD (at most 0.5 ms)",
            f"{errors.std(ddof=1):.2f} ms, range {errors.min():+.2f} to {errors.max():+.2f}",
            errors.std(ddof=1) <= 0.5,
        ),
        (
            "Fixation minus 1 s (within a 60 Hz frame)",
            f"median {np.median(fixations):+.2f} ms, range {fixations.min():+.2f} to "
            f"{fixations.max():+.2f}",
            np.abs(fixations).max() <= FRAME_MS,
        ),
    ]


def killed_session(subject: Any, folder: Path, kills: int) -> list[Result]:
    """One kill in five falls in the start-up, and the others among the trials."""
    study, random = make_study(folder, 100, fixation_s=0.05), Random(0)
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
                subject.until(lambda shot: find_faces(shot) or is_text(shot))
                if not find_faces(subject.last):
                    subject.read()
                    continue
                key = subject.faces().match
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

    plan = Plan.of(Study(study))
    planned = [(t.face, str(t.components), t.correct_side) for t in plan.schedule(plan.slot(1))]
    logged = [(row["face"], row["components"], row["key"]) for row in rows]
    return [
        ("Kills, each resumed", str(killed), killed == kills),
        ("Kills that lost or changed a trial", str(lost), lost == 0),
        ("The planned trials, once each", f"{len(logged)} of {len(planned)}", logged == planned),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100, help="in each timed block; 0 skips")
    parser.add_argument("--kills", type=int, default=50, help="0 skips")
    parser.add_argument("--screen", type=int, nargs=2, default=(1920, 1080), metavar="PX")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        if options.faces:
            with outsider(home, tuple(options.screen)) as subject:
                results += full_session(subject, home / "timed", options.faces)
        if options.kills:
            with outsider(home) as subject:
                results += killed_session(subject, home / "killed", options.kills)
    for measure, value, is_met in results:
        print(f"{measure:<44}{'ok' if is_met else 'MISSED':<8}{value}")
    sys.exit(0 if all(is_met for *_, is_met in results) else 1)


if __name__ == "__main__":
    main()
