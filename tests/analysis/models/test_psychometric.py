import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_observers import MORPH, OBSERVERS, Observers
from simulated_trials import design_of

from facespace.analysis.models import psychometric
from facespace.analysis.models.psychometric import psychometric_functions
from facespace.analysis.models.psychometric_scale import scale_of
from facespace.analysis.report.psychometric_figure import psychometric_figures
from facespace.analysis.report.psychometric_text import psychometric_methods, psychometric_results

ESTIMATES = ["threshold", "threshold_low", "threshold_high", "width"]
RISING = [0.02, 0.05, 0.2, 0.5, 0.8, 0.95, 0.98]


def answers(shares, levels=MORPH, trials=100, measure="chose", **columns):
    """Trials that have just these shares of ones."""
    ones = np.arange(trials) < np.round(trials * np.array(shares))[:, None]
    table = {"subject": "s1", "level": np.repeat(levels, trials), measure: ones.ravel() * 1.0}
    return pd.DataFrame(table | columns)


def fit(trials, others=(), measure="chose", **changes):
    design = design_of(trials, within=[*others, "level"], measures=[measure], item=None)
    design = replace(design, **changes)
    return psychometric_functions(trials, design, design.factors[-1])


@pytest.mark.parametrize(
    "kind", ["two responses, unequal lapses", "accuracy, falling, log scale", "up-down, 60 trials"]
)
def test_thresholds_are_recovered_and_their_intervals_cover(kind):
    found = OBSERVERS[kind].recovery(30)
    assert abs(found["bias"]) < 0.1
    assert found["rms_error"] < 0.2
    assert found["coverage"] >= 0.85
    assert found["flagged"] < 0.1


def test_the_point_of_equality_is_at_half_even_with_unequal_lapses():
    observers = Observers(MORPH, (0, 0), width=30, floor=0.01, lapse=0.2)
    row = fit(answers(observers.shares(4), trials=1000)).table.iloc[0]
    assert row.threshold == pytest.approx(4, abs=0.3)  # the rise's own middle is at 0.9
    assert row.width == pytest.approx(30, rel=0.05)
    assert row.lapse == pytest.approx(0.2, abs=0.015)


def test_a_log_scale_reports_in_the_users_units_and_takes_a_level_of_zero():
    observers = Observers((1, 2, 4, 8, 16, 32), (0, 0), width=2, floor=0.02, is_log=True)
    result = fit(answers([0.02, *observers.shares(5)], (0, *observers.levels), trials=500))
    assert result.table["threshold"].item() == pytest.approx(5, rel=0.02)
    assert result.table["width"].item() == pytest.approx(5 * (np.e - 1 / np.e), rel=0.06)
    assert "logarithm of level" in psychometric_methods(result)[0]


@settings(max_examples=8)
@given(st.sampled_from([-1e4, -1, 1e-4, 3]), st.integers(-50, 50))
def test_thresholds_follow_any_change_of_units_or_direction(gain, shift):
    shares = [0.02, 0.03, 0.1, 0.3, 0.7, 0.9, 0.97]
    plain = fit(answers(shares)).table.iloc[0]
    moved = fit(answers(shares, (np.array(MORPH) + shift) * gain)).table.iloc[0]
    ends = np.sort((np.array([plain.threshold_low, plain.threshold_high]) + shift) * gain)
    expected = [(plain.threshold + shift) * gain, *ends, plain.width * abs(gain)]
    assert list(moved[ESTIMATES]) == pytest.approx(expected)
    assert moved.direction == ("rising" if gain > 0 else "falling")


@pytest.mark.parametrize(
    ("levels", "is_log"),
    [
        ([5, 15, 98], True),
        ([1, 2, 3, 5, 10, 20, 50], True),
        ([0, 25, 50, 75, 100], False),
        ([0, 30, 40, 50, 60, 70, 100], False),
        ([4, 5, 6, 7, 8, 9, 10, 12, 15, 20], False),
        ([-8, -4, -2, 2, 4, 8], False),
    ],
)
def test_only_geometric_levels_get_a_log_scale(levels, is_log):
    assert scale_of(np.array(levels, float)).is_log == is_log


