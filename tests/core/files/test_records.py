import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.files.records import csv_text, escape, parse_records
from facespace.study.settings import load

texts = st.text(st.sampled_from("'=+-@\t\r\n\",; aé7"))


@given(st.lists(st.tuples(texts, texts)))
def test_text_comes_back_from_a_table_and_is_never_a_formula(rows):
    parsed = parse_records(csv_text([("a", "b"), *rows]))
    assert [(row["a"], row["b"]) for row in parsed] == rows
    assert not any(escape(cell).startswith(tuple("=+-@")) for row in rows for cell in row)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_open_as_notepad_saves_them(tmp_path, encoding):
    text = '[experiment]\r\ninstructions = "Wählen Sie, s\'il vous plaît\xa0!"\r\n'
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    settings = load(tmp_path / "study.toml")[0]
    assert settings.experiment.instructions == "Wählen Sie, s'il vous plaît\xa0!"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[stimuli]\ncolor = true", "stimuli.color is not a setting. Is it stimuli.colour?"),
        ("[stimuli]\nsize = 255", "stimuli.size"),
        ("format_version = 4", "Install a newer facespace"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(FacespaceError, match=r"study\.toml") as error:
        load(tmp_path / "study.toml")
    assert message in str(error.value)
