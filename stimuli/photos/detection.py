"""Finding the face in a photograph.

scikit-image's cascade proposes boxes, from large to small and, if need be, on a tilted image. Each
is then searched for the starting face, which places it. A face counts on the cascade's votes and
that likeness together: the likeness alone would be harder on dark skin.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facespace.stimuli.photos.pose import refined
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.unusable import RESCUE, Unusable
from facespace.stimuli.space import frame

SIDES = (96, 136, 192, 272, 384, 544, 768)  # of thumbnails: the last finds a face 1/32 as wide
MAX_TILTED_SIDE = 384  # larger thumbnails take too long to search three times
ROLLS_DEG = (0, -16, 16)
MAX_ASPECT = 8  # a longer strip is no portrait, and its thumbnails would be huge
PAD = 8  # pixels around a thumbnail, since a box is wider than a tightly cropped face

# The cascade's boxes, in pixels of a thumbnail. A larger face was seen in an earlier thumbnail.
SMALLEST_BOX, LARGEST_BOX = 24, 44
MIN_BOX_PX = 55  # in the photograph: a smaller face has too little detail to be worth the search
BOX_PUPILS = np.array([[-0.185, -0.115], [0.185, -0.115]])  # in box widths, from its centre
SAME_BOX = np.array([0.25, 0.25, 0.4])  # hits this close in x, y and width, in widths, are one box
MAX_BOXES = 6  # examined in each thumbnail
FEW_VOTES = 3  # such a box is not examined if it lies on a sure face
BESIDE = 0.7  # of that face's box: one whose centre is further off may hold another face

# Confidence: enough to try the match, which has its own check, and more than clutter reaches.
POSSIBLE, SURE = 0.8, 1.5
LIKE_SIZE = 0.65  # a second face at least this wide, relative to the first, is a rival
MAX_CHOICES = 4


@dataclass(frozen=True)
class _Spacing:
    """From one of the cascade's boxes to the next: in its own pixels, and in size."""

    step: float
    growth: float


CLOSE_LOOK = _Spacing(step=1, growth=1.15)
GLANCE = _Spacing(step=1.55, growth=1.22)  # about a quarter as many boxes


@dataclass(frozen=True)
class _Box:
    """A cluster of the cascade's hits, each of which is a vote."""

    votes: int
    centre: np.ndarray
    width: float


@dataclass(frozen=True)
class _Candidate:
    placement: np.ndarray
    confidence: float

    @property
    def scale(self) -> float:
        return frame.scale_of(self.placement)

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE

    def _distance(self, other: "_Candidate") -> float:
        """Between the two faces' middles, in pupil distances of the larger."""
        x, y, _ = (self.placement - other.placement) @ [frame.CENTRE, frame.CENTRE, 1]
        return np.hypot(x, y) / frame.PUPIL_DISTANCE / max(self.scale, other.scale)

    def overlaps(self, other: "_Candidate") -> bool:
        return self._distance(other) < 1.5

    def repeats(self, other: "_Candidate") -> bool:
        return self._distance(other) < 0.2 and abs(np.log(self.scale / other.scale)) < 0.2


def find_face(image: Image.Image) -> list[np.ndarray]:
    """The likely placement of the photograph's one main face, then any that might be it instead."""
    candidates = sorted(_candidates(image), key=lambda face: -face.confidence)
    if not candidates:
        raise Unusable(f"no face was found. If there is one, add {RESCUE}.")
    main = _main_face(candidates)
    chosen = [main]
    for face in candidates:
        # Lips and a chin can pass for a small face, and a whole head for a large one.
        might_be_the_face = face.overlaps(main) or not main.is_sure
        if might_be_the_face and not any(face.repeats(other) for other in chosen):
            chosen.append(face)
    return [face.placement for face in chosen[:MAX_CHOICES]]


def _main_face(candidates: list[_Candidate]) -> _Candidate:
    """The largest of the separate faces, given candidates from the most confident down."""
    separate = [candidates[0]]
    for face in candidates[1:]:
        if face.is_sure and not any(face.overlaps(other) for other in separate):
            separate.append(face)
    main, *others = sorted(separate, key=lambda face: -face.scale)
    if others and others[0].scale >= LIKE_SIZE * main.scale:
        raise Unusable(f"several faces of like size. Crop it to one, or add {RESCUE}.")
    return main


