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
MIN_SCREENS = 6  # fewer rows can be alike by chance
ALTERNATING_SHARE = 0.45  # all such screens together have about half, or more
TIMER_SPREAD = 0.04  # of the median: durations this alike come from a timer, not from people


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
    values = cells.drop_duplicates()
    if not 2 <= len(values) <= MAX_KINDS_OF_ROW:
        return _Split(column, [], [])
    screens, never_right = [], []
    for value, is_empty in zip(values, has_no_answer(values), strict=True):
        chosen = cells == value
        if chosen.sum() > 1 and signs.lacks_condition[chosen].all():
            screens.append(value)
        elif is_empty:
            continue  # an empty cell in a column of keys marks a timeout
        elif chosen.mean() < SCREEN_SHARE or chosen.sum() < MIN_SCREENS:
            continue
        elif _are_timed(chosen, signs):
            screens.append(value)
        elif _are_never_right(chosen, signs):
            never_right.append(value)
    # A few faces may fool everybody, but only screens are as many as the trials.
    if cells.isin(screens + never_right).mean() >= ALTERNATING_SHARE:
        screens += never_right
    return _Split(column, screens, [value for value in values if value not in screens])


def _are_timed(chosen: pd.Series, signs: Signs) -> bool:
    stand_out = _is_steady(signs.rt[chosen]) and not _is_steady(signs.rt[~chosen])
    return stand_out and _is_alike_for_all(chosen, signs.subject)


def _are_never_right(chosen: pd.Series, signs: Signs) -> bool:
    """Whether these rows all fail by design. A column such as `feedback` gathers errors too."""
    if not signs.failed[chosen].all():
        return False
    wrong_answers = signs.failed & signs.rt.notna()
    are_just_the_errors = wrong_answers[chosen].any() and not wrong_answers[~chosen].any()
    return not are_just_the_errors and _is_alike_for_all(chosen, signs.subject)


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
