"""Follow-up tests: pairwise comparisons, simple effects and the paper's key contrast."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from facespace.analysis.models.anova import (
    group_residuals,
    obstacle,
    pingouin,
    repeated_test,
    varies,
)
from facespace.analysis.report.notation import ALPHA, level_name
from facespace.analysis.trials.cells import by_mode

TAILS = np.array([1 - ALPHA / 2, ALPHA / 2])
# scipy's noncentral distributions take minutes far beyond these two.
HUGE_T = 500
NEARLY_ONE = 0.9999
PAIRWISE_COLUMNS = [
    *("measure", "factor", "at", "a", "b", "difference", "se", "ci_low", "ci_high", "t", "df"),
    *("p", "p_holm", "d", "d_low", "d_high", "p_welch", "p_welch_holm"),
]
SIMPLE_COLUMNS = [
    *("measure", "factor", "at", "df1", "df2", "F", "p", "p_holm"),
    *("partial_eta2", "eta2_low", "eta2_high"),
]
KEY_COLUMNS = [
    *("measure", "a", "b", "mean_a", "mean_b", "difference", "ci_low", "ci_high", "t", "df", "p"),
    *("d", "d_low", "d_high", "ratio"),
]


@dataclass(frozen=True)
class Groups:
    """One score a subject, in groups, to be compared by weights on the group means."""

    scores: list[np.ndarray]

    def contrast(self, weights: np.ndarray, scale: float) -> dict[str, float]:
        """The t test with error pooled over all groups, as in emmeans, and Welch's p beside it.

        `d` is the difference over the pooled SD of the scores; its interval is from the
        noncentral t. Scores with no variance beside `scale` get the difference alone.
        """
        n = np.array([len(group) for group in self.scores])
        difference = float(weights @ [group.mean() for group in self.scores])
        variances = np.array([group.var(ddof=1) for group in self.scores])
        # Groups that are not compared cannot vouch for groups with no variance of their own.
        if not varies(np.sqrt(variances[weights != 0]), scale):
            return {"difference": difference}
        df = int((n - 1).sum())
        sd = np.sqrt((n - 1) @ variances / df)
        spread = np.sqrt((weights**2 / n).sum())
        t = difference / (sd * spread)
        half = special.stdtrit(df, TAILS[0]) * sd * spread
        d_low, d_high = _noncentrality(t, df) * spread
        parts = weights**2 * variances / n
        df_welch = parts.sum() ** 2 / (parts**2 / (n - 1)).sum()
        return {
            **{"difference": difference, "se": sd * spread, "t": t, "df": df},
            **{"ci_low": difference - half, "ci_high": difference + half, "p": _two_sided(t, df)},
            **{"d": difference / sd, "d_low": d_low, "d_high": d_high},
            "p_welch": _two_sided(difference / np.sqrt(parts.sum()), df_welch),
        }


def _noncentrality(t: float, df: int) -> np.ndarray:
    """The confidence limits of a t statistic's noncentrality."""
    if abs(t) < HUGE_T:
        return special.nctdtrinc(df, TAILS, t)
    return np.sort(t * np.sqrt(special.chdtri(df, TAILS) / df))  # only the SD is still uncertain


def _two_sided(t: float, df: float) -> float:
    return 2 * special.stdtr(df, -abs(t))


def _testable(means: dict[str, pd.DataFrame]) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((measure, table.dropna()) for measure, table in means.items() if not obstacle(table))


def _holm(table: pd.DataFrame, family: list[Any], column: str) -> pd.Series:
    with pingouin() as pg:
        p = table[column].astype(float).dropna()
        adjusted = p.groupby(family).transform(lambda p: pg.multicomp(p, method="holm")[1])
    return adjusted.reindex(table.index)


