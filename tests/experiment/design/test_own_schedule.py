from collections import Counter
from itertools import groupby, pairwise, product
from statistics import NormalDist

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.staircase import Staircase
from facespace.study.conditions import ConditionsTable, own_design
from facespace.study.settings.design import DesignSettings

from ..scripted import steps_of


def plan_of(seed=1, groups=1, blocks=1, kinds=1, faces=1, levels=1, **roles):
    names = ("group", "half", "kind_of", "face", "level")
    cells = product(*(range(n) for n in (groups, blocks, kinds, faces, levels)))
    rows = [
        {"a": f"{cell}a", "b": f"{cell}b"} | dict(zip(names, map(str, cell), strict=True))
        for cell in cells
    ]
    settings = DesignSettings(
        task="choice", between=["group"], blocked=["half"], mixed=["kind_of"], item="face", **roles
    )
    return Plan(own_design(ConditionsTable("table", dict(enumerate(rows))), settings), seed)


def values(steps, name):
    return [step.condition.values[name] for step in steps]


def imbalance(steps):
    sides = Counter(step.side for step in steps)
    return abs(sides["left"] - sides["right"])


few = st.integers(1, 4)


@given(st.integers(0, 999), few, few, few, st.integers(1, 9), few, st.integers(1, 99))
def test_each_condition_comes_equally_often_with_balanced_sides_and_no_face_twice(
    seed, groups, blocks, kinds, faces, repeats, number
):
    plan = plan_of(seed, groups, blocks, kinds, faces, repeats=repeats)
    slot = plan.slot(number)
    steps = steps_of(Schedule(plan, slot))
    assert set(values(steps, "group")) == {slot.group["group"]}
    assert tuple(half for half, _ in groupby(values(steps, "half"))) == slot.order
    shown = Counter(step.condition.images["a"] for step in steps)
    assert len(shown) == blocks * kinds * faces and set(shown.values()) == {repeats}
    for names in (["half"], ["half", "kind_of"], ["half", "kind_of", "face"]):
        cells = {}
        for step in steps:
            cells.setdefault(tuple(step.condition.values[n] for n in names), []).append(step)
        assert max(map(imbalance, cells.values())) <= 1
    if faces > 1:
        assert all(a != b for a, b in pairwise(values(steps, "face")))
    elif kinds > 1:
        assert all(a.condition is not b.condition for a, b in pairwise(steps))


def test_orders_look_random_and_have_no_long_run_of_one_side():
    plan = plan_of(kinds=3, faces=10, repeats=2)
    orders = [steps_of(Schedule(plan, plan.slot(number))) for number in range(1, 41)]
    for steps in orders:
        assert max(len(list(run)) for _, run in groupby(step.side for step in steps)) <= 4
    early = Counter(kind for steps in orders for kind in values(steps[:20], "kind_of"))
    assert max(early.values()) < 1.25 * min(early.values())
    repeats = np.mean([a.side == b.side for steps in orders for a, b in pairwise(steps)])
    assert 0.4 < repeats < 0.52


def test_a_later_release_must_keep_these_schedules_too():
    plan = plan_of(1996, groups=2, blocks=2, kinds=2, faces=2)
    steps = steps_of(Schedule(plan, plan.slot(1), practice_trials=2))

    def in_short(step):
        """A digit for each factor's level, and a letter for the side."""
        return "".join(map(str, step.condition.values.values())) + step.side[0]

    trials = " ".join(map(in_short, steps))
    assert trials == "10110l 11100r 11110l 11000l 11010r 11100r 10010r 10000l 10110r 10100l"


def test_staircases_are_interleaved_and_each_finds_its_own_threshold():
    plan = plan_of(kinds=2, faces=3, levels=15, adaptive="level", trials=30)

    def respond(step):
        threshold = (3.5, 10.5)[step.condition.values["kind_of"]]
        return "a" if step.condition.values["level"] > threshold else "b"

    steps = steps_of(Schedule(plan, plan.slot(1)), respond)
    assert all(a != b for a, b in pairwise(values(steps, "face")))
    for kind, threshold in enumerate((3.5, 10.5)):
        of_kind = [step for step in steps if step.condition.values["kind_of"] == kind]
        assert len(of_kind) == 30 and imbalance(of_kind) == 0
        assert kind in values(steps[:2], "kind_of")
        assert abs(np.mean(values(of_kind[-10:], "level")) - threshold) < 1

    resumed = Schedule(plan, plan.slot(1))
    for step in steps[:25]:
        logged = resumed.next_step({"level": str(step.condition.values["level"])})
        resumed.record(logged, respond(logged))
    assert steps_of(resumed, respond) == steps[25:]


def test_a_staircase_of_right_answers_settles_near_the_threshold_from_either_side():
    rng = np.random.default_rng(0)
    for sign in (1, -1):
        late_levels = []
        for _ in range(4):
            staircase = Staircase(range(21), chance=0.5)
            for trial in range(50):
                level = staircase.next_level()
                hit_rate = 0.5 + 0.48 * NormalDist().cdf(sign * (level - 6) / 2)
                staircase.record(level, rng.random() < hit_rate)
                if trial >= 30:
                    late_levels.append(level)
        assert abs(np.median(late_levels) - 6) <= 2.5
