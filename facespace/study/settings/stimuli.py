"""The `[stimuli]` section."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from facespace.study.settings.base import Section

PAPER_LEVELS = (5, 15, 98)
FEWEST_OTHER_FACES = 17  # they have 16 components, for a top level above the middle one


class StimulusSettings(Section):
    """How `build` turns photographs into stimuli. Build again after a change."""

    components: tuple[PositiveInt, ...] | None = Field(
        default=None,
        min_length=1,
        description='Component levels, such as [5, 15, 40]. With "" they are 5, 15 and 98, or '
        "5, 15 and N-2 for N faces from 18 to 99. Fewer faces then get no reconstructions.",
    )
    people: Literal["auto", "folders", "table"] = Field(
        default="auto",
        description='Who is who: "auto" goes by the likeness of the skin; with "folders" each '
        'folder is one person; "table" keeps the table that the last build was given.',
    )
    size: int = Field(
        default=256,
        ge=64,
        le=2048,
        multiple_of=2,
        description="Width and height in pixels: even, to 2048.",
    )
    colour: bool = Field(default=False, description="Colour stimuli, not grey.")
    background: int = Field(
        default=0, ge=0, le=255, description="Grey level around the face, 0 to 255."
    )
    mask: Literal["face", "oval", "head", "none"] = Field(
        default="face",
        description='"face" follows each outline; "oval" is one window for every image; "head" '
        'keeps hair, ears and neck; "none" keeps the background too.',
    )
    match_luminance: bool = Field(
        default=False,
        description="Give every image the same mean luminance and contrast inside its mask.",
    )
    match_detail: bool = Field(
        default=False,
        description="Give every image the same fine detail, so that sharpness is no cue.",
    )
    keep_head_size: bool = Field(
        default=False, description="Keep differences in head size, for sets shot at one distance."
    )
    aligned: bool = Field(
        default=False,
        description="The images are already segmented and framed: keep their framing.",
    )
    centre: bool = Field(
        default=False, description="With aligned: centre each face by its centroid."
    )

    @property
    def whole_head(self) -> bool:
        """Whether hair, ears and neck are shown."""
        return self.mask in ("head", "none")

    def levels_for(self, most_components: int) -> tuple[int, ...]:
        """The component levels. With too few faces the top one is lowered, or there are none."""
        if self.components:
            return self.components
        low, middle, top = PAPER_LEVELS
        if most_components <= middle:
            return ()
        return low, middle, min(top, most_components)

    @field_validator("components")
    @classmethod
    def _increasing(cls, levels: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if levels and any(low >= high for low, high in pairwise(levels)):
            raise ValueError("levels must be distinct and increasing, such as 5,15,98")
        return levels

    @field_validator("mask", "people", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return word.lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _centre_is_for_aligned(self) -> Self:
        if self.centre and not self.aligned:
            raise ValueError("centre needs aligned. Photographs are centred in any case")
        return self
