"""Harder copies of the London photographs, with their templates moved to match.

Each variant takes a BGR image, its 189 points and a random generator, and returns the first two.
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

Photo = tuple[np.ndarray, np.ndarray]
Rng = np.random.Generator

SIDE_PX, HEAD_PX = 1350, 800  # of a London photograph, and about the height of its head
POINT_COUNT = 189
# Parts of its template.
JAW = [110, 111, *range(125, 134), 114, 113]
NOSE = 55
BROWS, LIPS = slice(71, 87), slice(87, 109)
HAIRLINE = list(range(134, 145))


def _whole(points: np.ndarray) -> np.ndarray:
    return points.astype(np.int32)


def _fill_hull(image: np.ndarray, points: np.ndarray, value: float) -> None:
    cv2.fillConvexPoly(image, cv2.convexHull(_whole(points)), value)


def _person(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """1 on the sitter and 0 on the studio's light grey wall, as (H, W, 1)."""
    lab = cv2.cvtColor(cv2.GaussianBlur(image, (0, 0), 1.5), cv2.COLOR_BGR2Lab)
    lightness, redness, yellowness = cv2.split(lab)
    person = ((lightness < 150) | (redness > 131) | (yellowness > 134)).astype(np.uint8)
    _fill_hull(person, points[JAW + HAIRLINE], 1)
    person = cv2.erode(person, np.ones((3, 3)))
    return cv2.GaussianBlur(person.astype(np.float32), (0, 0), 1.2)[..., None]


def _bytes(image: np.ndarray) -> np.ndarray:
    return np.clip(image, 0, 255).astype(np.uint8)


def _over(front: np.ndarray, alpha: np.ndarray, back: np.ndarray) -> np.ndarray:
    return _bytes(alpha * front + (1 - alpha) * back)


