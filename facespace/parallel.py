"""Work on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import cv2
from threadpoolctl import ThreadpoolController

from facespace.progress import with_progress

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


def parallel_map(function: Callable[[A], B], items: Sequence[A], label: str = "") -> list[B]:
    """`function` of each item, in order. With a `label`, it is a step of the job's progress.

    Threads serve because numpy, OpenCV and Pillow release the interpreter lock.
    """
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        with one_thread_each():
            return list(with_progress(pool.map(function, items), label, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
