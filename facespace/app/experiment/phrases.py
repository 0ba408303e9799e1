"""Remedies that name a command or a keyword, reworded for the app, where a button does the same."""

from collections.abc import Callable
from typing import TypeVar

from facespace.errors import FacespaceError

T = TypeVar("T")

BUTTONS = {
    "run this subject again with `resume=True`": "choose Resume in the subject's row",
    "add `resume=True`": "choose Resume in the subject's row",
    "Make new ones with facespace simulate": "Choose Simulate to make new ones",
    "facespace check --calibrate": "“Measure with a ruler”",
    "`calibrate=True`": "“Measure with a ruler”",
    "The `subject` ID": "The `subject`",
    "Run this command": "Open the app",
    " facespace simulate needs no display.": "",
    "Name a new folder.": "Make a new experiment.",
}


def with_buttons(message: str) -> str:
    for phrase, button in BUTTONS.items():
        message = message.replace(phrase, button)
    return message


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
