"""The ANOVA of any between- and within-subject factors, type III as in afex, JASP and SPSS.

An effect is a set of contrasts over the groups and a set of contrasts over the cells. The second
set turns each subject's row into a few scores, and the first compares those scores' group means.
pingouin does not serve: it takes two factors at most, and is type II for unequal groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from facespace.analysis.models.scores import Effect, Scores, subsets
from facespace.analysis.models.significance import ALPHA, ROUNDING, varies
from facespace.study.design import Factor

COLUMNS = [
    *("df1", "df2", "F", "p", "eps_gg", "p_gg"),
    *("partial_eta2", "generalized_eta2", "mauchly_w", "mauchly_p"),
]


@dataclass(frozen=True)
class FTest:
    """One row of the ANOVA. With a single contrast over the cells, sphericity does not arise,
    and `eps_gg` (Greenhouse and Geisser's epsilon) and Mauchly's test are NaN."""

    effect: Effect
    df1: int
    df2: int
    F: float
    eps_gg: float
    partial_eta2: float
    generalized_eta2: float
    mauchly_w: float
    mauchly_p: float

    @property
    def p(self) -> float:
        return special.fdtrc(self.df1, self.df2, self.F)

    @property
    def p_gg(self) -> float:
        return self.corrected_p if self.is_corrected else np.nan

    @property
    def is_corrected(self) -> bool:
        return not np.isnan(self.eps_gg)

    @property
    def epsilon(self) -> float:
        return self.eps_gg if self.is_corrected else 1.0

    @property
    def corrected_df(self) -> tuple[float, float]:
        return self.df1 * self.epsilon, self.df2 * self.epsilon

    @property
    def corrected_p(self) -> float:
        return special.fdtrc(*self.corrected_df, self.F)

    @property
    def is_significant(self) -> bool:
        return bool(self.corrected_p < ALPHA)


def effects_of(between: Sequence[Factor], within: Sequence[Factor]) -> list[Effect]:
    """Every main effect and interaction, in afex's order."""
    return [
        Effect(over_groups + over_cells)
        for over_cells in subsets(within)
        for over_groups in subsets(between)
        if over_groups or over_cells
    ]


def anova(scores: Scores) -> list[FTest]:
    """The tests that the scores allow: none past an obstacle, and none with an error term of 0."""
    if scores.obstacle:
        return []
    scores = scores.complete
    sizes = np.array([len(rows) for rows in scores.groups.values()])
    error_df = int(sizes.sum() - len(sizes))
    all_error_ss = (scores.residuals**2).sum()
    tests = []
    for within in subsets(scores.within):
        over_cells = _contrasts(scores.within, within)
        residuals = scores.residuals @ over_cells.T
        if not varies(residuals, scores.table.to_numpy(float)):
            continue
        means = scores.group_means @ over_cells.T
        error_ss = (residuals**2).sum()
        df2 = error_df * len(over_cells)
        epsilon = _greenhouse_geisser(residuals)
        mauchly = _mauchly(residuals, error_df, len(scores.cells))
        for between in subsets(scores.between):
            if not between and not within:
                continue
            effect = Effect(between + within)
            ss = _sum_of_squares(_contrasts(scores.between, between), means, sizes)
            f = (ss / effect.df) / (error_ss / df2)
            eta2 = ss / (ss + error_ss), ss / (ss + all_error_ss)
            tests.append(FTest(effect, effect.df, df2, f, epsilon, *eta2, *mauchly))
    return tests


def _contrasts(factors: Sequence[Factor], chosen: Sequence[Factor]) -> np.ndarray:
    """Orthonormal rows that compare the `chosen` factors' levels, and average over the others."""
    parts = []
    for factor in factors:
        levels = len(factor.levels)
        # The first row of this basis is constant, so the others are contrasts.
        basis = np.linalg.qr(np.ones((levels, 1)), mode="complete").Q.T
        parts.append(basis[1:] if factor in chosen else basis[:1])
    return reduce(np.kron, parts, np.ones((1, 1)))


def _sum_of_squares(over_groups: np.ndarray, means: np.ndarray, sizes: np.ndarray) -> float:
    """Type III: the contrasts weigh each group's mean alike, whatever the group's size."""
    differences = over_groups @ means
    covariance = (over_groups / sizes) @ over_groups.T
    return float((differences * np.linalg.solve(covariance, differences)).sum())


def _greenhouse_geisser(residuals: np.ndarray) -> float:
    contrasts = residuals.shape[1]
    if contrasts == 1:
        return np.nan
    products = residuals.T @ residuals
    return float(np.trace(products) ** 2 / (contrasts * (products**2).sum()))


def _mauchly(residuals: np.ndarray, df: int, cells: int) -> tuple[float, float]:
    """W, and its p by the second-order approximation that R uses. A singular matrix has none."""
    k = residuals.shape[1]
    if k == 1 or np.linalg.matrix_rank(residuals, ROUNDING * np.abs(residuals).max()) < k:
        return np.nan, np.nan
    variances = np.linalg.eigvalsh(residuals.T @ residuals)
    log_w = np.log(variances / variances.mean()).sum()
    rho = 1 - (2 * k**2 + k + 2) / (6 * k * df)
    chi2, chi2_df = -df * rho * log_w, k * (k + 1) / 2 - 1
    first, second = special.chdtrc([chi2_df, chi2_df + 4], max(chi2, 0))
    weight = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * cells + 2)
    weight /= 288 * (df * k * rho) ** 2
    return float(np.exp(log_w)), float(min(1, first + weight * (second - first)))
