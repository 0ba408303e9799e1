"""Which matched photographs are unfit for the space: failed matches, and faces cut off."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.photos.unusable import RESCUE
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF

QUALITY_SHARE = 0.55  # a match fails below this share of the set's median quality
MIN_QUALITY = 0.3  # whatever the median: things that are not faces reach this with each other
TEMPLATE_LENIENCE = 0.6  # of either limit, for a face that a user has marked as one
DOUBTFUL_SHARE = 0.7  # of the median quality: kept, but worth a look
MAX_CUT_OFF = 0.01  # share of the face that may lie beyond the photograph's edge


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
