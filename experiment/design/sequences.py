"""The order of a block's trials, and the side that each takes.

A released rule never changes, or stopped sessions could not resume. `key` is the seed, the slot
and whatever else tells one sequence from another.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import groupby
from random import Random

from facespace.experiment.design.counterbalancing import by_cell
from facespace.experiment.design.trial import Side, opposite
from facespace.shuffling import shuffled
from facespace.study.design import Condition, Design, Level

Showing = tuple[Condition, Side]

MAX_RUN = 4  # trials in a row with the same side
ATTEMPTS = 20  # at an order with no longer run: nine in ten succeed


def item_of(design: Design, condition: Condition) -> Level:
    """The face that a condition shows. With no item column, it is known by its first image."""
    if design.item is not None:
        return condition.values[design.item]
    return next(iter(condition.images.values()))


def fair_sides(length: int, *key: object) -> list[Side]:
    """Sides that are balanced to within one, with no run longer than `MAX_RUN`."""
    random = Random(repr(key)).random  # the one method whose numbers Python promises to keep
    left_has_the_odd_one = random() < 0.5
    lefts = (length + left_has_the_odd_one) // 2
    remaining: dict[Side, int] = {"left": lefts, "right": length - lefts}
    sides: list[Side] = []
    run = 0
    for trials_to_go in range(length, 0, -1):
        side: Side = "left" if random() * trials_to_go < remaining["left"] else "right"
        run_is_full = run == MAX_RUN and sides[-1] == side
        # Each of this side's remaining trials can break up only one run of the other's.
        other_cannot_wait = remaining[opposite(side)] > MAX_RUN * remaining[side]
        if run_is_full or other_cannot_wait:
            side = opposite(side)
        run = run + 1 if sides and sides[-1] == side else 1
        remaining[side] -= 1
        sides.append(side)
    return sides


def each_item_once(
    design: Design, conditions: Sequence[Condition], order_key: tuple, sides_key: tuple
) -> list[Showing]:
    """Version 1, for blocks with one condition for each item: a plain shuffle."""
    by_item = {item_of(design, condition): condition for condition in conditions}
    in_order = [by_item[item] for item in shuffled(by_item, *order_key)]
    return list(zip(in_order, fair_sides(len(in_order), *sides_key), strict=True))


def spaced(
    design: Design, conditions: Sequence[Condition], previous: Condition | None, *key: object
) -> list[Showing]:
    """Version 2: every condition `repeats` times, with no item twice in a row if that can be.

    If it cannot, as with a single morph, no condition comes twice in a row.
    """
    showings = _with_balanced_sides(design, conditions, key)
    names: list[Hashable] = [item_of(design, condition) for condition, _ in showings]
    previous_name: Hashable = item_of(design, previous) if previous else None
    if not _can_be_spaced(names):
        names, previous_name = [id(condition) for condition, _ in showings], id(previous)
    if not _can_be_spaced(names):
        names = list(range(len(showings)))
    sides = [side for _, side in showings]
    for attempt in range(ATTEMPTS):
        queue = shuffled(range(len(showings)), *key, "order", attempt)
        order = _drawn_apart(queue, names, sides, previous_name)
        runs = groupby(sides[index] for index in order)
        if max(len(list(run)) for _, run in runs) <= MAX_RUN:
            break
    return [showings[index] for index in order]


def _with_balanced_sides(
    design: Design, conditions: Sequence[Condition], key: tuple
) -> list[Showing]:
    """Sides alternate down a sorted list, which balances each condition, cell and block."""
    cells = by_cell(conditions, design.factors_that_are("mixed"))
    side: Side = shuffled(("left", "right"), *key, "first side")[0]  # type: ignore[assignment]
    showings = []
    for cell in sorted(cells):
        members = cells[cell]
        mixed = [members[index] for index in shuffled(range(len(members)), *key, cell)]
        for condition in sorted(mixed, key=lambda condition: condition.answer or ""):
            for _ in range(design.repeats):
                showings.append((condition, side))
                side = opposite(side)
    return showings


def _can_be_spaced(names: Sequence[Hashable]) -> bool:
    return 2 * max(Counter(names).values()) <= len(names) + 1


def _drawn_apart(
    queue: list[int], names: Sequence[Hashable], sides: Sequence[Side], previous: Hashable
) -> list[int]:
    """Take the first of the queue that has another name than the last, and breaks a full run."""
    remaining = Counter(names)
    most_of_one_name = max(remaining.values())
    order: list[int] = []
    while queue:
        must_come = None  # a name that fills over half of the rest cannot wait
        if 2 * most_of_one_name > len(queue):
            commonest, most_of_one_name = remaining.most_common(1)[0]
            must_come = commonest if 2 * most_of_one_name > len(queue) else None
        last_sides = {sides[index] for index in order[-MAX_RUN:]}
        run_is_full = len(order) >= MAX_RUN and len(last_sides) == 1

        chosen = None
        for index in queue:
            is_allowed = (
                names[index] != previous if must_come is None else names[index] == must_come
            )
            if not is_allowed:
                continue
            if chosen is None:
                chosen = index
            if not (run_is_full and sides[index] in last_sides):
                chosen = index
                break
        assert chosen is not None
        queue.remove(chosen)
        order.append(chosen)
        previous = names[chosen]
        remaining[previous] -= 1
    return order
