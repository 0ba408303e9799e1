"""The terms of a mixed model, as numbers: no name of the user's ever enters a formula."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import khatri_rao

from facespace.analysis.models.scores import subsets
from facespace.study.design import Factor


@dataclass(frozen=True)
class RandomTerm:
    """A random intercept for each subject or item, or for each in each cell of an effect."""

    unit: str  # the column of the subjects or of the items
    effect: tuple[Factor, ...]  # one is a main effect, several an interaction, none the mean
    groups: np.ndarray  # for each trial, the number of its intercept

    @property
    def size(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def label(self) -> str:
        return " × ".join([self.unit, *(factor.label for factor in self.effect)])


def varying_within(trials: pd.DataFrame, unit: str, factors: Sequence[Factor]) -> list[Factor]:
    """The factors of which some subject, or some item, has more than one level."""
    by_unit = trials.groupby(unit, observed=True)
    return [factor for factor in factors if by_unit[factor.name].nunique().max() > 1]


def random_terms(trials: pd.DataFrame, unit: str, factors: Sequence[Factor]) -> list[RandomTerm]:
    """An intercept for the unit, and for its crossing with each effect that varies within it.

    A term with one trial to each intercept cannot be told from the residual, nor can one be told
    from an earlier term that groups the trials in the same way. Both kinds are left out.
    """
    terms: list[RandomTerm] = []
    for effect in subsets(varying_within(trials, unit, factors)):
        columns = [unit, *(factor.name for factor in effect)]
        groups = trials.groupby(columns, sort=False, observed=True).ngroup().to_numpy()
        term = RandomTerm(unit, effect, groups)
        is_new = not any(np.array_equal(groups, earlier.groups) for earlier in terms)
        if term.size < len(trials) and is_new:
            terms.append(term)
    return terms


def fixed_columns(
    trials: pd.DataFrame, factors: Sequence[Factor]
) -> tuple[np.ndarray, dict[tuple[str, ...], slice]]:
    """The design matrix, and the columns in it of each effect, by its factors' names.

    Each coefficient is a level's difference from the first, averaged over the other factors with
    equal weights. Testing an effect's coefficients together is therefore the type III test.
    """
    blocks = []
    columns_of = {}
    start = 0
    for effect in subsets(factors):
        block = np.ones((1, len(trials)))
        for factor in effect:
            block = khatri_rao(block, _contrasts(trials[factor.name]))
        blocks.append(block)
        columns_of[tuple(factor.name for factor in effect)] = slice(start, start + len(block))
        start += len(block)
    return np.vstack(blocks).T, columns_of


def _contrasts(column: pd.Series) -> np.ndarray:
    """A row for each level but the first, which is the first in sorted order, as it is in R."""
    levels = sorted(column.unique(), key=_sorting_key)
    is_at_level = np.array([column == level for level in levels[1:]], dtype=float)
    return is_at_level - 1 / len(levels)


def _sorting_key(level: float | str) -> float | str:
    return level.casefold() if isinstance(level, str) else level
