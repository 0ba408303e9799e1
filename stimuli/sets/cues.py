"""Low-level cues that could give an image away, and how often they pick a build's originals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from facespace.distance import grey
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.similarity import Similarity
from facespace.stimuli.space.frame import Box
from facespace.stimuli.space.masks import HALF, box_around
from facespace.stimuli.space.picture import Picture, rim_px, well_inside
from facespace.study.cues import CUES

MEASURES = (*CUES, "ssim", "clipped")
DECIMALS = 5
FAINTEST_ALPHA = 8  # of 255: a ghost of an outline that is fainter than this is not measured
MARGIN_PX = 4  # around the faces, so that no filter's window reaches the cut
SOBEL_GAIN = 8  # what the Sobel filter gives for a slope of one grey level per pixel
MID_GREY = 0.5  # of white


@dataclass(frozen=True)
class Limit:
    """A difference cannot be seen if it is below `absolute`, or that `relative` share."""

    absolute: float = 0
    relative: float = 0

    def at(self, values: np.ndarray) -> np.ndarray:
        """The limit for a difference from each of the `values`."""
        return np.maximum(self.absolute, self.relative * np.abs(values))


# Side by side, people tell two luminances or sizes apart at 1 to 2% at best, and two contrasts or
# blurs at several times that. The limits are at the low end, so that no real cue is cleared.
# They decide the ties of `cues.csv`. The audit's verdicts take larger steps, which are seen.
FINEST_WEBER_FRACTION = 0.01
VISIBILITY = {
    # At mid-grey on a screen of gamma 2.2, half a grey level is 0.9% of the light.
    "luminance": Limit(absolute=0.5),
    # Rounding to 8 bits is itself a noise with an SD of 0.29 grey levels.
    "contrast": Limit(absolute=0.25, relative=FINEST_WEBER_FRACTION),
    "sharpness": Limit(relative=FINEST_WEBER_FRACTION),
    "outline": Limit(relative=FINEST_WEBER_FRACTION),
    "area": Limit(relative=FINEST_WEBER_FRACTION),
}


class _Parts:
    """The parts of a picture's mask in which cues are measured, within a `box` that holds it."""

    def __init__(self, alpha: np.ndarray, box: Box) -> None:
        self.box = box
        self.inside = _inside(alpha[box])
        self.away_from_edge = well_inside(alpha[box], rim_px(alpha.shape[1]))
        edge = cv2.morphologyEx(self.inside, cv2.MORPH_GRADIENT, np.ones((2, 2)))
        self.edge_pixels = np.flatnonzero(edge.view(bool))


def measure(pictures: Sequence[Picture]) -> list[dict[str, float]]:
    """The MEASURES of one face's pictures. The first is its original."""
    original = pictures[0]
    alphas = {id(picture.alpha): picture.alpha for picture in pictures}  # some share one
    box = _box_around(list(alphas.values()))  # the background is left out, for speed
    parts_of = {key: _Parts(alpha, box) for key, alpha in alphas.items()}
    similarity = Similarity(grey(original.image[box]))
    inside_original = parts_of[id(original.alpha)].inside
    rows = []
    for picture in pictures:
        measures = _measures(picture, parts_of[id(picture.alpha)])
        measures["ssim"] = cv2.mean(similarity.map(grey(picture.image[box])), inside_original)[0]
        rows.append({name: round(measures[name], DECIMALS) for name in MEASURES})
    return rows


def measure_alone(picture: Picture) -> dict[str, float]:
    """The MEASURES that need no original."""
    return _measures(picture, _Parts(picture.alpha, _box_around([picture.alpha])))


def _measures(picture: Picture, parts: _Parts) -> dict[str, float]:
    image = grey(picture.image[parts.box])
    luminance, contrast = replace(picture, image=image, alpha=picture.alpha[parts.box]).luminance()
    return {
        "luminance": luminance,
        "contrast": contrast,
        "sharpness": _sharpness(image, parts.away_from_edge),
        "outline": _mean_slope(image, parts.edge_pixels),
        "area": cv2.countNonZero(parts.inside) / picture.alpha.size,
        "clipped": _clipped_share(image, parts.away_from_edge),
    }


