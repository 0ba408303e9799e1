"""A lab's check of its own computer: refresh rate, dropped frames, keyboard and ruler."""

import time
from dataclasses import dataclass
from statistics import median, pstdev

from PIL import Image

from facespace.errors import FacespaceError
from facespace.experiment.design.trial import Place
from facespace.experiment.lab.booth import Booth, open_booth
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.keyboard import Stopped
from facespace.experiment.lab.layout import THREE_SQUARES, room_needed
from facespace.experiment.lab.texts import key_name
from facespace.files.text import PathLike
from facespace.study.folder import Study
from facespace.study.sessions import Display
from facespace.study.settings import Settings

MEASURE_S = 3.0
BATCH_FRAMES = 30  # between looks at the Escape key
DROPPED_AFTER = 1.5  # frames
MAX_DROPPED_SHARE = 0.01
KEY_WAIT_S = 30.0
PLACES: tuple[Place, ...] = ("top", "left", "right")
RULER_CM = 10
RULER_ROOM = 0.6  # of the window, which leaves room for the question


@dataclass(frozen=True)
class Checkup:
    """What `check` measured."""

    summary: str
    display: Display
    frame_intervals_s: list[float]
    keys_ok: bool
    ruler_ok: bool

    @property
    def dropped_frames(self) -> int:
        longest_s = DROPPED_AFTER * median(self.frame_intervals_s)
        return sum(interval > longest_s for interval in self.frame_intervals_s)

    @property
    def problems(self) -> list[str]:
        drops = self.dropped_frames > MAX_DROPPED_SHARE * len(self.frame_intervals_s)
        problems = []
        if not self.display.vsync:
            problems.append(
                "Drawing is not locked to the screen's refresh, so an onset can be off by a frame. "
                "Turn on vertical sync, and turn off variable refresh, in the graphics settings."
            )
        if drops:
            problems.append(
                "Frames are dropped. Close other programs, plug the computer in, and do not mirror "
                "screens."
            )
        if not self.keys_ok:
            problems.append(f"A key did not arrive within {KEY_WAIT_S:g} s. Check the keyboard.")
        elif not self.ruler_ok:
            problems.append(
                "The ruler was not confirmed. Set the screen to its native resolution, then "
                "measure it with: facespace check --calibrate"
            )
        return problems

    def __str__(self) -> str:
        intervals, display = self.frame_intervals_s, self.display
        lines = [
            self.summary,
            f"Graphics:        {display.renderer}",
            f"Refresh rate:    {1 / median(intervals):.1f} Hz "
            f"(SD of a frame {1000 * pstdev(intervals):.2f} ms)",
            f"Dropped frames:  {self.dropped_frames} of {len(intervals)}",
            f"Keyboard:        {'both keys work' if self.keys_ok else 'not confirmed'}",
            f"Ruler:           {'confirmed' if self.ruler_ok else 'not confirmed'}",
            f"Faces:           {display.image_px} px each, {display.extent_deg:.2f} degrees in all",
        ]
        verdict = [f"Problem: {p}" for p in self.problems] or ["This computer is ready."]
        return "\n".join([*lines, "", *verdict])


def check(
    study: PathLike | None = None,
    *,
    screen: int = 1,
    screen_width_cm: float | None = None,
    distance_cm: float | None = None,
    monitor: str | None = None,
    calibrate: bool = False,
) -> Checkup:
    """Check this computer in a full-screen window: refresh rate, frames, keyboard and ruler.

    A screen that is not yet calibrated is measured first. The study is not changed.

    Parameters
    ----------
    study
        A study whose keys and sizes to use. By default, the paper's.
    screen, screen_width_cm, distance_cm, monitor, calibrate
        As for `run`.

    Returns
    -------
    Checkup
        What was measured, and a list of `problems`, which is empty if the computer is ready.

    Examples
    --------
    >>> facespace.check("study", screen_width_cm=53, distance_cm=57).problems
    []
    """
    if study is None:
        settings, background, needs = Settings().experiment, 0, THREE_SQUARES
    else:
        opened = Study.open(study)
        settings, background = opened.settings.experiment, opened.background
        needs = room_needed(opened)
    keys = settings.left_key, settings.right_key
    given = Calibration(screen_width_cm=screen_width_cm, distance_cm=distance_cm, monitor=monitor)
    try:
        with open_booth(
            settings, needs, given, background=background, screen=screen, calibrate=calibrate
        ) as booth:
            intervals = _time_frames(booth)
            keys_ok = all(_key_works(booth, key) for key in keys)
            ruler_ok = keys_ok and _confirm_ruler(booth, no=keys[0])
            return Checkup(booth.summary, booth.record, intervals, keys_ok, ruler_ok)
    except Stopped:
        raise FacespaceError("The check was stopped. Run it again to the end.") from None


def _time_frames(booth: Booth) -> list[float]:
    """Draw what a trial draws, on every frame."""
    window = booth.window
    patch = Image.linear_gradient("L").resize((booth.layout.image_px,) * 2)
    corners = [booth.layout.corner(place, patch.size) for place in PLACES]
    scene = [window.picture(patch, corner) for corner in corners]
    window.show(scene + window.text("Timing the screen...", y=0.9))
    intervals: list[float] = []
    while sum(intervals) < MEASURE_S:
        intervals += window.frames.intervals(BATCH_FRAMES)
        booth.keyboard.pause(time.perf_counter())
    return intervals


def _key_works(booth: Booth, key: str) -> bool:
    shown = booth.window.show(booth.window.text(f"Press the {key_name(key)} key."))
    return booth.keyboard.wait([key], shown, shown + KEY_WAIT_S) is not None


def _confirm_ruler(booth: Booth, no: str) -> bool:
    """Two arms, as a resolution of the wrong shape stretches the picture one way only."""
    window = booth.window
    room_cm = RULER_ROOM * min(window.size_px) / booth.geometry.px_per_cm
    arm_cm = min(RULER_CM, int(room_cm))
    arm_px = round(arm_cm * booth.geometry.px_per_cm)
    question = (
        f"Hold a ruler to the screen.\nIs each line {arm_cm} cm long, to within 1 mm?\n"
        f"Yes: the space bar. No: the {key_name(no)} key."
    )
    scene = window.bar(arm_px, 2) + window.bar(2, arm_px) + window.text(question, y=0.8)
    press = booth.keyboard.wait(["space", no], window.show(scene))
    return press is not None and press.key == "space"
