"""The MODE x QUALITY mixed ANOVA, with type III sums of squares as in afex, JASP and SPSS."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from facespace.analysis.report.notation import EFFECTS, MEASURES, some

COLUMNS = [
    *("effect", "df1", "df2", "F", "p", "eps_gg", "p_gg"),
    *("partial_eta2", "generalized_eta2", "mauchly_w", "mauchly_p"),
]
ROUNDING = 1e-6  # a spread this small beside the values themselves is no variance


@contextmanager
def pingouin() -> Iterator[Any]:
    """The library, without its warnings about future pandas releases or the cases handled here."""
    with warnings.catch_warnings(action="ignore"):
        import pingouin

        yield pingouin


def varies(residuals: Any, values: Any) -> bool:
    """Whether `residuals` are more than the rounding error of `values`."""
    return bool(np.abs(np.asarray(residuals)).max() > ROUNDING * np.abs(np.asarray(values)).max())


def group_residuals(table: pd.DataFrame) -> pd.DataFrame:
    return table - table.groupby(level="mode").transform("mean")


def obstacle(table: pd.DataFrame) -> str:
    """Why the design of a wide table allows no test, or an empty string."""
    modes, complete = table.index.get_level_values("mode"), ~np.isnan(table.to_numpy(float)).any(1)
    sizes = {mode: complete[modes == mode].sum() for mode in modes.unique()}
    if not sizes:
        return "no subject has complete data"
    if len(sizes) == 1:
        return f"there is only one group, {some(sizes)}, and MODE needs two"
    if table.shape[1] == 1:
        return "there is only one component level, and QUALITY needs two"
    if small := [f"{mode} has {n}" for mode, n in sizes.items() if n < 2]:
        return f"there are too few subjects: each group needs two, and {some(small)}"
    return ""


def mixed_anova(table: pd.DataFrame) -> pd.DataFrame:
    """The effects that can be tested in a wide table: those whose error term is not zero."""
    if obstacle(table):
        return pd.DataFrame(columns=COLUMNS)
    table = table.dropna()
    residuals = group_residuals(table).to_numpy()
    between = residuals.mean(axis=1, keepdims=True)
    within = residuals - between
    testable = np.array([varies(between, table), *[varies(within, table)] * 2])
    if not testable.any():
        return pd.DataFrame(columns=COLUMNS)

    long = table.melt(ignore_index=False).reset_index()
    with pingouin() as pg:
        fit = pg.mixed_anova(long, "value", "components", "subject", "mode", correction=True)
    fit = fit.reindex(columns=["SS", "DF1", "DF2", "eps", "W_spher", "p_spher"]).astype(float)
    ss, df1, df2, eps, w, p_w = fit.to_numpy(copy=True).T
    ss = ss.clip(min=0)

    # pingouin's QUALITY row is type II. Type III weighs each group alike, whatever its size.
    groups = table.groupby(level="mode")
    profile = groups.mean().mean()
    ss[1] = ((profile - profile.mean()) ** 2).sum() * groups.ngroups**2 / (1 / groups.size()).sum()

    levels = table.shape[1]
    error = np.array([levels * (between**2).sum(), *[(within**2).sum()] * 2])
    if levels == 2:
        eps[:] = np.nan
    if np.linalg.matrix_rank(within, ROUNDING * np.abs(within).max()) < levels - 1:
        w[:] = p_w[:] = np.nan  # a singular covariance has no Mauchly test
    with np.errstate(all="ignore"):
        f = (ss / df1) / (error / df2)
        values = [
            *(list(EFFECTS), df1.astype(int), df2.astype(int), f, fdtrc(df1, df2, f), eps),
            *(fdtrc(df1 * eps, df2 * eps, f), ss / (ss + error), ss / (ss + error[:2].sum())),
            *(w, p_w),
        ]
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))[testable]


def anova_table(means: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
    """The ANOVA of each measure, and the explanation of whatever could not be tested."""
    if reason := obstacle(means["error_rate"]):
        empty = pd.DataFrame(columns=["measure", *COLUMNS])
        return empty, [f"No test is possible, because {reason}."]
    rows, notes = [], []
    for measure, table in means.items():
        fit = mixed_anova(table)
        rows += [{"measure": measure, **row} for row in fit.to_dict("records")]
        name = MEASURES[measure]
        if missing := [subject for _, subject in table.index[table.isna().any(axis=1)]]:
            notes.append(
                f"{name} is tested without subject {some(missing)}: a block has only timeouts."
            )
        if untested := [EFFECTS[e] for e in EFFECTS if e not in set(fit["effect"])]:
            reason = obstacle(table) or "it has no variance between the subjects of a group"
            notes.append(f"{name} has no test of {some(untested)}, because {reason}.")
    return pd.DataFrame(rows, columns=["measure", *COLUMNS]), notes


def corrected(row: Any) -> tuple[float, float, float]:
    """A row's df1, df2 and p, with the Greenhouse-Geisser correction wherever there is one."""
    if pd.isna(row["eps_gg"]):
        return row["df1"], row["df2"], row["p"]
    return row["df1"] * row["eps_gg"], row["df2"] * row["eps_gg"], row["p_gg"]


def repeated_test(scores: np.ndarray) -> dict[str, float]:
    """The corrected F test of one factor within units or, with three axes, of an interaction.

    `scores` has a unit on each row. With no error variance there is no test, and the result is
    empty. pingouin's `rm_anova` does not serve, as it divides by zero for two units.
    """
    effect = scores
    for axis in range(1, scores.ndim):
        effect = effect - effect.mean(axis, keepdims=True)
    effect = effect.reshape(len(scores), -1)
    residuals = effect - effect.mean(0)
    if not varies(residuals, scores):
        return {}
    products = residuals.T @ residuals
    error, df = np.trace(products), len(scores) - 1
    df1 = error**2 / (products**2).sum()  # the number of contrasts times Greenhouse and Geisser's ε
    f = len(scores) * (effect.mean(0) ** 2).sum() / error * df
    return {"df1": df1, "df2": df1 * df, "F": f, "p": fdtrc(df1, df1 * df, f)}
