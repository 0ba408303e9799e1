"""Identification: one face, and a choice of names for it."""

from facespace.experiment.design.trial import Step
from facespace.experiment.tasks.common import (
    BE_QUICK,
    FIRST_IMPRESSION,
    LAST_LINES,
    Showing,
    Task,
    number_keys,
    two_keys,
)
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    if len(design.responses) > 2:
        return Showing({"centre": "image"}, number_keys(design.responses), clickable=True)
    left, right = design.responses
    options = two_keys(settings, {"left": left, "right": right}, labelled=True)
    return Showing({"centre": "image"}, options)


def instructions(design: Design, settings: ExperimentSettings) -> str:
    if len(design.responses) > 2:
        how = "Press the number of your answer, or click it."
    else:
        left, right = design.responses
        how = f'Press the {{left}} key for "{left}", and the {{right}} key for "{right}".'
    advice = FIRST_IMPRESSION if design.chance is None else BE_QUICK
    return (
        "You will see one face at a time. Choose the answer that fits it best. {question}\n\n"
        f"{how} {advice}{LAST_LINES}"
    )


TASK = Task("names one face at a time", showing, instructions)
