"""One subject's trials. The next is a function of the design, the slot and the answers so far."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from facespace.experiment.design.counterbalancing import Plan, Slot, by_cell, cell_of
from facespace.experiment.design.sequences import (
    Showing,
    each_item_once,
    fair_sides,
    item_of,
    spaced,
)
from facespace.experiment.design.trial import Side, Step
from facespace.shuffling import shuffled
from facespace.study.design import Cell, Condition, Level

if TYPE_CHECKING:
    from facespace.experiment.design.staircase import Staircase


@dataclass
class _Track:
    """A staircase, its conditions at each level, and how often it has shown each item."""

    staircase: "Staircase"
    conditions: dict[Level, list[Condition]]
    shown: Counter[Level] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Turn:
    """A trial whose condition a staircase will choose."""

    block: int
    number: int
    track: _Track
    side: Side


class Schedule:
    """Ask for `next_step`, and then `record` its response. To resume, do so for each logged trial.

    `block_limit` cuts every block short, for a pilot.
    """

    def __init__(
        self, plan: Plan, slot: Slot, practice_trials: int = 0, block_limit: int | None = None
    ) -> None:
        self.slot = slot
        self.practice_trials = practice_trials
        self.trials_per_block = min(plan.trials_per_block, block_limit or plan.trials_per_block)
        self.done = 0
        self._plan, self._design = plan, plan.design
        self._key = (plan.seed, slot.number)
        self._latest: Condition | None = None
        self._planned: list[Step | _Turn] = [*self._practice()]
        for number, block in enumerate(slot.order or plan.blocks, 1):
            is_adaptive = self._design.adaptive is not None
            trials = self._turns(number, block) if is_adaptive else self._steps(number, block)
            self._planned += islice(trials, self.trials_per_block)

    def __len__(self) -> int:
        return len(self._planned)

    @property
    def is_finished(self) -> bool:
        return self.done >= len(self._planned)

    def conditions_to_come(self) -> Iterator[Condition]:
        """Those that may still be shown, the soonest first."""
        tracks_seen = set()
        for planned in self._planned[self.done :]:
            if isinstance(planned, Step):
                yield planned.condition
            elif id(planned.track) not in tracks_seen:
                tracks_seen.add(id(planned.track))
                for at_level in planned.track.conditions.values():
                    yield from at_level

    def next_step(self, logged: Mapping[str, str] | None = None) -> Step:
        """The next trial. Given its `logged` row, a staircase need not choose the level again."""
        planned = self._planned[self.done]
        if isinstance(planned, Step):
            return planned
        assert self._design.adaptive is not None
        track = planned.track
        level_by_text = {str(level): level for level in track.conditions}
        level = level_by_text.get(logged.get(self._design.adaptive.name, "")) if logged else None
        if level is None:
            level = track.staircase.next_level()
        condition = self._least_shown(track, level)
        return Step(planned.block, planned.number, condition, planned.side)

    def record(self, step: Step, response: str | None) -> None:
        """Move on. A timeout is a wrong answer, and no answer at all where none is right."""
        planned, adaptive = self._planned[self.done], self._design.adaptive
        if isinstance(planned, _Turn) and adaptive is not None:
            level = step.condition.values[adaptive.name]
            planned.track.shown[item_of(self._design, step.condition)] += 1
            if self._tracks_accuracy:
                planned.track.staircase.record(level, response == step.condition.answer)
            elif response is not None:
                planned.track.staircase.record(level, response == self._design.responses[-1])
        self._latest = step.condition
        self.done += 1

    def _least_shown(self, track: _Track, level: Level) -> Condition:
        """Of a level's conditions, one whose item was not just shown, and has been least often."""
        candidates = track.conditions[level]
        latest_item = item_of(self._design, self._latest) if self._latest else None

        def familiarity(index: int) -> tuple[bool, int]:
            item = item_of(self._design, candidates[index])
            return item == latest_item, track.shown[item]

        in_random_order = shuffled(range(len(candidates)), *self._key, "item", self.done)
        return candidates[min(in_random_order, key=familiarity)]

    def _practice(self) -> Iterator[Step]:
        """Practice goes round the items and the blocks. It uses spare items, if there are any."""
        if not self.practice_trials:
            return
        design, blocks = self._design, list(self._plan.blocks.values())
        groups = by_cell(design.practice or design.conditions, design.between)
        by_item: dict[Level, list[Condition]] = {}
        for condition in groups[self._plan.group_of(self.slot)]:
            by_item.setdefault(item_of(design, condition), []).append(condition)
        items = shuffled(by_item, *self._key, "practice")
        for index, side in enumerate(fair_sides(self.practice_trials, *self._key, 0)):
            of_item, block = by_item[items[index % len(items)]], blocks[index % len(blocks)]
            candidates = [c for c in of_item if cell_of(c, design.blocked) == block] or of_item
            choice = shuffled(range(len(candidates)), *self._key, "practice", index)[0]
            yield Step(0, index + 1, candidates[choice], side)

    def _steps(self, number: int, block: Level) -> Iterator[Step]:
        conditions = self._plan.conditions(self.slot, block)
        showings: list[Showing]
        if self._design.schedule_version == 1:
            order_key, sides_key = (*self._key, block), (*self._key, number)
            showings = each_item_once(self._design, conditions, order_key, sides_key)
        else:
            last = self._planned[-1] if self._planned else None
            previous = last.condition if isinstance(last, Step) else None
            showings = spaced(self._design, conditions, previous, *self._key, number)
        for trial, (condition, side) in enumerate(showings, 1):
            yield Step(number, trial, condition, side)

    def _turns(self, number: int, block: Level) -> Iterator[_Turn]:
        """Interleaved staircases: each round has one trial of each, in a new order."""
        length = self._design.staircase_trials or 0
        staircases = self._plan.staircases(self._plan.conditions(self.slot, block))
        tracks = {cell: self._new_track(members) for cell, members in staircases.items()}
        sides = {cell: fair_sides(length, *self._key, number, cell) for cell in tracks}
        latest: Cell | None = None
        for round_number in range(length):
            cells = shuffled(tracks, *self._key, number, "round", round_number)
            if cells[0] == latest:
                cells.reverse()
            latest = cells[-1]
            for place, cell in enumerate(cells, 1):
                trial = round_number * len(cells) + place
                yield _Turn(number, trial, tracks[cell], sides[cell][round_number])

    def _new_track(self, conditions: list[Condition]) -> _Track:
        from facespace.experiment.design.staircase import Staircase  # its libraries load slowly

        assert self._design.adaptive is not None
        at_levels = by_cell(conditions, [self._design.adaptive])
        by_level = {level: at_levels[(level,)] for (level,) in sorted(at_levels)}
        chance = self._design.chance if self._tracks_accuracy else None
        return _Track(Staircase(list(by_level), chance), by_level)

    @cached_property
    def _tracks_accuracy(self) -> bool:
        adaptive = self._design.adaptive
        return adaptive is not None and self._design.tracks_accuracy(adaptive)
