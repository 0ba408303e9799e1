"""Bayes factors for t tests, with the default Cauchy prior of JASP and of R."""

import numpy as np
from scipy import special, stats

PRIOR_SCALE = np.sqrt(0.5)
# The integral is over log g, in which it is a smooth bump that this grid covers for any t.
LOG_G, LOG_G_STEP = np.linspace(-10, 90, 2001, retstep=True)


def bayes_factor(t: float, n: int, n_other: int | None = None) -> float:
    """BF₁₀ of a two-sided t test: how much likelier the data are with an effect than without.

    `n` is the number of subjects of a paired or one-sample test. For two groups, `n_other` is the
    second group's size and `t` is Student's, with a pooled variance. The result is NaN if there
    is no test, and infinite past the largest float.

    This is the JZS Bayes factor. pingouin has it too, but overflows or loses digits at large t,
    so it is summed here in logarithms.
    """
    df = n - 1 if n_other is None else n + n_other - 2
    if not np.isfinite(t) or df < 1 or n < 1 or n_other == 0:
        return np.nan
    effective_n = n if n_other is None else n * n_other / (n + n_other)

    # The Cauchy prior is a normal one whose variance, g, has an inverse gamma distribution.
    g = np.exp(LOG_G)
    log_prior = stats.invgamma.logpdf(g, 0.5, scale=0.5) + LOG_G
    spread = np.sqrt(1 + effective_n * g * PRIOR_SCALE**2)
    with_effect = special.logsumexp(stats.t.logpdf(t, df, scale=spread) + log_prior, b=LOG_G_STEP)
    with np.errstate(over="ignore"):
        return float(np.exp(with_effect - stats.t.logpdf(t, df)))
