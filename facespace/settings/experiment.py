"""The `[experiment]` section."""

from pydantic import Field

from .base import Section


class ExperimentSettings(Section):
    """The design and the task. These cannot change after the first real session."""

    faces_per_block: int = Field(100, ge=1, description="The most faces that a block shows.")
    fixation_s: float = Field(1.0, ge=0, le=60, description="Time of the fixation cross.")
