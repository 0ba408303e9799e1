"""Checks of what the ANOVA assumes, and of a trade-off between speed and accuracy."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from facespace.analysis.models.contrasts import two_sided_p
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.scores import OVERALL, Scores
from facespace.analysis.models.significance import ALPHA, varies

CONDITIONS = "conditions"
FEWEST_SUBJECTS = 3  # two lie equally far from their mean, whatever the data


def assumptions(findings: list[Finding]) -> pd.DataFrame:
    """Normal residuals and equal group variances in each cell, and sphericity."""
    rows = []
    for finding in findings:
        if finding.tests or (finding.against_chance and not finding.scores.obstacle):
            checks = _cell_checks(finding.scores.complete) + _sphericity(finding)
            rows += [(finding.measure.name, *check) for check in checks]
    table = pd.DataFrame(rows, columns=["measure", "assumption", "test", "at", "statistic", "p"])
    return table.assign(violated=table["p"] < ALPHA)


def _cell_checks(scores: Scores) -> list[tuple[Any, ...]]:
    groups, values = list(scores.groups.values()), scores.table.to_numpy(float)
    if max(len(rows) for rows in groups) < FEWEST_SUBJECTS:
        return []
    checks = []
    for column, cell in enumerate(scores.cells):
        residuals, at = scores.residuals[:, column], scores.cell_name(scores.within, cell)
        if not varies(residuals, values):
            continue
        with warnings.catch_warnings(action="ignore"):  # it is approximate above 5,000 subjects
            checks.append(("normality", "Shapiro-Wilk", at, *stats.shapiro(residuals)))
        samples = [rows[:, column] for rows in groups]
        spreads = [np.abs(sample - np.median(sample)).std() for sample in samples]
        if len(samples) > 1 and varies(spreads, values):
            checks.append(("equal variances", "Brown-Forsythe", at, *stats.levene(*samples)))
    return checks


def _sphericity(finding: Finding) -> list[tuple[Any, ...]]:
    """One test for each effect of within-subject factors. Interactions with groups share it."""
    within = finding.scores.within
    checks = []
    for test in finding.tests:
        if all(factor in within for factor in test.effect.factors) and not np.isnan(test.mauchly_w):
            at = test.effect.label if len(within) > 1 else OVERALL
            checks.append(("sphericity", "Mauchly", at, test.mauchly_w, test.mauchly_p))
    return checks


def speed_accuracy(rt: Scores | None, errors: Scores | None) -> pd.DataFrame:
    """Correlations of RT with error rate. A trade-off makes them negative: slower, fewer errors."""
    rows = []
    if rt and errors and not rt.obstacle:
        rt = rt.complete
        errors = Scores(errors.table.loc[rt.table.index], errors.between, errors.within)
        groups, subjects = len(rt.groups), len(rt.table)
        cell_means = [(s.group_means - s.group_means.mean()).ravel() for s in (rt, errors)]
        subject_means = [s.residuals.mean(axis=1) for s in (rt, errors)]
        across_subjects = "subjects within groups" if groups > 1 else "subjects"
        for across, (x, y), df in (
            (CONDITIONS, cell_means, rt.group_means.size - 2),
            (across_subjects, subject_means, subjects - groups - 1),
        ):
            if df > 0 and varies(x, rt.table) and varies(y, errors.table):
                r, p = _correlation(x, y, df)
                rows.append((across, r, df, p, r < 0 and p < ALPHA))
    return pd.DataFrame(rows, columns=["across", "r", "df", "p", "trade_off"])


def _correlation(x: np.ndarray, y: np.ndarray, df: int) -> tuple[float, float]:
    """Pearson's r, and its p with the degrees of freedom that removing group means has left."""
    r = np.corrcoef(x, y)[0, 1]
    with np.errstate(divide="ignore"):  # a perfect correlation has an infinite t
        return r, two_sided_p(r * np.sqrt(df / (1 - r**2)), df)
