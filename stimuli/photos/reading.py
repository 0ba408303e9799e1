"""Finding and decoding users' photographs, and sampling them."""

import io
import os
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.stimuli.space import frame

SUFFIXES = {
    f".{s}"
    for s in [
        "jpg",
        "jpeg",
        "jpe",
        "jfif",
        "png",
        "tif",
        "tiff",
        "bmp",
        "webp",
        "heic",
        "heif",
        "pgm",
        "ppm",
    ]
}
MAX_MEGAPIXELS = 120  # above the largest studio cameras
MARGIN = 0.2  # of the frame, kept around it for a placement that is still to be refined

register_heif_opener()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # MAX_MEGAPIXELS is the limit


class Unusable(FacespaceError):
    """Why one photograph is left out, and the remedy. The caller names the file."""


def find_files(folder: Path, suffixes: Collection[str] = SUFFIXES, deep: bool = True) -> list[Path]:
    """The files of some types in and below `folder`, apart from hidden ones and studies."""
    if not folder.is_dir():
        raise FacespaceError(f"{folder} is not a folder. Check the path.")
    found = []
    for root, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if deep
            and not name.startswith((".", "__MACOSX"))
            and not Path(root, name, "study.toml").exists()
        ]
        found += [Path(root, name) for name in files if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in suffixes)


def by_stem(paths: Iterable[Path]) -> dict[str, Path]:
    """Files under the `name_key` of the face that they belong to, in the order of those."""
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(name_key(path.stem), path)) != path:
            raise FacespaceError(
                f"{other} and {path} have the same stem, {path.stem!r}, which is the face's name. "
                "Rename or remove one of them."
            )
    return dict(sorted(found.items()))


def read_photograph(path: Path) -> Image.Image:
    """A photograph as a viewer shows it: upright, 8-bit sRGB, and black where transparent."""
    too_large = Unusable(f"too large: over {MAX_MEGAPIXELS} megapixels. Save a smaller copy.")
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            ImageOps.exif_transpose(image, in_place=True)
            return _as_srgb(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise Unusable(
            "unreadable: the file is damaged, or not an image. Copy or export it again."
        ) from None


def _as_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        image = Image.fromarray(cv2.convertScaleAbs(np.asarray(image, np.float32), alpha=1 / 257))
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA")).convert("RGB")
    if profile and b"sRGB" not in profile.replace(b"\0", b""):
        try:
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
                or image
            )
        except ImageCms.PyCMSError:
            pass  # viewers also ignore a profile that does not fit the pixels
    return image if image.mode == "RGB" else image.convert("RGB")


@dataclass(frozen=True)
class Patch:
    """The part of a photograph that holds a face, binned to little more than the detail needed."""

    pixels: np.ndarray  # (H, W, 3) uint8
    origin: np.ndarray  # the matrix from these pixels to the photograph's

    @classmethod
    def cut(cls, image: Image.Image, placement: np.ndarray, size: int) -> "Patch":
        """What an image of `size` x `size` needs, of the frame at `placement`."""
        factor = max(1, int(frame.scale_of(placement) * frame.SIZE / size / 1.15))
        factor = min(factor, *image.size)
        corners = frame.apply(placement, (frame.centres(2) - 127.5) * (2 + 4 * MARGIN) + 127.5)
        last = np.array(image.size) // factor
        low = np.clip(corners.min(axis=(0, 1)) // factor, 0, last - 1).astype(int) * factor
        high = np.clip(corners.max(axis=(0, 1)) // factor, low // factor + 1, last) * factor
        pixels = np.asarray(image.reduce(factor, (*low, *high.astype(int))))
        return cls(pixels, frame.scaling(factor, *low))

    @cached_property
    def half(self) -> "Patch":
        pixels = cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return Patch(pixels, self.origin @ frame.scaling(2))

    def sample(
        self, placement: np.ndarray, size: int, shape: np.ndarray | None = None
    ) -> np.ndarray:
        """The frame at `placement` as a (size, size, 3) image. With `shape`, that is a texture."""
        patch, matrix = self, np.linalg.solve(self.origin, placement)
        while (step := frame.scale_of(matrix) * frame.SIZE / size) > 2.2 and min(
            patch.pixels.shape[:2]
        ) > 3:
            patch, matrix = patch.half, frame.scaling(0.5) @ matrix
        pixels = patch.pixels
        if step > 1.3:  # or the samples would alias
            pixels = cv2.GaussianBlur(pixels, (3, 3), 0.4 * np.sqrt(step**2 - 1))
        points = frame.centres(size) + (0 if shape is None else frame.dense(shape, size))
        where = frame.apply(matrix, points)
        return cv2.remap(pixels, where, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
