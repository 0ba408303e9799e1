"""Timing and crash safety of `facespace run`, as another process sees them.

    python benchmarks/timing.py
    python benchmarks/timing.py --app

It needs Linux with Xvfb, a quiet machine, and about ten minutes. A subject who sees only the
screen and presses real keys sits the paper's session and each of the five tasks. Then a session,
and a pair of staircases, are killed at random moments and resumed.
With --app it measures only RT error, with the app closed and with it open in Chromium, in about
three minutes. The exit code is 1 if a target is missed.

Xvfb has no vertical sync, so this measures the software, not a monitor or a keyboard.
"""

import argparse
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from facespace.experiment.tasks import TASKS
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.app.conftest import QUIET_FLAGS, running_app, wait_until_live
from tests.app.sitting import booth_of, seated
from tests.experiment import colours
from tests.experiment.outsider import PATIENCE_S, find_faces, is_text, make_study, outsider
from tests.experiment.scripted import schedule_of, steps_of

RUN = ("--subject", "outsider", "--screen-width-cm", 53, "--distance-cm", 57)
FRAME_MS = 1000 / 60
APP_TASK, APP_TRIALS = "choice", 40  # in each of four sessions
NO_WORSE_MS = 0.2
IDLE_LOAD = 0.02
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


def errors_ms(rows: list[dict[str, str]], rts_s: list[float]) -> np.ndarray:
    return 1000 * (np.array([float(row["rt"]) for row in rows]) - rts_s)


def rt_error(name: str, errors: np.ndarray) -> Result:
    median, sd = np.median(errors), errors.std(ddof=1)
    value = f"median {median:+.2f} ms, SD {sd:.2f} ms"
    return f"{name} (within 1 ms, SD to 0.5)", value, abs(median) <= 1 and sd <= 0.5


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
        (f"{task}: responses logged right", f"{right} of {trials}", right == trials),
        rt_error(f"{task}: RT error", errors_ms(session.trials, rts_s)),
    ]


@contextmanager
def started_from_the_app(subject: Any, study: Path, browser: Any) -> Iterator[psutil.Process]:
    """Start a session as a user does, and leave the page open. Yields the app's process."""
    with running_app(study.parent / "app", study, **booth_of(subject)) as app:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(app.address)
        page.get_by_role("link", name="Subjects").click()
        page.get_by_label("Subject ID").wait_for()
        wait_until_live(page)
        typed = {"Screen width": "53", "Viewing distance": "57", "Subject ID": "outsider"}
        for label, text in typed.items():
            page.get_by_label(label, exact=True).fill(text)
        page.get_by_role("button", name="Start the session").click()
        with seated(subject, study):
            yield psutil.Process(app.process.pid)
        page.close()


def beside_the_app(subject: Any, folder: Path, trials: int) -> list[Result]:
    """Four sessions, in an order that cancels a steady drift."""
    errors: dict[str, list[float]] = {"closed": [], "open": []}
    app_cpu_s = open_s = 0.0
    for number, state in enumerate(("closed", "open", "open", "closed")):
        study = colour_study(folder / str(number), APP_TASK, trials)
        with ExitStack() as stack:
            app = None
            if state == "open":
                playwright = stack.enter_context(sync_playwright())
                chromium = shutil.which("chromium") or shutil.which("chromium-browser")
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
                app = stack.enter_context(started_from_the_app(subject, study, browser))
            else:
                subject.start("run", study, *RUN)
            colours.begin(subject, APP_TASK)
            started, cpu_before_s = time.perf_counter(), cpu_s(app)
            _, rts_s = answer_trials(subject, APP_TASK, trials)
            if app is not None:
                app_cpu_s += cpu_s(app) - cpu_before_s
                open_s += time.perf_counter() - started
            subject.read()
            if app is None:
                subject.output()
        [session] = read_sessions(Study(study))
        errors[state] += list(errors_ms(session.trials, rts_s))

    closed, opened = np.array(errors["closed"]), np.array(errors["open"])
    shift = np.median(opened) - np.median(closed)
    spread = opened.std(ddof=1) - closed.std(ddof=1)
    load = app_cpu_s / open_s
    return [
        rt_error("App closed: RT error", closed),
        rt_error("App open: RT error", opened),
        (
            f"Open minus closed (each to {NO_WORSE_MS} ms)",
            f"median {shift:+.2f} ms, SD {spread:+.2f} ms, {len(opened)} trials each",
            abs(shift) <= NO_WORSE_MS and spread <= NO_WORSE_MS,
        ),
        (f"The app's load (under {IDLE_LOAD:.0%} of a core)", f"{load:.1%}", load < IDLE_LOAD),
    ]


