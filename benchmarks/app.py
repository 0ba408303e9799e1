"""How long the app keeps its user waiting, on a small study and a large one, as Markdown.

    python benchmarks/app.py FOLDER [--faces 20|1000]

The two studies are built in FOLDER, and kept for the next run. It needs `chromium` on the PATH.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from app_motion import scrolling_times, slider_times
from app_studies import built_study
from app_waits import Round, until_shown
from playwright.sync_api import Browser, Page, sync_playwright

SUBJECTS_FOR_FACES = {20: 24, 1000: 240}
PATIENCE_MS = 120_000
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

Column = dict[str, str]  # a table's cells, by the names of their rows


@contextmanager
def running_app(study: Path) -> Iterator[str]:
    """The address of a new app, whose only recent study is this one."""
    command = [sys.executable, "-m", "facespace", "app", "--no-browser"]
    with tempfile.TemporaryDirectory() as config:
        recent = [{"study": str(study), "photos": str(study.with_name("photos"))}]
        Path(config, "recent.json").write_text(json.dumps(recent), "utf-8")
        # Python may keep its bytecode, as an installed package has.
        environment = os.environ | {"FACESPACE_CONFIG": config, "PYTHONDONTWRITEBYTECODE": ""}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as app:
            try:
                yield re.search(r"http\S+", app.stdout.readline())[0]
            finally:
                app.terminate()


def waits(page: Page, study: Path) -> Column:
    first, again = Round(page, study).go(), Round(page, study).go()
    return {name: f"{first[name]:.1f} / {again[name]:.1f}" for name in first}


def motion(page: Page) -> Column:
    cells = {}
    for name, times_ms in (slider_times(page) | scrolling_times(page)).items():
        median, high = np.percentile(times_ms, [50, 95])
        cells[name] = f"{median:.0f} / {high:.0f}"
    return cells


def measure(browser: Browser, study: Path) -> tuple[Column, Column]:
    """The waits and the motion, in a new app and in a window that has nothing in its cache."""
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(PATIENCE_MS)
        start = time.perf_counter()
        with running_app(study) as address:
            page.goto(address)
            until_shown(page, ".recent")
            launch = {
                "From `facespace app` to a usable screen": f"{time.perf_counter() - start:.1f}"
            }
            return launch | waits(page, study), motion(page)


def print_table(title: str, columns: dict[str, Column]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |")
    print("|---|" + "--:|" * len(columns))
    for row in next(iter(columns.values())):
        cells = [column[row] for column in columns.values()]
        print(f"| {row} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", type=int, choices=SUBJECTS_FOR_FACES, help="time only this one")
    options = parser.parse_args()
    wait_columns, motion_columns = {}, {}
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        for faces in [options.faces] if options.faces else SUBJECTS_FOR_FACES:
            subjects = SUBJECTS_FOR_FACES[faces]
            study = built_study(options.folder, faces, subjects)
            title = f"{faces:,} faces, {subjects} simulated subjects"
            wait_columns[title], motion_columns[f"{faces:,} faces"] = measure(browser, study)
    print_table("Seconds, the first time / again", wait_columns)
    print_table("Milliseconds, median / 95th percentile", motion_columns)


if __name__ == "__main__":
    main()