def pairwise(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Every pair of modes and of levels, overall and at each value of the other factor.

    Holm's correction runs over the pairs of one measure, factor and `at`.
    """
    rows = [
        {"measure": measure, **row} for measure, table in _testable(means) for row in _pairs(table)
    ]
    table = pd.DataFrame(rows, columns=PAIRWISE_COLUMNS)
    family = [table["measure"], table["factor"], table["at"]]
    return table.assign(
        p_holm=_holm(table, family, "p"), p_welch_holm=_holm(table, family, "p_welch")
    )


def _pairs(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    groups = {mode: group.to_numpy() for mode, group in by_mode(table).items()}
    names = [level_name(level) for level in table]
    # Each factor's values as weights, with "all" for their unweighted mean.
    modes, levels = (
        {"all": np.full(len(values), 1 / len(values))}
        | dict(zip(values, np.eye(len(values)), strict=True))
        for values in (list(groups), names)
    )
    scale = table.abs().to_numpy().max()

    def test(over_modes: np.ndarray, over_levels: np.ndarray) -> dict[str, float]:
        return Groups([group @ over_levels for group in groups.values()]).contrast(
            over_modes, scale
        )

    for at, weights in levels.items():
        for a, b in combinations(groups, 2):
            yield {"factor": "mode", "at": at, "a": a, "b": b} | test(modes[a] - modes[b], weights)
    for at, weights in modes.items():
        for b, a in combinations(names, 2):
            pair = {"factor": "components", "at": at, "a": a, "b": b}
            yield pair | test(weights, levels[a] - levels[b])


def simple_effects(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """MODE at each level and QUALITY in each mode, each with its own error term."""
    rows: list[dict[str, Any]] = []
    for measure, table in _testable(means):
        for level, residuals in group_residuals(table).items():
            rows.append({"measure": measure, "factor": "mode", "at": level_name(level)})
            if varies(residuals, table):
                with pingouin() as pg:
                    fit = pg.anova(table[level].rename("y").reset_index(), "y", "mode").iloc[0]
                rows[-1] |= _f_test(fit["F"], fit["ddof1"], fit["ddof2"], fit["p_unc"])
        for mode, group in by_mode(table).items():
            rows.append({"measure": measure, "factor": "components", "at": mode})
            if test := repeated_test(group.to_numpy()):
                rows[-1] |= _f_test(test["F"], test["df1"], test["df2"], test["p"])
    result = pd.DataFrame(rows, columns=SIMPLE_COLUMNS)
    return result.assign(p_holm=_holm(result, [result["measure"], result["factor"]], "p"))


def _f_test(f: float, df1: float, df2: float, p: float) -> dict[str, float]:
    """An F test with partial eta squared, whose interval is from the noncentral F."""

    def excess(eta2: float, tail: float) -> float:
        noncentrality = eta2 / (1 - eta2) * (df1 + df2 + 1)
        return np.nan_to_num(special.ncfdtr(df1, df2, noncentrality, f)) - tail  # NaN: underflow

    def limit(tail: float) -> float:  # scipy's own inverse stops at a noncentrality of 10,000
        if excess(0, tail) <= 0 or excess(NEARLY_ONE, tail) >= 0:
            return float(excess(0, tail) > 0)
        return optimize.brentq(excess, 0, NEARLY_ONE, args=(tail,))

    low, high = map(limit, TAILS)
    size = {"partial_eta2": f * df1 / (f * df1 + df2), "eta2_low": low, "eta2_high": high}
    return {"df1": df1, "df2": df2, "F": f, "p": p, **size}


def key_cells(table: pd.DataFrame) -> dict[str, pd.Series]:
    """BTH at 5 components (or else its lowest level) and PIX at the top, if there are both."""
    groups = by_mode(table)
    if "BTH" not in groups or "PIX" not in groups:
        return {}
    cells = {"BTH": 5 if 5 in table else min(table), "PIX": max(table)}
    return {f"{mode} {level_name(k)}": groups[mode][k].dropna() for mode, k in cells.items()}


def key_contrast(table: pd.DataFrame, paired: bool = False) -> dict[str, Any]:
    """The worst BTH against the best PIX, by Welch's test, as slow cells also vary more.

    The result is empty where there is no test. `paired` is for faces, which occur in both cells.
    """
    cells = key_cells(table)
    if not cells or min(map(len, cells.values())) < 2:
        return {}
    a, b = (cell.to_numpy() for cell in cells.values())
    pooled = Groups([a, b]).contrast(np.array([1, -1]), np.abs([*a, *b]).max())
    if "t" not in pooled or (paired and not varies(np.std(a - b), a)):
        return {}
    with pingouin():  # scipy warns of lost precision when one cell is constant
        test = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    low, high = test.confidence_interval(1 - ALPHA)
    result = pooled | dict(zip("ab", cells, strict=True)) | {"mean_a": a.mean(), "mean_b": b.mean()}
    result |= {"t": test.statistic, "df": test.df, "p": test.pvalue, "ci_low": low, "ci_high": high}
    return result | {"ratio": a.mean() / b.mean() if b.mean() else np.nan}


def key_contrasts(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    tests = {measure: key_contrast(table) for measure, table in _testable(means)}
    return pd.DataFrame([{"measure": m, **t} for m, t in tests.items() if t], columns=KEY_COLUMNS)
