"""`facespace demo`: the 1996 study from start to end, which spans the three areas."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import facespace
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.progress import ProgressCallback, report, reporting_to
from facespace.study.folder import Study
from facespace.study.settings import load
from facespace.typed_commands import program, typed

if TYPE_CHECKING:
    from facespace.analysis.report.results import Results

HEADS = 100
LABELS = "synthetic_heads.csv"  # also marks a study as the demo's


@dataclass(frozen=True)
class Demo:
    study: Study
    analysis: "Results"

    def __str__(self) -> str:
        command = typed([*program(), "run", str(self.study.folder), "--subject", "me", "--pilot"])
        return (
            f"{self.analysis}\n\n"
            "These are simulated subjects, who looked at synthetic heads.\n"
            f"The stimuli are in {self.study.stimuli / 'report.html'}\n"
            f"The report is in {self.analysis.report}\n"
            f"To sit the experiment yourself (all 300 trials without --pilot):\n  {command}"
        )


def demo(study: PathLike = "data/demo", *, progress: ProgressCallback | None = None) -> Demo:
    """Build a study of synthetic heads, fill it with simulated subjects, and analyse it.

    Parameters
    ----------
    study
        The folder to make, or an earlier demo's.
    progress
        Is told of each step, and may raise `Cancelled`. The steps that are finished then stay.

    Returns
    -------
    Demo
        The `study`, and its `analysis` as `analyse` returns it.

    Examples
    --------
    >>> facespace.demo("demo").analysis.anova
    """
    folder = Study(study)
    folder.recover()
    if folder.manifest_file.exists() and not (folder.folder / LABELS).exists():
        raise FacespaceError(f"{study} is a study of other faces. Name a new folder for the demo.")
    with reporting_to(progress):
        with tempfile.TemporaryDirectory() as heads:
            report(f"1/4 Making {HEADS} synthetic heads")
            settings, _ = load(folder.settings_file)
            facespace.write_heads(heads, HEADS, settings.seed)
            # The labels come first, so that a demo that is stopped can be run again.
            with writing(folder.folder, "demo", is_study=True) as draft:
                draft.write(LABELS, Path(heads, "labels.csv").read_bytes())
            report("2/4 Building the stimuli")
            facespace.build(heads, study, aligned=True)
        report("3/4 Simulating subjects")
        facespace.simulate(study)
        report("4/4 Analysing")
        return Demo(folder, facespace.analyse(study))
