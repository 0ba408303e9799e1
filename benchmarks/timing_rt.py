"""The logged responses and RTs, beside what the subject pressed and when. timing.py runs this."""

import time
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from timing_common import RUN, Result

from facespace.study.folder import Study
from facespace.study.sessions import read_sessions
from tests.experiment import colours
from tests.experiment.outsider import PATIENCE_S, find_faces, is_text, make_study

FRAME_MS = 1000 / 60


def watch(subject: Any, shows_cross: bool) -> float:
    """The time at which the cross, or else the faces, came: the first look that shows it."""
    width, height = subject.size
    deadline = time.perf_counter() + PATIENCE_S
    while time.perf_counter() < deadline:
        above, centre = subject.shot(width // 2, height // 2 - 60, (1, 61))[[0, -1], 0, 0]
        now = time.perf_counter()
        is_cross, are_faces = centre == 255 and not above, above and not centre
        if is_cross if shows_cross else are_faces:
            return now
    raise TimeoutError("The screen did not change.")


def errors_ms(rows: list[dict[str, str]], rts_s: list[float]) -> np.ndarray:
    return 1000 * (np.array([float(row["rt"]) for row in rows]) - rts_s)


def rt_error(name: str, errors: np.ndarray) -> Result:
    median, sd = np.median(errors), errors.std(ddof=1)
    value = f"median {median:+.2f} ms, SD {sd:.2f} ms"
    return Result(f"{name} (within 1 ms, SD to 0.5)", value, abs(median) <= 1 and sd <= 0.5)


def timed_press(subject: Any, key: str) -> float:
    subject.key(key, True)
    subject.key(key, False)
    pressed = time.perf_counter()
    subject.x.flush()
    return pressed


def watch_for_colour(subject: Any, x: int, y: int, *, comes: bool) -> float:
    """The time at which an image came to this pixel, or left it."""
    deadline = time.perf_counter() + PATIENCE_S
    while time.perf_counter() < deadline:
        _, green, blue = subject.shot(x, y, (1, 1))[0, 0]
        now = time.perf_counter()
        if (green == colours.MARK and blue == 0) == comes:
            return now
    raise TimeoutError("The screen did not change.")


def colour_study(folder: Path, task: str, trials: int) -> Path:
    rows = colours.rows_for(task, trials)
    return colours.colour_study(folder, task, rows, settings={"fixation_s": 0.4})


def answer_trials(subject: Any, task: str, trials: int) -> tuple[list[Any], list[float]]:
    """Each trial's face and response, and its true RT."""
    random = Random(0)
    x, y = subject.size[0] // 2, subject.size[1] // 2
    x -= 0 if task in ("identify", "rate") else 100
    y += 100 if task == "match" else 50
    sent, rts_s = [], []
    for _ in range(trials):
        onset = watch_for_colour(subject, x, y, comes=True)
        time.sleep(0.02)
        numbers = [number for number, _ in colours.images_on(subject.shot())]
        key, response = colours.choose(task, numbers)
        time.sleep(random.uniform(0.1, 0.3))
        rts_s.append(timed_press(subject, key) - onset)
        sent.append((f"f{numbers[0] // 2}", response))
        watch_for_colour(subject, x, y, comes=False)
    return sent, rts_s


def own_task(subject: Any, folder: Path, task: str, trials: int) -> list[Result]:
    study = colour_study(folder, task, trials)
    subject.start("run", study, *RUN)
    colours.begin(subject, task)
    sent, rts_s = answer_trials(subject, task, trials)
    subject.read()
    subject.output()

    [session] = read_sessions(Study(study))
    logged = [(row["face"], row["response"]) for row in session.trials]
    right = sum(a == b for a, b in zip(logged, sent, strict=True))
    return [
        Result(f"{task}: responses logged right", f"{right} of {trials}", right == trials),
        rt_error(f"{task}: RT error", errors_ms(session.trials, rts_s)),
    ]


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
        pressed = timed_press(subject, key)
        sent.append((key, seen.match, str(int(key == seen.match))))
        rts_s.append(pressed - onset)
        fixations_s.append(onset - fixated)
    subject.read()
    subject.output()

    [session] = read_sessions(Study(study))
    logged = [(row["key"], row["correct_side"], row["correct"]) for row in session.trials]
    right = sum(a == b for a, b in zip(logged, sent, strict=True))
    fixations = 1000 * (np.array(fixations_s) - 1)
    return [
        Result("First screen (under 4 s)", f"{first_screen_s:.2f} s", first_screen_s < 4),
        Result("Responses logged right", f"{right} of {len(sent)}", right == len(sent)),
        rt_error("RT error", errors_ms(session.trials, rts_s)),
        Result(
            "Fixation minus 1 s (within a 60 Hz frame)",
            f"median {np.median(fixations):+.2f} ms, range {fixations.min():+.2f} to "
            f"{fixations.max():+.2f}",
            np.abs(fixations).max() <= FRAME_MS,
        ),
    ]
