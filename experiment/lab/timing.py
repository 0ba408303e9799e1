"""Clocks and frames, apart from any window."""

import time
from collections.abc import Callable
from itertools import pairwise
from math import inf
from statistics import mean, median

from facespace.experiment.design.trial import NOMINAL_FRAME_S

POLL_S = 0.001
MEASURED_FRAMES = 12
FASTEST_HZ = 600  # of any monitor
IN_STEP = 0.15  # of a frame
MIN_SHARE_IN_STEP = 0.8  # a busy computer drops a few frames


class SteadyClock:
    """Turns PsychoPy's timestamps into `time.perf_counter` ones.

    On Linux, key presses are stamped by the wall clock, which a time server may step in the
    middle of a trial.
    """

    def __init__(self, wall: Callable[[], float]) -> None:
        self._wall = wall
        self._offset = self._measure_offset()
        self._last_call = time.perf_counter()

    def _measure_offset(self) -> float:
        """The quickest of three readings, as the system may pause us between the two clocks."""
        readings = [(time.perf_counter(), self._wall(), time.perf_counter()) for _ in range(3)]
        before, wall, after = min(readings, key=lambda reading: reading[2] - reading[0])
        return wall - (before + after) / 2

    def steady(self, stamps: list[float]) -> list[float]:
        """Convert stamps made since the last call. A step may lie before or after each."""
        old_offset, self._offset = self._offset, self._measure_offset()
        start, end = self._last_call, time.perf_counter()
        self._last_call = end

        def distance_outside(moment: float) -> float:
            return max(start - moment, moment - end, 0)

        return [
            min(stamp - self._offset, stamp - old_offset, key=distance_outside) for stamp in stamps
        ]


class Frames:
    """Puts each scene on the frame nearest to its deadline, and counts the frames `dropped`.

    `flip` shows what `draw` drew, and returns the time of that. Where it waits for the screen's
    refresh (`vsync`), the scene is drawn again for every frame, which keeps the graphics card
    in step. Elsewhere that would only burn time, so the wait is a sleep.
    """

    def __init__(self, flip: Callable[[], float], draw: Callable[[], None]) -> None:
        self._flip, self._draw, self._last_flip = flip, draw, -inf
        self.vsync = False
        self.dropped = 0
        plain = self.intervals(MEASURED_FRAMES)
        self.period_s = median(plain)
        # A pause inside each frame lengthens it, unless the screen sets the pace.
        paused = self.intervals(MEASURED_FRAMES, pause_s=self.period_s / 2)
        in_step = [abs(interval / self.period_s - 1) < IN_STEP for interval in plain + paused]
        self.vsync = self.period_s > 1 / FASTEST_HZ and mean(in_step) >= MIN_SHARE_IN_STEP

    @property
    def frame_s(self) -> float:
        """The length of a frame. Without vertical sync it cannot be measured, and is 1/60 s."""
        return self.period_s if self.vsync else NOMINAL_FRAME_S

    def intervals(self, count: int, pause_s: float = 0.0) -> list[float]:
        """The times between `count` + 1 flips of the present scene."""
        flips = []
        for _ in range(count + 1):
            time.sleep(pause_s)
            flips.append(self.show(self._draw))
        return [later - earlier for earlier, later in pairwise(flips)]

    def idle(self) -> None:
        """Keep the scene up for a moment: one frame at most."""
        if self.vsync:
            self.show(self._draw)
        else:
            time.sleep(POLL_S)

    def show(self, draw: Callable[[], None], at: float | None = None) -> float:
        """Show a new scene at once, or `at` a time, and return the time of its flip."""
        while self.vsync and at is not None and self._next_frame_is_too_early(at):
            self.idle()
        self._draw = draw
        draw()
        if not self.vsync and at is not None:
            time.sleep(max(0.0, at - self.period_s / 2 - time.perf_counter()))
        due = self._last_flip + self.period_s if self.vsync else at
        self._last_flip = self._flip()
        if due is not None:
            self.dropped += max(0, round((self._last_flip - due) / self.frame_s))
        return self._last_flip

    def _next_frame_is_too_early(self, deadline: float) -> bool:
        next_frame = self._last_flip + self.period_s
        return deadline - next_frame > self.period_s / 2
