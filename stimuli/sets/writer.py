"""The one writer of a stimulus set: its files, and the manifest that describes them.

`build` and every tool write through `SetWriter`. A tool's folder grows with each run, and may hold
a user's own files, so the tools open theirs with `writing_set`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facespace.errors import FacespaceError
from facespace.files.records import csv_text, for_spreadsheet
from facespace.files.text import PathLike, name_key
from facespace.files.writer import Draft, writing
from facespace.stimuli.sets.manifest import Row, manifest_text, read_tool_manifest
from facespace.stimuli.space.stored import Space
from facespace.study.folder import Study
from facespace.study.stimulus_set import MANIFEST
from facespace.wording import count, some

NAME_SEPARATOR = "; "  # between the names in the column `faces`
SPACE_ID_LENGTH = 11


@dataclass
class Made:
    """What a tool wrote.

    Attributes
    ----------
    folder : Path
        Where the files are.
    rows : list of dict
        This run's rows of the manifest, in the order of the files' names.
    notes : list of str
        What the user should know about them.
    """

    folder: Path
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        """The path of each of the `rows`."""
        return [self.folder / row["file"] for row in self.rows]

    def __str__(self) -> str:
        names = some((row["file"] for row in self.rows), 5)
        return "\n".join([*self.notes, f"Wrote {names} in {self.folder}"])


@dataclass(frozen=True)
class SetWriter:
    """Adds a set's files to a draft, and their rows to `made`. Several threads may share it."""

    draft: Draft
    made: Made
    prefix: str = ""  # the path from the draft's folder to the set's, with its last slash

    def add(self, file: str, content: bytes, **description: Any) -> Row:
        """Add one file. The keywords become its columns in the manifest."""
        sha256 = self.draft.write(self.prefix + file, content)
        row = {"file": file, "sha256": sha256, **description}
        self.made.rows.append(row)
        return row

    def add_table(self, file: str, rows: Sequence[Mapping[Any, Any]], series: str = "") -> None:
        """Add a table of results, with six significant digits."""
        lines = [list(rows[0])]
        for row in rows:
            lines.append([_six_digits(cell) for cell in row.values()])
        self.add(file, for_spreadsheet(csv_text(lines)).encode(), series=series)


def _six_digits(cell: Any) -> Any:
    return float(f"{cell:.6g}") if isinstance(cell, float) else cell


def tool_folder(study: PathLike, out: PathLike | None, tool: str) -> Path:
    """Where a tool writes: `out`, or else a folder of its own in the study."""
    return Path(study, "tools", tool) if out is None else Path(out)


def made_from(space: Space) -> Row:
    """The columns of a tool's manifest that tell one build from another."""
    finish = f"{space.settings.mask} mask"
    if space.settings.match_luminance:
        finish += " and matched luminance"
    if space.settings.match_detail:
        finish += " and matched detail"
    return {"space": f"s{space.record.source[:SPACE_ID_LENGTH]}", "finish": finish}


@contextmanager
def writing_set(folder: PathLike, tool: str, space: Space | None = None) -> Iterator[SetWriter]:
    """Yield a writer whose files join those in `folder`, all of them or none.

    A file that is added with a `series` replaces all the earlier files of that series, so that a
    shorter morph leaves no stale frame.
    """
    made = Made(Path(folder))
    origin = made_from(space) if space else {}
    with writing(folder, "tools", adds=True) as draft:
        read_tool_manifest(made.folder)  # to refuse someone else's manifest before the work
        yield SetWriter(draft, made)

        first_columns = {"file": "", "sha256": "", "tool": tool, "series": ""}
        in_order = sorted(made.rows, key=lambda row: row["file"])
        made.rows = [first_columns | row | origin for row in in_order]
        _check_names_differ(made.rows)
        _, replaced = _kept_and_replaced(made)
        for row in replaced:
            draft.remove(row["file"])

        def grown_manifest() -> str:
            kept, _ = _kept_and_replaced(made)  # again, as another tool may have run meanwhile
            return manifest_text([*kept, *made.rows])

        draft.update(MANIFEST, grown_manifest)
    made.notes += draft.notes


def _check_names_differ(rows: Sequence[Row]) -> None:
    uses = Counter(name_key(row["file"]) for row in rows)
    for name, times in uses.items():
        if times > 1:
            raise FacespaceError(f"Two pictures would be named {name}. Make them one by one.")


def _kept_and_replaced(made: Made) -> tuple[list[Row], list[Row]]:
    """The folder's earlier rows: those that stay, and those that this run takes the place of."""
    new_files = {name_key(row["file"]) for row in made.rows}
    new_series = {name_key(row["series"]) for row in made.rows if row["series"]}
    kept, replaced = [], []
    for row in read_tool_manifest(made.folder):
        if name_key(row["file"]) in new_files or name_key(row["series"]) in new_series:
            replaced.append(row)
        else:
            kept.append(row)
    return kept, replaced


def stale_tool_outputs(study: Study, space: Space) -> list[str]:
    """Sentences that name the tools' files in `study` that were not made from `space`."""
    origin = made_from(space)
    present = {name_key(name) for name in space.names}
    sentences = []
    for folder, rows in _tool_outputs(study):
        stale = [row for row in rows if _is_from_another_build(row, origin)]
        if not stale:
            continue
        tools = sorted({row["tool"] for row in stale})
        sentences.append(
            f"{folder} holds {count(len(stale), 'file')} that {some(tools)} made from an earlier "
            "build, with the faces that it had. Delete them, or make them again."
        )
        files_of_removed: dict[str, list[str]] = {}
        for row in stale:
            for face in _faces_shown(row):
                if name_key(face) not in present:
                    files_of_removed.setdefault(face, []).append(row["file"])
        for face, files in files_of_removed.items():
            sentences.append(
                f"{face} is no longer in the study, but is still in {some(files, 3)} in {folder}."
            )
    return sentences


def _tool_outputs(study: Study) -> Iterator[tuple[Path, list[Row]]]:
    """Each folder inside the study that a tool wrote to, with its rows."""
    for manifest in sorted(study.folder.rglob(MANIFEST)):
        path_from_study = manifest.relative_to(study.folder)
        is_in_a_draft = any(part.startswith(".") for part in path_from_study.parts)
        if manifest != study.manifest_file and not is_in_a_draft:
            with suppress(FacespaceError):  # it is a user's own table
                yield manifest.parent, read_tool_manifest(manifest.parent)


def _is_from_another_build(row: Row, origin: Row) -> bool:
    """An empty cell says nothing: `misalignment` has no space, and release 1 noted no finish."""
    return any(row.get(column) and row[column] != value for column, value in origin.items())


def _faces_shown(row: Row) -> Iterable[str]:
    """The study's faces that a row names."""
    if row["tool"] == "encode":  # its faces never were the study's
        return []
    names = [row.get(column, "") for column in ("face", "first", "second")]
    names += row.get("faces", "").split(NAME_SEPARATOR)
    averages = [name for name in names if name == "average" or "=" in name]
    return dict.fromkeys(name for name in names if name and name not in averages)
