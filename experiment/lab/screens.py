"""The computer's screens, and why a window may not open. PsychoPy is first imported here."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.lab import mac

PER_MONITOR_DPI = 2  # Windows then reports true pixels, and does not scale the window


@contextmanager
def explained() -> Iterator[None]:
    """Word a failure to open a window. The libraries raise many kinds, some during an import."""
    try:
        yield
    except FacespaceError:
        raise
    except Exception as error:
        raise FacespaceError(_cause_and_remedy(error)) from None


def _cause_and_remedy(error: Exception) -> str:
    if "NoSuchDisplay" in type(error).__name__:
        return (
            f"There is no display to open a window on ({error}). Run this command at the "
            "lab computer's own desktop, not over SSH. facespace simulate needs no display."
        )
    if "gamma" in str(error).lower():
        return (
            "The system refuses the gamma correction of this PsychoPy `monitor`. Turn off HDR and "
            "night light, and do not use a remote desktop. To run without the correction, name no "
            "monitor, and measure the screen with `calibrate=True`."
        )
    if sys.platform == "linux":
        remedy = "sudo apt install libgl1 libglu1-mesa libgl1-mesa-dri libfontconfig1"
    else:
        remedy = "install the graphics card maker's driver, and do not use a remote desktop"
    return (
        f"Cannot open an OpenGL window ({type(error).__name__}: {error}). To get OpenGL: {remedy}."
    )


@cache
def _load_psychopy() -> None:
    from psychopy import logging, prefs

    logging.console.setLevel(logging.CRITICAL)
    prefs.hardware["highDPI"] = PER_MONITOR_DPI  # read once, as `visual` is imported
    import pyglet

    if sys.platform == "linux":  # its hidden window would tie OpenGL to the first X screen
        pyglet.options["shadow_window"] = False
    from psychopy import visual  # noqa: F401

    if mac.is_mac():
        mac.mend_libraries()


def _all_screens() -> list[Any]:
    import pyglet

    display = pyglet.canvas.get_display()
    if sys.platform == "linux":  # PsychoPy counts separate X screens, where there are several
        from pyglet.libs.x11.xlib import XScreenCount

        count = XScreenCount(display._display)
        if count > 1:
            return [pyglet.canvas.Display(x_screen=i).get_screens()[0] for i in range(count)]
    return list(display.get_screens())


def _numbered(screen: int) -> Any:
    if mac.is_mac():
        mac.refuse_old_macos()
    with explained():
        _load_psychopy()
        screens = _all_screens()
    if not 1 <= screen <= len(screens):  # PsychoPy would silently take the first
        choices = [f"{i} ({each.width} x {each.height})" for i, each in enumerate(screens, 1)]
        raise FacespaceError(
            f"There is no screen {screen}. As `screen`, choose from: {', '.join(choices)}."
        )
    return screens[screen - 1]


def screen_size(screen: int) -> tuple[int, int]:
    """The resolution that the system reports for a screen, numbered from 1."""
    chosen = _numbered(screen)
    return chosen.width, chosen.height


def scaling_problem(screen: int) -> str | None:
    """Why the screen cannot show an image pixel for pixel, where the system lets us know."""
    return mac.scaling_problem(_numbered(screen)._cg_display_id) if mac.is_mac() else None


@contextmanager
def closing_windows_on_failure() -> Iterator[None]:
    """PsychoPy leaves a half-made window open, black and over the message."""
    import pyglet

    open_before = set(pyglet.app.windows)
    try:
        yield
    except BaseException:
        for window in set(pyglet.app.windows) - open_before:
            window.close()
        raise
