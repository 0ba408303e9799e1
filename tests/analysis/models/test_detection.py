from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from simulated_trials import design_of

from facespace.analysis.models.detection import detection, has_detection
from facespace.analysis.report.detection_text import detection_methods


def block(answer, said_different, trials=20, **columns):
    responses = np.where(np.arange(trials) < said_different, "different", "same")
    table = {"subject": "s1", "response": responses, "correct": (responses == answer) * 1}
    return pd.DataFrame(table | columns)


def analysed(blocks, within=(), between=()):
    trials = pd.concat(blocks)
    return detection(trials, design_of(trials, between, within, ["correct"], item=None))


def z(count, trials=20):
    return norm.ppf((count + 0.5) / (trials + 1))


def test_an_observers_sensitivity_and_criterion_are_recovered():
    random = np.random.default_rng(0)
    is_old = random.random(20_000) < 0.3
    says_old = random.normal(np.where(is_old, 0.75, -0.75)) > 0.4
    responses = np.where(says_old, "old", "new")
    trials = pd.DataFrame({"subject": 1, "response": responses, "correct": says_old == is_old})
    row = analysed([trials]).table.iloc[0]
    assert (row.d_prime, row.criterion) == pytest.approx((1.5, 0.4), abs=0.05)


def test_perfect_rates_are_corrected_and_timeouts_left_out():
    timeouts = block("same", 0, 3).assign(response=None, correct=0)
    result = analysed([block("different", 20), block("same", 0), timeouts])
    assert result.signal == "different"
    assert result.table["d_prime"].item() == pytest.approx(z(20) - z(0))
    assert "log-linear" in " ".join(detection_methods(result))


def test_a_level_with_all_the_same_trials_lends_its_false_alarms_within_each_other_cell():
    blocks = []
    for view, false_alarms in (("front", 2), ("side", 6)):
        blocks.append(block("same", false_alarms, size=0, view=view))
        blocks += [block("different", hits, size=hits, view=view) for hits in (10, 18)]
    result = analysed(blocks, ["size", "view"])
    d_primes = result.table.set_index(["size", "view"])["d_prime"]
    assert [factor.levels for factor in result.factors] == [(10, 18), ("front", "side")]
    assert len(d_primes) == 4
    assert d_primes[10, "side"] == pytest.approx(z(10) - z(6))
    assert d_primes[18, "front"] == pytest.approx(z(18) - z(2))
    assert "shared its false-alarm rate" in detection_methods(result)[-1]


def test_a_factor_that_decides_the_answer_is_pooled():
    blocks = [block("same", 2, morph=-2), block("same", 6, morph=-1)]
    blocks += [block("different", 13, morph=1), block("different", 19, morph=2)]
    result = analysed(blocks, ["morph"])
    assert result.factors == ()
    assert result.table["d_prime"].item() == pytest.approx(z(32, 40) - z(8, 40))
    assert "pooled over morph" in detection_methods(result)[-1]


def test_without_both_right_answers_in_one_subject_there_is_a_reason():
    assert "the same in every trial" in analysed([block("same", 3)]).problem
    apart = [block("same", 3, group=1), block("different", 15, group=2, subject="s2")]
    assert "no subject" in analysed(apart, between=["group"]).problem


def test_only_two_named_responses_with_right_answers_have_a_d_prime():
    trials = pd.concat([block("same", 3), block("different", 15)])
    design = design_of(trials, measures=["correct"])
    assert has_detection(trials, design)
    assert not has_detection(trials.drop(columns="correct"), design)
    assert not has_detection(trials, replace(design, task="match"))
    assert not has_detection(trials, replace(design, responses=("same", "different", "unsure")))
