"""Rating: one face, and a number on a labelled scale."""

from facespace.experiment.design.trial import Step
from facespace.experiment.tasks.common import (
    FIRST_IMPRESSION,
    LAST_LINES,
    Showing,
    Task,
    number_keys,
)
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings, names_a_picture


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    return Showing({"centre": "image"}, number_keys(design.responses), clickable=True)


def instructions(design: Design, settings: ExperimentSettings) -> str:
    low, high = _in_brackets(settings.low_text), _in_brackets(settings.high_text)
    return (
        "You will see one face at a time. {question}\n\n"
        f"Answer from {design.responses[0]}{low} to {design.responses[-1]}{high}, with the number "
        f"keys or the mouse. {FIRST_IMPRESSION} Try to use the whole scale.{LAST_LINES}"
    )


def _in_brackets(label: str | None) -> str:
    return f" ({label})" if label and not names_a_picture(label) else ""


TASK = Task(
    "rates one face at a time",
    showing,
    instructions,
    {
        "question_text": "How attractive is this face?",
        "low_text": "not at all",
        "high_text": "very",
    },
)