def test_unusable_functions_are_flagged_and_not_averaged_in():
    subjects = {
        "good": (RISING, 100, ""),
        "good too": (RISING, 100, ""),
        "high": ([0, 0, 0, 0.01, 0.03, 0.1, 0.3], 100, psychometric.ABOVE),
        "low": ([0.7, 0.9, 1, 1, 1, 1, 1], 100, psychometric.BELOW),
        "one key": ([1] * 7, 20, psychometric.BELOW),
        "guessing": ([0.5] * 7, 20, psychometric.FLAT),
        "swapped": (RISING[::-1], 20, psychometric.REVERSED),
        "brief": (RISING, 1, psychometric.TOO_FEW),
        "asleep": (RISING, 5, psychometric.TOO_FEW),
    }
    trials = pd.concat(
        answers(shares, trials=number, subject=name)
        for name, (shares, number, _) in subjects.items()
    )
    trials["chose"] = trials["chose"].where(trials["subject"] != "asleep")
    result = fit(trials)
    table = result.table.set_index("subject")
    assert table["flag"].to_dict() == {name: flag for name, (*_, flag) in subjects.items()}
    assert table.loc[table["flag"] != "", ESTIMATES].isna().all(axis=None)
    left_out, mean = psychometric_results(result)
    assert "Of 9 psychometric functions, 7 were left out" in left_out
    assert "was 0.0 (95% CI 0.0 to 0.0, n = 2)" in mean
    (figure,) = psychometric_figures(result)
    assert len(figure.axes) == 9


def test_a_cell_at_ceiling_takes_the_direction_of_the_others():
    falling = answers(1 - np.array(RISING) / 2, measure="correct", kind="hard")
    at_ceiling = answers([1] * 7, measure="correct", kind="easy")
    table = fit(pd.concat([falling, at_ceiling]), ["kind"], "correct").table
    assert table["flag"].tolist() == [psychometric.ABOVE, ""]


def test_the_lower_asymptote_is_chance_and_is_estimated_if_the_data_deny_a_half():
    shares = 0.25 + 0.75 * np.array(RISING)
    trials = answers(shares, measure="correct", trials=200)
    for chance in (0.25, None):
        row = fit(trials, measure="correct", chance=chance).table.iloc[0]
        assert row.threshold == pytest.approx(0, abs=1)
        assert row.lower_asymptote == pytest.approx(0.25, abs=0.03)
    assumed = fit(
        answers(0.5 + np.array(RISING) / 2, measure="correct"), (), "correct", chance=None
    )
    assert "an assumed chance level of 50%" in psychometric_methods(assumed)[1]


def test_of_two_names_the_second_counts_but_in_a_choice_a_does():
    trials = answers(RISING)
    trials["response"] = np.where(trials["chose"], "a", "b")
    named = {"measure": "response", "responses": ("a", "b"), "chance": None}
    assert fit(trials, **named).table["direction"].item() == "falling"
    assert fit(trials, **named, task="choice").table["direction"].item() == "rising"


def test_a_staircase_with_a_new_level_in_every_trial_is_fitted():
    random = np.random.default_rng(0)
    levels = random.normal(0, 10, 400)
    chose = (levels + random.normal(0, 5, 400) > 3) * 1.0
    row = fit(pd.DataFrame({"subject": "s1", "level": levels, "chose": chose})).table.iloc[0]
    assert row.threshold_low < 3 < row.threshold_high < row.threshold_low + 4


@pytest.mark.parametrize(
    ("trials", "reason"),
    [
        (answers([0.2, 0.8], [1, 2]), "fewer than 3 levels"),
        (answers([0.2, 0.5, 0.8], ["x", "y", "z"]), "not numbers"),
        (answers(RISING).assign(chose=np.arange(700.0)), "no measure"),
        (answers(RISING, trials=800).assign(subject=range(5600)), "past the limit"),
    ],
)
def test_data_that_allow_no_function_give_the_reason(trials, reason):
    result = fit(trials)
    assert result.table.empty
    assert reason in psychometric_results(result)[0]
    assert list(psychometric_figures(result)) == []


def test_every_function_is_drawn_once_and_names_stay_text():
    conditions = [f"$\\bad{number}$" for number in range(5)]
    result = fit(pd.concat(answers(RISING, _kind=name) for name in conditions), ["_kind"])
    assert list(result.table)[:6] == ["subject", "_kind", *ESTIMATES]
    many = [replace(f, subject=f"$\\s{n}$") for n in range(25) for f in result.functions]
    pages = list(psychometric_figures(replace(result, functions=tuple(many))))
    assert [len(page.axes) for page in pages] == [24, 1, 24, 1]
    assert sum(len(axis.collections) for page in pages for axis in page.axes) == 125
    assert len(pages[1].legends[0].get_texts()) == 4
    pages[1].savefig(io.BytesIO(), format="png")
