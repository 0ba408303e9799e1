from collections import Counter
from itertools import groupby, pairwise, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.experiment.design.counterbalancing import Plan, block_orders
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.sequences import fair_sides
from facespace.study.design import Condition, Design
from facespace.study.folder import Study
from facespace.study.paper import MODES, paper_factors

from ..outsider import configure, make_study
from ..scripted import steps_of


def paper_plan(seed, modes, levels, faces, spare_faces=()):
    def conditions(names):
        cells = product(modes, levels, names)
        return tuple(Condition({}, {"mode": m, "components": k, "face": f}) for m, k, f in cells)

    design = Design(
        "match",
        paper_factors(modes, levels),
        measures=("rt", "correct"),
        item="face",
        conditions=conditions(faces),
        practice=conditions(spare_faces),
        schedule_version=1,
    )
    return Plan(design, seed)


def column(conditions, name):
    return [condition.values[name] for condition in conditions]


def shown(steps, name):
    return column([step.condition for step in steps], name)


seeds = st.integers(0, 2**40)
plans = st.builds(
    paper_plan,
    seed=seeds,
    modes=st.integers(1, 4).map(lambda n: MODES[:n]),
    levels=st.sets(st.integers(1, 200), min_size=1, max_size=6).map(sorted).map(tuple),
    faces=st.integers(1, 60).map(lambda n: tuple(f"f{i}" for i in range(n))),
    spare_faces=st.sampled_from([(), ("spare",)]),
)


def assert_fair(sides):
    assert abs(sides.count("left") - sides.count("right")) <= 1
    assert all(len(list(run)) <= 4 for _, run in groupby(sides))


@given(seeds)
def test_24_subjects_fill_the_papers_design_once_and_so_do_the_next_24(seed):
    plan = paper_plan(seed, MODES, (5, 15, 98), ("a",))
    cells = sorted((mode, order) for mode in MODES for order in permutations((5, 15, 98)))
    for first in (1, 25):
        slots = [plan.slot(number) for number in range(first, first + 24)]
        assert sorted((slot.group["mode"], slot.order) for slot in slots) == cells


@given(plans)
def test_groups_are_level_after_every_round_and_cells_after_every_cycle(plan):
    slots = [plan.slot(number + 1) for number in range(2 * plan.cells)]
    for start in range(0, len(slots), len(plan.groups)):
        one_round = slots[start : start + len(plan.groups)]
        assert {slot.group["mode"] for slot in one_round} == set(plan.groups)
    for cycle in (slots[: plan.cells], slots[plan.cells :]):
        assert len({(slot.group["mode"], slot.order) for slot in cycle}) == plan.cells


@pytest.mark.parametrize("n", range(2, 9))
def test_each_level_comes_equally_often_in_each_place_and_after_each_other(n):
    orders = block_orders(tuple(range(n)))
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (n * n, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (n * (n - 1), 1)


@given(plans, st.integers(1, 500), st.integers(0, 7))
def test_a_block_shows_each_face_once_at_one_level_with_fair_sides(plan, number, practice_trials):
    slot, design = plan.slot(number), plan.design
    steps = steps_of(Schedule(plan, slot, practice_trials))
    practice = steps[:practice_trials]
    assert {step.block for step in practice} <= {0}
    assert set(shown(practice, "face")) <= set(column(design.practice or design.conditions, "face"))
    assert len(steps) == practice_trials + plan.trials
    assert set(shown(steps, "mode")) == {slot.group["mode"]}
    for block, level in enumerate(slot.order, 1):
        trials = [step for step in steps if step.block == block]
        assert sorted(shown(trials, "face")) == sorted(set(column(design.conditions, "face")))
        assert [step.number for step in trials] == list(range(1, len(trials) + 1))
        assert set(shown(trials, "components")) == {level}
        assert_fair([step.side for step in trials])


def test_sides_are_fair_at_every_length_and_do_not_merely_alternate():
    for count in [*range(40), 100, 1000]:
        for seed in range(20):
            sides = fair_sides(count, seed)
            assert len(sides) == count
            assert_fair(sides)
    repeats = sum(a == b for a, b in pairwise(fair_sides(1000, 19)))
    assert 0.4 < repeats / 1000 < 0.55


def test_the_seed_the_slot_and_the_block_each_change_the_order():
    faces = tuple(map(str, range(20)))
    orders = set()
    for plan in (paper_plan(seed, MODES, (5, 15), faces) for seed in (1, 2)):
        for number in (1, 2):
            faces_shown = shown(steps_of(Schedule(plan, plan.slot(number))), "face")
            orders |= {tuple(faces_shown[:20]), tuple(faces_shown[20:])}
    assert len(orders) == 8


def test_a_later_release_must_keep_the_schedule_so_that_sessions_resume():
    plan = paper_plan(1996, MODES, (5, 15, 98), tuple("abcd"))
    slot = plan.slot(1)
    steps = steps_of(Schedule(plan, slot))
    trials = "".join(step.condition.values["face"] + step.side[0].upper() for step in steps)
    assert (slot.group["mode"], slot.order, trials) == (
        "TEX",
        (15, 5, 98),
        "bLdRaRcLdLaRbRcLaLdRbLcR",
    )


def test_the_settings_choose_modes_levels_and_faces(tmp_path):
    make_study(tmp_path, 5, modes=["pix", "BTH"], faces_per_block=3)
    configure(tmp_path, levels=[98, 5], practice_trials=1)
    design = Study(tmp_path).design
    assert [factor.levels for factor in design.factors] == [("BTH", "PIX"), (5, 98)]
    assert Plan(design, 1).cells == 4
    faces, spare = set(column(design.conditions, "face")), set(column(design.practice, "face"))
    assert (len(faces), len(faces | spare)) == (3, 4)
    configure(tmp_path, levels=[5, 40])
    with pytest.raises(FacespaceError, match=r"at 40 components.*\[5, 15, 98\]"):
        Plan(Study(tmp_path).design, 1)
