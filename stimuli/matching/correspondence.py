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
from facespace.stimuli.matching.features import CHANNELS, COLOUR, features
from facespace.stimuli.matching.match import STEADY_POINTS, Match, shared_marks
from facespace.stimuli.matching.smooth_edge import with_smooth_edge
from facespace.stimuli.matching.targets import Targets, probes
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized


@dataclass(frozen=True)
class Level:
    size: int  # of the images, in pixels
    rounds: int
    weight: float  # of the images, against smoothness


# Below 48 px, brows are lost.
LEVELS = (Level(48, 5, 8.0), Level(64, 4, 8.0), Level(128, 4, 8.0), Level(256, 3, 16.0))
STRIDE = 1.4  # flow underestimates large displacements, so all but a level's last step go further
RETRIED = 0.2  # the share of faces, weakest first, that get other starts after the first level
NUDGE = 12  # frame units: a start this far off is beyond the reach of the first level
ZOOMS = (0.87, 1, 1.15, 1.32)  # the cascade's box can be a quarter too small, most on dark skin
PANEL = 128  # the most faces that are matched to each other. Further ones are matched to these
BATCH = 8  # faces solved together: enough for matrix products to pay, few enough for the cache

# The ellipse that holds a face and its edge, and the height above which a fringe does not count.
REGION_CENTRE, REGION_RADII = (frame.CENTRE, 134), (88, 108)
FRINGE_Y = 55
FULL_WEIGHT = 0.9  # a cell of a region above this is wholly on the face
CORE_DEPTH = 0.33  # of the way from the region's edge to its middle


@dataclass(frozen=True)
class Panel:
    """Textures (n, SIZE, SIZE, 3) to match new faces to, and where templates lie in them."""

    textures: np.ndarray
    marks: Mapping[int, np.ndarray] = field(default_factory=dict)

    def targets(self, size: int, region: np.ndarray) -> Targets:
        seen = parallel_map(lambda texture: _features(resized(texture, size)), list(self.textures))
        return Targets(np.array(seen), region)


def correspond(
    matches: Sequence[Match], region: np.ndarray, *, realign: bool, panel: Panel | None = None
) -> list[Match]:
    """Match faces to each other, or to a `panel`. `region` weighs the cells of the grid.

    With `realign`, the placements follow the match and outlines are kept smooth.
    """
    matches = list(matches)
    if not matches:
        return []
    label = "Matching faces" if len(matches) > 1 else ""
    for level in with_progress(LEVELS, label, len(LEVELS)):
        targets = panel.targets(level.size, region) if panel else None
        marks = panel.marks if panel else shared_marks(matches)
        for start in range(0, len(matches), PANEL):
            part = slice(start, start + PANEL)
            solver = _Solver(matches[part], level, region, marks)
            last_targets = solver.run(targets)
            if level == LEVELS[0]:
                matches[part] = _retried(solver, last_targets, realign, are_members=panel is None)
            else:
                matches[part] = solver.results(core(region, level.size))
        if realign:
            matches = parallel_map(_settled, matches)
    return [replace(match, shape=frame.unfolded(match.shape)) for match in matches]


def face_region() -> np.ndarray:
    """How much each grid cell counts in a photograph: the face and its edge, less the fringe."""
    cells = frame.centres(frame.GRID)
    radius = frame.elliptic_radius(cells, REGION_CENTRE, REGION_RADII)
    on_the_face = np.clip((1 - radius) * 8, 0, 1)
    below_the_fringe = np.interp(cells[..., 1], [FRINGE_Y, frame.BROWS_Y], [0, 1])
    return on_the_face * below_the_fringe.astype(np.float32)


def core(region: np.ndarray, size: int) -> np.ndarray:
    """The pixels of a `size` x `size` texture that are well inside the face."""
    inside = np.pad(region > FULL_WEIGHT, 1).astype(np.uint8)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3)[1:-1, 1:-1]
    return cv2.resize(depth, (size, size)) > CORE_DEPTH * depth.max()


def _features(image: np.ndarray) -> np.ndarray:
    return features(image, skin=len(image) < frame.SIZE)  # at full size it would only blur the lips


def _settled(match: Match) -> Match:
    match = match.aligned(STEADY_POINTS)
    return replace(match, shape=with_smooth_edge(match.shape))


