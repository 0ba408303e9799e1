"""Writing into a folder that may also hold a user's own files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from facespace.analysis.report.notation import some
from facespace.analysis.trials.sources import Data
from facespace.errors import FacespaceError
from facespace.files.records import write_records


def write_frame(path: Path, table: pd.DataFrame) -> None:
    cells = table.astype(object).where(table.notna(), None)
    write_records(path, list(table), cells.to_dict("records"))


def marked(table: pd.DataFrame, data: Data) -> pd.DataFrame:
    """The table with a `kind` column, if its data are simulated or from a pilot."""
    return table.assign(kind=data.kind) if data.mark else table


def check_overwrite(folder: Path, names: Iterable[str], data: Data, *, ours: bool) -> None:
    """Refuse to replace the input, or any of `names` unless an earlier run made them (`ours`)."""
    present = [folder / name for name in names if (folder / name).exists()]
    if any(
        path.samefile(data.path) or path.resolve() in data.path.resolve().parents
        for path in present
    ):
        raise FacespaceError(
            f"Writing to {folder} would replace {data.path}. Name another folder with --out."
        )
    if present and not ours:
        raise FacespaceError(
            f"{folder} already holds {some(path.name for path in present)}, which this command "
            "did not write and would replace. Name another folder with --out."
        )
    for path in filter(Path.is_file, present):
        path.open("ab").close()  # on Windows, a file open in Excel fails here, before any changes


def holds(path: Path, signature: str) -> bool:
    """Whether a file exists and contains the text."""
    return path.is_file() and signature.encode() in path.read_bytes()
