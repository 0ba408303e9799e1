"""Fitting one mixed model with mixedlm, and testing its effects as lmerTest and car do.

mixedlm's own tables test single columns, not effects, so the tests are built here from the
coefficients and their covariance. This module takes arrays, and is imported only when needed.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.estimation.joint_glmm import JointGLMMObjective
from mixedlm.families import Binomial
from mixedlm.formula.parser import parse_formula
from mixedlm.inference.ddf import satterthwaite_df
from mixedlm.matrices.design import build_model_matrices
from scipy import linalg, optimize, sparse, special, stats
from scipy.sparse.linalg import splu
from statsmodels.tools.numdiff import approx_hess1

from facespace.progress import allow_cancelling

ZERO_SD = 1e-3  # in residual SDs or logits: a variance a million times smaller than the noise
MAX_SD_RATIO = 1e3  # a random term this many times the residual SD leaves no noise to test against
MAX_LOGIT_SD = 10.0  # at this SD nearly every subject or item always gives the same answer
START_LOGIT_SD = 0.25  # typical of accuracy; the optimum does not depend on it
GRADIENT_STEP = 1e-5  # these three are in approximate standard errors
HESSIAN_STEP = 1e-2
GRADIENT_TOLERANCE = 2e-3
MAX_ITERATIONS = 200  # fits take 10 to 40
MODE_TOLERANCE = 1e-9  # of the random intercepts, so that the deviance can be differentiated

NOT_CONVERGED = "the fit did not converge"
NO_VARIANCE = "the fit was singular, with every random term estimated at zero"


class FitError(Exception):
    """A model has no tests. The message is a clause that says why."""


@dataclass(frozen=True)
class Test:
    """An F test, or a Wald chi-square test, which has no `df2`."""

    df1: int
    df2: float
    statistic: float
    p: float


@dataclass(frozen=True)
class Fit:
    """A test for each effect, an SD for each random term, and the intercept with its error."""

    tests: list[Test]
    sds: np.ndarray
    residual_sd: float
    intercept: float
    intercept_se: float


def fit_linear(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray], effects: Sequence[slice]
) -> Fit:
    """Fit by REML, and test each effect with Satterthwaite's degrees of freedom."""
    centre, unit = values.mean(), values.std()
    standard = (values - centre) / unit
    full = _lmer(standard, fixed, groups)
    kept = _nonzero(full.theta)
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
    formula, table = _formula_and_table(values, fixed, groups)
    with warnings.catch_warnings(action="ignore"):  # what they warn of is checked, and worded, here
        try:
            fit = mixedlm.lmer(formula, table, start=start)
        except (RuntimeError, np.linalg.LinAlgError):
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


def fit_binomial(
    values: np.ndarray,
    fixed: np.ndarray,
    groups: Sequence[np.ndarray],
    effects: Sequence[slice],
    null_logit: float,
) -> Fit:
    """Maximise the Laplace likelihood, and give Wald tests, the intercept's against `null_logit`.

    mixedlm computes the likelihood. Its `glmer` searches without gradients, which takes many
    times longer, and its covariance ignores that the variances are estimated, as lme4's does not.
    """
    variances, coefficients, to_coefficients = _maximise(values, fixed, groups)
    kept = _nonzero(np.sqrt(variances))
    if variances.max() > MAX_LOGIT_SD**2:
        raise FitError("nearly every subject or item always had the same answer (separation)")

    kept_groups = [groups[index] for index in kept]
    deviance = _laplace_deviance(values, fixed, kept_groups)
    variance_errors = _variance_errors(values, kept_groups, variances[kept])
    to_parameters = linalg.block_diag(np.diag(variance_errors), to_coefficients)
    best = np.concatenate([variances[kept], coefficients])
    hessian = approx_hess1(
        np.zeros(len(best)), lambda step: deviance(best + to_parameters @ step), HESSIAN_STEP
    )
    if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian).min() <= 0:
        raise FitError("the fit was singular: the data cannot tell its terms apart")
    of_all = to_parameters @ (2 * np.linalg.inv(hessian)) @ to_parameters.T
    covariance = of_all[len(kept) :, len(kept) :]

    from_null = coefficients.copy()
    from_null[0] -= null_logit
    tests = []
    for effect in effects:
        df = effect.stop - effect.start
        wald = from_null[effect] @ np.linalg.solve(covariance[effect, effect], from_null[effect])
        tests.append(Test(df, np.nan, wald, stats.chi2.sf(wald, df)))
    sds = np.zeros(len(groups))
    sds[kept] = np.sqrt(variances[kept])
    return Fit(tests, sds, np.nan, coefficients[0], np.sqrt(covariance[0, 0]))


