"""The expected files are afex's: see cases/oracle.R and cases/designs/oracle.R."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.analysis.models.anova import anova
from facespace.analysis.models.scores import Scores
from facespace.analysis.report.csv_tables import anova_table
from facespace.analysis.trials.cells import cell_means, wide_table
from facespace.study.design import Design, Factor

from ..makers import CASES, assert_equals_r, case, results_of, saved

DESIGNS = CASES / "designs"
WITH_ITEMS = Path(__file__).with_name("mixed_cases")


@pytest.mark.parametrize("path", sorted(CASES.glob("*.expected.csv")), ids=lambda path: path.name)
def test_the_papers_design_equals_afex(path, tmp_path):
    results = results_of(saved(case(path.name.split(".")[0]), tmp_path))
    found, expected = anova_table(results.findings), pd.read_csv(path)
    assert list(found) == list(expected)
    assert_equals_r(found, expected)


@pytest.mark.parametrize(
    ("name", "between", "within"),
    [
        ("two_by_three", ["age", "training"], ["view", "light", "size"]),
        ("between_only", ["age", "training"], []),
        ("one_way", ["age"], []),
        ("within_only", [], ["view", "light"]),
    ],
)
def test_unbalanced_factorial_designs_equal_afex(name, between, within):
    results = results_of(DESIGNS / f"{name}.csv", between=between, within=within, measure="score")
    assert_equals_r(anova_table(results.findings), pd.read_csv(DESIGNS / f"{name}.anova.csv"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("inversion", {"between": "group", "within": ["orientation", "change"]}),
        ("ratings", {"within": "masculinity", "measure": "rating"}),
    ],
)
def test_trials_of_several_faces_equal_afex(name, options, tmp_path):
    results = results_of(saved(pd.read_csv(WITH_ITEMS / f"{name}.csv.gz"), tmp_path), **options)
    assert_equals_r(anova_table(results.findings), pd.read_csv(DESIGNS / f"{name}.anova.csv"))


def test_five_levels_and_unequal_groups_equal_afex():
    results = results_of(CASES / "follow_up/five_levels.csv", measure="rt")
    expected = pd.read_csv(CASES / "follow_up/five_levels.expected.csv")
    assert_equals_r(anova_table(results.findings), expected)


def scores_of(rows, between, within):
    return Scores.of(wide_table(rows, rows["y"], between, within), between, within)


@settings(max_examples=10)
@given(st.lists(st.integers(2, 5), min_size=4, max_size=4), st.integers(2, 4), st.integers(0, 99))
def test_the_tests_ignore_units_and_the_order_of_rows_and_levels(sizes, levels, seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(list(product("pq", "rs")), sizes, axis=0)
    rows = pd.DataFrame(
        [(n, a, b, c) for n, (a, b) in enumerate(groups) for c in range(levels)],
        columns=["subject", "a", "b", "c"],
    )
    rows["y"] = rng.lognormal(size=len(rows))

    def f_and_p(rows, reverse=False):
        def factor(name, role):
            return Factor(name, role, tuple(sorted(set(rows[name]), reverse=reverse)))

        between, within = [factor("a", "between"), factor("b", "between")], [factor("c", "mixed")]
        return [(test.F, test.corrected_p) for test in anova(scores_of(rows, between, within))]

    shuffled = rows.sample(frac=1, random_state=rng).assign(y=lambda t: t["y"] * 1000 + 3)
    assert len(f_and_p(rows)) == 7
    np.testing.assert_allclose(f_and_p(shuffled, reverse=True), f_and_p(rows), rtol=1e-6)


@pytest.mark.filterwarnings("ignore")
def test_one_group_gets_pingouins_repeated_measures_anova(trials, tmp_path):
    one_group = trials.query("mode == 'BTH'")
    found = results_of(saved(one_group, tmp_path)).finding("rt").tests
    expected = pingouin.rm_anova(one_group, "rt", "components", "subject", correction=True).iloc[0]
    assert [test.effect.name for test in found] == ["components"]
    assert (found[0].F, found[0].p_gg) == pytest.approx((expected["F"], expected["p_GG_corr"]))


@pytest.mark.parametrize(
    ("query", "explanation"),
    [
        ("subject < '08'", "each group needs two, and PIX has 1"),
        ("subject == '01'", "too few subjects"),
    ],
)
def test_too_few_subjects_get_descriptives_and_the_reason(trials, tmp_path, query, explanation):
    results = results_of(saved(trials.query(query), tmp_path))
    assert results.anova.empty and results.tables["pairwise"].empty
    assert explanation in str(results)
    assert results.tables["descriptives"]["mean"].notna().all()


@pytest.mark.parametrize(
    ("name", "query", "explanation"),
    [
        ("within_only", "view != 'view1' or light != 'light2'", "is empty (view1, light2)"),
        ("between_only", "age != 'age3' or training != 'training1'", "empty (age3, training1)"),
        ("within_only", "view.str[-1] == light.str[-1]", "view and light are confounded"),
    ],
)
def test_an_empty_cell_or_a_confound_gets_descriptives_and_the_reason(
    name, query, explanation, tmp_path
):
    rows = pd.read_csv(DESIGNS / f"{name}.csv").query(query)
    factors = [column for column in rows if column not in ("subject", "score")]
    side = {name.removesuffix("_only"): factors}
    results = results_of(saved(rows, tmp_path), measure="score", **side)
    assert results.anova.empty and explanation in results.untested[0]
    expected = rows.groupby(factors)["score"].mean()
    assert results.tables["descriptives"]["mean"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize(
    "correct",
    [lambda t: 1, lambda t: (t["trial"] > 1) * 1, lambda t: (t["trial"] > t["components"] % 4) * 1],
    ids=["no errors", "one in every block", "the same for everybody at each level"],
)
def test_a_measure_with_no_variance_has_no_p_anywhere(trials, tmp_path, correct):
    results = results_of(saved(trials.assign(correct=correct), tmp_path))
    assert set(results.anova["measure"]) == {"rt"}
    assert "Error rate has no test" in results.untested[0]
    with_tests = [table for table in results.tables.values() if {"measure", "p"} <= set(table)]
    assert with_tests
    for table in with_tests:
        assert table.query("measure == 'error_rate'")["p"].isna().all()
    assert set(results.tables["speed_accuracy"]["across"]) <= {"conditions"}


def test_only_the_effects_with_no_error_term_go_untested(trials, tmp_path):
    trials["rt"] = trials["subject"].astype(int) / 10 + trials["components"] / 100
    tests = results_of(saved(trials, tmp_path)).finding("rt").tests
    assert [test.effect.name for test in tests] == ["mode"]


@pytest.mark.parametrize(("task", "share"), [("choice", 2 / 3), ("identify", 1 / 3)])
def test_a_named_response_is_a_proportion_of_the_answered_trials(task, share):
    trials = pd.DataFrame({"subject": "s", "response": ["a", "a", "b", None]})
    design = Design(task, (), ("response",), responses=("a", "b"))
    assert cell_means(trials, design)["response"].to_numpy().item() == pytest.approx(share)