def cpu_s(process: psutil.Process | None) -> float:
    if process is None:
        return 0.0
    times = process.cpu_times()
    return times.user + times.system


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
        ("First screen (under 4 s)", f"{first_screen_s:.2f} s", first_screen_s < 4),
        ("Responses logged right", f"{right} of {len(sent)}", right == len(sent)),
        rt_error("RT error", errors_ms(session.trials, rts_s)),
        (
            "Fixation minus 1 s (within a 60 Hz frame)",
            f"median {np.median(fixations):+.2f} ms, range {fixations.min():+.2f} to "
            f"{fixations.max():+.2f}",
            np.abs(fixations).max() <= FRAME_MS,
        ),
    ]


def killed_session(subject: Any, study: Path, kills: int, see: Any, decide: Any) -> list[Any]:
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
    return [killed, lost, rows]


def kill_results(name: str, kills: int, killed: int, lost: int, as_planned: bool) -> list[Result]:
    return [
        (f"{name}: kills, each resumed", str(killed), killed == kills),
        (f"{name}: kills that lost or changed a trial", str(lost), lost == 0),
        (f"{name}: the trials of an unbroken session", str(as_planned), as_planned),
    ]


def killed_paper_session(subject: Any, folder: Path, kills: int) -> list[Result]:
    study = make_study(folder, 100, fixation_s=0.05)
    killed, lost, rows = killed_session(subject, study, kills, find_faces, lambda seen: seen.match)
    planned = [(s.condition.images["foil"], s.side) for s in steps_of(schedule_of(study, 1))]
    logged = [(row["file"], row["key"]) for row in rows]
    return kill_results("1996", kills, killed, lost, logged == planned)


def killed_staircases(subject: Any, folder: Path, kills: int) -> list[Result]:
    """Two interleaved staircases, whose subject calls the images above number 13 high."""
    table = [
        {"image": f"{2 * level + kind}.png", "level": level, "kind_of": kind}
        for level in range(20)
        for kind in (0, 1)
    ]
    design = {"responses": ["low", "high"], "adaptive": "level", "trials": 3 * kills}
    settings = {"fixation_s": 0.05, "background": 0}
    study = colours.colour_study(folder, "identify", table, settings=settings, **design)

    def decide(seen: list[Any]) -> str:
        return "right" if seen[0][0] > 13 else "left"

    def respond(step: Any) -> str:
        return "high" if int(step.condition.images["image"][:-4]) > 13 else "low"

    killed, lost, rows = killed_session(subject, study, kills, colours.images_on, decide)
    planned = [s.condition.images["image"] for s in steps_of(schedule_of(study, 1), respond)]
    return kill_results("Staircases", kills, killed, lost, [r["image"] for r in rows] == planned)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100, help="in each timed block; 0 skips")
    parser.add_argument("--trials", type=int, default=60, help="of each own task; 0 skips")
    parser.add_argument("--kills", type=int, default=50, help="0 skips")
    parser.add_argument("--screen", type=int, nargs=2, default=(1920, 1080), metavar="PX")
    parser.add_argument("--app", action="store_true", help="only compare the app open and closed")
    options = parser.parse_args()
    if options.app:
        options.faces = options.trials = options.kills = 0
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        if options.app:
            with outsider(home, tuple(options.screen)) as subject:
                results += beside_the_app(subject, home / "app", APP_TRIALS)
        if options.faces:
            with outsider(home, tuple(options.screen)) as subject:
                results += full_session(subject, home / "timed", options.faces)
        for task in TASKS if options.trials else ():
            with outsider(home, tuple(options.screen)) as subject:
                results += own_task(subject, home / task, task, options.trials)
        if options.kills:
            with outsider(home) as subject:
                results += killed_paper_session(subject, home / "killed", options.kills)
                results += killed_staircases(subject, home / "stairs", options.kills // 2)
    for measure, value, is_met in results:
        print(f"{measure:<52}{'ok' if is_met else 'MISSED':<8}{value}")
    sys.exit(0 if all(is_met for *_, is_met in results) else 1)


if __name__ == "__main__":
    main()
