"""Trials of any design get the Design that they have."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from facespace import FacespaceError
from facespace.analysis.trials.loading import load
from facespace.study.paper import PAPER

from ..makers import MORPHS, make_own_study, means_of, reasons, saved, subjects

TABLES = Path(__file__).with_name("tables")
WITHIN = {"Mask": ["none", "noise"], "gap": [0, 0.5], "status": ["high", "low"]}


def levels(data):
    return {factor.name: factor.levels for factor in data.design.factors}


@pytest.fixture
def factorial():
    """Two factors between twelve subjects and three within them, with three faces."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        product(range(12), *WITHIN.values(), "abc"), columns=["subject", *WITHIN, "Model"]
    )
    return table.assign(
        age=np.where(table["subject"] % 2, "old", "young"),
        site=np.where(table["subject"] < 6, 1, 2),
        rating=rng.integers(-3, 4, len(table)),
        choice=rng.choice(["left", "right"], len(table)),
    )


def test_only_the_papers_modes_and_whole_levels_make_the_papers_design(trials, tmp_path):
    assert (
        load(saved(trials.rename(columns={"components": "Quality"}), tmp_path)).design.name == PAPER
    )
    own = trials.assign(mode=trials["mode"].map(lambda mode: "old" if mode == "TEX" else "young"))
    data = load(saved(own.rename(columns={"mode": "Age"}), tmp_path), columns={"mode": "Age"})
    assert data.design.name == "" and data.design.chance is None
    assert [factor.label for factor in data.design.factors] == ["Age", "components"]
    named = load(TABLES / "named_levels.csv")
    assert named.design.name == "" and levels(named)["components"] == ("inverted", "upright")
    assert levels(load(TABLES / "no_groups.csv")) == {"components": (5, 15)}
    assert levels(load(TABLES / "control.csv", between="mode")) == {"mode": ("PIX", "TEX")}


def test_five_factors_with_ratings_and_choices(factorial, tmp_path):
    factorial = factorial.astype({"rating": object})
    factorial.loc[0, ["rating", "choice"]] = ["NA", "left"]
    options = {"between": ["age", "site"], "within": list(WITHIN), "item": "Model"}
    data = load(saved(factorial, tmp_path), measure="rating,choice", **options)
    assert levels(data) == {
        "age": ("old", "young"),
        "site": (1, 2),
        "Mask": ("noise", "none"),
        "gap": (0, 0.5),
        "status_": ("high", "low"),
    }
    assert (data.design.responses, data.exclusions, data.notes) == (("left", "right"), [], [])
    cell = factorial.query("subject == 0 and Mask == 'none' and gap == 0 and status == 'high'")
    means = {
        name: table.loc[("young", 1, "0"), ("none", 0, "high")]
        for name, table in means_of(data).items()
    }
    expected = {"rating": cell["rating"][1:].mean(), "choice": (cell["choice"] == "right").mean()}
    assert means == pytest.approx(expected)


def test_a_word_among_ratings_is_named_by_its_row(factorial, tmp_path):
    factorial = factorial.astype({"rating": str})
    factorial.loc[7, "rating"] = "3?"
    with pytest.raises(FacespaceError, match=r"row 9: rating is '3\?'"):
        load(saved(factorial, tmp_path), within="Mask", measure="rating")


def test_ratings_that_are_alike_by_accident_are_no_duplicates(factorial, tmp_path):
    table = factorial.assign(trial=factorial.index % 3, rating=factorial["rating"] % 2)
    assert load(saved(table, tmp_path), within="Mask", measure="rating").exclusions == []


@pytest.mark.parametrize(
    "kept",
    [
        "not (Mask == 'noise' and gap == 0)",  # a cell that nobody has
        "(Mask == 'noise') == (age == 'old')",  # confounded with the group
        "(Mask == 'noise') == (subject < 6)",  # in truth between subjects
    ],
)
def test_an_empty_cell_of_the_design_costs_no_subject(factorial, tmp_path, kept):
    path = saved(factorial.query(kept), tmp_path)
    data = load(path, between="age", within="Mask,gap")
    assert len(subjects(data)) == 12 and data.exclusions == []


def test_one_subjects_empty_cell_is_named_in_the_users_words(factorial, tmp_path):
    table = factorial.query("not (subject == 3 and Mask == 'noise' and gap == 0.5)")
    data = load(saved(table, tmp_path), between="age", within="Mask,gap")
    assert list(reasons(data)) == [("3", "unfinished block")]
    assert data.exclusions[0].detail == "noise / gap 0.5 has 0 of the usual 6 trials"


def test_guessing_is_tested_only_against_a_known_chance_level(factorial, tmp_path):
    table = factorial.assign(correct=(factorial["Model"] != "a").astype(int))
    path = saved(table.drop(columns="status"), tmp_path)
    assert "Nobody was tested for guessing" in load(path, within="Mask").notes[0]
    assert load(path, within="Mask", rules={"chance": 0.25}).notes == []
    assert "above chance (60%)" in load(path, within="Mask", rules={"chance": 0.6}).notes[0]
    along_gap = load(path, psychometric="gap")
    assert along_gap.psychometric == "gap" and not any("above" in n for n in along_gap.notes)


def test_a_study_with_two_responses_along_a_morph(tmp_path):
    study = make_own_study(tmp_path / "own", "identify", responses=["man", "woman"], between="age")
    data = load(study)
    assert levels(data) == {"age": ("young", "old"), "morph": MORPHS}
    assert (data.psychometric, data.design.responses) == ("morph", ("man", "woman"))
    assert data.notes == [] and set(data.analysed["response"]) == {"man", "woman"}
    assert load(study, where="morph=-50,0,50").psychometric is None
    assert list(levels(load(study, within="face", measure="rt"))) == ["age", "face"]
    with pytest.raises(FacespaceError, match=r"`exclude_at_chance`.*no right answers"):
        load(study, rules={"exclude_at_chance": True})


def test_a_staircase_may_miss_levels_and_nobody_in_it_is_at_chance(tmp_path):
    study = make_own_study(tmp_path / "own", "match", adaptive="morph", trials=4, blocked="age")
    data = load(study)
    assert means_of(data)["rt"].isna().any(axis=None)
    assert (data.psychometric, data.notes, len(subjects(data))) == ("morph", [], 4)
