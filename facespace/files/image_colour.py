"""Converting an image's colours to sRGB, by whatever its file says about them.

A file may hold an ICC profile, or the code points of ITU-T H.273 ("NCLX" in HEIC and AVIF, "cICP"
in PNG), or a camera's EXIF mark for Adobe RGB. One that says nothing is taken for sRGB.
"""

import io
import re
from collections.abc import Callable
from functools import lru_cache, partial

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

from facespace.errors import UnreadableImage

Conversion = Callable[[Image.Image], Image.Image]
Primaries = tuple[tuple[float, float], ...]  # the CIE x and y of red, green and blue

WHITE = (0.3127, 0.3290)  # D65
SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
ADOBE_RGB = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
ADOBE_GAMMA = 563 / 256
P3 = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
SMPTE_C = ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07))
# By their codes in H.273. Code 2 is "unspecified".
PRIMARIES: dict[int, Primaries] = {
    1: SRGB,
    2: SRGB,
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),
    6: SMPTE_C,
    7: SMPTE_C,
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    11: P3,
    12: P3,
}
# None is sRGB's own curve, with which the curves of television cameras are displayed too.
GAMMAS: dict[int, float | None] = {4: 2.2, 5: 2.8, 8: 1.0}
GAMMAS |= dict.fromkeys([1, 2, 6, 7, 13, 14, 15])

HEADER_BYTES = 4096  # the code points come before the pixels
CODE_POINTS = {
    "AVIF": re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL),
    "PNG": re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL),
}
ROUNDING_LEVELS = 2  # the many profiles of sRGB differ from each other by this much


def colour_conversion(image: Image.Image, content: bytes) -> Conversion:
    """What turns this file's grey, RGB or CMYK pixels, with 8 bits each, into sRGB."""
    profile = image.info.get("icc_profile")
    if isinstance(profile, bytes) and profile:
        return partial(_by_profile, profile=profile)
    codes = _code_points(image, content)
    if codes is not None:
        primaries, transfer = codes
        if primaries not in PRIMARIES or transfer not in GAMMAS:
            raise UnreadableImage(
                "it has a high dynamic range (HDR) or a rare colour space, so its colours would "
                "be wrong. Export it as an ordinary JPEG or PNG in sRGB."
            )
        return partial(_by_primaries, primaries=PRIMARIES[primaries], gamma=GAMMAS[transfer])
    if _is_marked_as_adobe_rgb(image):
        return partial(_by_primaries, primaries=ADOBE_RGB, gamma=ADOBE_GAMMA)
    return _grey_or_rgb


def _grey_or_rgb(image: Image.Image) -> Image.Image:
    return image if image.mode == "L" else _as_rgb(image)


def _as_rgb(image: Image.Image) -> Image.Image:
    return image if image.mode == "RGB" else image.convert("RGB")


def _code_points(image: Image.Image, content: bytes) -> tuple[int, int] | None:
    """The codes of the primaries and the transfer curve. Pillow gives them only for HEIC."""
    if "nclx_profile" in image.info:
        codes = image.info["nclx_profile"]
        return codes["color_primaries"], codes["transfer_characteristics"]
    if image.format not in CODE_POINTS:
        return None
    found = CODE_POINTS[image.format].search(content[:HEADER_BYTES])
    return (ord(found[1]), ord(found[2])) if found else None


def _is_marked_as_adobe_rgb(image: Image.Image) -> bool:
    """Cameras that are set to Adobe RGB embed no profile, but write "R03" in the EXIF block."""
    try:
        marks = image.getexif().get_ifd(ExifTags.IFD.Interop)
    except Exception:  # it has no such part, or is damaged
        return False
    return marks.get(ExifTags.Interop.InteropIndex) == "R03"


def _by_profile(image: Image.Image, profile: bytes) -> Image.Image:
    transform = _transform(profile, image.mode)
    return _grey_or_rgb(image) if transform is None else transform.apply(image)


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """A profile's conversion to sRGB. None if it changes no colour, whatever its name says."""
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None  # viewers also ignore a profile that is damaged, or does not fit the pixels
    levels = np.arange(0, 256, 15, dtype=np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    chart = Image.fromarray(colours).convert(mode)
    change = np.asarray(transform.apply(chart), int) - np.asarray(_as_rgb(chart))
    return transform if np.abs(change).max() > ROUNDING_LEVELS else None


def _by_primaries(image: Image.Image, primaries: Primaries, gamma: float | None) -> Image.Image:
    image = _as_rgb(image)
    if primaries == SRGB and gamma is None:
        return image
    levels = np.linspace(0, 1, 256)
    light_of_level = _srgb_light(levels) if gamma is None else levels**gamma
    to_srgb = np.linalg.solve(_to_xyz(SRGB), _to_xyz(primaries))
    # Light is held in 16 bits, which OpenCV rounds and clips to the colours that sRGB has.
    top = np.iinfo(np.uint16).max
    light = cv2.LUT(np.asarray(image), np.rint(top * light_of_level).astype(np.uint16))
    light = cv2.transform(light, to_srgb)
    level_of_light = np.interp(np.arange(top + 1), top * _srgb_light(levels), np.arange(256))
    table = np.rint(level_of_light).astype(np.uint8)
    return Image.fromarray(table[np.asarray(light, np.uint16)])


def _srgb_light(levels: np.ndarray) -> np.ndarray:
    """The light that sRGB's levels stand for, both from 0 to 1 (IEC 61966-2-1)."""
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: Primaries) -> np.ndarray:
    """The matrix from amounts of three primaries to CIE XYZ. Equal amounts make WHITE."""
    x, y = np.transpose([*primaries, WHITE])
    xyz = np.array([x, y, 1 - x - y]) / y
    colours, white = xyz[:, :3], xyz[:, 3]
    return colours * np.linalg.solve(colours, white)
