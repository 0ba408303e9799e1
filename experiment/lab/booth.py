"""One calibrated screen with its keyboard, as a session and the computer's check both need."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np

from facespace.errors import FacespaceError
from facespace.experiment.lab import calibration
from facespace.experiment.lab.calibration import Calibration
from facespace.experiment.lab.geometry import Geometry, Layout, lay_out
from facespace.experiment.lab.keyboard import Keyboard
from facespace.experiment.lab.window import Window, screen_size
from facespace.study.sessions import Display
from facespace.study.settings import Settings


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
        names = ("psychtoolbox", "pyglet", "pillow", "numpy")
        return {"psychopy": sys.modules["psychopy"].__version__} | {n: version(n) for n in names}


@contextmanager
def open_booth(
    settings: Settings,
    given: Calibration,
    *,
    screen: int,
    calibrate: bool = False,
    may_ask: bool = True,
    windowed: bool = False,
) -> Iterator[Booth]:
    """Options come first, then a PsychoPy monitor, then memory, and last the on-screen ruler.

    `calibrate` ignores what is remembered. The ruler is shown only then or if `may_ask`.
    """
    task, known = settings.experiment, given.checked()
    size = screen_size(screen)
    sources = ["from the options"] if _measures(known) else []
    if _measures(known) < 2 and not known.monitor and not calibrate:
        known = known.over(calibration.recall(screen, size))
        sources += ["remembered"] if known != given else []
    monitor = None
    if known.monitor:
        monitor, described = calibration.psychopy_monitor(known.monitor, size)
        known = known.over(described)
        sources.append(f"PsychoPy monitor {known.monitor}")
    if _measures(known) < 2:
        if not (calibrate or may_ask):
            raise FacespaceError(
                f"The width of screen {screen} ({size[0]} x {size[1]}) and the viewing distance "
                "are not both known, and are never guessed. Give --screen-width-cm and "
                "--distance-cm, or --monitor NAME, or measure them once with --calibrate."
            )
        sources.append("measured")

    with ExitStack() as stack:
        background = settings.stimuli.background
        window = Window(
            screen, background=background, windowed=windowed, monitor=monitor, font=task.font
        )
        stack.enter_context(closing(window))
        keyboard = stack.enter_context(closing(Keyboard(window, [task.left_key, task.right_key])))
        stack.enter_context(keyboard.catching_signals())

        width_cm = known.screen_width_cm or calibration.measure_width(window, keyboard)
        distance_cm = known.distance_cm or calibration.measure_distance(window, keyboard)
        geometry = Geometry(width_cm, distance_cm, window.screen_px)
        layout = lay_out(geometry, task.extent_deg, window.size_px)
        measured = Calibration(screen_width_cm=width_cm, distance_cm=distance_cm)
        try:
            calibration.remember(screen, size, measured.over(known))
        except OSError as error:  # a locked-down lab computer can still run with the options
            sources.append(f"cannot be saved for next time: {error.strerror}")
        is_corrected = monitor is not None and not monitor.gammaIsDefault()
        record = Display(
            screen_width_cm=width_cm,
            distance_cm=distance_cm,
            resolution_px=window.screen_px,
            image_px=layout.image_px,
            extent_px=layout.extent_px,
            extent_deg=round(geometry.to_deg(layout.extent_px), 4),
            refresh_hz=round(1 / window.frames.period_s, 2),
            vsync=window.frames.vsync,
            gamma=float(np.mean(monitor.getGamma())) if monitor and is_corrected else None,
            screen=screen,
            source=", ".join(sources),
            pixel_ratio=window.pixel_ratio,
            renderer=window.renderer,
        )
        gc.freeze()  # collecting garbage among the libraries' objects would take several frames
        stack.callback(gc.unfreeze)
        yield Booth(window, keyboard, geometry, layout, record)


def _measures(known: Calibration) -> int:
    return (known.screen_width_cm is not None) + (known.distance_cm is not None)
