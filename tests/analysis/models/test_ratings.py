"""Agreement against R's psych, whose values reference.R prints."""

import numpy as np
import pingouin
import pytest
from simulated_trials import add_measures, crossed, design_of, read_case

from facespace.analysis.models.ratings import face_ratings
from facespace.analysis.report.ratings_text import ratings_methods, ratings_results
from facespace.stimuli.sets.label_files import read_labels


def estimates(agreement, *names):
    """Each named estimate, followed by the two ends of its interval."""
    return [getattr(agreement, name + end) for name in names for end in ("", "_low", "_high")]


@pytest.fixture
def rated():
    return read_case("ratings")


def test_agreement_equals_rs(rated):
    options = dict(pingouin.options)
    result = face_ratings(*rated, "rating")
    single = (0.4148898, 0.2568645, 0.6219188)
    of_mean = (0.9444997, 0.8924221, 0.9752955)
    alpha = (0.9809391, 0.9664426, 0.9911463)
    assert (result.overall.faces, result.overall.raters) == pytest.approx((20, 24))
    found = estimates(result.overall, "icc_single", "icc_mean", "alpha")
    assert found == pytest.approx((*single, *of_mean, *alpha))
    assert "ICC(A,k) = .94 (95% CI .89 to .98)" in ratings_results(result)[1]
    assert len(result.agreement) == 4
    assert pingouin.options == options


def test_raters_of_different_faces_get_rs_one_way_icc(rated):
    trials, design = rated
    trials["subject"] += trials["face"]
    result = face_ratings(trials, design, "rating")
    expected = (0.4051837, 0.2696956, 0.6022031, 0.9423584, 0.8986111, 0.9732135)
    assert estimates(result.overall, "icc_single", "icc_mean") == pytest.approx(expected)
    assert "one-way" in ratings_methods(result)[0]
    assert "Cronbach" not in " ".join(ratings_results(result))


def test_the_one_way_icc_recovers_the_truth_from_unequal_numbers_of_ratings():
    """The faces vary as much as the noise does, so the true ICC is one half."""
    trials = add_measures(crossed(subject=20, face=800), {"face": 0.25 / 0.3}, seed=0)
    trials = trials.assign(rating=np.log(trials["rt"])).sample(frac=0.25, random_state=0)
    found = face_ratings(trials, design_of(trials), "rating").overall
    assert found.icc_single_low < 0.5 < found.icc_single_high < found.icc_single_low + 0.1


def test_a_missing_rating_costs_one_face_in_the_agreement_and_none_in_the_table(rated):
    trials, design = rated
    trials.loc[(trials["subject"] == "s01") & (trials["face"] == "f01"), "rating"] = np.nan
    result = face_ratings(trials, design, "rating")
    assert result.faces["n"].tolist() == [23] + [24] * 19
    assert "left out 1 face " in ratings_methods(result)[1]


def test_the_table_of_faces_is_read_as_labels(rated, tmp_path):
    trials, design = rated
    face_ratings(trials, design, "rating").faces.to_csv(tmp_path / "faces.csv", index=False)
    labels = read_labels(tmp_path / "faces.csv", sorted(set(trials["face"])))
    for column, rows in (("mean", trials), ("mean_masculinity_-50", trials.query("masculinity<0"))):
        values = labels.values(labels.column(column)).astype(float)
        np.testing.assert_allclose(values, rows.groupby("face")["rating"].mean())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t[t.subject == "s01"], "more than one rater"),
        (lambda t: t.assign(rating=np.nan), "more than one rater"),
        (lambda t: t.assign(rating=4.0), "the same mean"),
        (lambda t: t.drop(columns="face"), "no column names the face"),
    ],
)
def test_agreement_that_cannot_be_measured_gives_the_reason(rated, change, reason):
    trials, design = rated
    result = face_ratings(change(trials), design, "rating")
    assert reason in ratings_results(result)[-1]
    assert ratings_methods(result) == []


def test_raters_who_answer_at_random_never_get_a_reliability_above_one():
    for seed in range(20):
        trials = add_measures(crossed(subject=3, face=4), {}, seed)
        found = face_ratings(trials, design_of(trials), "rt").overall
        assert not any(value > 1 for value in estimates(found, "icc_single", "icc_mean", "alpha"))
