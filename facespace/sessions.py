"""Session files: a CSV of trials and a JSON of circumstances, with one stem."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import FacespaceError
from .records import parse_records
from .study import Study

Kind = Literal["real", "simulated", "pilot"]
FOLDERS: dict[Kind, str] = {"real": "sessions", "simulated": "simulated", "pilot": "pilot"}

TRIAL_COLUMNS = (
    "subject",
    "mode",
    "components",
    "block",  # from 1; practice is block 0
    "trial",  # from 1 in each block
    "face",
    "correct",
    "rt",  # seconds; empty after a timeout
    "status",  # ok, practice, timeout, or repeated (shown again after an interruption)
    "correct_side",
    "key",
    "file",
    "onset",
    "fixation_s",
    "kind",
)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Participant(Record):
    age: int | None = None
    gender: str | None = None
    vision: str | None = None


class Display(Record):
    screen_width_cm: float
    distance_cm: float
    resolution_px: tuple[int, int]
    image_px: int
    extent_deg: float
    refresh_hz: float | None = None
    gamma: float | None = None  # of the PsychoPy monitor; None if no correction was applied
    screen: int = 1
    source: str = ""  # where the width and the distance came from
    extent_px: int | None = None
    pixel_ratio: float = 1.0  # 2 on a Retina screen
    vsync: bool | None = None
    renderer: str = ""


class SessionInfo(Record):
    """The JSON file. Times are ISO 8601 with their offset."""

    subject: str
    kind: Kind
    slot: int | None  # from 1
    mode: str
    order: tuple[int, ...]  # the component level of each block
    trials_per_block: int
    fingerprint: str
    seed: int
    settings: dict[str, Any]  # the [experiment] section
    started: str
    finished: str | None = None
    withdrawn: str | None = None  # the reason
    participant: Participant = Participant()
    display: Display | None = None  # simulated subjects have none
    instructions: str = ""  # as shown
    versions: dict[str, str] = {}
    interruptions: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Session:
    """One subject's pair of files. `path` is the JSON."""

    path: Path
    info: SessionInfo

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".csv")

    @cached_property
    def trials(self) -> list[dict[str, str]]:
        """The completed trials. A last line that a crash cut short is not one."""
        whole = self.parts[0]
        with suppress(UnicodeDecodeError, csv.Error):
            return parse_records(whole.decode("utf-8-sig"))
        raise FacespaceError(
            f"{self.log} is no longer a UTF-8 table: it may have been saved from a spreadsheet. "
            "Restore it from a backup, or save it as CSV UTF-8."
        )

    @cached_property
    def parts(self) -> tuple[bytes, bytes]:
        """The log's whole rows, and the torn rest. A row that lacks only its line end is whole."""
        content = self.log.read_bytes() if self.log.exists() else b""
        end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
        if re.search(rf"\.\d+,{self.info.kind}$".encode(), content[end:]):
            end = len(content)
        return content[:end], content[end:]

    @property
    def planned(self) -> int:
        """The trials of the whole session, without practice."""
        return len(self.info.order) * self.info.trials_per_block

    @property
    def completed(self) -> int:
        """The trials so far, without practice. Lines are counted, as parsing is slow."""
        rows = sum(bool(line.strip(b",; \0")) for line in self.parts[0].splitlines()[1:])
        return max(0, rows - int(self.info.settings.get("practice_trials", 0)))

    @property
    def state(self) -> Literal["done", "partial", "withdrawn"]:
        if self.info.withdrawn is not None:
            return "withdrawn"
        return "done" if self.completed >= self.planned else "partial"


def read_sessions(study: Study, kind: Kind = "real") -> list[Session]:
    """The study's sessions of one kind, withdrawn and partial ones too, by file name."""
    sessions = []
    for path in sorted((study.folder / FOLDERS[kind]).glob("[!.]*.json")):
        try:
            sessions.append(Session(path, SessionInfo.model_validate_json(path.read_bytes())))
        except ValidationError as error:
            problem = error.errors()[0]
            raise FacespaceError(
                f"{path} is not a session record ({problem['msg']}, at {problem['loc']}). "
                "Restore it from a backup, or move it out of this folder."
            ) from None
    return sessions
