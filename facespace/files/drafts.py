"""Moving many files as one step: either all moves are made, or all are taken back.

A draft is a hidden folder. New files wait in its `new/`, and those that they replace go to its
`old/`. While files are moving it has a journal, by which the next command undoes a killed one's.
"""

import json
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from facespace.errors import FacespaceError
from facespace.files.disk import rename
from facespace.files.ledger import file_checksum
from facespace.files.names import remedy_for
from facespace.files.text import write_atomic

if TYPE_CHECKING:
    from filelock import BaseFileLock

STUDY_FILE = "study.toml"
LOCK_FILE = ".lock"
JOURNAL_FILE = "journal.json"
LOCK_WAIT_S = 30


@dataclass(frozen=True)
class Move:
    """One file's renaming, between two paths from the folder that holds the draft."""

    source: str
    target: str
    checksum: str = ""  # of a new file, to tell whether a user has changed it since a kill


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """Keep other facespace processes and threads from changing `home`. It may be nested."""
    from filelock import FileLock, Timeout

    lock = FileLock(home.resolve() / LOCK_FILE, timeout=LOCK_WAIT_S, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise FacespaceError(
            f"Another facespace command is changing {home}. Try again when it is done."
        ) from None
    try:
        yield
    finally:
        lock.release()
        if not lock.is_locked and not (home / STUDY_FILE).exists():
            with suppress(OSError):
                (home / LOCK_FILE).unlink()


def _claim(draft: Path) -> "BaseFileLock | None":
    """The lock that marks a draft as in use, and ends with the process. None if another has it."""
    from filelock import FileLock, Timeout

    lock = FileLock(draft / LOCK_FILE, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        return None
    return lock


@contextmanager
def new_draft(home: Path) -> Iterator[Path]:
    """An empty draft folder in `home`, which is deleted afterwards."""
    draft = home / f".draft-{token_hex(4)}"
    with locked(home):
        draft.mkdir()
        claim = _claim(draft)
    assert claim is not None
    try:
        yield draft
    finally:
        claim.release()
        if not (draft / JOURNAL_FILE).exists():  # or else the next command needs it
            shutil.rmtree(draft, ignore_errors=True)


def move_all(home: Path, draft: Path, moves: list[Move]) -> None:
    """Make every move or, after a failure or Ctrl-C, none. The caller holds the lock of `home`."""
    journal = draft / JOURNAL_FILE
    try:
        write_atomic(journal, json.dumps([vars(move) for move in moves]))
        for folder in {(home / move.target).parent for move in moves}:
            folder.mkdir(parents=True, exist_ok=True)
        for move in moves:
            _rename(home, draft, move.source, move.target)
        _remove_empty_folders(home, [move.source for move in moves])
        journal.unlink()
    except BaseException:
        _undo(home, draft)
        raise


def _rename(home: Path, draft: Path, source: str, target: str) -> None:
    try:
        rename(home / source, home / target)
    except OSError as error:
        visible = home / (target if source.startswith(draft.name) else source)
        usual_remedy = "Close any program that has a file of that folder open, and try again."
        raise FacespaceError(
            f"Cannot change {visible.name} in {visible.parent}: {error.strerror or error}. "
            f"{remedy_for(error, usual_remedy)}"
        ) from None


def _undo(home: Path, draft: Path) -> None:
    """Take back the moves that were made, last first. It can itself be killed and run again."""
    journal = draft / JOURNAL_FILE
    if not journal.exists():
        return
    moves = [Move(**move) for move in json.loads(journal.read_bytes())]
    for move in reversed(moves):
        source, target = home / move.source, home / move.target
        was_made = target.is_file() and not source.exists()
        if not was_made:
            continue
        if move.checksum and file_checksum(target) != move.checksum:
            continue  # a user has saved a file here since, and it stays
        source.parent.mkdir(parents=True, exist_ok=True)
        _rename(home, draft, move.target, move.source)
    _remove_empty_folders(home, [move.target for move in moves])
    journal.unlink()


def _remove_empty_folders(home: Path, files: list[str]) -> None:
    folders: set[Path] = set()
    for parent in {posixpath.dirname(file) for file in files} - {""}:
        folders.update([Path(parent), *Path(parent).parents[:-1]])  # the last is `home` itself
    for folder in sorted(folders, reverse=True):  # inner ones first
        with suppress(OSError):
            (home / folder).rmdir()


def recover(home: Path) -> None:
    """Undo and delete the drafts that killed commands left in `home`."""
    if not any(home.glob(".draft-*")):
        return
    with locked(home):
        for draft in list(home.glob(".draft-*/")):
            claim = _claim(draft)
            if claim is None:
                continue  # a command is at work on it
            try:
                _undo(home, draft)
            finally:
                claim.release()
            shutil.rmtree(draft, ignore_errors=True)
