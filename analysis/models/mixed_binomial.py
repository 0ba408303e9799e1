"""A binomial mixed model, fitted in the two stages of lme4's glmer, with Wald tests.

mixedlm's `glmer` is not used. It is slower, and it treats the variances as known, which can put
its tests more than 2% from R's.

Both stages search over variances, as the slope along an SD vanishes at zero and would hold a term
there. They step in rough standard errors, in which the deviance is nearly a round bowl.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import linalg, optimize, special, stats
from statsmodels.tools.numdiff import approx_hess1

from facespace.analysis.models.mixed_fits import NOT_CONVERGED, Fit, FitError, Test, nonzero_terms
from facespace.analysis.models.mixed_laplace import MAX_NEWTON_STEPS, JointMode, Likelihood

MAX_SD = 6.0  # in logits: most subjects or items then always give the same answer
START_SD = 0.25  # typical of accuracy; the optimum does not depend on it
GRADIENT_STEP = 1e-5  # these three are in rough standard errors
HESSIAN_STEP = 2e-3
GRADIENT_TOLERANCE = 3e-3
MAX_ITERATIONS = 200  # of a search, which takes 5 to 40
# glmer stops Newton's method at this relative gain, its tolPwrss. Going on to the exact mode would
# give statistics up to 4% below those that a reader gets in R.
GLMER_TOLERANCE = 1e-7


def fit_binomial(
    values: np.ndarray,
    fixed: np.ndarray,
    groups: Sequence[np.ndarray],
    effects: Sequence[slice],
    null_logit: float,
) -> Fit:
    """Fit ones and zeros, and test each effect: the intercept against `null_logit`."""
    likelihood = Likelihood(values, fixed, groups)
    terms = len(groups)
    variances, mode = _first_stage(likelihood, groups)
    errors = linalg.block_diag(
        np.diag(_variance_errors(values, groups, variances)),
        np.linalg.cholesky(np.linalg.inv(mode.information)),
    )

    def deviance(parameters: np.ndarray, steps: int) -> float:
        return likelihood.deviance(parameters[:terms], parameters[terms:], mode.logits, steps)[0]

    # Each search has a fixed number of Newton steps, so that its deviance has no jumps.
    best = np.concatenate([variances, mode.coefficients])
    for steps in range(2, MAX_NEWTON_STEPS):
        best = _minimise(partial(deviance, steps=steps), best, errors, terms)
        variances, coefficients = best[:terms], best[terms:]
        _, gain = likelihood.deviance(variances, coefficients, mode.logits, steps)
        if gain < GLMER_TOLERANCE:
            break

    kept = nonzero_terms(np.sqrt(variances))
    free_errors = errors[:, [*kept, *range(terms, len(best))]]
    covariance = _covariance(partial(deviance, steps=steps), best, free_errors)[terms:, terms:]
    from_null = coefficients.copy()
    from_null[0] -= null_logit
    tests = []
    for effect in effects:
        df = effect.stop - effect.start
        wald = from_null[effect] @ np.linalg.solve(covariance[effect, effect], from_null[effect])
        tests.append(Test(df, np.nan, wald, stats.chi2.sf(wald, df)))
    sds = np.zeros(terms)
    sds[kept] = np.sqrt(variances[kept])
    return Fit(tests, sds, np.nan, coefficients[0], np.sqrt(covariance[0, 0]))


def _first_stage(
    likelihood: Likelihood, groups: Sequence[np.ndarray]
) -> tuple[np.ndarray, JointMode]:
    """Search over the variances alone, finding the coefficients along with the intercepts."""
    values = likelihood.values
    _, cell = np.unique(likelihood.fixed, axis=0, return_inverse=True)
    latest_logits = special.logit(np.bincount(cell, values) / np.bincount(cell))[cell]

    def deviance(variances: np.ndarray) -> float:
        nonlocal latest_logits
        mode = likelihood.joint_mode(variances, latest_logits)
        latest_logits = mode.logits
        return mode.deviance

    start = np.full(len(groups), START_SD**2)
    errors = np.diag(_variance_errors(values, groups, start))
    variances = _minimise(deviance, start, errors, len(groups))
    return variances, likelihood.joint_mode(variances, latest_logits)


def _minimise(
    deviance: Callable[[np.ndarray], float], start: np.ndarray, errors: np.ndarray, terms: int
) -> np.ndarray:
    """The best parameters. The first `terms` are variances. Steps are in columns of `errors`."""
    bounds = [(-np.inf, np.inf)] * len(start)
    for term in range(terms):
        error = errors[term, term]
        bounds[term] = (-start[term] / error, (MAX_SD**2 - start[term]) / error)
    found = optimize.minimize(
        lambda step: deviance(start + errors @ step),
        np.zeros(len(start)),
        method="L-BFGS-B",
        bounds=bounds,
        options={
            "eps": GRADIENT_STEP,
            "gtol": GRADIENT_TOLERANCE,
            "ftol": 0,
            "maxiter": MAX_ITERATIONS,
            "maxcor": 30,
        },
    )
    best = start + errors @ found.x
    best[:terms] = best[:terms].clip(min=0)
    if np.isclose(best[:terms].max(), MAX_SD**2):
        raise FitError("most subjects or items always had the same outcome (separation)")
    if not found.success or not np.isfinite(found.fun):
        raise FitError(NOT_CONVERGED)
    return best


def _covariance(
    deviance: Callable[[np.ndarray], float], best: np.ndarray, errors: np.ndarray
) -> np.ndarray:
    """The parameters' covariance, from the deviance's curvature along the columns of `errors`."""
    no_step = np.zeros(errors.shape[1])
    hessian = approx_hess1(no_step, lambda step: deviance(best + errors @ step), HESSIAN_STEP)
    if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian).min() <= 0:
        raise FitError("the fit was singular, with terms that the data cannot tell apart")
    return errors @ (2 * np.linalg.inv(hessian)) @ errors.T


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
