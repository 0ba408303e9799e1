"""A Trial, as plain data. The player shows it, and a simulated observer answers it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from facespace.study.design import Condition

Side = Literal["left", "right"]
Place = Literal["centre", "top", "left", "right"]
NOMINAL_FRAME_S = 1 / 60  # where there is no screen, or one that does not say when it refreshes


def opposite(side: Side) -> Side:
    return "right" if side == "left" else "left"


@dataclass(frozen=True)
class Step:
    """A condition's place in one subject's schedule."""

    block: int  # from 1; practice is block 0
    number: int  # from 1 in each block
    condition: Condition
    side: Side  # where the target or image `a` goes, in a task that has two sides


@dataclass(frozen=True)
class Picture:
    """An image at its place. With no `file` it is the mask."""

    file: str | None
    place: Place
    rotation_deg: float = 0
    scale: float = 1


@dataclass(frozen=True)
class Screen:
    """What stays up for a time. Its measured time is logged as its `name` followed by `_s`."""

    name: str
    pictures: tuple[Picture, ...] = ()
    seconds: float | None = None
    frames: int | None = None

    def duration_s(self, frame_s: float = NOMINAL_FRAME_S) -> float | None:
        """None if the screen stays until the response."""
        return self.seconds if self.frames is None else self.frames * frame_s


@dataclass(frozen=True)
class Option:
    """A response, the key that gives it, and its label on the screen, if it has one."""

    response: str
    key: str
    label: str = ""


@dataclass(frozen=True)
class Trial:
    """The screens `before` the `stimulus`, from whose onset responses count, and those `after`."""

    step: Step
    before: tuple[Screen, ...]
    stimulus: Screen
    after: tuple[Screen, ...]
    options: tuple[Option, ...]
    clickable: bool = False  # the options stand in a row of boxes, and the mouse serves too
    logged: Mapping[str, str] = field(default_factory=dict)  # the task's own columns of the log

    @property
    def screens(self) -> tuple[Screen, ...]:
        return (*self.before, self.stimulus, *self.after)

    @property
    def answer(self) -> str | None:
        return self.step.condition.answer

    def key_for(self, response: str) -> str:
        return next(option.key for option in self.options if option.response == response)


@dataclass(frozen=True)
class Answer:
    """What happened in a trial. After a timeout, `response`, `key` and `rt_s` are None."""

    response: str | None
    key: str | None
    rt_s: float | None
    onset_s: float  # from the session's start
    times_s: Mapping[str, float]  # how long each screen was up, by its name
    dropped_frames: int = 0
