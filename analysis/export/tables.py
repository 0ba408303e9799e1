"""`export`: the data for other programs and for sharing. No path or machine detail goes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from facespace.analysis.export import bids, earlier_export
from facespace.analysis.export.columns import subject_table, trial_table
from facespace.analysis.trials.cells import counted_responses
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.exclusions import exclusion_lines
from facespace.analysis.trials.loading import load, reading_options
from facespace.errors import FacespaceError
from facespace.files.records import frame_for_spreadsheet
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, reporting_to
from facespace.wording import count

TRIALS_FILE = "trials.csv"
CELL_MEANS_FILE = "cell_means_wide.csv"


@dataclass(frozen=True)
class Export:
    """The paths of the `trials`, the `cell_means` and the `bids` data set, and what they hold."""

    trials: Path
    cell_means: Path
    bids: Path
    summary: list[str]

    def __str__(self) -> str:
        places = {"Trials": self.trials, "For JASP and SPSS": self.cell_means, "BIDS": self.bids}
        return "\n".join([*self.summary, "", *(f"{name}: {path}" for name, path in places.items())])


def export(
    source: PathLike,
    *,
    out: PathLike | None = None,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
    between: str | Sequence[str] | None = None,
    within: str | Sequence[str] | None = None,
    measure: str | Sequence[str] | None = None,
    item: str | None = None,
    where: str | Sequence[str] | None = None,
    psychometric: str | None = None,
    progress: ProgressCallback | None = None,
) -> Export:
    """Write a tidy table and wide cell means of the analysed trials, and a BIDS data set.

    The BIDS data set is the raw record: it also has the trials that a rule left out, with the
    reason. Withdrawn subjects are in none of the three.

    Parameters
    ----------
    source
        A study's folder, a table with a row a trial, or a folder of such tables.
    out
        The folder to write to. By default, the study's `export/`, or `NAME_export/` beside a table.
    data
        "real", "simulated" or "pilot". By default real if there are any, and else simulated.
    columns
        A table's own names for facespace's columns, as in ``{"rt": "latency"}``.
    rt_unit
        "s" or "ms", for a table.
    rules
        `[analysis]` settings for this call only, as in ``{"rt_min_s": 0.2}``.
    between, within
        The columns that vary between subjects and within them. A study knows its own.
    measure
        The columns to analyse. By default the study's own, or a table's `rt` and `correct`.
    item
        The column that names the face.
    where
        Use only the rows with these values, as in "task=match" or "block=2,3".
    psychometric
        A numeric column along which responses change, such as a staircase's level.
    progress
        Is told of each file read and written, and may raise `Cancelled`.

    Returns
    -------
    Export
        The paths of the `trials`, the `cell_means` and the `bids` data set. It prints a summary.

    Examples
    --------
    >>> facespace.export("study").bids
    >>> facespace.export("ratings.csv", within="masculinity", measure="rating").cell_means
    """
    reading = reading_options(locals())
    with reporting_to(progress):
        loaded = load(source, **reading)
        folder = loaded.default_folder("export") if out is None else Path(out)
        earlier_export.check_replaceable(loaded, folder)
        if loaded.analysed.empty:
            _refuse_empty_export(loaded, folder)
        table = trial_table(loaded)
        tidy = table[table["excluded"] == ""].drop(columns=["excluded", "pause_s"], errors="ignore")
        with earlier_export.replacing(loaded, folder) as draft:
            draft.write(TRIALS_FILE, frame_for_spreadsheet(tidy))
            draft.write(CELL_MEANS_FILE, frame_for_spreadsheet(subject_table(loaded)))
            bids.write(draft, loaded, table)
    summary = _summary(loaded) + [f"Note: {note}" for note in draft.notes]
    return Export(folder / TRIALS_FILE, folder / CELL_MEANS_FILE, folder / bids.FOLDER, summary)


def _refuse_empty_export(data: Data, folder: Path) -> NoReturn:
    """With nobody left to export, an earlier export must still lose those who withdrew."""
    lines = [f"{data.path} has no subject to export.", *exclusion_lines(data)]
    if earlier_export.holds_a_withdrawn_subject(data, folder):
        with earlier_export.replacing(data, folder) as draft:
            pass  # an empty draft takes the earlier export's place
        lines += [f"The earlier export in {folder} held withdrawn subjects, and was removed."]
        lines += draft.notes
    raise FacespaceError("\n  ".join(lines))


def _summary(data: Data) -> list[str]:
    lines = [f"Exported {data.subjects_in_words}, {count(len(data.analysed), 'trial')}."]
    for measure in data.design.measures:
        if not data.has_measure(measure):
            for name, response in counted_responses(measure, data.design).items():
                lines.append(f'In the cell means, {name} is the proportion of "{response}".')
    if data.exclusions:
        lines.append("Left out of the two tables:")
        lines += [f"  {line}" for line in exclusion_lines(data)]
    return lines + [f"Note: {note}" for note in data.notes]
