from hypothesis import given
from hypothesis import strategies as st

from facespace.files.records import csv_text, escape, parse_records

texts = st.text(st.sampled_from("'=+-@\t\r\n\",; aé7"))


@given(st.lists(st.tuples(texts, texts)))
def test_text_comes_back_from_a_table_and_is_never_a_formula(rows):
    parsed = parse_records(csv_text([("a", "b"), *rows]))
    assert [(row["a"], row["b"]) for row in parsed] == rows
    assert not any(escape(cell).startswith(tuple("=+-@")) for row in rows for cell in row)
