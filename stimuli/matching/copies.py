"""Which matched photographs are copies of one photograph."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.matching.likeness import detail_of
from facespace.stimuli.space import frame

THUMBNAIL_PX, MAX_VIEW_PX = 48, 128  # at which views are first compared, and then closely
SIMILAR_VIEW = 0.9  # the correlation of thumbnails above which they get that close look
NEAREST = 3  # the most views that one is closely compared with
# A copy with the coarsest JPEG differs by 0.5, and the faintest smile by 0.9.
MAX_COPY_DIFFERENCE = 0.55


def find_copies(faces: Sequence[Placed]) -> list[tuple[Placed, Placed]]:
    """Pairs of an original and its copy, which may be resized, cropped, mirrored or recoloured."""
    if len(faces) < 2:
        return []
    thumbnails = np.array([_view(face, THUMBNAIL_PX) for face in faces])
    middles = thumbnails[:, *_middle(THUMBNAIL_PX)]
    rows = np.concatenate([middles, middles[:, :, ::-1]]).reshape(2 * len(faces), -1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6
    as_they_are, mirrored = np.split(rows[: len(faces)] @ rows.T, 2, axis=1)
    similarity = np.maximum(as_they_are, mirrored)
    np.fill_diagonal(similarity, 0)

    candidates = set()
    for first, row in enumerate(similarity):
        for second in np.argsort(-row)[:NEAREST]:
            if row[second] > SIMILAR_VIEW:
                candidates.add((min(first, second), max(first, second)))

    def is_a_copy(pair: tuple[int, int]) -> bool:
        is_mirrored = mirrored[pair] > as_they_are[pair]
        return _difference(faces[pair[0]], faces[pair[1]], is_mirrored) < MAX_COPY_DIFFERENCE

    pairs = sorted(candidates)
    copies = []
    for (first, second), is_copy in zip(pairs, parallel_map(is_a_copy, pairs), strict=True):
        if is_copy:
            original, copy = sorted([faces[first], faces[second]], key=_claim_to_stay)
            copies.append((original, copy))
    return copies


def _claim_to_stay(face: Placed) -> tuple[int, int]:
    """The one with more pixels comes first, or else the one with the shorter name."""
    width, height = face.size
    return -width * height, len(face.source.name)


def _view(face: Placed, size: int) -> np.ndarray:
    """The edges in a photograph as it was taken, in the frame."""
    match = face.match
    if face.open_mouth:
        match = replace(match, patch=face.open_mouth.patch)
    return detail_of(match.view(size), finest=0.8, coarsest=2.5, floor=0.02)


def _middle(size: int) -> tuple[slice, slice]:
    """The rows and columns of a view that show the face."""
    above, beside = size // 6, size // 5
    return np.s_[above:-above, beside:-beside]


def _difference(first: Placed, second: Placed, is_mirrored: bool) -> float:
    """How much two views differ where they differ most, once one is laid on the other.

    An expression changes one place, such as the mouth, and may leave the others as they were.
    """
    coarser_px = frame.SIZE * min(frame.scale_of(face.match.placement) for face in (first, second))
    size = int(np.clip(coarser_px, THUMBNAIL_PX, MAX_VIEW_PX))
    rows, columns = _middle(size)
    view = _view(first, size)[rows, columns].copy()
    other = _view(second, size)
    if is_mirrored:
        other = np.fliplr(other).copy()
    start = frame.shift(columns.start, rows.start)[:2].astype(np.float32)
    try:
        _, matrix = cv2.findTransformECC(view, other, start, cv2.MOTION_AFFINE)
    except cv2.error:  # they have too little in common to be laid on each other
        return np.inf
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    laid_on = cv2.warpAffine(other, matrix, view.shape[::-1], flags=flags)
    local_difference = cv2.GaussianBlur((view - laid_on) ** 2, (0, 0), size / 32)
    return float(np.sqrt(local_difference.max() / np.mean(view**2)))
