"""Degrees, centimetres and pixels. Pixels are the screen's own, counted from the top left."""

from dataclasses import dataclass
from math import atan, degrees, radians, tan

from facespace.errors import FacespaceError

# Wide enough for any booth, and narrow enough to catch most millimetres and metres.
LIMITS_CM = {
    "screen_width_cm": ("screen width", 10, 300),
    "distance_cm": ("viewing distance", 15, 500),
}


def plausible_cm(setting: str, value: float) -> float:
    name, low, high = LIMITS_CM[setting]
    if not low <= value <= high:
        raise FacespaceError(
            f"A {name} of {value:g} cm cannot be right. "
            f"Give `{setting}` in centimetres, {low} to {high}."
        )
    return value


@dataclass(frozen=True)
class Geometry:
    """`screen_width_cm` is the width of the lit picture, which is `screen_px` wide and high."""

    screen_width_cm: float
    distance_cm: float
    screen_px: tuple[int, int]

    @property
    def px_per_cm(self) -> float:
        return self.screen_px[0] / self.screen_width_cm

    def to_px(self, angle_deg: float) -> float:
        """The size of something centred on the line of sight."""
        return 2 * self.distance_cm * tan(radians(angle_deg) / 2) * self.px_per_cm

    def to_deg(self, size_px: float) -> float:
        return 2 * degrees(atan(size_px / self.px_per_cm / 2 / self.distance_cm))
