"""Messages in the app's words: settings by their fields' labels, and commands by their buttons."""

import re
from collections.abc import Callable
from functools import partial

from facespace.errors import SETTING
from facespace.study.settings.base import Section
from facespace.study.settings.experiment import ExperimentSettings

IN_THE_FILE = re.compile(r"\b([Ii]n) study\.toml")
BUTTONS = {
    "run this subject again with `resume=True`": "choose Resume in the subject's row",
    "add `resume=True`": "choose Resume in the subject's row",
    "Make new ones with facespace simulate": "Choose Simulate to make new ones",
    "facespace check --calibrate": "“Measure with a ruler”",
    "`calibrate=True`": "“Measure with a ruler”",
    "The `subject` ID": "The `subject`",
    "Withdraw one of them, by its file name": "Withdraw one of them",
    "Run this command": "Open the app",
    " facespace simulate needs no display.": "",
    "Name a new folder.": "Make a new experiment.",
    "use facespace correct": "correct it on the tab Photographs",
}


def label_in(section: type[Section], setting: str) -> str | None:
    """The label of a setting's field, or None if it is no setting of this section."""
    name = setting.rpartition(".")[2]
    if name not in section.model_fields:
        return None
    return section.model_fields[name].title or name.replace("_", " ").capitalize()


def with_labels(message: str, label_of: Callable[[str], str | None]) -> str:
    """`mask='oval'` becomes “Mask” set to oval. A setting that has no label keeps its name."""

    def reword(setting: re.Match[str]) -> str:
        label, value = label_of(setting["name"]), setting["value"]
        as_typed = (value or "").strip("[]").replace("'", "")
        if value and message[: setting.start()].endswith(("such as ", "as in ")):
            return as_typed
        if label is None:
            return setting[0].strip("`")
        if value in (None, "True", "NAME"):
            return f"“{label}”"
        return f"“{label}” off" if value == "False" else f"“{label}” set to {as_typed}"

    return SETTING.sub(reword, message)


def with_labels_of(section: type[Section], message: str) -> str:
    return with_labels(message, partial(label_in, section))


def with_buttons(message: str) -> str:
    """Where a remedy names a command or a file, name the button or screen that does the same."""
    for phrase, button in BUTTONS.items():
        message = message.replace(phrase, button)
    if IN_THE_FILE.search(message) and "`experiment." in message:
        message = with_labels_of(ExperimentSettings, message)
        message = IN_THE_FILE.sub(_on_the_screen, message)
    return message


def _on_the_screen(place: re.Match[str]) -> str:
    preposition = "On" if place[1] == "In" else "on"
    return f"{preposition} the Experiment screen"


def plain(message: object) -> str:
    """For a message that stands beside no field."""
    return with_labels(with_buttons(str(message)), label_of=lambda setting: None)
