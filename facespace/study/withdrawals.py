"""The study's own list of withdrawals, which outlives any copying of session files."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from facespace.errors import FacespaceError
from facespace.files.ledger import Ledger
from facespace.files.text import read_text
from facespace.files.writer import Draft, earlier_output
from facespace.study.folder import Study

WITHDRAWALS_FILE = "withdrawals.json"
NOT_REAL = ("simulated", "pilot")


class Withdrawn(BaseModel):
    """One withdrawn session. Its ID, start and slot are the same in every copy of its files."""

    subject: str
    started: str
    slot: int | None
    reason: str

    @property
    def identity(self) -> tuple[str, str, int | None]:
        return self.subject, self.started, self.slot


_LIST = TypeAdapter(list[Withdrawn])


def read_withdrawals(study: Study) -> list[Withdrawn]:
    path = study.folder / WITHDRAWALS_FILE
    try:
        return _LIST.validate_json(read_text(path)) if path.exists() else []
    except ValidationError:
        raise FacespaceError(
            f"{path} is damaged, so it is not known who has withdrawn. Restore it from a backup."
        ) from None


def add_withdrawals(draft: Draft, study: Study, new: list[Withdrawn]) -> list[Path]:
    """Have `draft` list these sessions, and remove the study's exports, which may hold them.

    The result is the folders of those exports.
    """

    def extended_list() -> bytes:
        listed = {entry.identity: entry for entry in [*new, *read_withdrawals(study)]}
        return _LIST.dump_json(sorted(listed.values(), key=lambda entry: entry.started), indent=2)

    draft.update(WITHDRAWALS_FILE, extended_list)
    outputs = Ledger.read(study.folder).outputs
    exports = {output.folder: output for output in outputs if output.command == "export"}
    exports.setdefault("export", earlier_output(study.folder / "export", "export"))
    stale = [out for out in exports.values() if out.files and not out.source.startswith(NOT_REAL)]
    for output in stale:
        draft.discard(output)
    return [study.folder / output.folder for output in stale]


def remove_withdrawal(draft: Draft, study: Study, identity: tuple[str, str, int | None]) -> None:
    def shortened_list() -> bytes:
        others = [entry for entry in read_withdrawals(study) if entry.identity != identity]
        return _LIST.dump_json(others, indent=2)

    draft.update(WITHDRAWALS_FILE, shortened_list)
