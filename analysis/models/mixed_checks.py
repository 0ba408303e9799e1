"""Designs and data that allow no mixed model. Each check raises a FitError with the reason."""

from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from facespace.analysis.models.mixed_fits import FitError
from facespace.analysis.models.mixed_terms import RandomTerm, varying_within
from facespace.analysis.models.outcomes import cell_label, cells_of
from facespace.study.design import Design, Factor
from facespace.wording import count

MIN_UNITS = 5  # a variance cannot be estimated usefully from fewer subjects or items
MAX_TRIALS = 100_000
MAX_CELLS = 64
MAX_TERMS = 32
MAX_CROSSED = 2_000  # random intercepts of the subjects or of the items, whichever have fewer


def check_design(
    trials: pd.DataFrame, design: Design, factors: Sequence[Factor], item: str
) -> None:
    if design.adaptive is not None:
        raise FitError(f"a staircase chose the levels of {design.adaptive.label} from the answers")
    if item in [factor.name for factor in design.factors]:
        raise FitError(f"{item} cannot be both a factor and the item")
    if len(trials) > MAX_TRIALS:
        raise FitError(f"its {len(trials):,} trials are past the limit of {MAX_TRIALS:,}")
    cells = prod(trials[factor.name].nunique() for factor in factors)
    if cells > MAX_CELLS:
        raise FitError(f"its {cells:,} combinations of levels are past the limit of {MAX_CELLS}")
    for unit, noun in (("subject", "subject"), (item, "item")):
        number = trials[unit].nunique()
        if number < MIN_UNITS:
            raise FitError(f"it has {count(number, noun)}, and at least {MIN_UNITS} are needed")


def check_cells(
    trials: pd.DataFrame, factors: Sequence[Factor], observed: np.ndarray, is_binomial: bool
) -> None:
    if np.ptp(observed) == 0:
        raise FitError("it has the same value in every trial")
    cells = dict(cells_of(trials, factors))
    for levels in product(*(trials[factor.name].unique() for factor in factors)):
        if levels not in cells:
            raise FitError(f"no trial has {cell_label(factors, levels)}")
        if is_binomial and np.ptp(observed[cells[levels].index]) == 0:
            raise FitError(
                f"every trial with {cell_label(factors, levels)} had the same outcome, "
                "so that its odds have no finite estimate (separation)"
            )


def check_unit(trials: pd.DataFrame, unit: str, factors: Sequence[Factor]) -> None:
    """The factors that differ between subjects, or between items, must not use them all up."""
    varying = varying_within(trials, unit, factors)
    between = [factor for factor in factors if factor not in varying]
    if trials[unit].nunique() <= len(list(cells_of(trials, between))):
        names = " × ".join(factor.label for factor in between)
        raise FitError(
            f"each level of {names} has only one {unit}, so the two cannot be told apart"
        )
    if not trials[unit].duplicated().any():
        raise FitError(f"each {unit} has only one trial")


def check_terms(by_subject: Sequence[RandomTerm], by_item: Sequence[RandomTerm]) -> None:
    if np.array_equal(by_subject[0].groups, by_item[0].groups):
        raise FitError("each subject saw one item of their own, so the two cannot be told apart")
    terms = len(by_subject) + len(by_item)
    if terms > MAX_TERMS:
        raise FitError(f"its {terms} random terms are past the limit of {MAX_TERMS}")
    crossed = min(sum(term.size for term in side) for side in (by_subject, by_item))
    if crossed > MAX_CROSSED:
        raise FitError(
            f"subjects and items each have {crossed:,} random intercepts or more, "
            f"which is past the limit of {MAX_CROSSED:,}"
        )
