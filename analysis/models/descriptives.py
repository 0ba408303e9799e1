"""Each cell's mean over subjects, and each subject's scores, as long tables."""

import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from facespace.analysis.models.findings import Finding
from facespace.analysis.models.significance import margin_of_mean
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
        return margin_of_mean(np.nanstd(rows, axis=0, ddof=1), n)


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
    """A row for each measure and cell. A factor that a measure is pooled over stays empty."""
    factors = design.between + design.within
    rows = []
    for finding in findings:
        scores = finding.scores
        names = [factor.name for factor in scores.factors]
        for group, values in scores.groups.items():
            for cell, summary in zip(scores.cells, summarise(values), strict=True):
                level_of = dict(zip(names, group + cell, strict=True))
                levels = [level_of.get(factor.name) for factor in factors]
                rows.append([finding.measure.name, *levels, *summary])
    columns = factor_columns(factors, taken=["measure", *Summary._fields])
    return pd.DataFrame(rows, columns=["measure", *columns, *Summary._fields])


def subject_scores(findings: list[Finding], design: Design) -> pd.DataFrame:
    """A row for each subject and cell, and a column for each measure."""
    between = [factor.name for factor in design.between]
    keys = [*between, "subject", *(factor.name for factor in design.within)]
    rows: dict[tuple[object, ...], dict[str, float]] = {}
    for finding in findings:
        scores = finding.scores.stacked()
        for labels, score in scores.items():
            label_of = dict(zip(scores.index.names, labels, strict=True))
            place = tuple(label_of.get(key) for key in keys)
            rows.setdefault(place, {})[finding.measure.name] = score
    measures = [finding.measure.name for finding in findings]
    table = pd.DataFrame(list(rows.values()), columns=measures)
    names = [f"{key}_level" if key in measures else key for key in keys]
    return pd.DataFrame(list(rows), columns=names).join(table)
