"""Each cell's mean over subjects, and each subject's scores, as long tables."""

import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from facespace.analysis.models.findings import Finding
from facespace.analysis.models.scores import Scores
from facespace.analysis.models.significance import ALPHA
from facespace.study.design import Design, Factor


class Summary(NamedTuple):
    """One cell of one group. The intervals are 95% confidence intervals of the mean."""

    n: int
    mean: float
    sd: float
    ci_low: float
    ci_high: float
    within_ci_half: float


def half_width(rows: np.ndarray) -> np.ndarray:
    """Half the 95% confidence interval of each column's mean. NaN stands for no value."""
    n = np.count_nonzero(~np.isnan(rows), axis=0)
    with warnings.catch_warnings(action="ignore"):  # a column may have one value, or none
        return np.nanstd(rows, axis=0, ddof=1) / np.sqrt(n) * stdtrit(n - 1, 1 - ALPHA / 2)


def summarise(rows: np.ndarray) -> list[Summary]:
    """The summary of each column of one group's scores."""
    n = np.count_nonzero(~np.isnan(rows), axis=0)
    with warnings.catch_warnings(action="ignore"):
        mean, sd = np.nanmean(rows, axis=0), np.nanstd(rows, axis=0, ddof=1)
    half = half_width(rows)
    cells = zip(n, mean, sd, mean - half, mean + half, _within_half(rows), strict=True)
    return [Summary(*cell) for cell in cells]


def _within_half(rows: np.ndarray) -> np.ndarray:
    """The interval of Cousineau (2005), with Morey's (2008) correction, from complete rows."""
    cells = rows.shape[1]
    centred = rows - rows.mean(axis=1, keepdims=True)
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
            for cell, summary in zip(scores.cells, summarise(values), strict=True):
                levels = dict(zip(_names(scores), group + cell, strict=True))
                labels = [levels.get(factor.name) for factor in design.between + design.within]
                rows.append([finding.measure.name, *labels, *summary])
    factor_names = factor_columns(design.between + design.within, ["measure", *Summary._fields])
    return pd.DataFrame(rows, columns=["measure", *factor_names, *Summary._fields])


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
