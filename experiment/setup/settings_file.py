"""The `study.toml` of a lab's own study."""

from typing import Any

from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.setup.image_copies import Copied, common_background
from facespace.experiment.tasks import fullest_trial, task_of
from facespace.study.folder import Study
from facespace.study.settings import PAPER_ONLY, Settings, commented, load, unset_as_empty, validate
from facespace.study.settings.design import DesignSettings
from facespace.study.settings.experiment import ExperimentSettings

IMAGE_DEG = 6.0  # about as in the paper
LONGEST_WITHOUT_BREAK, BREAK_EVERY = 150, 100  # trials
TEXTS_OF_A_TASK = {"question_text", "low_text", "high_text", "start_text"}


def default_settings(plan: Plan, images: list[Copied]) -> dict[str, Any]:
    """The settings that suit this task and these images, where the paper's would not."""
    defaults: dict[str, Any] = {
        "instructions": None,
        "image_deg": IMAGE_DEG,
        "background": common_background(images),
        **task_of(plan.design).defaults,
    }
    if plan.trials_per_block > LONGEST_WITHOUT_BREAK:
        defaults["break_every"] = BREAK_EVERY
    if fullest_trial(plan.design, ExperimentSettings()).clickable:
        defaults["start_text"] = "Press the space bar to start the experiment."
    return defaults


def settings_text(
    study: Study,
    design: DesignSettings,
    defaults: dict[str, Any],
    given: dict[str, Any],
    seed: int | None,
) -> str:
    """A new `study.toml`, or the study's own with the user's edits kept."""
    if not study.settings_file.exists():
        values = {"design": design, "experiment": defaults | given}
        settings = validate(Settings, values if seed is None else values | {"seed": seed})
        return commented(settings, leave_out=PAPER_ONLY)
    if Study(study.folder).settings.design.task != design.task:
        given = ExperimentSettings().model_dump(include=TEXTS_OF_A_TASK) | defaults | given
    experiment = validate(ExperimentSettings, given).model_dump(mode="json", include=set(given))
    _, text = load(
        study.settings_file,
        seed=seed,
        design=unset_as_empty(design.model_dump(mode="json")),
        experiment=unset_as_empty(experiment),
    )
    return text
