"""`facespace new`: a study with a lab's own task, images and factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.description import describe
from facespace.experiment.setup.conditions_table import refuse_slips
from facespace.experiment.setup.image_copies import Copied, copy_images
from facespace.experiment.setup.item_and_factors import find_item_and_mixed, named_columns
from facespace.experiment.setup.responses import (
    responses_and_labels,
    with_answers_from_content,
    with_answers_from_folders,
)
from facespace.experiment.setup.settings_file import default_settings, settings_text
from facespace.experiment.setup.source import Source
from facespace.experiment.tasks import TASKS
from facespace.files.records import csv_text
from facespace.files.text import PathLike
from facespace.files.writer import Draft, writing
from facespace.progress import ProgressCallback, reporting_to
from facespace.study.conditions import CONDITIONS_FILE, ConditionsTable, as_number, own_design
from facespace.study.design import Design, TaskName
from facespace.study.folder import Study
from facespace.study.origins import ORIGIN_COLUMNS
from facespace.study.sessions import has_real_sessions
from facespace.study.settings import validate
from facespace.study.settings.base import split_at_commas
from facespace.study.settings.design import DesignSettings
from facespace.study.settings.experiment import ExperimentSettings
from facespace.study.stimulus_set import MANIFEST

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class NewStudy:
    """The study's `folder`, its `design`, each subject's number of `trials`, and all in words."""

    folder: Path
    design: Design
    trials: int
    description: str

    def __str__(self) -> str:
        settings_file = Study(self.folder).settings_file
        return (
            f"{self.description}\n\nTexts, sizes and times are in {settings_file}. "
            "Try it out with facespace run and --pilot."
        )


def new(
    study: PathLike,
    task: str,
    *,
    conditions: PathLike | None = None,
    images: PathLike | None = None,
    between: Names = None,
    blocked: Names = None,
    repeats: int = 1,
    responses: Sequence[str | int] = (),
    adaptive: str | None = None,
    trials: int | None = None,
    item: str | None = None,
    where: Names = None,
    rotations: Sequence[float] = (),
    adaptors: Sequence[PathLike] = (),
    question: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    progress: ProgressCallback | None = None,
) -> NewStudy:
    """Make a study that shows any images in one of five tasks. The images are copied into it.

    Parameters
    ----------
    study
        The folder to make. Until its first real session, it may be made again.
    task
        "match", "choice", "same-different", "identify" or "rate".
    conditions, images
        Give one: a table with a row for each kind of trial, or a folder of images, such as one
        that a face tool wrote.
    between, blocked
        The columns that vary between subjects, and between blocks. Other factors are mixed.
    repeats
        How often a subject sees each row.
    responses
        For "identify", the names to choose from. For "rate", the scale's ends or its points.
    adaptive, trials
        A numeric column whose level staircases choose, and the length of each staircase.
    item
        The column that names the face, if it is not found by its name.
    where
        Use only the rows or images with these values, as in "percent=25,50".
    rotations
        Show every row at each of these angles, as the factor `rotation`.
    adaptors
        Show every row after each of these images, or after "none", as the factor `adaptor`.
    question
        A line above the faces in every trial.
    settings
        Other `[experiment]` settings, as in ``{"exposure_s": 0.2}``.
    seed
        Decides every order. By default, 1996.
    progress
        Is told of each image copied, and may raise `Cancelled`.

    Returns
    -------
    NewStudy
        It prints the design in words, and has the `design` and each subject's `trials`.

    Examples
    --------
    >>> made = facespace.new("preference", "choice", images="study/tools/transform", repeats=2)
    >>> made.trials
    48
    """
    task_name = _task_named(task)
    _check_staircases(adaptive, trials, repeats)
    folder = Study(study)
    folder.recover()
    _check_folder(folder)

    source = Source(conditions, images, _listed(where), rotations, adaptors)
    table = source.table(task_name, is_adaptive=adaptive is not None)
    wanted_roles = {"between": between, "blocked": blocked, "adaptive": adaptive, "item": item}
    named = {role: named_columns(table, _listed(them), role) for role, them in wanted_roles.items()}
    if len(adaptors) > 1 and "adaptor" not in named["between"] + named["blocked"]:
        named["blocked"].append("adaptor")

    if isinstance(responses, str):
        responses = split_at_commas(responses)
    response_names = [str(response) for response in responses]
    if task_name == "identify" and images is not None:
        table = with_answers_from_folders(table, response_names)
    allowed, labels = responses_and_labels(table, task_name, response_names)
    given = labels | ({"question_text": question} if question else {}) | dict(settings or {})
    validate(ExperimentSettings, given)  # before the slow part

    with reporting_to(progress), writing(folder.folder, "new", is_study=True) as draft:
        table, copied = copy_images(table, task_name, draft)
        if task_name == "same-different":
            table = with_answers_from_content(table, copied)
        table, item_column, mixed = find_item_and_mixed(table, task_name, named)
        if conditions is not None:
            refuse_slips(table, [*named["between"], *named["blocked"], *named["adaptive"], *mixed])
        roles = validate(
            DesignSettings,
            {
                "task": task_name,
                "between": named["between"],
                "blocked": named["blocked"],
                "mixed": mixed,
                "adaptive": named["adaptive"][0] if adaptive else None,
                "trials": trials,
                "item": item_column,
                "repeats": repeats,
                "responses": allowed,
            },
        )
        plan = Plan(own_design(table, roles), seed=0)  # only to check and to count

        def checked_settings() -> str:
            _check_folder(folder)  # a subject may have started meanwhile
            return settings_text(folder, roles, default_settings(plan, copied), given, seed)

        _write_tables(draft, table, copied)
        draft.update(folder.settings_file.name, checked_settings)
    description = describe(plan, Study(study).settings.experiment)
    return NewStudy(folder.folder, plan.design, plan.trials, description)


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _task_named(name: str) -> TaskName:
    for task in TASKS:
        if name.strip().casefold().replace("_", "-") == task:
            return task
    raise FacespaceError(f"`task` is one of {', '.join(TASKS)}, not {name}.")


def _check_staircases(adaptive: str | None, trials: int | None, repeats: int) -> None:
    if trials is not None and adaptive is None:
        raise FacespaceError(
            "`trials` is the length of a staircase, and needs `adaptive`. To show each row "
            "several times, give `repeats`."
        )
    if adaptive is not None and repeats != 1:
        raise FacespaceError("`repeats` has no meaning in a staircase. Give its `trials` alone.")


def _check_folder(study: Study) -> None:
    if has_real_sessions(study):
        raise FacespaceError(
            f"{study.folder} has real sessions, so its design must stay. Name a new folder."
        )
    if study.settings_file.exists() and not Study(study.folder).has_own_design:
        raise FacespaceError(
            f"{study.folder} holds the stimuli and the experiment that build made. "
            "Name a new folder for this study."
        )


def _write_tables(draft: Draft, table: ConditionsTable, images: list[Copied]) -> None:
    manifest: list[list[object]] = [["file", "sha256", "width", "height", *ORIGIN_COLUMNS]]
    for image in images:
        origin = [_as_cell(cell) for cell in image.origin]
        manifest.append([image.file, image.sha256, image.width, image.height, *origin])
    draft.write(f"stimuli/{MANIFEST}", csv_text(manifest))
    rows = [[_as_cell(cell) for cell in row.values()] for row in table.rows.values()]
    draft.write(f"stimuli/{CONDITIONS_FILE}", csv_text([table.columns, *rows]))


def _as_cell(text: str) -> object:
    """A negative number is written as a number, and not guarded as if it were a formula."""
    number = as_number(text)
    return number if number is not None and text.startswith("-") else text
