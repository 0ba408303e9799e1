"""The expected files are R's: see cases/oracle.R and cases/follow_up.R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from facespace.analysis.models.anova import anova_table, mixed_anova
from facespace.analysis.models.checks import speed_accuracy
from facespace.analysis.trials.cells import cell_means, wide
from facespace.analysis.trials.exclusions import load

from ..makers import CASES, case, results_of, saved, simulated


def assert_equal(found, expected):
    found = found[list(expected)].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-6, atol=0)


def from_r(name):
    return pd.read_csv(CASES / "follow_up" / f"{name}.csv")


@pytest.fixture(scope="module")
def unbalanced(tmp_path_factory):
    return results_of(saved(case("b_unbalanced"), tmp_path_factory.mktemp("b")))


def rt_rows(results, name):
    return results.tables[name].query("measure == 'rt'")


@pytest.mark.parametrize("path", sorted(CASES.glob("*.expected.csv")), ids=lambda path: path.name)
def test_anova_equals_afex(path, tmp_path):
    data = load(saved(case(path.name.split(".")[0]), tmp_path))
    found, expected = anova_table(cell_means(data.analysed))[0], pd.read_csv(path)
    assert list(found) == list(expected)
    assert_equal(found, expected)


def test_five_levels_and_unequal_groups_equal_afex():
    cells = from_r("five_levels")
    expected = from_r("five_levels.expected").drop(columns="measure")
    assert_equal(mixed_anova(wide(cells, cells["rt"])), expected)


def test_pairwise_comparisons_equal_emmeans(unbalanced):
    found = rt_rows(unbalanced, "pairwise").assign(pair=lambda t: t["a"] + " - " + t["b"])
    assert_equal(found, from_r("pairwise"))


@pytest.mark.parametrize("name", ["simple_effects", "robustness"])
def test_follow_up_tests_equal_r(unbalanced, name):
    assert_equal(rt_rows(unbalanced, name), from_r(name))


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
    table = speed_accuracy({"rt": rt, "error_rate": errors})
    assert table["trade_off"].tolist() == [slope < 0] * 2
    cells = [t.groupby(level="mode").mean().to_numpy().ravel() for t in (rt, errors)]
    assert table.loc[0, ["r", "p"]].tolist() == pytest.approx(tuple(stats.pearsonr(*cells)))


@settings(max_examples=15)
@given(st.lists(st.integers(2, 6), min_size=2, max_size=4), st.integers(2, 4), st.integers(0, 99))
def test_anova_ignores_units_and_the_order_of_rows(sizes, levels, seed):
    rng = np.random.default_rng(seed)
    modes = np.repeat(list("ABCD"[: len(sizes)]), sizes)
    index = pd.MultiIndex.from_arrays([modes, range(len(modes))], names=["mode", "subject"])
    table = pd.DataFrame(rng.lognormal(size=(len(modes), levels)), index)
    table = table.rename_axis(columns="components")
    assert_equal(mixed_anova(table.sample(frac=1, random_state=rng) * 1000 + 3), mixed_anova(table))


@pytest.mark.parametrize(
    ("query", "explanation"),
    [
        ("mode == 'BTH'", "only one group"),
        ("components == 5", "only one component level"),
        ("subject < '08'", "each group needs two, and PIX has 1"),
        ("subject == '01'", "only one group"),
    ],
)
def test_small_designs_get_descriptives_and_an_explanation(trials, tmp_path, query, explanation):
    results = results_of(saved(trials.query(query), tmp_path))
    assert results.anova.empty and results.tables["pairwise"].empty
    assert explanation in str(results)
    assert results.tables["descriptives"]["mean"].notna().all()


@pytest.mark.parametrize(
    "correct",
    [lambda t: 1, lambda t: (t["trial"] > 1) * 1, lambda t: (t["trial"] > t["components"] % 4) * 1],
)
def test_a_measure_with_no_variance_has_no_p_anywhere(trials, tmp_path, correct):
    results = results_of(saved(trials.assign(correct=correct), tmp_path))
    assert set(results.anova["measure"]) == {"rt"}
    assert "Error rate has no test" in str(results)
    for table in results.tables.values():
        if "measure" in table and "p" in table:
            assert table.query("measure == 'error_rate'")["p"].isna().all()
    assert set(results.tables["speed_accuracy"]["across"]) <= {"conditions"}


def test_only_the_effects_with_no_error_term_go_untested(trials, tmp_path):
    trials["rt"] = trials["subject"].astype(int) / 10 + trials["components"] / 100
    assert rt_rows(results_of(saved(trials, tmp_path)), "anova")["effect"].tolist() == ["mode"]


def test_an_almost_noiseless_effect_has_ordered_intervals(trials, tmp_path):
    noise = np.random.default_rng(0).normal(0, 1e-4, len(trials))
    trials["rt"] = trials["mode"].factorize()[0] + trials["components"] / 100 + noise
    results = results_of(saved(trials, tmp_path))
    pairs, simple = rt_rows(results, "pairwise"), rt_rows(results, "simple_effects")
    assert pairs["t"].abs().min() > 1000
    assert pairs["d"].between(pairs["d_low"], pairs["d_high"], "neither").all()
    assert simple["eta2_low"].between(0.999, simple["eta2_high"]).all()
