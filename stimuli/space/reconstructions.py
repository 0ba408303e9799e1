"""Each face's ORIG, and its TEX, SHP, BTH and PIX reconstructions from the other faces."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.masks import HALF
from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.stored import Space
from facespace.study.paper import MODES, ORIG

T = TypeVar("T")
# Faces are reconstructed in batches: large products are fast, but take memory.
MAX_BATCH_VALUES, MAX_BATCH_FACES = 120_000_000, 24
MIN_BATCHES = 16  # so that all cores have work, and progress shows
LUMINANCE_TOLERANCE = 0.05  # grey levels
MAX_MATCHING_ROUNDS = 20


@dataclass(frozen=True)
class Picture:
    """One stimulus, and its mask. For PIX that is as ghosted as its outline."""

    mode: str
    components: int | None
    image: np.ndarray
    alpha: np.ndarray

    def luminance(self) -> tuple[float, float]:
        """The mean and SD of the grey levels inside the mask."""
        inside = (self.alpha > HALF).view(np.uint8)
        mean, sd = cv2.meanStdDev(grey(self.image), mask=inside)
        return mean.item(), sd.item()

    def matched(self, mean: float, sd: float, background: int) -> "Picture":
        """This picture with another `luminance`. All channels get one gain and offset."""
        alpha = self.alpha / np.float32(255)
        if self.image.ndim == 3:
            alpha = alpha[..., None]
        behind = background * (1 - alpha)
        face = self.image - behind
        # Without dither, whole grey levels plus an offset would all round the same way.
        dither = np.random.default_rng(0).random(alpha.shape, np.float32) - 0.5
        behind = behind + dither * alpha

        result, gain, offset = self, 1.0, 0.0
        for _ in range(MAX_MATCHING_ROUNDS):  # the soft edge and any clipping make each try miss
            mean_now, sd_now = result.luminance()
            if max(abs(mean_now - mean), abs(sd_now - sd)) < LUMINANCE_TOLERANCE:
                break
            ratio = sd / max(sd_now, 1e-3)
            gain = gain * ratio
            offset = (offset - mean_now) * ratio + mean
            result = replace(self, image=as_bytes(gain * face + offset * alpha + behind))
        return result


def for_each_face(
    space: Space, levels: Sequence[int], use: Callable[[int, list[Picture]], T], label: str = ""
) -> list[T]:
    """`use` each face's index and pictures: ORIG, then every mode at every level."""
    # These are computed on first use, which must come before the threads start.
    shape_pca, texture_pca = space.shape_components, space.texture_components
    pixel_pca = space.pixel_components

    def use_batch(faces: range) -> list[T]:
        shape_weights = np.array([shape_pca.leave_one_out(face, levels) for face in faces])
        texture_weights = np.array([texture_pca.leave_one_out(face, levels) for face in faces])
        pixel_weights = np.array([pixel_pca.leave_one_out(face, levels) for face in faces])
        shapes = combine(shape_weights, space.shapes)
        textures = combine(texture_weights, space.textures)
        pixels = combine(pixel_weights, space.originals)
        ghosts = combine(pixel_weights, space.alphas)
        results = []
        for i, face in enumerate(faces):
            pictures = _pictures(space, face, levels, shapes[i], textures[i], pixels[i], ghosts[i])
            results.append(use(face, pictures))
        return results

    batch_results = parallel_map(use_batch, _batches(space, len(levels)), label)
    return list(chain.from_iterable(batch_results))


def _batches(space: Space, level_count: int) -> list[range]:
    count = len(space.names)
    fit_in_memory = max(1, MAX_BATCH_VALUES // (space.textures[0].size * level_count))
    length = min(fit_in_memory, MAX_BATCH_FACES, math.ceil(count / MIN_BATCHES))
    return [range(start, min(start + length, count)) for start in range(0, count, length)]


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
    pictures = [Picture(ORIG, None, space.originals[face], original_warp.alpha)]
    for level, components in enumerate(levels):
        warp = space.renderer.warp(shapes[level])
        pictures += [
            Picture("TEX", components, original_warp.draw(textures[level]), original_warp.alpha),
            Picture("SHP", components, warp.draw(original_texture), warp.alpha),
            Picture("BTH", components, warp.draw(textures[level]), warp.alpha),
            Picture("PIX", components, pixels[level], ghosts[level]),
        ]
    order = (ORIG, *MODES)
    return sorted(pictures, key=lambda picture: order.index(picture.mode))


def finishing(space: Space) -> Callable[[Picture], Picture]:
    """The study's luminance matching, to the average of its originals, or else no change."""
    if not space.settings.match_luminance:
        return lambda picture: picture
    luminances = [
        Picture(ORIG, None, image, alpha).luminance()
        for image, alpha in zip(space.originals, space.alphas, strict=True)
    ]
    mean, sd = np.mean(luminances, axis=0).tolist()
    return lambda picture: picture.matched(mean, sd, space.settings.background)
