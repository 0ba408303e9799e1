import csv

import numpy as np
import pytest

import facespace
from facespace.stimuli.operations.mixture import Amounts
from facespace.stimuli.sets.label_files import read_labels
from facespace.stimuli.tools.palette import Dimension, Palette, Recipe


@pytest.fixture
def picture(small_study, tmp_path, pixels):
    """The first picture that a tool writes."""

    def make(tool, *faces, **keywords):
        made = tool(small_study, *faces, out=tmp_path / tool.__name__, **keywords)
        return pixels(made.files[0])

    return make


def assert_same(first, second):
    assert np.abs(first - second).max() <= 1


@pytest.mark.parametrize(("only", "mode"), [(None, "BTH"), ("shape", "SHP"), ("texture", "TEX")])
def test_k_alone_gives_the_studys_own_reconstruction(picture, stimulus, only, mode):
    assert_same(picture(facespace.mix, "head003", k=5, only=only), stimulus("head003", mode, 5))


def test_one_operation_alone_gives_what_its_own_tool_does(picture, labels):
    assert_same(
        picture(facespace.mix, "head001", second="head002", morph=30, only="shape"),
        picture(facespace.morph, "head001", "head002", steps=1, shape=30, texture=0),
    )
    assert_same(
        picture(facespace.mix, "head001", caricature=-40),
        picture(facespace.caricature, "head001", percent=-40),
    )
    assert_same(
        picture(facespace.mix, "head001", labels=labels, towards="male", transform=80),
        picture(facespace.transform, "head001", labels=labels, towards="male", percent=80),
    )
    ends = {"away_from": "head002", "towards": "head003"}
    assert_same(
        picture(facespace.mix, "head001", transform=50, **ends),
        picture(facespace.transform, "head001", percent=50, **ends),
    )
    assert_same(
        picture(facespace.mix, "average", texture={2: 1.5}),
        picture(facespace.components, "average", texture=2, sd=1.5),
    )


def test_operations_combine_as_arithmetic_on_faces(space, labels):
    table = read_labels(labels, space.names, None)
    amounts = Amounts(morph=25, caricature=50, transform=-100)
    recipe = Recipe("head001", "head002", Dimension(towards="male"), amounts)
    mixed = Palette(space, table).face(recipe)

    is_male = table.values("sex") == "male"
    for part, data in (("shape", space.shapes), ("texture", space.textures.astype(float))):
        morph = 0.75 * data[0] + 0.25 * data[1]
        maleness = data[is_male].mean(axis=0) - data[~is_male].mean(axis=0)
        expected = morph + 0.5 * (morph - data.mean(axis=0)) - maleness
        assert getattr(mixed, part) == pytest.approx(expected, abs=0.01)


def test_two_components_move_a_face_by_their_sds(space):
    amounts = Amounts(sds={("shape", 1): 2, ("shape", 3): -1})
    step = Palette(space).face(Recipe("average", None, None, amounts)) - space.average
    squared_length = space.shape_gram(np.array([step.shape, -step.shape]))[0, 0]
    variances = space.shape_components.variances
    assert squared_length == pytest.approx(4 * variances[0] + variances[2], rel=1e-3)
    assert not step.texture.any()


def test_a_preview_is_the_picture_that_is_saved(space, picture):
    amounts = Amounts(k=3, morph=40, caricature=300, sds={("texture", 1): -2})
    preview = Palette(space).picture(Recipe("head001", "head005", None, amounts))
    saved = picture(
        facespace.mix, "head001", k=3, second="head005", morph=40, caricature=300, texture={1: -2}
    )
    assert np.array_equal(preview, saved)


def test_lists_give_every_combination_with_a_column_for_each(small_study, tmp_path, printed_by):
    options = ["--caricature", "-50,50", "--shape", "2=-1,0,1", "--out", tmp_path]
    printed_by("mix", small_study, "head001", *options)
    facespace.mix(small_study, "average", caricature=[-50, 50], shape={2: [-1, 0, 1]}, out=tmp_path)
    with (tmp_path / "manifest.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    amounts = {
        (row["face"], float(row["caricature_percent"]), float(row["shape2_sd"])) for row in rows
    }
    assert len(amounts) == len(rows) == 12
    assert {sd for _, _, sd in amounts} == {-1, 0, 1}


@pytest.mark.parametrize(
    ("face", "keywords", "setting"),
    [
        ("head001", {"morph": 50}, "second"),
        ("head001", {"second": "head002"}, "morph"),
        ("head001", {"towards": "male"}, "transform"),
        ("head001", {"transform": 50}, "labels"),
        ("head001", {"k": 23}, "k"),
        ("head001", {"k": 2.5}, "k"),
        ("average", {"k": 2}, "k"),
        ("head001", {"shape": {24: 1}}, "shape"),
        ("head001", {"caricature": float("nan")}, "caricature"),
        ("head001", {"only": "hair"}, "only"),
    ],
)
def test_a_wrong_amount_is_named_and_nothing_is_written(
    small_study, tmp_path, face, keywords, setting
):
    with pytest.raises(facespace.FacespaceError) as error:
        facespace.mix(small_study, face, out=tmp_path / "out", **keywords)
    assert error.value.setting == setting and not (tmp_path / "out").exists()
