"""Which matched photographs show one person, and which are copies of one photograph."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.space import frame

DARK_OFFSET = 20  # grey levels: quietens the noise in shadows

# The skin that is compared, as ellipses in the frame: a centre and two radii. Eyes, nostrils and
# lips look alike in everyone, and change with the expression.
FACE = ((frame.CENTRE, 125), (66, 88))
NO_SKIN = (
    *(((x, 97), (19, 10)) for x, _ in frame.PUPILS),
    ((frame.CENTRE, 143), (24, 11)),
    ((frame.CENTRE, 178), (44, 27)),
)
# In studio photographs, different people reach 0.15, and a person's smile and neutral face 0.23 or
# more. Two with the same pose and light from the same side can reach 0.26 in the first measure.
SAME_PERSON, SURELY_THE_SAME = 0.2, 0.35
MIN_FACES_FOR_A_MEAN = 20  # in a smaller set, too much of the average face is each person's own

THUMBNAIL_PX, MAX_VIEW_PX = 48, 128  # at which views are first compared, and then closely
SIMILAR_VIEW = 0.9  # the correlation of thumbnails above which they get that close look
NEAREST = 3  # the most views that one is closely compared with
# A copy with the coarsest JPEG differs by 0.5, and the faintest smile by 0.9.
MAX_COPY_DIFFERENCE = 0.55


def _detail(image: np.ndarray, finest: float, coarsest: float, floor: float) -> np.ndarray:
    """A band of an image's detail, with its contrast made even. Fainter than `floor` is noise."""
    light = np.log(grey(image).astype(np.float32) + DARK_OFFSET)
    band = cv2.GaussianBlur(light, (0, 0), finest) - cv2.GaussianBlur(light, (0, 0), coarsest)
    return band / np.sqrt(cv2.GaussianBlur(band * band, (0, 0), 2) + floor**2)


def _correlations(rows: np.ndarray) -> np.ndarray:
    unit_rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return unit_rows @ unit_rows.T


def find_lookalikes(
    faces: Sequence[Placed], named_points: np.ndarray
) -> list[tuple[str, str, float]]:
    """Pairs of faces whose skin says that they are one person, by name, and how alike they are."""
    lopsided, beyond_average = _skin_likenesses(faces, named_points)
    are_alike = lopsided > SAME_PERSON
    if len(faces) >= MIN_FACES_FOR_A_MEAN:
        are_alike &= (beyond_average > SAME_PERSON) | (lopsided > SURELY_THE_SAME)
    return [
        (faces[first].source.name, faces[second].source.name, float(lopsided[first, second]))
        for first, second in np.argwhere(np.triu(are_alike, k=1))
    ]


def _skin_likenesses(
    faces: Sequence[Placed], named_points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two correlations (n, n) between the faces' pores, moles, lines and hairs.

    The first is of the difference between left and right. What all faces share is symmetric, so
    this is near 0 for two people, whatever their sex or ancestry, and however small the set. The
    second is of what they have beyond the set's average face.
    """
    to_reference = frame.similarity(frame.PUPILS, named_points[:2])
    is_in_the_frame = np.allclose(to_reference, np.eye(3), atol=1e-3)
    pixels = frame.centres(frame.SIZE)
    is_skin = frame.elliptic_radius(pixels, *FACE) < 1
    for centre, radii in NO_SKIN:
        is_skin &= frame.elliptic_radius(pixels, centre, radii) > 1
    is_skin &= pixels[..., 0] < frame.CENTRE

    def both_sides(face: Placed) -> np.ndarray:
        texture = grey(face.match.texture())
        if not is_in_the_frame:  # images that keep their framing
            texture = frame.sampled(texture, frame.apply(to_reference, pixels), cv2.INTER_CUBIC)
        detail = _detail(texture, finest=0.7, coarsest=1.6, floor=0.003)
        return np.array([detail[is_skin], np.fliplr(detail)[is_skin]])

    sides = np.array(parallel_map(both_sides, faces))
    lopsided = _correlations(sides[:, 0] - sides[:, 1])
    details = sides.reshape(len(sides), -1)
    mean = details.mean(axis=0)
    details -= np.outer(details @ mean / (mean @ mean + 1e-9), mean)
    return lopsided, _correlations(details)


def find_copies(faces: Sequence[Placed]) -> list[tuple[Placed, Placed]]:
    """Pairs of an original and its copy, which may be resized, cropped, mirrored or recoloured."""
    if len(faces) < 2:
        return []
    thumbnails = np.array(parallel_map(lambda face: _view(face, THUMBNAIL_PX), faces))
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
    return _detail(match.view(size), finest=0.8, coarsest=2.5, floor=0.02)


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