def _maximise(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best variances and coefficients, and a root of the coefficients' rough covariance.

    The search is over variances, as the slope along an SD vanishes at zero and would hold a term
    there. It steps in rough standard errors, in which the deviance is nearly a round bowl.
    """
    deviance = _laplace_deviance(values, fixed, groups)
    variances = np.full(len(groups), START_LOGIT_SD**2)
    coefficients = _cell_logits(values, fixed)
    variance_errors = _variance_errors(values, groups, variances)
    to_coefficients = _coefficient_errors(values, fixed, groups, variances)
    to_parameters = linalg.block_diag(np.diag(variance_errors), to_coefficients)
    start = np.concatenate([variances, coefficients])
    bounds = [(lowest, None) for lowest in -variances / variance_errors]
    bounds += [(None, None)] * len(coefficients)

    with np.errstate(invalid="ignore"):  # a step too far has an infinite deviance
        found = optimize.minimize(
            lambda step: deviance(start + to_parameters @ step),
            np.zeros(len(start)),
            method="L-BFGS-B",
            bounds=bounds,
            options={
                "eps": GRADIENT_STEP,
                "gtol": GRADIENT_TOLERANCE,
                "ftol": 0,
                "maxiter": MAX_ITERATIONS,
                "maxcor": len(start),
            },
        )
    if not found.success or not np.isfinite(found.fun):
        raise FitError(NOT_CONVERGED)
    variances, coefficients = np.split(start + to_parameters @ found.x, [len(groups)])
    return variances.clip(min=0), coefficients, to_coefficients


def _laplace_deviance(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray]
) -> Callable[[np.ndarray], float]:
    """The deviance as a function of the terms' variances followed by the coefficients."""
    formula, table = _formula_and_table(values, fixed, groups)
    matrices = build_model_matrices(parse_formula(formula), table)
    objective = JointGLMMObjective(matrices, Binomial(), pirls_tol=MODE_TOLERANCE)

    def deviance(parameters: np.ndarray) -> float:
        allow_cancelling()
        if not np.isfinite(parameters).all():
            raise FitError(NOT_CONVERGED)
        variances, coefficients = np.split(parameters, [len(groups)])
        return objective(np.concatenate([np.sqrt(variances.clip(min=0)), coefficients]))

    return deviance


def _cell_logits(values: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The coefficients that give each cell its observed proportion."""
    cells, cell_of_trial = np.unique(fixed, axis=0, return_inverse=True)
    shares = np.bincount(cell_of_trial, values) / np.bincount(cell_of_trial)
    return np.linalg.solve(cells, special.logit(shares))


def _variance_errors(
    values: np.ndarray, groups: Sequence[np.ndarray], variances: np.ndarray
) -> np.ndarray:
    """Each variance's rough standard error, as if its term were the only one."""
    errors = []
    for group, variance in zip(groups, variances, strict=True):
        sampling_variances = 1 / (np.bincount(group) * values.var())
        information = np.sum((variance + sampling_variances) ** -2) / 2
        errors.append(information**-0.5)
    return np.array(errors)


def _coefficient_errors(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray], variances: np.ndarray
) -> np.ndarray:
    """A square root of the coefficients' rough covariance, as if all trials had one weight."""
    weight = values.var()
    trial_numbers = np.arange(len(values))
    blocks = [
        sparse.csc_array((np.full(len(values), np.sqrt(variance)), (trial_numbers, group)))
        for group, variance in zip(groups, variances, strict=True)
    ]
    random = sparse.hstack(blocks, format="csc")
    among_random = random.T @ random + sparse.eye_array(random.shape[1]) / weight
    overlap = random.T @ fixed
    absorbed = overlap.T @ splu(among_random.tocsc(), "MMD_AT_PLUS_A").solve(overlap)
    information = weight * (fixed.T @ fixed - absorbed)
    return np.linalg.cholesky(np.linalg.inv(information))


def _nonzero(sds: np.ndarray) -> np.ndarray:
    """The indices of the terms that stay in the model."""
    kept = np.flatnonzero(sds > ZERO_SD)
    if not len(kept):
        raise FitError(NO_VARIANCE)
    return kept


def _formula_and_table(
    values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray]
) -> tuple[str, pd.DataFrame]:
    predictors = {f"x{index}": column for index, column in enumerate(fixed.T)}
    groupings = {f"g{index}": group for index, group in enumerate(groups)}
    terms = ["0", *predictors, *(f"(1|{name})" for name in groupings)]
    return f"y ~ {' + '.join(terms)}", pd.DataFrame({"y": values, **predictors, **groupings})
