"""Measuring image files that come with no mask, as a session would show them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import cv2
import numpy as np
from PIL import Image

from facespace.distance import grey
from facespace.errors import FacespaceError, UnreadableImage
from facespace.files.images import open_image
from facespace.parallel import parallel_map
from facespace.stimuli.audit.visibility import in_steps
from facespace.stimuli.sets import cues
from facespace.stimuli.space.picture import Picture

MAX_IMAGES = 200_000  # as many as a tool makes
MAX_WIDTH_PX = 1024  # photographs are seldom shown wider than this
MAX_HEIGHTS = 8  # in widths: a taller image is a strip, and is squeezed to this
SAMPLED_IMAGES = 5  # whose widths decide the size, if no session has
MID_GREY = 128
NOISE_LEVELS = 4  # a pixel this close to the background's colour, as in a JPEG, is background
PLAIN_SHARE = 0.75  # of the upper border, which hair may reach. Shoulders may fill the lower.
LEAST_FACE_SHARE = 0.01  # of the image: less is a speck
EDGE_WINDOW = np.ones((5, 5), np.uint8)  # wider than a soft edge


@dataclass(frozen=True)
class Measured:
    """Each file's measures in visible steps, at a width of `size_px`."""

    steps_of: Mapping[str, np.ndarray]
    size_px: int
    notes: list[str]

    def steps(self, files: Iterable[str]) -> np.ndarray:
        return np.array([self.steps_of[file] for file in files])


def measure_files(
    folder: Path, files: Sequence[str], size_px: int | None, screen_level: int = MID_GREY
) -> Measured:
    """Measure each face if all stand on plain or transparent grounds, and else the whole images."""
    if len(files) > MAX_IMAGES:
        raise FacespaceError(
            f"{folder} holds {len(files):,} images, and the limit is {MAX_IMAGES:,}. "
            "Name one of its subfolders."
        )
    sample = files[:: max(1, len(files) // SAMPLED_IMAGES)]
    width = size_px or min(median_low(_read(folder / file).width for file in sample), MAX_WIDTH_PX)

    def face_alone(file: str) -> tuple[dict[str, float], bool]:
        image, mask = _on_screen(_read(folder / file), screen_level)
        mask = _cut_out(image) if mask is None else mask
        return _measures(image, mask, width), mask is not None

    def whole(file: str) -> dict[str, float]:
        image, _ = _on_screen(_read(folder / file), screen_level)
        return _measures(image, None, width)

    results = dict(zip(files, parallel_map(face_alone, files, "Measuring images"), strict=True))
    rows = {file: row for file, (row, _) in results.items()}
    cut_out = [file for file, (_, has_mask) in results.items() if has_mask]
    notes = []
    if len(cut_out) < len(files):  # a face alone cannot be compared with a whole image
        rows.update(zip(cut_out, parallel_map(whole, cut_out, "Measuring again"), strict=True))
        example = next(file for file, (_, has_mask) in results.items() if not has_mask)
        notes.append(
            f"{example} has no plain background, so every image was measured as a whole, and "
            "where its face lies and how large it is were not."
        )
    return Measured(dict(zip(rows, in_steps(list(rows.values())), strict=True)), width, notes)


def _read(path: Path) -> Image.Image:
    """An image file, or an error that names it."""
    if not path.is_file():
        raise FacespaceError(f"{path} is missing. Restore it from a backup, or make it again.")
    try:
        return open_image(path.read_bytes())
    except UnreadableImage as cause:
        raise FacespaceError(f"{path}: {cause}") from None


def _on_screen(image: Image.Image, screen_level: int) -> tuple[np.ndarray, np.ndarray | None]:
    """An image as it looks on the screen's grey, and its transparency if it uses any."""
    if image.mode != "RGBA":
        return np.asarray(image), None
    screen = Image.new("RGB", image.size, (screen_level,) * 3)
    screen.paste(image, mask=image)
    alpha = np.asarray(image.getchannel("A"))
    return np.asarray(screen), alpha if alpha.min() == 0 else None


def _cut_out(image: np.ndarray) -> np.ndarray | None:
    """The mask of what stands on a plain background, or None if the image has no such thing."""
    pixels = np.atleast_3d(image)
    upper_half = pixels[: len(pixels) // 2]
    border = np.concatenate([pixels[0], upper_half[:, 0], upper_half[:, -1]])
    background = np.median(border, axis=0).round()
    if np.mean(np.abs(border - background).max(axis=1) <= NOISE_LEVELS) < PLAIN_SHARE:
        return None
    differences = [
        cv2.absdiff(channel, np.full_like(channel, level))
        for channel, level in zip(cv2.split(image), background, strict=True)
    ]
    difference = np.maximum.reduce(differences)
    # Closing joins up a face that has the background's own grey in places.
    differs = cv2.morphologyEx(
        (difference > NOISE_LEVELS).view(np.uint8), cv2.MORPH_CLOSE, EDGE_WINDOW
    )
    outlines, _ = cv2.findContours(differs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [each for each in outlines if cv2.contourArea(each) >= LEAST_FACE_SHARE * differs.size]
    if not large:
        return None
    mask = cv2.drawContours(np.zeros_like(differs), large, -1, 255, cv2.FILLED)
    # That reaches to the foot of a soft edge, but an outline lies halfway up.
    is_edge = cv2.erode(mask, EDGE_WINDOW) == 0
    is_faint = difference < cv2.dilate(difference, EDGE_WINDOW) // 2
    mask[is_edge & is_faint] = 0
    return mask


def _measures(image: np.ndarray, mask: np.ndarray | None, width: int) -> dict[str, float]:
    if mask is None:
        mask = np.full(image.shape[:2], 255, np.uint8)
    background = cv2.mean(grey(image), (mask == 0).view(np.uint8))[0]
    height = round(width * image.shape[0] / image.shape[1])
    size = (width, min(max(height, 3), MAX_HEIGHTS * width))
    shown = cues.as_shown(Picture("", None, image, mask), size)
    measures = cues.measure_alone(shown) | cues.place_and_colour(shown)
    measures["area"] *= size[1] / size[0]  # a session gives all images one width, not one area
    return measures | {"background": float(background)}
