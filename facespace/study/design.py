"""The Design: all that the runner, the simulator and the analysis know of an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from facespace.wording import some

TaskName = Literal["match", "choice", "same-different", "identify", "rate"]
Role = Literal["between", "blocked", "mixed", "adaptive"]
Level = int | float | str
Cell = tuple[Level, ...]  # one level of each of some factors
MAX_LEVELS_LISTED = 12


@dataclass(frozen=True)
class Factor:
    """A column of the conditions whose effect is of interest.

    A `between` factor has one level for each subject. A `blocked` one has a block for each level,
    in counterbalanced orders. A `mixed` one varies from trial to trial, and so does an `adaptive`
    one, whose level a staircase chooses.
    """

    name: str
    role: Role
    levels: tuple[Level, ...]  # all numbers or all text, in the order for tables and figures
    title: str = ""  # its name in reports, if that is not `name`
    level_titles: Mapping[Level, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def is_numeric(self) -> bool:
        return not any(isinstance(level, str) for level in self.levels)

    def level_label(self, level: Level) -> str:
        return self.level_titles.get(level, level_text(level))

    @property
    def with_levels(self) -> str:
        """`view (front and side)`, or `percent (21 levels from 0 to 100)`."""
        labels = [self.level_label(level) for level in self.levels]
        if self.is_numeric and len(labels) > MAX_LEVELS_LISTED:
            return f"{self.label} ({len(labels):,} levels from {labels[0]} to {labels[-1]})"
        return f"{self.label} ({some(labels, MAX_LEVELS_LISTED)})"


@dataclass(frozen=True)
class Condition:
    """One kind of trial: a row of the conditions table."""

    images: Mapping[str, str]  # each image column's file, relative to the study's `stimuli/`
    values: Mapping[str, Level]  # the factors, the item and other columns, which go into the log
    answer: str | None = None  # the right response, if there is one
    rotation_deg: float = 0  # clockwise
    trigger: int | None = None  # the byte that marks the onset for EEG


@dataclass(frozen=True)
class Design:
    """An experiment. That of a table of trials has no `task` and no `conditions`.

    `measures` are columns of the log: `rt`, `correct` where there is a right answer, and
    `response` where the answer itself is of interest. `responses` are the values of that column.
    """

    task: TaskName | None
    factors: tuple[Factor, ...]
    measures: tuple[str, ...]
    item: str | None = None  # the column that names the face, which recurs across conditions
    chance: float | None = None  # the share of right answers that guessing gives
    responses: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    repeats: int = 1  # showings of each condition to a subject
    staircase_trials: int | None = None  # the length of each staircase
    practice: tuple[Condition, ...] = ()  # conditions to practise on, if not those above
    name: str = ""  # "1996" for the paper's experiment
    schedule_version: int = 2  # a study keeps its schedules for ever, so new rules get a new number

    def factors_that_are(self, *roles: Role) -> tuple[Factor, ...]:
        return tuple(factor for factor in self.factors if factor.role in roles)

    @property
    def between(self) -> tuple[Factor, ...]:
        return self.factors_that_are("between")

    @property
    def within(self) -> tuple[Factor, ...]:
        return self.factors_that_are("blocked", "mixed", "adaptive")

    @property
    def blocked(self) -> tuple[Factor, ...]:
        return self.factors_that_are("blocked")

    @property
    def adaptive(self) -> Factor | None:
        found = self.factors_that_are("adaptive")
        return found[0] if found else None

    def tracks_accuracy(self, factor: Factor) -> bool:
        """Whether the psychometric function along `factor` is one of right answers.

        If not, it is that of the second of the two `responses`. So it is where the level itself
        decides the answer, as along a morph.
        """
        if self.chance is None:
            return False
        if self.task not in ("identify", "same-different"):
            return True
        answers: dict[Level, set[str | None]] = {}
        for condition in self.conditions:
            answers.setdefault(condition.values[factor.name], set()).add(condition.answer)
        return len(self.responses) > 2 or all(len(found) > 1 for found in answers.values())


def places_of(cell: Cell, factors: Sequence[Factor]) -> list[int]:
    """Where each level of a cell stands among its factor's. Cells are sorted by this."""
    return [factor.levels.index(level) for factor, level in zip(factors, cell, strict=True)]


def level_text(level: Level) -> str:
    """A level as it is written: 50.0 is `50`."""
    return f"{level:.12g}" if isinstance(level, float) else str(level)
