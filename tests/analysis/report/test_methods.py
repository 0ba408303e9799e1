"""The methods of studies, whose simulated sessions are relabelled as real for these tests."""

import json
import re
import shutil

import pandas as pd
import pytest
from PIL import Image

import facespace
from facespace.analysis.models.outcomes import two_way_outcome
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.results_text import results_section

from ..makers import edit, results_of

# At 57.3 cm, a centimetre is a degree, and here 40 pixels.
DISPLAY = {"screen_width_cm": 48, "distance_cm": 57.3, "resolution_px": [1920, 1080]}
DISPLAY |= {"image_px": 200, "extent_px": 420, "extent_deg": 10.5, "refresh_hz": 59.95}


def methods_of(folder, **options):
    return " ".join(methods_section(results_of(folder, **options)))


def own_study(folder, task, rows, **options):
    """Its faces are 40 wide and 60 high, on black squares of 100."""
    for number in range(4):
        image = Image.new("L", (100, 100))
        image.paste(100 + 20 * number, (30, 20, 70, 80))
        image.save(folder / f"{number}.png")
    pd.DataFrame(rows).to_csv(folder / "conditions.csv", index=False)
    facespace.new(folder / "study", task, conditions=folder / "conditions.csv", **options)
    facespace.simulate(folder / "study", subjects=3)
    return folder / "study"


def as_real(study, change_log=lambda log: log, **changes):
    (study / "simulated").rename(study / "sessions")
    for path in study.glob("sessions/*.json"):
        edit(path, **{"kind": "real", "display": DISPLAY} | changes)
        log = pd.read_csv(path.with_suffix(".csv")).assign(kind="real")
        change_log(log).to_csv(path.with_suffix(".csv"), index=False)
    return study


PAIRS = {"a": ["0.png", "1.png"], "b": ["0.png", "3.png"]}
SINGLES = {"image": ["0.png", "1.png"]}


@pytest.mark.parametrize(
    ("task", "rows", "options", "phrases"),
    [
        (
            "match",
            {"target": ["0.png", "1.png"], "foil": ["2.png", "3.png"], "rotation": [0, 180]},
            {"settings": {"in_turn": True, "mask_s": 0.1, "feedback": True}},
            [
                "A target face appeared for 500 ms, then a scrambled mask for 100 ms, then a blank "
                "screen for 500 ms, then two test faces, the same image and a foil, until the",
                "upright or upside down",
                "The trials gave feedback.",
            ],
        ),
        (
            "choice",
            {"a": ["0.png", "1.png"], "b": ["2.png", "3.png"]},
            {"question": "Who is older?"},
            [
                "Asked “Who is older?”, subjects chose one of the two with the left or right arrow",
                "Each image was 5° wide (200 screen pixels)",
                "about 2° wide and 3° high",
                "side by side spanned about 7.5°",
            ],
        ),
        ("same-different", PAIRS, {}, ["answered “same” or “different”", "log-linear correction"]),
        (
            "identify",
            SINGLES | {"adaptor": "3.png"},
            {"responses": ["Ann", "Bea", "Cat"]},
            [
                "2 images and 1 adaptor",
                "An adaptor appeared for 30 s at the start of each block and after any break",
                "and for 4 s in each further trial",
                "“Ann”, “Bea” or “Cat” with the number keys or the mouse",
            ],
        ),
        ("identify", SINGLES, {"responses": ["Ann", "Bea"]}, ["“Ann” or “Bea” with the left or"]),
        ("rate", SINGLES, {"responses": [1, 7]}, ["rated it from 1 (“not at all”) to 7 (“very”)"]),
    ],
)
def test_each_task_has_its_procedure(tmp_path, task, rows, options, phrases):
    study = own_study(tmp_path, task, rows, repeats=4, **options)
    simulated = methods_of(study)
    assert "No person took part" in simulated and "would appear" in simulated
    assert not re.search(r"appeared|As measured|Hz", simulated)
    text = methods_of(as_real(study))
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert ("feedback" in text) == (task in ("match", "same-different"))
    assert ("d′" in text) == (task == "same-different")
    assert not re.search("would|Troje|reconstruction", text)


