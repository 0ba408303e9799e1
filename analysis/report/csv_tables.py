"""The tests of all measures as data frames, one for each CSV file of the report."""

from typing import Any

import numpy as np
import pandas as pd

from facespace.analysis.models import anova, contrasts
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.follow_up import Pair
from facespace.analysis.models.robustness import Robustness
from facespace.analysis.models.scores import OVERALL
from facespace.analysis.models.significance import holm

PAIR_LABELS = ["measure", "factor", "at", "a", "b"]
PAIRWISE_COLUMNS = [
    *PAIR_LABELS,
    *("difference", "se", "ci_low", "ci_high", "t", "df", "p", "p_holm"),
    *("d", "d_low", "d_high", "p_welch", "p_welch_holm"),
]
SIMPLE_COLUMNS = [
    *("measure", "factor", "at", "df1", "df2", "F", "p", "p_holm"),
    *("partial_eta2", "eta2_low", "eta2_high"),
]
CHANCE_COLUMNS = [
    *("measure", "factor", "at", "chance", "mean", "ci_low", "ci_high", "t", "df", "p", "p_holm"),
    *("d", "d_low", "d_high", "bf10"),
]
ROBUSTNESS_COLUMNS = [
    *("measure", "analysis", "effect", "n"),
    *("statistic", "value", "df1", "df2", "p", "holds"),
]


def anova_table(findings: list[Finding]) -> pd.DataFrame:
    rows = [
        [finding.measure.name, test.effect.name, *(getattr(test, name) for name in anova.COLUMNS)]
        for finding in findings
        for test in finding.tests
    ]
    return pd.DataFrame(rows, columns=["measure", "effect", *anova.COLUMNS])


def _pair_labels(finding: Finding, pair: Pair) -> dict[str, Any]:
    a, b = pair.factor.level_label(pair.a), pair.factor.level_label(pair.b)
    labels = [finding.measure.name, pair.factor.name, pair.at, a, b]
    return dict(zip(PAIR_LABELS, labels, strict=True))


def welch_holm(family: list[Pair]) -> list[float]:
    return holm([pair.contrast.p_welch for pair in family])


def pairwise_table(findings: list[Finding]) -> pd.DataFrame:
    rows = []
    for finding in findings:
        for family in finding.pair_families:
            for pair, p_welch_holm in zip(family, welch_holm(family), strict=True):
                row = _pair_labels(finding, pair) | pair.contrast.as_row()
                row |= {"p_holm": pair.p_holm, "p_welch": pair.contrast.p_welch}
                rows.append(row | {"p_welch_holm": p_welch_holm})
    return pd.DataFrame(rows, columns=PAIRWISE_COLUMNS)


def bayes_table(findings: list[Finding]) -> pd.DataFrame:
    """A row for each row of the pairwise table."""
    rows = [
        _pair_labels(finding, pair) | {"bf10": pair.bf10}
        for finding in findings
        for family in finding.pair_families
        for pair in family
    ]
    return pd.DataFrame(rows, columns=[*PAIR_LABELS, "bf10"])


def simple_effects_table(findings: list[Finding]) -> pd.DataFrame:
    rows = []
    for finding in findings:
        for simple in finding.simple_effects:
            at = finding.scores.level_name(simple.by, simple.level)
            row: list[Any] = [finding.measure.name, simple.effect.name, at]
            if test := simple.test:
                row += [*test.corrected_df, test.F, test.corrected_p, simple.p_holm]
                row += [test.partial_eta2, *contrasts.eta2_interval(test.F, *test.corrected_df)]
            rows.append(row + [np.nan] * (len(SIMPLE_COLUMNS) - len(row)))
    return pd.DataFrame(rows, columns=SIMPLE_COLUMNS)


def chance_table(findings: list[Finding]) -> pd.DataFrame:
    rows = []
    for finding in findings:
        for test in finding.against_chance:
            row: dict[str, Any] = {"measure": finding.measure.name, "factor": "", "at": OVERALL}
            if test.factor and test.level is not None:
                row["factor"] = test.factor.name
                row["at"] = finding.scores.level_name(test.factor, test.level)
            row |= test.contrast.as_row() | {"chance": test.chance, "mean": test.mean}
            row["ci_low"], row["ci_high"] = test.interval
            rows.append(row | {"p_holm": test.p_holm, "bf10": test.bf10})
    return pd.DataFrame(rows, columns=CHANCE_COLUMNS)


def robustness_table(checks: list[Robustness], *, follow_ups: bool = False) -> pd.DataFrame:
    """Each effect, or else each follow-up test of the text, under each analysis."""
    rows = []
    for check in checks:
        for analysis in [check.main, *check.others]:
            verdicts = analysis.follow_ups if follow_ups else analysis.effects
            for key, verdict in verdicts.items():
                name = check.main.verdicts[key].name
                labels = [check.finding.measure.name, analysis.name, name, analysis.n]
                test = [verdict.statistic, verdict.value, verdict.df1, verdict.df2, verdict.p]
                rows.append([*labels, *test, check.holds(key, verdict)])
    return pd.DataFrame(rows, columns=ROBUSTNESS_COLUMNS)
