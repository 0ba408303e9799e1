"""One level of the match: rounds of flow that take faces to their targets at one resolution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.matching import flow
from facespace.stimuli.matching.features import CHANNELS, COLOUR, LUMINANCE, features
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.targets import Targets
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import GRID
from facespace.stimuli.space.masks import box_around

STRIDE = 1.8  # flow underestimates large displacements, so all but a level's last step go further
BATCH = 8  # faces solved together: enough for matrix products to pay, few enough for the cache
MAX_MIRRORED = 40  # faces: a larger set gains nothing from their mirror images
# A face's edge is lighter than hair and darker than a wall, so luminance misleads there.
FACE_RADII, TOWARDS_THE_EDGE, LUMINANCE_AT_THE_EDGE = (75, 97), (0.8, 0.95), 0.3
MAX_ANCHORED = 4  # faces: so few may be too unlike to find each other without the starting face
SPARE_ROUNDS, MOST_SPARE = 20, 5  # shared among the faces, as noisy targets take longer to reach
MAX_UNSHARED_PX = 128  # the features of such small images are found sooner by one core
CELL = frame.SIZE // GRID  # in units of the frame


@dataclass(frozen=True)
class Window:
    """A square of the grid's cells, midway between its left and right."""

    top: int = 0
    side: int = GRID

    @property
    def cells(self) -> tuple[slice, slice]:
        left = (GRID - self.side) // 2
        return slice(self.top, self.top + self.side), slice(left, left + self.side)

    def of(self, shape: np.ndarray) -> np.ndarray:
        """This part of a shape, as if it filled the frame."""
        return shape[self.cells] * np.float32(GRID / self.side)

    def pixels_of(self, image: np.ndarray) -> np.ndarray:
        """This part of an image that has a pixel for each unit of the frame."""
        rows, columns = self.cells
        return image[
            CELL * rows.start : CELL * rows.stop, CELL * columns.start : CELL * columns.stop
        ]

    def fading_to_its_edge(self) -> np.ndarray:
        """For each cell of the grid: 1 in the window, 0 beyond it, and a slope two cells wide."""
        from_the_start = np.arange(self.side) + 0.5
        slope = np.minimum(np.minimum(from_the_start, from_the_start[::-1]) / 2, 1)
        shares = np.zeros((GRID, GRID), np.float32)
        shares[self.cells] = np.outer(slope, slope)
        return shares

    def texture(self, match: Match, size: int, *, roughly: bool = False) -> np.ndarray:
        """This part of a match's texture, as (size, size, 3)."""
        rows, columns = self.cells
        to_frame = frame.scaling(self.side / GRID, CELL * columns.start, CELL * rows.start)
        placement = match.placement @ to_frame
        return match.patch.sample(placement, size, self.of(match.shape), roughly=roughly)


WHOLE_FRAME = Window()


@dataclass(frozen=True)
class Level:
    """A resolution at which faces are matched. Its window must hold a whole number of pixels."""

    size: int  # the pixels across the whole frame
    rounds: int
    weight: float  # of the images, against smoothness
    window: Window = WHOLE_FRAME  # the part of the frame that is looked at
    prior: flow.Prior = flow.FACE_PRIOR

    @property
    def pixels(self) -> int:
        """Across the window."""
        return self.size * self.window.side // GRID

    def features_of(self, matches: Sequence[Match]) -> np.ndarray:
        """Those of the matches' textures in the window, as (n, pixels, pixels, CHANNELS)."""
        is_coarse = self.size < frame.SIZE
        # Likeness to skin needs the cheeks in their usual place, and would blur fine lips.
        with_skin = is_coarse and self.window == WHOLE_FRAME
        seen = np.empty((len(matches), self.pixels, self.pixels, CHANNELS), np.float32)

        def look_at(face: int) -> None:
            texture = self.window.texture(
                matches[face], self.pixels, roughly=self.size <= frame.SIZE
            )
            seen[face] = features(texture, skin=with_skin)
            if is_coarse:
                seen[face, ..., LUMINANCE] *= _luminance_weights(self.window, self.pixels)

        if self.pixels > MAX_UNSHARED_PX:
            parallel_map(look_at, range(len(matches)))
        else:
            for face in range(len(matches)):
                look_at(face)
        return seen


