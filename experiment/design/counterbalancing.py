"""Which subject gets which group and which order of blocks.

Every choice follows from the study's seed, in ways that are the same on every system and in every
Python. A session therefore resumes, and two booths agree, anywhere.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeVar

from facespace.errors import FacespaceError
from facespace.shuffling import shuffled
from facespace.study.design import Cell, Condition, Design, Factor, Level, level_text
from facespace.wording import count

T = TypeVar("T")

MAX_SLOTS = 5000
MAX_TRIALS = 20_000  # for one subject: more than ten hours
MIN_STAIRCASE_LEVELS = 3


@dataclass(frozen=True)
class Slot:
    """One subject's place in the plan: a level of each between factor, and the blocks in order."""

    number: int
    group: dict[str, Level]
    order: tuple[Level, ...]


def cell_of(condition: Condition, factors: Iterable[Factor]) -> Cell:
    return tuple(condition.values[factor.name] for factor in factors)


def by_cell(
    conditions: Iterable[Condition], factors: Sequence[Factor]
) -> dict[Cell, list[Condition]]:
    cells = defaultdict(list)
    for condition in conditions:
        cells[cell_of(condition, factors)].append(condition)
    return dict(cells)


def cell_name(cell: Cell) -> Level:
    """A cell's one level, or its levels with commas between them."""
    return cell[0] if len(cell) == 1 else ", ".join(map(level_text, cell))


def block_orders(blocks: Sequence[T]) -> list[tuple[T, ...]]:
    """A Williams square: each block equally often in each place and after each other block.

    Up to three blocks these are all the permutations, as in the paper.
    """
    size = len(blocks)
    steps = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]  # 0 1 -1 2
    rows = [tuple((first + step) % size for step in steps) for first in range(size)]
    with_reversals = sorted({*rows, *(row[::-1] for row in rows)})
    return [tuple(blocks[index] for index in row) for row in with_reversals]


class Plan:
    """A Design's numbered slots. Making one checks that the Design can be balanced."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design = design
        self.seed = seed
        self.groups = _named_cells(design.between)
        self.blocks = _named_cells(design.blocked)  # with no blocked factor, one block named ""
        self._conditions = by_cell(design.conditions, [*design.between, *design.blocked])
        self.trials_per_block = self._common_block_length()
        if self.trials > MAX_TRIALS:
            raise FacespaceError(
                f"Each subject would do {self.trials:,} trials, and the limit is {MAX_TRIALS:,}. "
                "Use fewer `repeats` or conditions, or put a factor `between` subjects."
            )

    @cached_property
    def orders(self) -> list[tuple[Level, ...]]:
        return block_orders(list(self.blocks)) if self.design.blocked else [()]

    @property
    def cells(self) -> int:
        """The number of subjects who fill every group with every order once."""
        return len(self.groups) * len(self.orders)

    @property
    def trials(self) -> int:
        """Each subject's trials, without practice."""
        return len(self.blocks) * self.trials_per_block

    def slot(self, number: int) -> Slot:
        """Each round of slots has every group once, and each cycle has every cell once."""
        if not 1 <= number <= MAX_SLOTS:
            raise FacespaceError(f"There is no slot {number}. Give a `slot` of 1 to {MAX_SLOTS}.")
        cycle, place_in_cycle = divmod(number - 1, self.cells)
        round_number, place_in_round = divmod(place_in_cycle, len(self.groups))
        # The words in these keys are fixed for ever, as every study's slots follow from them.
        group = shuffled(self.groups, self.seed, "modes", cycle, round_number)[place_in_round]
        order = shuffled(self.orders, self.seed, "orders", cycle, group)[round_number]
        names = [factor.name for factor in self.design.between]
        return Slot(number, dict(zip(names, self.groups[group], strict=True)), order)

    def group_of(self, slot: Slot) -> Cell:
        return tuple(slot.group[factor.name] for factor in self.design.between)

    def conditions(self, slot: Slot, block: Level) -> list[Condition]:
        return self._conditions[self.group_of(slot) + self.blocks[block]]

    def staircases(self, conditions: Iterable[Condition]) -> dict[Cell, list[Condition]]:
        """A block's staircases: one for each combination of the mixed factors."""
        return by_cell(conditions, self.design.factors_that_are("mixed"))

    def _common_block_length(self) -> int:
        factors = [*self.design.between, *self.design.blocked]
        lengths = {}
        for cell in product(*(factor.levels for factor in factors)):
            if cell not in self._conditions:
                raise FacespaceError(
                    f"The design cannot be balanced: no row has {_in_words(factors, cell)}. Add "
                    "such rows, or let one of these factors vary from trial to trial."
                )
            lengths[cell] = self._block_length(self._conditions[cell])
        shortest = min(lengths, key=lambda cell: lengths[cell])
        longest = max(lengths, key=lambda cell: lengths[cell])
        if lengths[shortest] != lengths[longest]:
            raise FacespaceError(
                f"The design cannot be balanced: {_in_words(factors, longest)} has "
                f"{count(lengths[longest], 'trial')}, but {_in_words(factors, shortest)} has "
                f"{lengths[shortest]}. Give each group and block equally many rows."
            )
        return lengths[shortest]

    def _block_length(self, conditions: list[Condition]) -> int:
        adaptive, length = self.design.adaptive, self.design.staircase_trials
        if adaptive is None:
            return len(conditions) * self.design.repeats
        if len(self.design.responses) > 2 and self.design.chance is None:
            raise FacespaceError(
                "`adaptive` needs a task with two responses, or with a right answer in every row."
            )
        if not adaptive.is_numeric:
            raise FacespaceError(f"The `adaptive` column, {adaptive.name}, must hold only numbers.")
        if length is None:
            raise FacespaceError("Say how many `trials` each staircase has, such as `trials=60`.")
        staircases = self.staircases(conditions)
        for members in staircases.values():
            levels = {condition.values[adaptive.name] for condition in members}
            if len(levels) < MIN_STAIRCASE_LEVELS:
                others = [factor for factor in self.design.factors if factor != adaptive]
                which = _in_words(others, cell_of(members[0], others)) or "the table"
                raise FacespaceError(
                    f"An `adaptive` factor needs {MIN_STAIRCASE_LEVELS} levels or more in each "
                    f"staircase, and {which} has {len(levels)} of {adaptive.name}. Add rows, or "
                    "name the column of faces as the `item`."
                )
        return len(staircases) * length


def _named_cells(factors: Sequence[Factor]) -> dict[Level, Cell]:
    return {cell_name(cell): cell for cell in product(*(factor.levels for factor in factors))}


def _in_words(factors: Sequence[Factor], cell: Cell) -> str:
    pairs = zip(factors, cell, strict=True)
    return " with ".join(f"{factor.name} = {level_text(level)}" for factor, level in pairs)
