"""Work on every core."""

import ctypes
import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from facespace.progress import with_progress

A = TypeVar("A")
B = TypeVar("B")

MAX_THREADS = 8  # more only add memory, as Python's own share of the work is serial
# numpy copies rows that are shorter than this before it works on them. At its own 8192, that
# takes longer than the arithmetic on an image or on a large set's components.
BUFFERED_VALUES = 256

_libraries = cache(ThreadpoolController)  # finding them takes longer than a small job

# Linux's allocator hands a thread's freed memory straight back to the system, which must clear it
# again for the next image. That can take a fifth of a build's time. The numbers are mallopt's.
ARENA_MAX, MMAP_THRESHOLD, TRIM_THRESHOLD = -8, -3, -1
ALLOCATOR_SETTINGS = [
    (ARENA_MAX, 1),
    (TRIM_THRESHOLD, 300_000_000),
    (MMAP_THRESHOLD, 32_000_000),  # the most that older systems accept
    (MMAP_THRESHOLD, 128_000_000),
]
if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
    for setting, value in ALLOCATOR_SETTINGS:
        ctypes.CDLL(None).mallopt(setting, value)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Stop the numerical libraries' own threads, which would spin and take the cores from ours.

    They would also make the last digit of a sum, and so a pixel, depend on the number of cores.
    """
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _libraries().limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(threads)


def parallel_map(function: Callable[[A], B], items: Sequence[A], label: str = "") -> list[B]:
    """`function` of each item, in order. With a `label`, it is a step of the job's progress.

    Threads serve because numpy, OpenCV and Pillow release the interpreter lock. Handing that lock
    over takes time too, so work that consists of many tiny steps is quicker in a plain loop.
    """
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    pool = ThreadPoolExecutor(threads, initializer=np.setbufsize, initargs=(BUFFERED_VALUES,))
    try:
        with one_thread_each():
            return list(with_progress(pool.map(function, items), label, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def in_background(function: Callable[[], B]) -> Iterator[Future[B]]:
    """Call `function` on another core meanwhile. The block does not end before it has."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(function)
