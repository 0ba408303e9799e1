"""`facespace status`: who has been run, and which slots are open."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from facespace.experiment.design.counterbalancing import Plan, Slot
from facespace.experiment.sessions.slots import active, design_change, free_slot
from facespace.files.text import PathLike, name_key
from facespace.study.design import Design, Level, level_text
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, Session, read_sessions

DATE_AND_MINUTE = len("1996-01-01T12:00")


@dataclass(frozen=True)
class Status:
    """A study's real `sessions`. The `open_slots` reach to the end of the plan's current cycle."""

    design: Design
    sessions: list[Session]
    open_slots: list[Slot]
    next_slot: int
    pilots: int
    simulated: int
    simulated_stale: bool
    problems: list[str]

    def __str__(self) -> str:
        states = [session.state for session in self.sessions]
        counts = ", ".join(
            f"{states.count(state)} {state}" for state in ("done", "partial", "withdrawn")
        )
        lines = [
            *self._table(),
            "",
            f"Subjects: {counts}. Open slots: {len(self.open_slots)}. "
            f"The next subject gets slot {self.next_slot}.",
        ]
        if "partial" in states:
            lines.append("To finish a partial session, run that subject again with --resume.")
        if self.pilots or self.simulated:
            lines.append(f"Taking no slot: {self.pilots} pilot, {self.simulated} simulated.")
        if self.simulated_stale:
            lines.append("The simulated sessions are stale. facespace simulate replaces them.")
        lines += [f"Problem: {problem}" for problem in self.problems]
        return "\n".join(lines)

    def _table(self) -> list[str]:
        rows = [self._session_row(session) for session in self.sessions]
        for slot in self.open_slots:
            place = self._place(slot.number, slot.group, slot.order)
            rows.append([*place, "open", "", "", ""])
        rows.sort(key=lambda row: int(row[0]))
        header = ["slot", *(factor.name for factor in self.design.between)]
        header += ["order"] if self.design.blocked else []
        table = [[*header, "state", "trials", "started", "subject"], *rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]

    def _place(self, slot: int, group: Mapping[str, Level], order: tuple[Level, ...]) -> list[str]:
        cells = [str(slot)]
        cells += [level_text(group.get(factor.name, "")) for factor in self.design.between]
        if self.design.blocked:
            separator = "," if len(self.design.blocked) == 1 else "; "
            cells.append(separator.join(map(level_text, order)))
        return cells

    def _session_row(self, session: Session) -> list[str]:
        info = session.info
        return [
            *self._place(info.slot or 0, info.group, info.order),
            session.state,
            f"{session.completed}/{session.planned}",
            info.started[:DATE_AND_MINUTE].replace("T", " "),
            info.subject if info.withdrawn is None else f"{info.subject} ({info.withdrawn})",
        ]


def status(study: PathLike) -> Status:
    """List who is done, partial or withdrawn, which slots are open, and any clashes.

    Parameters
    ----------
    study
        The study's folder.

    Returns
    -------
    Status
        It prints as a table, and has `sessions`, `open_slots`, `next_slot` and `problems`.

    Examples
    --------
    >>> facespace.status("study").next_slot
    1
    """
    opened = Study.open(study)
    plan, sessions = Plan(opened.design, opened.settings.seed), read_sessions(opened)
    taken = {session.info.slot or 0 for session in active(sessions)}
    last_slot = plan.cells * ceil(max(taken | {1}) / plan.cells)
    simulated = read_sessions(opened, "simulated")
    change = design_change(opened, sessions)
    return Status(
        design=opened.design,
        sessions=sessions,
        open_slots=[plan.slot(n) for n in range(1, last_slot + 1) if n not in taken],
        next_slot=free_slot(sessions),
        pilots=len(read_sessions(opened, "pilot")),
        simulated=len(simulated),
        simulated_stale=any(s.info.fingerprint != opened.fingerprint for s in simulated),
        problems=[
            *_clashes(sessions, "subject ID", lambda session: name_key(session.info.subject)),
            *_clashes(sessions, "slot", lambda session: session.info.slot),
            *([change] if change else []),
            *_unpaired(opened.folder / FOLDERS["real"]),
        ],
    )


def _clashes(sessions: list[Session], what: str, key: Callable[[Session], Hashable]) -> list[str]:
    """Copies of one session are no clash, as the analysis counts them once."""
    sharing: dict[Hashable, list[Session]] = defaultdict(list)
    for session in active(sessions):
        sharing[key(session)].append(session)
    return [
        f"{' and '.join(session.path.stem for session in alike)} have the same {what}, {value}. "
        "To withdraw one, give its file name as --subject."
        for value, alike in sharing.items()
        if len({session.info.identity for session in alike}) > 1
    ]


def _unpaired(folder: Path) -> list[str]:
    problems = []
    for suffix, partner in ((".csv", ".json"), (".json", ".csv")):
        for path in sorted(folder.glob(f"[!.]*{suffix}")):
            if not path.with_suffix(partner).exists():
                problems.append(
                    f"{path} has no {partner} file of the same name. "
                    "Copy both files of that session here."
                )
    return problems
