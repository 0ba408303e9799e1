"""What the results claim, on simulated tables that were made to tempt a false sentence."""

import re

import pandas as pd
import pytest
from scipy import stats

from facespace.analysis.report.answer import answer
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.results_text import results_section

from ..makers import CASES, case, results_of, saved, simulated


def text_of(results):
    return " ".join([*methods_section(results), *results_section(results)])


@pytest.fixture
def worded(tmp_path):
    return lambda name: text_of(results_of(saved(case(f"wording/{name}"), tmp_path)))


def test_a_trade_off_across_conditions_is_reported(worded):
    text = worded("tradeoff_conditions")
    assert "Slower conditions had fewer errors, r(10) = −.997, p < .001, which suggests a" in text
    assert "Across conditions, response time and error rate were not significantly" not in text


def test_a_positive_correlation_is_not_called_insignificant(worded):
    text = worded("positive_r")
    assert "also had more errors, r(11) = .98, p < .001, which is the opposite of a" in text


def test_a_subject_at_chance_is_named_with_what_holds_without_them(worded):
    text = worded("chance")
    assert "not significantly above chance for 1 subject (PIX0)" in text
    assert "Without the subject at chance, no repeated test of the response time changed" in text


def test_a_condition_at_chance_is_named_with_what_holds_without_it(tmp_path):
    trials = simulated(4).assign(correct=lambda t: (t["trial"] > t["subject"].astype(int) % 3) * 1)
    guessed = (trials["mode"] == "SHP") & (trials["components"] == 98)
    trials.loc[guessed, "correct"] = trials["trial"] % 2
    trials.loc[(trials["trial"] == 12) & (trials["block"] == 1) & ~guessed, "correct"] = 0
    results = results_of(saved(trials, tmp_path))
    text = text_of(results)
    assert "in 1 condition (SHP, REC98: 50% correct)" in text
    assert re.search(
        r"Without SHP, not every conclusion held: .*for the error rate, the effect", text
    )
    assert "above chance in 1 condition" in answer(results)

    without = results_of(saved(trials.query("mode != 'SHP'"), tmp_path, "without.csv")).anova
    rows = results.tables["robustness"].query("analysis == 'without SHP' and statistic == 'F'")
    assert rows["value"].tolist() == pytest.approx(without["F"].tolist())


def test_groups_with_names_of_their_own_are_not_the_papers(worded):
    text = worded("own_names")
    assert "between-subjects factor was mode (old and young)" in text
    assert not re.search("Troje|reconstruction|MODE|QUALITY|REC0", text)


def test_one_group_gets_a_repeated_measures_anova(worded):
    text = worded("one_group")
    assert "repeated-measures ANOVA (QUALITY)" in text and "No test is possible" not in text
    assert "not counterbalanced: all subjects had the same order" in text


def test_a_p_just_under_05_shows_it(worded):
    assert "was significant, F(1, 8) = 5.32, p = .04997" in worded("p_0500")


def test_pairs_without_variance_are_said_to_be_untested(worded):
    text = worded("zero_error_groups")
    assert "no test of SHP against BTH, SHP against PIX and BTH against PIX" in text
    assert "no other pair" not in text


def test_the_key_contrast_is_given_for_errors_too(tmp_path):
    trials = case("wording/tradeoff_conditions")
    errors = 1 - trials.pivot_table("correct", ["mode", "subject"], "components")
    test = stats.ttest_ind(errors.loc["BTH", 5], errors.loc["PIX", 98], equal_var=False)
    text = text_of(results_of(saved(trials, tmp_path)))
    assert "response time was shorter for BTH at REC05 than for PIX at REC98" in text
    assert "error rate was higher for BTH at REC05 than for PIX at REC98" in text
    assert f"(13.8% against 5.6%), Welch's t({test.df:.2f}) = {test.statistic:.2f}" in text


def test_a_pair_that_changes_on_log_rt_or_medians_is_named(tmp_path):
    results = results_of(saved(case("b_unbalanced"), tmp_path))
    changed = results.tables["robustness_follow_up"].query("not holds and statistic == 't'")
    assert set(changed["analysis"]) & {"log RT", "medians"}
    text = text_of(results)
    assert all(f"the comparison of {pair}" in text for pair in changed["effect"])
    repeats = re.search(r"tests of the response time were repeated [^.]*", text)[0]
    assert "none changed" not in repeats


def test_sentences_follow_the_direction_of_the_data(tmp_path):
    results = results_of(saved(simulated(6, modes=("PIX", "BTH")), tmp_path))  # PIX is slower
    assert re.search(r"MODE, from \d+ ms for BTH to \d+ ms for PIX", answer(results))
    assert "slower at REC15 than REC05" in text_of(results)


def test_the_methods_name_only_what_was_run():
    results = results_of(CASES / "designs/one_way.csv", between="age", measure="score")
    text = text_of(results)
    assert "between-subjects ANOVA (age)" in text
    assert not re.search("Greenhouse|Bayes|response time|repeated|chance|Block", text)


def test_a_pause_is_in_the_methods(trials, tmp_path):
    trials.loc[3, "rt"] = 300
    assert "left out as pauses (1 trial)" in text_of(results_of(saved(trials, tmp_path)))


@pytest.mark.parametrize(
    ("orders", "phrase"),
    [
        (["abc", "bca", "cab"], "over 3 orders: each block came equally often in each position"),
        (["abc", "abc", "cab"], "2 of the 6 possible orders occurred, each with 1 to 2 subjects"),
        (["ab", "ba"] * 2, "completely counterbalanced: each of the 2 orders was used equally"),
    ],
)
def test_counterbalancing_is_described_as_it_turned_out(orders, phrase, tmp_path):
    rows = [
        {"subject": subject, "block": block, "view": view, "score": subject * block % 5}
        for subject, order in enumerate(orders)
        for block, view in enumerate(order, 1)
    ]
    path = saved(pd.DataFrame(rows), tmp_path)
    assert phrase in text_of(results_of(path, within="view", measure="score"))
