"""Decoding users' photographs, and sampling them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facespace.errors import UnreadableImage
from facespace.files.images import open_image, quick_shrinking
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space import frame

NEARLY_BLACK = 20  # no photograph of a face, however dark its skin, stays below this grey level

MARGIN = 0.2  # of the frame, kept around it for a placement that is still to be refined
SPARE_DETAIL = 1.15  # a patch keeps at least this many pixels for each that is sampled
# With more of a patch's pixels than these between two samples, the samples would alias.
BLUR_ABOVE_STEP, BLUR_ROUGH_ABOVE_STEP, HALVE_ABOVE_STEP = 1.3, 1.7, 2.2


def read_photograph(path: Path) -> Image.Image:
    """A photograph as a viewer shows it: upright, 8-bit RGB, and black where transparent."""
    return _decoded(_content(path), shrinking=1)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        raise Unusable("unreadable: you may not open it, or another program has it open.") from None


def _decoded(content: bytes, shrinking: int) -> Image.Image:
    try:
        image = open_image(content, shrinking)
    except UnreadableImage as cause:
        raise Unusable(str(cause)) from None
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    sample = np.asarray(image.resize((128, 128), Image.Resampling.NEAREST))
    if sample.max() < NEARLY_BLACK:
        raise Unusable(
            "no face can be seen: the image is nearly black. If it comes from a camera with 10 to "
            "14 bits, export it again with 8."
        )
    return image


@dataclass(frozen=True)
class Patch:
    """The part of a photograph that holds a face, binned to little more than the detail needed."""

    pixels: np.ndarray  # (H, W, 3) uint8
    origin: np.ndarray  # the matrix from these pixels to the photograph's

    @classmethod
    def cut(cls, image: Image.Image, placement: np.ndarray, size: int) -> "Patch":
        """What an image of `size` x `size` needs, of the frame at `placement`."""
        binning = max(1, int(_step(placement, size) / SPARE_DETAIL))
        binning = min(binning, *image.size)
        corners = frame.apply(placement, frame.corners(MARGIN))
        bin_count = np.array(image.size) // binning
        first_bin = np.clip(corners.min(axis=0) // binning, 0, bin_count - 1).astype(int)
        end_bin = np.clip(corners.max(axis=0) // binning, first_bin + 1, bin_count).astype(int)
        left, top = (first_bin * binning).tolist()  # Pillow takes no NumPy integers
        right, bottom = (end_bin * binning).tolist()
        pixels = np.asarray(image.reduce(binning, (left, top, right, bottom)))
        return cls(pixels, frame.scaling(binning, left, top))

    @cached_property
    def half(self) -> "Patch":
        pixels = cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return Patch(pixels, self.origin @ frame.scaling(2))

    def sample(
        self,
        placement: np.ndarray,
        size: int,
        shape: np.ndarray | None = None,
        *,
        roughly: bool = False,
    ) -> np.ndarray:
        """The frame at `placement` as a (size, size, 3) image. With `shape`, that is a texture."""
        points = frame.centres(size)
        if shape is not None:
            points = points + frame.dense(shape, size)
        return self.sample_at(placement, points, roughly=roughly)

    def reaches(self, placement: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Which `points` (H, W, 2) of the frame at `placement` lie within the patch."""
        height, width = self.pixels.shape[:2]
        in_patch = frame.apply(np.linalg.solve(self.origin, placement), points)
        return cv2.inRange(in_patch, (0, 0), (width, height)) > 0

    def sample_at(
        self, placement: np.ndarray, points: np.ndarray, *, roughly: bool = False
    ) -> np.ndarray:
        """The image of some `points` (size, size, 2) of the frame at `placement`.

        `roughly` is three times as fast and a little softer, which will do if no subject sees it.
        """
        size = len(points)
        patch = self
        to_patch = np.linalg.solve(self.origin, placement)
        while _step(to_patch, size) > HALVE_ABOVE_STEP and min(patch.pixels.shape[:2]) > 3:
            patch = patch.half
            to_patch = frame.scaling(0.5) @ to_patch
        pixels = patch.pixels
        step = _step(to_patch, size)
        if step > (BLUR_ROUGH_ABOVE_STEP if roughly else BLUR_ABOVE_STEP):
            pixels = cv2.GaussianBlur(pixels, (3, 3), 0.4 * np.sqrt(step**2 - 1))
        method = cv2.INTER_LINEAR if roughly else cv2.INTER_CUBIC
        return frame.sampled(pixels, frame.apply(to_patch, points), method)


@dataclass(frozen=True)
class Preview:
    """A photograph's `image`, which may be smaller than it by a whole factor of `shrinking`."""

    image: Image.Image
    shrinking: int

    @classmethod
    def read(cls, path: Path, least_side_px: float) -> "Preview":
        content = _content(path)
        shrinking = quick_shrinking(content, least_side_px)
        return cls(_decoded(content, shrinking), shrinking)

    @classmethod
    def for_patch(
        cls, path: Path, full_size: tuple[int, int], placement: np.ndarray, size: int
    ) -> "Preview":
        """The smallest that is `fine_enough`, of a photograph whose `full_size` is known."""
        return cls.read(path, min(full_size) * SPARE_DETAIL / _step(placement, size))

    @property
    def full_size(self) -> tuple[int, int]:
        return self.image.width * self.shrinking, self.image.height * self.shrinking

    @property
    def to_photograph(self) -> np.ndarray:
        return frame.scaling(self.shrinking)

    def fine_enough(self, placement: np.ndarray, size: int) -> bool:
        """Whether the photograph itself would give no better `patch`."""
        return self.shrinking <= max(1, _step(placement, size) / SPARE_DETAIL)

    def patch(self, placement: np.ndarray, size: int) -> Patch:
        """What an image of `size` x `size` needs, of the frame at `placement` in the photograph."""
        patch = Patch.cut(self.image, np.linalg.solve(self.to_photograph, placement), size)
        return Patch(patch.pixels, self.to_photograph @ patch.origin)


def _step(placement: np.ndarray, size: int) -> float:
    """The pixels from one sample to the next, when the frame is sampled `size` times across."""
    return frame.scale_of(placement) * frame.SIZE / size
