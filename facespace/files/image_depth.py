"""Images with more than 8 bits to a channel, as 8-bit ones.

Scientific cameras store 10, 12 or 14 bits in files of 16, and do not say so. White is therefore
taken to be the top of the smallest usual range that holds all of an image's values.
"""

import re

import cv2
import numpy as np
from PIL import Image, ImageFile

from facespace.errors import UnreadableImage

USUAL_BITS = (8, 10, 12, 14, 16)
MAX_FRACTION = 2  # floating-point values up to this are fractions of white, with some overshoot
TOP_OF_14_BITS = 64  # once 16 bits are rounded to the 8 that Pillow keeps of colour
MAX_UNDERSHOOT = 0.1  # of white, below black
TIFF_SIGNATURES = (b"II*\0", b"MM\0*")


def eight_bit(image: Image.Image) -> Image.Image:
    """A deep grey image with 8 bits, where Pillow's `convert` would clip. Others are unchanged."""
    if image.mode == "F" or image.mode.startswith("I"):
        return _scaled(np.asarray(image))
    return image


def has_deep_colour(unloaded: Image.Image) -> bool:
    """Whether the file has 16 bits for each colour, of which Pillow is about to drop 8."""
    if not isinstance(unloaded, ImageFile.ImageFile) or unloaded.mode not in ("RGB", "RGBA"):
        return False
    # Pillow tells only by how it means to decode: as "RGB;16B", or with a largest value of 65535.
    decoding = str([tile.args for tile in unloaded.tile])
    return re.search(r"RGB.?;16|65535", decoding) is not None


def deep_colour(upper_bits: Image.Image, content: bytes) -> Image.Image:
    """The image in a file that `has_deep_colour`, given what Pillow made of it."""
    if np.asarray(upper_bits.convert("RGB")).max() > TOP_OF_14_BITS:
        return upper_bits
    image = _scaled(_every_bit(content))
    if upper_bits.mode == "RGBA":
        image.putalpha(_scaled(np.asarray(upper_bits.getchannel("A"))))
    return image


def floating_point_tiff(content: bytes) -> Image.Image:
    """A TIFF of floating-point colour, which Pillow does not know. Other files raise ValueError."""
    if content.startswith(TIFF_SIGNATURES):
        values = _every_bit(content)
        if values.dtype.kind == "f":
            return _scaled(values)
    raise ValueError("not a floating-point TIFF")


def _every_bit(content: bytes) -> np.ndarray:
    """The upright RGB values in a file's content, in the file's own type."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if values is None:
        raise ValueError("OpenCV cannot decode it")
    return values[..., ::-1]


def _scaled(values: np.ndarray) -> Image.Image:
    is_floating = values.dtype.kind == "f"
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    white = 1 if is_floating and values.max() <= MAX_FRACTION else _white_of_whole_numbers(values)
    if values.min() < -MAX_UNDERSHOOT * white or values.max() > MAX_FRACTION * white:
        raise UnreadableImage(
            f"its values run from {values.min():.4g} to {values.max():.4g}, so black and white "
            "are unknown. Export it again with 8 or 16 bits."
        )
    return Image.fromarray(cv2.convertScaleAbs(np.maximum(values, 0), alpha=255 / white))


def _white_of_whole_numbers(values: np.ndarray) -> int:
    brightest = values.max()
    bits = next((bits for bits in USUAL_BITS if brightest < 2**bits), USUAL_BITS[-1])
    one_level = 2 ** (bits - 8)
    was_shifted_from_8_bits = not (values % one_level).any()
    return 255 * one_level if was_shifted_from_8_bits else 2**bits - 1
