"""Where a task's images go on the screen, and whether they fit."""

from dataclasses import dataclass
from io import BytesIO
from math import cos, radians, sin

from PIL import Image

from facespace.errors import FacespaceError
from facespace.experiment.design.trial import Place
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.tasks import fullest_trial
from facespace.study.conditions import FIRST_ROW
from facespace.study.folder import Study
from facespace.study.settings.experiment import ExperimentSettings

GAP = 0.1  # between two images, as a share of an image's width
MIN_IMAGE_PX = 32
# Shares of the window's height that stay free above and below the images, for a line of text, and
# for a row of boxes with its labels.
LINE_ROOM, BOXES_ROOM = 0.09, 0.18


@dataclass(frozen=True)
class Needs:
    """The room that a design's images take. Sizes are in widths of one upright image."""

    columns: int
    rows: int
    cell: tuple[float, float] = (1, 1)  # holds any image, at any rotation that it is shown in
    adaptor: tuple[float, float] = (0, 0)
    text_room: float = 0
    tallest: str = ""  # the image to name if they do not fit


THREE_SQUARES = Needs(columns=2, rows=2)


def room_needed(study: Study) -> Needs:
    design, settings = study.design, study.settings.experiment
    aspects = _aspects(study)
    cell, adaptor, tallest = (0.0, 0.0), (0.0, 0.0), ""
    for row, condition in enumerate([*design.conditions, *design.practice], FIRST_ROW):
        for column, file in condition.images.items():
            if column == "adaptor":
                scale = settings.adaptor_scale
                adaptor = (scale, max(adaptor[1], scale * aspects[file]))
                continue
            width, height = _turned(aspects[file], condition.rotation_deg + settings.rotation_deg)
            if height > cell[1] and study.has_own_design:
                tallest = f"{file}, in row {row} of {study.conditions_file}"
            cell = (max(cell[0], width), max(cell[1], height))

    trial = fullest_trial(design, settings)
    places = {picture.place for picture in trial.stimulus.pictures}
    has_text = settings.question_text or any(option.label for option in trial.options)
    text_room = LINE_ROOM if has_text else 0
    return Needs(
        columns=2 if "left" in places else 1,
        rows=2 if "top" in places else 1,
        cell=cell,
        adaptor=adaptor,
        text_room=BOXES_ROOM if trial.clickable else text_room,
        tallest=tallest,
    )


def _aspects(study: Study) -> dict[str, float]:
    """Each image's height over its width. A set that lists no sizes has one size throughout."""
    rows = study.stimulus_set.rows
    if "width" in rows[0]:
        return {row["file"]: int(row["height"]) / int(row["width"]) for row in rows}
    first = Image.open(BytesIO(study.stimulus_set.content(rows[0]["file"])))
    return dict.fromkeys(study.stimulus_set.checksums, first.height / first.width)


def _turned(aspect: float, rotation_deg: float) -> tuple[float, float]:
    """The width and height of the box around an image of width 1, once it is turned."""
    along, across = abs(cos(radians(rotation_deg))), abs(sin(radians(rotation_deg)))
    return along + across * aspect, across + along * aspect


def even(size_px: float) -> int:
    """PsychoPy corrupts images of odd size."""
    return 2 * max(1, round(size_px / 2))


@dataclass(frozen=True)
class Layout:
    """An array of one, two or three cells, in the middle of the window."""

    window_px: tuple[int, int]
    image_px: int  # the width of one upright image
    cell_px: tuple[int, int]
    gap_px: int
    columns: int
    rows: int

    @property
    def extent_px(self) -> int:
        """The width of the whole array."""
        return self.columns * (self.cell_px[0] + self.gap_px) - self.gap_px

    @property
    def height_px(self) -> int:
        return self.rows * (self.cell_px[1] + self.gap_px) - self.gap_px

    @property
    def top_px(self) -> int:
        return (self.window_px[1] - self.height_px) // 2

    def corner(self, place: Place, size_px: tuple[int, int]) -> tuple[int, int]:
        """The top left corner of a picture of this size."""
        if place == "centre":
            return (self.window_px[0] - size_px[0]) // 2, (self.window_px[1] - size_px[1]) // 2
        left = (self.window_px[0] - self.extent_px) // 2
        to_right = self.extent_px - self.cell_px[0]
        lower = self.top_px + self.height_px - self.cell_px[1]
        x, y = {
            "top": (left + to_right // 2, self.top_px),
            "left": (left, lower),
            "right": (left + to_right, lower),
        }[place]
        return x + (self.cell_px[0] - size_px[0]) // 2, y + (self.cell_px[1] - size_px[1]) // 2


def lay_out(
    geometry: Geometry, settings: ExperimentSettings, needs: Needs, window_px: tuple[int, int]
) -> Layout:
    """Size the images in degrees. `extent_deg` holds to the nearest pixel, by way of the gap."""
    if settings.image_deg is None:
        setting, degrees = "experiment.extent_deg", settings.extent_deg
        size_px = round(geometry.to_px(degrees))
        image_px = even(size_px / (2 + GAP))
        gap_px = size_px - 2 * image_px
    else:
        setting, degrees = "experiment.image_deg", settings.image_deg
        size_px = image_px = even(geometry.to_px(degrees))
        gap_px = round(GAP * image_px)
    cell_px = (even(image_px * needs.cell[0]), even(image_px * needs.cell[1]))
    layout = Layout(window_px, image_px, cell_px, gap_px, needs.columns, needs.rows)

    situation = (
        f"At {geometry.distance_cm:g} cm from a screen {geometry.screen_width_cm:g} cm wide, "
        f"{degrees:g} degrees are {size_px} pixels"
    )
    width = max(layout.extent_px, round(image_px * needs.adaptor[0]))
    with_texts = layout.height_px / (1 - 2 * needs.text_room)
    height = round(max(with_texts, image_px * needs.adaptor[1]))
    share_that_fits = min(window_px[0] / width, window_px[1] / height)
    if share_that_fits < 1:
        tallest = f" The tallest image is {needs.tallest}." if needs.tallest else ""
        raise FacespaceError(
            f"{situation}. A trial then takes {width} x {height}, which does not fit in "
            f"{window_px[0]} x {window_px[1]}.{tallest} Check both figures. Then seat the subject "
            f"at {int(geometry.distance_cm * share_that_fits)} cm or nearer, use a larger screen, "
            f"or lower `{setting}` in study.toml."
        )
    if image_px < MIN_IMAGE_PX:
        raise FacespaceError(
            f"{situation}: too few to show a face. Check both figures, then seat the subject "
            "farther away, or use a finer screen."
        )
    return layout
