"""Telling the caller how far a job has come, and letting the caller stop it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """A job is at `step`, and has `done` of that step's `total` parts. Some steps have no parts."""

    step: str
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.step}: {self.done} of {self.total}" if self.total else self.step


ProgressCallback = Callable[[Progress], object]


@dataclass
class _Listener:
    callback: ProgressCallback
    latest: Progress | None = None


# Worker threads do not inherit this, so a callback runs only in the thread that started the job.
_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(callback: ProgressCallback | None) -> Iterator[None]:
    """Send the progress of all work inside this block to `callback`. None changes nothing."""
    if callback is None:
        yield
        return
    token = _listener.set(_Listener(callback))
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, done: int = 0, total: int = 0) -> None:
    """Tell the callback, if there is one. What it raises, such as `Cancelled`, ends the job."""
    listener = _listener.get()
    if listener is not None:
        listener.latest = Progress(step, done, total)
        listener.callback(listener.latest)


def allow_cancelling() -> None:
    """Repeat the latest report, so that the callback can stop a step in the middle of a part."""
    listener = _listener.get()
    if listener is not None and listener.latest is not None:
        listener.callback(listener.latest)


def with_progress(items: Iterable[T], step: str, total: int) -> Iterator[T]:
    """The `total` items, with a report after each. With no `step`, they can still be cancelled."""
    if step:
        report(step, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        if step:
            report(step, done, total)
        else:
            allow_cancelling()
