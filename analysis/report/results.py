"""Everything that `analyse` finds, as one value."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from facespace.analysis.models import checks
from facespace.analysis.models import contrasts as comparisons
from facespace.analysis.models.anova import anova_table
from facespace.analysis.report.notation import (
    EFFECTS,
    MEASURES,
    amount,
    count,
    fixed,
    fraction,
    level_name,
    p_value,
)
from facespace.analysis.trials.cells import cell_means, descriptives, long_cell_means
from facespace.analysis.trials.exclusions import exclusion_lines
from facespace.analysis.trials.sources import Data

EXCLUSION_COLUMNS = ["unit", "subject", "reason", "trials", "detail"]


@dataclass(frozen=True, repr=False)
class Results:
    """An analysis. `tables` has a data frame for each CSV file of the report, by its stem."""

    data: Data
    means: dict[str, pd.DataFrame]  # a wide table for each measure
    tables: dict[str, pd.DataFrame]
    untested: list[str]  # why tests are missing
    report: Path

    @classmethod
    def of(cls, data: Data, report: Path) -> "Results":
        trials = data.analysed
        means = cell_means(trials)
        anova, untested = anova_table(means)
        subjects = checks.subject_table(data)
        tables = {
            "anova": anova,
            "descriptives": descriptives(means),
            "cell_means": long_cell_means(means),
            "key_contrast": comparisons.key_contrasts(means),
            "pairwise": comparisons.pairwise(means),
            "simple_effects": comparisons.simple_effects(means),
            "robustness": checks.robustness(trials, means),
            "assumptions": checks.assumptions(means, anova),
            "speed_accuracy": checks.speed_accuracy(means),
            "subjects": subjects,
            "counterbalancing": checks.counterbalancing(subjects, list(means["rt"])),
            "exclusions": pd.DataFrame(data.exclusions, columns=EXCLUSION_COLUMNS),
            "rt_by_stimulus": checks.stimulus_table(data),
        }
        return cls(data, means, tables, untested, report)

    @property
    def anova(self) -> pd.DataFrame:
        return self.tables["anova"]

    @property
    def kind(self) -> str:
        """real, simulated or pilot; empty for a table that does not say."""
        return self.data.kind

    @property
    def group_sizes(self) -> dict[str, int]:
        return self.tables["subjects"]["mode"].value_counts(sort=False).to_dict()

    @property
    def sample(self) -> str:
        """Which data were used, in one line."""
        sizes = self.group_sizes
        groups = ", ".join(f"{mode} {n}" for mode, n in sizes.items())
        return (
            count(sum(sizes.values()), f"{self.kind} subject".strip())
            + (f" ({groups})" if groups else "")
            + f", {count(len(self.data.analysed), 'trial')}, from {self.data.path.resolve().name}"
        )

    def __str__(self) -> str:
        lines = [f"{self.data.mark + ': ' if self.data.mark else ''}{self.sample}"]
        if left_out := exclusion_lines(self.data):
            lines += ["", "Left out:", *(f"  {line}" for line in left_out)]
        if notes := self.data.notes + self.untested:
            lines += ["", *(f"Note: {note}" for note in notes)]
        for measure, table in self.means.items():
            if table.empty:
                continue
            means = table.groupby(level="mode", sort=False).mean().rename(columns=level_name)
            means = means.rename_axis(index=None, columns=None).map(amount, measure=measure)
            title = f"{MEASURES[measure]} ({'ms' if measure == 'rt' else '%'})"
            lines += ["", title, *(f"  {line}" for line in means.to_string().splitlines())]
            for row in self.anova[self.anova["measure"] == measure].itertuples():
                test = f"F({row.df1}, {row.df2}) = {fixed(row.F)}"
                line = f"  {EFFECTS[row.effect]:<15} {test:<20} p {p_value(row.p):<7}"
                gg = "" if pd.isna(row.p_gg) else f"p(GG) {p_value(row.p_gg)}"
                lines.append(f"{line} {gg:<13} partial eta2 {fraction(row.partial_eta2)}")
        return "\n".join([*lines, "", f"Report: {self.report}"])

    __repr__ = __str__
