"""The study's texts on the screen: whole pages, and the question, labels or scale of a trial."""

from dataclasses import dataclass, field

from facespace.experiment.design.trial import Trial
from facespace.experiment.lab.layout import BOXES_ROOM, LINE_ROOM, Layout
from facespace.experiment.lab.texts import Texts, key_name
from facespace.experiment.lab.window import Box, Scene, Window

MARGIN = 0.02  # of the window's height, between the images and what is below them
ROW_WIDTH = 0.9  # of the window's, at most
NUMBER_BOX, NAME_BOX = 1.3, 3.0  # a box's width over its height
BOX_SHARE = 0.88  # of the room that each box has
SIDE_LABEL_WIDTH = 0.35  # of the window's
CONTINUE_Y = -0.6  # below the break's text, where the window's bottom is -1


@dataclass
class Prompts:
    """The `scene` to draw, and the `boxes` that can be clicked, by their keys."""

    scene: Scene = field(default_factory=list)
    boxes: dict[str, Box] = field(default_factory=dict)


def make_page(window: Window, texts: Texts, name: str, done: int, total: int) -> Scene:
    """A text that fills the window, or its picture. `continue_text` is added to the break's."""
    if name in texts.pictures:
        return window.page(texts.pictures[name])
    text = texts.text(name, done, total)
    if name == "continue_text":
        break_page = make_page(window, texts, "break_text", done, total)
        return break_page + window.text(text, y=CONTINUE_Y)
    return window.text(text)


def make_prompts(window: Window, layout: Layout, texts: Texts, trial: Trial) -> Prompts:
    """They are the same in every trial of a session."""
    width, height = window.size_px
    line = round(LINE_ROOM * height)
    below = layout.top_px + layout.height_px + round(MARGIN * height)
    prompts = Prompts()
    prompts.scene += _caption(
        window, texts, "question_text", (0, layout.top_px - line, width, line)
    )
    if trial.clickable:
        _add_row_of_boxes(prompts, window, texts, trial, below)
        return prompts
    label_width = round(SIDE_LABEL_WIDTH * width)
    for option, left in zip(trial.options, (width // 2 - label_width, width // 2), strict=True):
        if option.label:
            box = (left, below, label_width, line - round(MARGIN * height))
            prompts.scene += window.label(f"{option.label}\n({key_name(option.key)})", box)
    return prompts


def _add_row_of_boxes(
    prompts: Prompts, window: Window, texts: Texts, trial: Trial, top: int
) -> None:
    width, height = window.size_px
    box_height = round((BOXES_ROOM - MARGIN) * height / 2)
    are_their_keys = all(option.label == option.key for option in trial.options)
    shape = NUMBER_BOX if are_their_keys else NAME_BOX
    room = round(min(shape * box_height, ROW_WIDTH * width / len(trial.options)))
    row_left, box_width = (width - room * len(trial.options)) // 2, round(BOX_SHARE * room)
    for place, option in enumerate(trial.options):
        box = (row_left + place * room + (room - box_width) // 2, top, box_width, box_height)
        label = option.label if are_their_keys else f"{option.label}\n(key {option.key})"
        prompts.boxes[option.key] = box
        prompts.scene += window.rectangle(box, filled=False) + window.label(label, box)

    ends = {"low_text": trial.options[0], "high_text": trial.options[-1]}
    for name, option in ends.items():
        middle = prompts.boxes[option.key][0] + box_width // 2
        half = min(middle, width - middle, room * (len(trial.options) - 1) // 2)
        under = (middle - half, top + box_height, 2 * half, box_height)
        prompts.scene += _caption(window, texts, name, under)


def _caption(window: Window, texts: Texts, name: str, box: Box) -> Scene:
    """One of the study's texts in a box, or the picture that stands in for it."""
    if name in texts.pictures:
        return window.page(texts.pictures[name], box)
    text = texts.text(name)
    return window.label(text, box) if text else []
