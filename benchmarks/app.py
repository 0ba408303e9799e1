"""How quickly the app answers: from a slider to its picture, and while 1,000 faces scroll.

    python benchmarks/app.py FOLDER [--study STUDY]

Two studies of synthetic heads are built in FOLDER, and kept for the next run. `--study` times the
sliders on a study of your own. It needs `chromium` on the PATH.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

import facespace

MOVES = 30
SCROLLED_PX_PER_FRAME = 120  # two rows, which is a hard flick
START = {"k": 50, "Morph": 40, "Caricature": 20, "Transform": 30, "Shape 1": 1, "Texture 2": -1}
QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# From a key's press on a slider, to the first frame after its picture has been decoded.
TIME_A_MOVE = """() => {
    const image = document.querySelector(".live-face");
    window.move = new Promise(resolve => addEventListener("keydown", key => {
        image.addEventListener("load", async () => {
            await image.decode();
            requestAnimationFrame(() => resolve(performance.now() - key.timeStamp));
        }, {once: true});
    }, {once: true, capture: true}));
}"""
TIME_THE_FRAMES = """async step => {
    const list = document.querySelector(".face-list"), times = [];
    while (list.scrollTop + list.clientHeight < list.scrollHeight - 1) {
        list.scrollTop += step;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def built(folder: Path, count: int, size: int) -> Path:
    study = folder / f"{count} at {size}"
    if not study.exists():
        heads = folder / f"{count} heads"
        facespace.write_heads(heads, count, size=size)
        facespace.build(heads, study, aligned=True, size=size, colour=True, components=[5])
        shutil.copy(heads / "labels.csv", study)
    return study


@contextmanager
def app_at(browser: Browser, study: Path, folder: Path) -> Iterator[Page]:
    command = [sys.executable, "-m", "facespace", "app", str(study), "--no-browser"]
    environment = os.environ | {"FACESPACE_CONFIG": str(folder)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", env=environment
    ) as app:
        try:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(300_000)
            page.goto(re.search(r"http\S+", app.stdout.readline())[0])
            yield page
            page.close()
        finally:
            app.terminate()


def print_row(name: str, times_ms: np.ndarray) -> None:
    median, high = np.percentile(times_ms, [50, 95])
    print(f"{name:28} {median:7.0f} {high:7.0f}")


def time_sliders(page: Page) -> None:
    """Every operation is in use while each slider moves."""
    page.get_by_role("link", name="Make").click()
    for title, amount in START.items():
        page.get_by_label(f"{title}, as a number", exact=True).fill(str(amount))
        page.wait_for_timeout(1000)
    for title in START:
        page.get_by_role("slider", name=title, exact=True).focus()
        times = []
        for _ in range(MOVES):
            page.evaluate(TIME_A_MOVE)
            page.keyboard.press("ArrowRight")
            times.append(page.evaluate("window.move"))
        print_row(f"{title}, to its picture", np.array(times))


def time_scrolling(page: Page) -> None:
    page.locator(".face-row").first.wait_for()
    opening_s = page.evaluate("performance.now()") / 1000
    page.wait_for_timeout(2000)
    frames = page.evaluate(TIME_THE_FRAMES, SCROLLED_PX_PER_FRAME)
    print_row("A frame, while scrolling", np.diff(frames))
    print(f"The list of {page.locator('.face-row').count():,} faces opened in {opening_s:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--study", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder
    large_faces = arguments.study or built(folder, 100, 512)
    many_faces = built(folder, 1000, 128)
    print(f"{'Milliseconds':28} {'median':>7} {'95%':>7}")
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        with app_at(browser, large_faces, folder) as page:
            time_sliders(page)
        with app_at(browser, many_faces, folder) as page:
            time_scrolling(page)


if __name__ == "__main__":
    main()
