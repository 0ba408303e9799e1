"""Reconstruction error split by a label: the 1995 paper found women's faces easier."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def _mean_and_interval(errors: np.ndarray) -> dict[str, float]:
    mean, n = errors.mean(), len(errors)
    half = stdtrit(n - 1, 0.975) * errors.std(ddof=1) / np.sqrt(n) if n > 1 else np.nan
    return {"error": mean, "ci_low": mean - half, "ci_high": mean + half}


def _welch(a: np.ndarray, b: np.ndarray) -> float:
    from scipy.stats import ttest_ind

    return ttest_ind(a, b, equal_var=False).pvalue if min(len(a), len(b)) > 1 else np.nan


def compare_groups(
    column: str,
    groups: Mapping[str, np.ndarray],
    testing: Mapping[str, np.ndarray],
    levels: Sequence[int],
) -> pd.DataFrame:
    """Each group's mean of `testing` (faces, k), its interval, and Welch's p against the rest."""
    labelled = np.concatenate(list(groups.values()))
    return pd.DataFrame(
        {"label": column, "value": value, "n": len(own), "representation": name, "components": k}
        | _mean_and_interval(errors[own, k])
        | {"p": _welch(errors[own, k], errors[np.setdiff1d(labelled, own), k])}
        for value, own in groups.items()
        for name, errors in testing.items()
        for k in levels
    )


def group_lines(table: pd.DataFrame) -> list[str]:
    """The combined error at the top level, for the terminal."""
    level = table["components"].max()
    rows = table[(table["representation"] == "combined") & (table["components"] == level)]
    lines = [f"Combined error at {level} components by {table['label'][0]}, with 95% intervals"]
    for row in rows.itertuples():
        line = f"  {row.value:20}{row.n:5} faces{row.error:8.1%}"
        if not np.isnan(row.p):
            line += f"  [{row.ci_low:.1%}, {row.ci_high:.1%}]  p = {row.p:.2g} against the rest"
        lines.append(line)
    return lines
