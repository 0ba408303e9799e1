"""Trials with their design and provenance, and an account of all that was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype

from facespace.study.design import Design
from facespace.study.folder import Study
from facespace.study.sessions import SessionInfo, has_real_sessions
from facespace.study.settings import AnalysisSettings
from facespace.wording import count

Unit = Literal["subject", "session", "trials", "rows"]


class Exclusion(NamedTuple):
    """A row of exclusions.csv.

    Its `unit` is a `subject`, a `session`, some of a subject's `trials`, or `rows` of a table that
    are no trials or were not asked for.
    """

    unit: Unit
    subject: str
    reason: str
    trials: int
    detail: str = ""


@dataclass
class Data:
    """What `load` found.

    `trials` has a row a trial, and these columns: `subject`, the design's factors, item and
    measures, `block` and `trial` (as text, empty if unknown), `status` (ok, practice, timeout,
    repeated or pause) and `excluded`, which is empty or the reason why the trial is not analysed.
    A study's trials also have the other columns of its logs, as text. Trials that may not even be
    exported, such as a withdrawn subject's, are not there.
    """

    path: Path
    kind: str  # real, simulated or pilot; empty for a table that does not say
    rules: AnalysisSettings
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    design: Design = field(default_factory=lambda: Design(None, (), ()))
    psychometric: str | None = None  # the factor along which to fit psychometric functions
    study: Study | None = None
    sessions: dict[str, SessionInfo] = field(default_factory=dict)  # by subject
    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def analysed(self) -> pd.DataFrame:
        return self.trials[self.trials["excluded"] == ""]

    @property
    def subjects_in_words(self) -> str:
        """How many are analysed, as in `24 simulated subjects`."""
        return count(self.analysed["subject"].nunique(), f"{self.kind} subject".strip())

    @property
    def pauses(self) -> int:
        """How many RTs were left out as pauses. Those trials still count for the other measures."""
        return int((self.analysed["status"] == "pause").sum())

    @property
    def mark(self) -> str:
        """What every figure and page must say about data that are not a real study's."""
        return f"{self.kind.upper()} DATA" if self.kind in ("simulated", "pilot") else ""

    @property
    def may_be_staircase(self) -> bool:
        """A study's design says so. A table with a psychometric function may come from one."""
        return bool(self.design.adaptive or (self.psychometric and not self.study))

    @property
    def chance(self) -> float | None:
        """The accuracy against which subjects are tested, or None if no such test makes sense.

        A staircase, for one, holds accuracy near its target, whatever the subject does.
        """
        if self.may_be_staircase or not self.has_measure("correct"):
            return None
        return self.design.chance

    @property
    def cell_factors(self) -> list[str]:
        """The within-subject factors whose every combination a subject should have."""
        uneven = self.design.adaptive.name if self.design.adaptive else self.psychometric
        return [factor.name for factor in self.design.within if factor.name != uneven]

    def has_measure(self, name: str) -> bool:
        """Whether a column such as `rt` has been read as numbers, be it analysed or not."""
        return name in self.trials and is_numeric_dtype(self.trials[name])

    def default_folder(self, name: str) -> Path:
        """Where output goes: inside the study, or beside the table or the folder of tables."""
        if self.study is None:
            path = self.path.resolve() if self.path.name in ("", "..") else self.path
            return path.with_name(f"{path.name if path.is_dir() else path.stem}_{name}")
        if self.mark and has_real_sessions(self.study):
            return self.path / f"{name}_{self.kind}"
        return self.path / name

    def record(self, unit: Unit, subject: str, reason: str, trials: int, detail: str = "") -> None:
        """Account for a left-out subject or session, or for some of a subject's trials."""
        self.exclusions.append(Exclusion(unit, subject, reason, trials, detail))

    def excluded(self, *units: Unit) -> list[Exclusion]:
        return [row for row in self.exclusions if row.unit in units]

    def exclude_trials(self, chosen: pd.Series, reason: str) -> None:
        """Leave out the trials where `chosen` is true, unless they are left out already."""
        chosen = chosen.reindex(self.trials.index, fill_value=False)
        chosen = chosen & (self.trials["excluded"] == "")
        for subject, trials in self.trials["subject"][chosen].value_counts(sort=False).items():
            self.record("trials", subject, reason, trials)
        self.trials.loc[chosen, "excluded"] = reason

    def exclude_subjects(self, details: Mapping[str, str], reason: str) -> None:
        """Leave out the subjects that are the keys of `details`."""
        if not details:
            return
        chosen = self.trials["subject"].isin(list(details)) & (self.trials["excluded"] == "")
        sizes = self.trials["subject"][chosen].value_counts()
        for subject, detail in details.items():
            self.record("subject", subject, reason, int(sizes.get(subject, 0)), detail)
        self.trials.loc[chosen, "excluded"] = reason

    def remaining_subjects(self) -> list[str]:
        """The subjects not yet left out, including those who have no trial."""
        gone = {row.subject for row in self.excluded("subject")}
        everyone = self.sessions or self.trials["subject"].unique()
        return [subject for subject in everyone if subject not in gone]
