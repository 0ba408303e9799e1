"""Faces that took no part in a PCA: their scores, and their reconstructions from k components."""

from collections.abc import Mapping, Sequence

import numpy as np

from facespace.stimuli.space.pca import Components, gram
from facespace.stimuli.space.stored import Space

LADDER = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 98, 200, 500)  # about evenly spaced, to the eye

# The faces' inner products (n, n), as `pixels`, as `texture` and as `shape`.
Grams = Mapping[str, np.ndarray]


def components_of(space: Space) -> dict[str, Components]:
    """The PCA of each representation."""
    return {
        "pixels": space.pixel_components,
        "texture": space.texture_components,
        "shape": space.shape_components,
    }


def grams_of(space: Space, images: np.ndarray, textures: np.ndarray, shapes: np.ndarray) -> Grams:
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
    among_known = products[np.ix_(known, known)]
    new_with_known = products[np.ix_(new, known)]
    pca = Components(among_known)
    about_the_mean = new_with_known - among_known.mean(axis=0)
    return pca, about_the_mean @ pca.axes.T


def squared_distances_from_mean(
    products: np.ndarray, known: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """How far each `new` face lies from the mean of the `known` ones, squared."""
    with_itself = products[new, new]
    with_the_mean = products[np.ix_(new, known)].mean(axis=1)
    mean_with_itself = products[np.ix_(known, known)].mean()
    return with_itself - 2 * with_the_mean + mean_with_itself


def weights_at(pca: Components, scores: np.ndarray, levels: Sequence[int]) -> np.ndarray:
    """Weights (levels, n) that reconstruct a new face from its first k `scores`."""
    is_used = np.arange(len(scores)) < np.array(levels)[:, None]
    return (is_used * scores) @ pca.axes + 1 / pca.count


def in_sd(pca: Components, scores: np.ndarray, count: int) -> np.ndarray:
    """The first `count` of each face's scores, in units of the SD along each component."""
    return (scores / np.sqrt(pca.variances))[:, :count]


def remaining(total: float, explained: np.ndarray, max_k: int) -> np.ndarray:
    """What is left of `total` after the first k terms, for k from 0 to `max_k`.

    Terms that `explained` lacks are 0.
    """
    used = explained[:max_k]
    terms = np.zeros(max_k + 1)
    terms[1 : len(used) + 1] = used
    return np.maximum(total - np.cumsum(terms), 0)


def ladder(top: int) -> list[int]:
    """Some 15 numbers of components, up to `top`."""
    return [*(k for k in LADDER if k < top), top]
