"""A running session's files, written so that no crash loses a completed trial.

Each row is appended and flushed to the disk before the next trial. Beside the session, in
`.running/`, are a lock and a note of fixed size. The note says which trial was last on the
screen. As it is overwritten in place, it also has room for a row that a full disk refused.
"""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from facespace.errors import FacespaceError
from facespace.experiment.design.plan import Trial
from facespace.experiment.sessions.rows import HEADER, now, planned_cells
from facespace.files.records import csv_text
from facespace.files.text import write_atomic
from facespace.study.sessions import Session, SessionInfo

NOTE_BYTES = 2048  # too large for NTFS to keep inside its index, so the space is really taken


def _running(path: Path, suffix: str) -> Path:
    folder = path.parent.parent / ".running"
    folder.mkdir(exist_ok=True)
    return folder / (path.stem + suffix)


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Be the only process that writes this session. The lock ends with the process."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(_running(path, ".lock"), timeout=0).acquire()
    except Timeout:
        raise FacespaceError(
            f"The session {path} is running now, here or in another booth. "
            "Stop it with Escape, or wait until it ends."
        ) from None
    with lock:
        yield


def write_info(path: Path, info: SessionInfo) -> Session:
    write_atomic(path, info.model_dump_json(indent=2))
    return Session(path, info)


def update_info(path: Path, **changes: Any) -> Session:
    info = SessionInfo.model_validate_json(path.read_bytes())
    return write_info(path, info.model_copy(update=changes))


def check_progress(session: Session, schedule: list[Trial]) -> None:
    """Refuse a log that is not the start of this schedule, as facespace wrote it."""
    expected = [{"subject": session.info.subject} | planned_cells(trial) for trial in schedule]
    for index, row in enumerate(session.trials):
        if (
            index >= len(expected)
            or csv_text([row]) != HEADER
            or any(row[name] != str(value) for name, value in expected[index].items())
        ):
            raise FacespaceError(
                f"{session.log} does not follow this subject's schedule at trial {index + 1}. "
                "It may have been saved from a spreadsheet. Restore it from a backup, or "
                "withdraw the subject."
            )


class SessionLog:
    """An open session: `done` trials are on disk, and the first `shown` have been on screen."""

    def __init__(self, path: Path, stack: ExitStack, new: SessionInfo | None = None) -> None:
        """Open `path`, or with `new` create it. `stack` closes the files and frees the lock."""
        self.path = path
        path.parent.mkdir(exist_ok=True)
        stack.enter_context(held(path))
        self._note_path = _running(path, ".note")
        self.info = new or SessionInfo.model_validate_json(path.read_bytes())
        stack.callback(self._tidy)
        session = Session(path, self.info)
        self.done, (whole, torn) = len(session.trials), session.parts
        try:
            note = json.loads(self._note_path.read_bytes())
        except (FileNotFoundError, ValueError):  # moved from another booth, or a power cut
            note = {"shown": 0 if new else self.done + 1, "unsaved": ""}
        self.shown: int = note["shown"]
        write_atomic(self._note_path, json.dumps(note).ljust(NOTE_BYTES))
        self._note = stack.enter_context(self._note_path.open("r+b", buffering=0))
        if new:
            write_info(path, new)

        # The file stays open, which on Windows keeps a spreadsheet from locking it.
        self._file = stack.enter_context(session.log.open("a+b", buffering=0))
        self.torn_line = torn.decode(errors="replace").strip("\0")
        self._file.truncate(len(whole))
        if not whole.endswith(b"\n"):
            _write(self._file, "\n" if whole else HEADER)
        self._last_stop = "write failed" if note["unsaved"] else "crash"
        if note["unsaved"] and self.shown == self.done + 1:
            self._append(note["unsaved"])

    def showing(self) -> None:
        """Note that the next trial's faces are about to appear."""
        self.shown = self.done + 1
        with suppress(OSError):  # the row matters more, and its own write will say what is wrong
            self._write_note("")

    def append(self, cells: list[Any]) -> None:
        self._append(csv_text([cells]))

    def _append(self, line: str) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            _write(self._file, line)
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)
            with suppress(OSError):
                self._write_note(line)
                os.fsync(self._note.fileno())
            raise FacespaceError(
                f"Cannot write to {self._file.name}: {error.strerror}. The trials so far are "
                "safe. Free some disk space or reconnect the drive, then run this subject again "
                "with --resume."
            ) from None
        self.done += 1

    def _write_note(self, unsaved: str) -> None:
        note = json.dumps({"shown": self.shown, "unsaved": unsaved}, ensure_ascii=False)
        self._note.seek(0)
        self._note.write(note.encode().ljust(NOTE_BYTES))

    def update(self, **changes: Any) -> None:
        self.info = write_info(self.path, self.info.model_copy(update=changes)).info

    def interrupted(self, cause: str) -> None:
        """Record a stop. If even that fails, the next resume records it."""
        entry = {"cause": cause, "time": now(), "trials_done": self.done}
        with suppress(OSError):
            self.update(interruptions=(*self.info.interruptions, entry))

    def resumed(self, **circumstances: Any) -> None:
        """Complete the record of the last stop, or make one if the process had no time to."""
        entries = list(self.info.interruptions)
        if not entries or "resumed" in entries[-1]:
            entries.append({"cause": self._last_stop, "time": None, "trials_done": self.done})
        entries[-1] = entries[-1] | {"resumed": now(), "torn_line": self.torn_line} | circumstances
        self.update(interruptions=tuple(entries))

    def _tidy(self) -> None:
        if self.info.finished:
            self._note_path.unlink(missing_ok=True)


def _write(file: BinaryIO, text: str) -> None:
    rest = text.encode()
    while rest:  # a nearly full disk takes part of a line
        rest = rest[file.write(rest) :]
    os.fsync(file.fileno())
