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
from facespace.study.settings.experiment import ExperimentSettings


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    return Showing({"centre": "image"}, number_keys(design.responses), clickable=True)


def instructions(design: Design, settings: ExperimentSettings) -> str:
    low = f" ({settings.low_text})" if settings.low_text else ""
    high = f" ({settings.high_text})" if settings.high_text else ""
    return (
        "You will see one face at a time. {question}\n\n"
        f"Answer from {design.responses[0]}{low} to {design.responses[-1]}{high}, with the number "
        f"keys or the mouse. {FIRST_IMPRESSION} Try to use the whole scale.{LAST_LINES}"
    )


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
