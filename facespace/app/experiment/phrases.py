"""Remedies that name a command or a keyword, reworded for the app, where a button does the same."""

import re
from collections.abc import Callable
from typing import TypeVar

from facespace.errors import FacespaceError
from facespace.study.settings.experiment import ExperimentSettings

T = TypeVar("T")

IN_THE_FILE = re.compile(r"\b([Ii]n) study\.toml")
EXPERIMENT_SETTING = re.compile(r"`experiment\.(\w+)`")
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
}


def with_buttons(message: str) -> str:
    for phrase, button in BUTTONS.items():
        message = message.replace(phrase, button)
    if IN_THE_FILE.search(message) and EXPERIMENT_SETTING.search(message):
        message = EXPERIMENT_SETTING.sub(_title, message)
        message = IN_THE_FILE.sub(_on_the_screen, message)
    return message


def _title(setting: re.Match[str]) -> str:
    field = ExperimentSettings.model_fields.get(setting[1])
    return f"“{field.title}”" if field and field.title else setting[0]


def _on_the_screen(place: re.Match[str]) -> str:
    return f"{'On' if place[1] == 'In' else 'on'} the Experiment screen"


def plain(message: object) -> str:
    """For a message that stands beside no field."""
    return with_buttons(str(message)).replace("`", "")


def worded(work: Callable[[], T]) -> Callable[[], T]:
    """The same work, with its error reworded."""

    def work_with_buttons() -> T:
        try:
            return work()
        except FacespaceError as error:
            raise FacespaceError(with_buttons(str(error))) from None

    return work_with_buttons
