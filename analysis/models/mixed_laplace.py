"""The deviance of a binomial mixed model, by the Laplace approximation.

The random intercepts are in units of their terms' SDs. Their most probable values are found by
Newton's method, and the deviance is then the penalised one plus their precision's log determinant.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import SuperLU, splu

from facespace.analysis.models.mixed_fits import NOT_CONVERGED, FitError
from facespace.progress import allow_cancelling

MAX_NEWTON_STEPS = 30
SETTLED = 1e-8  # a change in every logit that is too small to disturb a numerical derivative


@dataclass(frozen=True)
class JointMode:
    """The most probable coefficients and intercepts together, for some variances."""

    deviance: float
    logits: np.ndarray
    coefficients: np.ndarray
    information: np.ndarray  # the inverse of the coefficients' covariance


class Likelihood:
    """Of ones and zeros, with a design matrix and each trial's intercept in each random term."""

    def __init__(self, values: np.ndarray, fixed: np.ndarray, groups: Sequence[np.ndarray]) -> None:
        self.values = values
        self.fixed = fixed
        ones = np.ones(len(values))
        blocks = [sparse.csc_array((ones, (np.arange(len(values)), group))) for group in groups]
        random = sparse.hstack(blocks, format="csc")
        term_of = np.repeat(np.arange(len(groups)), [block.shape[1] for block in blocks])
        self._identity = sparse.eye_array(len(term_of), format="csc")
        # Put the intercepts, once, in an order that keeps every factorisation sparse.
        order = np.argsort(_factorise(random.T @ random + self._identity, "MMD_AT_PLUS_A").perm_c)
        self._random = random[:, order]
        self._term_of = term_of[order]

    def joint_mode(self, variances: np.ndarray, logits: np.ndarray) -> JointMode:
        """Find the coefficients along with the intercepts, starting from these `logits`."""
        random = self._scaled_random(variances)
        for _ in range(MAX_NEWTON_STEPS):
            weights, targets, precision = self._linearise(random, logits)
            weighted_fixed = self.fixed * weights[:, None]
            overlap = random.T @ weighted_fixed
            absorbed = precision.solve(overlap)
            information = self.fixed.T @ weighted_fixed - overlap.T @ absorbed
            random_targets = random.T @ targets
            fixed_targets = self.fixed.T @ targets - absorbed.T @ random_targets
            coefficients = np.linalg.solve(information, fixed_targets)
            intercepts = precision.solve(random_targets) - absorbed @ coefficients
            before, logits = logits, self.fixed @ coefficients + random @ intercepts
            if np.abs(logits - before).max() < SETTLED:
                deviance = self._penalised(logits, intercepts) + _log_determinant(precision)
                return JointMode(deviance, logits, coefficients, information)
        raise FitError(NOT_CONVERGED)

    def deviance(
        self, variances: np.ndarray, coefficients: np.ndarray, logits: np.ndarray, steps: int
    ) -> tuple[float, float]:
        """The deviance some `steps` from these `logits`, and the last step's relative gain."""
        random = self._scaled_random(variances)
        offsets = self.fixed @ coefficients
        penalised = np.inf
        for _ in range(steps):
            weights, targets, precision = self._linearise(random, logits)
            intercepts = precision.solve(random.T @ (targets - weights * offsets))
            logits = offsets + random @ intercepts
            before, penalised = penalised, self._penalised(logits, intercepts)
        return penalised + _log_determinant(precision), abs(before - penalised) / penalised

    def _scaled_random(self, variances: np.ndarray) -> sparse.csc_array:
        """The matrix that turns the intercepts into logits."""
        allow_cancelling()
        sds = np.sqrt(variances.clip(min=0))
        return self._random @ sparse.diags_array(sds[self._term_of], format="csc")

    def _linearise(
        self, random: sparse.csc_array, logits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, SuperLU]:
        """A Newton step as weighted least squares: weights, weighted targets, and precision."""
        shares = special.expit(logits)
        weights = shares * (1 - shares)
        targets = weights * logits + self.values - shares
        weighted = random.copy()
        weighted.data *= weights[weighted.indices]
        return weights, targets, _factorise(random.T @ weighted + self._identity, "NATURAL")

    def _penalised(self, logits: np.ndarray, intercepts: np.ndarray) -> float:
        log_likelihood = np.sum(self.values * logits - np.logaddexp(0, logits))
        return float(intercepts @ intercepts - 2 * log_likelihood)


def _factorise(matrix: sparse.sparray, ordering: str) -> SuperLU:
    try:
        return splu(matrix.tocsc(), ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:  # a search has run off to values that are not finite
        raise FitError(NOT_CONVERGED) from None


def _log_determinant(factors: SuperLU) -> float:
    return float(np.log(factors.U.diagonal()).sum())
