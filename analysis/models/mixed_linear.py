"""A linear mixed model, fitted with mixedlm, and its effects tested as lmerTest tests them.

mixedlm's own table tests single columns, not effects, so the tests are built here from the
coefficients and their covariance.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import satterthwaite_df
from scipy import linalg, stats

from facespace.analysis.models.mixed_fits import NOT_CONVERGED, Fit, FitError, Test, nonzero_terms
from facespace.progress import allow_cancelling

MAX_SD_RATIO = 1e3  # a random term this many times the residual SD leaves no noise to test against


def fit_linear(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray], effects: Sequence[slice]
) -> Fit:
    """Fit by REML, and test each effect with Satterthwaite's degrees of freedom."""
    centre, unit = values.mean(), values.std()
    standard = (values - centre) / unit
    full = _lmer(standard, fixed, groups)
    kept = nonzero_terms(full.theta)
    if full.theta.max() > MAX_SD_RATIO:
        raise FitError("subjects, items and conditions leave no variation between trials")

    # Turn each effect's columns so that its coefficients are uncorrelated. Its F is then the mean
    # of their squared t values, and its degrees of freedom follow from theirs.
    covariance = full.vcov()
    turns = [np.linalg.eigh(covariance[effect, effect]).eigenvectors for effect in effects]
    turned = fixed @ linalg.block_diag(*turns)
    fit = _lmer(standard, turned, [groups[index] for index in kept], start=full.theta[kept])
    variances = np.diag(fit.vcov())
    squared_t = fit.beta**2 / variances
    coefficient_dfs = satterthwaite_df(fit).df

    tests = []
    for effect in effects:
        df1 = effect.stop - effect.start
        df2 = _pooled_df(coefficient_dfs[effect])
        f_value = squared_t[effect].mean()
        tests.append(Test(df1, df2, f_value, stats.f.sf(f_value, df1, df2)))
    sds = np.zeros(len(groups))
    sds[kept] = fit.theta * fit.sigma * unit
    intercept = centre + full.beta[0] * unit
    return Fit(tests, sds, fit.sigma * unit, intercept, np.sqrt(variances[0]) * unit)


def _lmer(
    values: np.ndarray,
    fixed: np.ndarray,
    groups: Sequence[np.ndarray],
    start: np.ndarray | None = None,
) -> Any:
    allow_cancelling()
    predictors = {f"x{index}": column for index, column in enumerate(fixed.T)}
    groupings = {f"g{index}": group for index, group in enumerate(groups)}
    table = pd.DataFrame({"y": values, **predictors, **groupings})
    terms = ["0", *predictors, *(f"(1|{name})" for name in groupings)]
    formula = f"y ~ {' + '.join(terms)}"
    with warnings.catch_warnings(action="ignore"):  # what they warn of is checked, and worded, here
        try:
            fit = mixedlm.lmer(formula, table, start=start)
        except RuntimeError:
            raise FitError(NOT_CONVERGED) from None
    if not fit.converged:
        raise FitError(NOT_CONVERGED)
    return fit


def _pooled_df(dfs: np.ndarray) -> float:
    """The denominator df of the F that has the same mean as these squared t values' mean."""
    if np.allclose(dfs, dfs[0]):
        return float(dfs[0])
    if dfs.min() <= 2:  # a squared t then has no mean
        return 2.0
    expected_sum = np.sum(dfs / (dfs - 2))
    return float(2 * expected_sum / (expected_sum - len(dfs)))
