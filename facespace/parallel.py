"""Work on every core, with a progress bar."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import cv2
from rich.console import Console
from rich.progress import track
from threadpoolctl import ThreadpoolController

A = TypeVar("A")
B = TypeVar("B")

MAX_THREADS = 8  # more only add memory, as Python's own share of the work is serial

_libraries = cache(ThreadpoolController)  # finding them takes longer than a small job


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Stop the numerical libraries' own threads, which would spin and take the cores from ours."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _libraries().limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(threads)


def with_progress(items: Iterable[A], label: str, total: int | None = None) -> Iterable[A]:
    """`items`, and meanwhile a progress bar, if there is a `label` and a terminal."""
    if label and (console := Console(stderr=True)).is_terminal:
        return track(items, f"{label:<24}", total, console=console)
    return items


def parallel_map(function: Callable[[A], B], items: Sequence[A], label: str = "") -> list[B]:
    """`function` of each item, in order. With a `label`, a terminal shows a progress bar.

    Threads serve because numpy, OpenCV and Pillow release the interpreter lock.
    """
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        with one_thread_each():
            return list(with_progress(pool.map(function, items), label, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
