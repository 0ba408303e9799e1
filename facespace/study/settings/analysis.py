"""The `[analysis]` section."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from facespace.study.settings.base import Section


class AnalysisSettings(Section):
    """Trimming and exclusion rules. All are off by default, as in the paper."""

    rt_min_s: float | None = Field(
        default=None, gt=0, le=10, description="Leave out trials faster than this, such as 0.2."
    )
    rt_max_s: float | None = Field(
        default=None, gt=0, le=600, description="Leave out trials slower than this, such as 20."
    )
    rt_max_sd: float | None = Field(
        default=None,
        ge=1,
        description="Leave out trials more than this many standard deviations from the mean of "
        "their subject and level, such as 2.5.",
    )
    exclude_repeated: bool = Field(
        default=False, description="Leave out trials that were shown again after an interruption."
    )
    exclude_at_chance: bool = Field(
        default=False,
        description="Leave out subjects whose accuracy is not significantly above 50%.",
    )
    max_error_rate: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Leave out subjects with more errors than this, such as 0.3.",
    )
    exclude_subjects: tuple[str, ...] = Field(
        default=(), description='Leave out these subjects, such as ["S03", "S17"].'
    )
    min_block_share: float = Field(
        default=1.0, gt=0, le=1, description="The share of its trials that makes a block finished."
    )
    separate_ids: bool = Field(
        default=False,
        description="Sessions or groups that share a subject ID are different people.",
    )
    fingerprint: str | None = Field(
        default=None,
        description='Analyse the sessions with this fingerprint. With "", the commonest one.',
    )

    @field_validator("exclude_subjects", mode="before")
    @classmethod
    def _split(cls, ids: Any) -> Any:
        return [part.strip() for part in ids.split(",")] if isinstance(ids, str) else ids or ()

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.rt_min_s and self.rt_max_s and self.rt_min_s >= self.rt_max_s:
            raise ValueError("rt_min_s must be below rt_max_s")
        return self
