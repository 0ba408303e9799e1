"""Flushing and renaming, where the systems differ."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

IN_USE = (5, 32)  # Windows' errors for a file that another program has open
RETRIES, RETRY_S = 20, 0.05


def flush_to_disk(file: BinaryIO) -> None:
    """Return once what was written would outlast a power cut."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":  # there, fsync stops at the drive's own cache
        import fcntl

        with suppress(OSError):  # network drives do not offer it
            fcntl.fcntl(file.fileno(), fcntl.F_FULLFSYNC)


def rename(source: Path, target: Path) -> None:
    """Put `source` in the place of `target`, in one step.

    Windows refuses while either is open, so a virus scanner or a `status` is given a second.
    """
    for _ in range(RETRIES):
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in IN_USE:
                raise
        time.sleep(RETRY_S)
    source.replace(target)
