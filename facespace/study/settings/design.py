"""The `[design]` section, which `facespace new` writes."""

from pydantic import Field

from facespace.study.design import TaskName
from facespace.study.settings.base import Section

MAX_REPEATS = 1000
MAX_STAIRCASE_TRIALS = 1000


class DesignSettings(Section):
    """The roles of the columns of stimuli/conditions.csv. Fixed by the first real session."""

    task: TaskName | None = Field(
        default=None, description="match, choice, same-different, identify or rate."
    )
    between: tuple[str, ...] = Field(
        default=(), description="Factors of which each subject gets one level."
    )
    blocked: tuple[str, ...] = Field(
        default=(), description="Factors with a block for each level, in counterbalanced orders."
    )
    mixed: tuple[str, ...] = Field(default=(), description="Factors that vary from trial to trial.")
    adaptive: str | None = Field(
        default=None, description="The factor whose level a staircase chooses."
    )
    trials: int | None = Field(
        default=None, ge=1, le=MAX_STAIRCASE_TRIALS, description="The trials of each staircase."
    )
    item: str | None = Field(default=None, description="The column that names the face.")
    repeats: int = Field(
        default=1, ge=1, le=MAX_REPEATS, description="How often a subject sees each condition."
    )
    responses: tuple[str, ...] = Field(
        default=(), description="The names to choose from, or the points of a rating scale."
    )
