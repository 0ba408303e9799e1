"""One calibrated screen with its keyboard, as a session and the computer's check both need."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from facespace.errors import FacespaceError
from facespace.experiment.lab import calibration
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.keyboard import Keyboard, check_keys
from facespace.experiment.lab.layout import Layout, Needs, lay_out
from facespace.experiment.lab.screens import scaling_problem, screen_size
from facespace.experiment.lab.window import Window
from facespace.progress import report
from facespace.study.sessions import Display
from facespace.study.settings.experiment import ExperimentSettings

BOTH = 2  # measures: the screen's width and the viewing distance


@dataclass(frozen=True)
class Booth:
    window: Window
    keyboard: Keyboard
    geometry: Geometry
    layout: Layout
    record: Display

    @property
    def summary(self) -> str:
        record = self.record
        return (
            f"Screen {record.screen}: {record.resolution_px[0]} x {record.resolution_px[1]} "
            f"pixels, {record.screen_width_cm:g} cm wide, viewed from {record.distance_cm:g} cm "
            f"({record.source}).{'' if record.vsync else ' No vertical sync.'}"
        )

    @property
    def versions(self) -> dict[str, str]:
        libraries = {name: version(name) for name in ("psychtoolbox", "pyglet", "pillow", "numpy")}
        return {"psychopy": sys.modules["psychopy"].__version__} | libraries


@contextmanager
def open_booth(
    settings: ExperimentSettings,
    needs: Needs,
    given: Calibration,
    *,
    background: int,
    screen: int,
    calibrate: bool = False,
    may_ask: bool = True,
    windowed: bool = False,
) -> Iterator[Booth]:
    """Open the window. What is not known of the screen is measured, if `calibrate` or `may_ask`."""
    size = screen_size(screen)
    _check_scaling(screen, is_pilot=windowed)
    keys = [settings.left_key, settings.right_key]
    check_keys(keys)
    known, monitor, sources = _known_of_screen(given.checked(), screen, size, calibrate)
    if known.measures_known < BOTH:
        if not (calibrate or may_ask):
            raise FacespaceError(
                f"The width of screen {screen} ({size[0]} x {size[1]}) and the viewing distance "
                "are not both known, and are never guessed. Give `screen_width_cm` and "
                "`distance_cm`, or `monitor=NAME`, or measure them once with `calibrate=True`."
            )
        sources.append("measured")

    with ExitStack() as stack:
        window = Window(
            screen, background=background, windowed=windowed, monitor=monitor, font=settings.font
        )
        stack.enter_context(closing(window))
        keyboard = Keyboard(window, keys)
        stack.enter_context(closing(keyboard))
        stack.enter_context(keyboard.catching_signals())

        width_cm = known.screen_width_cm or calibration.measure_width(window, keyboard)
        distance_cm = known.distance_cm or calibration.measure_distance(window, keyboard)
        geometry = Geometry(width_cm, distance_cm, window.screen_px)
        layout = lay_out(geometry, settings, needs, window.size_px)
        measured = Calibration(screen_width_cm=width_cm, distance_cm=distance_cm)
        try:
            calibration.remember(screen, size, measured.filled_from(known))
        except OSError as error:  # a locked-down lab computer can still run with the options
            sources.append(f"cannot be saved for next time: {error.strerror}")
        corrects_gamma = monitor is not None and not monitor.gammaIsDefault()
        record = Display(
            screen_width_cm=width_cm,
            distance_cm=distance_cm,
            resolution_px=window.screen_px,
            image_px=layout.image_px,
            extent_px=layout.extent_px,
            extent_deg=round(geometry.to_deg(layout.extent_px), 4),
            refresh_hz=round(1 / window.frames.period_s, 2),
            vsync=window.frames.vsync,
            gamma=float(np.mean(monitor.getGamma())) if corrects_gamma else None,
            screen=screen,
            source=", ".join(sources),
            pixel_ratio=window.pixel_ratio,
            renderer=window.renderer,
        )
        gc.freeze()  # collecting garbage among the libraries' objects would take several frames
        stack.callback(gc.unfreeze)
        yield Booth(window, keyboard, geometry, layout, record)


def _check_scaling(screen: int, *, is_pilot: bool) -> None:
    problem = scaling_problem(screen)
    if problem is None:
        return
    if not is_pilot:
        raise FacespaceError(problem)
    report(f"Note: a pilot can run, but a subject cannot. {problem}")


def _known_of_screen(
    given: Calibration, screen: int, size: tuple[int, int], calibrate: bool
) -> tuple[Calibration, Any, list[str]]:
    """The measures, any PsychoPy monitor, and where the measures came from.

    Options come first, then a monitor, and then memory, which `calibrate` ignores.
    """
    known, monitor = given, None
    sources = ["from the options"] if given.measures_known else []
    if given.measures_known < BOTH and not given.monitor and not calibrate:
        known = given.filled_from(calibration.recall(screen, size))
        if known != given:
            sources.append("remembered")
    if known.monitor:
        monitor, described = calibration.psychopy_monitor(known.monitor, size)
        known = known.filled_from(described)
        sources.append(f"PsychoPy monitor {known.monitor}")
    return known, monitor, sources
