"""Finding the face in a photograph.

scikit-image's cascade proposes boxes, from large to small and, if need be, on a tilted image. Each
is then searched for the average synthetic head, which places it. A face counts on the cascade's
votes and that likeness together: the likeness alone would be harder on dark skin.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product

import cv2
import numpy as np
from PIL import Image
from skimage.feature import Cascade

from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching.features import features
from facespace.stimuli.photos.reading import Patch, Unusable
from facespace.stimuli.space import frame

WINDOW = 24  # the cascade's smallest box, in pixels of a thumbnail
SIDES = (96, 136, 192, 272, 384, 544, 768)  # of thumbnails: the last finds a face 1/32 as wide
BOX_POINTS = np.array([[-0.185, -0.115], [0.185, -0.115]])  # pupils, from a box's centre
LIKE_SIZE = 0.65  # a second face at least this wide, relative to the first, is a rival
# Confidence: enough to try the match, which has its own check, and more than clutter reaches.
FACE, SURE = 0.8, 1.5
MIN_BOX_PX = 55  # a smaller face has too little detail to be worth the search
PAD = 8  # pixels around a thumbnail, since a box is wider than a tightly cropped face
MAX_CHOICES = 4
MAX_BOXES = 6  # examined in each thumbnail
SEARCH_SIZE, REACH = 64, 4  # the frame is searched at this size, this many pixels each way
ROWS, COLUMNS = slice(12, 54), slice(14, 50)  # brows to lips, with room to turn
RESCUE = "a template that gives its pupils and mouth"


@dataclass(frozen=True)
class _Found:
    placement: np.ndarray
    confidence: float

    @property
    def scale(self) -> float:
        return frame.scale_of(self.placement)

    def _distance(self, other: "_Found") -> float:
        """Between the two faces' middles, in pupil distances of the larger."""
        apart = (self.placement - other.placement) @ [127.5, 127.5, 1]
        return np.hypot(*apart[:2]) / frame.PUPIL_DISTANCE / max(self.scale, other.scale)

    def overlaps(self, other: "_Found") -> bool:
        return self._distance(other) < 1.5

    def repeats(self, other: "_Found") -> bool:
        return self._distance(other) < 0.2 and abs(np.log(self.scale / other.scale)) < 0.2


@cache
def average_head() -> tuple[Patch, np.ndarray]:
    """The average synthetic head, and its placement."""
    head = heads.average_head()
    pupils = heads.project(head, heads.POINTS["pupils"])
    return Patch(heads.render(head), np.eye(3)), frame.similarity(frame.NAMED_POINTS[:2], pupils)


@cache
def _cascade() -> Cascade:
    return Cascade(str(files("skimage") / "data" / "lbpcascade_frontalface_opencv.xml"))


@cache
def _poses() -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Turns and scalings of the frame, and for each the head's features and their weights."""
    patch, placement = average_head()
    changes, templates, weights = [], [], []
    for roll, scale in product(range(-18, 19, 6), 1.09 ** np.arange(-2, 3)):
        change = np.vstack([cv2.getRotationMatrix2D((127.5, 127.5), roll, scale), [0, 0, 1]])
        back = np.linalg.inv(change)
        x, y = frame.apply(back, frame.centres(SEARCH_SIZE))[ROWS, COLUMNS].transpose(2, 0, 1)
        weight = np.clip(5 * (1 - np.hypot((x - 127.5) / 66, (y - 126) / 76)), 0, 1)
        template = features(patch.sample(placement @ back, SEARCH_SIZE))[ROWS, COLUMNS]
        template /= np.sqrt((weight[..., None] * template**2).sum())
        changes.append(change)
        templates.append((weight[..., None] * template).ravel())
        weights.append(weight.ravel())
    return changes, np.array(templates), np.array(weights)


def _refined(patch: Patch, placement: np.ndarray) -> tuple[np.ndarray, float]:
    """The placement nearby that correlates best with the average head, and that correlation."""
    changes, templates, weights = _poses()
    seen = features(patch.sample(placement, SEARCH_SIZE))
    energy = cv2.transform(seen * seen, np.ones((1, 4)))
    shifts = list(product(range(-REACH, REACH + 1), repeat=2))
    windows = [
        np.s_[ROWS.start + dy : ROWS.stop + dy, COLUMNS.start + dx : COLUMNS.stop + dx]
        for dx, dy in shifts
    ]
    products, energies = (
        np.array([image[window] for window in windows]).reshape(len(windows), -1) @ bank.T
        for image, bank in ((seen, templates), (energy, weights))
    )
    scores = products / np.sqrt(energies + 1e-3)
    shift, pose = np.unravel_index(scores.argmax(), scores.shape)
    moved = frame.scaling(1, *np.multiply(shifts[shift], frame.SIZE / SEARCH_SIZE))
    return placement @ moved @ changes[pose], float(scores[shift, pose])


