"""The power of one of the ANOVA's tests, and the size of an effect in the population."""

from dataclasses import dataclass

import numpy as np
from scipy import special

CERTAIN = 1e5  # a noncentrality past which scipy's series is slow, and more changes little


@dataclass(frozen=True)
class PlannedEffect:
    """An effect of population size `eta2` (partial eta squared) in a design of equal `groups`.

    Its df1 is the product of its `group_contrasts` and its `cell_contrasts`, each at least 1.
    """

    measure: str
    name: str
    label: str
    eta2: float
    groups: int
    group_contrasts: int
    cell_contrasts: int
    epsilon: float = 1.0

    def power(self, per_group: np.ndarray, alpha: float) -> np.ndarray:
        """The power at each group size.

        It is exact for one contrast over the cells. Otherwise it is Muller and Barton's
        approximation for the Greenhouse-Geisser test, which uses the sample's expected epsilon.
        """
        k = self.cell_contrasts
        epsilon = self.epsilon if k > 1 else 1.0
        error_df = self.groups * (per_group - 1)
        df1, df2 = k * self.group_contrasts, k * error_df
        # E[tr(S)^2] / (k E[tr(S^2)]), for a Wishart matrix S
        expected_epsilon = (2 + error_df * k * epsilon) / (k * (error_df + 1 + k * epsilon))
        critical_f = special.fdtri(df1 * expected_epsilon, df2 * expected_epsilon, 1 - alpha)
        subjects = self.groups * per_group
        noncentrality = self.eta2 / (1 - self.eta2) * subjects * k * epsilon
        noncentrality = noncentrality.clip(max=CERTAIN)
        miss = special.ncfdtr(df1 * epsilon, df2 * epsilon, noncentrality, critical_f)
        return 1 - np.nan_to_num(miss)  # scipy gives NaN where the tail underflows


def population_eta2(
    f: float, df1: float, df2: float, subjects: int, groups: int, epsilon: float = 1.0
) -> float:
    """Partial eta squared without a sample's upward bias: that whose expected F is `f`."""
    noncentrality = max(0.0, df1 * (f * (1 - 2 / (df2 * epsilon)) - 1))
    cell_contrasts = df2 / (subjects - groups)
    return noncentrality / (noncentrality + subjects * cell_contrasts)
