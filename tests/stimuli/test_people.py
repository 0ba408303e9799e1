import csv
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import facespace
from facespace import FacespaceError
from facespace.stimuli.evaluation.classifier import halves
from facespace.stimuli.matching.quality import Standard
from facespace.stimuli.photos.people import grouped
from facespace.stimuli.sets.people_files import people_in_table

from .altered import with_record

NAMES = ["001_03", "001_08", "002_03", "anna_1", "anna_2"]
PEOPLE = ["Ann", "Ann", "Ben", "Cy", "Cy"]


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_table_says_who_is_who_and_lowers_the_top_level(told):
    person_of = {row["face"]: row["person"] for row in rows(told / "stimuli/manifest.csv")}
    assert [person_of[f"head00{n}"] for n in (1, 2, 3, 4, 9)] == ["A", "B", "B", "head004", "A"]
    said = (told / "said.txt").read_text()
    assert "24 faces are 21 people, by your table" in said
    assert "head99 (row 7)" in said
    assert "no person in the table for 19 faces" in said
    assert "the top level is 20" in said
    assert "who.csv" not in (told / "study.toml").read_text()


def test_a_rebuild_keeps_the_table_and_refuses_levels_that_a_fold_lacks(
    told, small_heads, tmp_path
):
    study = shutil.copytree(told, tmp_path / "study")
    with pytest.raises(FacespaceError, match=r"head017 are one person.*at most 20"):
        facespace.build(small_heads, study, components=[21])
    built = facespace.build(small_heads, study, components=[21], people="auto")
    assert built.space.people == built.space.names


def test_stimuli_and_errors_come_from_a_plain_svd_of_other_people(told, tmp_path):
    space = facespace.open_space(told)
    images = space.originals.reshape(24, -1).astype(float)
    others = np.delete(images, [0, 8, 16], axis=0)
    mean = others.mean(axis=0)
    basis = np.linalg.svd(others - mean, full_matrices=False)[2][:15]
    expected = mean + (images[8] - mean) @ basis.T @ basis
    written = np.asarray(Image.open(told / "stimuli/PIX/head009_PIX15.png")).ravel()
    assert np.abs(written - expected.clip(0, 255)).max() < 0.51

    errors = facespace.evaluate(told, out=tmp_path).faces.set_index(["face", "components"])
    error = ((images[8] - expected) ** 2).sum() / images.var(axis=0, ddof=1).sum()
    assert errors.loc[("head009", 15), "pixels"] == pytest.approx(error)
    for row in rows(told / "stimuli/manifest.csv"):
        if row["mode"] == "BTH":
            measured = errors.loc[(row["face"], int(row["components"])), "combined"]
            assert measured == pytest.approx(float(row["error"]), abs=1e-3)


def test_an_older_studys_lookalikes_are_one_person(space):
    photographs = [each.model_copy(update={"person": ""}) for each in space.record.photographs]
    older = {"photographs": photographs, "lookalikes": [("head002", "head005", 0.6)]}
    opened = with_record(space, **older)
    assert opened.rows_of_person["head002"] == [1, 4]
    assert not opened.texture_components.leave_one_out(4, [9])[0, [1, 4]].any()


@given(st.lists(st.lists(st.sampled_from([1, -1]), min_size=1, max_size=4), min_size=2), st.data())
def test_halves_never_split_a_person(signs_of_people, draw):
    signs = np.concatenate(signs_of_people)
    people = np.repeat(np.arange(len(signs_of_people)), [len(each) for each in signs_of_people])
    first, second = halves(signs, people, np.random.default_rng(draw.draw(st.integers(0, 99))))
    assert sorted([*first, *second]) == list(range(len(signs)))
    assert set(people[first]).isdisjoint(people[second])
    assert len(set(people[first])) - len(set(people[second])) in (0, 1)


def test_the_users_word_outweighs_a_likeness():
    alike = [("a", "b"), ("b", "c"), ("d", "e"), ("e", "f")]
    person_of = grouped("abcdef", [], alike=alike, apart=[("a", "c")], listed={"d", "f"})
    assert "".join(person_of.values()) == "aacddf"


@pytest.mark.parametrize(
    "text",
    [
        "face,person\n001_03,Ann\n001_08,ann.\n002_03,Ben\nanna_1,Cy\nanna_2,Cy",
        "Model ID;Age;File\nAnn;1;001_03.JPG\nAnn;1;001_08.jpg\nBen;2;002_03.jpg\n"
        "Cy;3;C:\\photos\\anna\\1.jpg\nCy;3;anna/2.png",
        "Our faces\n\ncode\tname\n1\tAnn\n2\tBen\nanna\tCy\n",
    ],
)
def test_a_table_is_read_as_users_write_it(tmp_path, text):
    (tmp_path / "who.csv").write_text(text)
    assert people_in_table(tmp_path / "who.csv", NAMES) == (
        dict(zip(NAMES, PEOPLE, strict=True)),
        [],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("001_03,Ann\n001_08,Ann", "no header"),
        ("001_03.jpg,Ann\n001_08.jpg,Ann", "no header"),
        ("face,person\nx,Ann", "no column that names the photographs"),
        ("face,sex,age\n001_03,f,20", "no column person"),
        ("face,person\n001_03,Ann\n001_03,Ben", "rows 2 and 3"),
        ("face,person\n001_03,", "person is empty"),
    ],
)
def test_a_table_that_does_not_say_who_is_who_is_refused(tmp_path, text, cause):
    (tmp_path / "who.csv").write_text(text)
    with pytest.raises(FacespaceError, match=cause):
        people_in_table(tmp_path / "who.csv", NAMES)


def test_smiles_are_kept_with_their_person_and_only_copies_are_dropped(london, tmp_path):
    """005 smiles so faintly that the two photographs look almost the same."""
    for person in ("001", "005"):
        (tmp_path / person).mkdir()
        shutil.copyfile(london / f"{person}_03.jpg", tmp_path / person / "neutral.jpg")
        shutil.copyfile(london.parent / f"smiling/{person}_08.jpg", tmp_path / person / "smile.jpg")
    shutil.copyfile(london / "002_03.jpg", tmp_path / "loose.jpg")
    smile = Image.open(tmp_path / "001/smile.jpg").crop((200, 100, 1200, 1300)).reduce(4)
    ImageOps.mirror(smile).save(tmp_path / "copy.jpg", quality=50)
    space = facespace.build(tmp_path, tmp_path / "study", size=64).space
    assert list(space.record.excluded) == ["copy.jpg"]
    assert space.people == [*["001_neutral"] * 2, *["005_neutral"] * 2, "loose"]
    built = facespace.build(tmp_path, tmp_path / "study", people="folders")
    assert built.space.people == ["001", "001", "005", "005", "loose"]
    assert "no folder for 1 face" in str(built)


def test_one_persons_good_matches_do_not_make_another_persons_look_poor():
    assert not Standard([0.88, 0.88, 0.48]).is_weak(0.48)
    assert Standard([0.78] * 99 + [0.48]).is_weak(0.48)
    assert Standard([0.33, 0.34]).is_weak(0.34)
