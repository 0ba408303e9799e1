import re
from pathlib import Path

import pytest

from facespace.app.phrases import BUTTONS, plain, with_labels_of
from facespace.cli.messages import with_options
from facespace.stimuli.audit.verdicts import CURES
from facespace.study.settings.stimuli import StimulusSettings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("cue", "in_the_app", "in_a_terminal"),
    [
        ("contrast", "“Match luminance”", "--match-luminance"),
        ("sharpness", "“Match detail”", "--match-detail"),
        ("size", "“Mask” set to oval", "--mask oval"),
        ("colour", "“Colour” off", "--grey"),
    ],
)
def test_a_cure_is_worded_for_where_it_is_read(cue, in_the_app, in_a_terminal):
    assert with_labels_of(StimulusSettings, CURES[cue]) == in_the_app
    assert with_options(CURES[cue], "build") == in_a_terminal


def test_a_setting_of_the_experiment_is_named_with_its_screen():
    message = "Lower `experiment.fixation_s` in study.toml, or give `steps`."
    assert plain(message) == "Lower “Fixation” on the Experiment screen, or give steps."


def test_every_reworded_phrase_is_still_in_some_message():
    source = ""
    for area in ("stimuli", "experiment", "analysis"):
        for path in (ROOT / area).rglob("*.py"):
            source += path.read_text("utf-8")
    with_strings_joined = re.sub(r'"\s*\n\s*f?"', "", source)
    assert [phrase for phrase in BUTTONS if phrase not in with_strings_joined] == []
