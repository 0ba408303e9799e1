"""Power is checked against simulated studies, each analysed by the plain formulas below."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import linalg, stats

from facespace import FacespaceError
from facespace.analysis.models.anova import anova
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.measures import RT
from facespace.analysis.models.power import power
from facespace.analysis.models.power_basis import estimated_effects
from facespace.analysis.models.scores import Scores
from facespace.study.design import Factor

from ...experiment.outsider import make_study
from ..makers import CASES, case, saved

STUDIES = 20_000  # a standard error of at most 0.0035


def studies(eta2, n, groups, variances, count=STUDIES):
    """Cell means by study, group, subject and level, in which every effect has the size `eta2`.

    `variances` are those of the orthonormal contrasts between levels.
    """
    rng = np.random.default_rng(1996)
    levels = len(variances) + 1
    cohens_f = np.sqrt(eta2 / (1 - eta2))
    of_group = np.linspace(-1, 1, groups) / np.linspace(-1, 1, groups).std()
    # The first contrast is a subject's mean. Each other has an effect of level and an interaction.
    effects = np.column_stack([of_group] + [1 + of_group] * (levels - 1))
    sds = np.sqrt([1, *variances])
    means = cohens_f * sds * effects
    contrasts = means[:, None] + sds * rng.standard_normal((count, groups, n, levels))
    return contrasts @ linalg.helmert(levels, full=True)


def p_of_f_test(effect_ss, effect_df, error_ss, error_df, epsilon=1):
    f = (effect_ss / effect_df) / (error_ss / error_df)
    return stats.f.sf(f, effect_df * epsilon, error_df * epsilon)


def p_values(cell_means):
    """Of group, level and their interaction in each study, with Greenhouse-Geisser's correction."""
    _, groups, n, levels = cell_means.shape
    contrasts = cell_means @ linalg.helmert(levels, full=True).T  # the first is a subject's mean
    group_means = contrasts.mean(axis=2)
    grand_means = group_means.mean(axis=1)
    groups_ss = n * ((group_means - grand_means[:, None]) ** 2).sum(axis=1)
    residuals = contrasts - group_means[:, :, None]
    error_products = np.einsum("sgni,sgnj->sij", residuals, residuals)  # summed over subjects

    group_df, level_df, subject_df = groups - 1, levels - 1, groups * (n - 1)
    group = p_of_f_test(groups_ss[:, 0], group_df, error_products[:, 0, 0], subject_df)

    within = error_products[:, 1:, 1:]
    error_ss, error_df = np.trace(within, axis1=1, axis2=2), subject_df * level_df
    epsilon = error_ss**2 / level_df / (within**2).sum(axis=(1, 2))
    level_ss = groups * n * (grand_means[:, 1:] ** 2).sum(axis=1)
    level = p_of_f_test(level_ss, level_df, error_ss, error_df, epsilon)
    interaction_ss = groups_ss[:, 1:].sum(axis=1)
    interaction = p_of_f_test(interaction_ss, group_df * level_df, error_ss, error_df, epsilon)
    return np.array([group, level, interaction])


def as_scores(study):
    groups, n, k = study.shape
    index = pd.MultiIndex.from_arrays([np.repeat(range(groups), n), range(groups * n)])
    table = pd.DataFrame(study.reshape(-1, k), index)
    table = table.rename_axis(index=["group", "subject"], columns="level")
    between, within = tuple(range(groups)), tuple(range(k))
    return Scores(
        table, (Factor("group", "between", between),), (Factor("level", "mixed", within),)
    )


def test_the_simulation_runs_the_test_that_analyse_reports():
    y = studies(0.1, 6, 4, (1, 0.2), count=5)
    for study, expected in zip(y, p_values(y).T, strict=True):
        found = [test.corrected_p for test in anova(as_scores(study))]
        assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("eta2", "n", "groups", "variances"),
    [
        (0, 6, 4, (1, 1)),
        (0, 12, 2, (1,)),
        (0, 6, 4, (1, 0.2)),
        (0.14, 6, 4, (1, 1)),
        (0.3, 4, 4, (1, 1)),
        (0.06, 30, 2, (1,)),
        (0.14, 9, 3, (1, 0.2)),
        (0.1, 10, 3, (1, 0.5, 0.2)),
    ],
)
def test_power_equals_the_share_of_significant_simulated_studies(eta2, n, groups, variances):
    epsilon = sum(variances) ** 2 / len(variances) / np.square(variances).sum()
    design = {"groups": groups, "levels": len(variances) + 1, "epsilon": epsilon}
    found = power(eta2=eta2, per_group=n, **design).table["power"].to_numpy()
    simulated = (p_values(studies(eta2, n, groups, variances)) < 0.05).mean(1)
    assert found == pytest.approx(simulated, abs=0.02 if eta2 else 0.006)
    if not eta2:
        assert found[0] == pytest.approx(0.05) and simulated == pytest.approx(0.05, abs=0.01)


