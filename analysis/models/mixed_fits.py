"""What the linear and the binomial fit of a mixed model both give."""

from dataclasses import dataclass

import numpy as np

ZERO_SD = 1e-3  # in residual SDs or logits: a variance a million times smaller than the noise
NOT_CONVERGED = "the fit did not converge"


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


def nonzero_terms(sds: np.ndarray) -> np.ndarray:
    """The indices of the random terms that stay in the model."""
    kept = np.flatnonzero(sds > ZERO_SD)
    if not len(kept):
        raise FitError("the fit was singular, with every random term estimated at zero")
    return kept