def _search(patch: Patch, side: int, roll: float) -> list[_Found]:
    """The faces that the cascade's boxes hold, on a thumbnail whose shorter side is `side`."""
    grey = cv2.cvtColor(patch.pixels, cv2.COLOR_RGB2GRAY)
    factor = side / min(grey.shape)
    grey = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    grey = np.log(grey + np.float32(10))
    grey -= 0.6 * cv2.GaussianBlur(grey, (0, 0), 14)  # light from one side misleads the cascade
    grey = cv2.copyMakeBorder(grey, PAD, PAD, PAD, PAD, cv2.BORDER_REPLICATE)
    turn = cv2.getRotationMatrix2D(np.array(grey.shape[::-1]) / 2, roll, 1)
    grey = cv2.warpAffine(grey, turn, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    to_photograph = patch.origin @ frame.scaling(1 / factor) @ frame.scaling(1, -PAD, -PAD)
    to_photograph = to_photograph @ np.linalg.inv(np.vstack([turn, [0, 0, 1]]))
    found: list[_Found] = []
    for votes, centre, width in _boxes(grey, min(grey.shape) if side == SIDES[0] else 44):
        if votes < 3 and found and found[0].confidence >= SURE:
            break
        pupils = BOX_POINTS * width + centre
        box = to_photograph @ frame.similarity(frame.NAMED_POINTS[:2], pupils)
        placement, likeness = _refined(patch, box)
        if abs(np.log(complex(*np.linalg.solve(box, placement)[:2, 0]))) > 0.15:
            placement, likeness = _refined(patch, placement)  # it may have met the search's limit
        found.append(_Found(placement, min(votes / 8, 1.5) + 2 * likeness))
    return [face for face in found if face.confidence >= FACE]


def _boxes(grey: np.ndarray, largest: int) -> list[tuple[int, np.ndarray, float]]:
    """The votes, centre and width of each cluster of the cascade's hits, most votes first."""
    hits = _cascade().detect_multi_scale(grey, 1.15, 1, (WINDOW,) * 2, (largest,) * 2, 1, 2)
    boxes = np.array([[h["c"], h["r"], 0] + h["width"] * np.array([0.5, 0.5, 1]) for h in hits])
    clusters: list[tuple[int, np.ndarray, float]] = []
    while len(boxes) and len(clusters) < MAX_BOXES:
        near = (np.abs(boxes[:, None] - boxes) < boxes[:, None, 2:] * [0.25, 0.25, 0.4]).all(axis=2)
        members = near[near.sum(axis=1).argmax()]
        mean = boxes[members].mean(axis=0)
        clusters.append((members.sum(), mean[:2], mean[2]))
        boxes = boxes[~members]
    return clusters


def find_face(image: Image.Image) -> list[np.ndarray]:
    """The likely placement of the photograph's one main face, then any that might be it instead."""
    found: list[_Found] = []
    for side in SIDES:
        too_fine = side > SIDES[0] and WINDOW * min(image.size) / side < MIN_BOX_PX
        if too_fine or max(image.size) > 8 * min(image.size) or min(image.size) < WINDOW:
            break
        factor = max(1, min(image.size) // (2 * side))
        patch = Patch(np.asarray(image.reduce(factor)), frame.scaling(factor))
        for roll in (0, -16, 16) if side < 400 else (0,):
            found += _search(patch, side, roll)
            if sure := [face.scale for face in found if face.confidence >= SURE]:
                break
        smallest = WINDOW * np.ptp(BOX_POINTS[:, 0]) / frame.PUPIL_DISTANCE * min(image.size) / side
        if sure and LIKE_SIZE * max(sure) >= 0.9 * smallest:
            break
    if not found:
        raise Unusable(f"no face was found. If there is one, add {RESCUE}.")
    faces: list[_Found] = []
    found.sort(key=lambda face: -face.confidence)
    for face in found:
        if not faces or (face.confidence >= SURE and not any(map(face.overlaps, faces))):
            faces.append(face)
    main, *others = sorted(faces, key=lambda face: -face.scale)
    if others and others[0].scale >= LIKE_SIZE * main.scale:
        raise Unusable(f"several faces of like size. Crop it to one, or add {RESCUE}.")
    chosen = [main]
    for (
        face
    ) in found:  # lips and a chin can pass for a small face, and a whole head for a large one
        if (face.overlaps(main) or main.confidence < SURE) and not any(map(face.repeats, chosen)):
            chosen.append(face)
    return [face.placement for face in chosen[:MAX_CHOICES]]
