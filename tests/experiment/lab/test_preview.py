import base64
import io
from xml.etree import ElementTree

import pytest
from PIL import Image

import facespace

from .. import colours
from ..scripted import schedule_of, steps_of

SVG = "{http://www.w3.org/2000/svg}"


def images_in(drawing):
    """Each image's number and box, as `colours.images_on` gives those of a real screen."""
    found = []
    for element in ElementTree.fromstring(drawing.whole).iter(f"{SVG}image"):
        png = base64.b64decode(element.get("href").partition(",")[2])
        box = tuple(int(element.get(side)) for side in ("x", "y", "width", "height"))
        found.append((Image.open(io.BytesIO(png)).getpixel((5, 5))[0], box))
    return sorted(found, key=lambda image: (image[1][1], image[1][0]))


def texts_in(drawing):
    return [text.text for text in ElementTree.fromstring(drawing.whole).iter(f"{SVG}text")]


@pytest.mark.display
def test_the_images_are_those_of_the_real_window_to_the_pixel(tmp_path, screen):
    study = colours.colour_study(tmp_path, "match", colours.rows_for("match", 3))
    subject = screen()
    subject.start("run", study, "--subject", "a", "--screen-width-cm", 40, "--distance-cm", 60)
    colours.begin(subject, "match")
    on_screen = subject.until(colours.images_on)
    assert images_in(facespace.preview(study).screens[-1]) == on_screen


def test_it_follows_the_slots_schedule_after_practice(tmp_path):
    rows = colours.rows_for("rate", 5)
    study = colours.colour_study(tmp_path, "rate", rows, settings={"practice_trials": 2})
    planned = [step.condition.images["image"] for step in steps_of(schedule_of(study, 2))][2:]
    previews = [facespace.preview(study, slot=2, trial=number) for number in range(1, 7)]
    shown = [f"{images_in(preview.screens[-1])[0][0]}.png" for preview in previews]
    assert shown == [*planned, planned[0]]


def test_settings_are_tried_without_being_saved_and_texts_stay_text(tmp_path):
    study = colours.colour_study(tmp_path, "choice", colours.rows_for("choice", 2))
    before = (study / "study.toml").read_bytes()
    question = '<script>"a" & b</script>'
    tried = {"in_turn": True, "mask_s": 0.1, "exposure_s": 0.2, "question_text": question + "\0"}
    preview = facespace.preview(study, settings=tried | {"font": '"><b>'})
    assert [(screen.name, screen.seconds) for screen in preview.screens] == [
        *[("fixation", 1), ("first", 0.5), ("first_mask", 0.1), ("gap", 0.5)],
        *[("exposure", 0.2), ("mask", 0.1), ("blank", None)],
    ]
    assert [texts_in(screen) for screen in preview.screens] == [[]] * 4 + [[question]] * 3
    assert "one after the other" in " ".join(filter(None, texts_in(preview.pages["instructions"])))
    assert (study / "study.toml").read_bytes() == before
