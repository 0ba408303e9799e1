"""Asking for a session: the subject's ID and slot."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError, run, status
from facespace.experiment.sessions.log_rows import session_stem

from ..scripted import claim, sit


def test_booths_that_start_together_get_different_slots(study):
    def slot_of(subject):
        with ExitStack() as stack:
            _, log = claim(study, subject, stack)
            return log.info.slot

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(slot_of, "abcdefgh")) == [*range(1, 9)]


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        ("ZOE\u0308 ", {}, r"'Zoë' is already used.*add `resume=True`"),
        ("Zoe", {"resume": True}, "no session of subject 'Zoe'"),
        ("Zoë", {"resume": True, "slot": 2}, "has slot 1"),
        ("b", {"slot": 1}, "Slot 1 belongs to subject 'Zoë'"),
        ("b", {"slot": 0}, "no slot 0"),
        ("b", {"age": 1998}, "age of 1998"),
        ("b", {"pilot": True, "resume": True}, "pilot cannot be resumed"),
        (None, {}, "Name the subject"),
        (" ", {}, "cannot be a subject ID"),
        ("a\nb", {}, "cannot be a subject ID"),
        ("a" * 65, {}, "cannot be a subject ID"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(study, subject, options, message):
    sit(study, "Zoë", 1, trials=2)
    before = {path: path.read_bytes() for path in (study / "sessions").iterdir()}
    with pytest.raises(FacespaceError, match=message):
        run(study, subject, **options)
    assert {path: path.read_bytes() for path in (study / "sessions").iterdir()} == before


@given(st.text(min_size=1) | st.sampled_from(["../../x", "C:\\x", "CON.txt", ".hidden", "-rf"]))
def test_any_id_gives_a_plain_file_name(subject):
    stem = session_stem(subject, "0123abcd")
    assert not set(stem) & set('<>:"/\\|?*. \0') and stem[0] != "-" and len(stem.encode()) < 200


def test_an_id_like_a_formula_stays_text(study):
    log = sit(study, "=1+1", 1).with_suffix(".csv")
    assert log.read_text().splitlines()[1].startswith("'=1+1,")
    assert status(study).sessions[0].trials[0]["subject"] == "=1+1"
