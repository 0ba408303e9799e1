"""Which matched photographs are unfit for the space: failed matches, and second copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import core
from facespace.stimuli.matching.features import LUMINANCE, features
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.match import Match
from facespace.stimuli.photos.unusable import RESCUE
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF

QUALITY_SHARE = 0.55  # a match fails below this share of the set's median quality
MIN_QUALITY = 0.3  # whatever the median: things that are not faces reach this with each other
TEMPLATE_LENIENCE = 0.6  # of either limit, for a face that a user has marked as one
DOUBTFUL_SHARE = 0.7  # of the median quality: kept, but worth a look
MAX_CUT_OFF = 0.01  # share of the face that may lie beyond the photograph's edge

# Different people reach 0.55 and 0.33 in the two measures of `_likeness`, and more in a small set.
SAME_DETAIL, SAME_PERSON = 0.76, 0.35
SAME_VIEW = 0.93  # correlation of whole, unwarped views, which even a thumbnail reaches
DETAIL_SIZE, VIEW_SIZE = 128, 48  # pixels at which each is compared
RIDGE = 0.05  # keeps the correlations of exact copies invertible


def least_quality(face: Placed, typical_quality: float) -> float:
    """The quality below which this face's match has failed."""
    limit = max(QUALITY_SHARE * typical_quality, MIN_QUALITY)
    return TEMPLATE_LENIENCE * limit if face.source.is_marked else limit


def has_failed(face: Placed, typical_quality: float) -> bool:
    return not face.match.quality >= least_quality(face, typical_quality)  # it may be NaN


def faults(
    faces: Sequence[Placed], typical_quality: float, mask: np.ndarray | None
) -> dict[Path, str]:
    """Why each unfit face is unfit. A photograph must cover the reference's `mask`, if given."""
    cells = None if mask is None else resized(mask, frame.GRID) > HALF
    reasons = {}
    for face in faces:
        path, template = face.source.path, face.source.template
        if has_failed(face, typical_quality):
            remedy = f"If it is a frontal, uncovered face, add {RESCUE}."
            if template:
                remedy = f"Check the points in {template.name}."
            elif face.source.points:
                remedy = "Check the points that you placed, or undo them."
            reasons[path] = (
                f"no face that matches the others: quality {face.match.quality:.2f} is below "
                f"{least_quality(face, typical_quality):.2f}. {remedy}"
            )
        elif cells is not None and 1 - face.match.seen()[cells].mean() > MAX_CUT_OFF:
            reasons[path] = "the photograph's edge cuts off part of the face. Use a wider crop."
    return reasons


@dataclass(frozen=True)
class Lookalikes:
    """Two faces that may be one person, or even one photograph."""

    first: Placed
    second: Placed
    likeness: float
    are_one_photograph: bool

    def original_and_copy(self) -> list[Placed]:
        """The one with more pixels comes first, or else the one with the shorter name."""
        return sorted(
            [self.first, self.second], key=lambda face: (-np.prod(face.size), len(face.source.name))
        )


def find_lookalikes(faces: Sequence[Placed], region: np.ndarray) -> list[Lookalikes]:
    plain, partial = _likeness([face.match for face in faces], region)
    are_alike = (plain > SAME_DETAIL) | (partial > SAME_PERSON + 1 / len(faces))
    pairs = []
    for i, j in np.argwhere(np.triu(are_alike, k=1)):
        are_one_photograph = _have_the_same_view(faces[i].match, faces[j].match)
        pairs.append(Lookalikes(faces[i], faces[j], float(partial[i, j]), are_one_photograph))
    return pairs


def _likeness(matches: Sequence[Match], region: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two measures (n, n) of what textures share in fine detail, beyond the average face's.

    The first is a correlation, also with one of them mirrored. The second is partial: it leaves out
    what other faces share too, so that two people of a minority in the set do not look like one.
    """
    inside = core(region, DETAIL_SIZE)
    inside &= np.fliplr(inside)

    def detail_and_its_mirror(match: Match) -> np.ndarray:
        contrast = features(match.texture(DETAIL_SIZE))[..., LUMINANCE]
        detail = contrast - cv2.GaussianBlur(contrast, (0, 0), 1.2)
        return np.array([detail[inside], np.fliplr(detail)[inside]])

    both = np.array(parallel_map(detail_and_its_mirror, matches))
    details, mirrored = both[:, 0], both[:, 1]
    mean = details.mean(axis=0)
    for rows in (details, mirrored):
        amounts_of_mean = rows @ mean / (mean @ mean + 1e-9)
        rows -= np.outer(amounts_of_mean, mean)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
    correlations = details @ details.T
    # Without their mean, the rows sum to nearly zero. Adding 1 gives that direction back.
    precision = np.linalg.inv(correlations + RIDGE * np.eye(len(details)) + 1)
    scales = np.sqrt(precision.diagonal())
    partial_correlations = -precision / np.outer(scales, scales)
    return np.maximum(correlations, details @ mirrored.T), partial_correlations


def _have_the_same_view(first: Match, second: Match) -> bool:
    def middle(match: Match) -> np.ndarray:
        return features(match.view(VIEW_SIZE))[6:-6, 10:-10, LUMINANCE]

    view, other = middle(first), middle(second)
    _, *correlations = np.corrcoef([view.ravel(), other.ravel(), np.fliplr(other).ravel()])[0]
    return bool(max(correlations) > SAME_VIEW)
