"""What mixtures are made of, by the names that users give: faces, averages and dimensions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from facespace.stimuli.operations.components import PARTS, components_of_part
from facespace.stimuli.operations.mixture import Amounts, End, Mixer
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.sets.labels import Labels
from facespace.stimuli.sets.selection import AVERAGE, face_or_average
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.stimuli.tools.directions import Direction, named_direction

MOST_GROUPS = 12  # a column with more values than these holds names or numbers, not groups
MOST_KEPT = 8  # ends, and dimensions: each takes the memory of a face


@dataclass(frozen=True)
class Dimension:
    """A direction along a label, or between two faces, named as for `transform`."""

    column: str | None = None
    towards: str | None = None
    away_from: str | None = None


@dataclass(frozen=True)
class Recipe:
    """All that decides one picture."""

    first: str
    second: str | None
    dimension: Dimension | None
    amounts: Amounts


class Palette:
    """Makes the face of any `Recipe`, for the files of `mix` and for a preview alike."""

    def __init__(self, space: Space, labels: Labels | None = None) -> None:
        self.space = space
        self.labels = labels
        self.mixer = Mixer(space)
        self.end: Callable[[str], tuple[str, End]] = lru_cache(MOST_KEPT)(self._end)
        self.direction: Callable[[Dimension], Direction] = lru_cache(MOST_KEPT)(self._direction)
        self._finishing = lru_cache(1)(partial(finishing, space))

    def with_labels(self, labels: Labels | None) -> "Palette":
        """A palette that shares all that this one works out without labels."""
        palette = Palette(self.space, labels)
        palette.mixer, palette._finishing = self.mixer, self._finishing
        return palette

    def prepare(self, components: int) -> None:
        """Do now the slow work that the first pictures would need, with that many components."""
        self._finishing()
        _ = self.space.average, self.space.renderer
        for part in PARTS:
            available = len(components_of_part(self.space, part).variances)
            for number in range(1, min(components, available) + 1):
                self.mixer.component(part, number)

    def face(self, recipe: Recipe) -> Face:
        _, first = self.end(recipe.first)
        second = None if recipe.second is None else self.end(recipe.second)[1]
        dimension = None
        if recipe.dimension is not None:
            dimension = partial(self.direction(recipe.dimension).for_face, self.space)
        return self.mixer.mixed(first, second, dimension, recipe.amounts)

    def picture(self, recipe: Recipe) -> np.ndarray:
        """The 8-bit image that `mix` would write."""
        face = self.face(recipe)
        warp = self.space.renderer.warp(frame.unfolded(face.shape))
        return self._finishing()(Picture("", None, *warp.drawn(face.texture))).image

    def averages(self) -> list[str]:
        """The names of the averages that can stand for a face."""
        groups = [each for each in self.dimensions() if each.towards is not None]
        return [AVERAGE, *(f"{group.column}={group.towards}" for group in groups)]

    def dimensions(self) -> list[Dimension]:
        """Those that the labels offer: each scale, and each group against the others."""
        if self.labels is None:
            return []
        dimensions = []
        for column in self.labels.table:
            levels = self.labels.levels(column)
            if len(levels) > 2 and all(_is_a_number(level) for level in levels):
                dimensions.append(Dimension(column))
            elif 2 <= len(levels) <= MOST_GROUPS:
                dimensions += [Dimension(column, level) for level in levels]
        return dimensions

    def _end(self, given_name: str) -> tuple[str, End]:
        """The full name, and what it stands for."""
        if given_name in self.space.names:
            return given_name, self.space.names.index(given_name)
        name, face = face_or_average(self.space, given_name, self.labels)
        return name, self.space.names.index(name) if name in self.space.names else face

    def _direction(self, dimension: Dimension) -> Direction:
        column, towards, away_from = dimension.column, dimension.towards, dimension.away_from
        return named_direction(self.space, self.labels, column, towards, away_from)


def _is_a_number(text: str) -> bool:
    with suppress(ValueError):
        return bool(np.isfinite(float(text.replace(",", "."))))
    return False
