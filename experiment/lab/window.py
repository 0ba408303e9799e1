"""The PsychoPy window. PsychoPy is imported only once a screen is wanted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

from PIL import Image, ImageOps

from facespace.errors import FacespaceError
from facespace.experiment.lab.texts import broken_into_lines, font_for, language_style
from facespace.experiment.lab.timing import Frames, SteadyClock

Scene = list[Any]  # PsychoPy stimuli

PILOT_SHARE = 0.9  # of the screen's width and height
PER_MONITOR_DPI = 2  # Windows then reports true pixels, and does not scale the window
COLUMNS, LINES = 64, 30  # the size of the window in letters


@contextmanager
def _explained() -> Iterator[None]:
    """pyglet raises many kinds of error for these two causes, some of them during an import."""
    try:
        yield
    except Exception as error:
        if "NoSuchDisplay" in type(error).__name__:
            raise FacespaceError(
                f"There is no display to open a window on ({error}). Run this command at the "
                "lab computer's own desktop, not over SSH. `facespace simulate` needs no display."
            ) from None
        remedy = (
            "sudo apt install libgl1 libglu1-mesa libgl1-mesa-dri libfontconfig1"
            if sys.platform == "linux"
            else "install the graphics card maker's driver, and do not use a remote desktop"
        )
        raise FacespaceError(
            f"Cannot open an OpenGL window ({type(error).__name__}: {error}). To get OpenGL: "
            f"{remedy}."
        ) from None


def screen_size(screen: int) -> tuple[int, int]:
    """The resolution that the system reports for a screen, numbered from 1."""
    with _explained():
        from psychopy import logging, prefs

        logging.console.setLevel(logging.CRITICAL)
        prefs.hardware["highDPI"] = PER_MONITOR_DPI  # read once, as `visual` is imported
        import pyglet

        if sys.platform == "linux":  # its hidden window would tie OpenGL to the first X screen
            pyglet.options["shadow_window"] = False
        from psychopy import visual  # noqa: F401

        display = pyglet.canvas.get_display()
        screens = display.get_screens()
        if sys.platform == "linux":  # PsychoPy counts separate X screens, where there are several
            from pyglet.libs.x11.xlib import XScreenCount

            if (count := XScreenCount(display._display)) > 1:
                screens = [pyglet.canvas.Display(x_screen=i).get_screens()[0] for i in range(count)]
    sizes = [(s.width, s.height) for s in screens]
    if not 1 <= screen <= len(sizes):  # PsychoPy would silently take the first
        choices = ", ".join(f"{i} ({w} x {h})" for i, (w, h) in enumerate(sizes, 1))
        raise FacespaceError(f"There is no screen {screen}. With --screen, choose from: {choices}.")
    return sizes[screen - 1]


class Window:
    """Draws in the screen's own pixels, from the top left corner.

    PsychoPy's `pix` units are two pixels each on a Retina screen. Its `norm` units are shares
    of the window everywhere, so all sizes go through those.
    """

    def __init__(
        self,
        screen: int,
        *,
        background: int = 0,
        windowed: bool = False,
        monitor: Any = None,
        font: str | None = None,
    ) -> None:
        reported = screen_size(screen)
        from psychopy import logging, visual

        self._visual, self._font = visual, font
        self._ink = "white" if background < 128 else "black"
        with _explained():
            self._win = visual.Window(
                [2 * round(side * PILOT_SHARE / 2) for side in reported] if windowed else reported,
                fullscr=not windowed,
                allowGUI=windowed,
                screen=screen - 1,
                monitor=monitor,
                color=[background] * 3,
                colorSpace="rgb255",
                units="norm",
                title="facespace",
                winType="pyglet",
                useFBO=False,  # blank under software rendering
                checkTiming=False,
                autoLog=False,
            )
        self._win.mouseVisible = windowed
        self.handle = self._win.winHandle
        self.size_px = (int(self._win.frameBufferSize[0]), int(self._win.frameBufferSize[1]))
        self.pixel_ratio = self.size_px[0] / float(self._win.clientSize[0])
        width, height = (round(side * self.pixel_ratio) for side in reported)
        self.screen_px = (width, height) if windowed else self.size_px
        self.renderer = self.handle.context.get_info().get_renderer()
        self._clock = SteadyClock(logging.defaultClock.getTime)
        self.frames = Frames(self._flip, lambda: self.draw([]))

    def close(self) -> None:
        self._win.close()

    def _flip(self) -> float:
        """Clearing is left to the next drawing, as it would delay the flip's timestamp."""
        return self._clock.steady([self._win.flip(clearBuffer=False)])[0]

    def show(self, scene: Scene, at: float = -inf) -> float:
        """Show a scene at once, or `at` a time, and return the time of its flip."""
        return self.frames.show(lambda: self.draw(scene), at)

    def draw(self, scene: Scene) -> None:
        """Draw out of sight. Doing so ahead of time gets a scene's slow first drawing done."""
        self._win.clearBuffer()
        for stimulus in scene:
            stimulus.draw()
        self._win.backend.GL.glFinish()  # so that the flip has nothing left to do

    def picture(self, image: Image.Image, corner: tuple[int, int], reuse: Any = None) -> Any:
        """An 8-bit image of even size, pixel for pixel. `reuse` is an earlier such picture."""
        (x, y), (width, height) = corner, self.size_px
        stimulus = reuse or self._visual.ImageStim(self._win, interpolate=False)
        stimulus.image = image
        stimulus.size = (2 * image.width / width, 2 * image.height / height)
        stimulus.pos = ((2 * x + image.width) / width - 1, 1 - (2 * y + image.height) / height)
        return stimulus

    def page(self, image: Image.Image) -> Scene:
        """A user's picture in place of a text, as large as fits."""
        fitted = ImageOps.contain(image, self.size_px, Image.Resampling.LANCZOS)
        even = fitted.crop((0, 0, fitted.width // 2 * 2, fitted.height // 2 * 2))
        corner = ((self.size_px[0] - even.width) // 2, (self.size_px[1] - even.height) // 2)
        return [self.picture(even, corner)]

    def bar(self, width_px: int, height_px: int) -> Scene:
        """A filled rectangle in the centre, on whole pixels."""
        width, height = self.size_px
        left, top = (width - width_px) // 2, (height - height_px) // 2
        return [
            self._visual.Rect(
                self._win,
                size=(2 * width_px / width, 2 * height_px / height),
                pos=((2 * left + width_px) / width - 1, 1 - (2 * top + height_px) / height),
                fillColor=self._ink,
                lineColor=None,
                interpolate=False,
            )
        ]

    def cross(self, size_px: int) -> Scene:
        stroke = 2 * max(1, round(size_px / 24))
        size = 2 * round(size_px / 2)
        return self.bar(size, stroke) + self.bar(stroke, size)

    def text(self, text: str, *, y: float = 0.0, scale: float = 1.0) -> Scene:
        """Centred text, shrunk if it is long. `y` runs from -1 at the bottom to 1 at the top."""
        lines = broken_into_lines(text, round(COLUMNS / scale))
        width, height = self.size_px
        letter_px = min(height / max(LINES, 1.5 * len(lines)), 1.5 * width / COLUMNS) * scale
        return [
            self._visual.TextStim(
                self._win,
                "\n".join(lines),
                font=self._font or font_for(text),
                pos=(0, y),
                height=2 * letter_px / height,
                wrapWidth=2,
                color=self._ink,
                languageStyle=language_style(text),
            )
        ]
