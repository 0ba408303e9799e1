"""Images as files, and as labelled sheets."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONT_PX = 13


def encode(image: np.ndarray, suffix: str = ".png", quality: int = 88) -> bytes:
    """An 8-bit grey or RGB image as the content of a PNG or JPEG file."""
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    if suffix == ".jpg" and quality > 90:
        options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(suffix, image, options)[1].tobytes()


def decode(content: bytes) -> np.ndarray:
    """The RGB image in a PNG or JPEG file's content."""
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]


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
    tile, gap = len(rows[0][0]), FONT_PX // 2
    left = int(max(map(_font().getlength, (n[:24] for n in names)), default=-2 * gap)) + 2 * gap
    top = 2 * FONT_PX if columns else 0
    size = (left + tile * max(map(len, rows)), top + tile * len(rows))
    page = Image.new("RGB" if rows[0][0].ndim == 3 else "L", size)
    pen = ImageDraw.Draw(page)
    for x, text in enumerate(columns):
        pen.text((left + (x + 0.5) * tile, top / 2), text, "white", _font(), "mm")
    for y, text in enumerate(names):
        pen.text((gap, top + (y + 0.5) * tile), " ".join(text[:24].split()), "white", _font(), "lm")
    result = np.array(page)
    for y, row in enumerate(rows):
        result[top + y * tile :, left:][:tile, : tile * len(row)] = np.hstack(row)
    return result
