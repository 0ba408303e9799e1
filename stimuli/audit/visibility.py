"""The measures that the audit goes by, and how large a difference in each must be to be seen.

The steps are reasoned, not measured on people. They are for two faces that are side by side, and
lie at the low end of what people tell apart in such textured pictures.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# At mid-grey on a screen of gamma 2.2, this is 3% of the light. Plain patches are told apart at 2%.
LUMINANCE_STEP = 2  # grey levels
# Two clearly visible patterns must differ in contrast by about a tenth. This is half of that.
CONTRAST_SHARE = 0.05
# Sharpness is the contrast of the finest detail, to which the eye is no more sensitive.
SHARPNESS_SHARE = 0.05
# An edge's steepness is a contrast too, but away from where one looks.
OUTLINE_SHARE = 0.1
# Lengths are told apart at about 2%, which is 4% of an area.
AREA_SHARE = 0.04
# With no mark to judge by, a shift is seen at about 2% of a face, which is half the image's width.
POSITION_STEP = 1  # percent of the image's width
# CIELAB was scaled so that one or two units are just seen, between plain patches that touch.
COLOUR_STEP = 2
# Rounding to 8 bits is a noise of up to about this size in each measure that is in grey levels.
ROUNDING_LEVELS = 1


@dataclass(frozen=True)
class Measure:
    """One `column` of an image's measures, and the `cue` that it belongs to.

    `higher` and `lower` say how one image differs from another, with {} for the amount. A `step`
    can just be seen. With no `unit` it is a share of the value, which counts as at least `floor`.
    """

    column: str
    cue: str
    higher: str
    lower: str
    step: float
    unit: str = ""
    floor: float = ROUNDING_LEVELS

    def in_steps(self, value: float) -> float:
        """A value on a scale where a difference of 1 can just be seen."""
        if self.unit:
            return value / self.step
        return math.log(max(value, self.floor)) / math.log1p(self.step)

    def amount(self, steps: float) -> str:
        """The size of a difference, such as `12%` or `5 grey levels`."""
        if self.unit:
            return f"{abs(steps) * self.step:.0f}{self.unit}"
        return f"{abs((1 + self.step) ** steps - 1):.0%}"

    def in_words(self, steps: float) -> str:
        """A difference, such as `12% sharper`."""
        return (self.higher if steps > 0 else self.lower).format(self.amount(steps))


_LEVELS, _WIDTH, _LAB = " grey levels", "% of the width", " CIELAB units"
MEASURES = (
    Measure("luminance", "luminance", "{} brighter", "{} darker", LUMINANCE_STEP, _LEVELS),
    Measure(
        "background",
        "background",
        "on a ground {} brighter",
        "on a ground {} darker",
        LUMINANCE_STEP,
        _LEVELS,
    ),
    Measure(
        "contrast", "contrast", "{} higher in contrast", "{} lower in contrast", CONTRAST_SHARE
    ),
    Measure("sharpness", "sharpness", "{} sharper", "{} less sharp", SHARPNESS_SHARE),
    Measure("outline", "outline", "{} crisper at its edge", "{} softer at its edge", OUTLINE_SHARE),
    Measure("area", "size", "{} larger in area", "{} smaller in area", AREA_SHARE, floor=1e-4),
    Measure("across", "position", "{} further right", "{} further left", POSITION_STEP, _WIDTH),
    Measure("down", "position", "{} lower", "{} higher", POSITION_STEP, _WIDTH),
    Measure("redness", "colour", "{} redder", "{} greener", COLOUR_STEP, _LAB),
    Measure("yellowness", "colour", "{} yellower", "{} bluer", COLOUR_STEP, _LAB),
)


def in_steps(images: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Images' measures in visible steps: a row for each image, and a column for each measure."""
    table = np.empty((len(images), len(MEASURES)))
    for column, measure in enumerate(MEASURES):
        table[:, column] = [measure.in_steps(image[measure.column]) for image in images]
    return table
