"""A job's progress, as bars in a terminal and as plain lines for steps that have no parts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from facespace.progress import Progress, reporting_to


class _Display:
    def __init__(self) -> None:
        self._latest: Progress | None = None
        self._bar: Any = None

    def show(self, progress: Progress) -> None:
        if progress == self._latest:
            return
        self._latest = progress
        if progress.done == 0:
            self.close_bar()
        if not progress.total:
            print(progress.step, flush=True)
        elif sys.stderr.isatty():
            self._draw_bar(progress)

    def _draw_bar(self, progress: Progress) -> None:
        import rich.console
        import rich.progress

        if self._bar is None:
            self._bar = rich.progress.Progress(console=rich.console.Console(stderr=True))
            self._bar.add_task(f"{progress.step:<24}", total=progress.total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=progress.done)
        if progress.done == progress.total:
            self.close_bar()

    def close_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


@contextmanager
def progress_bars() -> Iterator[None]:
    display = _Display()
    try:
        with reporting_to(display.show):
            yield
    finally:
        display.close_bar()
