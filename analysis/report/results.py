"""Everything that `analyse` finds, as one value."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from facespace.analysis.models import data_quality, descriptives
from facespace.analysis.models.assumptions import assumptions, speed_accuracy
from facespace.analysis.models.findings import Finding, untested
from facespace.analysis.models.measured import Measured, measure
from facespace.analysis.models.mixed import MixedModels, mixed_models
from facespace.analysis.models.ratings import Ratings, face_ratings
from facespace.analysis.models.robustness import Robustness, check_robustness
from facespace.analysis.report import csv_tables
from facespace.analysis.report.paper.key_contrast import MAIN_ANALYSIS, key_contrast_table, key_test
from facespace.analysis.report.paper.rt_by_stimulus import rt_by_stimulus
from facespace.analysis.trials.data import Data, Exclusion
from facespace.study.design import Design
from facespace.study.paper import PAPER
from facespace.wording import count

MAX_GROUPS_NAMED = 12


@dataclass(frozen=True, repr=False)
class Results:
    """An analysis. Printing it gives a short account.

    Attributes
    ----------
    anova : pandas.DataFrame
        The rows of anova.csv.
    tables : dict of pandas.DataFrame
        Each CSV file of the report, by its stem.
    report : pathlib.Path
        The report's index.html.
    data : Data
        The trials, their Design, and an account of all that was left out.
    untested : list of str
        Why tests are missing.
    """

    data: Data
    report: Path
    measured: Measured
    mixed: MixedModels | None = None
    file_notes: list[str] = field(default_factory=list)  # on files that were moved aside

    @classmethod
    def of(cls, data: Data, report: Path, *, mixed: bool = False) -> "Results":
        models = None
        if mixed and not data.analysed.empty:
            models = mixed_models(data.analysed, _worth_a_mixed_model(data.design))
        return cls(data, report, measure(data), models)

    @property
    def kind(self) -> str:
        """real, simulated or pilot; empty for a table that does not say."""
        return self.data.kind

    @property
    def is_paper(self) -> bool:
        return self.data.design.name == PAPER

    @property
    def findings(self) -> list[Finding]:
        return self.measured.findings

    @property
    def main_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.measure.is_main]

    def finding(self, name: str) -> Finding:
        return next(finding for finding in self.findings if finding.measure.name == name)

    @property
    def means(self) -> dict[str, pd.DataFrame]:
        """Each measure's wide table, with a row a subject and a column a cell."""
        return {finding.measure.name: finding.scores.table for finding in self.findings}

    @cached_property
    def untested(self) -> list[str]:
        return untested(self.findings)

    @cached_property
    def at_chance(self) -> data_quality.AtChance:
        return data_quality.find_at_chance(self.data)

    @cached_property
    def ratings(self) -> Ratings | None:
        """Each face's mean and the raters' agreement, if the data are ratings of named faces."""
        trials, design = self.data.analysed, self.data.design
        rated = [finding.measure.name for finding in self.findings if finding.measure.is_rating]
        if rated and (design.item or design.task):
            return face_ratings(trials, design, rated[0])
        return None

    @cached_property
    def robustness(self) -> list[Robustness]:
        check = partial(check_robustness, data=self.data, at_chance=self.at_chance)
        if not self.is_paper:
            return [check(finding) for finding in self.findings]
        return [
            check(finding, main_name=MAIN_ANALYSIS, planned=key_test(finding))
            for finding in self.findings
        ]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        data, findings = self.data, self.findings
        scores = {finding.measure.name: finding.scores for finding in findings}
        found = {
            "anova": csv_tables.anova_table(findings),
            "descriptives": descriptives.descriptives(findings, data.design),
            "cell_means": descriptives.subject_scores(findings, data.design),
            "pairwise": csv_tables.pairwise_table(findings),
            "bayes_factors": csv_tables.bayes_table(findings),
            "simple_effects": csv_tables.simple_effects_table(findings),
            "robustness": csv_tables.robustness_table(self.robustness),
            "robustness_follow_up": csv_tables.robustness_table(self.robustness, follow_ups=True),
            "assumptions": assumptions(findings),
            "speed_accuracy": speed_accuracy(scores.get("rt"), scores.get("error_rate")),
            "subjects": data_quality.subject_table(data),
            "counterbalancing": data_quality.counterbalancing(data),
            "exclusions": pd.DataFrame(data.exclusions, columns=Exclusion._fields),
        }
        if any(finding.against_chance for finding in findings):
            found["against_chance"] = csv_tables.chance_table(findings)
        if self.mixed:
            found["mixed"] = self.mixed.table
        if self.measured.psychometric:
            found["psychometric"] = self.measured.psychometric.table
        if self.measured.detection and not self.measured.detection.problem:
            found["detection"] = self.measured.detection.table
        if self.ratings:
            found |= {"ratings": self.ratings.faces, "agreement": self.ratings.agreement}
        if self.is_paper:
            found["key_contrast"] = key_contrast_table(findings)
            found["rt_by_stimulus"] = rt_by_stimulus(data)
        return found

    @property
    def anova(self) -> pd.DataFrame:
        return self.tables["anova"]

    @cached_property
    def group_of(self) -> dict[str, str]:
        """The name of each analysed subject's group. It is empty if there are no groups."""
        between = self.data.design.between
        return {
            subject: ", ".join(
                f.level_label(level) for f, level in zip(between, group, strict=True)
            )
            for subject, group in data_quality.subject_groups(self.data).items()
        }

    @property
    def group_sizes(self) -> dict[str, int]:
        return dict(Counter(self.group_of.values()))

    @property
    def sample(self) -> str:
        """Which data were used, in one line."""
        subjects = self.data.subjects_in_words
        between, sizes = self.data.design.between, self.group_sizes
        if between and 0 < len(sizes) <= MAX_GROUPS_NAMED:
            is_plain = len(between) == 1 and not between[0].is_numeric
            groups = [f"{name} {n}" if is_plain else f"{name}: {n}" for name, n in sizes.items()]
            subjects += f" ({(', ' if is_plain else '; ').join(groups)})"
        trials = count(len(self.data.analysed), "trial")
        return f"{subjects}, {trials}, from {self.data.path.resolve().name}"

    def __str__(self) -> str:
        from facespace.analysis.report.console import console_text  # it imports this module

        return console_text(self)

    __repr__ = __str__


def _worth_a_mixed_model(design: Design) -> Design:
    """With no factor, an RT has nothing to test. It stays only if it is all there is."""
    others = tuple(name for name in design.measures if name != "rt")
    return replace(design, measures=others) if others and not design.factors else design
