"""The screen's width and the viewing distance: given, measured or remembered, never guessed."""

import platform
import time
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import ValidationError

from facespace.errors import FacespaceError
from facespace.experiment.lab.geometry import plausible_cm
from facespace.experiment.lab.keyboard import Keyboard
from facespace.experiment.lab.window import Window
from facespace.experiment.sessions.log_rows import session_stem
from facespace.files.text import write_atomic
from facespace.study.sessions import Record

RULER_SHARE = 0.5  # of the window's width, which a 30 cm ruler covers on most screens
RULER_STROKE_PX = 6
TYPING_POLL_S = 0.02
TEST_MONITOR_CM = 30  # the width that PsychoPy makes up


class Calibration(Record):
    """`monitor` is a PsychoPy monitor's name, kept so that its gamma is applied next time too."""

    screen_width_cm: float | None = None
    distance_cm: float | None = None
    monitor: str | None = None

    def filled_from(self, other: "Calibration") -> "Calibration":
        """These values, and `other`'s for those that are missing."""
        return other.model_copy(update=self.model_dump(exclude_none=True))

    @property
    def measures_known(self) -> int:
        return sum(value is not None for value in (self.screen_width_cm, self.distance_cm))

    def checked(self) -> "Calibration":
        for setting in ("screen_width_cm", "distance_cm"):
            value = getattr(self, setting)
            if value is not None:
                plausible_cm(setting, value)
        return self


def _path(screen: int, size: tuple[int, int]) -> Path:
    """The computer's name is part of it, as a lab's computers may share one home folder."""
    computer = platform.node().split(".")[0]
    name = session_stem(computer, f"screen{screen}_{size[0]}x{size[1]}")
    return user_config_path("facespace", appauthor=False) / f"{name}.json"


def recall(screen: int, size: tuple[int, int]) -> Calibration:
    path = _path(screen, size)
    try:
        return Calibration.model_validate_json(path.read_bytes()).checked()
    except FileNotFoundError:
        return Calibration()
    except (ValidationError, FacespaceError):
        raise FacespaceError(
            f"{path} is not a valid calibration. Measure the screen again with `calibrate=True`, "
            "as in: facespace check --calibrate"
        ) from None


def last_remembered(screen: int) -> Calibration:
    """What this screen was last used with, at any resolution. It needs no display."""
    pattern = _path(screen, (0, 0))
    beginning = pattern.name.removesuffix("0x0.json")
    files = list(pattern.parent.glob(f"{beginning}*.json"))
    if not files:
        return Calibration()
    latest = max(files, key=lambda file: file.stat().st_mtime)
    try:
        return Calibration.model_validate_json(latest.read_bytes())
    except ValidationError:  # a session on that screen will say so
        return Calibration()


def remember(screen: int, size: tuple[int, int], calibration: Calibration) -> None:
    path = _path(screen, size)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, calibration.model_dump_json(indent=2))


def psychopy_monitor(name: str, size: tuple[int, int]) -> tuple[Any, Calibration]:
    """A monitor from PsychoPy's Monitor Center, if it describes a screen of this `size`."""
    from psychopy import monitors

    names = monitors.getAllMonitors()
    remedy = "Correct it in PsychoPy's Monitor Center, or give `screen_width_cm` and `distance_cm`."
    if name not in names:  # PsychoPy would make an empty one
        listed = ", ".join(sorted(set(names) - {"testMonitor"})) or "none"
        raise FacespaceError(f"PsychoPy has no monitor {name!r} (it has: {listed}). {remedy}")
    monitor = monitors.Monitor(name)
    width_cm, distance_cm = monitor.getWidth(), monitor.getDistance()
    if name == "testMonitor" and width_cm == TEST_MONITOR_CM:
        raise FacespaceError(f"PsychoPy's testMonitor holds made-up values. {remedy}")
    pixels = tuple(monitor.getSizePix() or size)
    if pixels not in (size, (2 * size[0], 2 * size[1])):  # Retina screens go by either
        raise FacespaceError(
            f"The PsychoPy monitor {name!r} is {pixels[0]} x {pixels[1]} pixels, but this screen "
            f"is {size[0]} x {size[1]}. {remedy}"
        )
    found = Calibration(screen_width_cm=width_cm, distance_cm=distance_cm, monitor=name)
    return monitor, found.checked()


def measure_width(window: Window, keyboard: Keyboard) -> float:
    """Have a line on the screen measured, and work out the whole screen's width from it."""
    line_px = round(window.size_px[0] * RULER_SHARE)
    question = "Measure this line with a ruler, from end to end.\nHow long is it in centimetres?"
    factor = window.screen_px[0] / line_px
    line = window.bar(line_px, RULER_STROKE_PX)
    return _ask(window, keyboard, question, "screen_width_cm", line, factor)


def measure_distance(window: Window, keyboard: Keyboard) -> float:
    question = "How far are the subject's eyes from the centre of the screen, in centimetres?"
    return _ask(window, keyboard, question, "distance_cm", [], 1.0)


def _ask(
    window: Window, keyboard: Keyboard, question: str, name: str, scene: list[Any], factor: float
) -> float:
    """A number typed in the window, as a full screen hides the terminal."""
    scene = scene + window.text(f"{question}\n\nType the number, then press Enter.", y=0.4)
    keyboard.typed, shown, complaint = "", None, ""
    while True:
        if "\n" in keyboard.typed:
            answer, keyboard.typed = keyboard.typed.split("\n", 1)
            shown = None
            try:
                return plausible_cm(name, round(float(answer.replace(",", ".")) * factor, 2))
            except ValueError:
                complaint = "Type only the number, such as 26.5."
            except FacespaceError as error:
                complaint = str(error).replace(f"`{name}`", "it")
        if keyboard.typed != shown:
            shown = keyboard.typed
            window.show(scene + window.text(f"{shown}_ cm\n\n{complaint}", y=-0.3))
        keyboard.pause(time.perf_counter() + TYPING_POLL_S)
