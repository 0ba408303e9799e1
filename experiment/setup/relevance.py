"""Which of the `[experiment]` settings have any effect on a study's task."""

from contextlib import suppress

from facespace.errors import FacespaceError
from facespace.experiment.tasks import fullest_trial
from facespace.study.conditions import IMAGE_COLUMNS
from facespace.study.folder import Study
from facespace.study.settings import NOT_FOR_THE_PAPER, PAPER_ONLY
from facespace.study.settings.experiment import HARDWARE_SETTINGS, ExperimentSettings


def settings_that_matter(study: Study) -> list[str]:
    """Their names, in the order of `study.toml`."""
    idle = set(PAPER_ONLY if study.has_own_design else NOT_FOR_THE_PAPER)
    if study.has_own_design:
        with suppress(FacespaceError):  # a design that cannot be read rules out nothing
            idle |= _idle_in_own_design(study)
    return [name for name in ExperimentSettings.model_fields if name not in idle]


def _idle_in_own_design(study: Study) -> set[str]:
    design = study.design
    trial = fullest_trial(design, study.settings.experiment)
    idle = set()
    if "adaptor" not in trial.step.condition.images:
        idle |= {"adaptor_first_s", "adaptor_top_up_s", "adaptor_scale"}
    if design.task and len(IMAGE_COLUMNS[design.task]) == 1:
        idle |= {"in_turn", "first_s"}
    if {"in_turn", "adaptor_scale"} <= idle:
        idle.add("gap_s")
    if trial.clickable:
        idle |= {"left_key", "right_key", "left_text", "right_text"}
    else:
        idle |= {"low_text", "high_text"}
    if design.chance is None:
        idle |= {"correct_text", "wrong_text"}
    if trial.step.condition.trigger is None:
        idle |= HARDWARE_SETTINGS
    return idle
