import pytest
from hypothesis import given
from hypothesis import strategies as st
from nicegui import Client
from nicegui.page import page

from facespace.app.faces.build_form import GROUPS
from facespace.app.form import SettingsForm
from facespace.study.settings import AnalysisSettings, ExperimentSettings, StimulusSettings


def filled(saved, **typed):
    with Client(page("/")):
        form = SettingsForm(saved)
        form.add()
        for name, value in typed.items():
            form.fields[name].value = value
    return form


@pytest.mark.parametrize("model", [StimulusSettings, ExperimentSettings, AnalysisSettings])
def test_every_setting_gets_a_field_and_none_starts_as_changed(model):
    form = filled(model())
    assert list(form.fields) == list(model.model_fields) and form.changes() == {}


def test_the_build_form_has_a_place_for_every_setting():
    placed = [name for names in GROUPS.values() for name in names]
    assert sorted(placed) == sorted(StimulusSettings.model_fields)


def test_values_are_read_as_people_type_them():
    typed = {"exposure_s": " 0,2", "levels": "5, 15,", "fixation_s": "1.0", "break_every": ""}
    form = filled(ExperimentSettings(break_every=9), **typed)
    assert form.changes() == {"exposure_s": 0.2, "levels": (5, 15), "break_every": None}


@pytest.mark.parametrize(
    ("typed", "at_fault", "message"),
    [
        ({"gap_s": "half"}, "gap_s", "Type a number, such as 0.5."),
        ({"gap_s": "nan"}, "gap_s", "Type a number, such as 0.5."),
        ({"background": "300"}, "background", "Type 255 or less."),
        ({"practice_trials": "2.5"}, "practice_trials", "Type a whole number, such as 10."),
        ({"end_text": ""}, "end_text", "Fill this in."),
        ({"right_key": "left"}, "right_key", "“Right key” and “Left key” must differ."),
    ],
)
def test_a_slip_is_named_at_its_field_and_stays_as_typed(typed, at_fault, message):
    form = filled(ExperimentSettings(), **typed)
    assert form.changes() is None and form.at_fault == [at_fault]
    assert (form.fields[at_fault].error, form.fields[at_fault].value) == (message, typed[at_fault])


def test_no_typing_breaks_the_form():
    form = filled(AnalysisSettings())

    @given(st.sampled_from(["rt_min_s", "rt_max_sd", "exclude_subjects", "chance"]), st.text())
    def is_read_or_marked(name, text):
        form.follow(AnalysisSettings(), keep_edits=False)
        form.fields[name].value = text
        assert (form.changes() is None) == (form.at_fault == [name])

    is_read_or_marked()
