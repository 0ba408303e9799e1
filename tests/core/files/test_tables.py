import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from facespace import FacespaceError
from facespace.files import tables
from facespace.files.records import csv_text
from facespace.files.tables import read_table


def written(folder, content, name="labels.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def workbook(folder, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["A3"].number_format = "000"
    book.save(folder / "labels.xlsx")
    return folder / "labels.xlsx"


@pytest.mark.parametrize("expected", [(), ("face_id",)])
@pytest.mark.parametrize("separator", ",;\t")
def test_text_stays_text_under_a_title_with_the_users_row_numbers(tmp_path, separator, expected):
    text = "London set\n\n Face ID #Age#\n001#24#\n##\nNA# #a remark\n1e3\n"
    if not expected:
        text = text.replace("a remark", "").replace("1e3", "1e3#")
    table = read_table(written(tmp_path, text.replace("#", separator)), expected)
    assert table.to_dict("index") == {
        4: {"face_id": "001", "age": "24"},
        6: {"face_id": "NA", "age": ""},
        7: {"face_id": "1e3", "age": ""},
    }


def test_decimal_commas_do_not_pass_for_the_separator(tmp_path):
    path = written(tmp_path, "a;b\n" + "1,5;2,5\n" * 5)
    assert read_table(path).iloc[0].to_dict() == {"a": "1,5", "b": "2,5"}


def test_a_single_column(tmp_path):
    assert read_table(written(tmp_path, "face\n001\n002"))["face"].tolist() == ["001", "002"]


cells = st.text("ab1é ,;\t|\"'\n=-", max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_bytes(csv_text([("x", "y"), *rows]).encode())
    with path.open(newline="", encoding="utf-8") as file:
        lines = list(csv.reader(file))
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows(lines)
    assert list(read_table(path, ["x", "y"]).itertuples(index=False, name=None)) == rows


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    rows = [["Labels"], ["Face", "Score", "Ok"], [1, 1.5, True], [], ["007", None, False, "note"]]
    table = read_table(workbook(tmp_path, notes=[["about", "this"]], data=rows), ["face"])
    assert table.to_dict("index") == {
        3: {"face": "001", "score": "1.5", "ok": "True"},
        5: {"face": "007", "score": "", "ok": "False"},
    }


def test_two_sheets_of_data_are_not_guessed_between(tmp_path):
    rows = [["face"], ["a"]]
    with pytest.raises(FacespaceError, match=r"several sheets.*monday, tuesday"):
        read_table(workbook(tmp_path, monday=rows, tuesday=rows), ["face"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", ",,\n\n", "is empty"),
        ("t.csv", "face,age\na,1\nb,2,5\n", "row 3, has 3 cells"),
        ("t.csv", 'face,age\na,1\n"b,2\nc,3\n', "row 3, cannot be read"),
        ("t.csv", "face,Face\na,b\n", "2 columns named face"),
        ("t.xlsx", "face,age\n", "not an Excel workbook"),
        ("t.xls", "", "Save it as .xlsx or CSV"),
    ],
)
def test_a_broken_table_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(FacespaceError, match=f"{name}.*{message}"):
        read_table(written(tmp_path, content, name), ["face"])


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(FacespaceError, match="is not a file"):
            read_table(path)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_MEGABYTES", 1e-4), ("MAX_ROWS", 20), ("MAX_CELLS", 40)]
)
def test_limits_of_size(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(tables, limit, value)
    for path in (written(tmp_path, "a,b\n" * 30), workbook(tmp_path, data=[["a", "b"]] * 30)):
        with pytest.raises(FacespaceError, match="limit"):
            read_table(path)


def test_a_score_settles_the_header_and_the_sheet(tmp_path):
    rows = [["Norms"], [], ["S001", "R002"], ["Model", "Gender"], ["a", "F"], ["b", "M"]]
    path = workbook(tmp_path, first=[["Model", "Age"], ["a", 20]], second=rows)
    table = read_table(path, prefer=lambda candidate: "gender" in candidate)
    assert table.to_dict("index") == {
        5: {"model": "a", "gender": "F"},
        6: {"model": "b", "gender": "M"},
    }
    with pytest.raises(FacespaceError, match="several sheets"):
        read_table(path, prefer=lambda candidate: "model" in candidate)


def labels_with(names):
    rows = [f"f{number:03},{name},{20 + number}" for number, name in enumerate(names * 10)]
    return "\r\n".join(["face,name,age", *rows])


@pytest.mark.parametrize(
    "names",
    [["Müller", "Weiß"], ["Zoë"], ["José", "Núñez"], ["Hélène", "âgé"], ["Søren"], ["90°"]],
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_western_and_unicode_names_are_read_right(tmp_path, names, encoding):
    path = written(tmp_path, labels_with(names).encode(encoding))
    assert read_table(path)["name"].unique().tolist() == names


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("shift_jis", ["田中", "佐藤"]),
        ("shift_jis", ["男"]),
        ("cp1251", ["Иванов", "Петрова"]),
        ("cp1251", ["м", "ж"]),
        ("cp1250", ["Dvořák", "Černý"]),
        ("cp1250", ["mężczyzna", "kobieta"]),
        ("cp1253", ["Μαρία"]),
        ("gbk", ["张伟"]),
        ("mac_roman", ["Müller", "Jörg"]),
    ],
)
def test_other_encodings_are_refused_and_not_garbled(tmp_path, encoding, names):
    with pytest.raises(FacespaceError, match=r"labels\.csv.*UTF-8"):
        read_table(written(tmp_path, labels_with(names).encode(encoding)))
