import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.experiment.lab.texts import Texts, broken_into_lines, language_style
from facespace.study.folder import Study

from ..colours import colour_study, rows_for
from ..outsider import configure


def test_instructions_that_the_background_would_hide_are_refused_before_a_window(study):
    black_on_transparent = Image.new("RGBA", (40, 30))
    black_on_transparent.paste((0, 0, 0, 255), (5, 5, 30, 10))
    black_on_transparent.save(study / "page.png")
    configure(study, instructions="page.png")
    with pytest.raises(FacespaceError, match=r"would be a blank page, .* grey level 0"):
        facespace.run(study, "a")
    Texts(Study(study)).refuse_blank_instructions(background=128)  # on grey they show


def test_the_instructions_do_not_name_the_file_of_a_label_that_is_a_picture(tmp_path):
    study = colour_study(tmp_path, "rate", rows_for("rate", 2))
    Image.new("RGB", (40, 30)).save(study / "sad.png")
    facespace.configure(study, {"low_text": "sad.png"})
    assert "from 1 to 7 (very)," in Texts(Study(study)).text("instructions")


def test_texts_fill_in_keys_and_counts_and_keep_other_braces(study):
    configure(study, instructions="{left}/{right} {done}/{total} {0} {x.y}", right_key="J")
    assert Texts(Study(study)).text("instructions", 3, 9) == "left arrow/J 3/9 {0} {x.y}"
    configure(study, end_text="thanks.png")
    with pytest.raises(FacespaceError, match=r"end_text` in study.toml names .*thanks\.png"):
        Texts(Study(study))


def test_scripts_without_spaces_are_wrapped_and_direction_is_found():
    assert broken_into_lines("顔" * 40, 64) == ["顔" * 32, "顔" * 8]
    styles = [language_style(word) for word in ("Grüße", "שלום", "مرحبا")]
    assert styles == ["LTR", "RTL", "Arabic"]
