"""The record of which files facespace wrote, by which it tells them from a user's own."""

import hashlib
from pathlib import Path

from pydantic import BaseModel, ValidationError

LEDGER_FILE = ".written.json"
UNVERIFIED = "unverified"  # for a checksum: facespace wrote the file, but it may have been edited


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Output(BaseModel):
    """What one command has written to one folder. Paths are relative, with forward slashes."""

    command: str
    folder: str  # from the ledger's own folder
    source: str = ""  # what it was made from, in the command's own words
    files: dict[str, str] = {}  # each path from `folder`, and its checksum


class Ledger(BaseModel):
    """Every output inside one study, or in one folder outside any study."""

    outputs: list[Output] = []

    @classmethod
    def read(cls, home: Path) -> "Ledger":
        """With a missing or damaged ledger, all files count as the user's, and so are safe."""
        try:
            return cls.model_validate_json((home / LEDGER_FILE).read_bytes())
        except (FileNotFoundError, ValidationError):
            return cls()

    def find(self, command: str, folder: str) -> Output | None:
        for output in self.outputs:
            if (output.command, output.folder) == (command, folder):
                return output
        return None

    def record(self, new: Output) -> None:
        """Put `new` in the place of what its command wrote to its folder before."""
        earlier = self.find(new.command, new.folder)
        if earlier is not None:
            self.outputs.remove(earlier)
        self.outputs.append(new)
        self.outputs.sort(key=lambda output: (output.folder, output.command))