def _candidates(image: Image.Image) -> list[_Candidate]:
    """Search ever larger thumbnails, until a face is sure and no rival to it can be left."""
    shorter, longer = sorted(image.size)
    if shorter < SMALLEST_BOX or longer > MAX_ASPECT * shorter:
        return []
    found: list[_Candidate] = []
    for side in SIDES:
        smallest_box_px = SMALLEST_BOX * shorter / side
        if side > SIDES[0] and smallest_box_px < MIN_BOX_PX:
            break
        binning = max(1, shorter // (2 * side))
        patch = Patch(np.asarray(image.reduce(binning)), frame.scaling(binning))
        found += _at_one_size(patch, side, found)
        largest_sure_scale = max((face.scale for face in found if face.is_sure), default=0)
        smallest_scale_searched = smallest_box_px * np.ptp(BOX_PUPILS[:, 0]) / frame.PUPIL_DISTANCE
        if LIKE_SIZE * largest_sure_scale >= 0.9 * smallest_scale_searched:
            break
    return found


def _at_one_size(patch: Patch, side: int, earlier: list[_Candidate]) -> list[_Candidate]:
    """A portrait needs only a glance, if that shows one sure face and no sign of another."""
    if side == SIDES[0]:
        glimpsed = _search(patch, side, roll_deg=0, spacing=GLANCE)
        sure = [face for face in glimpsed if face.is_sure]
        if sure and all(face.overlaps(sure[0]) for face in glimpsed):
            return glimpsed
    found: list[_Candidate] = []
    for roll_deg in ROLLS_DEG if side <= MAX_TILTED_SIDE else [0]:
        found += _search(patch, side, roll_deg, CLOSE_LOOK)
        if any(face.is_sure for face in earlier + found):
            break
    return found


def _search(patch: Patch, side: int, roll_deg: float, spacing: _Spacing) -> list[_Candidate]:
    """The faces that the cascade's boxes hold, on a thumbnail whose shorter side is `side`."""
    thumbnail, to_photograph = _thumbnail(patch, side, roll_deg)
    largest_box = min(thumbnail.shape) if side == SIDES[0] else LARGEST_BOX
    found: list[_Candidate] = []
    boxes = _boxes(thumbnail, largest_box, spacing)
    for box in boxes:
        is_beside = np.linalg.norm(box.centre - boxes[0].centre) > BESIDE * boxes[0].width
        if box.votes < FEW_VOTES and found and found[0].is_sure and not is_beside:
            continue
        pupils = BOX_PUPILS * box.width + box.centre
        placement, likeness = refined(patch, to_photograph @ frame.similarity(frame.PUPILS, pupils))
        confidence = min(box.votes / 8, SURE) + 2 * likeness
        found.append(_Candidate(placement, confidence))
    return [face for face in found if face.confidence >= POSSIBLE]


def _thumbnail(patch: Patch, side: int, roll_deg: float) -> tuple[np.ndarray, np.ndarray]:
    """A grey, evenly lit and tilted thumbnail, and the matrix from it to the photograph."""
    grey = cv2.cvtColor(patch.pixels, cv2.COLOR_RGB2GRAY)
    factor = side / min(grey.shape)
    grey = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    grey = np.log(grey + np.float32(10))
    grey -= 0.6 * cv2.GaussianBlur(grey, (0, 0), 14)  # light from one side misleads the cascade
    grey = cv2.copyMakeBorder(grey, PAD, PAD, PAD, PAD, cv2.BORDER_REPLICATE)
    height, width = grey.shape
    turn = frame.rotation(roll_deg, about=(width / 2, height / 2))
    grey = cv2.warpAffine(grey, turn[:2], (width, height), borderMode=cv2.BORDER_REPLICATE)
    upright_to_photograph = patch.origin @ frame.scaling(1 / factor) @ frame.shift(-PAD, -PAD)
    return grey, upright_to_photograph @ np.linalg.inv(turn)


@cache
def _cascade() -> Any:
    from skimage.feature import Cascade  # here, as it loads scipy, and a rebuild seldom needs it

    return Cascade(str(files("skimage") / "data" / "lbpcascade_frontalface_opencv.xml"))


def _boxes(thumbnail: np.ndarray, largest: int, spacing: _Spacing) -> list[_Box]:
    """The clusters of the cascade's hits, most votes first."""
    detections = _cascade().detect_multi_scale(
        img=thumbnail,
        scale_factor=spacing.growth,
        step_ratio=spacing.step,
        min_size=(SMALLEST_BOX, SMALLEST_BOX),
        max_size=(largest, largest),
        min_neighbor_number=1,
        intersection_score_threshold=2,  # which none reaches, so that every hit is reported
    )
    hits = np.array(  # the x and y of each centre, and the width
        [(d["c"] + d["width"] / 2, d["r"] + d["width"] / 2, d["width"]) for d in detections]
    )
    boxes: list[_Box] = []
    while len(hits) and len(boxes) < MAX_BOXES:
        tolerances = hits[:, None, 2:] * SAME_BOX
        are_near = (np.abs(hits[:, None] - hits) < tolerances).all(axis=2)
        members = are_near[are_near.sum(axis=1).argmax()]
        x, y, width = hits[members].mean(axis=0)
        boxes.append(_Box(members.sum(), np.array([x, y]), width))
        hits = hits[~members]
    return boxes