def _moved(
    photo: Photo, *, scale: float, roll_deg: float, size: np.ndarray, nose_at: np.ndarray
) -> Photo:
    """The photograph in a new frame of `size`, with its nose at those shares of that size."""
    image, points = photo
    if scale < 0.8:  # or else it would alias
        image = cv2.GaussianBlur(image, (0, 0), 0.35 / scale)
    matrix = cv2.getRotationMatrix2D(points[NOSE], roll_deg, scale)
    matrix[:, 2] += nose_at * size - points[NOSE]
    image = cv2.warpAffine(
        image, matrix, size.astype(int), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return image, points @ matrix[:, :2].T + matrix[:, 2]


def lighting(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Light from one side, another exposure and gamma, a colour cast, and sensor noise."""
    y, x = (np.indices(image.shape[:2], np.float32) - SIDE_PX / 2) / 300
    light = np.exp(0.45 * np.tanh(x * rng.uniform(-2, 2) + y * rng.uniform(-0.7, 0.7)))
    gain = rng.uniform(0.45, 1.05) * rng.uniform(0.85, 1.15, 3)
    lit = 255 * (image / 255) ** rng.uniform(0.75, 1.4) * light[..., None] * gain
    return _bytes(lit + 4 * rng.standard_normal(image.shape, np.float32)), points


def darker_skin(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """The sitter much darker, against the same light wall."""
    dark = 255 * (image / 255) ** 1.3 * rng.uniform(0.35, 0.6) * np.array([0.85, 0.9, 1])
    return _over(dark, _person(image, points), image), points


def grey(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """No colour."""
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), points


def coloured_wall(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """A plain background of any colour, from black to white."""
    wall = rng.uniform(-40, 295, 3).clip(0, 255)
    return _over(image, _person(image, points), wall), points


def clutter(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Boxes, discs and lines of all colours behind the sitter."""
    wall = np.full_like(image, 128)
    for side in np.geomspace(500, 12, 400):
        centre = rng.integers(0, SIDE_PX, 2).tolist()
        extent = (rng.uniform(0.1, 1, 2) * side).tolist()
        angle_deg = rng.choice([0, rng.uniform(0, 180)])
        box = (centre, extent, angle_deg)
        colour = (rng.uniform(0, 200) + rng.uniform(-60, 60, 3)).tolist()
        if rng.random() < 0.3:
            cv2.ellipse(wall, box, colour, cv2.FILLED)
        else:
            cv2.fillConvexPoly(wall, _whole(cv2.boxPoints(box)), colour)
    return _over(image, _person(image, points), cv2.GaussianBlur(wall, (0, 0), 1.5)), points


def beards_and_fringes(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Painted hair: a full beard on a third of the faces, and a fringe on another third."""
    height, width = image.shape[:2]
    cover = np.zeros((height, width), np.float32)
    hair = ("beard", "fringe", "none")[rng.integers(3)]
    if hair == "beard":
        cv2.fillPoly(cover, [_whole(points[[*JAW, NOSE]])], 0.9)
        _fill_hull(cover, points[LIPS], 0)
    elif hair == "fringe":
        outline = points[HAIRLINE]
        outline[[0, -1], 1] = points[BROWS, 1].min() - rng.uniform(0, 40)
        _fill_hull(cover, outline, 1)
    noise = rng.random((40, 400), np.float32)  # stretched downwards, it makes strands
    strands = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    alpha = np.clip(cv2.GaussianBlur(cover, (0, 0), 10)[..., None] * (0.7 + strands), 0, 1)
    brown = rng.uniform(20, 90) * (0.5 + strands) * [0.7, 0.85, 1.1]
    return _over(brown, alpha, image), points


def roll(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Turned by up to 20 degrees."""
    size, nose_at = np.array([SIDE_PX, SIDE_PX]), np.array([0.5, 0.55])
    roll_deg = rng.uniform(-20, 20)
    return _moved((image, points), scale=1, roll_deg=roll_deg, size=size, nose_at=nose_at)


def size_and_framing(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Heads 150 to 3,000 px high, off centre, in frames of many proportions."""
    head_px = 150 * 20 ** rng.random()
    size = np.minimum(head_px * 1.25 * 4 ** rng.random(2), 4000)
    room = 1 - 1.2 * head_px / size
    nose_at = [0.5, 0.55] + rng.uniform(-0.45, 0.45, 2) * room
    return _moved((image, points), scale=head_px / HEAD_PX, roll_deg=0, size=size, nose_at=nose_at)


def everything(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Clutter, painted hair, lighting and roll together, at a third to two thirds of the size."""
    for variant in (clutter, beards_and_fringes, lighting):
        image, points = variant(image, points, rng)
    scale = rng.uniform(1 / 3, 2 / 3)
    nose_at = rng.uniform(0.4, 0.6, 2)
    roll_deg = rng.uniform(-20, 20)
    size = scale * np.array([1600, SIDE_PX])
    return _moved((image, points), scale=scale, roll_deg=roll_deg, size=size, nose_at=nose_at)


VARIANTS: dict[str, Callable[[np.ndarray, np.ndarray, Rng], Photo]] = {
    "lighting": lighting,
    "darker_skin": darker_skin,
    "grey": grey,
    "coloured_wall": coloured_wall,
    "clutter": clutter,
    "beards_and_fringes": beards_and_fringes,
    "roll": roll,
    "size_and_framing": size_and_framing,
    "everything": everything,
}


def write_variant(name: str, photographs: list[Path], folder: Path) -> None:
    """Write each photograph's variant, and its template, to `folder`."""
    folder.mkdir(parents=True)
    for seed, path in enumerate(photographs):
        points = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=POINT_COUNT)
        image, points = VARIANTS[name](cv2.imread(path), points, np.random.default_rng(seed))
        cv2.imwrite(folder / path.name, image, [cv2.IMWRITE_JPEG_QUALITY, 90])
        template = folder / f"{path.stem}.tem"
        np.savetxt(template, points, "%.2f", delimiter="\t", header=str(POINT_COUNT), comments="")
