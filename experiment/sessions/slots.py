"""Subject IDs, and what the sessions so far allow: free slots, and an unchanged design."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.experiment.design.counterbalancing import Slot
from facespace.files.text import name_key
from facespace.study.folder import Study
from facespace.study.sessions import Session
from facespace.study.settings.experiment import HARDWARE_SETTINGS
from facespace.wording import some

MAX_ID = 64  # characters
NOT_ON_A_LINE = ("Cc", "Cs", "Zl", "Zp")  # Unicode's controls, surrogates and line breaks


def clean_id(subject: str) -> str:
    """The ID as it is recorded: text, without outer spaces, its accents composed."""
    subject = unicodedata.normalize("NFC", str(subject)).strip()
    breaks_lines = any(unicodedata.category(letter) in NOT_ON_A_LINE for letter in subject)
    if breaks_lines or not 1 <= len(subject) <= MAX_ID:
        raise FacespaceError(
            f"{subject[:MAX_ID]!r} cannot be a subject ID. "
            f"Give 1 to {MAX_ID} characters on one line, such as `subject='007'`."
        )
    return subject


def active(sessions: Iterable[Session]) -> list[Session]:
    """The sessions that hold a slot."""
    return [s for s in sessions if s.info.withdrawn is None and s.info.kind == "real"]


def slot_of(session: Session) -> Slot:
    """A real session's slot, as the session itself recorded it."""
    info = session.info
    return Slot(info.slot or 0, info.group, info.order)


def matching(sessions: list[Session], name: str) -> list[Session]:
    """The sessions with this subject ID or this file name."""
    wanted = name_key(str(name).strip())
    found = []
    for session in sessions:
        names = (session.info.subject, session.path.stem, session.path.name)
        if wanted in map(name_key, names):
            found.append(session)
    return found


def names_of(sessions: list[Session]) -> dict[Path, str]:
    """What to call each session, by its path: its ID or, if that is shared, its file's name."""
    bearers = Counter(name_key(session.info.subject) for session in sessions)
    names = {}
    for session in sessions:
        is_shared = bearers[name_key(session.info.subject)] > 1
        names[session.path] = session.path.stem if is_shared else session.info.subject
    return names


def find(study: Study, sessions: list[Session], name: str) -> Session:
    """The one session that `name` means. Of several copies of it, the fullest."""
    found = matching(sessions, name)
    found = active(found) or found
    if not found:
        raise FacespaceError(
            f"{study.folder} has no session of subject {name!r}. "
            "Check `subject` against the list that facespace status prints."
        )
    if len({session.info.identity for session in found}) > 1:
        raise FacespaceError(
            f"{len(found)} sessions have the ID {name!r}. As `subject`, give one's file name: "
            f"{', '.join(session.path.stem for session in found)}."
        )
    return max(found, key=lambda session: (session.completed, -len(session.path.name)))


def free_slot(sessions: list[Session], wanted: int | None = None) -> int:
    """`wanted` if it is free, or else by default the lowest slot that nobody holds."""
    holders = {session.info.slot: session for session in active(sessions)}
    lowest = next(number for number in count(1) if number not in holders)
    if wanted is None:
        return lowest
    if wanted in holders:
        holder = holders[wanted]
        raise FacespaceError(
            f"Slot {wanted} belongs to subject {holder.info.subject!r} ({holder.path}). "
            f"Withdraw that subject, or use an open `slot`, such as {lowest}."
        )
    return wanted


def design_change(study: Study, sessions: list[Session]) -> str | None:
    """How the study differs from what its subjects saw, and the remedy; None if it does not."""
    others = [s for s in active(sessions) if s.info.fingerprint != study.fingerprint]
    if not others:
        return None
    first = others[0].info
    settings_then = first.settings | {"seed": first.seed}
    settings_now = study.settings.experiment.model_dump(mode="json") | {"seed": study.settings.seed}
    to_restore = [
        f"{name} = {json.dumps('' if value is None else value, ensure_ascii=False)}"
        for name, value in settings_then.items()
        if settings_now.get(name) != value and name not in HARDWARE_SETTINGS
    ]
    if to_restore:
        what = "design has"
        remedy = f"set {', '.join(to_restore)} in {study.settings_file} again"
    else:
        what = "stimuli have"
        files = [study.stimuli, *study.text_pictures.values(), study.settings_file]
        remedy = f"restore {some(files)} from a backup"
    return (
        f"The {what} changed since these sessions: {', '.join(s.path.stem for s in others)} "
        f"(fingerprint {first.fingerprint}, now {study.fingerprint}). To go on, {remedy}, or "
        "withdraw those subjects. For a new design, make a new study."
    )
