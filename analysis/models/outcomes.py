"""Measures with two values, as the ones and zeros that a model of proportions takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from facespace.analysis.trials.cells import counted_of_two, response_phrase
from facespace.study.design import Cell, Design, Factor, Level


@dataclass(frozen=True)
class Outcome:
    """`values` is 1 where a trial counts, 0 where it does not, and NaN where it has no response."""

    measure: str
    values: pd.Series
    counted: str  # what a 1 stands for, in the plural: `right answers`, `“male” responses`


def two_responses(column: pd.Series, design: Design) -> tuple[str, str] | None:
    """The two named values of a column, in the design's order. None if it has more or fewer."""
    given = set(column.dropna()) - {""}
    names = design.responses if given <= set(design.responses) else sorted(given, key=str)
    return (names[0], names[1]) if len(names) == 2 else None


def two_way_outcome(trials: pd.DataFrame, design: Design, measure: str) -> Outcome | None:
    """A measure that is 0 or 1, or one of two names. None for any other."""
    column = trials[measure]
    if pd.api.types.is_numeric_dtype(column):
        is_scale = design.task == "rate" or measure == "rt"
        if is_scale or not column.dropna().isin([0, 1]).all():
            return None
        counted = "right answers" if measure == "correct" else f"trials with {measure} = 1"
        return Outcome(measure, column.astype(float), counted)

    names = two_responses(column, design)
    if names is None:
        return None
    chosen = counted_of_two(names, design)
    values = (column == chosen).astype(float).where(column.isin(names))
    return Outcome(measure, values, response_phrase(chosen, design))


def cells_of(
    trials: pd.DataFrame, factors: Sequence[Factor]
) -> Iterator[tuple[Cell, pd.DataFrame]]:
    """Each combination of levels that has trials, with those trials, in the factors' order."""
    if not factors:
        yield (), trials
        return
    first, *others = factors
    for level in first.levels:
        at_level = trials[trials[first.name] == level]
        if len(at_level):
            for other_levels, cell in cells_of(at_level, others):
                yield (level, *other_levels), cell


def cell_label(factors: Sequence[Factor], levels: Sequence[Level]) -> str:
    """A combination of levels in words: `orientation upright, morph 50`."""
    pairs = zip(factors, levels, strict=True)
    return ", ".join(f"{factor.label} {factor.level_label(level)}" for factor, level in pairs)
