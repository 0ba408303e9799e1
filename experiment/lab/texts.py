"""The texts that a subject reads, made ready for the screen."""

import shutil
import subprocess
import textwrap
import unicodedata
from pathlib import Path

from PIL import Image

from facespace.errors import FacespaceError
from facespace.study.folder import Study

ARROWS = ("left", "right", "up", "down")


class Wording:
    """A study's texts by setting name. One that names a PNG file in the study is that picture."""

    def __init__(self, study: Study) -> None:
        self._settings = study.settings.experiment
        self._texts: dict[str, str] = {
            name: text
            for name, text in self._settings
            if text is not None and (name == "instructions" or name.endswith("_text"))
        }
        self.pictures = {
            name: _picture(study.folder / text.strip(), name)
            for name, text in self._texts.items()
            if text.strip().lower().endswith(".png")
        }

    def text(self, name: str, done: int, total: int) -> str:
        """Fill in the four known names. Any other braces stay as they were typed."""
        keys = {"left": self._settings.left_key, "right": self._settings.right_key}
        values = {side: key_name(key) for side, key in keys.items()}
        text = self._texts[name]
        for field, value in (values | {"done": str(done), "total": str(total)}).items():
            text = text.replace(f"{{{field}}}", value)
        return text


def key_name(key: str) -> str:
    return f"{key} arrow" if key in ARROWS else key.upper()


def _picture(path: Path, setting: str) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGBA")
    except OSError:
        raise FacespaceError(
            f"experiment.{setting} names {path}, which is missing or is not a picture. "
            "Save a PNG file there, or write the text itself."
        ) from None


def broken_into_lines(text: str, columns: int) -> list[str]:
    """PsychoPy would break only at spaces, and would put right-to-left lines in reverse order."""
    wide = any(unicodedata.east_asian_width(character) in "WF" for character in text)
    paragraphs = unicodedata.normalize("NFC", text).strip().split("\n")
    width = columns // 2 if wide else columns
    return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, width) or [""]]


def language_style(text: str) -> str:
    """PsychoPy's name for the direction and joining of the text's script."""
    classes = set(map(unicodedata.bidirectional, text))
    return "Arabic" if "AL" in classes else "RTL" if "R" in classes else "LTR"


def font_for(text: str) -> str:
    """A font with the text's letters. Windows and macOS borrow missing ones by themselves."""
    if text.isascii() or not shutil.which("fc-match"):
        return "Arial"
    letters = " ".join(f"{ord(letter):x}" for letter in set(text) if letter.isprintable())
    command = ["fc-match", "--format=%{family[0]}", f"Arial:charset={letters}"]
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout or "Arial"
