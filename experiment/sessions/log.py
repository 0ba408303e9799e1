"""A running session's files, written so that no crash loses a completed trial.

Each row is appended and flushed to the disk before the next trial. Beside the session, in
`.running/`, are a lock and a note of fixed size. The note says which trial was last on the
screen. As it is overwritten in place, it also has room for a row that a full disk refused.
"""

import csv
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from facespace.errors import FacespaceError
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.sessions.log_rows import Row, cell_text, now, planned_cells
from facespace.files.disk import flush_to_disk
from facespace.files.records import csv_text, unescape
from facespace.files.text import write_atomic
from facespace.study.sessions import Session, SessionInfo, read_info

NOTE_BYTES = 4096  # too large for NTFS to keep inside its index, so the space is really taken
# Every release has logged these, so a log that lacks one was saved by another program.
ALWAYS_LOGGED = {"subject", "block", "trial", "correct", "rt", "status", "key", "onset", "kind"}


def _in_running_folder(path: Path, suffix: str) -> Path:
    folder = path.parent.parent / ".running"
    folder.mkdir(exist_ok=True)
    return folder / (path.stem + suffix)


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Be the only process that writes this session. The lock ends with the process."""
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(_in_running_folder(path, ".lock"), timeout=0).acquire()
    except Timeout:
        raise FacespaceError(
            f"The session {path} is running now, here or in another booth. "
            "Stop it with Escape, or wait until it ends."
        ) from None
    with lock:
        yield


def replay(session: Session, schedule: Schedule) -> None:
    """Take `schedule` through the logged trials. Refuse a log that facespace did not write so."""
    for number, row in enumerate(session.trials[schedule.done :], schedule.done + 1):
        if not schedule.is_finished and row.keys() >= ALWAYS_LOGGED:
            step = schedule.next_step(logged=row)
            planned = planned_cells(step) | {"subject": session.info.subject}
            if all(row[name] == cell_text(planned[name]) for name in planned if name in row):
                schedule.record(step, row.get("response") or None)
                continue
        raise FacespaceError(
            f"{session.log} does not follow this subject's schedule at trial {number}. "
            "It may have been saved from a spreadsheet. Restore it from a backup, or "
            "withdraw the subject."
        )


class SessionLog:
    """An open session: `done` trials are on disk, and the first `shown` have been on screen."""

    def __init__(
        self, path: Path, stack: ExitStack, columns: Sequence[str], new: SessionInfo | None = None
    ) -> None:
        """Open `path`, or with `new` create it. `stack` closes the files and frees the lock.

        A log that has begun keeps its own columns, which in an earlier release were fewer.
        """
        self.path = path
        path.parent.mkdir(exist_ok=True)
        stack.enter_context(held(path))
        self.info = new or read_info(path)
        stack.callback(self._remove_note_if_finished)
        session = Session(path, self.info)
        whole_rows, torn_row = session.parts
        self.done = len(session.trials)
        self.torn_line = torn_row.decode(errors="replace").strip("\0")

        self._note_path = _in_running_folder(path, ".note")
        note = self._read_note(is_new=new is not None)
        self.shown: int = note["shown"]
        write_atomic(self._note_path, json.dumps(note).ljust(NOTE_BYTES))
        self._note = stack.enter_context(self._note_path.open("r+b", buffering=0))
        if new:
            self.update()

        # The file stays open, which on Windows keeps a spreadsheet from locking it.
        self._file = stack.enter_context(session.log.open("a+b", buffering=0))
        self._file.truncate(len(whole_rows))
        self._columns = _header(whole_rows) if whole_rows else list(columns)
        if not whole_rows:
            _write(self._file, csv_text([self._columns]))
        elif not whole_rows.endswith(b"\n"):
            _write(self._file, "\n")

        self._last_stop = "write failed" if note["unsaved"] else "crash"
        if note["unsaved"] and self.shown == self.done + 1:
            self._append_line(note["unsaved"])

    def _read_note(self, *, is_new: bool) -> dict[str, Any]:
        try:
            return dict(json.loads(self._note_path.read_bytes()))
        except (FileNotFoundError, ValueError):
            # It was moved from another booth, or the power failed: the next trial may be known.
            return {"shown": 0 if is_new else self.done + 1, "unsaved": ""}

    @property
    def next_was_shown(self) -> bool:
        return self.shown > self.done

    def showing(self) -> None:
        """Note that the next trial's faces are about to appear."""
        self.shown = self.done + 1
        with suppress(OSError):  # the row matters more, and its own write will say what is wrong
            self._write_note("")

    def append(self, row: Row) -> None:
        self._append_line(csv_text([[row.get(column) for column in self._columns]]))

    def _append_line(self, line: str) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            _write(self._file, line)
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)
            with suppress(OSError):
                self._write_note(line)
                flush_to_disk(self._note)
            raise FacespaceError(
                f"Cannot write to {self._file.name}: {error.strerror}. The trials so far are "
                "safe. Free some disk space or reconnect the drive, then run this subject again "
                "with `resume=True`."
            ) from None
        self.done += 1

    def _write_note(self, unsaved: str) -> None:
        note = json.dumps({"shown": self.shown, "unsaved": unsaved}, ensure_ascii=False)
        self._note.seek(0)
        self._note.write(note.encode().ljust(NOTE_BYTES))

    def update(self, **changes: Any) -> None:
        """Write the session's JSON file, with these of its fields changed."""
        info = self.info.model_copy(update=changes)
        write_atomic(self.path, info.as_json())
        self.info = info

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

    def _remove_note_if_finished(self) -> None:
        if self.info.finished:
            self._note_path.unlink(missing_ok=True)


def _header(content: bytes) -> list[str]:
    first_line = content.splitlines()[0].decode("utf-8-sig")
    return [unescape(name) for name in next(csv.reader([first_line]))]


def _write(file: BinaryIO, text: str) -> None:
    rest = text.encode()
    while rest:  # a nearly full disk takes part of a line
        rest = rest[file.write(rest) :]
    flush_to_disk(file)
