from statistics import NormalDist

import pandas as pd
import pytest

import facespace
from facespace import FacespaceError

from ..colours import colour_study, rows_for


def simulated(study, **options):
    folder = facespace.simulate(study, **options).folder
    return pd.concat(map(pd.read_csv, folder.glob("*.csv")))


def test_the_stated_threshold_and_its_shift_show_in_the_answers(tmp_path):
    rows = [
        {"image": f"{level // 10}.png", "morph": level, "after": after}
        for level in range(0, 101, 10)
        for after in ("x", "y")
    ]
    study = colour_study(tmp_path, "identify", rows, responses=["low", "high"], repeats=10)
    trials = simulated(study, subjects=40, threshold=40, width=33, effects={"after": 20})
    share = (trials["response"] == "high").groupby([trials["after"], trials["morph"]]).mean()
    assert [share["x", 30], share["y", 50]] == pytest.approx([0.5, 0.5], abs=0.08)
    assert share["x", 40] == pytest.approx(NormalDist().cdf(1), abs=0.08)
    assert "threshold of 40" in str(facespace.simulate(study, threshold=40))
    with pytest.raises(FacespaceError, match=r"`effects` names morph.*after"):
        facespace.simulate(study, effects={"morph": 1})


@pytest.mark.parametrize(
    ("task", "measure", "neutral"),
    [
        ("match", lambda t: t["correct"], 0.74),
        ("same-different", lambda t: t["correct"], 0.74),
        ("identify", lambda t: t["correct"], 0.74),
        ("choice", lambda t: t["response"] == "a", 0.5),
        ("rate", lambda t: (t["response"] - 1) / 6, 0.5),
    ],
)
def test_every_task_is_simulated_with_its_stated_bias(tmp_path, task, measure, neutral):
    study = colour_study(tmp_path, task, rows_for(task, 10), repeats=4)
    assert measure(simulated(study, subjects=30, bias=0)).mean() == pytest.approx(neutral, abs=0.06)
    assert measure(simulated(study, bias=1.5)).mean() > neutral + 0.15


def test_the_papers_observer_takes_no_stated_values(study):
    with pytest.raises(FacespaceError, match="looks at the images"):
        facespace.simulate(study, threshold=5)


def test_ratings_take_a_plain_effect_of_a_numeric_factor_in_any_letter_case(tmp_path):
    rows = [{"image": f"{n}.png", "Age": 20 + 10 * (n % 3)} for n in range(6)]
    study = colour_study(tmp_path, "rate", rows, repeats=10)
    ratings = simulated(study, subjects=20, effects={"Age": -1}).groupby("age")["response"].mean()
    assert 0.3 < ratings[20] - ratings[40] < 3


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300])
@pytest.mark.parametrize("setting", ["threshold", "width", "bias", "effects"])
def test_a_stated_value_that_is_no_usable_number_is_refused(tmp_path, setting, value):
    rows = [{"image": f"{n}.png", "morph": n % 3, "after": "xy"[n % 2]} for n in range(6)]
    study = colour_study(tmp_path, "rate", rows)
    with pytest.raises(FacespaceError, match=f"`{setting}` must be from"):
        facespace.simulate(study, **{setting: {"after": value} if setting == "effects" else value})
