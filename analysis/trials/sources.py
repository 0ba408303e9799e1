"""Where the trials come from: a study's sessions, or a table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from csv import Error as CsvError
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from facespace.analysis.report.notation import count, some
from facespace.analysis.trials.values import REQUIRED, parse_trials, read_trials
from facespace.errors import FacespaceError
from facespace.files.tables import read_table
from facespace.files.text import PathLike, name_key
from facespace.study.folder import Study
from facespace.study.sessions import (
    FOLDERS,
    TRIAL_COLUMNS,
    Kind,
    Session,
    SessionInfo,
    read_sessions,
)
from facespace.study.settings import AnalysisSettings, validate

DUPLICATE_REMEDY = "If they are different people, set separate_ids"


@dataclass
class Data:
    """Trials with their provenance, and an account of all that was left out.

    `trials` has a row a trial; its `excluded` column is empty, or the reason why the trial is not
    analysed. Trials that may not even be exported, such as a withdrawn subject's, are not in it.
    """

    path: Path
    kind: str  # real, simulated or pilot; empty for a table that does not say
    rules: AnalysisSettings
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    study: Study | None = None
    sessions: dict[str, SessionInfo] = field(default_factory=dict)  # by subject
    exclusions: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def analysed(self) -> pd.DataFrame:
        return self.trials[self.trials["excluded"] == ""]

    @property
    def mark(self) -> str:
        """What every figure and page must say about data that are not a real study's."""
        return f"{self.kind.upper()} DATA" if self.kind in ("simulated", "pilot") else ""

    def record(self, unit: str, subject: str, reason: str, trials: int, detail: str = "") -> None:
        """Account for a left-out subject or session, or for some of a subject's trials."""
        self.exclusions.append(
            {"unit": unit, "subject": subject, "reason": reason, "trials": trials, "detail": detail}
        )

    def default_folder(self, name: str) -> Path:
        """Where output goes: inside the study, or beside the table."""
        return self.path / name if self.study else self.path.with_name(f"{self.path.stem}_{name}")


def read_source(
    source: PathLike,
    data: str | None,
    columns: Mapping[str, str] | None,
    rt_unit: str | None,
    rules: Mapping[str, Any] | None,
) -> Data:
    """The trials of one kind from a study folder or a table, before any rule is applied."""
    path = Path(source)
    if data not in (None, *FOLDERS):
        raise FacespaceError(f"The kind of data is real, simulated or pilot, not {data!r}.")
    if not path.exists():
        raise FacespaceError(f"{path} does not exist. Give a study folder or a table of trials.")
    study = Study.open(path) if path.is_dir() else None
    saved = study.settings.analysis.model_dump() if study else {}
    settings = validate(AnalysisSettings, saved | dict(rules or {}))
    result = Data(path, data or "", settings, study=study)
    if not study:
        _read_table(result, columns or {}, rt_unit)
    elif columns or rt_unit == "ms":
        raise FacespaceError(f"--column and --rt-unit are for tables, and {path} is a study.")
    else:
        _read_study(result, study)
    result.trials = result.trials.assign(excluded="", kind=result.kind)
    return result


def _read_table(data: Data, columns: Mapping[str, str], rt_unit: str | None) -> None:
    trials, data.notes = read_trials(data.path, columns, rt_unit)
    if (trials["kind"] != "").any():
        kinds = trials["kind"].replace("", "real")
        data.kind = data.kind or next(kind for kind in FOLDERS if (kinds == kind).any())
        other = kinds != data.kind
        if other.all():
            raise FacespaceError(f"{data.path} has no {data.kind} trials. Leave out --data.")
        for (subject, kind), rows in trials[other].groupby(["subject", kinds[other]]):
            data.record("session", subject, f"{kind}, not {data.kind}", len(rows))
        trials = trials[~other]
    if data.rules.separate_ids:
        shared = trials.groupby("subject")["mode"].transform("nunique") > 1
        trials.loc[shared, "subject"] = trials["subject"] + " (" + trials["mode"] + ")"
    data.trials = trials


def _read_study(data: Data, study: Study) -> None:
    sessions = _of_one_kind(data, study)
    sessions = _without_copies(data, sessions)
    sessions = _of_one_fingerprint(data, study, sessions)
    rows = []
    for name, session in _by_subject(data, sessions).items():
        data.sessions[name] = session.info
        log = str(session.log)
        rows += [row | {"subject": name, "source": log, "row": n} for n, row in _log(session)]
    for same in _grouped(data.sessions.items(), lambda item: item[1].slot):
        if len(same) > 1 and same[0][1].slot is not None:
            data.notes.append(
                f"Subjects {some(name for name, _ in same)} share slot {same[0][1].slot}. "
                "Each is analysed, so their group and block order occur more often than planned."
            )
    text = pd.DataFrame(rows, columns=[*TRIAL_COLUMNS, "source", "row"], dtype=str)
    data.trials = parse_trials(text.fillna(""))


def _log(session: Session) -> list[tuple[int, dict[str, str]]]:
    """A session's numbered rows. A log that a spreadsheet saved again is a user's table."""
    with suppress(FacespaceError, CsvError):
        if all(name in row for row in session.trials[:1] for name in REQUIRED):
            return [(n, row) for n, row in enumerate(session.trials, 2) if any(row.values())]
    table = read_table(session.log, TRIAL_COLUMNS)
    if missing := [name for name in REQUIRED if name not in table]:
        raise FacespaceError(
            f"{session.log} has no column {some(missing)}. Restore it from a backup."
        )
    return list(table.to_dict("index").items())


