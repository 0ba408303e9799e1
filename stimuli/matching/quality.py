"""Which matched photographs are unfit for the space: failed matches, and second copies."""

from collections.abc import Sequence

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import Match, core
from facespace.stimuli.matching.features import features
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.photos.detection import RESCUE

# A match fails below this share of the set's median quality, or with less given a template.
QUALITY_SHARE = 0.55
MIN_QUALITY = 0.3  # whatever the median: things that are not faces reach this with each other
MAX_CUT_OFF = 0.01  # share of the face that may lie beyond the photograph's edge
# Different people reach 0.55 and 0.33 in the two measures of `_likeness`, and more in a small set.
SAME_DETAIL, SAME_PERSON = 0.76, 0.35
SAME_VIEW = 0.93  # correlation of whole, unwarped views, which even a thumbnail reaches
DOUBTFUL_SHARE = 0.7  # of the median quality: kept, but worth a look
SIZE = 128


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
    if cells is not None and 1 - placed.match.seen(placed.match.shape)[cells].mean() > MAX_CUT_OFF:
        return "the photograph's edge cuts off part of the face. Use a wider crop."
    return None


def _likeness(matches: Sequence[Match], region: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two measures (n, n) of what textures share in fine detail, beyond the average face's.

    The first is a correlation, also with one of them mirrored. The second is partial: it leaves out
    what other faces share too, so that two people of a minority in the set do not look like one.
    """
    inside = core(region, SIZE)
    inside &= inside[:, ::-1]

    def detail(match: Match) -> np.ndarray:
        contrast = features(match.texture(SIZE))[..., 0]
        contrast = contrast - cv2.GaussianBlur(contrast, (0, 0), 1.2)
        return np.array([contrast[inside], contrast[:, ::-1][inside]])

    details = np.array(parallel_map(detail, matches))
    own, mirrored = details[:, 0], details[:, 1]
    mean = own.mean(axis=0)
    for part in (own, mirrored):
        part -= np.outer(part @ mean / (mean @ mean + 1e-9), mean)
        part /= np.linalg.norm(part, axis=1, keepdims=True) + 1e-6
    plain = own @ own.T
    precision = np.linalg.inv(plain + 0.05 * np.eye(len(own)) + 1)
    scale = np.sqrt(precision.diagonal())
    return np.maximum(plain, own @ mirrored.T), -precision / np.outer(scale, scale)


def _same_view(first: Match, second: Match) -> bool:
    a, b = (features(m.patch.sample(m.placement, 48))[6:-6, 10:-10, 0] for m in (first, second))
    return np.corrcoef([a.ravel(), b.ravel(), b[:, ::-1].ravel()])[0, 1:].max() > SAME_VIEW


def compare(
    matches: Sequence[Match], region: np.ndarray
) -> tuple[list[tuple[int, int]], list[tuple[int, int, float]]]:
    """The index pairs that are one photograph, and those that may be one person, with how alike."""
    plain, partial = _likeness(matches, region)
    close = np.argwhere(
        np.triu((plain > SAME_DETAIL) | (partial > SAME_PERSON + 1 / len(plain)), 1)
    ).tolist()
    copies = [(i, j) for i, j in close if _same_view(matches[i], matches[j])]
    return copies, [(i, j, float(partial[i, j])) for i, j in close]
