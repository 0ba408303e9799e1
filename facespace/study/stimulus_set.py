"""A stimulus set: a folder of images, and one manifest that lists and describes them."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.ledger import checksum, file_checksum
from facespace.files.names import without_length_limit
from facespace.files.records import parse_records
from facespace.files.text import read_text

MANIFEST = "manifest.csv"
PART_COLUMNS = ("shape_percent", "texture_percent")  # they restate a tool's `percent`
RESTORE = "Restore it from a backup or, if no subject has been run, make the study again."


@dataclass(frozen=True)
class StimulusSet:
    """Each of the `rows` has `file` and `sha256`, and then whatever describes that image."""

    folder: Path
    rows: list[dict[str, str]]

    @classmethod
    def read(cls, folder: Path) -> "StimulusSet":
        try:
            rows = parse_records(read_text(folder / MANIFEST))
        except (FileNotFoundError, csv.Error):
            rows = []
        if not rows or not {"file", "sha256"} <= rows[0].keys():
            raise FacespaceError(f"{folder / MANIFEST} is missing or has been edited. {RESTORE}")
        return cls(folder, rows)

    @cached_property
    def checksums(self) -> dict[str, str]:
        """Each file's SHA-256, by its path from `folder`."""
        return {row["file"]: row["sha256"] for row in self.rows}

    def content(self, file: str) -> bytes:
        """An image's bytes, if they are the ones that the manifest lists."""
        expected = self.checksums.get(file, "")
        path = self._full_folder / file
        if not path.is_file():
            path = self._unlisted_files.get(expected, path)
        if not path.is_file():
            raise FacespaceError(f"{self.folder / file} is missing. {RESTORE}")
        content = path.read_bytes()
        if checksum(content) != expected:
            raise FacespaceError(f"{self.folder / file} has changed since it was made. {RESTORE}")
        return content

    @cached_property
    def _full_folder(self) -> Path:
        return without_length_limit(self.folder)

    @cached_property
    def _unlisted_files(self) -> dict[str, Path]:
        """The files that the manifest does not name, by their checksums.

        A copy from a Mac to Windows renames files: it joins accents to their letters, and replaces
        signs such as `:` and `?`. Their content still tells which they are.
        """
        found = {}
        for path in self._full_folder.rglob("*"):
            name = path.relative_to(self._full_folder).as_posix()
            if name not in self.checksums and path.is_file():
                found[file_checksum(path)] = path
        return found


def is_amount_of_mix(column: str) -> bool:
    """Whether a manifest's column says how far `mix` took one step, as `morph_percent` does."""
    return column.endswith(("_percent", "_sd")) and column not in PART_COLUMNS
