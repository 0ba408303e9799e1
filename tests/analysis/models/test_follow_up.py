"""Follow-up tests and checks. The expected files are R's: see cases/follow_up.R."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import stats

from facespace.analysis.models import follow_up
from facespace.analysis.models.assumptions import speed_accuracy
from facespace.analysis.models.scores import Scores

from ..makers import CASES, assert_equals_r, case, results_of, saved, simulated


def from_r(name):
    return pd.read_csv(CASES / "follow_up" / f"{name}.csv")


@pytest.fixture(scope="module")
def unbalanced(tmp_path_factory):
    return results_of(saved(case("b_unbalanced"), tmp_path_factory.mktemp("b")))


def rt_rows(results, name):
    return results.tables[name].query("measure == 'rt'")


def test_pairwise_comparisons_equal_emmeans(unbalanced):
    found = rt_rows(unbalanced, "pairwise").assign(pair=lambda t: t["a"] + " - " + t["b"])
    assert_equals_r(found, from_r("pairwise"))


@pytest.mark.parametrize("name", ["simple_effects", "robustness"])
def test_follow_up_tests_equal_r(unbalanced, name):
    assert_equals_r(rt_rows(unbalanced, name), from_r(name))


def test_effect_size_intervals_put_the_statistic_in_the_tails(unbalanced):
    pairs = unbalanced.tables["pairwise"].query("t != 0")
    simple = rt_rows(unbalanced, "simple_effects").query("eta2_low > 0")
    assert len(simple) > 3
    for end, tail in (("low", 0.975), ("high", 0.025)):
        shift = pairs[f"d_{end}"] * pairs["t"] / pairs["d"]
        assert stats.nct.cdf(pairs["t"], pairs["df"], shift) == pytest.approx(tail, abs=1e-5)
        eta2 = simple[f"eta2_{end}"]
        shift = eta2 / (1 - eta2) * (simple["df1"] + simple["df2"] + 1)
        found = stats.ncf.cdf(simple["F"], simple["df1"], simple["df2"], shift)
        assert found == pytest.approx(tail, abs=1e-5)


def test_welch_d_and_descriptives_equal_the_textbook(unbalanced):
    rt = unbalanced.means["rt"]
    bth, pix = rt.loc["BTH"], rt.loc["PIX"]
    pairs = rt_rows(unbalanced, "pairwise").set_index(["at", "a", "b"])["p_welch"].to_dict()
    welch = stats.ttest_ind(bth[15], pix[15], equal_var=False)
    assert pairs["REC15", "BTH", "PIX"] == pytest.approx(welch.pvalue)
    assert pairs["PIX", "REC98", "REC05"] == pytest.approx(stats.ttest_rel(pix[98], pix[5]).pvalue)

    key = rt_rows(unbalanced, "key_contrast").iloc[0]
    assert (key["a"], key["b"]) == ("BTH REC05", "PIX REC98")
    t = stats.ttest_ind(bth[5], pix[98]).statistic
    assert key["d"] == pytest.approx(t * np.sqrt(1 / len(bth) + 1 / len(pix)))
    assert key["ratio"] == pytest.approx(bth[5].mean() / pix[98].mean())

    cell = rt_rows(unbalanced, "descriptives").query("mode == 'PIX' and components == 98").iloc[0]
    interval = stats.ttest_1samp(pix[98], 0).confidence_interval()
    assert (cell["ci_low"], cell["ci_high"]) == pytest.approx(interval)


def test_an_interaction_from_proportional_slowing_does_not_hold_on_log_rt(tmp_path):
    table = rt_rows(results_of(saved(simulated(6), tmp_path)), "robustness")
    holds = table.set_index(["effect", "analysis"])["holds"].sort_index()
    assert holds["mode"].all() and holds["mode:components", "medians"]
    assert not holds["mode:components", "log RT"]


def test_assumption_checks_find_what_is_wrong(tmp_path):
    trials = case("c_nonspherical")
    trials.loc[(trials["subject"] == "01") & (trials["components"] == 5), "rt"] *= 10
    table = rt_rows(results_of(saved(trials, tmp_path)), "assumptions")
    violated = table.set_index(["assumption", "at"])["violated"]
    assert violated["sphericity", "all"] and violated["normality", "REC05"]
    assert not violated["normality", "REC15"]


@pytest.mark.parametrize("slope", [-0.01, 0.01])
def test_a_trade_off_is_slower_subjects_making_fewer_errors(unbalanced, slope):
    rt = unbalanced.means["rt"]
    errors = 0.1 + slope * rt + np.random.default_rng(0).normal(0, 0.003, rt.shape)
    scores = unbalanced.finding("rt").scores
    table = speed_accuracy(scores, Scores(errors, scores.between, scores.within))
    assert table["trade_off"].tolist() == [slope < 0] * 2
    cells = [t.groupby(level="mode").mean().to_numpy().ravel() for t in (rt, errors)]
    assert table.loc[0, ["r", "p"]].tolist() == pytest.approx(tuple(stats.pearsonr(*cells)))


def test_an_almost_noiseless_effect_has_ordered_intervals(trials, tmp_path):
    noise = np.random.default_rng(0).normal(0, 1e-4, len(trials))
    trials["rt"] = trials["mode"].factorize()[0] + trials["components"] / 100 + noise
    results = results_of(saved(trials, tmp_path))
    pairs, simple = rt_rows(results, "pairwise"), rt_rows(results, "simple_effects")
    assert pairs["t"].abs().min() > 1000
    assert pairs["d"].between(pairs["d_low"], pairs["d_high"], "neither").all()
    assert simple["eta2_low"].between(0.999, simple["eta2_high"]).all()


def test_pairs_of_five_factors_equal_emmeans():
    factors = {"between": ["age", "training"], "within": ["view", "light", "size"]}
    results = results_of(CASES / "designs/two_by_three.csv", measure="score", **factors)
    scores = results.findings[0].scores
    found = {
        (pair.at, f"{pair.a} - {pair.b}"): pair
        for family in follow_up.pair_families(scores)
        for pair in family
    }
    for row in pd.read_csv(CASES / "designs/two_by_three.pairs.csv").itertuples():
        pair = found[row.at, row.pair]
        values = (pair.contrast.difference, pair.contrast.se, pair.contrast.df, pair.p_holm)
        assert values == pytest.approx((row.difference, row.se, row.df, row.p_holm), rel=1e-6)


def test_paired_and_two_group_bayes_factors_equal_pingouins(unbalanced):
    rt = unbalanced.means["rt"]
    found = rt_rows(unbalanced, "bayes_factors").set_index(["at", "a", "b"])["bf10"].to_dict()
    tex, shp = rt.loc["TEX"], rt.loc["SHP"]
    two_groups = stats.ttest_ind(tex[15], shp[15]).statistic
    paired = stats.ttest_rel(tex[15], tex[5]).statistic
    expected = pingouin.bayesfactor_ttest(two_groups, len(tex), len(shp))
    assert found["REC15", "TEX", "SHP"] == pytest.approx(expected, rel=1e-3)
    expected = pingouin.bayesfactor_ttest(paired, len(tex), paired=True)
    assert found["TEX", "REC15", "REC05"] == pytest.approx(expected, rel=1e-3)


def test_a_preference_is_tested_against_one_half_overall_and_at_each_level(tmp_path):
    rng = np.random.default_rng(3)
    rows = pd.DataFrame({"subject": np.repeat(range(9), 40), "sex": ["male", "female"] * 180})
    rows["chose"] = (rng.random(360) < np.where(rows["sex"] == "male", 0.5, 0.75)).astype(int)
    table = results_of(saved(rows, tmp_path), within="sex", measure="chose").tables[
        "against_chance"
    ]
    means = rows.pivot_table("chose", "subject", "sex")
    assert table["at"].tolist() == ["all", "female", "male"]
    samples = [means.mean(axis="columns"), means["female"], means["male"]]
    for row, sample in zip(table.itertuples(), samples, strict=True):
        expected = stats.ttest_1samp(sample, 0.5)
        assert (row.t, row.p) == pytest.approx((expected.statistic, expected.pvalue))
        assert (row.ci_low, row.ci_high) == pytest.approx(expected.confidence_interval())


def test_pairs_are_run_again_on_medians(tmp_path):
    trials = simulated(4)
    medians = trials.groupby(["subject", "mode", "components"], as_index=False)["rt"].median()
    of_medians = results_of(saved(medians, tmp_path, "medians.csv"), measure="rt")
    expected = of_medians.tables["pairwise"].query("at == 'all'")["p_holm"]
    table = rt_rows(results_of(saved(trials, tmp_path)), "robustness_follow_up")
    found = table.query("analysis == 'medians' and statistic == 't'")["p"]
    assert found.tolist() == pytest.approx(expected.tolist())


def test_a_factor_that_sorts_the_faces_is_between_items(tmp_path):
    rng = np.random.default_rng(5)
    rows = pd.DataFrame({"subject": np.repeat(range(6), 10), "face": [*range(10)] * 6})
    rows = rows.assign(sex=np.where(rows["face"] < 4, "female", "male"), liking=rng.random(60))
    results = results_of(saved(rows, tmp_path), within="sex", measure="liking", item="face")
    by_item = results.tables["robustness"].set_index("analysis").loc["by item"]
    faces = rows.groupby("face")["liking"].mean()
    assert by_item["p"] == pytest.approx(stats.ttest_ind(faces[:4], faces[4:]).pvalue)
