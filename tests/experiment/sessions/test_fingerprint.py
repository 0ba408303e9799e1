"""What subjects see cannot change once one of them has started."""

import shutil

import pytest
from PIL import Image

from facespace import FacespaceError, run, status
from facespace.study.folder import Study

from ..outsider import configure
from ..scripted import sit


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


def test_the_fingerprint_covers_a_picture_that_stands_for_a_text_but_no_port(study):
    Image.new("L", (8, 8), 1).save(study / "hello.png")
    configure(study, instructions="hello.png")
    sit(study, "a", 1)
    configure(study, trigger_port="COM4")
    assert status(study).problems == []
    Image.new("L", (8, 8), 2).save(study / "hello.png")
    with pytest.raises(FacespaceError, match=r"stimuli have changed.*hello\.png"):
        run(study, "b")


def test_the_screen_follows_the_stimuli_as_built(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    before = Study(study).fingerprint
    configure(study, stimuli={"background": 128})
    assert (Study(study).background, Study(study).fingerprint) == (0, before)
    configure(study, background=128)
    assert Study(study).background == 128 and Study(study).fingerprint != before
