"""How facespace made the images of a lab's own study, as that study's manifest records it."""

from collections.abc import Mapping
from typing import NamedTuple

COLUMN_PREFIX = "made_"  # keeps these columns apart from those that describe a condition


class Origin(NamedTuple):
    """Cells of the manifest that first listed an image. What that did not record is empty."""

    tool: str = ""
    space: str = ""
    finish: str = ""
    shape_percent: str = ""
    texture_percent: str = ""
    dimension: str = ""
    # The steps of `mix`, which makes the app's sets.
    components: str = ""
    morph_percent: str = ""
    caricature_percent: str = ""
    transform_percent: str = ""
    only: str = ""
    moved_along: str = ""  # the single components, as in "shape1 texture2"

    @classmethod
    def from_row(cls, row: Mapping[str, str]) -> "Origin":
        """The origin in a row of a study's own manifest."""
        return cls(*(row.get(column, "") for column in ORIGIN_COLUMNS))


ORIGIN_COLUMNS = [COLUMN_PREFIX + name for name in Origin._fields]
