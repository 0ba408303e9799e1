"""`export`: the data for other programs and for sharing. No path or machine detail goes out."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from facespace.analysis.export import bids
from facespace.analysis.export.output import check_overwrite, holds, marked, write_frame
from facespace.analysis.report.notation import count, level_name
from facespace.analysis.trials.cells import cell_means
from facespace.analysis.trials.exclusions import exclusion_lines, load
from facespace.analysis.trials.sources import Data
from facespace.errors import FacespaceError
from facespace.files.text import PathLike, staged

TIDY = ["subject", "mode", "components", "block", "trial", "face", "correct", "rt", "status"]
LOGGED = ["correct_side", "key", "file", "onset", "fixation_s"]
NAMES = ("trials.csv", "cell_means_wide.csv", "bids")


@dataclass(frozen=True)
class Export:
    """Where the three exports are, and what they hold."""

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
) -> Export:
    """Write a tidy table and wide cell means of the analysed trials, and a BIDS data set.

    The options are those of `analyse`; `out` is by default the study's `export/`, or
    `NAME_export/` beside a table. The BIDS data set is the raw record: it also has the trials that
    a rule left out, with the reason. Withdrawn subjects are in none of the three.
    """
    loaded = load(source, data, columns, rt_unit, rules)
    trials = loaded.analysed
    left_out = [f"  {line}" for line in exclusion_lines(loaded)]
    folder = loaded.default_folder("export") if out is None else Path(out)
    if trials.empty:
        stale = f" Delete any earlier export in {folder}: it is out of date." * folder.exists()
        raise FacespaceError("\n".join([f"{source} has no subject to export.{stale}", *left_out]))
    ours = holds(folder / "bids" / bids.DESCRIPTION, bids.SIGNATURE)
    check_overwrite(folder, NAMES, loaded, ours=ours)

    tidy = [name for name in TIDY + LOGGED if name in trials and (trials[name] != "").any()]
    with staged(folder) as draft:
        written = bids.write(draft / "bids", loaded, tidy, earlier=folder / "bids")
        write_frame(draft / NAMES[0], trials[tidy + ["kind"] * bool(loaded.kind)])
        write_frame(draft / NAMES[1], marked(_wide(loaded), loaded))
    bids.remove_other_subjects(folder / "bids", written)
    subjects = count(trials["subject"].nunique(), f"{loaded.kind} subject".strip())
    summary = [f"Exported {subjects}, {count(len(trials), 'trial')}."]
    summary += ["Left out of the two tables:", *left_out] if left_out else []
    summary += [f"Note: {note}" for note in loaded.notes]
    return Export(folder / NAMES[0], folder / NAMES[1], folder / NAMES[2], summary)


def _wide(data: Data) -> pd.DataFrame:
    """A row a subject and a column a cell, with names that SPSS accepts."""
    table = pd.concat(cell_means(data.analysed), axis=1)
    table.columns = [f"{measure}_{level_name(level)}" for measure, level in table.columns]
    return table.swaplevel().reset_index()
