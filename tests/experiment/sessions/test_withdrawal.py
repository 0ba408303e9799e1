import shutil

import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.study.folder import Study

from ...folders import text_in
from ..outsider import configure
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
    message = str(facespace.withdraw(study, "P05", "asked to"))
    assert "index.html may still hold this subject" in message and "export_earlier" in message
    assert "P05" not in text_in(study / "export") + text_in(study / "for the journal")
    assert "my remark" in text_in(study / "export_earlier")


def test_a_record_saved_with_a_byte_order_mark_is_read(study):
    record = sit(study, "Zoë", 1)
    record.write_text(record.read_text("utf-8"), "utf-8-sig")
    assert facespace.withdraw(study, "Zoë", "asked to").session.state == "withdrawn"


def test_the_fingerprint_covers_a_picture_that_stands_for_a_text_but_no_port(study):
    Image.new("L", (8, 8), 1).save(study / "hello.png")
    configure(study, instructions="hello.png")
    sit(study, "a", 1)
    configure(study, trigger_port="COM4")
    assert facespace.status(study).problems == []
    Image.new("L", (8, 8), 2).save(study / "hello.png")
    with pytest.raises(FacespaceError, match=r"stimuli have changed.*hello\.png"):
        facespace.run(study, "b")


def test_the_screen_follows_the_stimuli_as_built(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    before = Study(study).fingerprint
    configure(study, stimuli={"background": 128})
    assert (Study(study).background, Study(study).fingerprint) == (0, before)
    configure(study, background=128)
    assert Study(study).background == 128 and Study(study).fingerprint != before


def test_an_id_may_be_given_as_a_number_as_it_may_be_to_run(study):
    sit(study, "7", 1)
    facespace.withdraw(study, 7, "asked to")
    assert states(study) == ["withdrawn"]
