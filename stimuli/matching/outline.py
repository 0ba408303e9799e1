"""Fitting the face's outline to a study's reference."""

import cv2
import numpy as np

from facespace.stimuli.matching.features import features
from facespace.stimuli.space import frame

CENTRE = np.array([127.5, 126])
# Half of an adult's outline, in pupil distances from between the pupils, from forehead to chin: a
# face 2.2 wide at the cheekbones, with its chin 1.85 below the eyes, cut off under the hairline.
HALF_X = np.array([0, 0.55, 0.9, 1.06, 1.09, 0.98, 0.74, 0.38, 0])
HALF_Y = np.array([-0.97, -0.85, -0.5, 0, 0.45, 1.06, 1.48, 1.76, 1.85])
ANGLES = np.linspace(-np.pi, np.pi, 180, endpoint=False)  # from the forehead, clockwise
OFFSETS = np.arange(-14, 14.5, 0.5)  # how far from the adult's outline a study's may lie
BROWS_Y = 72  # above this there is no edge to follow, only hair to avoid
INSET = 3.0  # keeps out the blur of the edge, and the error of its match


def _rays(radii: np.ndarray) -> np.ndarray:
    """The points (angles, n, 2) at `radii` (angles, n) from the centre."""
    directions = np.stack([np.sin(ANGLES), -np.cos(ANGLES)], axis=1)
    return (CENTRE + radii[..., None] * directions[:, None]).astype(np.float32)


def _along(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.remap(image, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _smoothed(radii: np.ndarray, sigma: float) -> np.ndarray:
    """Values at the ANGLES, under a Gaussian that wraps around."""
    return cv2.GaussianBlur(np.tile(radii, (1, 3)), (0, 0), sigma).reshape(3, -1)[1]


def _adult_radii() -> np.ndarray:
    x = HALF_X * frame.PUPIL_DISTANCE
    y = HALF_Y * frame.PUPIL_DISTANCE + frame.NAMED_POINTS[0, 1] - CENTRE[1]
    return _smoothed(np.interp(np.abs(ANGLES), np.arctan2(x, -y), np.hypot(x, y)), 3)


def _best_path(scores: np.ndarray) -> np.ndarray:
    """For each row, the column of the smooth path with the highest total score."""
    bend = 0.04 * np.subtract.outer(*[np.arange(scores.shape[1])] * 2) ** 2
    total, choices = np.zeros(scores.shape[1]), []
    for row in scores:
        choices.append((total - bend).argmax(axis=1))
        total = (total - bend).max(axis=1) + row
    path = [total.argmax()]
    for choice in choices[:0:-1]:
        path.append(choice[path[-1]])
    return np.array(path[::-1])


def _skin_share(textures: np.ndarray) -> np.ndarray:
    """The share of faces in which each place has about the colour of that face's cheeks."""
    small = np.log(textures[:, 1::2, 1::2].astype(np.float32) + 20)
    small -= np.median(small[:, 58:72, 40:88], axis=(1, 2), keepdims=True)
    skin = (small[..., 1] > -0.45) & (np.abs(small[..., 0] - small[..., 2]) < 0.22)
    return cv2.resize(skin.mean(axis=0, dtype=np.float32), textures.shape[1:3])


def fit_outline(textures: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A smooth outline (n, 2) just inside the jaw, ears and hair of textures (n, SIZE, SIZE, 3).

    `seen` (SIZE, SIZE) is the share of the photographs that reach to each place.
    """
    adult = _adult_radii()
    points = _rays(adult[:, None] + OFFSETS)
    mean = np.mean([features(texture) for texture in textures[:: -(-len(textures) // 32)]], axis=0)
    across = np.angle(np.gradient(_rays(adult[:, None])[:, 0] @ [1, 1j])) + np.pi / 2
    edges = (_along(mean, points)[..., 2:] @ [1, 1j] * np.exp(-2j * across)[:, None]).real
    # The chin's shadow ends in an edge as well, but one that grows lighter outwards.
    darkening = -np.gradient(_along(mean[..., 0].copy(), points), axis=1)
    heights = points[:, len(OFFSETS) // 2, 1]
    scores = edges + 2 * darkening * (heights > 190)[:, None] - (OFFSETS / 14) ** 2 / 2
    scores[heights < BROWS_Y] = -((OFFSETS - INSET) ** 2) / 500
    radii = adult + OFFSETS[_best_path(scores)]

    steps = np.linspace(0.78, 1, 45) * radii[:, None]
    points = _rays(steps)
    hair = (_along(_skin_share(textures), points) < 0.75) & (points[..., 1] < BROWS_Y - 12)
    blocked = np.where(hair | (_along(seen, points) < 0.9), steps, np.inf).min(axis=1)
    shortfall = np.maximum(radii - blocked, 0)
    shortfall = np.maximum(shortfall, np.roll(shortfall[::-1], 1))  # a parting is no asymmetry
    radii -= _smoothed(np.max([np.roll(shortfall, shift) for shift in range(-3, 4)], axis=0), 6)
    return _rays(_smoothed(radii, 2.5)[:, None] - INSET)[:, 0]


def filled(outline: np.ndarray, size: int) -> np.ndarray:
    """The mask (size, size) uint8 of an outline, with an edge about one pixel soft."""
    fine = np.zeros((4 * size, 4 * size), np.uint8)
    corners = frame.apply(frame.scaling(4 * size / frame.SIZE), outline)
    cv2.fillPoly(fine, [np.rint(corners * 16).astype(np.int32)], 255, shift=4)
    mask = cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(mask, (0, 0), 0.6)


def oval(inside: np.ndarray) -> np.ndarray:
    """The outline of the largest upright ellipse about the middle of `inside` (SIZE, SIZE)."""
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    centre = np.array([left + width / 2, top + height / 2]) - 0.5
    beyond = frame.centres(frame.SIZE)[~inside | (np.indices(inside.shape).min(0) == 0)] - centre
    aspects = np.linspace(1, 1.6, 25)
    widths = np.array([np.hypot(beyond[:, 0], beyond[:, 1] / a).min() for a in aspects])
    best = (aspects * widths**2).argmax()
    return centre + widths[best] * np.stack([np.sin(ANGLES), aspects[best] * np.cos(ANGLES)], 1)
