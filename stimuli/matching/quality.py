"""Which matched photographs are unfit for the space, and which are worth a look."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.photos.unusable import RESCUE
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.masks import HALF
from facespace.wording import some

QUALITY_SHARE = 0.55  # a match fails below this share of the set's typical quality
MIN_QUALITY = 0.3  # whatever is typical: things that are not faces reach this with each other
MIN_QUALITY_OF_A_PAIR = 0.35  # each has only the other to resemble
MARKED_LENIENCE = 0.6  # of any of those limits, for a face that a user has marked as one
DOUBTFUL_SHARE, DOUBTFUL_QUALITY = 0.7, 0.4  # below either, a match is kept but worth a look
# What different people reach in a set of so many faces. Photographs of one person reach 0.9, and
# must not make someone else's look like a failure.
USUAL_QUALITY = {2: 0.55, 3: 0.6, 5: 0.68, 10: 0.72, 20: 0.76, 100: 0.8}
# Of a part's typical quality. True matches of beards and smiles keep more, and false ones 0.45.
DOUBTFUL_PART_SHARE = 0.58
MAX_CUT_OFF = 0.01  # share of the face that may lie beyond the photograph's edge


class Standard:
    """What can be asked of a match, in a set whose faces have these qualities."""

    def __init__(self, qualities: Sequence[float]) -> None:
        usual = np.interp(len(qualities), list(USUAL_QUALITY), list(USUAL_QUALITY.values()))
        self._typical = float(min(np.median(qualities), usual))
        self._failure = max(QUALITY_SHARE * self._typical, MIN_QUALITY)
        if len(qualities) == 2:
            self._failure = MIN_QUALITY_OF_A_PAIR

    def least_quality(self, face: Placed) -> float:
        """The quality below which this face's match has failed."""
        return MARKED_LENIENCE * self._failure if face.source.is_marked else self._failure

    def has_failed(self, face: Placed) -> bool:
        return not face.match.quality >= self.least_quality(face)  # it may be NaN

    def is_weak(self, quality: float) -> bool:
        return quality < max(DOUBTFUL_SHARE * self._typical, DOUBTFUL_QUALITY)


def faults(faces: Sequence[Placed], standard: Standard, mask: np.ndarray | None) -> dict[Path, str]:
    """Why each unfit face is unfit. A photograph must cover the reference's `mask`, if given."""
    cells = None if mask is None else resized(mask, frame.GRID) > HALF
    reasons = {}
    for face in faces:
        path, template = face.source.path, face.source.template
        if standard.has_failed(face):
            remedy = f"If it is a frontal, uncovered face, add {RESCUE}."
            if template:
                remedy = f"Check the points in {template.name}."
            elif face.source.points:
                remedy = "Check the points that you placed, or undo them."
            reasons[path] = (
                f"no face that matches the others: quality {face.match.quality:.2f} is below "
                f"{standard.least_quality(face):.2f}. {remedy}"
            )
        elif cells is not None and 1 - face.match.seen()[cells].mean() > MAX_CUT_OFF:
            reasons[path] = "the photograph's edge cuts off part of the face. Use a wider crop."
    return reasons


def doubts(faces: Sequence[Placed]) -> list[str | None]:
    """For each face, what a user should look at, though the face as a whole may match well."""
    typical = np.median([face.match.part_qualities for face in faces], axis=0)

    def doubt(face: Placed) -> str | None:
        sentences = [face.matte.doubt] if face.matte and face.matte.doubt else []
        are_weak = np.less(face.match.part_qualities, DOUBTFUL_PART_SHARE * typical)
        weak_parts = [part for part, is_weak in zip(frame.PARTS, are_weak, strict=True) if is_weak]
        if weak_parts and not face.source.points:
            sentences.append(
                f"The match is poor at its {some(weak_parts)}. See whether something covers that "
                "part, and whether the points lie on it."
            )
        return " ".join(sentences) or None

    return [doubt(face) for face in faces]
