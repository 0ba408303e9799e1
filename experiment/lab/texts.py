"""The texts that a subject reads, made ready for the screen."""

import shutil
import subprocess
import textwrap
import unicodedata
from pathlib import Path

from PIL import Image

from facespace.errors import FacespaceError
from facespace.experiment.tasks import task_of
from facespace.study.folder import Study
from facespace.study.settings.experiment import PAPER_INSTRUCTIONS

USUAL_FONT = "Arial"
ARROWS = ("left", "right", "up", "down")


class Texts:
    """A study's texts by setting name. One that names a PNG file in the study is that picture."""

    def __init__(self, study: Study) -> None:
        settings = study.settings.experiment
        self._settings = settings
        self._texts = {name: text for name, text in settings if name.endswith("_text") and text}
        if settings.instructions in (None, PAPER_INSTRUCTIONS):
            design = study.design
            self._texts["instructions"] = task_of(design).instructions(design, settings)
        else:
            self._texts["instructions"] = settings.instructions
        self.pictures = {name: _picture(path, name) for name, path in study.text_pictures.items()}

    def text(self, name: str, done: int = 0, total: int = 0) -> str:
        """Fill in the known names. Any other braces stay as they were typed."""
        has_question = "question_text" in self._texts and "question_text" not in self.pictures
        values = {
            "question": self._texts["question_text"] if has_question else "",
            "left": key_name(self._settings.left_key),
            "right": key_name(self._settings.right_key),
            "done": str(done),
            "total": str(total),
        }
        text = self._texts.get(name, "")
        for field, value in values.items():
            text = text.replace(f"{{{field}}}", value)
        return text

    def refuse_blank_instructions(self, background: int) -> None:
        """Black letters on a transparent picture, say, cannot be seen on a black screen."""
        picture = self.pictures.get("instructions")
        if picture is None:
            is_blank = not self.text("instructions").strip()
        else:
            on_screen = Image.new("RGB", picture.size, (background,) * 3)
            on_screen.paste(picture, mask=picture)
            is_blank = on_screen.getcolors(maxcolors=1) is not None
        if is_blank:
            raise FacespaceError(
                "`experiment.instructions` in study.toml would be a blank page, on this study's "
                f"background of grey level {background}. Write a text there, or save the picture "
                "with a background of its own."
            )


def key_name(key: str) -> str:
    return f"{key} arrow" if key in ARROWS else key.upper()


def _picture(path: Path, setting: str) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGBA")
    except OSError:
        raise FacespaceError(
            f"`experiment.{setting}` in study.toml names {path}, which is missing or is not a "
            "picture. Save a PNG file there, or write the text itself."
        ) from None


def broken_into_lines(text: str, columns: int) -> list[str]:
    """PsychoPy would break only at spaces, and would put right-to-left lines in reverse order."""
    wide = any(unicodedata.east_asian_width(character) in "WF" for character in text)
    paragraphs = unicodedata.normalize("NFC", text).strip().split("\n")
    width = columns // 2 if wide else columns
    lines = []
    for paragraph in paragraphs:
        lines += textwrap.wrap(paragraph, max(1, width)) or [""]
    return lines


def language_style(text: str) -> str:
    """PsychoPy's name for the direction and joining of the text's script."""
    classes = set(map(unicodedata.bidirectional, text))
    if "AL" in classes:
        return "Arabic"
    return "RTL" if "R" in classes else "LTR"


def font_for(text: str) -> str:
    """A font with the text's letters. Windows and macOS borrow missing ones by themselves."""
    if text.isascii() or not shutil.which("fc-match"):
        return USUAL_FONT
    letters = " ".join(f"{ord(letter):x}" for letter in set(text) if letter.isprintable())
    command = ["fc-match", "--format=%{family[0]}", f"{USUAL_FONT}:charset={letters}"]
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout or USUAL_FONT
