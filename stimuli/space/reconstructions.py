"""Each face's ORIG, and its TEX, SHP, BTH and PIX reconstructions from the other faces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from facespace.distance import grey
from facespace.parallel import parallel_map
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.pca import Components, combine
from facespace.stimuli.space.stored import Space
from facespace.study.paper import MODES, ORIG

T = TypeVar("T")
BATCH_VALUES = 4_000_000  # of the textures in one batch: large products are fast, but take memory
MAX_BATCH = 24


@dataclass(frozen=True)
class Picture:
    """One stimulus, and its mask. For PIX that is as ghosted as its outline."""

    mode: str
    components: int | None
    image: np.ndarray
    alpha: np.ndarray

    def luminance(self) -> tuple[float, float]:
        """The mean and SD of the grey levels inside the mask."""
        mean, sd = cv2.meanStdDev(grey(self.image), mask=self.alpha >> 7)
        return mean.item(), sd.item()

    def matched(self, mean: float, sd: float, background: int) -> "Picture":
        """This picture with another `luminance`. All channels get one gain and offset."""
        alpha = (self.alpha if self.image.ndim == 2 else self.alpha[..., None]) / np.float32(255)
        behind = background * (1 - alpha)
        face, gain, offset, result = self.image - behind, 1.0, 0.0, self
        # Without dither, whole grey levels plus an offset would all round the same way.
        behind = behind + (np.random.default_rng(0).random(alpha.shape, np.float32) - 0.5) * alpha
        for _ in range(20):  # the soft edge and any clipping make each try miss a little
            now, spread = result.luminance()
            if max(abs(now - mean), abs(spread - sd)) < 0.05:
                break
            ratio = sd / max(spread, 1e-3)
            gain, offset = gain * ratio, (offset - now) * ratio + mean
            result = replace(self, image=as_bytes(gain * face + offset * alpha + behind))
        return result


def for_each_face(
    space: Space, levels: Sequence[int], use: Callable[[int, list[Picture]], T], label: str = ""
) -> list[T]:
    """`use` each face's index and pictures: ORIG, then every mode at every level."""
    count, renderer = len(space.names), space.renderer
    parts: list[tuple[Components, np.ndarray]] = [
        (space.shape_components, space.shapes),
        (space.texture_components, space.textures),
        (space.pixel_components, space.originals),
    ]

    def pictures(
        index: int, shapes: np.ndarray, textures: np.ndarray, pixels: np.ndarray, ghosts: np.ndarray
    ) -> list[Picture]:
        own, texture = renderer.warp(space.shapes[index]), space.textures[index]
        made = [Picture(ORIG, None, space.originals[index], own.alpha)]
        for level, k in enumerate(levels):
            warp = renderer.warp(shapes[level])
            made += [
                Picture("TEX", k, own.draw(textures[level]), own.alpha),
                Picture("SHP", k, warp.draw(texture), warp.alpha),
                Picture("BTH", k, warp.draw(textures[level]), warp.alpha),
                Picture("PIX", k, pixels[level], ghosts[level]),
            ]
        return sorted(made, key=lambda picture: (ORIG, *MODES).index(picture.mode))

    def batch(faces: range) -> list[T]:
        weights = [np.array([pca.leave_one_out(i, levels) for i in faces]) for pca, _ in parts]
        made = [combine(w, data) for w, (_, data) in zip(weights, parts, strict=True)]
        made.append(combine(weights[2], space.alphas))
        return [use(i, pictures(i, *own)) for i, *own in zip(faces, *made, strict=True)]

    step = int(np.clip(BATCH_VALUES * 30 // (space.textures[0].size * len(levels)), 1, MAX_BATCH))
    step = min(step, -(-count // 16))
    batches = [range(count)[i : i + step] for i in range(0, count, step)]
    return [result for results in parallel_map(batch, batches, label) for result in results]


def finishing(space: Space) -> Callable[[Picture], Picture]:
    """The study's luminance matching, to the average of its originals, or else no change."""
    if not space.settings.match_luminance:
        return lambda picture: picture
    mean, sd = np.mean(
        [
            Picture(ORIG, None, image, alpha).luminance()
            for image, alpha in zip(space.originals, space.alphas, strict=True)
        ],
        axis=0,
    ).tolist()
    return lambda picture: picture.matched(mean, sd, space.settings.background)
