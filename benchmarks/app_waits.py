"""A round through the app's screens, with the seconds from each click to its outcome."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page

PAUSE_MS = 300  # before each click, as nobody clicks at once

# These are asked at every frame. Playwright's own waiting would look ever more seldom.
IS_SHOWN = """([selector, text]) => window.did_handshake
    && [...document.querySelectorAll(selector)].some(element => element.checkVisibility()
        && element.textContent.includes(text) && element.naturalWidth !== 0)"""
IS_AT = "title => document.title.startsWith(title)"


def until_shown(page: Page, selector: str, text: str = "") -> None:
    """Wait until the page answers and shows such an element. A picture must have loaded."""
    page.wait_for_function(IS_SHOWN, arg=[selector, text])


def go_to(page: Page, screen: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=screen).click()
    page.wait_for_function(IS_AT, arg=screen)


class Round:
    """Begins at Start and ends there, and takes its corrections and its picture back."""

    def __init__(self, page: Page, study: Path) -> None:
        self.seconds: dict[str, float] = {}
        self._page, self._study = page, study

    def go(self) -> dict[str, float]:
        self._faces()
        self._make()
        self._experiment()
        with self._timing("**Subjects**"):
            go_to(self._page, "Subjects")
            self._until("td", "open")
        self._results()
        with self._timing("**Start**"):
            go_to(self._page, "Start")
            self._until(".recent")
        return self.seconds

    @contextmanager
    def _timing(self, name: str, pause_ms: int = PAUSE_MS) -> Iterator[None]:
        self._page.wait_for_timeout(pause_ms)
        start = time.perf_counter()
        yield
        self.seconds[name] = time.perf_counter() - start

    def _until(self, selector: str, text: str = "") -> None:
        until_shown(self._page, selector, text)

    def _button(self, name: str) -> Locator:
        return self._page.locator(f"button:visible:has(:text-is('{name}'))")

    def _tab(self, name: str) -> Locator:
        return self._page.locator(".q-tab", has_text=name)

    def _faces(self) -> None:
        page = self._page
        with self._timing("**Faces**"):
            page.locator(".recent").click()
            self._until(".point")
        row = page.locator("#face-5")
        face = row.locator(".ellipsis").first.inner_text()
        with self._timing("Open one face"):
            row.click()
            self._until(".verdict", face)
            self._until(".point")
        with self._timing("Move a point"):
            page.locator("[data-point=chin]").press("ArrowDown")
            self._until("#face-5", "Points not saved")
        with self._timing("Save the points"):
            self._button("Save points").click()
            self._until(".verdict button", "Take my saved points back")
        with self._timing("Take them back"):
            self._button("Take my saved points back").click()
            self._until(".verdict .code", "--undo")
        with self._timing("The tab Stimuli"):
            self._tab("Stimuli").click()
            self._until("a", "Open the stimulus report")

    def _make(self) -> None:
        with self._timing("**Make**"):
            go_to(self._page, "Make")
            self._until(".live-face")
        with self._timing("Then the sliders of the components", pause_ms=0):
            self._until(".amount", "Texture 4")
        with self._timing("Save this picture"):
            self._button("Save this picture").click()
            self._until("a", "Open the picture")
        shutil.rmtree(self._study / "tools")

    def _experiment(self) -> None:
        with self._timing("**Experiment**"):
            go_to(self._page, "Experiment")
            self._until(".trial-picture")
        with self._timing("Preview the next trial"):
            self._button("Next trial").click()
            self._until(".caption", "trial 2 of")
        with self._timing("Preview an edited setting"):
            self._page.get_by_label("Faces in a block", exact=True).fill("7")
            self._until(".caption", "trial 2 of 21")
        self._button("Discard").click()
        self._until("button:disabled", "Discard")
        with self._timing("New experiment"):
            self._button("New experiment").click()
            self._until(".thumbnails img")

    def _results(self) -> None:
        page = self._page
        with self._timing("**Results**"):
            go_to(page, "Results")
            self._until(".report-frame")
            page.wait_for_load_state()
        old_report = page.locator(".report-frame").get_attribute("src")
        with self._timing("Make the report"):
            self._button("Make the report").click()
            self._until(f".report-frame:not([src='{old_report}'])")
        with self._timing("Count what the rules leave out"):
            self._tab("Exclusion rules").click()
            self._until("[role=status]", "The analysis has")
        self._tab("Export").click()
        with self._timing("Export"):
            self._button("Export").click()
            self._until(".notice.good", "trials")
