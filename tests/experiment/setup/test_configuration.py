import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facespace
from facespace import FacespaceError
from facespace.study.folder import Study

from .. import colours
from ..outsider import make_study
from ..scripted import sit


def saved(study):
    return tomllib.loads((study / "study.toml").read_text("utf-8"))


def test_only_the_changed_lines_change(study):
    path = study / "study.toml"
    before = path.read_text("utf-8").replace("fixation_s = 1.0", "fixation_s = 1.0  # as Jo asked")
    path.write_text(before, "utf-8")
    result = facespace.configure(study, {"fixation_s": "0.5", "rt_min_s": 0.2, "seed": 1996})
    assert result.changed == ["fixation_s", "rt_min_s"]
    after = before.replace("= 1.0  # as Jo", "= 0.5  # as Jo")
    assert path.read_text("utf-8") == after.replace('rt_min_s = ""', "rt_min_s = 0.2")


def test_any_text_is_saved_as_it_was_typed(tmp_path):
    study = make_study(tmp_path / "study", faces=1, levels=(5,))

    @settings(max_examples=12)
    @given(st.text(st.characters(codec="utf-8", exclude_characters="\r"), min_size=1))
    def comes_back(text):
        facespace.configure(study, {"end_text": text})
        assert Study(study).settings.experiment.end_text == text

    comes_back()


def test_the_command_takes_lists_and_line_breaks_and_words_the_design(study, printed_by):
    options = ["modes=tex, pix", "levels=5,15", r"end_text=Danke.\nTschüss."]
    printed = printed_by("configure", study, *(f"--set={option}" for option in options))
    experiment = saved(study)["experiment"]
    assert (experiment["modes"], experiment["levels"]) == (["TEX", "PIX"], [5, 15])
    assert experiment["end_text"] == "Danke.\nTschüss."
    assert "MODE (TEX and PIX)" in printed and "6 trials in 2 blocks" in printed


def test_an_edit_from_elsewhere_is_kept_or_else_named(study):
    as_opened = dict(Study(study).settings.experiment)
    facespace.configure(study, {"fixation_s": 2})
    facespace.configure(study, {"gap_s": 3}, expected=as_opened)
    with pytest.raises(FacespaceError, match=r"`fixation_s` was changed elsewhere.* 2\.0"):
        facespace.configure(study, {"fixation_s": 4, "mask_s": 1}, expected=as_opened)
    experiment = saved(study)["experiment"]
    assert [experiment[name] for name in ("fixation_s", "gap_s", "mask_s")] == [2, 3, 0]


def test_what_subjects_see_is_fixed_until_they_are_all_withdrawn(study):
    sit(study, "007", 1)
    for change in ({"fixation_s": 2}, {"seed": 1}, {"end_text": "Bye", "rt_min_s": 0.1}):
        with pytest.raises(FacespaceError, match="must stay, as 1 subject started"):
            facespace.configure(study, change)
    facespace.configure(study, {"rt_max_s": 9, "trigger_port": "COM3"})
    assert facespace.status(study).problems == [] and saved(study)["analysis"]["rt_min_s"] == ""
    facespace.withdraw(study, "007", "a test")
    assert facespace.configure(study, {"fixation_s": 2}).changed == ["fixation_s"]


def test_a_slip_in_mid_study_can_be_taken_back(study):
    sit(study, "007", 1)
    path = study / "study.toml"
    path.write_text(path.read_text("utf-8").replace("gap_s = 0.5", "gap_s = 5"), "utf-8")
    assert facespace.status(study).problems
    facespace.configure(study, {"gap_s": 0.5})
    assert facespace.status(study).problems == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"exposure": 1}, "Is it experiment.exposure_s"),
        ({"levels": [7]}, "no TEX image"),
        ({"instructions": "missing.png"}, "missing or is not a picture"),
        ({"rt_min_s": 2, "rt_max_s": 1}, "must be below"),
    ],
)
def test_settings_that_could_not_run_are_not_saved(study, changes, message):
    before = saved(study)
    with pytest.raises(FacespaceError, match=message):
        facespace.configure(study, changes)
    assert saved(study) == before


def test_an_own_design_refuses_the_papers_settings(tmp_path):
    study = colours.colour_study(tmp_path, "rate", colours.rows_for("rate", 2))
    with pytest.raises(FacespaceError, match="`faces_per_block` is a setting of the 1996"):
        facespace.configure(study, {"faces_per_block": 1})
