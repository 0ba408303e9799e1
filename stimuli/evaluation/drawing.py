"""Drawing thousands of reconstructions, with no work spent on what the mask hides."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.stored import Space

CUBIC_WINDOW = np.ones((5, 5), np.uint8)  # the renderer reads up to two pixels beyond the mask


class Drawer:
    """Gives the renderer's own images of weighted sums of a space's faces."""

    def __init__(self, space: Space) -> None:
        self._space = space
        renderer, textures = space.renderer, space.textures
        self._mask_cuts = renderer.window is None and not (renderer.layers or renderer.segmented)
        if self._mask_cuts:
            is_read = cv2.dilate(space.mask, CUBIC_WINDOW) > 0
            channels = textures[0].size // is_read.size
            self._is_read = np.repeat(is_read.ravel(), channels)
            self._read_values = textures.reshape(len(textures), -1).compress(self._is_read, axis=1)

    def images(
        self, shape_weights: np.ndarray, texture_weights: np.ndarray
    ) -> Iterator[np.ndarray]:
        """An image for each row of the weights (pictures, n)."""
        space = self._space
        warps = map(space.renderer.warp, combine(shape_weights, space.shapes))
        if not self._mask_cuts:
            for warp, texture in zip(warps, combine(texture_weights, space.textures), strict=True):
                yield warp.draw(texture)
            return

        texture = np.zeros(space.textures.shape[1:], np.uint8)
        for warp, values in zip(warps, combine(texture_weights, self._read_values), strict=True):
            texture.reshape(-1)[self._is_read] = values
            image = np.full_like(texture, space.renderer.background)
            left, top, width, height = cv2.boundingRect(warp.alpha)
            box = slice(top, top + height), slice(left, left + width)
            image[box] = replace(warp, source=warp.source[box], alpha=warp.alpha[box]).draw(texture)
            yield image
