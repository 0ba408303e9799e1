"""Dense correspondence: coarse-to-fine optical flow from a synthetic average reference.

Each face is matched not to the plain average, but to the blend of the *other* faces' textures that
most resembles it, so that a beard meets a beard. The mean displacement is taken out in each round,
which keeps the reference at the average shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facespace.parallel import parallel_map

from . import flow, frame
from .features import features
from .frame import GRID
from .photographs import Patch

P = dict(
    schedule=((64, 3), (64, 3), (128, 4), (256, 3)), ridge=1.0, fore=0.3, rx=100, ry=116, mw=2.0
)
BATCH = 8  # faces solved together: enough for matrix products to pay, few enough for the cache
# The papers aligned their heads by the pupils, the tip of the nose and the corners of the mouth.
ALIGNMENT_POINTS = np.array([*frame.NAMED_POINTS[:2], [127.5, 141], [102, 172], [153, 172]])


@dataclass(frozen=True)
class Match:
    """One photograph's correspondence: reference point p lies at placement(p + shape(p))."""

    patch: Patch
    placement: np.ndarray
    shape: np.ndarray = field(default_factory=lambda: np.zeros((GRID, GRID, 2), np.float32))
    marks: np.ndarray | None = None  # the user's template, in the photograph's pixels
    quality: float = np.nan  # correlation of the face's features with those of its target

    def texture(self, size: int = frame.SIZE) -> np.ndarray:
        return self.patch.sample(self.placement, size, self.shape)

    def placed(self, change: np.ndarray) -> "Match":
        """The same correspondence, with the similarity `change` moved from shape to placement."""
        grid = frame.centres(GRID)
        shape = frame.apply(np.linalg.inv(change), grid + self.shape) - grid
        return replace(self, placement=self.placement @ change, shape=shape)

    def aligned(self) -> "Match":
        found = frame.displace(self.shape, ALIGNMENT_POINTS)
        return self.placed(frame.similarity(ALIGNMENT_POINTS, found))


def face_region() -> np.ndarray:
    """How much each grid cell counts in a photograph: the face and its edge, less the fringe."""
    x, y = frame.centres(GRID).transpose(2, 0, 1)
    radius = np.hypot((x - 127.5) / P["rx"], (y - 134) / P["ry"])
    return np.clip((1 - radius) * 8, 0, 1) * np.interp(y, [50, 70], [P["fore"], 1]).astype("f")


class _Targets:
    """Ridge reconstructions from a panel's features (n, size, size, 4)."""

    def __init__(self, panel: np.ndarray, region: np.ndarray) -> None:
        self.panel = panel
        self.stride = max(1, len(panel[0]) // 128)  # enough pixels to judge a likeness
        self.weight = cv2.merge(
            [cv2.resize(region, panel[0, :: self.stride, :: self.stride, 0].shape)] * 4
        )
        self.mean = panel[:, :: self.stride, :: self.stride].mean(axis=0)
        self.probes = self._probes(panel)
        gram = (self.probes @ self.probes.T).astype(float)
        spread = gram.trace() / len(gram) + 1e-3
        self.offset = 100 * spread  # makes the weights sum to one
        self.inverse = np.linalg.inv(gram + self.offset + P["ridge"] * spread * np.eye(len(gram)))

    def _probes(self, textures: np.ndarray) -> np.ndarray:
        probes = textures[:, :: self.stride, :: self.stride] - self.mean
        probes *= self.weight
        return probes.reshape(len(textures), -1)

    def _blend(self, weights: np.ndarray) -> np.ndarray:
        blends = weights.astype(np.float32) @ self.panel.reshape(len(self.panel), -1)
        return blends.reshape(-1, *self.panel.shape[1:])

    def of_members(self) -> np.ndarray:
        """Each member's reconstruction from the others."""
        return self._blend(
            np.eye(len(self.panel)) - self.inverse / self.inverse.diagonal()[:, None]
        )

    def of(self, textures: np.ndarray) -> np.ndarray:
        return self._blend((self._probes(textures) @ self.probes.T + self.offset) @ self.inverse)


def core(region: np.ndarray, size: int) -> np.ndarray:
    """The pixels of a `size` x `size` texture that are well inside the face."""
    depth = cv2.distanceTransform(np.pad(region > 0.9, 1).astype(np.uint8), cv2.DIST_L2, 3)
    return cv2.resize(depth[1:-1, 1:-1], (size, size)) > 0.33 * depth.max()


def _quality(texture: np.ndarray, target: np.ndarray, inside: np.ndarray) -> float:
    a, b = (image.reshape(-1, 4).take(inside, axis=0).ravel() for image in (texture, target))
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9))


