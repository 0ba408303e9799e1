"""The `[experiment]` section."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from facespace.study.settings.base import Section, split_at_commas

MAX_TEXT = 2000  # characters that stay legible on one screen

PAPER_INSTRUCTIONS = (
    "You will see three faces. One of the two lower faces is identical to the upper one.\n\n"
    "Press the {left} key if it is the left one, and the {right} key if it is the right one. "
    "Respond as accurately and as quickly as possible.\n\n"
    "Between trials, look at the cross.\n\nPress the space bar to go on."
)
# These connect one computer to its amplifier. No subject sees them, so they may change at any time.
HARDWARE_SETTINGS = {"trigger_port", "trigger_baud", "trigger_reset"}


def names_a_picture(text: str | None) -> bool:
    """Whether a text setting is the name of a PNG file, which is then shown in its place."""
    return text is not None and text.strip().lower().endswith(".png")


def _text(title: str, default: str, description: str) -> Any:
    return Field(default=default, title=title, max_length=MAX_TEXT, description=description)


class ExperimentSettings(Section):
    """The design and the task. These cannot change after the first real session."""

    modes: tuple[Literal["TEX", "SHP", "BTH", "PIX"], ...] = Field(
        default=("TEX", "SHP", "BTH", "PIX"),
        title="Groups",
        min_length=1,
        description="One group of subjects for each.",
    )
    levels: tuple[PositiveInt, ...] | None = Field(
        default=None,
        title="Component levels",
        min_length=1,
        description='One block for each of these component levels. With "", all that were built.',
    )
    faces_per_block: int = Field(
        default=100,
        title="Faces in a block",
        ge=1,
        description="The most faces that a block shows.",
    )
    extent_deg: float = Field(
        default=12.0,
        title="Width of two pictures",
        gt=0,
        le=90,
        description="Width of two images side by side, in degrees.",
    )
    image_deg: float | None = Field(
        default=None,
        title="Width of one picture",
        gt=0,
        le=90,
        description='Width of one image, in degrees. With "", extent_deg decides it.',
    )
    background: int | None = Field(
        default=None,
        title="Background",
        ge=0,
        le=255,
        description='Grey level of the screen, 0 to 255. With "", that of the stimuli as built.',
    )
    rotation_deg: float = Field(
        default=0.0,
        title="Rotation",
        ge=-360,
        le=360,
        description="Turn every image clockwise: 180 inverts them.",
    )
    fixation_s: float = Field(
        default=1.0, title="Fixation", ge=0, le=60, description="Time of the fixation cross."
    )
    exposure_s: float | None = Field(
        default=None,
        title="Exposure",
        gt=0,
        le=60,
        description='Time until the faces vanish. With "", until the response.',
    )
    exposure_frames: int | None = Field(
        default=None,
        title="Exposure in frames",
        ge=1,
        le=10_000,
        description="The exposure in whole frames of the screen, in place of exposure_s.",
    )
    in_turn: bool = Field(
        default=False,
        title="One after the other",
        description="Show the target, or the first of two images, alone and before the rest.",
    )
    first_s: float = Field(
        default=0.5,
        title="First face",
        gt=0,
        le=60,
        description="With in_turn: time of the image that comes first.",
    )
    gap_s: float = Field(
        default=0.5,
        title="Gap",
        ge=0,
        le=60,
        description="Blank time after an adaptor, and after the image that comes first.",
    )
    mask_s: float = Field(
        default=0.0,
        title="Mask",
        ge=0,
        le=60,
        description="Time of a scrambled picture, wherever a face has vanished. 0 for none.",
    )
    adaptor_first_s: float = Field(
        default=30.0,
        title="First adaptation",
        gt=0,
        le=600,
        description="Time of an adaptor at the start of each block, and after any break.",
    )
    adaptor_top_up_s: float = Field(
        default=4.0,
        title="Top-up adaptation",
        ge=0,
        le=600,
        description="Time of the adaptor before each further trial.",
    )
    adaptor_scale: float = Field(
        default=1.0,
        title="Adaptor's size",
        ge=0.25,
        le=4,
        description="The adaptor's size, beside that of other images.",
    )
    timeout_s: float | None = Field(
        default=None,
        title="Time limit",
        gt=0,
        le=60,
        description='Time until no response is an error. With "", no limit.',
    )
    left_key: str = Field(
        default="left",
        title="Left key",
        description='The key for the left face, such as "left" or "f".',
    )
    right_key: str = Field(
        default="right", title="Right key", description="The key for the right face."
    )
    practice_trials: int = Field(
        default=0,
        title="Practice trials",
        ge=0,
        le=1000,
        description="Trials with feedback before the first block. Not analysed.",
    )
    feedback: bool = Field(
        default=False, title="Feedback", description="Give feedback in the blocks too."
    )
    feedback_s: float = Field(
        default=0.8, title="Feedback time", gt=0, le=60, description="Time that feedback is shown."
    )
    break_every: int | None = Field(
        default=None,
        title="Break every",
        ge=1,
        description='Trials between breaks inside a block. With "", no such breaks.',
    )
    min_break_s: float = Field(
        default=0.0,
        title="Shortest break",
        ge=0,
        le=3600,
        description="Time before a break can be ended.",
    )
    photodiode: bool = Field(
        default=False,
        title="Photodiode patch",
        description="A patch in the top left corner, which is white just while the faces are on.",
    )
    trigger_port: str | None = Field(
        default=None,
        title="Trigger port",
        description='The serial port for the trigger column, such as "COM3". It may be changed.',
    )
    trigger_baud: PositiveInt = Field(
        default=115_200, title="Baud rate", description="The speed of that port."
    )
    trigger_reset: bool = Field(
        default=False,
        title="Reset after a trigger",
        description="Send a 0 after each trigger, for a box that holds its lines until then.",
    )
    font: str | None = Field(
        default=None,
        title="Font",
        description='An installed font for the texts. With "", the computer chooses.',
    )
    instructions: str | None = Field(
        default=PAPER_INSTRUCTIONS,
        title="Instructions",
        max_length=MAX_TEXT,
        description='The first screen. With "", the task\'s own. All texts may be in any language. '
        "In them, \\n starts a line, {left} and {right} name the keys, {question} is "
        "question_text, and {done} and {total} count the trials.",
    )
    question_text: str | None = Field(
        default=None,
        title="Question",
        max_length=MAX_TEXT,
        description='A line above the faces in every trial, such as "Which is more attractive?"',
    )
    low_text: str | None = Field(
        default=None,
        title="Low end",
        max_length=MAX_TEXT,
        description="The label of a rating scale's low end.",
    )
    high_text: str | None = Field(
        default=None,
        title="High end",
        max_length=MAX_TEXT,
        description="The label of its high end.",
    )
    left_text: str = _text("Left key check", "Press the {left} key.", "The check of the left key.")
    right_text: str = _text(
        "Right key check", "Now press the {right} key.", "The check of the right key."
    )
    practice_text: str = _text(
        "Before practice",
        "First, some practice.\n\nPress the space bar to start.",
        "Before the practice trials.",
    )
    start_text: str = _text(
        "Before the start",
        "Rest your fingers on the two keys.\n\nPress the space bar to start the experiment.",
        "Before the first trial that counts.",
    )
    break_text: str = _text(
        "Break",
        "Take a break. You have done {done} of {total} trials.",
        "Shown throughout a break.",
    )
    continue_text: str = _text(
        "End of a break", "Press the space bar to go on.", "Added once a break can be ended."
    )
    correct_text: str = _text("Right answer", "Correct", "Feedback after a right answer.")
    wrong_text: str = _text("Wrong answer", "Wrong", "Feedback after a wrong answer.")
    slow_text: str = _text("Too slow", "Too slow", "Feedback after a timeout.")
    end_text: str = _text("Thanks", "That was the last trial. Thank you!", "The last screen.")

    @field_validator("modes", mode="before")
    @classmethod
    def _upper_case(cls, modes: Any) -> Any:
        if isinstance(modes, str):
            modes = split_at_commas(modes)
        return [str(mode).strip().upper() for mode in modes] if isinstance(modes, list) else modes

    @field_validator("levels", mode="before")
    @classmethod
    def _typed_list(cls, levels: Any) -> Any:
        return split_at_commas(levels) if levels and isinstance(levels, str) else levels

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
            raise ValueError("`right_key` and `left_key` must differ")
        return self

    @model_validator(mode="after")
    def _one_exposure(self) -> Self:
        if self.exposure_s and self.exposure_frames:
            raise ValueError("set `exposure_s` or `exposure_frames`, not both")
        return self
