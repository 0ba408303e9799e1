"""What a BIDS data set says about its task and its columns."""

from typing import Any, NamedTuple

from facespace.analysis.trials.data import Data
from facespace.study.design import Design, Factor, Role, TaskName, level_text
from facespace.study.paper import PAPER
from facespace.study.paper_trials import PAPER_COLUMNS
from facespace.wording import some

Description = dict[str, Any]


class Task(NamedTuple):
    label: str  # in the names of files
    title: str
    description: str


PAPER_TASK = Task(
    "matchtosample",
    "Discriminating faces from their reconstructions",
    "A target face is shown above the same image and a reconstruction of it. "
    "The subject chooses the identical image.",
)
TASKS: dict[TaskName | None, Task] = {
    "match": Task(
        "matchtosample",
        "Matching faces to a sample",
        "A target image is shown, and two to choose from. The subject chooses the identical one.",
    ),
    "choice": Task("choice", "Choosing between two faces", "The subject picks one of two images."),
    "same-different": Task(
        "samedifferent",
        "Judging whether two faces are the same",
        "The subject says whether two images are the same or different.",
    ),
    "identify": Task(
        "identify", "Identifying faces", "The subject gives one of several names to an image."
    ),
    "rate": Task("rate", "Rating faces", "The subject rates an image on a scale."),
    None: Task(
        "trials",
        "Trials of a behavioural experiment",
        "The trials come from a table, which does not record the task.",
    ),
}
HOW_IT_VARIES: dict[Role, str] = {
    "between": "between subjects",
    "blocked": "within subjects, from block to block",
    "mixed": "within subjects",
    "adaptive": "within subjects, as a staircase chooses",
}
COLUMNS = {
    "subject": "The subject's ID in the study",
    "block": "Block number",
    "trial": "Trial number",
    "correct": "1 if the answer was right, else 0",
    "status": "ok, practice, timeout, repeated after an interruption, or pause if the response "
    "time was too long to be analysed",
    "kind": "Whether the subject is real, simulated or a pilot",
    "excluded": "Why the trial is not analysed; n/a if it is",
}
LOGGED_COLUMNS = {
    "response": "The subject's answer",
    "answer": "The right answer",
    "key": "The key that was pressed",
    "correct_side": "Side of the identical image",
    "a_side": "Side of image a. If the images came in turn, left stands for the first",
    "target": "File of the target, in the study's stimuli folder",
    "foil": "File of the foil, in the study's stimuli folder",
    "a": "File of image a, in the study's stimuli folder",
    "b": "File of image b, in the study's stimuli folder",
    "image": "File of the image, in the study's stimuli folder",
    "adaptor": "File of the adaptor, in the study's stimuli folder",
    "rotation": "Clockwise rotation of the images, in degrees",
    "trigger": "The byte that marked the stimulus onset",
    "dropped_frames": "Number of frames that the display dropped in the trial",
}
LOGGED_TIMES = {
    "onset": "Time of stimulus onset in the session",
    "fixation_s": "Measured duration of the fixation cross",
    "adaptor_s": "Measured duration of the adaptor",
    "adaptor_gap_s": "Measured duration of the gap after the adaptor",
    "first_s": "Measured duration of the first image",
    "first_mask_s": "Measured duration of the mask after the first image",
    "gap_s": "Measured duration of the gap between the images",
    "exposure_s": "Measured duration of the stimulus",
    "mask_s": "Measured duration of the mask",
}


def is_the_papers(data: Data) -> bool:
    """Whether the task is the paper's, whichever part of it is analysed."""
    return not data.study.has_own_design if data.study else data.design.name == PAPER


def task_of(data: Data) -> Task:
    return PAPER_TASK if is_the_papers(data) else TASKS[data.design.task]


def design_in_words(design: Design) -> list[str]:
    return [f"The factor {f.name} varies {HOW_IT_VARIES[f.role]}." for f in design.factors]


def describe(column: str, data: Data) -> Description:
    """The entry for one column of the trials in a BIDS sidecar."""
    design = data.design
    factors = {factor.name: factor for factor in design.factors}
    if is_the_papers(data) and column in PAPER_COLUMNS:
        return {"Description": PAPER_COLUMNS[column]}
    if column in factors:
        return {"Description": _factor_in_words(factors[column])}
    if column == "rt":
        text = "From stimulus onset to the response" if data.study else "Response time"
        return {"Description": text, "Units": "s"}
    if data.study and column in LOGGED_TIMES:
        return {"Description": LOGGED_TIMES[column], "Units": "s"}
    if column == "response" and data.study and design.responses:
        return {"Description": f"The subject's answer, among {some(design.responses, 30)}"}
    if column in COLUMNS:
        return {"Description": COLUMNS[column]}
    if data.study and column in LOGGED_COLUMNS:
        return {"Description": LOGGED_COLUMNS[column]}
    if column == design.item:
        return {"Description": "Name of the item, such as the face, that was shown"}
    if column in design.measures:
        return {"Description": "A measure of the subject's answer"}
    return {"Description": "A column of the study's table of conditions"}


def _factor_in_words(factor: Factor) -> str:
    levels = some(map(level_text, factor.levels), 30)
    return f"A factor that varies {HOW_IT_VARIES[factor.role]}. Its levels are {levels}"
