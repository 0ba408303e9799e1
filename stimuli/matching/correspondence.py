"""Dense correspondence: coarse-to-fine optical flow from a synthetic average reference.

Each face is matched not to the plain average, but to the blend of the *other* faces' textures that
most resembles it, so that a beard meets a beard. The mean displacement is taken out in each round,
which keeps the reference at the average shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.progress import with_progress
from facespace.stimuli.matching import flow
from facespace.stimuli.matching.features import features
from facespace.stimuli.matching.smooth_edge import rounded
from facespace.stimuli.matching.targets import Targets, probes
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import GRID
from facespace.stimuli.space.images import resized

# Image size, rounds, and the weight of the images against smoothness. Below 48 px brows are lost.
LEVELS = ((48, 5, 8.0), (64, 4, 8.0), (128, 4, 8.0), (256, 3, 16.0))
STRIDE = 1.4  # flow underestimates large displacements, so all but a level's last step go further
RETRIED = 0.2  # the share of faces, weakest first, that get other starts after the first level
NUDGE = 12  # frame units: a start this far off is beyond the reach of the first level
ZOOMS = (0.87, 1, 1.15, 1.32)  # the cascade's box can be a quarter too small, most on dark skin
PANEL = 128  # the most faces that are matched to each other. Further ones are matched to these
BATCH = 8  # faces solved together: enough for matrix products to pay, few enough for the cache
# While a match is rough, its placement follows the nose and mouth as well as the pupils.
STEADY_POINTS = np.array([*frame.NAMED_POINTS[:2], [127.5, 141], [102, 172], [153, 172]])


@dataclass(frozen=True)
class Match:
    """One photograph's correspondence: reference point p lies at placement(p + shape(p))."""

    patch: Patch
    placement: np.ndarray
    shape: np.ndarray = field(default_factory=lambda: np.zeros((GRID, GRID, 2), np.float32))
    marks: np.ndarray | None = None  # the user's template, in the photograph's pixels
    quality: float = np.nan  # correlation of the face's features with those of its target
    rivals: tuple["Match", ...] = ()  # other places in the photograph where the face might be

    def texture(self, size: int = frame.SIZE) -> np.ndarray:
        return self.patch.sample(self.placement, size, self.shape)

    def placed(self, change: np.ndarray) -> "Match":
        """The same correspondence, with the similarity `change` moved from shape to placement."""
        grid = frame.centres(GRID)
        shape = frame.apply(np.linalg.inv(change), grid + self.shape) - grid
        return replace(self, placement=self.placement @ change, shape=shape)

    def aligned(self, points: np.ndarray) -> "Match":
        """The same correspondence, placed so that the reference's `points` move least."""
        return self.placed(frame.similarity(points, frame.displace(self.shape, points)))

    def seen(self, shape: np.ndarray) -> np.ndarray:
        """Which cells of the grid `shape` takes to within the photograph."""
        to_patch = np.linalg.solve(self.patch.origin, self.placement)
        points = frame.apply(to_patch, frame.centres(GRID) + shape)
        return cv2.inRange(points, (0, 0), self.patch.pixels.shape[1::-1]) > 0

    def marks_in_frame(self) -> np.ndarray:
        if self.marks is None:
            return np.empty((0, 2))
        return frame.apply(np.linalg.inv(self.placement), self.marks)


@dataclass(frozen=True)
class Panel:
    """Textures (n, SIZE, SIZE, 3) to match new faces to, and where templates lie in them."""

    textures: np.ndarray
    marks: Mapping[int, np.ndarray] = field(default_factory=dict)

    def targets(self, size: int, region: np.ndarray) -> Targets:
        seen = parallel_map(lambda texture: _features(resized(texture, size)), list(self.textures))
        return Targets(np.array(seen), region)


def _features(image: np.ndarray) -> np.ndarray:
    return features(image, skin=len(image) < frame.SIZE)  # at full size it would only blur the lips


def face_region() -> np.ndarray:
    """How much each grid cell counts in a photograph: the face and its edge, less the fringe."""
    x, y = frame.centres(GRID).transpose(2, 0, 1)
    radius = np.hypot((x - 127.5) / 88, (y - 134) / 108)
    return np.clip((1 - radius) * 8, 0, 1) * np.interp(y, [55, 72], [0, 1]).astype("f")


def core(region: np.ndarray, size: int) -> np.ndarray:
    """The pixels of a `size` x `size` texture that are well inside the face."""
    depth = cv2.distanceTransform(np.pad(region > 0.9, 1).astype(np.uint8), cv2.DIST_L2, 3)
    return cv2.resize(depth[1:-1, 1:-1], (size, size)) > 0.33 * depth.max()


def shared_marks(matches: Sequence[Match]) -> dict[int, np.ndarray]:
    """Where templates lie in the reference, for each number of points that several faces have."""
    groups: dict[int, list[np.ndarray]] = {}
    for match in matches:
        if len(marks := match.marks_in_frame()) > 3:  # three rough clicks only say where to start
            points = frame.displace(frame.inverted(match.shape), marks)
            groups.setdefault(len(points), []).append(points)
    return {count: np.mean(group, axis=0) for count, group in groups.items() if len(group) > 1}


