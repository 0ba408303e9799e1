"""Each face's ORIG, and its TEX, SHP, BTH and PIX reconstructions from other people's faces."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.space.pca import Blender, combine
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.study.paper import MODES, ORIG

T = TypeVar("T")
# Faces are reconstructed in batches: large products are fast, but take memory.
MAX_BATCH_VALUES, MAX_BATCH_FACES = 120_000_000, 24
MIN_BATCHES = 16  # so that all cores have work, and progress shows


def for_each_face(
    space: Space, levels: Sequence[int], use: Callable[[int, list[Picture]], T], label: str = ""
) -> list[T]:
    """`use` each face's index and pictures: ORIG, then every mode at every level."""
    if not levels:
        return parallel_map(
            lambda face: use(face, [_original(space, face)]), range(len(space.names)), label
        )
    # These are computed on first use, which must come before the threads start.
    shape_pca, texture_pca = space.shape_components, space.texture_components
    pixel_pca = space.pixel_components
    of_textures = Blender(space.textures, space.renderer.pixels_read())
    of_originals, of_alphas = Blender(space.originals), Blender(space.alphas)

    def use_batch(faces: list[int]) -> list[T]:
        shape_weights = np.array([shape_pca.leave_one_out(face, levels) for face in faces])
        texture_weights = np.array([texture_pca.leave_one_out(face, levels) for face in faces])
        pixel_weights = np.array([pixel_pca.leave_one_out(face, levels) for face in faces])
        shapes = combine(shape_weights, space.shapes)
        textures = of_textures.blends(texture_weights)
        pixels = of_originals.blends(pixel_weights)
        ghosts = of_alphas.blends(pixel_weights)
        results = []
        for i, face in enumerate(faces):
            pictures = _pictures(space, face, levels, shapes[i], textures[i], pixels[i], ghosts[i])
            results.append(use(face, pictures))
        return results

    batch_results = parallel_map(use_batch, _batches(space, len(levels)), label)
    result_of = dict(zip(space.rows_by_person, chain.from_iterable(batch_results), strict=True))
    return [result_of[face] for face in range(len(space.names))]


def _batches(space: Space, level_count: int) -> list[list[int]]:
    faces, count = space.rows_by_person, len(space.names)
    fit_in_memory = max(1, MAX_BATCH_VALUES // (space.textures[0].size * level_count))
    batch_count = max(math.ceil(count / min(fit_in_memory, MAX_BATCH_FACES)), MIN_BATCHES)
    return [batch.tolist() for batch in np.array_split(faces, min(batch_count, count))]


def _original(space: Space, face: int) -> Picture:
    return Picture(ORIG, None, space.originals[face], space.alphas[face])


def _pictures(
    space: Space,
    face: int,
    levels: Sequence[int],
    shapes: np.ndarray,
    textures: np.ndarray,
    pixels: np.ndarray,
    ghosts: np.ndarray,
) -> list[Picture]:
    """One face's pictures, given its reconstructed parts and PIX's masks at each level."""
    original_warp = space.renderer.warp(space.shapes[face])
    original_texture = space.textures[face]
    pictures = [_original(space, face)]
    for level, components in enumerate(levels):
        warp = space.renderer.warp(shapes[level])
        pictures += [
            Picture("TEX", components, *original_warp.drawn(textures[level])),
            Picture("SHP", components, *warp.drawn(original_texture)),
            Picture("BTH", components, *warp.drawn(textures[level])),
            Picture("PIX", components, pixels[level], ghosts[level]),
        ]
    order = (ORIG, *MODES)
    return sorted(pictures, key=lambda picture: order.index(picture.mode))
