"""Harder copies of the London photographs, with their templates moved to match.

Each variant takes a BGR image, its 189 points and a random generator, and returns the first two.
"""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

Photo = tuple[np.ndarray, np.ndarray]
Rng = np.random.Generator
JAW = [110, 111, *range(125, 134), 114, 113]


def _noise(rng: Rng, shape: tuple[int, ...], cells: tuple[int, int]) -> np.ndarray:
    return cv2.resize(rng.random(cells, np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)


def _person(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """1 on the sitter and 0 on the studio's wall, as (H, W, 1)."""
    light, a, b = cv2.split(cv2.cvtColor(cv2.GaussianBlur(image, (0, 0), 1.5), cv2.COLOR_BGR2Lab))
    person = ((light < 150) | (a > 131) | (b > 134)).astype(np.uint8)  # the wall is light grey
    cv2.fillConvexPoly(person, cv2.convexHull(points[[*JAW, *range(134, 145)]].astype("i")), 1)
    person = cv2.erode(person, np.ones((3, 3)))
    return cv2.GaussianBlur(person.astype(np.float32), (0, 0), 1.2)[..., None]


def _bytes(image: np.ndarray) -> np.ndarray:
    return np.clip(image, 0, 255).astype(np.uint8)


def _over(front: np.ndarray, alpha: np.ndarray, back: np.ndarray) -> np.ndarray:
    return _bytes(alpha * front + (1 - alpha) * back)


def _moved(photo: Photo, scale: float, roll: float, size: np.ndarray, at: np.ndarray) -> Photo:
    image, points = photo
    if scale < 0.8:
        image = cv2.GaussianBlur(image, (0, 0), 0.35 / scale)
    matrix = cv2.getRotationMatrix2D(points[55], roll, scale)
    matrix[:, 2] += at * size - points[55]
    image = cv2.warpAffine(image, matrix, size.astype(int), None, cv2.INTER_CUBIC, 1)
    return image, points @ matrix[:, :2].T + matrix[:, 2]


def lighting(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Light from one side, another exposure and gamma, a colour cast, and sensor noise."""
    y, x = (np.indices(image.shape[:2], np.float32) - 675) / 300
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
    return _over(image, _person(image, points), rng.uniform(-40, 295, 3).clip(0, 255)), points


def clutter(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Boxes, discs and lines of all colours behind the sitter."""
    wall = np.full_like(image, 128)
    for side in np.geomspace(500, 12, 400):
        x, y, *extent = (*rng.integers(0, 1350, 2).tolist(), *rng.uniform(0.1, 1, 2) * side)
        box = ((x, y), extent, rng.choice([0, rng.uniform(0, 180)]))
        colour = (rng.uniform(0, 200) + rng.uniform(-60, 60, 3)).tolist()
        if rng.random() < 0.3:
            cv2.ellipse(wall, box, colour, -1)
        else:
            cv2.fillConvexPoly(wall, cv2.boxPoints(box).astype("i"), colour)
    return _over(image, _person(image, points), cv2.GaussianBlur(wall, (0, 0), 1.5)), points


def beards_and_fringes(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Painted hair: a full beard on a third of the faces, and a fringe on another third."""
    cover, kind = np.zeros(image.shape[:2], np.float32), rng.integers(3)
    if kind == 0:
        cv2.fillPoly(cover, [points[[*JAW, 55]].astype("i")], 0.9)
        cv2.fillConvexPoly(cover, cv2.convexHull(points[87:109].astype("i")), 0)
    elif kind == 1:
        ends = points[[134, 144]] * [1, 0] + [0, points[71:87, 1].min() - rng.uniform(0, 40)]
        cv2.fillConvexPoly(cover, cv2.convexHull(np.vstack([points[135:144], ends]).astype("i")), 1)
    strands = _noise(rng, image.shape, (40, 400))[..., None]
    alpha = np.clip(cv2.GaussianBlur(cover, (0, 0), 10)[..., None] * (0.7 + strands), 0, 1)
    return _over(rng.uniform(20, 90) * (0.5 + strands) * [0.7, 0.85, 1.1], alpha, image), points


def roll(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Turned by up to 20 degrees."""
    at = np.array([0.5, 0.55])
    return _moved((image, points), 1, rng.uniform(-20, 20), np.array([1350, 1350]), at)


def size_and_framing(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Heads 150 to 3,000 px high, off centre, in frames of many proportions."""
    head_px = 150 * 20 ** rng.random()
    size = np.minimum(head_px * 1.25 * 4 ** rng.random(2), 4000)
    at = [0.5, 0.55] + rng.uniform(-0.45, 0.45, 2) * (1 - 1.2 * head_px / size)
    return _moved((image, points), head_px / 800, 0, size, at)


def everything(image: np.ndarray, points: np.ndarray, rng: Rng) -> Photo:
    """Clutter, painted hair, lighting and roll together, at a third to two thirds of the size."""
    for variant in (clutter, beards_and_fringes, lighting):
        image, points = variant(image, points, rng)
    scale, at = rng.uniform(1 / 3, 2 / 3), rng.uniform(0.4, 0.6, 2)
    return _moved((image, points), scale, rng.uniform(-20, 20), scale * np.array([1600, 1350]), at)


VARIANTS: dict[str, Callable[[np.ndarray, np.ndarray, Rng], Photo]] = {
    variant.__name__: variant
    for variant in (
        *(lighting, darker_skin, grey, coloured_wall, clutter, beards_and_fringes),
        *(roll, size_and_framing, everything),
    )
}


def write_variant(name: str, photographs: list[Path], folder: Path) -> None:
    """Write each photograph's variant, and its template, to `folder`."""
    folder.mkdir(parents=True)
    for seed, path in enumerate(photographs):
        points = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)
        image, points = VARIANTS[name](cv2.imread(path), points, np.random.default_rng(seed))
        cv2.imwrite(folder / path.name, image, [cv2.IMWRITE_JPEG_QUALITY, 90])
        np.savetxt(folder / f"{path.stem}.tem", points, "%.2f", "\t", header="189", comments="")
