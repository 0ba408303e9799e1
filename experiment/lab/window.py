"""The PsychoPy window. PsychoPy is imported only once a screen is wanted."""

from typing import Any

from PIL import Image, ImageOps

from facespace.experiment.lab import mac
from facespace.experiment.lab.fonts import working_font
from facespace.experiment.lab.screens import closing_windows_on_failure, explained, screen_size
from facespace.experiment.lab.texts import USUAL_FONT, broken_into_lines, font_for, language_style
from facespace.experiment.lab.timing import Frames, SteadyClock

Scene = list[Any]  # PsychoPy stimuli
Box = tuple[int, int, int, int]  # left, top, width and height in pixels

MID_GREY = 128
PILOT_SHARE = 0.9  # of the screen's width and height
COLUMNS, LINES = 64, 30  # the size of the window in letters
LINE_SPACING = 1.5  # of a letter's height, with room for a margin
LETTER_ASPECT = 1.5  # a letter's height over its width
LABEL_SPACING = 1.2
SHRINK = 0.9  # at each try to fit a label
CROSS_STROKE = 1 / 12  # of its size
PHOTODIODE_SHARE = 0.06  # of the window's height: about 2 cm, which covers a sensor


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
        self._ink = "white" if background < MID_GREY else "black"
        smaller = [2 * round(side * PILOT_SHARE / 2) for side in reported]
        with explained(), closing_windows_on_failure():
            self._win = visual.Window(
                smaller if windowed else reported,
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
            if mac.is_mac():
                mac.measure_frame_buffer_again(self._win)
            working_font(font or USUAL_FONT)  # refuse now, if no text could be drawn
            self._clock = SteadyClock(logging.defaultClock.getTime)
            self.frames = Frames(self._flip, lambda: self.draw([]))
        self.handle = self._win.winHandle
        self.size_px = (int(self._win.frameBufferSize[0]), int(self._win.frameBufferSize[1]))
        self.pixel_ratio = self.size_px[0] / float(self._win.clientSize[0])
        width, height = (round(side * self.pixel_ratio) for side in reported)
        self.screen_px = (width, height) if windowed else self.size_px
        self.renderer = self.handle.context.get_info().get_renderer()

    def close(self) -> None:
        self._win.close()

    def _flip(self) -> float:
        """Clearing is left to the next drawing, as it would delay the flip's timestamp."""
        return self._clock.steady([self._win.flip(clearBuffer=False)])[0]

    def show(self, scene: Scene, at: float | None = None) -> float:
        """Show a scene at once, or `at` a time, and return the time of its flip."""
        return self.frames.show(lambda: self.draw(scene), at)

    def draw(self, scene: Scene) -> None:
        """Draw out of sight. Doing so ahead of time gets a scene's slow first drawing done."""
        self._win.clearBuffer()
        for stimulus in scene:
            stimulus.draw()
        self._win.backend.GL.glFinish()  # so that the flip has nothing left to do

    def _in_norm_units(self, box: Box) -> tuple[tuple[float, float], tuple[float, float]]:
        """A box's centre and size, where the window runs from -1 to 1 and y points up."""
        left, top, width, height = box
        window_width, window_height = self.size_px
        centre = ((2 * left + width) / window_width - 1, 1 - (2 * top + height) / window_height)
        return centre, (2 * width / window_width, 2 * height / window_height)

    def _centred(self, width: int, height: int) -> Box:
        return (self.size_px[0] - width) // 2, (self.size_px[1] - height) // 2, width, height

    def show_mouse(self) -> None:
        self._win.mouseVisible = True

    def picture(self, image: Image.Image, corner: tuple[int, int], reuse: Any = None) -> Any:
        """An 8-bit image of even size, pixel for pixel. `reuse` is an earlier such picture."""
        stimulus = reuse or self._visual.ImageStim(self._win, interpolate=False)
        centre, size = self._in_norm_units((*corner, *image.size))
        stimulus.image = image
        stimulus.size = size
        stimulus.pos = centre
        return stimulus

    def page(self, image: Image.Image, box: Box | None = None) -> Scene:
        """A user's picture in place of a text, as large as fits in the window or in `box`."""
        left, top, width, height = box or (0, 0, *self.size_px)
        fitted = ImageOps.contain(image, (width, height), Image.Resampling.LANCZOS)
        even = fitted.crop((0, 0, fitted.width // 2 * 2, fitted.height // 2 * 2))
        corner = (left + (width - even.width) // 2, top + (height - even.height) // 2)
        return [self.picture(even, corner)]

    def rectangle(self, box: Box, colour: str | None = None, *, filled: bool = True) -> Scene:
        """A rectangle on whole pixels, by default in the colour of the texts."""
        centre, size = self._in_norm_units(box)
        colour = colour or self._ink
        rectangle = self._visual.Rect(
            self._win,
            size=size,
            pos=centre,
            fillColor=colour if filled else None,
            lineColor=None if filled else colour,
            interpolate=False,
        )
        return [rectangle]

    def bar(self, width_px: int, height_px: int) -> Scene:
        """A filled rectangle in the centre."""
        return self.rectangle(self._centred(width_px, height_px))

    def cross(self, size_px: int) -> Scene:
        stroke = 2 * max(1, round(size_px * CROSS_STROKE / 2))
        size = 2 * round(size_px / 2)
        return self.bar(size, stroke) + self.bar(stroke, size)

    def photodiode_patch(self, *, is_lit: bool) -> Scene:
        side = round(PHOTODIODE_SHARE * self.size_px[1])
        return self.rectangle((0, 0, side, side), "white" if is_lit else "black")

    def text(self, text: str, *, y: float = 0.0, scale: float = 1.0) -> Scene:
        """Centred text, shrunk if it is long. `y` runs from -1 at the bottom to 1 at the top."""
        lines = broken_into_lines(text, round(COLUMNS / scale))
        width, height = self.size_px
        fits_down = height / max(LINES, LINE_SPACING * len(lines))
        fits_across = LETTER_ASPECT * width / COLUMNS
        return self._lettering(lines, (0, y), min(fits_down, fits_across) * scale)

    def label(self, text: str, box: Box) -> Scene:
        """Text in the middle of a box, as large as other texts or else as large as fits."""
        _, _, width, height = box
        letter_px = self.size_px[1] / LINES
        while True:
            columns = max(1, int(LETTER_ASPECT * width / letter_px))
            lines = broken_into_lines(text, columns)
            longest_word = max(map(len, text.split()), default=0)
            splits_a_word = columns < longest_word <= COLUMNS // 2
            if not splits_a_word and len(lines) * letter_px * LABEL_SPACING <= height:
                return self._lettering(lines, self._in_norm_units(box)[0], letter_px)
            letter_px *= SHRINK

    def _lettering(self, lines: list[str], centre: tuple[float, float], letter_px: float) -> Scene:
        text = "\n".join(lines)
        stimulus = self._visual.TextStim(
            self._win,
            text,
            font=working_font(self._font or font_for(text)),
            pos=centre,
            height=2 * letter_px / self.size_px[1],
            wrapWidth=2,
            color=self._ink,
            languageStyle=language_style(text),
        )
        return [stimulus]
