"""What every section of `study.toml` shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator


class Section(BaseModel):
    """Frozen, validated settings. Each field's description is its comment in the file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _empty_is_unset(cls, value: Any) -> Any:
        return None if value == "" else value  # TOML has no null


def split_at_commas(text: str) -> list[str]:
    """A list as it is typed in an option or a form, such as `5, 15, 98`."""
    return [part.strip() for part in text.split(",") if part.strip()]
