"""Each cell's mean over subjects, and each subject's scores, as long tables."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from facespace.analysis.models.findings import Finding
from facespace.analysis.models.scores import Scores
from facespace.analysis.models.significance import ALPHA
from facespace.study.design import Design, Factor

SUMMARY_COLUMNS = ["n", "mean", "sd", "ci_low", "ci_high", "within_ci_half"]


def half_width(table: pd.DataFrame) -> pd.Series:
    """Half the 95% confidence interval of each column's mean."""
    n = table.count().astype(float)
    return table.std() / np.sqrt(n) * stdtrit(n - 1, 1 - ALPHA / 2)


def summarise(rows: np.ndarray) -> pd.DataFrame:
    """The `SUMMARY_COLUMNS` of each cell of one group."""
    group = pd.DataFrame(rows)
    mean, half = group.mean(), half_width(group)
    summary = [group.count(), mean, group.std(), mean - half, mean + half, _within_half(group)]
    return pd.DataFrame(dict(zip(SUMMARY_COLUMNS, summary, strict=True)))


def _within_half(group: pd.DataFrame) -> pd.Series:
    """The interval of Cousineau (2005), with Morey's (2008) correction."""
    cells = group.shape[1]
    complete = group.dropna()
    centred = complete.sub(complete.mean(axis="columns"), axis="index")
    correction = np.sqrt(cells / (cells - 1)) if cells > 1 else np.nan
    return half_width(centred) * correction


def factor_columns(factors: Sequence[Factor], taken: Collection[str]) -> list[str]:
    """The factors' names as columns. One that the table needs itself gets `_level` added."""
    return [f"{f.name}_level" if f.name in taken else f.name for f in factors]


def descriptives(findings: list[Finding], design: Design) -> pd.DataFrame:
    """A row for each measure and cell. A factor that a measure is fitted along stays empty."""
    rows = []
    for finding in findings:
        scores = finding.scores
        for group, values in scores.groups.items():
            summaries = summarise(values).itertuples(index=False)
            for cell, summary in zip(scores.cells, summaries, strict=True):
                levels = dict(zip(_names(scores), group + cell, strict=True))
                labels = [levels.get(factor.name) for factor in design.between + design.within]
                rows.append([finding.measure.name, *labels, *summary])
    factor_names = factor_columns(design.between + design.within, ["measure", *SUMMARY_COLUMNS])
    return pd.DataFrame(rows, columns=["measure", *factor_names, *SUMMARY_COLUMNS])


def subject_scores(findings: list[Finding], design: Design) -> pd.DataFrame:
    """A row for each subject and cell, and a column for each measure."""
    between = [factor.name for factor in design.between]
    keys = [*between, "subject", *(factor.name for factor in design.within)]
    rows: dict[tuple[object, ...], dict[str, float]] = {}
    for finding in findings:
        scores = finding.scores
        subjects = scores.table.index.get_level_values("subject")
        for group, subject, values in zip(
            scores.row_groups, subjects, scores.table.to_numpy(), strict=True
        ):
            for cell, value in zip(scores.cells, values, strict=True):
                levels = dict(zip(_names(scores), group + cell, strict=True), subject=subject)
                row = rows.setdefault(tuple(levels.get(key) for key in keys), {})
                row[finding.measure.name] = value
    measures = [finding.measure.name for finding in findings]
    records = [[*key, *(row.get(name) for name in measures)] for key, row in rows.items()]
    return pd.DataFrame(records, columns=keys + measures)


def _names(scores: Scores) -> list[str]:
    return [factor.name for factor in scores.factors]
