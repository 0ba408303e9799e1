"""`new --images`: a design from a folder of pictures, with no table."""

import shutil

import pytest

import facespace
from facespace.study.folder import Study

from ..colours import write_images


def roles(made):
    return {factor.name: factor.role for factor in made.design.factors}


def test_folders_of_pictures_give_faces_and_answers(tmp_path):
    write_images(tmp_path / "in" / "happy", [1, 2])
    write_images(tmp_path / "in" / "sad", [1, 3])
    made = facespace.new(tmp_path / "study", "identify", images=tmp_path / "in")
    answers = {c.images["image"]: c.answer for c in made.design.conditions}
    assert answers == {"happy_1.png": "happy", "2.png": "happy", "sad_1.png": "sad", "3.png": "sad"}
    assert (made.design.item, made.design.chance) == ("face", 0.5)
    assert facespace.new(tmp_path / "pairs", "choice", images=tmp_path / "in").trials == 6


@pytest.fixture(scope="module")
def tools(small_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    faces, labels = ["head001", "head002"], small_study / "labels.csv"
    for only in ("shape", "texture"):
        options = {"labels": labels, "towards": "male", "percent": [-50, 0, 50], "only": only}
        facespace.transform(small_study, faces, out=folder / "transform", **options)
    facespace.morph(small_study, *faces, steps=5, out=folder / "morph")
    return folder


def shown(made):
    """Each condition's images, by the ends of their names."""
    return {
        tuple(file.removesuffix(".png").split("_")[-1] for file in condition.images.values())
        for condition in made.design.conditions
    }


def test_a_tools_folder_needs_no_table(tools, small_study, tmp_path):
    def new(task, folder, **options):
        shutil.rmtree(tmp_path / "study", ignore_errors=True)
        return facespace.new(tmp_path / "study", task, images=folder, **options)

    made = new("choice", tools / "transform")
    assert shown(made) == {("+50", "-50")} and roles(made) == {"part": "mixed"} and made.trials == 4
    made = new("match", tools / "transform", where="percent=50")
    assert shown(made) == {("+0", "+50"), ("+50", "+0")}
    made = new("identify", tools / "morph", responses=["Ann", "Ben"], rotations=[0, 180])
    assert roles(made) == {"percent": "mixed", "rotation": "mixed"} and made.trials == 10
    made = new("same-different", tools / "morph")
    assert {("000", "002"), ("001", "003"), ("002", "004")} < shown(made)
    assert [c.answer for c in made.design.conditions] == ["different", "same"] * 3
    assert made.design.item is None  # one morph has no items beside its levels
    made = new("match", small_study, where="mode=BTH", adaptive="components", trials=20)
    assert shown(made) == {("ORIG", "BTH5"), ("ORIG", "BTH15"), ("ORIG", "BTH22")}
    assert (made.trials, Study(made.folder).background) == (20, 0)


def pairs_of_a_mix(study, folder, task, faces, **amounts):
    """The manifest's rows for images `a` and `b` of each pair that has two different ones."""
    made = facespace.mix(study, faces, out=folder / "set", **amounts)
    row_of = {row["file"]: row for row in made.rows}
    design = facespace.new(folder / "own", task, images=made.folder).design
    pairs = [(row_of[each.images["a"]], row_of[each.images["b"]]) for each in design.conditions]
    return [(a, b) for a, b in pairs if a is not b]


def test_a_set_from_the_app_pairs_each_face_with_its_own_opposite(small_study, tmp_path):
    faces = ["head001", "head002", "head003"]
    pairs = pairs_of_a_mix(small_study, tmp_path, "choice", faces, k=5, caricature=[-50, 0, 50])
    assert [(a["face"], b["face"]) for a, b in pairs] == [(face, face) for face in faces]
    assert {(a["caricature_percent"], b["caricature_percent"]) for a, b in pairs} == {(50, -50)}


def test_a_morph_from_the_app_pairs_steps_that_are_two_apart(small_study, tmp_path):
    amounts = {"second": "head002", "morph": [0, 25, 50, 75, 100]}
    pairs = pairs_of_a_mix(small_study, tmp_path, "same-different", "head001", **amounts)
    steps = [(a["morph_percent"], b["morph_percent"]) for a, b in pairs]
    assert steps == [(0, 50), (25, 75), (50, 100)]


def test_a_pair_from_a_mix_of_two_amounts_differs_in_the_last_alone(small_study, tmp_path):
    amounts = {"caricature": [0, 40], "shape": {1: [0, 2]}}
    pairs = pairs_of_a_mix(small_study, tmp_path, "choice", "head001", **amounts)
    assert [(a["caricature_percent"], b["caricature_percent"]) for a, b in pairs] == [
        (0, 0),
        (40, 40),
    ]
    assert {(a["shape1_sd"], b["shape1_sd"]) for a, b in pairs} == {(2, 0)}
