from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import facespace
from facespace import FacespaceError
from facespace.stimuli.evaluation import classification, classifier

from ..altered import with_settings


@pytest.fixture(scope="module")
def classified(small_study, labels, tmp_path_factory):
    return facespace.classify(small_study, labels, splits=40, out=tmp_path_factory.mktemp("sex"))


@given(st.integers(0, 1000))
def test_the_classifier_is_that_of_equations_4_and_5(seed):
    random = np.random.default_rng(seed)
    signs = np.repeat([1, -1], [13, 17])
    data = {name: random.normal(3, 1, (30, 40)) for name in ("pixels", "texture", "shape")}
    train, test = classifier.halves(signs, np.arange(len(signs)), random)

    def scores(name, k):
        centred = data[name] - data[name][train].mean(axis=0)
        return centred @ np.linalg.svd(centred[train])[2][:k].T

    inputs = [scores(name, 6) for name in data]
    inputs.append(np.hstack([scores("texture", 3), scores("shape", 3)]))
    designs = [np.column_stack([own, np.ones(30)]) for own in inputs]
    expected = [
        d[test] @ np.linalg.pinv(d[train]) @ signs[train] * signs[test] < 0 for d in designs
    ]
    grams = {name: own @ own.T for name, own in data.items()}
    assert np.array_equal(classifier.mistakes(grams, signs, train, test, 6), expected)


@given(st.integers(4, 150), st.integers(4, 150), st.integers(0, 100))
def test_halves_are_stratified_and_larger_than_the_fit(ones, others, seed):
    signs = np.repeat([1, -1], [ones, others])
    a, b = classifier.halves(signs, np.arange(len(signs)), np.random.default_rng(seed))
    assert sorted([*a, *b]) == list(range(len(signs)))
    for sign in (1, -1):
        assert abs((signs[a] == sign).sum() - (signs[b] == sign).sum()) <= 1
    components = classifier.components_for(len(signs))
    assert 2 <= components < min(len(a), len(b)) - 1 and components % 2 == 0
    assert components == pytest.approx(min(len(signs), 200) / 4, abs=1)


def test_shuffled_labels_classify_at_chance(space):
    grams, random = classifier.unshifted(space, np.arange(24)), np.random.default_rng(0)
    shuffles = (random.permutation([1, -1] * 12) for _ in range(60))
    wrong = [
        classifier.cross_validate([grams], signs, np.arange(len(signs)), 6, 1, 0)
        for signs in shuffles
    ]
    assert np.mean(wrong, axis=(0, 1, 3)) == pytest.approx([0.5] * 4, abs=0.06)


def test_sex_is_classified_and_the_table_has_intervals(classified):
    table = pd.read_csv(classified.made.folder / "classification.csv")
    assert list(table)[:3] == ["condition", "representation", "error_rate"]
    assert list(table["condition"]) == ["aligned"] * 4 + ["shifted"] * 4
    assert classified.error("aligned", "BTH") < 0.25 and classified.components == 6
    assert classified.error("shifted", "TEX") == classified.error("aligned", "TEX")
    assert classified.error("shifted", "PIX") > classified.error("aligned", "PIX")
    assert classified.faces["aligned_SHP"].mean() == pytest.approx(table["error_rate"][2], 1e-5)
    assert "cannot be turned" in str(classified)


def test_the_interval_is_wilsons_on_the_number_of_people():
    wrong = np.tile(np.arange(50) < 4, (30, 1))
    summary = classification.summary(wrong, np.repeat([1, -1], [10, 40]), 50)
    expected = stats.binomtest(4, 50).proportion_ci(method="wilson")
    assert [summary["ci_low"], summary["ci_high"]] == pytest.approx(list(expected), abs=1e-6)
    assert summary["balanced_error_rate"] == pytest.approx(0.2)


def test_a_shift_moves_the_image_as_far_as_the_shape(space):
    images, shapes = classifier.shifted(space, np.arange(24), np.random.default_rng(1))
    assert (shapes - space.shapes).std() == pytest.approx(5, abs=1.2)
    for shape, texture, image in zip(shapes, space.textures, images, strict=True):
        drawn = space.renderer.render(facespace.Face(shape, texture))
        assert np.abs(drawn.astype(int) - image)[12:-12, 12:-12].mean() < 0.2


def test_a_shifted_photograph_gains_no_strip_of_plain_background(space):
    walls = replace(with_settings(space, mask="none"), textures=np.full_like(space.textures, 200))
    images, _ = classifier.shifted(walls, np.arange(24), np.random.default_rng(1))
    assert (images == 200).all()


def test_unlabelled_faces_are_named_and_a_third_value_can_be_left_out(
    small_study, labels, tmp_path
):
    table = pd.read_csv(labels).iloc[1:]
    table.loc[1, "sex"] = "other"
    table.to_csv(file := tmp_path / "labels.csv", index=False)
    with pytest.raises(
        FacespaceError, match=r"female \(11\), male \(11\) and other \(1\).*`where="
    ):
        facespace.classify(small_study, file, column="sex", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    result = facespace.classify(
        small_study, file, where="sex=Female,male", splits=2, out=tmp_path / "out"
    )
    assert result.counts == {"female": 11, "male": 11}
    assert "No label for head001." in str(result)


@pytest.mark.parametrize("components", [0, 5, 12])
def test_an_underdetermined_or_odd_fit_is_refused(small_study, labels, tmp_path, components):
    with pytest.raises(FacespaceError, match="`components` must be"):
        facespace.classify(small_study, labels, components=components, out=tmp_path)


def test_turned_heads_are_matched_anew(tmp_path, pixels):
    result = facespace.misalignment(tmp_path, count=16, splits=10)
    assert list(result.table["condition"].unique()) == ["aligned", "shifted", "rotated"]
    assert not result.faces["rotated_TEX"].equals(result.faces["aligned_TEX"])
    picture = pixels(tmp_path / "heads.png")[-320:, -1280:]
    assert 0.5 < np.abs(picture[:160] - picture[160:]).mean() < 10


@pytest.fixture(scope="module")
def london_sexes(london, london_study, tmp_path_factory):
    places = [folder / "london_info.csv" for folder in (london, london.parent)]
    labels = next(path for path in places if path.exists())
    return facespace.classify(london_study, labels, out=tmp_path_factory.mktemp("london"))


def test_londons_sexes_are_told_apart_better_by_texture_than_by_pixels(london_sexes):
    assert london_sexes.counts == {"female": 49, "male": 53}
    assert london_sexes.error("aligned", "TEX") <= 0.06
    assert london_sexes.error("aligned", "TEX") < london_sexes.error("aligned", "PIX")


@pytest.mark.photographs
@pytest.mark.parametrize("representation", ["PIX", "SHP", "BTH"])
def test_londons_other_representations_err_on_about_an_eighth(london_sexes, representation):
    """SHP and BTH are no better than PIX here, unlike in the paper: see docs/replication.md."""
    assert london_sexes.error("aligned", representation) < 0.15


def test_shifts_harm_londons_pixels_more_than_its_correspondence(london_sexes):
    def harm(representation):
        shifted = london_sexes.error("shifted", representation)
        return shifted - london_sexes.error("aligned", representation)

    assert harm("PIX") > harm("BTH") + 0.05
