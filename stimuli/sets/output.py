"""Writing a tool's files, with a manifest, into a folder that may also hold a user's own."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facespace.errors import FacespaceError
from facespace.files.records import csv_text, write_records
from facespace.files.tables import read_table
from facespace.files.text import PathLike, name_key, staged
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS

MANIFEST = "manifest.csv"
FIRST_COLUMNS = ("file", "tool", "series")
MAX_SEED = 2**63 - 1
MAX_NAME_BYTES = 60  # of users' text in one name: Windows allows 260 for the whole path
Row = dict[str, Any]


def some(items: Iterable[Any], most: int = 12) -> str:
    """A list for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def within(name: str, value: float, low: float, high: float) -> None:
    """Refuse an option that is out of range, or not a number."""
    if not low <= value <= high:
        raise FacespaceError(f"{name} must be from {low} to {high}, not {value}.")


def file_stem(text: str) -> str:
    """Users' text as part of a file's name on any system. Different texts stay different."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", text).encode(errors="replace")
    stem = safe[:MAX_NAME_BYTES].decode(errors="ignore")
    return stem if stem == text else f"{stem}-{_digest(ascii(text).encode())[:6]}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass
class Made:
    """What a tool wrote into `folder`: `rows` are its lines of the manifest."""

    folder: Path
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [self.folder / row["file"] for row in self.rows]

    def __str__(self) -> str:
        names = some((row["file"] for row in self.rows), 5)
        return "\n".join([*self.notes, f"Wrote {names} in {self.folder}"])


@dataclass(frozen=True)
class Output:
    """A draft of a tool's files, to which several threads may add."""

    draft: Path
    made: Made

    def add(self, name: str, content: bytes, series: str = "", **facts: Any) -> None:
        """One file. A later run replaces a `series` whole, so that no stale frame stays."""
        (self.draft / name).parent.mkdir(exist_ok=True)
        (self.draft / name).write_bytes(content)
        self.made.rows.append({"file": name, "series": series, **facts, "sha256": _digest(content)})

    def table(self, name: str, rows: Sequence[Mapping[Any, Any]], series: str = "") -> None:
        cells = (
            [float(f"{v:.6g}") if isinstance(v, float) else v for v in row.values()] for row in rows
        )
        self.add(name, csv_text([rows[0], *cells]).encode(), series)


def tool_folder(study: PathLike, out: PathLike | None, tool: str) -> Path:
    return Path(study, "tools", tool) if out is None else Path(out)


@contextmanager
def writing(folder: PathLike, tool: str, **shared: Any) -> Iterator[Output]:
    """Yield an output that reaches `folder` whole or not at all. `shared` facts go in every row.

    The manifest grows with each run. A file is replaced or removed only while it is as the
    manifest has it, so users' own files, and those that they have edited, are safe.
    """
    made = Made(Path(folder))
    _check_folder(made.folder)
    _earlier(made.folder)  # to refuse before the work
    with staged(made.folder) as draft:
        yield Output(draft, made)
        made.rows = [
            row | {"tool": tool} | shared for row in sorted(made.rows, key=lambda row: row["file"])
        ]
        new = {name_key(row["file"]) for row in made.rows}
        for name, count in Counter(name_key(row["file"]) for row in made.rows).items():
            if count > 1:
                raise FacespaceError(f"Two pictures would be named {name}. Make them one by one.")
        series = {name_key(row["series"]) for row in made.rows} - {""}
        kept: list[Row] = []
        replaced: list[Row] = []
        for row in _earlier(made.folder):
            is_old = name_key(row["file"]) in new or name_key(row["series"]) in series
            (replaced if is_old else kept).append(row)
        doomed = _replaceable(made, replaced)
        rows = [*kept, *made.rows]
        facts = [name for row in rows for name in row if name != "sha256"]
        write_records(draft / MANIFEST, [*dict.fromkeys([*FIRST_COLUMNS, *facts]), "sha256"], rows)
        for path in doomed:
            if name_key(path.relative_to(made.folder).as_posix()) not in new:
                path.unlink()


def _check_folder(folder: Path) -> None:
    for path in (folder.resolve(), *folder.resolve().parents):
        is_reserved = path.name.casefold() in ("stimuli", "space", *FOLDERS.values())
        if is_reserved and Study(path.parent).settings_file.exists():
            raise FacespaceError(
                f"{path} is kept for the study's own files. Name another folder with --out."
            )


def _earlier(folder: Path) -> list[Row]:
    """The manifest's rows for the files that are still in `folder`."""
    path, needed = folder / MANIFEST, {*FIRST_COLUMNS, "sha256"}
    if not path.exists():
        return []
    table = read_table(path, needed)
    if not needed <= set(table):
        raise FacespaceError(
            f"{path} was not written by these tools, and would be replaced. "
            "Name another folder with --out."
        )
    return [
        row
        for row in table.to_dict("records")
        if (file := folder / row["file"]).is_file()
        and file.resolve().is_relative_to(folder.resolve())
    ]


def _replaceable(made: Made, replaced: Sequence[Row]) -> list[Path]:
    """The files that are in this run's way, provided that losing them loses nothing."""
    known = {(name_key(row["file"]), row["sha256"]) for row in (*replaced, *made.rows)}
    names = sorted({row["file"] for row in (*replaced, *made.rows)})
    present = [name for name in names if (made.folder / name).exists()]
    if foreign := [
        name
        for name in present
        if (name_key(name), _digest((made.folder / name).read_bytes())) not in known
    ]:
        raise FacespaceError(
            f"{made.folder} holds {some(foreign)}, which facespace did not write, or which has "
            "been edited since. Move it away, or name another folder with --out."
        )
    return [made.folder / name for name in present]
