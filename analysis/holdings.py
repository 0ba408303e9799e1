"""What a study holds of each kind of data: its sessions, its report and its export."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facespace.files.ledger import checksum
from facespace.files.text import PathLike
from facespace.files.writer import earlier_output
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, Kind, read_sessions, session_files
from facespace.study.settings.analysis import AnalysisSettings

if TYPE_CHECKING:
    from facespace.analysis.trials.data import Data

REPORT_COMMAND = "analyse"
DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Holding:
    """One kind's `sessions`, without the withdrawn, and the folders of its outputs, if any."""

    sessions: int
    report: Path | None
    is_report_current: bool  # whether it was made from these sessions, under the saved rules
    export: Path | None


def holdings(study: PathLike) -> dict[Kind, Holding]:
    """Real, simulated and pilot data, each apart. A folder's name does not decide its kind."""
    opened = Study.open(study)
    return {kind: _holding(opened, kind) for kind in FOLDERS}


def _holding(study: Study, kind: Kind) -> Holding:
    sessions = [s for s in read_sessions(study, kind) if s.info.withdrawn is None]
    reports = [f for f in _usual_folders(study, "report", kind) if _kind_reported(f) == kind]
    exports = [f for f in _usual_folders(study, "export", kind) if _kind_exported(f) == kind]
    is_current = False
    if reports:
        made_from = earlier_output(reports[0], REPORT_COMMAND).source
        is_current = made_from == _source(study, kind, study.settings.analysis)
    return Holding(
        sessions=len(sessions),
        report=reports[0] if reports else None,
        is_report_current=is_current,
        export=exports[0] if exports else None,
    )


def _usual_folders(study: Study, name: str, kind: Kind) -> list[Path]:
    """Until there are real sessions, other data go to the plain name too. The later comes first."""
    return [study.folder / f"{name}_{kind}", study.folder / name]


def _kind_reported(folder: Path) -> str | None:
    has_report = (folder / "index.html").is_file()
    return _kind_of_output(folder, REPORT_COMMAND, "subjects.csv") if has_report else None


def _kind_exported(folder: Path) -> str | None:
    has_export = (folder / "trials.csv").is_file()
    return _kind_of_output(folder, "export", "trials.csv") if has_export else None


def _kind_of_output(folder: Path, command: str, table: str) -> str | None:
    """Its source's first word. If none was recorded, its `table` marks data that are not real."""
    source = earlier_output(folder, command).source
    if source:
        return source.partition(" ")[0]
    if not (folder / table).is_file():
        return None
    with (folder / table).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first_row = next(csv.DictReader(file), None)
    return None if first_row is None else first_row.get("kind") or "real"


def report_source(data: "Data") -> str:
    """What a report was made from, as it is recorded with the report's files."""
    kind = next((kind for kind in FOLDERS if kind == data.kind), None)
    if data.study is None or kind is None:
        return "a table"
    return _source(data.study, kind, data.rules)


def _source(study: Study, kind: Kind, rules: AnalysisSettings) -> str:
    """The kind, and a digest that changes with each new trial, withdrawal, rule or setting."""
    sizes = {file.name: file.stat().st_size for file in session_files(study, kind)}
    experiment = study.settings.experiment.model_dump_json(exclude_defaults=True)
    inputs = json.dumps([sizes, rules.model_dump_json(exclude_defaults=True), experiment])
    return f"{kind} sessions ({checksum(inputs.encode())[:DIGEST_LENGTH]})"
