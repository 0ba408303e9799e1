"""t tests of group means, and the confidence intervals of effect sizes."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special, stats

from facespace.analysis.models.significance import ALPHA, varies

TAILS = np.array([1 - ALPHA / 2, ALPHA / 2])  # of the statistic, at the low and the high limit
# scipy's noncentral distributions take minutes far beyond these two.
HUGE_T = 500
NEARLY_ONE = 0.9999
COLUMNS = ["difference", "se", "ci_low", "ci_high", "t", "df", "p", "d", "d_low", "d_high"]


@dataclass(frozen=True, eq=False)
class Contrast:
    """A weighted sum of group means, tested against 0 with the error pooled, as in emmeans.

    `groups` have one score a subject. With no variance beside `magnitude`, the size of the
    measure's values, there is no test, and all but the `difference` is NaN.
    """

    groups: list[np.ndarray]
    weights: np.ndarray
    magnitude: float

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.array([len(group) for group in self.groups])

    @cached_property
    def _variances(self) -> np.ndarray:
        return np.array([group.var(ddof=1) for group in self.groups])

    @cached_property
    def is_tested(self) -> bool:
        # Groups that are not compared cannot vouch for groups with no variance of their own.
        return varies(np.sqrt(self._variances[self.weights != 0]), self.magnitude)

    @cached_property
    def difference(self) -> float:
        return float(self.weights @ [group.mean() for group in self.groups])

    @property
    def df(self) -> float:
        return int((self._sizes - 1).sum()) if self.is_tested else np.nan

    @cached_property
    def _pooled_sd(self) -> float:
        return np.sqrt((self._sizes - 1) @ self._variances / self.df)

    @cached_property
    def se(self) -> float:
        return self._pooled_sd * np.sqrt((self.weights**2 / self._sizes).sum())

    @property
    def t(self) -> float:
        return self.difference / self.se

    @property
    def p(self) -> float:
        return two_sided_p(self.t, self.df)

    @property
    def ci_low(self) -> float:
        return self.difference - self.se * special.stdtrit(self.df, 1 - ALPHA / 2)

    @property
    def ci_high(self) -> float:
        return 2 * self.difference - self.ci_low

    @property
    def d(self) -> float:
        """Cohen's d: the difference over the pooled SD of the scores."""
        return self.difference / self._pooled_sd

    @property
    def d_low(self) -> float:
        return self._d_interval[0]

    @property
    def d_high(self) -> float:
        return self._d_interval[1]

    @cached_property
    def _d_interval(self) -> np.ndarray:
        if not self.is_tested:
            return np.full(2, np.nan)
        if abs(self.t) < HUGE_T:
            noncentrality = special.nctdtrinc(self.df, TAILS, self.t)
        else:  # only the SD is still uncertain
            noncentrality = np.sort(self.t * np.sqrt(special.chdtri(self.df, TAILS) / self.df))
        return noncentrality * self.se / self._pooled_sd

    @cached_property
    def p_welch(self) -> float:
        """The p value if the groups may differ in variance."""
        if not self.is_tested:
            return np.nan
        compared = np.flatnonzero(self.weights)
        if len(compared) == 2:
            first, second = (self.weights[i] * self.groups[i] for i in compared)
            with warnings.catch_warnings(action="ignore"):  # one group may be constant
                return float(stats.ttest_ind(first, -second, equal_var=False).pvalue)
        # scipy's test is for two groups. This is Satterthwaite's for a sum over any number.
        parts = self.weights**2 * self._variances / self._sizes
        df = parts.sum() ** 2 / (parts**2 / (self._sizes - 1)).sum()
        return two_sided_p(self.difference / np.sqrt(parts.sum()), df)

    def as_row(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in COLUMNS}


def two_sided_p(t: float, df: float) -> float:
    return 2 * special.stdtr(df, -abs(t))


def eta2_interval(f: float, df1: float, df2: float) -> tuple[float, float]:
    """The 95% confidence limits of partial eta squared, from the noncentral F."""

    def excess(eta2: float, tail: float) -> float:
        noncentrality = eta2 / (1 - eta2) * (df1 + df2 + 1)
        below = special.ncfdtr(df1, df2, noncentrality, f)
        return np.nan_to_num(below) - tail  # scipy gives NaN where the tail underflows

    def limit(tail: float) -> float:  # scipy's own inverse stops at a noncentrality of 10,000
        if excess(0, tail) <= 0:
            return 0.0
        if excess(NEARLY_ONE, tail) >= 0:
            return 1.0
        return optimize.brentq(excess, 0, NEARLY_ONE, args=(tail,))

    return limit(TAILS[0]), limit(TAILS[1])
