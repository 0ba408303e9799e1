"""The `[analysis]` section."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from facespace.study.settings.base import Section, split_at_commas


class AnalysisSettings(Section):
    """Trimming and exclusion rules. By default, as in the paper, no response is trimmed."""

    rt_min_s: float | None = Field(
        default=None,
        title="Fastest RT",
        gt=0,
        le=10,
        description="Leave out trials faster than this, such as 0.2.",
    )
    rt_max_s: float | None = Field(
        default=None,
        title="Slowest RT",
        gt=0,
        le=600,
        description="Leave out trials slower than this, such as 20.",
    )
    rt_max_sd: float | None = Field(
        default=None,
        title="Outliers, in SD",
        ge=1,
        description="Leave out trials more than this many standard deviations from the mean of "
        "their subject and condition, such as 2.5.",
    )
    keep_pauses: bool = Field(
        default=False,
        title="Keep pauses",
        description="Keep RTs that are above 30 s and ten times the median of their subject and "
        "condition. Otherwise they are taken for pauses.",
    )
    exclude_repeated: bool = Field(
        default=False,
        title="Leave out repeated trials",
        description="Leave out trials that were shown again after an interruption.",
    )
    exclude_at_chance: bool = Field(
        default=False,
        title="Leave out guessing subjects",
        description="Leave out subjects whose accuracy is not significantly above chance.",
    )
    chance: float | None = Field(
        default=None,
        title="Chance level",
        gt=0,
        lt=1,
        description='The share of right answers that guessing gives. With "", the task decides.',
    )
    max_error_rate: float | None = Field(
        default=None,
        title="Highest error rate",
        ge=0,
        le=1,
        description="Leave out subjects with more errors than this, such as 0.3.",
    )
    exclude_subjects: tuple[str, ...] = Field(
        default=(),
        title="Subjects to leave out",
        description='Leave out these subjects, such as ["S03", "S17"].',
    )
    min_block_share: float = Field(
        default=1.0,
        title="Finished block",
        gt=0,
        le=1,
        description="The share of its trials that makes a block finished.",
    )
    separate_ids: bool = Field(
        default=False,
        title="Shared IDs are different people",
        description="Sessions or groups that share a subject ID are different people.",
    )
    fingerprint: str | None = Field(
        default=None,
        title="Fingerprint",
        description='Analyse the sessions with this fingerprint. With "", that of most finished '
        "sessions.",
    )

    @field_validator("exclude_subjects", mode="before")
    @classmethod
    def _split_at_commas(cls, ids: Any) -> Any:
        if isinstance(ids, str):
            return split_at_commas(ids)
        return ids or ()

    @model_validator(mode="after")
    def _check_rt_range(self) -> Self:
        if self.rt_min_s and self.rt_max_s and self.rt_min_s >= self.rt_max_s:
            raise ValueError("`rt_min_s` must be below `rt_max_s`")
        return self