def test_the_size_is_the_smallest_that_reaches_the_target():
    table = power(eta2=0.06, target=0.9).table
    for effect, row in table.iterrows():
        with_one_fewer = power(eta2=0.06, per_group=row["needed"] - 1).table["power"][effect]
        as_needed = power(eta2=0.06, per_group=row["needed"]).table["power"][effect]
        assert with_one_fewer < 0.9 <= as_needed
        assert row["counterbalanced"] % 6 == 0 and 0 <= row["counterbalanced"] - row["needed"] < 6
    assert power(eta2=0).table["needed"].isna().all()
    assert power(eta2=0.999).table["needed"].tolist() == [2, 2, 2]


def test_effects_from_small_pilots_are_right_on_average():
    sizes = [
        [effect.eta2 for effect in estimated_effects(Finding(RT, as_scores(study)))[0]]
        for study in studies(0.4, 4, 4, (1, 1), count=50)
    ]
    f2 = np.array(sizes) / (1 - np.array(sizes))
    assert f2.mean(0) == pytest.approx(0.4 / 0.6, rel=0.15)  # uncorrected, 50% to 100% too high


def test_the_command_plans_from_data(printed_by, tmp_path):
    path = saved(case("d_missing_block"), tmp_path)
    printed = printed_by("power", path, "--target", "0.9")
    assert "90% power" in printed and "23 subjects" in printed and "Subject 09" in printed
    assert "Response time, MODE × QUALITY" in printed


def test_the_papers_weakest_rt_effect_needs_more_than_its_six():
    table = power().table.set_index(["measure", "effect"])["needed"]
    assert table["rt", "mode"] <= 6 < table["rt", "mode:components"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eta2": 14}, "`eta2` must be from 0 to 0.999, not 14"),
        ({"eta2": float("nan")}, "not nan"),
        ({"eta2": 0.1, "epsilon": 0.3}, "from 0.5 to 1"),
        ({"eta2": 0.1, "groups": 0}, "`groups`"),
        ({"target": 80}, "`target`"),
        ({"per_group": 1}, "`per_group`"),
        ({"levels": 4}, "add `eta2`"),
        ({"data": "pilot"}, "Give a study"),
        ({"source": "a.csv", "eta2": 0.1}, "not both"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(FacespaceError, match=message):
        power(**options)


def test_too_small_a_pilot_is_explained(trials, tmp_path):
    with pytest.raises(FacespaceError, match=r"no estimate of an effect.*there are too few"):
        power(saved(trials.query("subject < '05'"), tmp_path))


@pytest.mark.parametrize(("groups", "levels", "kind"), [(2, 1, "two-samples"), (1, 2, "paired")])
def test_a_design_with_one_factor_has_the_power_of_a_t_test(groups, levels, kind):
    f = 0.3  # Cohen's: half of d for two groups, and dz for a pair
    table = power(eta2=f**2 / (1 + f**2), groups=groups, levels=levels, per_group=20).table
    expected = pingouin.power_ttest(d=f * groups, n=20, contrast=kind)
    assert table["power"].tolist() == pytest.approx([expected])


def test_the_effects_follow_the_design_of_the_data():
    sizes = power(CASES / "designs/within_only.csv", within=["view", "light"], measure="score")
    assert sizes.table["effect"].tolist() == ["view", "light", "view:light"]
    assert "per group" not in str(sizes) and "orders" not in str(sizes)


def test_a_stated_effect_may_take_a_studys_design(tmp_path):
    study = make_study(tmp_path / "study", levels=(5, 15), modes=["TEX", "SHP", "PIX"])
    found = power(study, eta2=0.1).table
    pd.testing.assert_frame_equal(found, power(eta2=0.1, groups=3, levels=2).table)
    assert not found.equals(power(eta2=0.1).table)
