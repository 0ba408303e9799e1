"""The geometry of a mouth that opens, which no smooth field can describe.

In a set with open mouths, a shape has a third channel. The first two are the smooth field of the
face with its mouth closed. The third is the *parting*: how much further down a place lies if it
belongs to the lower lip than if it belongs to the upper. On the line where the lips meet, that is
the height of the opening. A closed mouth has no parting, and shapes still add and scale.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facespace.stimuli.space import frame
from facespace.stimuli.space.frame import EVERYWHERE, Box

SMOOTH, PARTING = slice(0, 2), 2  # the channels of a shape
UPPER_SHARE = 0.35  # of an opening is made by the upper lip's rising; the rest by the lower's drop
# How far from the lips the skin follows them, in pupil distances. A wider opening reaches further.
REACH_UP, REACH_DOWN, REACH_SIDEWAYS = 0.3, 0.65, 1.1
REACH_PER_OPENING = 1.4
NO_GAP = 1e-3  # frame units


def parting_field(edges: np.ndarray, pupil_distance: float, grid: int) -> np.ndarray:
    """The parting (grid, grid) that opens closed lips to `edges` (2, n, 2): upper, then lower.

    At the lips it has the opening's own outline. Further off, it spreads and fades.
    """
    x, y = np.moveaxis(frame.centres(grid), 2, 0)
    line = closing_line(edges)
    gaps = edges[1, :, 1] - edges[0, :, 1]
    widest = gaps.max()
    below = y - heights_at(line, x)
    reach_up = REACH_UP * pupil_distance + REACH_PER_OPENING * widest * UPPER_SHARE
    reach_down = REACH_DOWN * pupil_distance + REACH_PER_OPENING * widest
    distance = np.where(below < 0, -below / reach_up, below / reach_down)

    at_the_lips = np.interp(x, line[:, 0], gaps, left=0, right=0)
    spread_out = widest * _bell((x - line[:, 0].mean()) / (REACH_SIDEWAYS * pupil_distance))
    nearness = _bell(distance * 1.5)
    profile = nearness * at_the_lips + (1 - nearness) * spread_out
    return (profile * _bell(distance)).astype(np.float32)


def _bell(distance: np.ndarray) -> np.ndarray:
    """1 at a distance of 0, falling smoothly to 0 at a distance of 1."""
    return np.cos(np.minimum(np.abs(distance), 1) * np.pi / 2) ** 2


def only_parted(parting: np.ndarray) -> np.ndarray:
    """The shape that opens the mouth, and changes nothing else."""
    return np.dstack([np.zeros_like(parting), np.zeros_like(parting), parting])


def closing_line(edges: np.ndarray) -> np.ndarray:
    """The points (n, 2) at which an opening's edges would meet."""
    upper, lower = edges
    return upper + UPPER_SHARE * (lower - upper)


def heights_at(line: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The y of a line (n, 2) at each `x`. Beyond its ends, it goes on level."""
    return np.interp(x, line[:, 0], line[:, 1]).astype(np.float32)


@dataclass(frozen=True)
class Sides:
    """A shape as two smooth fields. One holds above the reference's `line`, the other below."""

    upper: np.ndarray
    lower: np.ndarray
    line: np.ndarray

    @classmethod
    def of(cls, shape: np.ndarray, line: np.ndarray) -> "Sides":
        """Lips that would pass through each other just close."""
        closed = frame.unfolded(np.ascontiguousarray(shape[..., SMOOTH]))
        parting = np.maximum(shape[..., PARTING], 0)
        downwards = np.dstack([np.zeros_like(parting), parting])
        upper = frame.unfolded(closed - UPPER_SHARE * downwards)
        lower = frame.unfolded(closed + (1 - UPPER_SHARE) * downwards)
        return cls(upper, lower, line)

    @cached_property
    def edges(self) -> np.ndarray:
        """The opening's upper and lower edge, (2, n, 2)."""
        return np.array([frame.displace(side, self.line) for side in (self.upper, self.lower)])

    @cached_property
    def _backwards(self) -> tuple[np.ndarray, np.ndarray]:
        return frame.inverted(self.upper), frame.inverted(self.lower)

    def gaps(self, x: np.ndarray) -> np.ndarray:
        """The opening's height at each `x`."""
        return heights_at(self.edges[1], x) - heights_at(self.edges[0], x)

    def across(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """0 down to the upper edge, rising across the opening, and 1 from the lower edge on."""
        below_the_edge = y - heights_at(self.edges[0], x)
        return np.clip(below_the_edge / np.maximum(self.gaps(x), NO_GAP), 0, 1)

    def closed(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where (n, 2) points lie on the closed reference, and how far `across` each is."""
        x, y = points.T
        upper_edge, lower_edge = (heights_at(edge, x) for edge in self.edges)
        upper_back, lower_back = self._backwards
        upper = frame.displace(upper_back, np.column_stack([x, np.minimum(y, upper_edge)]))
        lower = frame.displace(lower_back, np.column_stack([x, np.maximum(y, lower_edge)]))
        across = self.across(x, y)
        return upper + across[:, None] * (lower - upper), across

    def opened(self, points: np.ndarray, across: np.ndarray) -> np.ndarray:
        """The reverse of `closed`."""
        upper, lower = frame.displace(self.upper, points), frame.displace(self.lower, points)
        return upper + across[:, None] * (lower - upper)

    def displacement_to(self, other: "Sides", size: int, box: Box = EVERYWHERE) -> np.ndarray:
        """How far each pixel in a `box` of a `size` x `size` image moves, to another shape."""
        rows, columns = box
        top, bottom, _ = rows.indices(size)
        heights = self.edges[..., 1] * size / frame.SIZE
        # Between these rows is the opening, where the one side gives way to the other.
        start = min(max(math.floor(heights.min()) - 1, top), bottom - 1)
        end = min(max(math.ceil(heights.max()) + 1, start + 1), bottom)
        upper = _displacement(self.upper, other.upper, size, (slice(top, end), columns))
        lower = _displacement(self.lower, other.lower, size, (slice(start, bottom), columns))

        above, upper_between = upper[: start - top], upper[start - top :]
        lower_between, below = lower[: end - start], lower[end - start :]
        positions = frame.centres(size)[0, :, 0]
        across = self.across(positions[columns], positions[start:end, None])
        between = upper_between + across[..., None] * (lower_between - upper_between)
        return np.concatenate([above, between, below])


def _displacement(source: np.ndarray, target: np.ndarray, size: int, box: Box) -> np.ndarray:
    """How far the pixels in a `box` move, from one smooth shape to another."""
    grid = len(source)
    back = frame.inverted(source, frame.cells_for(box, size, grid))
    return frame.dense(back + frame.looked_up(target, frame.centres(grid) + back), size, box)


@dataclass(frozen=True)
class Mouth:
    """The reference's mouth. Its lips meet along `line` (n, 2), which crosses the whole frame.

    Textures hold it open by `parting` (grid, grid), so that they have room for anyone's teeth.
    """

    line: np.ndarray
    parting: np.ndarray

    @cached_property
    def in_textures(self) -> Sides:
        return self.sides(only_parted(self.parting))

    @cached_property
    def shut(self) -> Sides:
        return self.sides(only_parted(np.zeros_like(self.parting)))

    def sides(self, shape: np.ndarray) -> Sides:
        return Sides.of(shape, self.line)

    def opened_mask(self, mask: np.ndarray) -> np.ndarray:
        """A mask of the closed reference, as it lies in the textures."""
        size = len(mask)
        points = frame.centres(size) + self.in_textures.displacement_to(self.shut, size)
        return frame.looked_up(mask, points)
