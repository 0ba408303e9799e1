"""Which matched photographs are unfit for the space: failed matches, and second copies."""

from collections.abc import Sequence

import cv2
import numpy as np

from facespace.parallel import parallel_map

from . import frame
from .correspondence import Match, core
from .detection import RESCUE
from .features import features
from .placing import Placed

# A match fails below this share of the set's median quality, or with half of it given a template.
QUALITY_SHARE = 0.62
MIN_QUALITY = 0.3  # whatever the median: things that are not faces reach this with each other
MAX_CUT_OFF = 0.03  # share of the face that may lie beyond the photograph's edge
# Correlations of two faces' fine detail, once the average is taken out.
SAME_PHOTOGRAPH, SAME_PERSON = 0.7, 0.36
SIZE = 128


def seen(placed: Placed) -> np.ndarray:
    """Which cells of the reference's grid lie within the photograph."""
    points = frame.apply(placed.match.placement, frame.centres(frame.GRID) + placed.match.shape)
    return ((points > -1) & (points < placed.size)).all(axis=2)


def fault(placed: Placed, typical_quality: float, cells: np.ndarray | None) -> str | None:
    """Why a match is unfit, if it is. The photograph must cover the grid's `cells`."""
    limit = max(QUALITY_SHARE * typical_quality, MIN_QUALITY)
    remedy = f"If it is a frontal, uncovered face, add {RESCUE}."
    if placed.source.template:
        limit, remedy = limit * 0.6, f"Check the points in {placed.source.template.name}."
    if not placed.match.quality >= limit:
        return (
            f"no face that matches the others: quality {placed.match.quality:.2f} is below "
            f"{limit:.2f}. {remedy}"
        )
    if cells is not None and 1 - seen(placed)[cells].mean() > MAX_CUT_OFF:
        return "the photograph's edge cuts off part of the face. Use a wider crop."
    return None


def likeness(matches: Sequence[Match], region: np.ndarray) -> np.ndarray:
    """Correlations (n, n) of the textures' detail, as they are or with one of them mirrored."""
    inside = core(region, SIZE)
    inside &= inside[:, ::-1]

    def detail(match: Match) -> np.ndarray:
        contrast = features(match.texture(SIZE))[..., 0]
        contrast = contrast - cv2.GaussianBlur(contrast, (0, 0), 1.2)
        return np.array([contrast[inside], contrast[:, ::-1][inside]])

    details = np.array(parallel_map(detail, matches))
    details -= details.mean(axis=0)
    details /= np.linalg.norm(details, axis=2, keepdims=True) + 1e-6
    return np.maximum(*(details[:, 0] @ details[:, side].T for side in (0, 1)))


def pairs(correlations: np.ndarray, above: float) -> list[tuple[int, int]]:
    """Each earlier and later index whose likeness is `above` a level."""
    return [(int(i), int(j)) for i, j in np.argwhere(np.triu(correlations, 1) > above)]
