"""docs/recipes.md, typed as it is written, on synthetic heads."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import facespace

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text("utf-8")
INTRODUCTION, *SECTIONS = PAGE.split("\n## ")
RECIPES = {section.split("\n")[0]: section for section in SECTIONS}


@pytest.fixture
def follow(printed_by, small_study, small_heads, tmp_path, monkeypatch):
    """Type a recipe's commands, after the first step, which `small_study` has taken."""
    shutil.copytree(small_study, tmp_path / "study")
    shutil.copytree(small_heads, tmp_path / "photos")
    shutil.copy(small_study / "labels.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def typed(title):
        for command in re.findall(r"^facespace (.*)", RECIPES[title], re.MULTILINE):
            printed_by(*shlex.split(command))

    return typed


def table(study, name):
    return pd.read_csv(Path(study, "report", f"{name}.csv"))


def p_of(study, name, measure, effect):
    return table(study, name).set_index(["measure", "effect"]).loc[(measure, effect), "p"]


def test_every_recipe_has_a_test():
    followed = re.findall(r'^    follow\("(.*)"\)', Path(__file__).read_text("utf-8"), re.MULTILINE)
    assert followed == list(RECIPES)
    assert "facespace build photos study\n" in INTRODUCTION


def test_masculinity_preference(follow):
    follow("Masculinity preference")
    assert table("preference", "mixed")["p"].min() < 0.01
    assert 0.58 < table("preference", "descriptives")["mean"][0] < 0.72


def test_whole_heads_with_matched_detail(follow):
    for head in sorted(Path("photos").glob("head*"))[7:]:  # the fewest that have 5 components
        head.unlink()
    follow("Whole heads with matched detail")
    assert table("dominance", "descriptives")["mean"][0] > 0.6
    methods = Path("dominance/report/methods_and_results.txt").read_text("utf-8")
    assert "kept the whole head, and were matched in fine detail" in methods


def test_from_neutral_to_a_smile(follow, london, smiling):
    for name, number in {"anna": "001", "ben": "003"}.items():
        folder = Path("expressions", name)
        folder.mkdir(parents=True)
        shutil.copy(london / f"{number}_03.jpg", folder / "neutral.jpg")
        shutil.copy(smiling / f"{number}_08.jpg", folder / "smiling.jpg")
    follow("From neutral to a smile")
    thresholds = table("smiling", "psychometric")["threshold"]
    assert len(thresholds) == 12 and thresholds.mean() == pytest.approx(40, abs=4)


def test_categorical_perception(follow):
    follow("Categorical perception")
    assert table("naming", "psychometric")["threshold"].mean() == pytest.approx(45, abs=3)
    assert "d_prime" in set(table("telling", "anova")["measure"])
    assert not Path("telling/report/psychometric.csv").exists()


def test_face_inversion(follow):
    follow("Face inversion")
    assert p_of("inversion", "anova", "error_rate", "rotation") < 0.001
    assert p_of("inversion", "mixed", "correct", "rotation") < 0.001
    assert "rotation:part" in set(table("inversion", "anova")["effect"])


def test_an_adaptation_aftereffect(follow):
    follow("An adaptation aftereffect")
    thresholds = table("aftereffect", "psychometric").groupby("adaptor")["threshold"].mean()
    assert thresholds.tolist() == pytest.approx([42.5, 57.5], abs=3)
    assert p_of("aftereffect", "anova", "threshold", "adaptor") < 0.001


def test_the_1995_thresholds(follow):
    follow("The 1995 thresholds")
    thresholds = table("distances", "psychometric").groupby("dimension")["threshold"].median()
    assert thresholds.tolist() == pytest.approx([0.25, 0.55], rel=0.35)
    assert table("enough", "psychometric")["threshold"].median() == pytest.approx(6, rel=0.25)


def test_a_factor_named_like_a_formula_goes_from_the_table_to_the_report(small_heads, tmp_path):
    images = sorted(small_heads.glob("*.png"))[:4]
    rows = pd.DataFrame({"image": images, "face": list("aabb"), "+/-": ["=x", "-y"] * 2})
    rows.to_csv(tmp_path / "table.csv", index=False)
    facespace.new(tmp_path / "study", "rate", conditions=tmp_path / "table.csv")
    facespace.simulate(tmp_path / "study")
    [factor] = facespace.analyse(tmp_path / "study").data.design.factors
    assert (factor.name, factor.levels) == ("+/-", ("=x", "-y"))
