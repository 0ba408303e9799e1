"""`facespace withdraw`: keeping a subject's data out of every analysis and export."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.experiment.sessions.log import held
from facespace.experiment.sessions.slots import find, free_slot
from facespace.files.ledger import Ledger
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.study.folder import Study
from facespace.study.sessions import Session, read_info, read_sessions
from facespace.study.withdrawals import add_withdrawals, remove_withdrawal
from facespace.wording import some


@dataclass(frozen=True)
class Withdrawal:
    """The `session` as it now is, and `notes` on the files that held its data."""

    session: Session
    notes: list[str]

    def __str__(self) -> str:
        info = self.session.info
        if info.withdrawn is None:
            return f"Subject {info.subject} is back in the study, in slot {info.slot}."
        withdrawn = (
            f"Subject {info.subject} is withdrawn ({info.withdrawn}). The session's files stay, "
            f"but are left out of analyses and exports. Slot {info.slot} is free."
        )
        return "\n".join([withdrawn, *self.notes])


def withdraw(study: PathLike, subject: str, reason: str = "", *, undo: bool = False) -> Withdrawal:
    """Keep a subject's data out of analyses and exports, and give the slot to the next subject.

    The exports inside the study are removed. Copying the session's files in again changes nothing.

    Parameters
    ----------
    study
        The study's folder.
    subject
        The subject's ID, or the session's file name.
    reason
        Why the subject is withdrawn. It is kept in the study, and is in no export.
    undo
        Take a withdrawal back.

    Returns
    -------
    Withdrawal
        The `session`, and `notes` that name any report that still holds the subject.

    Examples
    --------
    >>> print(facespace.withdraw("study", "007", "fell ill"))
    """
    reason = " ".join(reason.split())
    if not undo and not reason:
        raise FacespaceError("Say why the subject is withdrawn, such as `reason='fell ill'`.")
    opened = Study.open(study)
    with opened.locked(), ExitStack() as session_locks:
        sessions = read_sessions(opened)
        session = find(opened, sessions, subject)
        info = session.info
        _check_state(session, undo)
        if undo:
            free_slot(sessions, info.slot)

        new_reason = None if undo else reason
        with writing(opened.folder, "withdraw", adds=True) as draft:
            for copy in sessions:
                if copy.info.identity == info.identity:
                    session_locks.enter_context(held(copy.path))
                    name = copy.path.relative_to(opened.folder).as_posix()
                    draft.update(name, partial(_with_reason, copy.path, new_reason))
            if undo:
                remove_withdrawal(draft, opened, info.identity)
                removed = []
            else:
                removed = add_withdrawals(draft, opened, [info.as_withdrawn(reason)])
    changed = Session(session.path, info.model_copy(update={"withdrawn": new_reason}))
    return Withdrawal(changed, [] if undo else _notes(opened, removed) + draft.notes)


def _check_state(session: Session, undo: bool) -> None:
    is_withdrawn = session.info.withdrawn is not None
    if undo != is_withdrawn:
        state = "already withdrawn" if is_withdrawn else "not withdrawn"
        raise FacespaceError(
            f"Subject {session.info.subject!r} is {state} ({session.path}). Nothing was changed."
        )


def _with_reason(path: Path, reason: str | None) -> str:
    return read_info(path).model_copy(update={"withdrawn": reason}).as_json()


def _notes(study: Study, removed_exports: list[Path]) -> list[str]:
    notes = []
    if removed_exports:
        notes.append(f"The export in {some(removed_exports)} was removed. Export again.")
    outputs = Ledger.read(study.folder).outputs
    report_folders = {study.folder / out.folder for out in outputs if out.command == "analyse"}
    reports = [folder / "index.html" for folder in sorted(report_folders | {study.report})]
    reports = [path for path in reports if path.exists() and not _is_of_other_data(path)]
    if reports:
        notes.append(f"The report {some(reports)} may still hold this subject. Analyse again.")
    older = sorted(study.folder.glob("*_earlier*/"))
    if older:
        notes.append(f"The older files in {some(older)} may hold this subject: do not share them.")
    notes.append("Any export or report outside the study must be made again, or deleted.")
    return notes


def _is_of_other_data(report: Path) -> bool:
    return report.parent.name.endswith(("_simulated", "_pilot"))
