"""The percentages by which a tool moves faces along a direction, and their pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from facespace.errors import FacespaceError, check_range
from facespace.files.names import file_stem
from facespace.parallel import parallel_map
from facespace.stimuli.operations.average import member
from facespace.stimuli.operations.components import PARTS, percents_of_parts
from facespace.stimuli.operations.transform import moved
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space
from facespace.stimuli.tools.easel import Easel
from facespace.stimuli.tools.limits import MAX_PERCENT

MAX_VALUES = 201  # of one setting: enough for every whole percentage from -100 to 100
Percents = float | Sequence[float]


@dataclass(frozen=True)
class Step:
    """One picture of each face: the `percent` that names it, and how far each part moves."""

    percent: float
    shape_percent: float
    texture_percent: float
    only: str | None = None

    @property
    def name(self) -> str:
        """The end of the file's name, such as `shape_+50`."""
        return f"{self.only}_{self.percent:+g}" if self.only else f"{self.percent:+g}"


def distinct_values(setting: str, given: float | Sequence[float], limit: float) -> list[float]:
    """A setting's numbers, each once, provided that they lie within ±`limit`."""
    values = list(dict.fromkeys(np.atleast_1d(given).tolist()))
    if not 1 <= len(values) <= MAX_VALUES:
        raise FacespaceError(f"`{setting}` takes 1 to {MAX_VALUES} values, not {len(values):,}.")
    for value in values:
        check_range(setting, value, -limit, limit)
    return values


def checked_part(only: str | None) -> str | None:
    """The part that a user means by `only`, or None for both."""
    if only is None:
        return None
    if only.casefold() not in PARTS:
        raise FacespaceError(f"`only` takes shape or texture, not {only}.")
    return only.casefold()


def steps_for(percent: Percents, only: str | None) -> list[Step]:
    """A step for each percentage, of both parts or `only` of one."""
    part = checked_part(only)
    values = distinct_values("percent", percent, MAX_PERCENT)
    return [Step(value, *percents_of_parts(value, part), part) for value in values]


def draw_steps(
    easel: Easel,
    space: Space,
    indices: Sequence[int],
    direction_of: Callable[[int], Face],
    steps: Sequence[Step],
    title: str,
    **description: str,
) -> None:
    """Draw each face at each step along its direction. `title` goes into the files' names."""

    def draw(index: int) -> None:
        name = space.names[index]
        face = member(space, index)
        direction = direction_of(index)
        for step in steps:
            easel.add(
                f"{file_stem(name)}_{title}_{step.name}",
                moved(face, direction, step.shape_percent, step.texture_percent),
                face=name,
                percent=step.percent,
                shape_percent=step.shape_percent,
                texture_percent=step.texture_percent,
                **description,
            )

    parallel_map(draw, indices, "Drawing faces")
