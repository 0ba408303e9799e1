"""Subject IDs, and what the sessions so far allow: free slots, an unchanged design."""

import json
import unicodedata
from collections.abc import Iterable
from itertools import count

from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.study.folder import Study
from facespace.study.sessions import Session

MAX_ID = 64  # characters


def clean_id(subject: str) -> str:
    """The ID as it is recorded: text, without outer spaces, its accents composed."""
    subject = unicodedata.normalize("NFC", str(subject)).strip()
    breaks_lines = any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in subject)
    if breaks_lines or not 1 <= len(subject) <= MAX_ID:
        raise FacespaceError(
            f"{subject[:MAX_ID]!r} cannot be a subject ID. "
            f"Give 1 to {MAX_ID} characters on one line, such as --subject 007."
        )
    return subject


def active(sessions: Iterable[Session]) -> list[Session]:
    """The sessions that hold a slot."""
    return [s for s in sessions if s.info.withdrawn is None and s.info.kind == "real"]


def matching(sessions: list[Session], name: str) -> list[Session]:
    """The sessions with this subject ID or this file name."""
    key = name_key(name.strip())
    return [s for s in sessions if key in map(name_key, (s.info.subject, s.path.stem, s.path.name))]


def find(study: Study, sessions: list[Session], name: str) -> Session:
    """The one session that `name` means."""
    found = matching(sessions, name)
    found = active(found) or found
    if not found:
        raise FacespaceError(
            f"{study.folder} has no session of subject {name!r}. "
            "Check the ID against the list that `facespace status` prints."
        )
    if len(found) > 1:
        raise FacespaceError(
            f"{len(found)} sessions have the ID {name!r}. Give one's file name in place of the "
            f"ID: {', '.join(session.path.stem for session in found)}."
        )
    return found[0]


def free_slot(sessions: list[Session], wanted: int | None = None) -> int:
    """`wanted` if it is free, or else by default the lowest slot that nobody holds."""
    holders = {session.info.slot: session for session in active(sessions)}
    lowest = next(number for number in count(1) if number not in holders)
    if wanted is not None and wanted in holders:
        raise FacespaceError(
            f"Slot {wanted} belongs to subject {holders[wanted].info.subject!r} "
            f"({holders[wanted].path}). Withdraw that subject, or use an open slot, such as "
            f"{lowest}."
        )
    return lowest if wanted is None else wanted


def design_change(study: Study, sessions: list[Session]) -> str | None:
    """How the study differs from what its subjects saw, and the remedy; None if it does not."""
    others = [s for s in active(sessions) if s.info.fingerprint != study.fingerprint]
    if not others:
        return None
    first = others[0].info
    current = study.settings.experiment.model_dump(mode="json") | {"seed": study.settings.seed}
    changed = [
        f"{name} = {json.dumps('' if value is None else value, ensure_ascii=False)}"
        for name, value in (first.settings | {"seed": first.seed}).items()
        if current.get(name) != value
    ]
    remedy = (
        f"set {', '.join(changed)} in {study.settings_file} again"
        if changed
        else f"restore {study.stimuli} from a backup"
    )
    return (
        f"The {'design has' if changed else 'stimuli have'} changed since these sessions: "
        f"{', '.join(s.path.stem for s in others)} (fingerprint {first.fingerprint}, now "
        f"{study.fingerprint}). To go on, {remedy}, or withdraw those subjects. "
        "For a new design, build a new study."
    )