@dataclass(frozen=True)
class Panel:
    """Textures (n, SIZE, SIZE, 3) to match new faces to, and where templates lie in them."""

    textures: np.ndarray
    marks: Mapping[int, np.ndarray] = field(default_factory=dict)

    def targets(self, level: Level, region: np.ndarray) -> Targets:
        seen = level.features_of([_as_match(texture) for texture in self.textures])
        return Targets(seen, region[level.window.cells])


class Solver:
    """Faces at one level, and the flow that takes them to their targets.

    `region` weighs the cells of the grid, and `marks` are where templates lie in the reference.
    With `freedom`, the flow only adds to the shapes that the faces come with, in each cell by that
    share. The prior is then on what is added. `symmetric` faces may be matched to mirror images.
    """

    def __init__(
        self,
        matches: Sequence[Match],
        level: Level,
        region: np.ndarray,
        marks: Mapping[int, np.ndarray],
        *,
        freedom: np.ndarray | None = None,
        symmetric: bool = False,
    ) -> None:
        self.matches, self.level, self.region, self.marks = matches, level, region, marks
        self.freedom = freedom
        self.is_mirrored = symmetric and len(matches) <= MAX_MIRRORED
        self.starts = np.array([match.shape for match in matches])
        self.unknowns = self.starts.copy() if freedom is None else np.zeros_like(self.starts)
        self.weights = level.weight * region * np.array([match.seen() for match in matches])
        # These three hold features: of each texture at the start and now, and of what it should be.
        self.first_textures = level.features_of(matches)
        self.textures, self.blends = self.first_textures, np.empty_like(self.first_textures)

    def run(self, panel: Targets | None, without: np.ndarray | None = None) -> Targets:
        """Flow towards a `panel`, less the member that `without` names, or else to each other.

        Returns what the faces were matched to in the last round.
        """
        count = len(self.matches)
        batches = [slice(start, start + BATCH) for start in range(0, count, BATCH)]
        region = self.region[self.level.window.cells]
        rounds, trust, anchor = self.level.rounds, 1.0, None
        if panel is None:
            rounds += min(SPARE_ROUNDS // count, MOST_SPARE)
            anchor = self._anchor()
        for number in range(rounds):
            if number == 1:
                self.textures = np.empty_like(self.first_textures)
            if number > 0:
                parallel_map(self._warp, batches)
            if panel is None:
                targets = Targets(
                    self.textures, region, with_mirror_images=self.is_mirrored, anchor=anchor
                )
                targets.of_members(out=self.blends)
                # The others are as noisy as a face itself, and come to meet it: in a pair, halfway.
                trust = 1 - 1 / max(targets.people(), 2)
            else:
                targets = panel
                panel.of(self.textures, without, out=self.blends)
            stride = STRIDE if number < rounds - 1 else 1.0
            parallel_map(partial(self._step, stride=stride, trust=trust), batches)
            if panel is None and anchor is None:
                self._remove_the_mean()
        return targets

    def results(self, inside: np.ndarray | None = None) -> list[Match]:
        """The matches. With pixels `inside`, they get their `qualities` there."""
        with_shapes = zip(self.matches, self._shapes(slice(None)), strict=True)
        matches = [replace(match, shape=shape) for match, shape in with_shapes]
        if inside is None:
            return matches
        with_qualities = zip(matches, self.qualities(inside), strict=True)
        return [replace(match, quality=quality) for match, quality in with_qualities]

    def qualities(self, inside: np.ndarray) -> list[float]:
        """Each face's correlation with its target at the pixels `inside`, before the last step."""
        box = box_around(inside)
        counts = np.repeat(inside[box][..., None], CHANNELS, axis=2).astype(np.float32)
        counts[..., COLOUR] = 0  # it says little about the fit: skin matches skin anywhere

        def quality(face: int) -> float:
            seen, wanted = counts * self.textures[face][box], counts * self.blends[face][box]
            lengths = np.sqrt(np.vdot(seen, seen) * np.vdot(wanted, wanted))
            return float(np.vdot(seen, wanted) / (lengths + 1e-9))

        return [quality(face) for face in range(len(self.matches))]

    def _anchor(self) -> np.ndarray | None:
        """The starting face's features, if they are to guide a few faces through this level."""
        is_rough = self.freedom is None and self.level.size < frame.SIZE
        if not (is_rough and self.is_mirrored and len(self.matches) <= MAX_ANCHORED):
            return None
        return self.level.features_of([_as_match(starting_face(frame.SIZE))])[0]

    def _shapes(self, faces: slice) -> np.ndarray:
        if self.freedom is None:
            return self.unknowns[faces]
        return self.starts[faces] + self.freedom[..., None] * self.unknowns[faces]

    def _remove_the_mean(self) -> None:
        """Keep the reference at the average shape, of the mirror images too if they count."""
        mean = self.unknowns.mean(axis=0)
        if self.is_mirrored:
            mean = (mean + np.fliplr(mean) * np.array([-1, 1], np.float32)) / 2
        self.unknowns -= mean

    def _warp(self, faces: slice) -> None:
        starts = self.starts[faces]
        changes = _in_the_reference(self._shapes(faces) - starts, starts)
        for change, first, warped in zip(
            changes, self.first_textures[faces], self.textures[faces], strict=True
        ):
            points = frame.pixel_map(self.level.window.of(change), self.level.pixels)
            frame.sampled(first, points, out=warped)

    def _evidence(self, faces: slice, trust: float) -> np.ndarray:
        shapes, cells = self._shapes(faces), self.level.window.cells
        weights = np.float32(trust) * self.weights[faces, *cells]
        sums = np.zeros((len(shapes), flow.TT, GRID, GRID), np.float32)
        sums[:, :, *cells] = flow.evidence(self.textures[faces], self.blends[faces], weights)
        for match, shape, own_sums in zip(self.matches[faces], shapes, sums, strict=True):
            given = match.marks_in_frame()
            if len(given) in self.marks:
                flow.add_marks(own_sums, shape, self.region, self.marks[len(given)], given)
        if self.freedom is not None:
            sums[:, : flow.XT] *= self.freedom**2
            sums[:, flow.XT :] *= self.freedom
        return sums

    def _step(self, faces: slice, stride: float, trust: float) -> None:
        sums, level = self._evidence(faces, trust), self.level
        self.unknowns[faces] = flow.improved(
            self.unknowns[faces], sums, trust * stride, level.size, level.prior
        )


def _as_match(texture: np.ndarray) -> Match:
    """A texture, as a face that has the reference's shape."""
    return Match(Patch(texture, np.eye(3)), np.eye(3))


@cache
def _luminance_weights(window: Window, size: int) -> np.ndarray:
    radius = frame.elliptic_radius(frame.centres(GRID)[window.cells], frame.FACE_CENTRE, FACE_RADII)
    weights = np.interp(radius, TOWARDS_THE_EDGE, [1, LUMINANCE_AT_THE_EDGE])
    return cv2.resize(weights.astype(np.float32), (size, size))


def _in_the_reference(changes: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Small `changes` of `shapes`, as the steps in their textures that reach the same places."""
    x_by_y, x_by_x = np.gradient(shapes[..., 0], np.float32(CELL), axis=(1, 2))
    y_by_y, y_by_x = np.gradient(shapes[..., 1], np.float32(CELL), axis=(1, 2))
    x_by_x += 1
    y_by_y += 1
    area = np.maximum(x_by_x * y_by_y - x_by_y * y_by_x, frame.MIN_AREA)
    x, y = changes[..., 0], changes[..., 1]
    steps = [(y_by_y * x - x_by_y * y) / area, (x_by_x * y - y_by_x * x) / area]
    return np.stack(steps, axis=3)
