"""One face from several operations at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from facespace.stimuli.operations.average import member
from facespace.stimuli.operations.caricature import caricature_direction
from facespace.stimuli.operations.components import component_direction, percents_of_parts
from facespace.stimuli.operations.morph import morphed
from facespace.stimuli.operations.own_hair import keeping_own_hair
from facespace.stimuli.operations.transform import moved
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.stored import Space

Component = tuple[str, int]  # a part, and a number from 1
End = int | Face  # the row of one of the space's faces, or an average
DirectionFor = Callable[[Face], Face]  # gives the direction in which that face is to move
MOST_KEPT_COMPONENTS, MOST_KEPT_RECONSTRUCTIONS = 32, 8  # each takes the memory of a face


@dataclass(frozen=True)
class Amounts:
    """How much of each operation, in the order in which they are applied.

    `only` limits all but the components to "shape" or to "texture".
    """

    k: int | None = None
    morph: float = 0
    caricature: float = 0
    transform: float = 0
    sds: Mapping[Component, float] = field(default_factory=dict)
    only: str | None = None


def reconstructed(space: Space, rows: tuple[int, ...], k: int, only: str | None) -> list[Face]:
    """Faces from the first `k` components of the others: BTH, or with `only` SHP or TEX."""
    shapes, textures = space.shapes[list(rows)], space.textures[list(rows)]
    if only != "texture":
        weights = [space.shape_components.leave_one_out(row, [k]) for row in rows]
        shapes = combine(np.vstack(weights), space.shapes)
    if only != "shape":
        weights = [space.texture_components.leave_one_out(row, [k]) for row in rows]
        textures = combine(np.vstack(weights), space.textures)
    return [Face(shape, texture) for shape, texture in zip(shapes, textures, strict=True)]


class Mixer:
    """Mixes faces of one space. It keeps what it has worked out, so a small change is quick."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.component: Callable[[str, int], Face] = lru_cache(MOST_KEPT_COMPONENTS)(
            partial(component_direction, space)
        )
        self._reconstructed = lru_cache(MOST_KEPT_RECONSTRUCTIONS)(partial(reconstructed, space))

    def mixed(
        self, first: End, second: End | None, dimension: DirectionFor | None, amounts: Amounts
    ) -> Face:
        """`first`, morphed towards `second`, caricatured, and moved along the directions."""
        ends = [first] if second is None or amounts.morph == 0 else [first, second]
        faces = self._faces(ends, amounts)
        face = faces[0]
        if len(faces) == 2:
            percents = percents_of_parts(amounts.morph, amounts.only)
            face = morphed(face, faces[1], *percents, self.space.renderer.layers)

        moves = []  # each is a direction, with its percentages of shape and of texture
        if amounts.caricature:
            away = caricature_direction(face, self.space.average)
            moves.append((away, *percents_of_parts(amounts.caricature, amounts.only)))
        if amounts.transform and dimension is not None:
            moves.append((dimension(face), *percents_of_parts(amounts.transform, amounts.only)))
        for (part, number), sd in amounts.sds.items():
            if sd:
                moves.append((self.component(part, number), 100 * sd, 100 * sd))
        if not moves:
            return face

        change = face * 0
        for direction, shape_percent, texture_percent in moves:
            change = moved(change, direction, shape_percent, texture_percent)
        has_own_hair = any(isinstance(end, int) for end in ends)
        if has_own_hair:
            change = keeping_own_hair(self.space, face, change)
        return face + change

    def _faces(self, ends: list[End], amounts: Amounts) -> list[Face]:
        """The ends as faces. An average has no reconstruction, so k leaves it as it is."""
        rows = tuple(end for end in ends if isinstance(end, int))
        if amounts.k is None or not rows:
            faces = [member(self.space, row) for row in rows]
        else:
            faces = self._reconstructed(rows, amounts.k, amounts.only)
        face_of_row = dict(zip(rows, faces, strict=True))
        return [face_of_row[end] if isinstance(end, int) else end for end in ends]
