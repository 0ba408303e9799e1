"""Faces from outside a space, projected on its components and reconstructed from them."""

from collections.abc import Sequence

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.projection import (
    grams_of,
    in_sd,
    project,
    remaining,
    squared_distances_from_mean,
    weights_at,
)
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import Components, combine
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.study.paper import ORIG

TWIN = 0.2  # of the usual squared distance between a texture and its nearest neighbour


class NewFaces:
    """`faces` that are in correspondence with the space's reference, but are not in its PCA."""

    def __init__(self, space: Space, faces: Sequence[Face]) -> None:
        self.space = space
        self.faces = faces
        images = parallel_map(space.renderer.render, faces)
        textures = [face.texture.astype(np.uint8) for face in faces]
        shapes = [face.shape for face in faces]
        self._grams = grams_of(
            space,
            np.concatenate([space.originals, images]),
            np.concatenate([space.textures, textures]),
            np.concatenate([space.shapes, shapes]),
        )
        self._known = np.arange(len(space.names))
        self._new = len(space.names) + np.arange(len(faces))
        self._pcas: dict[str, Components] = {}
        self._scores: dict[str, np.ndarray] = {}
        self._distances: dict[str, np.ndarray] = {}
        for name, products in self._grams.items():
            self._pcas[name], self._scores[name] = project(products, self._known, self._new)
            self._distances[name] = squared_distances_from_mean(products, self._known, self._new)
        self.pixel_variance = self._pcas["pixels"].variances.sum() / images[0].size

    def scores_in_sd(self) -> dict[str, np.ndarray]:
        """Each representation's scores, as (faces, components)."""
        return {name: in_sd(pca, self._scores[name], pca.count) for name, pca in self._pcas.items()}

    def error(self, index: int, representation: str, k: int) -> float:
        """What k components leave of one face, as a share of the space's variance."""
        distance = self._distances[representation][index]
        explained = self._scores[representation][index] ** 2
        left = remaining(distance, explained, max_k=k)[k]
        return left / self._pcas[representation].variances.sum()

    def twins(self) -> np.ndarray:
        """Pairs of a new face and one of the space's, too near to be two photographs."""
        products = self._grams["texture"]
        lengths = products.diagonal()
        squared_distances = lengths[:, None] + lengths - 2 * products
        to_known = squared_distances[:, self._known]
        to_nearest_other = np.sort(to_known[self._known])[:, 1]  # the nearest is the face itself
        return np.argwhere(to_known[self._new] < TWIN * np.median(to_nearest_other))

    def pictures(
        self, index: int, levels: Sequence[int]
    ) -> tuple[Picture, dict[int, list[Picture]]]:
        """One face's ORIG, and at each level its TEX, SHP, BTH and PIX."""
        space, face = self.space, self.faces[index]
        weights = {
            name: weights_at(pca, self._scores[name][index], levels)
            for name, pca in self._pcas.items()
        }
        shapes = combine(weights["shape"], space.shapes)
        textures = combine(weights["texture"], space.textures)
        pixels = combine(weights["pixels"], space.originals)
        ghosted_masks = combine(weights["pixels"], space.alphas)

        true_warp = space.renderer.warp(face.shape)
        by_level = {}
        for row, k in enumerate(levels):
            warp = space.renderer.warp(shapes[row])
            by_level[k] = [
                Picture("TEX", k, *true_warp.drawn(textures[row])),
                Picture("SHP", k, *warp.drawn(face.texture)),
                Picture("BTH", k, *warp.drawn(textures[row])),
                Picture("PIX", k, pixels[row], ghosted_masks[row]),
            ]
        return Picture(ORIG, None, *true_warp.drawn(face.texture)), by_level