def _grouped(items: Iterable[Any], key: Callable[[Any], Hashable]) -> list[list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _leave_out(data: Data, session: Session, reason: str, detail: str) -> None:
    try:
        trials = len(_log(session))
    except FacespaceError:  # a damaged log must not block a study that does not use it
        trials, detail = 0, f"{detail}; its log cannot be read"
    data.record("session", session.info.subject, reason, trials, detail)


def _of_one_kind(data: Data, study: Study) -> list[Session]:
    """The sessions of the kind asked for; by default the real ones, or else the simulated."""
    kinds: list[Kind] = [k for k in FOLDERS if (k == data.kind if data.kind else k != "pilot")]
    for kind in kinds:
        sessions = read_sessions(study, kind)
        logs = set((study.folder / FOLDERS[kind]).glob("[!.]*.csv")) - {s.log for s in sessions}
        data.notes += [
            f"{FOLDERS[kind]}/{log.name} is not analysed: it has no JSON file of the same name."
            for log in sorted(logs)
        ]
        for session in sessions:
            if session.info.kind != kind:
                where = f"{FOLDERS[kind]}/{session.path.name} is in the wrong folder"
                _leave_out(data, session, f"{session.info.kind}, not {kind}", where)
        if sessions := [session for session in sessions if session.info.kind == kind]:
            data.kind = kind
            return sessions
    raise FacespaceError(
        f"{study.folder} has no {' or '.join(kinds)} sessions. Run subjects with facespace run, "
        "or make simulated ones with facespace simulate. For pilot sessions, add --data pilot."
        + "".join(f"\n  {note}" for note in data.notes)
    )


def _without_copies(data: Data, sessions: list[Session]) -> list[Session]:
    """The fullest copy of each session, unless any copy says that its subject withdrew."""

    def identity(session: Session) -> Hashable:
        info = session.info
        return info.subject, info.started, info.mode, info.order, info.slot, info.fingerprint

    kept = []
    for copies in _grouped(sessions, identity):
        reasons = [s.info.withdrawn for s in copies if s.info.withdrawn is not None]
        if len(copies) > 1 and not reasons:
            copies.sort(key=lambda s: (-len(_log(s)), len(s.path.name)))
        for copy in copies[1:]:
            detail = f"{copy.path.name} is a copy of {copies[0].path.name}"
            _leave_out(data, copy, "duplicate session", detail)
        if reasons:
            _leave_out(data, copies[0], "withdrawn", reasons[0])
        else:
            kept.append(copies[0])
    return kept


def _of_one_fingerprint(data: Data, study: Study, sessions: list[Session]) -> list[Session]:
    found = Counter(session.info.fingerprint for session in sessions)
    current = study.fingerprint if study.manifest_file.exists() else None
    chosen = max(found, key=lambda digest: (found[digest], digest == current), default=None)
    if data.kind != "real" and current in found:
        chosen = current
    elif data.kind == "simulated" and current and found:
        raise FacespaceError(
            f"The simulated sessions of {study.folder} are stale: its stimuli or design have "
            "changed since. Make new ones with facespace simulate."
        )
    if data.rules.fingerprint and data.kind == "real":
        chosen = data.rules.fingerprint
        if chosen not in found:
            raise FacespaceError(
                f"No session of {study.folder} has the fingerprint {chosen}. "
                f"Set fingerprint to one of: {', '.join(found)}."
            )
    if found and current not in (None, chosen):
        data.notes.append(
            f"The sessions analysed have the fingerprint {chosen}, and the folder now has "
            f"{current}: they were run with other stimuli or another design than it holds."
        )
    for session in sessions:
        if session.info.fingerprint != chosen:
            detail = f"{session.info.fingerprint}, not {chosen}: other stimuli or another design"
            _leave_out(data, session, "different fingerprint", detail)
    return [session for session in sessions if session.info.fingerprint == chosen]


def _by_subject(data: Data, sessions: list[Session]) -> dict[str, Session]:
    """Of sessions with one ID the first counts: it is valid, be they one person or two."""
    named = {}
    taken = {name_key(session.info.subject) for session in sessions}
    for same in _grouped(sessions, lambda session: name_key(session.info.subject)):
        first, *later = sorted(same, key=_start) if len(same) > 1 else same
        name = first.info.subject
        named[name] = first
        for session in later:
            if data.rules.separate_ids:
                labels = (f"{name} ({n})" for n in range(2, len(sessions) + 2))
                label = next(label for label in labels if name_key(label) not in taken)
                taken.add(name_key(label))
                named[label] = session
                data.notes.append(f"{session.path.name} is analysed as subject {label}.")
                continue
            same_group = session.info.mode == first.info.mode
            _leave_out(
                data,
                session,
                "duplicate session" if same_group else "one ID in two groups",
                f"{count(len(same), 'session')} have this ID: {first.path.name} came first and "
                f"counts, {session.path.name} does not. {DUPLICATE_REMEDY}",
            )
    return named


def _start(session: Session) -> pd.Timestamp:
    return pd.to_datetime(session.info.started, utc=True, errors="coerce")
