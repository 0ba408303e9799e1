"""A stand-in for the window, which places everything as the window does but draws it as SVG."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from markupsafe import Markup
from PIL import Image

from facespace.experiment.lab.texts import language_style
from facespace.experiment.lab.window import LABEL_SPACING, MID_GREY, Box, Scene, Window

USUAL_LETTER_WIDTH = 0.55  # of a letter's height: only to say roughly how much room a text takes
BASELINE = 0.35  # below the middle of a line, as a share of a letter's height


@dataclass(frozen=True)
class Shape:
    """One element of a drawing, and the `box` that it covers."""

    svg: Markup
    box: Box


class Sketch(Window):
    """Its scenes are lists of `Shape`. It needs no PsychoPy and no screen."""

    def __init__(self, size_px: tuple[int, int], background: int, font: str | None) -> None:
        self.size_px = size_px
        self._background = background
        self._font = font
        self._ink = "white" if background < MID_GREY else "black"

    def picture(self, image: Image.Image, corner: tuple[int, int], reuse: Any = None) -> Shape:
        png = BytesIO()
        image.save(png, "PNG", compress_level=1)
        box = (*corner, *image.size)
        element = Markup(
            '<image x="{}" y="{}" width="{}" height="{}" href="data:image/png;base64,{}"/>'
        )
        return Shape(element.format(*box, b64encode(png.getvalue()).decode()), box)

    def rectangle(self, box: Box, colour: str | None = None, *, filled: bool = True) -> Scene:
        colour = colour or self._ink
        fill, stroke = (colour, "none") if filled else ("none", colour)
        element = Markup('<rect x="{}" y="{}" width="{}" height="{}" fill="{}" stroke="{}"/>')
        return [Shape(element.format(*box, fill, stroke), box)]

    def _lettering(self, lines: list[str], centre: tuple[float, float], letter_px: float) -> Scene:
        x = (1 + centre[0]) * self.size_px[0] / 2
        y = (1 - centre[1]) * self.size_px[1] / 2
        line_px = LABEL_SPACING * letter_px
        top = y - line_px * len(lines) / 2
        direction = "ltr" if language_style("".join(lines)) == "LTR" else "rtl"
        element = Markup(
            '<text x="{:.1f}" y="{:.1f}" font-size="{:.1f}" fill="{}" direction="{}">{}</text>'
        )
        shapes = []
        for number, line in enumerate(lines):
            line_top = top + number * line_px
            baseline = line_top + line_px / 2 + BASELINE * letter_px
            width = USUAL_LETTER_WIDTH * letter_px * len(line)
            box = (round(x - width / 2), round(line_top), round(width), round(line_px))
            svg = element.format(x, baseline, letter_px, self._ink, direction, _for_xml(line))
            shapes.append(Shape(svg, box))
        return shapes

    def svg(self, scene: Scene, share: float = 1.0) -> str:
        """A whole document, which shows this `share` of the window's width, about its middle."""
        width, height = (round(side * share) for side in self.size_px)
        left, top = (self.size_px[0] - width) // 2, (self.size_px[1] - height) // 2
        grey = f"rgb({self._background},{self._background},{self._background})"
        fonts = "Arial, sans-serif"
        if self._font:
            fonts = f"{_for_xml(self._font)!r}, {fonts}"
        opening = Markup(
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="{} {} {} {}" font-family="{}" '
            'text-anchor="middle">'
        ).format(left, top, width, height, fonts)
        shapes = self.rectangle((0, 0, *self.size_px), grey) + scene
        return "".join([opening, *(shape.svg for shape in shapes), "</svg>"])

    def share_taken(self, scene: Scene) -> float:
        """The least share of the window, about its middle, that holds the whole scene."""
        width, height = self.size_px
        shares = [0.0]
        for shape in scene:
            left, top, box_width, box_height = shape.box
            shares += [abs(2 * x / width - 1) for x in (left, left + box_width)]
            shares += [abs(2 * y / height - 1) for y in (top, top + box_height)]
        return max(shares)


def _for_xml(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(letter for letter in text if letter >= " " and letter not in "\ufffe\uffff")