@pytest.mark.parametrize(
    ("change_log", "phrase"),
    [
        (
            lambda log: log.assign(exposure_s=[0.2, 0.25, 0.1, 0.225], rt=[1, 1, 0.1, 1]),
            "in 9 trials with a later response, the exposure lasted 225.0 ms on average (range "
            "200 to 250)",
        ),
        (lambda log: log.drop(columns="exposure_s"), "The exposure was not measured."),
    ],
)
def test_the_exposure_is_given_as_measured_or_called_planned(tmp_path, change_log, phrase):
    options = {"responses": [1, 7], "repeats": 2, "settings": {"exposure_s": 0.2}}
    study = own_study(tmp_path, "rate", SINGLES, **options)
    text = methods_of(as_real(study, change_log, display=DISPLAY | {"vsync": False}))
    assert phrase in text and "for a planned 200 ms" in text
    assert "Hz" not in text and "no vertical sync" in text


def test_the_methods_say_what_the_sessions_recorded(study):
    for n, path in enumerate(sorted(study.folder.glob("sessions/*.json"))):
        settings = json.loads(path.read_bytes())["settings"]
        edit(
            path,
            display=DISPLAY | {"distance_cm": 57 + n % 2 * 3},
            participant={"age": 20 + n, "gender": "Female" if n < 7 else None},
            versions={"psychopy": "2026.2.5"},
            settings=settings | {"fixation_s": 0.5, "timeout_s": 4, "left_key": "f"},
            withdrawn="a private reason" if n == 11 else None,
        )
    text = methods_of(study.folder)
    for phrase in (
        "The data of 11 subjects",
        "aged 20 to 30 years (M = 25.0, SD = 3.3)",
        "7 female and 4 not recorded",
        "(withdrawn: 1)",
        "not completely counterbalanced",
        "3 blocks of 12 trials",
        "cross for 500 ms",
        "“f” or “right” key",
        "within 4 s",
        "viewing distance of 57 to 60 cm",
        "1920 × 1080 pixels, 60 Hz",
        "PsychoPy 2026.2.5",
    ):
        assert phrase in text
    assert "private" not in text and "Vision" not in text and "audit" not in text


def test_the_stimuli_paragraph_names_the_cues_that_the_audit_found(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    facespace.simulate(study, subjects=4)
    cues = pd.read_csv(study / "stimuli/cues.csv")
    cues[[column for column in cues if column.endswith("_picked")]] = 0.5
    cues.loc[cues["mode"] == "TEX", "sharpness_picked"] = [1, 0.9, 0.95]
    cues.loc[(cues["mode"] == "PIX") & (cues["components"] == 5), "sharpness_picked"] = 0.92
    cues["components"] = cues["components"].astype("Int64")
    cues.to_csv(study / "stimuli/cues.csv", index=False)
    text = methods_of(study)
    assert "from 24 face images" in text and "128 × 128 pixels, in grey" in text
    assert "Sharpness did so for TEX, and for PIX at REC05 (90% to 100% of pairs)." in text
    assert text.count("did so") == 1


def test_the_procedure_is_that_of_the_sessions_whichever_factors_are_analysed(study):
    text = methods_of(study.folder, within="block")
    assert "3 blocks of 12 trials, one for each level of QUALITY." in text
    assert "shuffled" not in text


def test_only_the_response_is_called_a_rating(tmp_path):
    rows = {"image": [f"{number}.png" for number in range(4)], "age": [20, 30, 40, 50]}
    study = own_study(tmp_path, "rate", rows, repeats=2)
    for measure in ("exposure_s", "trial"):
        text = " ".join(results_section(results_of(study, measure=measure)))
        assert f"mean {measure} was" in text and "rating" not in text


def test_a_key_is_not_called_an_image_and_both_analyses_count_the_same_key(tmp_path):
    rows = {"a": ["0.png", "1.png"], "b": ["2.png", "3.png"]}
    results = results_of(own_study(tmp_path, "choice", rows, repeats=8), measure="key")
    text = " ".join(results_section(results))
    assert "proportion of “right” responses" in text and "image" not in text
    outcome = two_way_outcome(results.data.analysed, results.data.design, "key")
    assert outcome.counted == "“right” responses"
    assert outcome.values.equals(results.finding("key").trial_values)
