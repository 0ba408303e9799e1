"""Match to sample: which of the two faces below is identical to the one above?"""

from facespace.experiment.design.trial import Place, Side, Step, opposite
from facespace.experiment.tasks.common import BE_QUICK, LAST_LINES, Showing, Task, two_keys
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    below: dict[Side, str] = {step.side: "target", opposite(step.side): "foil"}
    pictures: dict[Place, str] = {"left": below["left"], "right": below["right"]}
    options, logged = two_keys(settings, below), {"correct_side": step.side}
    if settings.in_turn:
        return Showing(pictures, options, first="target", logged=logged)
    return Showing({"top": "target", **pictures}, options, logged=logged)


def instructions(design: Design, settings: ExperimentSettings) -> str:
    opening = "You will see three faces. One of the two lower faces is identical to the upper one."
    if settings.in_turn:
        opening = "You will see one face, and then two. One of the two is identical to the first."
    return (
        f"{opening}\n\nPress the {{left}} key if it is the left one, and the {{right}} key if it "
        f"is the right one. {BE_QUICK}{LAST_LINES}"
    )


TASK = Task("picks which of two faces is identical to a target", showing, instructions)
