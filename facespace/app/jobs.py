"""Long work on a thread of its own. It belongs to its study, and goes on if its tab is closed."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from facespace.cli.messages import file_problem
from facespace.errors import Cancelled, FacespaceError
from facespace.experiment.sessions.detached import is_in_use
from facespace.progress import Progress, reporting_to
from facespace.study.family import home_of

_threads = ThreadPoolExecutor(thread_name_prefix="job")
_latest: dict[Path, "Job"] = {}


class Job:
    """Once it has ended, it has a `result`, or an `error`, or `was_cancelled`."""

    def __init__(self, title: str, work: Callable[[], Any]) -> None:
        self.title = title
        self.progress = Progress("")
        self.result: Any = None
        self.error: FacespaceError | None = None
        self.is_cancelling = False
        self.was_cancelled = False
        self.was_seen = False  # whether the user has been told how it ended
        self.future = _threads.submit(self._run, work)

    @property
    def is_running(self) -> bool:
        return not self.future.done()

    def cancel(self) -> None:
        self.is_cancelling = True

    def _note(self, progress: Progress) -> None:
        if self.is_cancelling:
            raise Cancelled
        self.progress = progress

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with reporting_to(self._note):
                self.result = work()
        except Cancelled:
            self.was_cancelled = True
        except Exception as error:
            self.error = for_the_user(error)


def start(study: Path, title: str, work: Callable[[], Any]) -> Job:
    """A study and its experiments have one job at a time, whichever tab starts it."""
    earlier = latest(study)
    if earlier is not None and earlier.is_running:
        raise FacespaceError(f"This study is busy: {earlier.title}. Wait for that, or cancel it.")
    if is_in_use(study):  # the work would take the processor, and upset the session's timing
        raise FacespaceError("A session is running on this computer. Wait until it has ended.")
    job = Job(title, work)
    _latest[home_of(study)] = job
    return job


def latest(study: Path) -> Job | None:
    return _latest.get(home_of(study))


def running() -> list[Job]:
    return [job for job in _latest.values() if job.is_running]


def cancel_all() -> None:
    """Stop every job, and wait until each has cleared its drafts away."""
    jobs = running()
    for job in jobs:
        job.cancel()
    wait([job.future for job in jobs])


def for_the_user(error: Exception) -> FacespaceError:
    """Any exception as a message with a remedy."""
    if isinstance(error, FacespaceError):
        return error
    if isinstance(error, OSError):
        return FacespaceError(file_problem(error))
    logging.getLogger("facespace").error("Unexpected error", exc_info=error)
    return FacespaceError(
        f"facespace met a fault of its own ({type(error).__name__}: {error}). "
        "Please report it, with what you did."
    )
