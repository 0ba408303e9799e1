"""Opening an image file as a viewer shows it."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from facespace.errors import FacespaceError


class UnreadableImage(FacespaceError):
    """Why an image cannot be used, and the remedy. The caller names the file."""


def has_image_suffix(path: Path) -> bool:
    return Image.registered_extensions().get(path.suffix.lower()) in Image.OPEN


def open_image(content: bytes) -> Image.Image:
    """An upright 8-bit image, in mode L, RGB or, if it has transparency, RGBA."""
    try:
        image = ImageOps.exif_transpose(Image.open(BytesIO(content)))
    except OSError:
        raise UnreadableImage("unreadable") from None
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode == "L" else image.convert("RGB")
