"""The key contrast: the worst correspondence-based reconstruction against the best of pixels."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from facespace.analysis.models.contrasts import Contrast
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.robustness import PlannedTest, Verdict
from facespace.analysis.models.scores import Scores
from facespace.analysis.models.significance import ALPHA, varies
from facespace.study.paper import level_name

MAIN_ANALYSIS = "the paper's"
KEY = "key contrast"
KEY_LEVEL = 5  # of BTH
KEY_COLUMNS = [
    *("measure", "a", "b", "mean_a", "mean_b", "difference", "ci_low", "ci_high", "t", "df", "p"),
    *("d", "d_low", "d_high", "ratio"),
]


def key_contrast_table(findings: list[Finding]) -> pd.DataFrame:
    rows = []
    for finding in findings:
        if not finding.scores.obstacle and (test := key_contrast(finding.scores.complete)):
            rows.append({"measure": finding.measure.name, **test})
    return pd.DataFrame(rows, columns=KEY_COLUMNS)


def key_contrast(scores: Scores) -> dict[str, Any]:
    """BTH at 5 components (or else its lowest level) against PIX at the top. Empty if untested.

    Subjects are compared by Welch's test, as slow cells also vary more. In the analysis by item,
    each face occurs in both cells, so the test is paired.
    """
    factors = {factor.name: factor for factor in scores.factors}
    if not {"mode", "components"} <= factors.keys():
        return {}
    mode, quality = factors["mode"], factors["components"]
    if not {"BTH", "PIX"} <= set(mode.levels):
        return {}
    low = KEY_LEVEL if KEY_LEVEL in quality.levels else quality.levels[0]
    cells = {"BTH": int(low), "PIX": int(quality.levels[-1])}
    a, b = (
        scores.at(mode, name).at(quality, level).table.to_numpy().ravel()
        for name, level in cells.items()
    )
    pooled = Contrast([a, b], np.array([1, -1]), np.abs([*a, *b]).max())
    is_paired = mode in scores.within
    if not pooled.is_tested or (is_paired and not varies(np.std(a - b), a)):
        return {}
    with warnings.catch_warnings(action="ignore"):  # one of the two cells may be constant
        test = stats.ttest_rel(a, b) if is_paired else stats.ttest_ind(a, b, equal_var=False)
    interval = test.confidence_interval(1 - ALPHA)
    return pooled.as_row() | {
        "a": f"BTH {level_name(cells['BTH'])}",
        "b": f"PIX {level_name(cells['PIX'])}",
        "mean_a": a.mean(),
        "mean_b": b.mean(),
        "ci_low": interval.low,
        "ci_high": interval.high,
        "t": test.statistic,
        "df": test.df,
        "p": test.pvalue,
        "ratio": a.mean() / b.mean() if b.mean() else np.nan,
    }


def key_test(finding: Finding) -> PlannedTest:
    """The key contrast, for any analysis of this measure that still has the same two cells."""

    def verdict(scores: Scores) -> Verdict | None:
        main, test = key_contrast(finding.scores.complete), key_contrast(scores)
        if not main or not test or (test["a"], test["b"]) != (main["a"], main["b"]):
            return None
        return Verdict(KEY, f"the {KEY}", "t", test["t"], np.nan, test["df"], test["p"])

    return verdict