def place_and_colour(picture: Picture) -> dict[str, float]:
    """The middle of the mask's bounds, in percent of the width from the image's centre, and hue.

    The hue is CIELAB's a* and b* of the mean colour, as it would be at mid-grey.
    """
    inside = _inside(picture.alpha)
    image_height, image_width = inside.shape
    left, top, width, height = cv2.boundingRect(inside)
    redness = yellowness = 0.0
    if picture.image.ndim == 3:
        colour = np.array([[cv2.mean(picture.image, inside)[:3]]], np.float32) + 1  # never black
        at_mid_grey = colour * MID_GREY / grey(colour)
        _, redness, yellowness = cv2.cvtColor(at_mid_grey, cv2.COLOR_RGB2Lab).ravel().tolist()
    return {
        "across": 100 * (left + (width - image_width) / 2) / image_width,
        "down": 100 * (top + (height - image_height) / 2) / image_width,
        "redness": redness,
        "yellowness": yellowness,
    }


def as_shown(picture: Picture, size: tuple[int, int]) -> Picture:
    """A picture at another width and height, resized as a session does."""
    if size == picture.alpha.shape[::-1]:
        return picture
    image = Image.fromarray(picture.image).resize(size, Image.Resampling.LANCZOS)
    method = cv2.INTER_AREA if size[0] < picture.alpha.shape[1] else cv2.INTER_CUBIC
    alpha = cv2.resize(picture.alpha, size, interpolation=method)
    return replace(picture, image=np.asarray(image), alpha=alpha)


def _box_around(alphas: Sequence[np.ndarray]) -> Box:
    return box_around(np.max(alphas, axis=0) >= FAINTEST_ALPHA, MARGIN_PX)


def _inside(alpha: np.ndarray) -> np.ndarray:
    """1 where a mask is more than half opaque, and 0 elsewhere, as OpenCV takes a mask."""
    return (alpha > HALF).view(np.uint8)


def _sharpness(image: np.ndarray, mask: np.ndarray) -> float:
    """The SD of the Laplacian."""
    _, sd = cv2.meanStdDev(cv2.Laplacian(image, cv2.CV_16S), mask=mask)
    return sd.item()


def _mean_slope(image: np.ndarray, pixels: np.ndarray) -> float:
    """The mean steepness of the image at some flat indices, in grey levels per pixel."""
    across, down = cv2.spatialGradient(image)
    slopes = np.hypot(across.take(pixels), down.take(pixels)) / SOBEL_GAIN
    return float(slopes.mean(dtype=float)) if len(slopes) else 0.0


def _clipped_share(image: np.ndarray, mask: np.ndarray) -> float:
    is_clipped = (image == 0) | (image == 255)
    return cv2.countNonZero(is_clipped & mask) / max(cv2.countNonZero(mask), 1)


def blind_choice(originals: np.ndarray, others: np.ndarray, limit: Limit) -> tuple[float, str]:
    """How often the best of four fixed rules picks the original of each pair, and that rule.

    Where the difference that a rule goes by is too small to see, it guesses.
    """
    smallest_seen = limit.at(originals)

    def picked_by(advantage: np.ndarray) -> float:
        is_seen = np.abs(advantage) >= smallest_seen
        right_less_wrong = np.where(is_seen, np.sign(advantage), 0)
        return float((1 + right_less_wrong.mean()) / 2)

    typical = np.median([originals, others])
    higher = picked_by(originals - others)
    less_typical = picked_by(np.abs(originals - typical) - np.abs(others - typical))
    shares = {
        "higher": higher,
        "lower": 1 - higher,
        "less typical": less_typical,
        "more typical": 1 - less_typical,
    }
    best = max(shares, key=lambda rule: shares[rule])
    return shares[best], best


def audit_rows(faces: Sequence[Sequence[Row]]) -> list[Row]:
    """A row for each condition, from each face's rows: mean measures, and blind choices by cue."""
    conditions = list(zip(*faces, strict=True))
    originals = conditions[0]
    rows = []
    for condition in conditions:
        row = {"mode": condition[0]["mode"], "components": condition[0]["components"]}
        for name in (*MEASURES, "error"):
            row[name] = float(_column(condition, name).mean())
        if condition is not originals:
            for cue in CUES:
                choice = blind_choice(
                    _column(originals, cue), _column(condition, cue), VISIBILITY[cue]
                )
                row[f"{cue}_picked"], row[f"{cue}_rule"] = choice
        rows.append(row)
    return rows


def _column(rows: Sequence[Row], name: str) -> np.ndarray:
    return np.array([row[name] for row in rows])
