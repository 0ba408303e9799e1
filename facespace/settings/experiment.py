"""The `[experiment]` section."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from .base import Section

MAX_TEXT = 2000  # characters that stay legible on one screen


def _text(default: str, description: str) -> Any:
    return Field(default=default, max_length=MAX_TEXT, description=description)


class ExperimentSettings(Section):
    """The design and the task. These cannot change after the first real session."""

    modes: tuple[Literal["TEX", "SHP", "BTH", "PIX"], ...] = Field(
        default=("TEX", "SHP", "BTH", "PIX"),
        min_length=1,
        description="One group of subjects for each.",
    )
    levels: tuple[PositiveInt, ...] | None = Field(
        default=None,
        min_length=1,
        description='One block for each of these component levels. With "", all that were built.',
    )
    faces_per_block: int = Field(
        default=100, ge=1, description="The most faces that a block shows."
    )
    extent_deg: float = Field(
        default=12.0, gt=0, le=90, description="Width of the three images together, in degrees."
    )
    fixation_s: float = Field(default=1.0, ge=0, le=60, description="Time of the fixation cross.")
    exposure_s: float | None = Field(
        default=None,
        gt=0,
        le=60,
        description='Time until the faces vanish. With "", until the response.',
    )
    timeout_s: float | None = Field(
        default=None,
        gt=0,
        le=60,
        description='Time until no response is an error. With "", no limit.',
    )
    left_key: str = Field(
        default="left", description='The key for the left face, such as "left" or "f".'
    )
    right_key: str = Field(default="right", description="The key for the right face.")
    practice_trials: int = Field(
        default=0,
        ge=0,
        le=1000,
        description="Trials with feedback before the first block. Not analysed.",
    )
    feedback: bool = Field(default=False, description="Give feedback in the blocks too.")
    feedback_s: float = Field(default=0.8, gt=0, le=60, description="Time that feedback is shown.")
    break_every: int | None = Field(
        default=None,
        ge=1,
        description='Trials between breaks inside a block. With "", no such breaks.',
    )
    min_break_s: float = Field(
        default=0.0, ge=0, le=3600, description="Time before a break can be ended."
    )
    font: str | None = Field(
        default=None, description='An installed font for the texts. With "", the computer chooses.'
    )
    instructions: str = _text(
        "You will see three faces. One of the two lower faces is identical to the upper one.\n\n"
        "Press the {left} key if it is the left one, and the {right} key if it is the right one. "
        "Respond as accurately and as quickly as possible.\n\n"
        "Between trials, look at the cross.\n\nPress the space bar to go on.",
        "The first screen. All texts may be in any language. In them, \\n starts a line, {left} "
        "and {right} name the keys, and {done} and {total} count the trials.",
    )
    left_text: str = _text("Press the {left} key.", "The check of the left key.")
    right_text: str = _text("Now press the {right} key.", "The check of the right key.")
    practice_text: str = _text(
        "First, some practice.\n\nPress the space bar to start.", "Before the practice trials."
    )
    start_text: str = _text(
        "Rest your fingers on the two keys.\n\nPress the space bar to start the experiment.",
        "Before the first trial that counts.",
    )
    break_text: str = _text(
        "Take a break. You have done {done} of {total} trials.", "Shown throughout a break."
    )
    continue_text: str = _text("Press the space bar to go on.", "Added once a break can be ended.")
    correct_text: str = _text("Correct", "Feedback after a right answer.")
    wrong_text: str = _text("Wrong", "Feedback after a wrong answer.")
    slow_text: str = _text("Too slow", "Feedback after a timeout.")
    end_text: str = _text("That was the last trial. Thank you!", "The last screen.")

    @field_validator("modes", mode="before")
    @classmethod
    def _upper_case(cls, modes: Any) -> Any:
        return [str(mode).strip().upper() for mode in modes] if isinstance(modes, list) else modes

    @field_validator("modes", "levels")
    @classmethod
    def _distinct(cls, values: tuple[Any, ...] | None) -> tuple[Any, ...] | None:
        if values and len(set(values)) < len(values):
            raise ValueError("name each one only once")
        return values

    @field_validator("*")
    @classmethod
    def _one_line_ending(cls, value: Any) -> Any:
        """Saving the file on another system must not count as a change of design."""
        return value.replace("\r\n", "\n") if isinstance(value, str) else value

    @field_validator("left_key", "right_key")
    @classmethod
    def _free_key(cls, key: str) -> str:
        key = key.strip().lower()
        if key in ("escape", "space"):
            raise ValueError("choose another key: escape stops a session, and space goes on")
        return key

    @model_validator(mode="after")
    def _two_keys(self) -> Self:
        if self.left_key == self.right_key:
            raise ValueError("left_key and right_key must differ")
        return self
