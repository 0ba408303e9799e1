"""Two-alternative choice: which face is the more attractive, or the more masculine?"""

from facespace.experiment.design.trial import Side, Step, opposite
from facespace.experiment.tasks.common import (
    BE_QUICK,
    FIRST_IMPRESSION,
    LAST_LINES,
    Showing,
    Task,
    two_keys,
)
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    """In turn, the left key stands for the first face, and the right key for the second."""
    on: dict[Side, str] = {step.side: "a", opposite(step.side): "b"}
    options, logged = two_keys(settings, on), {"a_side": step.side}
    if settings.in_turn:
        return Showing({"centre": on["right"]}, options, first=on["left"], logged=logged)
    return Showing({"left": on["left"], "right": on["right"]}, options, logged=logged)


def instructions(design: Design, settings: ExperimentSettings) -> str:
    how, left, right = "side by side", "left", "right"
    if settings.in_turn:
        how, left, right = "one after the other", "first", "second"
    advice = FIRST_IMPRESSION if design.chance is None else BE_QUICK
    return (
        f"You will see two faces, {how}. {{question}}\n\nPress the {{left}} key for the {left} "
        f"face, and the {{right}} key for the {right} face. {advice}{LAST_LINES}"
    )


TASK = Task(
    "picks one of two faces", showing, instructions, {"question_text": "Which face do you prefer?"}
)
