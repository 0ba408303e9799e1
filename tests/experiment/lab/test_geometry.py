import math
from itertools import count

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.experiment.lab import calibration, texts, timing
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.layout import THREE_SQUARES, lay_out
from facespace.study.folder import Study
from facespace.study.settings.experiment import ExperimentSettings

from ..outsider import configure

PAPER = ExperimentSettings()


@given(st.floats(25, 70), st.floats(40, 100), st.integers(1024, 3840), st.integers(700, 2160))
def test_the_images_span_twelve_degrees_to_half_a_pixel(width_cm, distance_cm, width, height):
    exact = 2 * distance_cm * math.tan(math.pi / 30) * width / width_cm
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


@pytest.mark.parametrize("value", [530, 0.57, -50, math.nan, math.inf])
@pytest.mark.parametrize("name", ["screen_width_cm", "distance_cm"])
def test_millimetres_and_metres_are_refused(name, value):
    with pytest.raises(FacespaceError, match="in centimetres"):
        Calibration(**{name: value}).checked()


def test_a_calibration_is_remembered_for_one_screen_and_resolution(tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "user_config_path", lambda *_, **__: tmp_path)
    measured = Calibration(screen_width_cm=53, distance_cm=57)
    calibration.remember(1, (1920, 1080), measured)
    assert calibration.recall(1, (1920, 1080)) == measured
    assert calibration.recall(2, (1920, 1080)) == calibration.recall(1, (800, 600)) == Calibration()
    next(tmp_path.iterdir()).write_text("{")
    with pytest.raises(FacespaceError, match="--calibrate"):
        calibration.recall(1, (1920, 1080))


class Time:
    """A clock that moves only when told to."""

    now = 100.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@given(st.sampled_from([60, 75, 144, 240]), st.booleans(), st.floats(0.05, 2))
def test_a_scene_comes_on_the_frame_nearest_to_its_deadline(hz, vsync, wait_s):
    clock, ticks = Time(), (100 + frame / hz for frame in count())

    def flip():
        clock.now = next(t for t in ticks if t > clock.now) if vsync else clock.now + 1 / hz
        return clock.now

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timing, "time", clock)
        frames = timing.Frames(flip, lambda: clock.sleep(0.0001))
        start = frames.show(lambda: None)
        onset = frames.show(lambda: clock.sleep(0.001), at=start + wait_s)
    assert frames.vsync == vsync
    assert frames.period_s == pytest.approx(1 / hz, rel=0.03)
    assert abs(onset - start - wait_s) <= 0.501 / hz


@pytest.mark.parametrize("hz", [60, 144])
def test_an_exposure_lasts_whole_frames_and_missed_ones_are_counted(monkeypatch, hz):
    clock, ticks = Time(), (100 + frame / hz for frame in count())

    def flip():
        clock.now = next(tick for tick in ticks if tick > clock.now)
        return clock.now

    monkeypatch.setattr(timing, "time", clock)
    frames = timing.Frames(flip, lambda: None)
    for length in (1, 2, 7):
        onset = frames.show(lambda: None)
        offset = frames.show(lambda: None, at=onset + length * frames.frame_s)
        assert (offset - onset) * hz == pytest.approx(length)
    assert frames.dropped == 0
    frames.show(lambda: clock.sleep(2.5 / hz))
    assert frames.dropped == 2


@pytest.mark.parametrize("step_s", [-3600, -0.2, 0.2, 3600])
def test_a_step_of_the_wall_clock_does_not_move_a_key_press(monkeypatch, step_s):
    clock, offset = Time(), [5000.0]
    monkeypatch.setattr(timing, "time", clock)
    steady = timing.SteadyClock(lambda: clock.now + offset[0]).steady
    before_step = 100.004 + offset[0]
    offset[0] += step_s
    clock.sleep(0.016)
    assert steady([before_step, 100.012 + offset[0]]) == pytest.approx([100.004, 100.012])
    clock.sleep(1)
    assert steady([101.0 + offset[0]]) == pytest.approx([101.0])


def test_texts_fill_in_keys_and_counts_and_keep_other_braces(study):
    configure(study, instructions="{left}/{right} {done}/{total} {0} {x.y}", right_key="J")
    assert texts.Texts(Study(study)).text("instructions", 3, 9) == "left arrow/J 3/9 {0} {x.y}"
    configure(study, end_text="thanks.png")
    with pytest.raises(FacespaceError, match=r"end_text` in study.toml names .*thanks\.png"):
        texts.Texts(Study(study))


def test_scripts_without_spaces_are_wrapped_and_direction_is_found():
    assert texts.broken_into_lines("顔" * 40, 64) == ["顔" * 32, "顔" * 8]
    assert [*map(texts.language_style, ["Grüße", "שלום", "مرحبا"])] == ["LTR", "RTL", "Arabic"]
