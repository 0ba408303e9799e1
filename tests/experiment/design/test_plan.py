from collections import Counter
from itertools import groupby, pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.experiment.design.plan import Plan, block_orders, correct_sides
from facespace.study.folder import Study
from facespace.study.paper import MODES

from ..outsider import configure, make_study

seeds = st.integers(0, 2**40)
plans = st.builds(
    Plan,
    seed=seeds,
    modes=st.integers(1, 4).map(lambda n: MODES[:n]),
    levels=st.sets(st.integers(1, 200), min_size=1, max_size=6).map(sorted).map(tuple),
    faces=st.integers(1, 60).map(lambda n: tuple(f"f{i}" for i in range(n))),
    spare_faces=st.sampled_from([(), ("spare",)]),
    practice_trials=st.integers(0, 7),
)


def assert_fair(sides):
    assert abs(sides.count("left") - sides.count("right")) <= 1
    assert all(len(list(run)) <= 4 for _, run in groupby(sides))


@given(seeds)
def test_24_subjects_fill_the_papers_design_once_and_so_do_the_next_24(seed):
    plan = Plan(seed, MODES, (5, 15, 98), ("a",))
    cells = sorted((mode, order) for mode in MODES for order in permutations((5, 15, 98)))
    for first in (1, 25):
        slots = [plan.slot(number) for number in range(first, first + 24)]
        assert sorted((slot.mode, slot.order) for slot in slots) == cells


@given(plans)
def test_groups_are_level_after_every_round_and_cells_after_every_cycle(plan):
    slots = [plan.slot(number + 1) for number in range(2 * plan.cells)]
    for start in range(0, len(slots), len(plan.modes)):
        assert {slot.mode for slot in slots[start : start + len(plan.modes)]} == set(plan.modes)
    for cycle in (slots[: plan.cells], slots[plan.cells :]):
        assert len({(slot.mode, slot.order) for slot in cycle}) == plan.cells


@pytest.mark.parametrize("n", range(2, 9))
def test_each_level_comes_equally_often_in_each_place_and_after_each_other(n):
    orders = block_orders(tuple(range(n)))
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (n * n, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (n * (n - 1), 1)


@given(plans, st.integers(1, 500))
def test_a_block_shows_each_face_once_at_one_level_with_fair_sides(plan, number):
    slot = plan.slot(number)
    schedule = plan.schedule(slot)
    practice = schedule[: plan.practice_trials]
    assert {trial.block for trial in practice} <= {0}
    assert {trial.face for trial in practice} <= set(plan.spare_faces or plan.faces)
    assert len(schedule) == plan.practice_trials + plan.trials
    for block, level in enumerate(slot.order, 1):
        trials = [trial for trial in schedule if trial.block == block]
        assert sorted(trial.face for trial in trials) == sorted(plan.faces)
        assert [trial.number for trial in trials] == list(range(1, len(trials) + 1))
        assert {(trial.mode, trial.components) for trial in trials} == {(slot.mode, level)}
        assert_fair([trial.correct_side for trial in trials])


def test_sides_are_fair_at_every_length_and_do_not_merely_alternate():
    for count in [*range(40), 100, 1000]:
        for seed in range(20):
            sides = correct_sides(count, seed)
            assert len(sides) == count
            assert_fair(sides)
    assert 0.4 < sum(a == b for a, b in pairwise(sides)) / 1000 < 0.55


def test_the_seed_the_slot_and_the_block_each_change_the_order():
    faces = tuple(map(str, range(20)))
    orders = set()
    for plan in (Plan(seed, MODES, (5, 15), faces) for seed in (1, 2)):
        for schedule in (plan.schedule(plan.slot(number)) for number in (1, 2)):
            orders |= {tuple(t.face for t in schedule if t.block == block) for block in (1, 2)}
    assert len(orders) == 8


def test_a_later_release_must_keep_the_schedule_so_that_sessions_resume():
    plan = Plan(1996, MODES, (5, 15, 98), tuple("abcd"))
    slot = plan.slot(1)
    trials = "".join(trial.face + trial.correct_side[0].upper() for trial in plan.schedule(slot))
    assert (slot.mode, slot.order, trials) == ("TEX", (15, 5, 98), "bLdRaRcLdLaRbRcLaLdRbLcR")


def test_the_settings_choose_modes_levels_and_faces(tmp_path):
    make_study(tmp_path, 5, modes=["pix", "BTH"], faces_per_block=3)
    configure(tmp_path, levels=[98, 5], practice_trials=1)
    plan = Plan.of(Study(tmp_path))
    assert (plan.modes, plan.levels, plan.cells) == (("PIX", "BTH"), (5, 98), 4)
    assert len(plan.faces) == 3 and len({*plan.faces, *plan.spare_faces}) == 4
    configure(tmp_path, levels=[5, 40])
    with pytest.raises(FacespaceError, match=r"at 40 components.*\[5, 15, 98\]"):
        Plan.of(Study(tmp_path))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"fixaton_s": 1}, "fixaton_s is not a setting. Is it experiment.fixation_s"),
        ({"left_key": "Right"}, "must differ"),
        ({"left_key": "escape"}, "left_key`: choose another key"),
        ({"modes": ["TEX", "tex"]}, "modes`: name each one only once"),
        ({"timeout_s": 2000}, "timeout_s"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, setting, message):
    with pytest.raises(FacespaceError, match=message):
        configure(tmp_path, **setting)
