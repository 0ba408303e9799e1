"""A drawn face with its mask."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.stimuli.space.face import as_bytes
from facespace.stimuli.space.masks import HALF

LUMINANCE_TOLERANCE = 0.05  # grey levels
MAX_MATCHING_ROUNDS = 20
RIM_SHARE = 1 / 64  # of the image's width: this near to the outline, sharpness is the outline's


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


def rim_px(image_width: int) -> int:
    """The width of the strip along the outline in which detail is not measured."""
    return max(1, int(image_width * RIM_SHARE))


def well_inside(alpha: np.ndarray, margin_px: int) -> np.ndarray:
    """1 where a pixel is inside a mask by this margin, and 0 elsewhere, as OpenCV takes a mask."""
    inside = (alpha > HALF).view(np.uint8)
    return cv2.erode(inside, np.ones((2 * margin_px + 1, 2 * margin_px + 1), np.uint8))
