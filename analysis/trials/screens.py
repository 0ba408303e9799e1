"""Finding rows for screens that need no response, which Gorilla writes as wrong answers.

No single row tells them from errors. A column that sets them apart does, and the user confirms it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from facespace.analysis.trials.rows import Rows, has_no_answer
from facespace.errors import FacespaceError
from facespace.wording import some

MAX_KINDS_OF_ROW = 20
SCREEN_SHARE = 0.15  # a screen that comes with every trial has at least this share of the rows
ALTERNATING_SHARE = 0.45  # and about half, if it is the only one
TIMER_SPREAD = 0.04  # of the median: durations this alike come from a timer, not from people
MIN_SUBJECTS_TO_COMPARE = 3


@dataclass(frozen=True)
class Signs:
    """What is known of each row."""

    subject: pd.Series
    rt: pd.Series
    failed: pd.Series  # it has no right answer or, in a task without those, no answer
    lacks_condition: pd.Series


class _Split(NamedTuple):
    column: str
    screens: list[str]
    trials: list[str]


def refuse_screens(source: str, rows: Rows, columns: list[str], signs: Signs) -> None:
    """Stop if one of `columns` sets screens apart from trials, and say how to choose the trials."""
    splits = [_split(rows[column], column, signs) for column in columns]
    splits = [split for split in splits if split.screens and split.trials]
    if not splits:
        return

    def clarity(split: _Split) -> tuple[int, bool, int]:
        """The best column sets most screens apart, and has few names, none of them empty."""
        found = rows[split.column].isin(split.screens).sum()
        return found, all(split.screens + split.trials), -len(split.trials)

    best = max(splits, key=clarity)
    where = f"{best.column}={','.join(best.trials)}"
    raise FacespaceError(
        f"`where` must choose the trials, as {source} has rows of several kinds. Those whose "
        f"{best.column} is {some(map(repr, best.screens))} look like screens, not trials. "
        f"To leave them out, give `where={where!r}`."
    )


def _split(cells: pd.Series, column: str, signs: Signs) -> _Split:
    split = _Split(column, [], [])
    values = cells.drop_duplicates()
    if not 2 <= len(values) <= MAX_KINDS_OF_ROW:
        return split
    # An empty cell in a column of keys marks a timeout, however many of those there are.
    for value, is_empty in zip(values, has_no_answer(values), strict=True):
        chosen = cells == value
        has_no_conditions = chosen.sum() > 1 and signs.lacks_condition[chosen].all()
        if has_no_conditions or (not is_empty and _are_screens(chosen, signs)):
            split.screens.append(value)
        else:
            split.trials.append(value)
    return split


def _are_screens(chosen: pd.Series, signs: Signs) -> bool:
    """Whether these rows are many, and are either ended by a timer or never answered right."""
    if chosen.mean() < SCREEN_SHARE:
        return False
    if _is_steady(signs.rt[chosen]) and not _is_steady(signs.rt[~chosen]):
        return _is_alike_for_all(chosen, signs.subject)
    if not signs.failed[chosen].all():
        return False
    # A column such as `feedback` also gathers errors, but their number differs among subjects.
    are_just_the_errors = not signs.failed[~chosen].any() and signs.rt[chosen].notna().any()
    if are_just_the_errors:
        return False
    if signs.subject.nunique() < MIN_SUBJECTS_TO_COMPARE:
        return bool(chosen.mean() >= ALTERNATING_SHARE)
    return _is_alike_for_all(chosen, signs.subject)


def _is_steady(rt: pd.Series) -> bool:
    low, middle, high = rt.quantile([0.25, 0.5, 0.75])
    return bool(high - low <= TIMER_SPREAD * middle)


def _is_alike_for_all(chosen: pd.Series, subjects: pd.Series) -> bool:
    """Whether most subjects have the same number of these rows, or the same share."""
    by_subject = chosen.groupby(subjects)
    for amounts in (by_subject.sum(), by_subject.mean().round(2)):
        usual = amounts.median()
        if usual > 0 and (amounts == usual).mean() > 0.5:
            return True
    return False
