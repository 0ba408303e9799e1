"""Frames and key times, on a made-up clock and screen."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace.experiment.lab import timing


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
    clock = Time()
    wall_ahead_s = 5000.0
    monkeypatch.setattr(timing, "time", clock)
    steady = timing.SteadyClock(lambda: clock.now + wall_ahead_s).steady
    before_step = 100.004 + wall_ahead_s
    wall_ahead_s += step_s
    clock.sleep(0.016)
    assert steady([before_step, 100.012 + wall_ahead_s]) == pytest.approx([100.004, 100.012])
    clock.sleep(1)
    assert steady([101.0 + wall_ahead_s]) == pytest.approx([101.0])
