"""Work on every core, with a progress bar."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track
from threadpoolctl import ThreadpoolController

A = TypeVar("A")
B = TypeVar("B")

MAX_THREADS = 8  # more only add memory, as Python's own share of the work is serial


def parallel_map(function: Callable[[A], B], items: Sequence[A], label: str = "") -> list[B]:
    """`function` of each item, in order. With a `label`, a terminal shows a progress bar.

    Threads serve because numpy, OpenCV and Pillow release the interpreter lock.
    """
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        with ThreadpoolController().limit(limits=1):
            results = pool.map(function, items)
            console = Console(stderr=True)
            if label and console.is_terminal:
                return list(track(results, f"{label:<24}", len(items), console=console))
            return list(results)
    finally:
        pool.shutdown(cancel_futures=True)
