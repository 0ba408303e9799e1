import shutil

import pytest

import facespace
from facespace import FacespaceError

from ...folders import text_in
from ..scripted import sit


def states(study):
    return [session.state for session in facespace.status(study).sessions]


def test_a_withdrawal_outlives_any_copying_until_it_is_undone(study, tmp_path):
    record = sit(study, "P05", 1)
    sit(study, "P06", 2)
    booth = shutil.copytree(study / "sessions", tmp_path / "booth")
    facespace.withdraw(study, "P05", "asked to")
    shutil.rmtree(study / "sessions")
    shutil.copytree(booth, study / "sessions")
    for file in (record, record.with_suffix(".csv")):
        shutil.copy(file, file.with_stem(f"{file.stem} (1)"))
    assert states(study) == ["withdrawn", "withdrawn", "done"]
    assert "P05" not in text_in(facespace.export(study).trials.parent)
    facespace.withdraw(study, "P05", undo=True)
    assert states(study) == ["done"] * 3


def test_a_withdrawal_in_another_booth_arrives_with_its_files_and_stays(study, tmp_path):
    sit(study, "P05", 1)
    sit(study, "P06", 2)
    booth, backup = (shutil.copytree(study, tmp_path / name) for name in ("booth", "backup"))
    facespace.export(study)
    assert "P05" in text_in(study / "export")
    facespace.withdraw(booth, "P05", "asked to")
    for source in (booth, backup):
        shutil.copytree(source / "sessions", study / "sessions", dirs_exist_ok=True)
        assert states(study) == ["withdrawn", "done"]
    assert "P05" not in text_in(study / "export")


def test_withdrawing_removes_the_exports_names_the_report_and_loses_no_edit(study):
    sit(study, "P05", 1)
    sit(study, "P06", 2)
    facespace.analyse(study)
    facespace.export(study, out=study / "for the journal")
    with facespace.export(study).trials.open("a") as trials:
        trials.write("my remark")
    assert "P05" in text_in(study / "for the journal")
    message = str(facespace.withdraw(study, "P05", "asked to"))
    assert "index.html may still hold this subject" in message and "export_earlier" in message
    assert "P05" not in text_in(study / "export") + text_in(study / "for the journal")
    assert "my remark" in text_in(study / "export_earlier")


def test_a_record_saved_with_a_byte_order_mark_is_read(study):
    record = sit(study, "Zoë", 1)
    record.write_text(record.read_text("utf-8"), "utf-8-sig")
    assert facespace.withdraw(study, "Zoë", "asked to").session.state == "withdrawn"


def test_an_id_may_be_given_as_a_number_as_it_may_be_to_run(study):
    sit(study, "7", 1)
    facespace.withdraw(study, 7, "asked to")
    assert states(study) == ["withdrawn"]


def test_a_withdrawal_keeps_the_data_and_is_undone_only_while_the_slot_is_free(study):
    log = sit(study, "a", 1).with_suffix(".csv")
    trials = log.read_bytes()
    with pytest.raises(FacespaceError, match="`reason="):
        facespace.withdraw(study, "a", " ")
    facespace.withdraw(study, "a", "mistake")
    with pytest.raises(FacespaceError, match="already withdrawn"):
        facespace.withdraw(study, "a", "another reason")
    with pytest.raises(FacespaceError, match="withdrawn"):
        facespace.run(study, "a", resume=True)
    assert facespace.withdraw(study, "a", undo=True).session.state == "done"
    facespace.withdraw(study, "a", "asleep")
    sit(study, "b", facespace.status(study).next_slot)
    with pytest.raises(FacespaceError, match="Slot 1 belongs to subject 'b'"):
        facespace.withdraw(study, "a", undo=True)
    assert log.read_bytes() == trials
