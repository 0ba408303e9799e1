"""Which matched photographs show one person."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.matching.framing import Placed
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized

DARK_OFFSET = 20  # grey levels: quietens the noise in shadows
COARSE_PX = 128  # at this size, a blurred or noisy photograph keeps its detail

# Ellipses in the frame, each as its centre and radii.
FACE = ((frame.CENTRE, 125), (66, 88))
MOUTH = ((frame.CENTRE, 178), (44, 27))
NOSTRILS = ((frame.CENTRE, 143), (24, 11))
EYES = [((x, 97), (19, 10)) for x, _ in frame.PUPILS]

# In studio photographs, different people's skin reaches 0.15, and that of a person's smile and
# neutral face 0.21 or more. Two people with the same pose and side light can reach 0.27.
SAME_SKIN, SURELY_THE_SAME_SKIN = 0.2, 0.35
MIN_FACES_FOR_A_MEAN = 20  # in a smaller set, too much of the average face is each person's own
# Different people's features reach 0.2 in a large set, and 0.42 among six faces.
SAME_FEATURES, SMALL_SET_ALLOWANCE = 0.22, 0.75  # the second is divided by the root of their number
MIN_FACES_FOR_FEATURES = 6
RIDGE = 0.05  # keeps the correlations of near copies invertible


def find_lookalikes(
    faces: Sequence[Placed], named_points: np.ndarray
) -> list[tuple[str, str, float]]:
    """Pairs of faces that are one person, by name, and the likeness of their skin.

    Either their pores, moles and hairs agree or, as blur hides those, their finer features do.
    """
    skins, features = _details(faces, named_points)
    # What all faces share is symmetric. So the difference between left and right is unrelated in
    # two people, whatever their sex or ancestry, and however small the set.
    likeness = _correlations(skins[:, 0] - skins[:, 1])
    are_alike = likeness > SAME_SKIN
    if len(faces) >= MIN_FACES_FOR_A_MEAN:
        is_confirmed = _correlations(_beyond_average(skins.reshape(len(faces), -1))) > SAME_SKIN
        are_alike &= is_confirmed | (likeness > SURELY_THE_SAME_SKIN)
    if len(faces) >= MIN_FACES_FOR_FEATURES:
        limit = SAME_FEATURES + SMALL_SET_ALLOWANCE / np.sqrt(len(faces))
        are_alike |= _partial_correlations(_beyond_average(features)) > limit
    return [
        (faces[first].source.name, faces[second].source.name, float(likeness[first, second]))
        for first, second in np.argwhere(np.triu(are_alike, k=1))
    ]


def detail_of(
    image: np.ndarray, finest: float = 0.7, coarsest: float = 1.6, floor: float = 0.003
) -> np.ndarray:
    """A band of an image's detail, with its contrast made even. Fainter than `floor` is noise."""
    light = np.log(grey(image).astype(np.float32) + DARK_OFFSET)
    band = cv2.GaussianBlur(light, (0, 0), finest) - cv2.GaussianBlur(light, (0, 0), coarsest)
    return band / np.sqrt(cv2.GaussianBlur(band * band, (0, 0), 2) + floor**2)


def _details(faces: Sequence[Placed], named_points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The skin (n, 2, pixels) on either side of each face, and its coarser features (n, pixels)."""
    to_reference = frame.similarity(frame.PUPILS, named_points[:2])
    is_in_the_frame = np.allclose(to_reference, np.eye(3), atol=1e-3)
    pixels = frame.centres(frame.SIZE)
    is_left_skin = _face_without([MOUTH, NOSTRILS, *EYES], frame.SIZE)
    is_left_skin &= pixels[..., 0] < frame.CENTRE
    holds_still = _face_without([MOUTH], COARSE_PX)

    def details(face: Placed) -> tuple[list[np.ndarray], np.ndarray]:
        grey_patch = replace(face.match.patch, pixels=grey(face.match.patch.pixels))
        texture = replace(face.match, patch=grey_patch).texture()
        if not is_in_the_frame:  # images that keep their framing
            texture = frame.sampled(texture, frame.apply(to_reference, pixels), cv2.INTER_CUBIC)
        fine, coarse = detail_of(texture), detail_of(resized(texture, COARSE_PX))
        return [fine[is_left_skin], np.fliplr(fine)[is_left_skin]], coarse[holds_still]

    skins, features = zip(*parallel_map(details, faces), strict=True)
    return np.array(skins), np.array(features)


def _face_without(parts: Sequence[tuple[frame.Point, frame.Point]], size: int) -> np.ndarray:
    pixels = frame.centres(size)
    inside = frame.elliptic_radius(pixels, *FACE) < 1
    for centre, radii in parts:
        inside &= frame.elliptic_radius(pixels, centre, radii) > 1
    return inside


def _beyond_average(rows: np.ndarray) -> np.ndarray:
    """Each row, less as much of the average row as it holds."""
    mean = rows.mean(axis=0)
    return rows - np.outer(rows @ mean / (mean @ mean + 1e-9), mean)


def _correlations(rows: np.ndarray) -> np.ndarray:
    unit_rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return unit_rows @ unit_rows.T


def _partial_correlations(rows: np.ndarray) -> np.ndarray:
    """What two rows share and no others do, so that two of a minority do not look like one."""
    # Without their mean, the rows sum to nearly zero. Adding 1 gives that direction back.
    precision = np.linalg.inv(_correlations(rows) + RIDGE * np.eye(len(rows)) + 1)
    scales = np.sqrt(precision.diagonal())
    return -precision / np.outer(scales, scales)
