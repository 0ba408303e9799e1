"""One module for each task: a condition goes in and a Trial comes out."""

from facespace.experiment.design.trial import Step, Trial
from facespace.experiment.tasks import choice, identify, match, rate, same_different
from facespace.experiment.tasks.common import Task, trial_around
from facespace.study.design import Design, TaskName
from facespace.study.settings.experiment import ExperimentSettings

TASKS: dict[TaskName, Task] = {
    "match": match.TASK,
    "choice": choice.TASK,
    "same-different": same_different.TASK,
    "identify": identify.TASK,
    "rate": rate.TASK,
}


def task_of(design: Design) -> Task:
    assert design.task is not None, "a table of trials has no task to run"
    return TASKS[design.task]


def make_trial(
    step: Step, design: Design, settings: ExperimentSettings, *, after_pause: bool = False
) -> Trial:
    """The Trial of one step. `after_pause`, an adaptor gets its long showing."""
    showing = task_of(design).showing(step, design, settings)
    return trial_around(showing, step, settings, after_pause=after_pause)


def fullest_trial(design: Design, settings: ExperimentSettings) -> Trial:
    """A trial with every screen that any of the design's trials has."""
    condition = max(design.conditions, key=lambda condition: len(condition.images))
    return make_trial(Step(1, 1, condition, "left"), design, settings, after_pause=True)


def follows_a_pause(step: Step, settings: ExperimentSettings) -> bool:
    """Whether a step opens the practice or a block, or comes after a break inside one."""
    if step.block and settings.break_every:
        return (step.number - 1) % settings.break_every == 0
    return step.number == 1
