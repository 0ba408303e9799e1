"""The responses that a task allows, and the right answers that follow from the images."""

from collections.abc import Sequence

from facespace.errors import FacespaceError
from facespace.experiment.setup.image_copies import Copied
from facespace.experiment.tasks.common import NUMBER_KEYS
from facespace.study.conditions import FIXED_RESPONSES, ConditionsTable, as_number
from facespace.study.design import TaskName
from facespace.wording import some

USUAL_SCALE = tuple("1234567")
MAX_RESPONSES = len(NUMBER_KEYS)


def responses_and_labels(
    table: ConditionsTable, task: TaskName, given: Sequence[str]
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The responses, and the settings that label a scale's ends, if words were given for those."""
    if task in FIXED_RESPONSES:
        if given and tuple(name.casefold() for name in given) != FIXED_RESPONSES[task]:
            raise FacespaceError(
                f"Leave out `responses`: those of {task} are always {some(FIXED_RESPONSES[task])}."
            )
        return (), {}
    responses = tuple(given)
    labels: dict[str, str] = {}
    if task == "rate":
        responses, labels = _scale(responses)
    elif not responses and "answer" in table.columns:
        responses = tuple(dict.fromkeys(filter(None, table.cells("answer"))))
    distinct = {response.casefold() for response in responses}
    if len(distinct) < len(responses) or not 2 <= len(responses) <= MAX_RESPONSES:
        example = "`responses=[1, 7]`" if task == "rate" else "`responses=['female', 'male']`"
        raise FacespaceError(f"Give 2 to {MAX_RESPONSES} different responses, such as {example}.")
    return responses, labels


def _scale(given: tuple[str, ...]) -> tuple[tuple[str, ...], dict[str, str]]:
    """A scale is given by its points, by its two ends, or by the words for its ends."""
    if not given:
        return USUAL_SCALE, {}
    numbers = sorted(number for number in map(as_number, given) if isinstance(number, int))
    if len(numbers) == len(given) == 2:
        low, high = numbers
        one_too_many = low + MAX_RESPONSES  # enough to be refused, however high the end
        return tuple(map(str, range(low, min(high, one_too_many) + 1))), {}
    if len(numbers) == len(given):
        return tuple(map(str, numbers)), {}
    if len(given) == 2 and not numbers:
        return USUAL_SCALE, {"low_text": given[0], "high_text": given[1]}
    raise FacespaceError(
        "A scale's `responses` are whole numbers, as in `responses=[1, 7]`, or the words for its "
        "two ends, as in `responses=['calm', 'angry']`."
    )


def with_answers_from_folders(table: ConditionsTable, responses: Sequence[str]) -> ConditionsTable:
    """Pictures in folders named `happy` and `sad` have those as their right answers."""
    if "folder" not in table.columns:
        return table
    folders = {name.casefold() for name in table.cells("folder")}
    if responses and not folders <= {response.casefold() for response in responses}:
        return table
    return table.with_column("answer", table.cells("folder"))


def with_answers_from_content(table: ConditionsTable, images: list[Copied]) -> ConditionsTable:
    """Two copies of one picture are the same, whatever their names."""
    content = {image.file: image.sha256 for image in images}
    answers = []
    for row in table.rows.values():
        by_content = "same" if content[row["a"]] == content[row["b"]] else "different"
        answers.append(row.get("answer") or by_content)
    return table.with_column("answer", answers)
