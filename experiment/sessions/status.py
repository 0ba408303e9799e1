"""`facespace status`: who has been run, and which slots are open."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.experiment.design.counterbalancing import Plan, Slot
from facespace.experiment.sessions.log import held
from facespace.experiment.sessions.slots import active, design_change, free_slot, slot_of
from facespace.files.text import PathLike, name_key
from facespace.study.design import Design, level_text
from facespace.study.folder import Study
from facespace.study.sessions import LOG, RECORD, Session, read_sessions, session_files

DATE_AND_MINUTE = len("1996-01-01T12:00")


@dataclass(frozen=True)
class Place:
    """A slot, and the session that has it or had it, if any."""

    slot: Slot
    session: Session | None
    is_running: bool = False

    @property
    def state(self) -> str:
        """open, running, partial, done or withdrawn."""
        if self.session is None:
            return "open"
        return "running" if self.is_running else self.session.state

    @property
    def started(self) -> str:
        started = self.session.info.started if self.session else ""
        return started[:DATE_AND_MINUTE].replace("T", " ")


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
    running: list[Path]  # the JSON files of the sessions that are in progress, in any booth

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
        if any(place.state == "partial" for place in self.places):
            lines.append("To finish a partial session, run that subject again with --resume.")
        if self.pilots or self.simulated:
            lines.append(f"Taking no slot: {self.pilots} pilot, {self.simulated} simulated.")
        if self.simulated_stale:
            lines.append("The simulated sessions are stale. facespace simulate replaces them.")
        lines += [f"Problem: {problem}" for problem in self.problems]
        return "\n".join(lines)

    @property
    def places(self) -> list[Place]:
        """Every session and every open slot, by slot."""
        places = [Place(slot, None) for slot in self.open_slots]
        for session in self.sessions:
            places.append(Place(slot_of(session), session, is_running=session.path in self.running))
        return sorted(places, key=lambda place: (place.slot.number, place.session is None))

    def _table(self) -> list[str]:
        header = ["slot", *(factor.name for factor in self.design.between)]
        header += ["order"] if self.design.blocked else []
        table = [[*header, "state", "trials", "started", "subject"], *map(self._row, self.places)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]

    def _row(self, place: Place) -> list[str]:
        slot = place.slot
        cells = [str(slot.number)]
        cells += [level_text(slot.group.get(factor.name, "")) for factor in self.design.between]
        if self.design.blocked:
            separator = "," if len(self.design.blocked) == 1 else "; "
            cells.append(separator.join(map(level_text, slot.order)))
        if place.session is None:
            return [*cells, place.state, "", "", ""]
        info = place.session.info
        trials = f"{place.session.completed}/{place.session.planned}"
        who = info.subject if info.withdrawn is None else f"{info.subject} ({info.withdrawn})"
        return [*cells, place.state, trials, place.started, who]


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
        A session that is in progress counts as partial, and its file is among the `running`.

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
            *_unpaired(opened),
        ],
        running=running_among(opened, [s.path for s in active(sessions) if not s.info.finished]),
    )


def running_among(study: Study, unfinished: list[Path]) -> list[Path]:
    """The sessions whose lock is held. Under the study's lock, asking gets in nobody's way."""
    if not unfinished or not (study.folder / ".running").is_dir():
        return []
    running = []
    with suppress(OSError), study.locked():  # an archived study cannot be locked, nor run
        for path in unfinished:
            try:
                with held(path):
                    pass
            except FacespaceError:
                running.append(path)
    return running


def _clashes(sessions: list[Session], what: str, key: Callable[[Session], Hashable]) -> list[str]:
    """Copies of one session are no clash, as the analysis counts them once."""
    sharing: dict[Hashable, list[Session]] = defaultdict(list)
    for session in active(sessions):
        sharing[key(session)].append(session)
    return [
        f"{' and '.join(session.path.stem for session in alike)} have the same {what}, {value}. "
        "Withdraw one of them, by its file name."
        for value, alike in sharing.items()
        if len({session.info.identity for session in alike}) > 1
    ]


def _unpaired(study: Study) -> list[str]:
    problems = []
    for suffix, partner in ((LOG, RECORD), (RECORD, LOG)):
        for path in session_files(study, "real", [suffix]):
            if not path.with_suffix(partner).exists():
                problems.append(
                    f"{path} has no {partner} file of the same name. "
                    "Copy both files of that session here."
                )
    return problems
