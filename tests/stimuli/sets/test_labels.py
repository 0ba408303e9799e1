from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.stimuli.sets.face_names import FaceNames
from facespace.stimuli.sets.label_files import read_labels

NAMES = ["001_03", "002_03", "010_03", "024_03", "030_03"]
SEXES = ["female", "male", "female", "male", "male"]
IDS = ["001", "002", "010", "024", "030"]


def text(ids=IDS, sexes=SEXES, header="face_id,face_age,face_gender"):
    rows = zip(ids, ["24", "30", "30", "24", "2"], sexes, strict=True)
    return "\n".join([header, *map(",".join, rows)]) + "\n"


@pytest.fixture
def read(tmp_path):
    def labels(content, names=NAMES, **options):
        (tmp_path / "labels.csv").write_text(content, "utf-8")
        return read_labels(tmp_path / "labels.csv", names, **options)

    return labels


@pytest.mark.parametrize(
    "content",
    [
        text(),
        text(["1", "2", "10", "24", "30"]),
        text(["1.0", "2.0", "10.0", "24.0", "30.0"]),
        text([f"C:\\faces\\{name}.JPG" for name in NAMES]),
        text(sexes=["Female", " MALE", "female ", "Male", "male"]),
        text(header="Bild,Alter,Geschlecht"),
        "Sitters of 2024\n\n" + text().replace(",", ";").replace("\n", "\r\n\r\n"),
        text() + "001,24,female\n999,50,other\n",
    ],
)
def test_a_file_as_users_have_it_gives_the_same_labels(read, content):
    labels = read(content)
    assert list(labels.values(labels.two_valued(None))) == SEXES
    assert labels.unlabelled() == []


def test_a_workbook_with_numbers_for_names(tmp_path):
    table = pd.DataFrame({"sex": SEXES, "ID": map(int, IDS)})
    table.to_excel(tmp_path / "labels.xlsx", index=False)
    assert list(read_labels(tmp_path / "labels.xlsx", NAMES).values("sex")) == SEXES


@given(st.sets(st.integers(0, 3000), min_size=1, max_size=20), st.integers(1, 4), st.integers(1, 5))
def test_a_number_finds_its_own_face_whatever_the_padding(numbers, in_file, in_name):
    finder = FaceNames([f"{number:0{in_name}}_03" for number in numbers])
    for index, number in enumerate(numbers):
        assert finder.find(f"{number:0{in_file}}")[0] == [index]
    assert finder.find("3001")[0] == []


def test_one_row_labels_each_photograph_of_a_person_but_no_namesake(read):
    labels = read("id,sex\n1,f\n2,m\n", ["1_a", "1_b", "2_a", "12_a"])
    assert list(labels.values("sex")) == ["f", "f", "m", ""]
    labels = read("name,sex\nann,f\nbo,m\nJosé,m\n", ["ann_b", "bo", "Jose\u0301"])
    assert labels.unlabelled() == ["ann_b"]


def test_faces_with_no_row_or_no_value_are_named(read):
    labels = read(text([*IDS[:4], "099"], ["NA", *SEXES[1:]]))
    assert labels.notes("face_gender")[-1] == "No label for 001_03 and 030_03."
    assert list(labels.where(["gender=male", "age=24,30"])) == [1, 3]


def test_row_numbers_are_not_taken_for_names(read):
    names = ["1", "2", "3"]
    assert list(read("no,face,sex\n1,3,m\n2,1,f\n3,2,f\n", names).values("sex")) == ["f", "f", "m"]
    both = "id,photo,sex\n1,3,m\n2,1,f\n3,2,f\n"
    with pytest.raises(FacespaceError, match=r"several columns.*id and photo.*`face_column`"):
        read(both, names)
    assert list(read(both, names, face_column="Photo").values("sex")) == ["f", "f", "m"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(list("abcde")), "face_id .* names none of the faces"),
        (text(list("abcde"), header="who,years,sex"), "no column that names the faces"),
        (text().split("\n", 1)[1], "has no header"),
        ("face,sex\n", "holds no labels"),
        (text() + "001,24,male\n", "rows 2 and 7, give face 001_03 different values"),
        (text(sexes="fmfmx"), r"no columns with just two values.*face_gender \(f, m and x\)"),
        ("id,sex,beard\n1,f,no\n2,m,yes\n", r"`column` among sex \(f and m\) and beard"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(FacespaceError, match=f"labels.csv.*{message}"):
        labels = read(content)
        labels.values(labels.two_valued(None))


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("male", "COLUMN=VALUE"),
        ("hair=red", "face_age and face_gender"),
        ("gender=m", "female and male"),
    ],
)
def test_a_wrong_condition_names_the_choices(read, condition, message):
    with pytest.raises(FacespaceError, match=message):
        read(text()).where([condition])


CODED = [f"SET-{'XY'[i % 2]}{'FM'[i // 2 % 2]}-{900 + i}-{10 + i:03}-N" for i in range(12)]


@pytest.mark.parametrize("file", ["plain.csv", "norms.csv", "two_headers.csv", "norms.xlsx"])
def test_a_published_sets_norms_label_its_coded_names(file):
    labels = read_labels(Path(__file__).with_name("labels") / file, CODED)
    groups = labels.groups(labels.column("GenderSelf"))
    assert {value: list(faces) for value, faces in groups.items()} == {
        "f": [0, 1, 4, 5, 8, 9],
        "m": [2, 3, 6, 7, 10, 11],
    }


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("id", ["4", "12"], ["sub-004_12", "sub-012_04"]),
        ("code", ["IF601-519", "IM602-100"], ["CFD-IF-601-519-N", "CFD-IM-602-100-N"]),
        ("code", ["AF01", "AM01"], ["AF01NES", "AM01NES"]),
        ("model", ["1", "3"], ["Set090_01_female", "Set090_03_male"]),
        ("who", ["Ann", "Bo"], ["lab_ann_neutral", "lab_bo_neutral"]),
    ],
)
def test_a_code_inside_the_names_finds_them_and_is_pointed_out(read, header, cells, names):
    labels = read(f"no,{header},sex\n1,{cells[1]},m\n2,{cells[0]},f\n", names)
    assert list(labels.values("sex")) == ["f", "m"]
    assert f"{cells[0]} stands for {names[0]}" in labels.notes()[1]


def test_a_large_table_labels_several_photographs_of_a_few_of_its_people(read):
    names = [f"SET-XF-{person}-{photo}-N" for person in (900, 901) for photo in range(5)]
    rows = "".join(f"XF-{person},{person}\n" for person in range(880, 920))
    assert list(read(f"code,score\n{rows}", names).values("score")) == ["900"] * 5 + ["901"] * 5


@pytest.mark.parametrize(("header", "first"), [("id", 10), ("row", 900)])
def test_numbers_that_fit_a_name_by_chance_label_nothing(read, header, first):
    rows = "".join(f"{number},f\n" for number in range(first, first + 12))
    with pytest.raises(FacespaceError, match="`face_column`"):
        read(f"{header},sex\n{rows}", CODED)


def test_a_spreadsheets_error_is_no_label_and_a_headers_spacing_is_free(read):
    labels = read(text(sexes=["#REF!", *SEXES[1:]], header="id,age,Gender Self"))
    assert labels.unlabelled(labels.column("GenderSelf")) == ["001_03"]
