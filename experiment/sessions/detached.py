"""A session or a check in a process of its own, which outlives the program that started it.

The two meet in the study's `.running` folder. The process holds a lock there for as long as it
lives, and leaves a record of how it ended. So any program can find out later, even a new one.
"""

import os
import platform
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

import facespace
from facespace.errors import FacespaceError
from facespace.files.drafts import locked
from facespace.files.names import file_stem
from facespace.files.text import PathLike, write_atomic
from facespace.study.family import family_of
from facespace.study.sessions import FOLDERS, Record

Command = Literal["run", "check"]
# "stopped" is also a check that found a problem. "refused" means that no session began.
State = Literal["open", "done", "stopped", "refused", "failed"]
LOOK_AGAIN_S = 0.05
LOCK_WAIT_S = 10  # others hold it only for an instant, to see whether it is free


class Launch(Record):
    """A `command` with its function's `options`, and, once it is not open, how it ended."""

    command: Command
    options: dict[str, Any]
    state: State = "open"
    message: str = ""
    process_id: int | None = None


def _file(study: PathLike, suffix: str) -> Path:
    """The computer's name is part of it, as several booths may share one study."""
    computer = file_stem(platform.node().split(".")[0])
    return Path(study, ".running", f"window-{computer}{suffix}")


def is_open(study: PathLike) -> bool:
    """Whether this study's process lives. It costs next to nothing to ask."""
    if not _file(study, ".json").exists():
        return False
    try:
        with FileLock(_file(study, ".lock"), timeout=LOOK_AGAIN_S):
            return False
    except Timeout:
        return True


def is_in_use(study: PathLike) -> bool:
    """Whether this computer has a window open for the study, or for one of its experiments."""
    return any(is_open(member) for member in family_of(study))


def latest_launch(study: PathLike) -> Launch | None:
    """What this computer last started for the study, until that is dismissed."""
    if not _file(study, ".json").exists():
        return None
    with locked(Path(study)):  # a launch holds this until its process lives
        is_alive = is_open(study)  # first, as the process writes its record and then ends
        try:
            launch = Launch.model_validate_json(_file(study, ".json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
    if is_alive:
        return launch.model_copy(update={"state": "open"})
    if launch.state == "open":
        return launch.model_copy(update={"state": "failed", "message": _crashed(study, launch)})
    return launch


def _crashed(study: PathLike, launch: Launch) -> str:
    is_subject = launch.command == "run" and not launch.options.get("pilot")
    remedy = "Every answered trial is saved, so resume the subject." if is_subject else "Try again."
    return (
        f"The window closed unexpectedly. {remedy} If it happens again, "
        f"{_file(study, '.log')} may say why."
    )


def launch(study: PathLike, command: Command, options: dict[str, Any]) -> None:
    """Start `facespace.run` or `facespace.check` with these options, and return once it lives."""
    folder = Path(study).resolve()
    with locked(folder):
        if is_in_use(folder):
            raise FacespaceError(
                "A window is already open on this computer. Wait until it closes, or stop it "
                "with Escape."
            )
        _file(folder, ".json").parent.mkdir(exist_ok=True)
        _record(folder, Launch(command=command, options=options))
        with _file(folder, ".log").open("wb") as log:
            process = _detached([sys.executable, "-P", "-m", __name__, str(folder)], log)
        while process.poll() is None and not is_open(folder):
            time.sleep(LOOK_AGAIN_S)
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie


def _detached(command: list[str], log: BinaryIO) -> "subprocess.Popen[bytes]":
    """Neither Ctrl-C, nor closing the terminal, nor the end of this process reaches it."""
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    if sys.platform == "win32":
        own_console = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with suppress(PermissionError):  # some terminals let no process leave their job
            flags = own_console | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(command, creationflags=flags, **streams)
        return subprocess.Popen(command, creationflags=own_console, **streams)
    return subprocess.Popen(command, start_new_session=True, **streams)


def stop(study: PathLike) -> None:
    """Close the window. No answered trial is lost."""
    current = latest_launch(study)
    if current is not None and current.state == "open" and current.process_id is not None:
        with suppress(OSError):  # it has just ended by itself
            os.kill(current.process_id, signal.SIGTERM)


def dismiss(study: PathLike) -> None:
    """Forget how the latest launch ended. Its record holds the subject's details."""
    with locked(Path(study)):
        if not is_open(study):
            _file(study, ".json").unlink(missing_ok=True)


def _record(study: PathLike, launch: Launch) -> None:
    write_atomic(_file(study, ".json"), launch.model_dump_json())


def _carry_out(study: Path, launch: Launch) -> tuple[State, str]:
    notes: list[facespace.Progress] = []
    files_before = _session_files(study)
    try:
        if launch.command == "check":
            checkup = facespace.check(study, **launch.options)
            return "stopped" if checkup.problems else "done", str(checkup)
        outcome = facespace.run(study, **launch.options, progress=notes.append)
    except FacespaceError as error:
        has_begun = _session_files(study) != files_before
        return "failed" if has_begun else "refused", str(error)
    except OSError as error:
        return "failed", (
            f"{error.filename or 'A file'}: {error.strerror or error}. Check that no other "
            "program has it open, and that the disk has room."
        )
    except Exception:
        traceback.print_exc()
        return "failed", _crashed(study, launch)
    is_done = outcome.session is not None and outcome.session.state == "done"
    how_it_ended = str(outcome).splitlines()[0]  # the rest is advice for a terminal
    return "done" if is_done else "stopped", "\n".join([how_it_ended, *map(str, notes)])


def _session_files(study: Path) -> dict[Path, int]:
    return {path: path.stat().st_size for path in (study / FOLDERS["real"]).glob("*.json")}


def _main(study: Path) -> None:
    asked = Launch.model_validate_json(_file(study, ".json").read_bytes())
    _record(study, asked.model_copy(update={"process_id": os.getpid()}))
    with FileLock(_file(study, ".lock"), timeout=LOCK_WAIT_S):
        state, message = _carry_out(study, asked)
        _record(study, asked.model_copy(update={"state": state, "message": message}))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