def _other_starts(match: Match, realign: bool) -> list[Match]:
    """A match as it is, with its lower face longer, shorter, wider and narrower, and resized."""
    x, y = frame.centres(GRID).transpose(2, 0, 1)
    longer = np.dstack([0 * x, np.clip((y - 110) / 60, 0, 1.6)])
    wider = np.dstack([np.clip((x - 127.5) / 75, -1, 1) ** 3 * np.clip((y - 40) / 80, 0, 1), 0 * y])
    nudges = (0, longer, -longer, wider, -wider)
    starts = [replace(match, shape=match.shape + NUDGE * nudge) for nudge in nudges]
    eyes = frame.NAMED_POINTS[:2].mean(axis=0)
    for own in (match, *match.rivals) if realign else ():
        for factor in ZOOMS:
            if own is not match or factor != 1:
                placement = own.placement @ frame.zoom(factor, eyes)
                starts.append(Match(own.patch, placement, marks=match.marks))
    return starts


@dataclass
class _Level:
    """Faces at one image size, and the flow that takes them to their targets."""

    matches: list[Match]
    size: int
    weight: float
    region: np.ndarray
    marks: Mapping[int, np.ndarray]

    def __post_init__(self) -> None:
        self.images = parallel_map(
            lambda match: _features(match.patch.sample(match.placement, self.size)), self.matches
        )
        self.shapes = np.array([match.shape for match in self.matches])
        self.textures = np.empty((len(self.matches), self.size, self.size, 4), np.float32)
        self.targets = self.textures

    def _warp(self, i: int) -> None:
        where = frame.pixel_map(self.shapes[i], self.size)
        cv2.remap(self.images[i], where, None, 1, self.textures[i], cv2.BORDER_REPLICATE)

    def _step(self, stride: float, start: int) -> None:
        sums = []
        for i in range(len(self.matches))[part := slice(start, start + BATCH)]:
            match, shape = self.matches[i], self.shapes[i]
            weights = self.weight * self.region * match.seen(shape)
            sums.append(flow.evidence(self.textures[i], self.targets[i], weights))
            if len(given := match.marks_in_frame()) in self.marks:
                flow.add_marks(sums[-1], shape, self.region, self.marks[len(given)], given)
        self.shapes[part] = flow.improved(self.shapes[part], np.array(sums), stride, self.size)

    def run(self, rounds: int, panel: Targets | None, without: np.ndarray | None = None) -> None:
        """Flow towards a `panel`, less the member that `without` names, or else to each other."""
        for remaining in range(rounds, 0, -1):
            parallel_map(self._warp, range(len(self.matches)))
            self.panel = panel or Targets(self.textures, self.region)
            self.targets = panel.of(self.textures, without) if panel else self.panel.of_members()
            stride = STRIDE if remaining > 1 else 1.0
            parallel_map(partial(self._step, stride), range(0, len(self.matches), BATCH))
            if not panel:
                self.shapes -= self.shapes.mean(axis=0)

    def results(self, inside: np.ndarray) -> list[Match]:
        """The matches, with their quality before the last step, over the pixels `inside`."""
        qualities = _correlations(self.textures, self.targets, inside)
        return [
            replace(match, shape=shape, quality=float(quality))
            for match, shape, quality in zip(self.matches, self.shapes, qualities, strict=True)
        ]

    def retried(self, realign: bool, are_members: bool) -> list[Match]:
        """The results, once the weakest have been given other starts, to escape a false match."""
        inside = resized(self.region, self.size) > 0.9
        matches = [
            match.aligned(STEADY_POINTS) if realign else match for match in self.results(inside)
        ]
        weak = np.argsort([m.quality for m in matches])[: max(BATCH, int(len(matches) * RETRIED))]
        owners, starts = zip(
            *((i, start) for i in weak for start in _other_starts(matches[i], realign)), strict=True
        )
        trial = replace(self, matches=list(starts))
        trial.run(LEVELS[0][1], self.panel, np.array(owners) if are_members else None)
        tried = zip(owners, trial.results(inside), strict=True)
        for i, match in sorted(tried, key=lambda pair: pair[1].quality):
            matches[i] = match  # the best comes last
        return matches


def _correlations(textures: np.ndarray, targets: np.ndarray, inside: np.ndarray) -> np.ndarray:
    a, b = (probes(images, np.flatnonzero(inside)) for images in (textures, targets))
    a[:, 1::4] = b[:, 1::4] = 0  # colour says little about the fit: skin matches skin anywhere
    return np.vecdot(a, b) / (np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)) + 1e-9)


def correspond(
    matches: Sequence[Match], region: np.ndarray, *, realign: bool, panel: Panel | None = None
) -> list[Match]:
    """Match faces to each other, or to a `panel`. `region` weighs the cells of the grid.

    With `realign`, the placements follow the match and outlines are kept smooth.
    """
    done = list(matches)
    label = "Matching faces" if len(done) > 1 else ""
    for size, rounds, weight in with_progress(LEVELS if done else (), label, len(LEVELS)):
        fixed = panel.targets(size, region) if panel else None
        marks = panel.marks if panel else shared_marks(done)
        for start in range(0, len(done), PANEL):
            level = _Level(done[start : start + PANEL], size, weight, region, marks)
            level.run(rounds, fixed)
            done[start : start + PANEL] = (
                level.retried(realign, are_members=not panel)
                if size == LEVELS[0][0]
                else level.results(core(region, size))
            )
        if realign:
            done = parallel_map(_settled, done)
    return [replace(match, shape=frame.unfolded(match.shape)) for match in done]


def _settled(match: Match) -> Match:
    match = match.aligned(STEADY_POINTS)
    return replace(match, shape=rounded(match.shape))
