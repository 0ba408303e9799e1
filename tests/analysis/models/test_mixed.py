"""Mixed models against lmerTest and glmer, whose values mixed_cases/reference.R writes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from models import null_p_values
from scipy import stats
from simulated_trials import CASES, add_measures, crossed, design_of, read_case

from facespace.analysis.models import mixed_binomial
from facespace.analysis.models.mixed import COLUMNS, mixed_models
from facespace.analysis.report.mixed_text import mixed_methods, mixed_results
from facespace.progress import reporting_to

VARIATION = {"subject": 0.7, "face": 0.6}


def study(subjects=10, faces=10, sds=VARIATION, **levels):
    return add_measures(crossed(subject=subjects, face=faces, **levels), sds, seed=0)


def failure(trials, measure="rt", **design):
    result = mixed_models(trials, design_of(trials, measures=[measure], **design))
    assert result.table.empty
    assert list(result.table) == COLUMNS
    assert mixed_methods(result) == []
    assert result.failures[measure] in mixed_results(result)[0]
    return result.failures[measure]


@pytest.mark.parametrize("name", pd.read_csv(CASES / "cases.csv")["case"])
def test_the_table_equals_rs(name):
    table = mixed_models(*read_case(name)).table
    expected = pd.read_csv(CASES / f"{name}.mixed.csv")
    pd.testing.assert_frame_equal(table, expected, rtol=0.01, atol=0, check_dtype=False)


def test_names_and_levels_may_hold_any_characters_and_rows_any_order():
    trials, design = read_case("counterbalanced")
    expected = mixed_models(trials, design).table
    name, item = "a ~ b + (1|x)", "y"
    odd = trials.assign(prime=trials["prime"] + " `$:'").sample(frac=1, random_state=0)
    odd = odd.rename(columns={"prime": name, "face": item})
    table = mixed_models(odd, design_of(odd, (), [name], design.measures, item)).table
    assert set(table["effect"]) == {name}
    np.testing.assert_allclose(table["statistic"], expected["statistic"], rtol=1e-3)


def test_a_balanced_case_is_the_t_test_of_the_faces_means():
    trials = study(12, 14, sds={"face": 0.8}).assign(kind=lambda rows: rows["face"] % 2)
    trials["score"] = np.log(trials["rt"])
    # With no subject differences at all, only the faces' term is left.
    trials["score"] -= trials.groupby(["subject", "kind"])["score"].transform("mean")
    trials["score"] += 0.2 * trials["kind"]
    test = mixed_models(trials, design_of(trials, (), ["kind"], ["score"])).table.iloc[0]
    means = trials.groupby("face")["score"].mean()
    expected = stats.ttest_ind(means[::2], means[1::2])
    assert (test.statistic, test.df2) == pytest.approx((expected.statistic**2, 12), rel=1e-3)


def test_variation_among_faces_fools_the_anova_but_not_the_model():
    p = null_p_values("rt", studies=50)
    assert p["mixed"].notna().all()
    assert (p["mixed"] < 0.05).mean() < 0.12
    assert stats.kstest(p["mixed"], "uniform").pvalue > 0.01
    assert (p["by_subject"] < 0.05).mean() > 0.25


def test_terms_at_zero_are_named_as_making_the_model_singular():
    result = mixed_models(*read_case("singular"))
    for model, paragraph in zip(result.models, mixed_results(result), strict=True):
        assert model.sds["subject"] > 0
        assert "singular" in paragraph
        assert model.dropped
        assert all(term in paragraph for term in model.dropped)


def test_a_preference_is_that_for_image_a_and_timeouts_are_left_out():
    trials, design = read_case("preference")
    expected = mixed_models(trials, design).table["statistic"].item()
    timeouts = trials.head(7).assign(response=None)
    named = pd.concat([trials.assign(response=np.where(trials["chose"], "a", "b")), timeouts])
    choice = replace(design, task="choice", measures=("response",), responses=("a", "b"))
    result = mixed_models(named, choice)
    (model,) = result.models
    assert model.trials == len(trials)
    assert model.overall.statistic == pytest.approx(expected)
    assert model.overall.low < trials["chose"].mean() < model.overall.high
    assert "choices of image a" in mixed_results(result)[0]
    assert "significantly above 50%" in mixed_results(result)[0]


def test_accuracy_with_no_factor_is_tested_against_the_designs_chance():
    trials = study()
    one_of_four = design_of(trials, measures=["correct"], chance=0.25)
    fitted = mixed_models(trials, one_of_four).models[0].overall
    at_fitted = design_of(trials, measures=["correct"], chance=fitted.share)
    assert fitted.p < 0.05
    assert mixed_models(trials, at_fitted).table["p"].item() == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "measure", "reason"),
    [
        (lambda t: t[t.subject < 3], "rt", "it has 3 subjects"),
        (lambda t: t[t.face < 4], "rt", "it has 4 items"),
        (lambda t: t.assign(rt=np.nan), "rt", "it has 0 subjects"),
        (lambda t: t.assign(face=range(len(t))), "rt", "each face has only one trial"),
        (lambda t: t.assign(face=t.subject), "rt", "one item of their own"),
        (lambda t: t.assign(view=t.face), "rt", "has only one face"),
        (lambda t: t.assign(correct=1), "correct", "the same value in every trial"),
        (lambda t: t.assign(correct=t.correct | t.view), "correct", "view 1 had the same outcome"),
        (lambda t: t.assign(correct=t.subject % 2), "correct", "separation"),
        (lambda t: t.assign(correct=(t.subject + t.face + t.view) % 2), "correct", "singular"),
        (lambda t: t.assign(score=t.subject + t.face * 2.0), "score", "no variation|converge"),
        (lambda t: t.assign(name=t.face.map("n{}".format)), "name", "neither a number"),
    ],
)
def test_data_that_allow_no_model_give_the_reason_and_no_rows(change, measure, reason):
    found = failure(change(study(view=2)), measure, within=["view"])
    assert any(words in found for words in reason.split("|")), found


def test_designs_that_allow_no_model_give_the_reason():
    trials = study(view=2, size=2)
    assert "--item" in failure(trials, within=["view"], item=None)
    assert "no factor" in failure(trials)
    incomplete = trials[(trials["view"] == 0) | (trials["size"] == 0)]
    assert "no trial has view 1, size 1" in failure(incomplete, within=["view", "size"])


def test_a_search_that_is_cut_short_gives_no_rows(monkeypatch):
    monkeypatch.setattr(mixed_binomial, "MAX_ITERATIONS", 1)
    assert "did not converge" in failure(study(view=2), "correct", within=["view"])


@pytest.mark.parametrize(
    "sizes",
    [
        {"subjects": 250, "faces": 201, "a": 2},
        {"a": 9, "b": 8},
        {"subjects": 70, "faces": 70, "a": 4, "b": 5},
        {"subjects": 5, "faces": 5, "a": 2, "b": 2, "c": 2, "d": 2, "e": 2},
    ],
)
def test_a_model_past_a_limit_is_refused(sizes):
    within = [name for name in sizes if len(name) == 1]
    assert "past the limit" in failure(study(**sizes), within=within)


def test_a_fit_can_be_cancelled():
    reports = []

    def cancel(progress):
        reports.append(progress)
        if len(reports) == 5:
            raise KeyboardInterrupt

    with reporting_to(cancel), pytest.raises(KeyboardInterrupt):
        mixed_models(*read_case("preference"))
