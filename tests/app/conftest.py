"""The real `facespace app` in a process of its own, and Chromium to drive it."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class App:
    process: subprocess.Popen
    printed: str
    address: str
    port: int
    token: str
    config: Path
    log: Path

    @property
    def root(self):
        return f"http://127.0.0.1:{self.port}/{self.token}/"


@contextmanager
def running_app(folder, *arguments, **environment):
    """It opens a browser only if the `environment` names one, in BROWSER."""
    folder.mkdir(exist_ok=True)
    config, log = folder / "config", folder / "log.txt"
    variables = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    variables |= {"FACESPACE_CONFIG": str(config), **environment}
    command = [sys.executable, "-m", "facespace", "app", *map(str, arguments)]
    if "BROWSER" not in environment:
        command.append("--no-browser")
    with (
        log.open("w", encoding="utf-8") as errors,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            env=variables,
            cwd=folder,
        ) as process,
    ):
        try:
            printed, found = "", None
            while found is None:
                line = process.stdout.readline()
                assert line, log.read_text("utf-8")
                printed += line
                found = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)", line)
            yield App(process, printed, found[0], int(found[1]), found[2], config, log)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def start_app():
    """`with start_app(folder, *arguments, **environment) as app`, for an app of a test's own."""
    return running_app


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    with running_app(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    """Playwright runs an event loop while it lives, so it ends with this folder's tests."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("install Chromium, so that `chromium` is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)


@pytest.fixture(scope="package")
def laptop(browser):
    """One window for all tests, which keeps the app's scripts in its cache."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    return context


@pytest.fixture
def page(laptop, app):
    """A new tab. The test fails on a script's error, a traceback, or a request to elsewhere."""
    faults = []
    log_length = len(app.log.read_text("utf-8"))

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    tab = laptop.new_page()
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", note_request)
    yield tab
    for open_tab in laptop.pages:
        open_tab.close()
    assert not faults
    logged = app.log.read_text("utf-8")[log_length:]
    assert "Traceback" not in logged, logged


def wait_until_live(page):
    page.wait_for_function("window.did_handshake === true")


@pytest.fixture(scope="session")
def go():
    """`go(page, "Results")` follows the navigation, and waits until the screen answers."""

    def follow(page, title):
        with page.expect_navigation():
            page.get_by_role("navigation").get_by_role("link", name=title).click()
        wait_until_live(page)

    return follow


@pytest.fixture
def visit(page, app):
    """`visit(study, "results")` opens a study from Start, and gives the tab at that screen."""

    def open_screen(study=None, path="faces", tab=page, photos=None):
        if study is not None:
            app.config.mkdir(exist_ok=True)
            entry = {"study": str(study), "photos": photos and str(photos)}
            (app.config / "recent.json").write_text(json.dumps([entry]), "utf-8")
        tab.goto(app.address)
        wait_until_live(tab)
        if study is not None:
            with tab.expect_navigation(wait_until="commit"):
                tab.locator(".recent").first.click()
            if path != "faces":
                tab.goto(tab.url.replace("/faces?", f"/{path}?"))
            wait_until_live(tab)
        return tab

    return open_screen


@pytest.fixture
def study(small_study, tmp_path):
    """A copy of the small study, for a test to change."""
    return shutil.copytree(small_study, tmp_path / "study")
