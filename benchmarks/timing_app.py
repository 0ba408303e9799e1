"""RT error with the app closed, and with it open in Chromium. timing.py --app runs this."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from timing_common import RUN, Result
from timing_rt import answer_trials, colour_study, errors_ms, rt_error

from facespace.study.folder import Study
from facespace.study.sessions import read_sessions
from tests.app.conftest import QUIET_FLAGS, running_app, wait_until_live
from tests.app.sitting import booth_of, seated
from tests.experiment import colours

APP_TASK, APP_TRIALS = "choice", 40  # in each of four sessions
NO_WORSE_MS = 0.2
IDLE_LOAD = 0.02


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


def beside_the_app(subject: Any, folder: Path, trials: int = APP_TRIALS) -> list[Result]:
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
        Result(
            f"Open minus closed (each to {NO_WORSE_MS} ms)",
            f"median {shift:+.2f} ms, SD {spread:+.2f} ms, {len(opened)} trials each",
            abs(shift) <= NO_WORSE_MS and spread <= NO_WORSE_MS,
        ),
        Result(
            f"The app's load (under {IDLE_LOAD:.0%} of a core)", f"{load:.1%}", load < IDLE_LOAD
        ),
    ]


def cpu_s(process: psutil.Process | None) -> float:
    if process is None:
        return 0.0
    times = process.cpu_times()
    return times.user + times.system
