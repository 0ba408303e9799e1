import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.layout import THREE_SQUARES, lay_out, room_needed
from facespace.study.folder import Study
from facespace.study.settings.experiment import ExperimentSettings

from ..colours import write_images, write_table

PAPER = ExperimentSettings()


@given(st.floats(25, 70), st.floats(40, 100), st.integers(1024, 3840), st.integers(700, 2160))
def test_the_images_span_twelve_degrees_to_half_a_pixel(width_cm, distance_cm, width, height):
    exact = 2 * distance_cm * math.tan(math.radians(6)) * width / width_cm
    assume(exact < min(width, height))
    layout = lay_out(
        Geometry(width_cm, distance_cm, (width, height)), PAPER, THREE_SQUARES, (width, height)
    )
    size = layout.image_px
    corners = [layout.corner(place, (size, size)) for place in ("top", "left", "right")]
    (top_x, top_y), (left, low), (right, _) = corners
    assert size % 2 == 0 and abs(right + size - left - exact) <= 0.5
    assert abs(right - left - 1.1 * size) <= 2.1 and low - top_y == right - left
    assert abs(top_x + size / 2 - width / 2) <= 1 and abs(left + right + size - width) <= 1


def test_a_display_that_does_not_fit_names_a_distance_that_does():
    with pytest.raises(FacespaceError, match=r"12 degrees .* does not fit .* 107 cm or nearer"):
        lay_out(Geometry(30, 108, (800, 600)), PAPER, THREE_SQUARES, (800, 600))
    assert lay_out(Geometry(30, 107, (800, 600)), PAPER, THREE_SQUARES, (800, 600)).extent_px == 600
    with pytest.raises(FacespaceError, match="too few"):
        lay_out(Geometry(300, 20, (800, 600)), PAPER, THREE_SQUARES, (800, 600))


def test_an_image_too_tall_for_the_screen_is_named_before_the_first_screen(tmp_path):
    write_images(tmp_path, [0])
    Image.new("RGB", (50, 400)).save(tmp_path / "tall.png")
    table = write_table(tmp_path, [{"image": "0.png"}, {"image": "tall.png"}])
    study = Study(facespace.new(tmp_path / "study", "rate", conditions=table).folder)
    geometry = Geometry(53, 57, (1920, 1080))
    with pytest.raises(FacespaceError, match=r"does not fit.*tall\.png, in row 3.*image_deg"):
        lay_out(geometry, study.settings.experiment, room_needed(study), (1920, 1080))
