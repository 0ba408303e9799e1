"""Session files: a CSV of trials and a JSON of circumstances, with one stem."""

import csv
import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from facespace.errors import FacespaceError
from facespace.files.records import parse_records
from facespace.files.text import read_text
from facespace.files.writer import writing
from facespace.study.design import Level
from facespace.study.folder import Study
from facespace.study.withdrawals import Withdrawn, add_withdrawals, read_withdrawals

Kind = Literal["real", "simulated", "pilot"]
FOLDERS: dict[Kind, str] = {"real": "sessions", "simulated": "simulated", "pilot": "pilot"}
LOG, RECORD = ".csv", ".json"  # the suffixes of a session's two files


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
    group: dict[str, Level]  # the subject's level of each between-subject factor
    order: tuple[Level, ...]  # each block's level, or levels joined by ", "; empty if unblocked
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
    observer: str = ""  # for a simulated subject, the model that answered, in words

    @model_validator(mode="before")
    @classmethod
    def _group_of_format_1(cls, values: Any) -> Any:
        """Format 1 knew one between-subject factor, and gave it a key of its own."""
        if isinstance(values, dict) and "mode" in values:
            return values | {"group": values.get("group", {}) | {"mode": values["mode"]}}
        return values

    @property
    def identity(self) -> tuple[str, str, int | None]:
        """What all copies of one session share."""
        return self.subject, self.started, self.slot

    @property
    def blocks(self) -> int:
        return max(1, len(self.order))

    def as_withdrawn(self, reason: str) -> Withdrawn:
        """This session's entry in the study's list of withdrawals."""
        return Withdrawn(subject=self.subject, started=self.started, slot=self.slot, reason=reason)

    def as_json(self) -> str:
        """The file's text. Programs written for format 1 find `mode` where it always was."""
        values = self.model_dump(mode="json")
        if "mode" in self.group:
            values["mode"] = self.group["mode"]
        return json.dumps(values, indent=2, ensure_ascii=False)


@dataclass(frozen=True)
class Session:
    """One subject's pair of files. `path` is the JSON."""

    path: Path
    info: SessionInfo

    @property
    def log(self) -> Path:
        return self.path.with_suffix(LOG)

    @cached_property
    def trials(self) -> list[dict[str, str]]:
        """The completed trials. A last line that a crash cut short is not one."""
        whole_rows, _ = self.parts
        with suppress(UnicodeDecodeError, csv.Error):
            return parse_records(whole_rows.decode("utf-8-sig"))
        raise FacespaceError(
            f"{self.log} is no longer a UTF-8 table: it may have been saved from a spreadsheet. "
            "Restore it from a backup, or save it as CSV UTF-8."
        )

    @cached_property
    def parts(self) -> tuple[bytes, bytes]:
        """The log's whole rows, and the torn rest. A row that lacks only its line end is whole."""
        content = self.log.read_bytes() if self.log.exists() else b""
        last_cell = f",{self.info.kind}".encode()  # `kind` comes last in every row
        ended = _ended_lines(content)
        while ended.count(b'"') % 2 and not ended.rstrip().endswith(last_cell):
            ended = _ended_lines(ended[:-1])  # that line end was inside a quoted cell
        rest = content[len(ended) :]
        if ended and rest.endswith(last_cell):
            header, last_row = _row_outlines(ended)[0], _row_outlines(rest)[0]
            if last_row.count(b",") == header.count(b","):
                return content, b""
        return ended, rest

    @property
    def planned(self) -> int:
        """The trials of the whole session, without practice."""
        return self.info.blocks * self.info.trials_per_block

    @property
    def completed(self) -> int:
        """The trials so far, without practice. Rows are only counted, as parsing is slow."""
        whole_rows, _ = self.parts
        below_header = _row_outlines(whole_rows)[1:]
        rows = [row for row in below_header if row.strip(b",; \0")]
        practice_trials = int(self.info.settings.get("practice_trials", 0))
        return max(0, len(rows) - practice_trials)

    @property
    def state(self) -> Literal["done", "partial", "withdrawn"]:
        if self.info.withdrawn is not None:
            return "withdrawn"
        return "done" if self.completed >= self.planned else "partial"


def _ended_lines(content: bytes) -> bytes:
    """All up to the last line end."""
    last_end = max(content.rfind(b"\n"), content.rfind(b"\r"))
    return content[: last_end + 1]


def _row_outlines(content: bytes) -> list[bytes]:
    """Each row without its quoted text, whose commas and line ends would be miscounted."""
    return re.sub(rb'"[^"]*"', b"", content).splitlines()


def session_files(
    study: Study, kind: Kind, suffixes: Collection[str] = (LOG, RECORD)
) -> list[Path]:
    """The files in one kind's folder, by name, without the hidden ones that systems add."""
    paths = sorted((study.folder / FOLDERS[kind]).glob("*"))
    return [path for path in paths if path.suffix in suffixes and not path.name.startswith(".")]


def has_real_sessions(study: Study) -> bool:
    """Whether any subject has started, after which the stimuli and the design must stay."""
    return bool(session_files(study, "real"))


def read_info(path: Path) -> SessionInfo:
    try:
        return SessionInfo.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        raise FacespaceError(
            f"{path} is not a session record ({problem['msg']}, at {problem['loc']}). "
            "Restore it from a backup, or move it out of this folder."
        ) from None


def read_sessions(study: Study, kind: Kind = "real") -> list[Session]:
    """The study's sessions of one kind, withdrawn and partial ones too, by file name.

    Every copy of a withdrawn session is marked as withdrawn, whatever its own file says.
    """
    paths = session_files(study, kind, [RECORD])
    infos = [read_info(path) for path in paths]
    reasons = _reasons_for_withdrawal(study, infos) if kind == "real" else {}
    sessions = []
    for path, info in zip(paths, infos, strict=True):
        current = {
            "withdrawn": reasons.get(info.identity, info.withdrawn),
            "fingerprint": _fingerprint_today(study, info),
        }
        sessions.append(Session(path, info.model_copy(update=current)))
    return sessions


def _reasons_for_withdrawal(study: Study, infos: list[SessionInfo]) -> dict[Any, str]:
    """Each withdrawn session's reason. One known only to its own file joins the list."""
    reasons = {entry.identity: entry.reason for entry in read_withdrawals(study)}
    unlisted = [
        info.as_withdrawn(info.withdrawn)
        for info in infos
        if info.withdrawn is not None and info.identity not in reasons
    ]
    if unlisted:  # it came from another booth, or from release 1
        could_not_write = suppress(FacespaceError, OSError)  # an archived study still opens
        with could_not_write, writing(study.folder, "withdraw", adds=True) as draft:
            add_withdrawals(draft, study, unlisted)
    return reasons | {entry.identity: entry.reason for entry in unlisted}


def _fingerprint_today(study: Study, info: SessionInfo) -> str:
    """Sessions of release 1 are pooled with later ones, though their fingerprint covered less."""
    is_from_release_1 = info.versions.get("facespace", "").startswith("1.")
    with suppress(FacespaceError):  # the stimuli may have been left out of a shared study
        if is_from_release_1 and info.fingerprint == study.fingerprint_in_release_1:
            return study.fingerprint
    return info.fingerprint
