"""Faces that took no part in a PCA: their scores, and their reconstructions from k components."""

from collections.abc import Sequence

import numpy as np

from facespace.stimuli.space.pca import Components, gram
from facespace.stimuli.space.stored import Space


def components_of(space: Space) -> dict[str, Components]:
    return {
        "pixels": space.pixel_components,
        "texture": space.texture_components,
        "shape": space.shape_components,
    }


def grams_of(
    space: Space, images: np.ndarray, textures: np.ndarray, shapes: np.ndarray
) -> dict[str, np.ndarray]:
    """Inner products of any faces in each representation, measured as the space's own are."""
    return {
        "pixels": gram(images),
        "texture": space.texture_gram(textures),
        "shape": space.shape_gram(shapes),
    }


def project(
    products: np.ndarray, known: np.ndarray, new: np.ndarray
) -> tuple[Components, np.ndarray]:
    """The PCA of the `known` rows of a Gram matrix alone, and the `new` rows' scores on it."""
    own = products[np.ix_(known, known)]
    pca = Components(own)
    return pca, (products[np.ix_(new, known)] - own.mean(axis=0)) @ pca.axes.T


def weights_at(pca: Components, scores: np.ndarray, levels: Sequence[int]) -> np.ndarray:
    """Weights (levels, n) that reconstruct a new face from its first k `scores`."""
    used = np.arange(len(scores)) < np.array(levels)[:, None]
    return (used * scores) @ pca.axes + 1 / pca.count


def remaining(total: float, explained: np.ndarray, length: int) -> np.ndarray:
    """What is left of `total` after each of 0 to `length` - 1 terms. Missing terms are 0."""
    terms = np.pad(explained[: length - 1], (1, max(length - 1 - len(explained), 0)))
    return np.maximum(total - np.cumsum(terms), 0)


def ladder(top: int) -> list[int]:
    """Component levels up to `top` that are spaced about evenly to the eye."""
    return [k for k in (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 98, 200, 500) if k < top] + [top]
