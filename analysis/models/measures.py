"""Measures: what each one is called, its unit, and the value that chance gives it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace.analysis.trials.cells import counted_responses, response_phrase
from facespace.study.design import Design

LONGEST_SCALE = 100


@dataclass(frozen=True)
class Measure:
    """Tables hold its values under `name`. The page shows them times `scale`, in `unit`."""

    name: str
    label: str  # in a sentence, as in "the mean response time"
    scale: float = 1
    unit: str = ""
    digits: int = 2
    higher: str = ""  # how to say that it was higher, if not in those words
    chance: float | None = None  # the value that its mean is tested against
    chance_label: str = "chance"
    axis: tuple[float | None, float | None] = (None, None)  # the fixed ends of a figure's axis
    axis_unit: str = ""  # a unit that is too long to follow each value
    is_rating: bool = False  # whether faces have means of it, on which raters may agree
    is_main: bool = True  # whether the report's first lines and first figure give it

    @property
    def title(self) -> str:
        return self.label[:1].upper() + self.label[1:]

    @property
    def heading(self) -> str:
        unit = self.unit or self.axis_unit
        return f"{self.title} ({unit})" if unit else self.title

    @property
    def was_higher(self) -> str:
        return self.higher or f"the {self.label} was higher"


RT = Measure("rt", "response time", 1000, "ms", 0, "responses were slower", axis=(0, None))
ERROR_RATE = Measure(
    "error_rate", "error rate", 100, "%", 1, "errors were more frequent", axis=(0, None)
)


def measures_of(column: str, trials: pd.DataFrame, design: Design) -> list[Measure]:
    """The measures of one column of the trials, under the names that `trial_scores` gives."""
    if column == "rt":
        return [RT]
    if column == "correct":
        return [ERROR_RATE]
    values = trials[column]
    if not pd.api.types.is_numeric_dtype(values):
        counted = counted_responses(column, design)
        return [_named_response(name, response, design) for name, response in counted.items()]
    if design.task == "rate" and column == "response":
        return [Measure(column, "rating", is_rating=True)]
    if set(values.dropna()) <= {0, 1}:
        return [_proportion(column, f"proportion of trials with {column} = 1", 0.5, "one half")]
    looks_like_a_rating = "rating" in column.casefold() or _is_on_a_scale(values)
    is_rating = design.task is None and looks_like_a_rating  # a study's subjects gave no other
    return [Measure(column, column, digits=digits_for(values), is_rating=is_rating)]


def _is_on_a_scale(values: pd.Series) -> bool:
    """Whether these are whole numbers, of no more steps than a rating scale has."""
    points = values.dropna()
    return bool((points % 1 == 0).all() and points.max() - points.min() <= LONGEST_SCALE)


def _named_response(name: str, response: str, design: Design) -> Measure:
    label = f"proportion of {response_phrase(response, design)}"
    if design.task == "choice" and len(design.responses) == 2:
        return _proportion(name, label, 0.5, "chance")
    if design.task is None and len(design.responses) == 2:  # a table does not say what was asked
        return _proportion(name, label, 0.5, "one half")
    return _proportion(name, label, None, "")


def _proportion(name: str, label: str, chance: float | None, chance_label: str) -> Measure:
    return Measure(name, label, 100, "%", 1, chance=chance, chance_label=chance_label, axis=(0, 1))


def digits_for(values: pd.Series) -> int:
    """The decimals that show a typical one of these values to three places."""
    typical = values[values != 0].abs().median()
    if pd.isna(typical):
        return 2
    return int(max(0, 2 - np.floor(np.log10(typical))))
