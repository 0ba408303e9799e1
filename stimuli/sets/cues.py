"""Low-level cues that could give the original away, and how far they do."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from facespace.distance import grey
from facespace.stimuli.space.reconstructions import Picture

CUES = ("luminance", "contrast", "sharpness", "outline", "area")
MEASURES = (*CUES, "ssim", "clipped")
SSIM_WINDOW = (7, 7)


def measure(pictures: Sequence[Picture]) -> list[dict[str, float]]:
    """The MEASURES of one face's pictures. The first is its original."""
    covered = np.max([picture.alpha for picture in pictures], axis=0)
    x, y, width, height = cv2.boundingRect(covered >> 3)
    box = np.s_[max(y - 4, 0) : y + height + 4, max(x - 4, 0) : x + width + 4]
    original = _Moments(grey(pictures[0].image)[box])
    rim = np.ones((2 * max(1, len(covered) // 64) + 1,) * 2, np.uint8)
    rows = []
    for picture in pictures:
        image, inside = grey(picture.image)[box], picture.alpha[box] >> 7
        inner = cv2.erode(inside, rim)
        edge = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((2, 2))).view(bool)
        slopes = np.hypot(*(d[edge] / 8 for d in cv2.spatialGradient(image)))
        clipped = cv2.bitwise_not(cv2.inRange(image, 1, 254))
        values = (
            *picture.luminance(),
            cv2.meanStdDev(cv2.Laplacian(image, cv2.CV_16S), mask=inner)[1].item(),
            float(slopes.sum()) / max(len(slopes), 1),
            cv2.countNonZero(inside) / covered.size,
            cv2.mean(original.ssim(_Moments(image)), pictures[0].alpha[box] >> 7)[0],
            cv2.mean(clipped, inner)[0] / 255,
        )
        rows.append({name: round(value, 5) for name, value in zip(MEASURES, values, strict=True)})
    return rows


class _Moments:
    """An image's local means and variances, for Wang et al.'s (2004) structural similarity."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image.astype(np.float32)
        self.mean = cv2.blur(self.image, SSIM_WINDOW)
        self.square = self.mean * self.mean
        self.variance = cv2.blur(self.image * self.image, SSIM_WINDOW) - self.square

    def ssim(self, other: "_Moments") -> np.ndarray:
        product = self.mean * other.mean
        covariance = cv2.blur(self.image * other.image, SSIM_WINDOW) - product
        c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
        spread = (self.square + other.square + c1) * (self.variance + other.variance + c2)
        return (2 * product + c1) * (2 * covariance + c2) / spread


def blind_choice(originals: np.ndarray, others: np.ndarray) -> tuple[float, str]:
    """How often the best of four fixed rules picks the original of each pair, and that rule."""
    middle = np.median(np.concatenate([originals, others]))
    higher, extremer = (
        (1 + np.sign(difference).mean()) / 2
        for difference in (originals - others, abs(originals - middle) - abs(others - middle))
    )
    rules = {"higher": higher, "lower": 1 - higher, "less typical": extremer}
    rules["more typical"] = 1 - extremer
    best = max(rules, key=rules.__getitem__)
    return float(rules[best]), best


def audit_rows(faces: Sequence[Sequence[Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """One row per condition, from each face's rows: mean measures, and blind choices by cue."""
    rows = []
    for condition in zip(*faces, strict=True):
        row = {name: condition[0][name] for name in ("mode", "components")}
        row |= {name: float(np.mean([r[name] for r in condition])) for name in (*MEASURES, "error")}
        for cue in CUES if row["components"] else ():
            row[f"{cue}_picked"], row[f"{cue}_rule"] = blind_choice(
                np.array([face[0][cue] for face in faces]), np.array([r[cue] for r in condition])
            )
        rows.append(row)
    return rows
