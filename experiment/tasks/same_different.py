"""Same or different: two faces, together or in turn."""

from facespace.experiment.design.trial import Side, Step, opposite
from facespace.experiment.tasks.common import BE_QUICK, LAST_LINES, Showing, Task, two_keys
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings


def showing(step: Step, design: Design, settings: ExperimentSettings) -> Showing:
    """Together, the sides are balanced. In turn, `a` always comes first, as the table says."""
    options = two_keys(settings, {"left": "same", "right": "different"})
    if settings.in_turn:
        return Showing({"centre": "b"}, options, first="a")
    on: dict[Side, str] = {step.side: "a", opposite(step.side): "b"}
    return Showing(
        {"left": on["left"], "right": on["right"]}, options, logged={"a_side": step.side}
    )


def instructions(design: Design, settings: ExperimentSettings) -> str:
    how = "one after the other" if settings.in_turn else "side by side"
    return (
        f"You will see two faces, {how}.\n\nPress the {{left}} key if they are the same, and the "
        f"{{right}} key if they are different. {BE_QUICK}{LAST_LINES}"
    )


TASK = Task("says whether two faces are the same", showing, instructions)
