"""Opening an image file as a viewer shows it, for a build and for the screen alike."""

import warnings
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from facespace.errors import UnreadableImage
from facespace.files import image_depth
from facespace.files.image_colour import colour_conversion

# A file with one of these suffixes is meant as an image. Any other may turn out to be one.
USUAL_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff"),
    *(".bmp", ".webp", ".heic", ".heif", ".pgm", ".ppm"),
}
SUFFIXES = USUAL_SUFFIXES | {".avif", ".gif", ".hif", ".jp2", ".mpo", ".pnm", ".psd", ".tga"}
MAX_MEGAPIXELS = 120  # above the largest studio cameras


@cache
def _formats() -> list[str]:
    """All that Pillow reads, but for PostScript, which is a program that it would have to run."""
    from pillow_heif import register_heif_opener  # here, as most commands open no user's image

    register_heif_opener()
    Image.init()
    return [name for name in Image.ID if name != "EPS"]


def _open(file: Path | BytesIO) -> Image.Image:
    # Pillow warns of odd metadata, which does not matter, and of sizes within MAX_MEGAPIXELS.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    return Image.open(file, formats=_formats())


def is_image(path: Path) -> bool:
    """Whether a file starts like an image that can be read, whatever its suffix."""
    try:
        with _open(path):
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:  # each of Pillow's formats fails in its own way
        return False


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def quick_shrinking(content: bytes, least_side_px: float) -> int:
    """The largest factor by which an image can shrink while it is decoded, and keep such a side.

    Only a JPEG can, and it is then read several times as fast.
    """
    try:
        with _open(BytesIO(content)) as image:
            is_jpeg, (width, height) = image.format in ("JPEG", "MPO"), image.size
    except Exception:  # `open_image` says what is wrong
        return 1
    for factor in (8, 4, 2):
        is_exact = width % factor == 0 and height % factor == 0
        if is_jpeg and is_exact and min(width, height) >= factor * least_side_px:
            return factor
    return 1


def open_image(content: bytes, shrinking: int = 1) -> Image.Image:
    """An upright image in 8-bit sRGB. Its mode is L, RGB or, if it has transparency, RGBA.

    `shrinking` is a factor from `quick_shrinking`.
    """
    try:
        return _decoded(content, shrinking)
    except (UnreadableImage, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise _too_large() from None
    except Exception:  # each of Pillow's formats fails in its own way
        raise UnreadableImage(
            "unreadable: the file is damaged, or not an image. Copy or export it again."
        ) from None


def _too_large() -> UnreadableImage:
    return UnreadableImage(f"too large: over {MAX_MEGAPIXELS} megapixels. Save a smaller copy.")


def _decoded(content: bytes, shrinking: int) -> Image.Image:
    try:
        opened = _open(BytesIO(content))
    except UnidentifiedImageError:
        return image_depth.floating_point_tiff(content)
    if opened.width * opened.height > MAX_MEGAPIXELS * 1e6:
        raise _too_large()
    has_deep_colour = image_depth.has_deep_colour(opened)
    if shrinking > 1:
        opened.draft(None, (opened.width // shrinking, opened.height // shrinking))
    opened.load()
    to_srgb = colour_conversion(opened, content)
    with suppress(Exception):  # viewers also show an image whose EXIF block is damaged
        ImageOps.exif_transpose(opened, in_place=True)
    if has_deep_colour:
        image = image_depth.deep_colour(opened, content)
    else:
        image = image_depth.eight_bit(opened)
    if not image.has_transparency_data:
        return to_srgb(image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB"))
    with_alpha = image.convert("RGBA")
    colours = to_srgb(with_alpha.convert("L" if image.mode in ("L", "LA") else "RGB"))
    return Image.merge("RGBA", [*colours.convert("RGB").split(), with_alpha.getchannel("A")])