def _pull(sums: np.ndarray, match: Match, points: np.ndarray) -> None:
    """Add to `sums` the evidence that the reference's `points` lie at the user's marks."""
    error = frame.displace(match.shape, points) - _marks_in_frame(match)
    column, row = np.clip((points + 0.5) * GRID // frame.SIZE, 0, GRID - 1).astype(int).T
    for plane, value in ((0, 1), (2, 1), (3, error[:, 0]), (4, error[:, 1])):
        np.add.at(sums[plane], (row, column), P["mw"] * value)


def _marks_in_frame(match: Match) -> np.ndarray:
    assert match.marks is not None
    return frame.apply(np.linalg.inv(match.placement), match.marks)


def shared_marks(matches: Sequence[Match]) -> dict[int, np.ndarray]:
    """Where templates lie in the reference, for each number of points that several faces have."""
    groups: dict[int, list[np.ndarray]] = {}
    for match in matches:
        if match.marks is not None:
            points = frame.displace(
                frame.inverted(frame.unfolded(match.shape)), _marks_in_frame(match)
            )
            groups.setdefault(len(points), []).append(points)
    return {count: np.mean(group, axis=0) for count, group in groups.items() if len(group) > 1}


def correspond(
    matches: Sequence[Match],
    region: np.ndarray,
    *,
    realign: bool,
    panel: np.ndarray | None = None,
    marks: Mapping[int, np.ndarray] | None = None,
) -> list[Match]:
    """Match faces to each other or, given the textures (n, SIZE, SIZE, 3) of a `panel`, to those.

    `region` weighs the grid's cells. `marks` says where templates lie in a panel's reference.
    """
    if not (matches := list(matches)):
        return []
    batches = [range(len(matches))[i : i + BATCH] for i in range(0, len(matches), BATCH)]
    for level, (size, rounds) in enumerate(P["schedule"], 1):
        if realign:
            matches = [match.aligned() for match in matches]
        images = parallel_map(lambda m: features(m.patch.sample(m.placement, size)), matches)
        textures = np.empty((len(matches), size, size, 4), np.float32)

        def warp(i: int) -> None:
            where = frame.pixel_map(matches[i].shape, size)
            cv2.remap(images[i], where, None, 1, textures[i], cv2.BORDER_REPLICATE)

        def step(batch: range) -> list[Match]:
            sums = np.array([flow.evidence(textures[i], targets[i]) for i in batch])
            for i, own in zip(batch, sums, strict=True):
                if (given := matches[i].marks) is not None and len(given) in points:
                    _pull(own, matches[i], points[len(given)])
            shapes = flow.improved(np.array([matches[i].shape for i in batch]), sums * region)
            return [replace(matches[i], shape=s) for i, s in zip(batch, shapes, strict=True)]

        if panel is not None:
            small = [cv2.resize(t, (size, size), interpolation=cv2.INTER_AREA) for t in panel]
            fixed = _Targets(np.array(parallel_map(features, small)), region)
        for _ in range(rounds):
            parallel_map(warp, range(len(matches)))
            targets = (
                _Targets(textures, region).of_members() if panel is None else fixed.of(textures)
            )
            points = shared_marks(matches) if marks is None else marks
            matches = [match for batch in parallel_map(step, batches) for match in batch]
            if panel is None:
                mean = np.mean([match.shape for match in matches], axis=0)
                matches = [replace(match, shape=match.shape - mean) for match in matches]
    inside = np.flatnonzero(core(region, size))

    def finished(i: int) -> Match:
        match = matches[i].aligned() if realign else matches[i]
        quality = _quality(textures[i], targets[i], inside)
        return replace(match, shape=frame.unfolded(match.shape), quality=quality)

    return parallel_map(finished, range(len(matches)))
