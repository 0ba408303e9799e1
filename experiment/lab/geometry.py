"""Degrees, centimetres and pixels. Pixels are the screen's own, counted from the top left."""

from dataclasses import dataclass
from math import atan, degrees, radians, tan

from facespace.errors import FacespaceError

GAP = 0.1  # of an image
MIN_IMAGE_PX = 32
# Wide enough for any booth, and narrow enough to catch most millimetres and metres.
LIMITS_CM = {"screen width": (10, 300), "viewing distance": (15, 500)}


def plausible_cm(name: str, value: float) -> float:
    low, high = LIMITS_CM[name]
    if not low <= value <= high:
        raise FacespaceError(
            f"A {name} of {value:g} cm cannot be right. Give it in centimetres, {low} to {high}."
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


@dataclass(frozen=True)
class Layout:
    """The three images: squares of `image_px`, with the top left corner of each."""

    image_px: int
    extent_px: int
    corners: dict[str, tuple[int, int]]  # target, left, right


def lay_out(geometry: Geometry, extent_deg: float, window_px: tuple[int, int]) -> Layout:
    """Centre the images in the window, `extent_deg` wide to the nearest pixel.

    PsychoPy corrupts images of odd size, so the size is even and the gap takes up the rest.
    """
    extent = round(geometry.to_px(extent_deg))
    image = 2 * round(extent / (2 + GAP) / 2)
    setup = (
        f"At {geometry.distance_cm:g} cm from a screen {geometry.screen_width_cm:g} cm wide, "
        f"{extent_deg:g} degrees are {extent} pixels"
    )
    if extent > min(window_px):
        farthest_cm = int(geometry.distance_cm * min(window_px) / geometry.to_px(extent_deg))
        raise FacespaceError(
            f"{setup}, which does not fit in {window_px[0]} x {window_px[1]}. Check both figures, "
            f"then seat the subject at {farthest_cm} cm or nearer, or use a larger screen."
        )
    if image < MIN_IMAGE_PX:
        raise FacespaceError(
            f"{setup}: too few to show a face. Check both figures, then seat the subject "
            "farther away, or use a finer screen."
        )
    x, y = ((side - extent) // 2 for side in window_px)
    step = extent - image
    corners = {"target": (x + step // 2, y), "left": (x, y + step), "right": (x + step, y + step)}
    return Layout(image, extent, corners)
