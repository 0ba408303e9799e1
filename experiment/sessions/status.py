"""Who has been run, which slots are open, and withdrawing a subject."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.experiment.design.plan import Plan, Slot
from facespace.experiment.sessions.log import held, update_info
from facespace.experiment.sessions.slots import active, design_change, find, free_slot
from facespace.files.text import PathLike, name_key
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, Session, read_sessions


@dataclass(frozen=True)
class Status:
    """`open_slots` reach to the end of the current cycle of the plan."""

    sessions: list[Session]
    open_slots: list[Slot]
    next_slot: int
    pilots: int
    simulated: int
    simulated_stale: bool
    problems: list[str]

    def __str__(self) -> str:
        states = [session.state for session in self.sessions]
        counts = ", ".join(f"{states.count(s)} {s}" for s in ("done", "partial", "withdrawn"))
        rows = [(s.info.slot or 0, _session_cells(s)) for s in self.sessions]
        rows += [(s.number, [s.mode, _order(s.order), "open", "", "", ""]) for s in self.open_slots]
        table = [["slot", "mode", "order", "state", "trials", "started", "subject"]]
        table += [[str(slot), *cells] for slot, cells in sorted(rows, key=lambda row: row[0])]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        lines += [
            "",
            f"Subjects: {counts}. Open slots: {len(self.open_slots)}. "
            f"The next subject gets slot {self.next_slot}.",
        ]
        if "partial" in states:
            lines.append("To finish a partial session, run that subject again with --resume.")
        if self.pilots or self.simulated:
            lines.append(f"Taking no slot: {self.pilots} pilot, {self.simulated} simulated.")
        if self.simulated_stale:
            lines.append("The simulated sessions are stale. `facespace simulate` replaces them.")
        return "\n".join(lines + [f"Problem: {problem}" for problem in self.problems])


def _order(order: tuple[int, ...]) -> str:
    return ",".join(map(str, order))


def _session_cells(session: Session) -> list[str]:
    info = session.info
    return [
        info.mode,
        _order(info.order),
        session.state,
        f"{session.completed}/{session.planned}",
        info.started[:16].replace("T", " "),
        info.subject + ("" if info.withdrawn is None else f" ({info.withdrawn})"),
    ]


def status(study: PathLike) -> Status:
    """Who is done, partial or withdrawn, which slots are open, and any clashes."""
    opened = Study.open(study)
    plan, sessions = Plan.of(opened), read_sessions(opened)
    taken = {session.info.slot or 0 for session in active(sessions)}
    cycles = -(-max(taken | {1}) // plan.cells)
    simulated = read_sessions(opened, "simulated")
    change = design_change(opened, sessions)
    return Status(
        sessions=sessions,
        open_slots=[plan.slot(n) for n in range(1, cycles * plan.cells + 1) if n not in taken],
        next_slot=free_slot(sessions),
        pilots=len(read_sessions(opened, "pilot")),
        simulated=len(simulated),
        simulated_stale=any(s.info.fingerprint != opened.fingerprint for s in simulated),
        problems=[
            *_clashes(sessions, "subject ID", lambda s: name_key(s.info.subject)),
            *_clashes(sessions, "slot", lambda s: s.info.slot),
            *([change] if change else []),
            *_unpaired(opened.folder / FOLDERS["real"]),
        ],
    )


def _clashes(sessions: list[Session], what: str, key: Callable[[Session], Hashable]) -> list[str]:
    groups = defaultdict(list)
    for session in active(sessions):
        groups[key(session)].append(session.path.stem)
    return [
        f"{' and '.join(names)} have the same {what}, {value}. "
        "To withdraw one, give its file name as --subject."
        for value, names in groups.items()
        if len(names) > 1
    ]


def _unpaired(folder: Path) -> list[str]:
    return [
        f"{path} has no {other} file of the same name. Copy both files of that session here."
        for suffix, other in ((".csv", ".json"), (".json", ".csv"))
        for path in sorted(folder.glob(f"[!.]*{suffix}"))
        if not path.with_suffix(other).exists()
    ]


@dataclass(frozen=True)
class Withdrawal:
    session: Session

    def __str__(self) -> str:
        info = self.session.info
        if info.withdrawn is None:
            return f"Subject {info.subject} is back in the study, in slot {info.slot}."
        return (
            f"Subject {info.subject} is withdrawn ({info.withdrawn}). The files stay, but are "
            f"left out of analyses and exports. Slot {info.slot} is free for the next subject."
        )


def withdraw(study: PathLike, subject: str, reason: str = "", *, undo: bool = False) -> Withdrawal:
    """Keep a subject's data out of analyses and exports, and give the slot to the next subject.

    `subject` is an ID or a session's file name. `undo` takes a withdrawal back.
    """
    reason = " ".join(reason.split())
    if not undo and not reason:
        raise FacespaceError('Say why the subject is withdrawn, such as --reason "fell ill".')
    opened = Study.open(study)
    with opened.locked():
        sessions = read_sessions(opened)
        session = find(opened, sessions, subject)
        info = session.info
        if undo == (info.withdrawn is None):
            raise FacespaceError(
                f"Subject {info.subject!r} is {'not' if undo else 'already'} withdrawn "
                f"({session.path}). Nothing was changed."
            )
        if undo:
            free_slot(sessions, info.slot)
        with held(session.path):
            return Withdrawal(update_info(session.path, withdrawn=None if undo else reason))
