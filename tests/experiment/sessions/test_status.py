import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError, run, status, withdraw
from facespace.experiment.sessions.log_rows import session_stem

from ..outsider import configure
from ..scripted import claim, sit


def test_status_shows_each_state_and_the_open_slots(study, cli):
    sit(study, "007", 1)
    sit(study, "Zoë", 2, trials=4)
    sit(study, "x", 3, trials=1)
    assert cli("withdraw", study, "--subject", "X", "--reason", "fell ill").returncode == 0
    lines = cli("status", study).stdout.splitlines()
    assert re.fullmatch(r"1 .* done +9/9 .* 007", lines[1])
    assert re.fullmatch(r"2 .* partial +4/9 .* Zoë", lines[2])
    assert re.fullmatch(r"3 .* withdrawn +1/9 .* x \(fell ill\)", lines[3])
    assert [int(line.split()[0]) for line in lines if line.endswith("open")] == [*range(3, 25)]
    assert any("next subject gets slot 3" in line for line in lines)


def test_a_withdrawal_keeps_the_data_and_is_undone_only_while_the_slot_is_free(study):
    log = sit(study, "a", 1).with_suffix(".csv")
    trials = log.read_bytes()
    with pytest.raises(FacespaceError, match="`reason="):
        withdraw(study, "a", " ")
    withdraw(study, "a", "mistake")
    with pytest.raises(FacespaceError, match="already withdrawn"):
        withdraw(study, "a", "another reason")
    with pytest.raises(FacespaceError, match="withdrawn"):
        run(study, "a", resume=True)
    assert withdraw(study, "a", undo=True).session.state == "done"
    withdraw(study, "a", "asleep")
    sit(study, "b", status(study).next_slot)
    with pytest.raises(FacespaceError, match="Slot 1 belongs to subject 'b'"):
        withdraw(study, "a", undo=True)
    assert log.read_bytes() == trials


def test_booths_that_start_together_get_different_slots(study):
    def slot_of(subject):
        with ExitStack() as stack:
            _, log = claim(study, subject, stack)
            return log.info.slot

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(slot_of, "abcdefgh")) == [*range(1, 9)]


def test_sessions_copied_together_have_their_clashes_named(study, tmp_path):
    other = shutil.copytree(study, tmp_path / "booth 2")
    sit(study, "a", 1)
    sit(study, "b", 2).unlink()
    configure(other, fixation_s=0.5)
    sit(other, "A", 3)
    sit(other, "c", 1)
    shutil.copytree(other / "sessions", study / "sessions", dirs_exist_ok=True)
    ids, slots, designs, orphan = status(study).problems
    assert "a_00000001" in ids and "A_00000003" in ids and "same subject ID" in ids
    assert "a_00000001 and c_00000001 have the same slot" in slots
    assert "c_00000001 (fingerprint" in designs and "b_00000002.csv has no .json" in orphan
    with pytest.raises(FacespaceError, match="2 sessions have the ID"):
        withdraw(study, "a", "twice")
    assert withdraw(study, "A_00000003", "twice").session.info.slot == 3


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


def test_a_change_of_design_after_the_first_session_is_refused_with_the_old_value(study):
    sit(study, "a", 1, trials=1)
    configure(study, fixation_s=0.5, timeout_s=3)
    for subject, resume in (("a", True), ("b", False)):
        with pytest.raises(FacespaceError, match=r'set fixation_s = 1\.0, timeout_s = "" in'):
            run(study, subject, resume=resume)


def test_saving_the_settings_in_notepad_is_no_change_of_design(study):
    text = '[experiment]\ninstructions = """Grüße\nzwei"""\n'
    (study / "study.toml").write_bytes(text.encode())
    sit(study, "a", 1)
    (study / "study.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert status(study).problems == []


def test_changed_stimuli_are_refused(study):
    image = study / "stimuli" / "002_PIX_98.png"
    image.write_bytes(image.read_bytes() + b"\0")
    with pytest.raises(FacespaceError, match=r"002_PIX_98\.png has changed"):
        run(study, "a")
    image.unlink()
    with pytest.raises(FacespaceError, match=r"002_PIX_98\.png is missing"):
        run(study, "a")
    sit(study, "a", 1)
    manifest = study / "stimuli" / "manifest.csv"
    manifest.write_text(manifest.read_text()[:-2] + "x\n")
    with pytest.raises(FacespaceError, match="stimuli have changed"):
        run(study, "b")
