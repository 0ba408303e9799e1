"""Jobs that span the three areas."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import facespace
from facespace.errors import FacespaceError
from facespace.files.text import PathLike, write_atomic
from facespace.study.folder import Study
from facespace.study.settings import load

HEADS = 100
LABELS = "synthetic_heads.csv"  # also marks a study as the demo's


@dataclass(frozen=True)
class Demo:
    study: Study
    analysis: Any

    def __str__(self) -> str:
        quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        script = Path(sys.argv[0])  # the way that this user starts facespace
        program = (
            [str(script)] if script.stem == "facespace" else [sys.executable, "-m", "facespace"]
        )
        command = quote([*program, "run", str(self.study.folder), "--subject", "me", "--pilot"])
        return (
            f"{self.analysis}\n\n"
            "These are simulated subjects, who looked at synthetic heads.\n"
            f"The stimuli are in {self.study.stimuli / 'report.html'}\n"
            f"The report is in {self.analysis.report}\n"
            f"To sit the experiment yourself (all 300 trials without --pilot):\n  {command}"
        )


def demo(
    study: PathLike = "data/demo", *, progress: Callable[[str], None] = lambda _: None
) -> Demo:
    """Build a study of synthetic heads, fill it with simulated subjects, and analyse it."""
    folder = Study(study)
    if folder.manifest_file.exists() and not (folder.folder / LABELS).exists():
        raise FacespaceError(f"{study} is a study of other faces. Name a new folder for the demo.")
    with tempfile.TemporaryDirectory() as heads:
        progress(f"1/4 Making {HEADS} synthetic heads")
        facespace.write_heads(heads, HEADS, load(folder.settings_file)[0].seed)
        progress("2/4 Building the stimuli")
        facespace.build(heads, study, aligned=True)
        write_atomic(folder.folder / LABELS, Path(heads, "labels.csv").read_bytes())
    progress("3/4 Simulating subjects")
    facespace.simulate(study)
    progress("4/4 Analysing\n")
    return Demo(folder, facespace.analyse(study))
