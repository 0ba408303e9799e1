"""Images as files, and as labelled sheets."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONT_PX = 13
MAX_NAME_LENGTH = 24  # of a row's name on a sheet
FULL_COLOUR_QUALITY = 90  # above this, a JPEG keeps its colour at full resolution


def encode(image: np.ndarray, suffix: str = ".png", quality: int = 88) -> bytes:
    """An 8-bit grey or RGB image as the content of a PNG or JPEG file."""
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    options = []
    if suffix == ".jpg":
        options += [cv2.IMWRITE_JPEG_QUALITY, quality]
        if quality > FULL_COLOUR_QUALITY:
            options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(suffix, image, options)[1].tobytes()


def decode(content: bytes) -> np.ndarray:
    """The RGB image in a PNG or JPEG file's content."""
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)
    if image is None:
        raise ValueError("not a PNG or JPEG image")
    return image


def resized(image: np.ndarray, size: int) -> np.ndarray:
    """A square image at another size, without aliasing."""
    method = cv2.INTER_AREA if size < len(image) else cv2.INTER_CUBIC
    return cv2.resize(image, (size, size), interpolation=method)


@cache
def _font() -> ImageFont.FreeTypeFont:
    path = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(str(path), FONT_PX)


def sheet(
    rows: Sequence[Sequence[np.ndarray]], columns: Sequence[str] = (), names: Sequence[str] = ()
) -> np.ndarray:
    """Rows of equal images as one, with `columns` written above them and `names` to their left."""
    tile, gap, font = len(rows[0][0]), FONT_PX // 2, _font()
    labels = [" ".join(name[:MAX_NAME_LENGTH].split()) for name in names]
    left = int(max(font.getlength(label) for label in labels)) + 2 * gap if labels else 0
    top = 2 * FONT_PX if columns else 0
    width = left + tile * max(len(row) for row in rows)
    height = top + tile * len(rows)

    page = Image.new("RGB" if rows[0][0].ndim == 3 else "L", (width, height))
    pen = ImageDraw.Draw(page)
    for number, text in enumerate(columns):
        pen.text((left + (number + 0.5) * tile, top / 2), text, "white", font, anchor="mm")
    for number, text in enumerate(labels):
        pen.text((gap, top + (number + 0.5) * tile), text, "white", font, anchor="lm")
    pixels = np.array(page)
    for number, row in enumerate(rows):
        y = top + number * tile
        pixels[y : y + tile, left : left + tile * len(row)] = np.hstack(row)
    return pixels
