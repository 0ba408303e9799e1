"""Which of a study's sessions count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.logs import trials_done
from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, LOG, Kind, Session, read_sessions, session_files
from facespace.wording import count, some

T = TypeVar("T")

DUPLICATE_REMEDY = "If they are different people, set separate_ids"


def sessions_that_count(data: Data, study: Study) -> dict[str, Session]:
    """Each subject's session. The other sessions go into the exclusions and notes of `data`."""
    sessions = _of_one_kind(data, study)
    sessions = _without_copies(data, sessions)
    sessions = _of_one_fingerprint(data, study, sessions)
    by_subject = _by_subject(data, sessions)
    data.sessions = {subject: session.info for subject, session in by_subject.items()}
    _note_shared_slots(data)
    return by_subject


def _is_finished(data: Data, session: Session) -> bool:
    return trials_done(session) / session.planned >= data.rules.min_block_share


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _leave_out(data: Data, session: Session, reason: str, detail: str) -> None:
    data.record("session", session.info.subject, reason, trials_done(session), detail)


def _of_one_kind(data: Data, study: Study) -> list[Session]:
    """The sessions of the kind asked for; by default the real ones, or else the simulated."""
    kinds: list[Kind] = [kind for kind in FOLDERS if kind == data.kind] or ["real", "simulated"]
    for kind in kinds:
        found = read_sessions(study, kind)
        logs = set(session_files(study, kind, [LOG]))
        for log in sorted(logs - {session.log for session in found}):
            data.notes.append(
                f"{FOLDERS[kind]}/{log.name} is not analysed: it has no JSON file of the same name."
            )
        for session in found:
            if session.info.kind != kind:
                detail = f"{FOLDERS[kind]}/{session.path.name} is in the wrong folder"
                _leave_out(data, session, f"{session.info.kind}, not {kind}", detail)
        sessions = [session for session in found if session.info.kind == kind]
        if sessions:
            data.kind = kind
            return sessions
    message = (
        f"{study.folder} has no {' or '.join(kinds)} sessions. Run subjects with facespace run, "
        "or make simulated ones with facespace simulate. For pilot sessions, give `data='pilot'`."
    )
    raise FacespaceError("\n  ".join([message, *data.notes]))


def _without_copies(data: Data, sessions: list[Session]) -> list[Session]:
    """The fullest copy of each session, unless its subject withdrew."""
    kept = []
    for copies in _grouped(sessions, lambda session: session.info.identity):
        if len(copies) > 1:
            copies.sort(key=lambda copy: (-trials_done(copy), len(copy.path.name)))
        fullest, *others = copies
        reasons = [copy.info.withdrawn for copy in copies if copy.info.withdrawn is not None]
        if reasons:
            _leave_out(data, fullest, "withdrawn", reasons[0])
            continue
        kept.append(fullest)
        for copy in others:
            data.notes.append(f"A copy was ignored: {copy.path.stem}, of {fullest.path.stem}.")
    return kept


def _of_one_fingerprint(data: Data, study: Study, sessions: list[Session]) -> list[Session]:
    if not sessions:
        return []
    current = study.fingerprint if study.manifest_file.exists() else None
    chosen = _chosen_fingerprint(data, sessions, current)
    if current not in (None, chosen):
        data.notes.append(
            f"The sessions analysed have the fingerprint {chosen}, and the folder now has "
            f"{current}: they were run with other stimuli or another design than it holds."
        )
    for session in sessions:
        if session.info.fingerprint != chosen:
            detail = f"{session.info.fingerprint}, not {chosen}: other stimuli or another design"
            _leave_out(data, session, "different fingerprint", detail)
    return [session for session in sessions if session.info.fingerprint == chosen]


def _chosen_fingerprint(data: Data, sessions: list[Session], current: str | None) -> str:
    """That of most finished sessions. Simulations and pilots follow the study as it now is."""
    started = Counter(session.info.fingerprint for session in sessions)
    if data.kind == "real" and data.rules.fingerprint:
        if data.rules.fingerprint not in started:
            raise FacespaceError(
                f"No session of {data.path} has the fingerprint {data.rules.fingerprint}. "
                f"Set `fingerprint` to one of: {', '.join(started)}."
            )
        return data.rules.fingerprint
    if current and data.kind != "real" and current in started:
        return current
    if current and data.kind == "simulated":
        raise FacespaceError(
            f"The simulated sessions of {data.path} are stale: its stimuli or design have "
            "changed since. Make new ones with facespace simulate."
        )
    if len(started) == 1:
        return sessions[0].info.fingerprint
    finished = Counter(s.info.fingerprint for s in sessions if _is_finished(data, s))
    return max(started, key=lambda digest: (finished[digest], digest == current, started[digest]))


def _by_subject(data: Data, sessions: list[Session]) -> dict[str, Session]:
    """Of sessions with one ID the first finished one counts, be they of one person or of two."""
    named = {}
    taken = {name_key(session.info.subject) for session in sessions}
    for same_id in _grouped(sessions, lambda session: name_key(session.info.subject)):
        if len(same_id) > 1:
            same_id.sort(key=lambda s: (not _is_finished(data, s), not trials_done(s), _start(s)))
        first, *others = same_id
        named[first.info.subject] = first
        for other in others:
            if not trials_done(other):
                data.notes.append(
                    f"{other.path.stem} was ignored: no trial could be read from it, and "
                    f"{first.path.stem} has the same ID."
                )
            elif data.rules.separate_ids:
                label = _unused_label(first.info.subject, taken)
                taken.add(name_key(label))
                named[label] = other
                data.notes.append(f"{other.path.name} is analysed as subject {label}.")
            else:
                is_same_group = other.info.group == first.info.group
                reason = "duplicate session" if is_same_group else "one ID in two groups"
                detail = (
                    f"{count(len(same_id), 'session')} have this ID: {first.path.name} counts, "
                    f"and {other.path.name} does not. {DUPLICATE_REMEDY}"
                )
                _leave_out(data, other, reason, detail)
    return named


def _unused_label(subject: str, taken: set[str]) -> str:
    number = 2
    while name_key(f"{subject} ({number})") in taken:
        number += 1
    return f"{subject} ({number})"


def _start(session: Session) -> pd.Timestamp:
    return pd.to_datetime(session.info.started, utc=True, errors="coerce")


def _note_shared_slots(data: Data) -> None:
    for subjects in _grouped(data.sessions, lambda subject: data.sessions[subject].slot):
        slot = data.sessions[subjects[0]].slot
        if len(subjects) > 1 and slot is not None:
            data.notes.append(
                f"Subjects {some(subjects)} share slot {slot}. Each is analysed, so that "
                "slot's conditions and their order occur more often than planned."
            )
