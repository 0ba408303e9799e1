"""Trials to cell means, the unit of every test.

A *wide* table has a row for each (mode, subject) and a column for each component level.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from facespace.analysis.report.notation import ALPHA, MEASURES
from facespace.study.paper import MODES


def mode_order(modes: "pd.Series | pd.Index") -> list[str]:
    """The paper's modes in its order, then any others."""
    found = set(modes.unique())
    return [mode for mode in MODES if mode in found] + sorted(found - set(MODES))


def scores(trials: pd.DataFrame, measure: str) -> pd.Series:
    """Each trial's value of a measure. A timeout is an error, and has no RT."""
    return trials["rt"] if measure == "rt" else 1.0 - trials["correct"].astype(float)


def wide(
    trials: pd.DataFrame, values: pd.Series, summary: str = "mean", unit: str = "subject"
) -> pd.DataFrame:
    """The summary of `values` in each cell; NaN where a cell has none."""
    keys = [trials["mode"], trials[unit], trials["components"].astype(int)]
    table = values.groupby(keys).agg(summary).unstack()
    return table.loc[mode_order(trials["mode"])] if len(table) else table


def cell_means(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A wide table for each measure."""
    return {measure: wide(trials, scores(trials, measure)) for measure in MEASURES}


def by_mode(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each group, in order."""
    return dict(iter(table.groupby(level="mode", sort=False)))


def half_width(table: pd.DataFrame) -> pd.Series:
    """Half the 95% confidence interval of each column's mean."""
    n = table.count().astype(float)
    return table.std() / np.sqrt(n) * stdtrit(n - 1, 1 - ALPHA / 2)


def descriptives(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each cell's mean over subjects, with its between- and within-subject intervals."""
    rows = []
    for measure, table in means.items():
        for mode, group in by_mode(table).items():
            k = group.shape[1]
            # Cousineau (2005), with Morey's (2008) correction
            centred = group.dropna().pipe(lambda g: g.sub(g.mean(axis=1), axis=0))
            within = half_width(centred) * (np.sqrt(k / (k - 1)) if k > 1 else np.nan)
            mean, half = group.mean(), half_width(group)
            summary = {"n": group.count(), "mean": mean, "sd": group.std()}
            summary |= {"ci_low": mean - half, "ci_high": mean + half, "within_ci_half": within}
            rows += [
                {"measure": measure, "mode": mode, "components": level, **values}
                for level, values in pd.DataFrame(summary).to_dict("index").items()
            ]
    columns = "measure mode components n mean sd ci_low ci_high within_ci_half"
    return pd.DataFrame(rows, columns=columns.split())


def long_cell_means(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each subject and level."""
    if means["rt"].empty:
        return pd.DataFrame(columns=["mode", "subject", "components", *means])
    return pd.DataFrame({m: t.stack(future_stack=True) for m, t in means.items()}).reset_index()