class _Solver:
    """Faces at one level, and the flow that takes them to their targets."""

    def __init__(
        self,
        matches: list[Match],
        level: Level,
        region: np.ndarray,
        marks: Mapping[int, np.ndarray],
    ) -> None:
        self.matches, self.level, self.region, self.marks = matches, level, region, marks
        self.shapes = np.array([match.shape for match in matches])
        # These three hold features: of each photograph, of its texture, and of what it should be.
        self.views = parallel_map(lambda match: _features(match.view(level.size)), matches)
        self.textures = np.empty((len(matches), level.size, level.size, CHANNELS), np.float32)
        self.blends = self.textures

    def run(self, panel: Targets | None, without: np.ndarray | None = None) -> Targets:
        """Flow towards a `panel`, less the member that `without` names, or else to each other.

        Returns what the faces were matched to in the last round.
        """
        faces = range(len(self.matches))
        batches = [faces[start : start + BATCH] for start in faces[::BATCH]]
        strides = [STRIDE] * (self.level.rounds - 1) + [1.0]
        for stride in strides:
            parallel_map(self._warp, faces)
            if panel is None:
                targets = Targets(self.textures, self.region)
                self.blends = targets.of_members()
            else:
                targets = panel
                self.blends = panel.of(self.textures, without)
            parallel_map(partial(self._step, stride=stride), batches)
            if panel is None:
                self.shapes -= self.shapes.mean(axis=0)
        return targets

    def results(self, inside: np.ndarray) -> list[Match]:
        """The matches, with their quality before the last step, over the pixels `inside`."""
        qualities = _correlations(self.textures, self.blends, inside)
        return [
            replace(match, shape=shape, quality=float(quality))
            for match, shape, quality in zip(self.matches, self.shapes, qualities, strict=True)
        ]

    def _warp(self, face: int) -> None:
        points = frame.pixel_map(self.shapes[face], self.level.size)
        frame.sampled(self.views[face], points, out=self.textures[face])

    def _evidence(self, face: int) -> np.ndarray:
        match, shape = self.matches[face], self.shapes[face]
        weights = self.level.weight * self.region * match.seen(shape)
        sums = flow.evidence(self.textures[face], self.blends[face], weights)
        given = match.marks_in_frame()
        if len(given) in self.marks:
            flow.add_marks(sums, shape, self.region, self.marks[len(given)], given)
        return sums

    def _step(self, faces: range, stride: float) -> None:
        sums = np.array([self._evidence(face) for face in faces])
        rows = slice(faces.start, faces.stop)
        self.shapes[rows] = flow.improved(self.shapes[rows], sums, stride, self.level.size)


def _correlations(textures: np.ndarray, targets: np.ndarray, inside: np.ndarray) -> np.ndarray:
    pixels = np.flatnonzero(inside)
    seen, wanted = probes(textures, pixels), probes(targets, pixels)
    for rows in (seen, wanted):
        rows[:, COLOUR::CHANNELS] = 0  # it says little about the fit: skin matches skin anywhere
    lengths = np.sqrt(np.vecdot(seen, seen) * np.vecdot(wanted, wanted))
    return np.vecdot(seen, wanted) / (lengths + 1e-9)


def _retried(solver: _Solver, targets: Targets, realign: bool, are_members: bool) -> list[Match]:
    """A level's results, once the weakest have been given other starts to escape a false match."""
    inside = resized(solver.region, solver.level.size) > FULL_WEIGHT
    matches = solver.results(inside)
    if realign:
        matches = [match.aligned(STEADY_POINTS) for match in matches]
    weakest_first = np.argsort([match.quality for match in matches])
    owners, starts = [], []
    for face in weakest_first[: max(BATCH, int(len(matches) * RETRIED))]:
        other_starts = _reshaped(matches[face])
        if realign:
            other_starts += _resized(matches[face])
        starts += other_starts
        owners += [face] * len(other_starts)

    trial = _Solver(starts, solver.level, solver.region, solver.marks)
    trial.run(targets, without=np.array(owners) if are_members else None)
    attempts = zip(owners, trial.results(inside), strict=True)
    for face, attempt in sorted(attempts, key=lambda pair: pair[1].quality):
        matches[face] = attempt  # the best comes last
    return matches


def _reshaped(match: Match) -> list[Match]:
    """A match as it is, and with its lower face longer, shorter, wider and narrower."""
    x, y = np.moveaxis(frame.centres(frame.GRID), 2, 0)
    below_the_eyes = np.clip((y - 110) / 60, 0, 1.6)
    towards_the_sides = np.clip((x - frame.CENTRE) / 75, -1, 1) ** 3
    below_the_forehead = np.clip((y - 40) / 80, 0, 1)
    longer = np.dstack([np.zeros_like(x), below_the_eyes])
    wider = np.dstack([towards_the_sides * below_the_forehead, np.zeros_like(y)])
    nudges = (0, longer, -longer, wider, -wider)
    return [replace(match, shape=match.shape + NUDGE * nudge) for nudge in nudges]


def _resized(match: Match) -> list[Match]:
    """Fresh starts at other sizes, and at each size wherever else the face might be."""
    starts = []
    for place in (match, *match.rivals):
        for factor in ZOOMS:
            is_tried_already = place is match and factor == 1
            if not is_tried_already:
                placement = place.placement @ frame.zoom(factor, frame.BETWEEN_PUPILS)
                starts.append(Match(place.patch, placement, marks=match.marks))
    return starts
