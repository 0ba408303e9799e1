"""Matching a picture's fine detail to that of a study's originals.

Nothing is added from another image: a picture's own faint detail is strengthened, or its strong
detail weakened. Only brightness changes, not hue, and only inside the picture's mask.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facespace.distance import grey
from facespace.stimuli.sets.detail import bands, spectrum
from facespace.stimuli.sets.detail.changes import back_to_luminance, changed
from facespace.stimuli.sets.detail.grain import Grain, grain_of
from facespace.stimuli.space.picture import Picture, rim_px, well_inside

# Coarser than this, about ten cycles across a face, are its features and shading, which must stay.
COARSEST_CYCLES = 4.25  # from pupil to pupil
COARSEST_BAND_PX = 17  # from pupil to pupil, in the last band that is lifted
EDGE_SHARE = 1 / 256  # of the image's width: about how soft an outline is
MIN_BOX_STEP_PX = 16  # the cosine transform is quickest for multiples of a power of two
LIFTS = 2  # neighbouring bands overlap, so one lift falls short
# Each step misses a little, through the mask, rounding and clipping, and disturbs the others.
STEPS = ("spectrum", "grain", "spectrum", "grain", "sharpness", "sharpness")
# Of the way to black or white that a pixel may move. More would blot out pupils and highlights.
MAX_REACH = 0.5
LEAST_COVER = 1e-6  # which keeps places far from the face from dividing by zero
MIN_FACE_PIXELS = 64  # a smaller face has no spectrum to speak of


@dataclass(frozen=True)
class Detail:
    """The detail of a typical original, to which `matched` brings any picture of that size."""

    powers: np.ndarray
    typical_bands: list[bands.TypicalBand]
    grain: Grain

    @classmethod
    def of(cls, originals: Sequence[Picture], pupils_px: float) -> "Detail":
        """From a study's originals, whose pupils are about so far apart."""
        size = len(originals[0].alpha)
        rings = spectrum.ring_count(COARSEST_CYCLES / pupils_px)
        band_count = 1 + max(0, round(math.log2(pupils_px / COARSEST_BAND_PX)))
        log_powers, pyramids, masks, grains = [], [], [], []
        for picture in originals:
            mask = well_inside(picture.alpha, rim_px(size))
            luma = grey(picture.image)
            log_powers.append(np.log(spectrum.ring_powers(luma, mask, rings)))
            surface = _without_outline(luma, weight_of(picture.alpha, size), size)
            pyramids.append(bands.split(surface, band_count))
            masks.append(mask)
            grains.append(Grain.of(luma, mask))

        typical_bands = []
        for level, same_bands in enumerate(zip(*pyramids, strict=True)):
            band_masks = [bands.mask_of_energy(mask, level) for mask in masks]
            typical_bands.append(bands.TypicalBand.of(same_bands, band_masks))
        powers = np.exp(np.mean(log_powers, axis=0))
        evenness = float(np.mean([grain.evenness for grain in grains]))
        return cls(powers, typical_bands, Grain(math.sqrt(powers.sum()), evenness))

    def matched(self, picture: Picture, *, keep_luminance: bool = False) -> Picture:
        """The picture with this detail. With `keep_luminance`, its mean and contrast stay."""
        size = len(picture.alpha)
        box = box_in_steps(picture.alpha, max(MIN_BOX_STEP_PX, 2 ** len(self.typical_bands)))
        part = replace(picture, image=picture.image[box], alpha=picture.alpha[box])
        mask = well_inside(part.alpha, rim_px(size))
        levels = grey(part.image)[mask > 0]
        if len(levels) < MIN_FACE_PIXELS or levels.min() == levels.max():  # it has no detail
            return picture
        weight = weight_of(part.alpha, size)
        plain = grey(part.image).astype(np.float32)
        surface = _without_outline(plain, weight, size)
        lowest, highest = -MAX_REACH * plain, MAX_REACH * (255 - plain)

        change = np.zeros_like(surface)
        for _ in range(LIFTS):
            change += weight * self._lift(surface + change, mask, box)
        for step in STEPS:
            # The picture is measured as it will be saved, since rounding is a fine detail too.
            luma = grey(changed(part, change).image)
            change += weight * self._change_of(step, luma, surface + change, mask)
            change = np.minimum(np.maximum(change, lowest), highest)
            if keep_luminance:
                change += back_to_luminance(part, change, surface)

        image = picture.image.copy()
        image[box] = changed(part, change).image
        return replace(picture, image=image)

    def _change_of(
        self, step: str, luma: np.ndarray, surface: np.ndarray, mask: np.ndarray
    ) -> np.ndarray:
        if step == "spectrum":
            powers = spectrum.ring_powers(luma, mask, len(self.powers))
            return spectrum.change_towards(surface, powers, self.powers)
        if step == "grain":
            return (self.grain.gathering(luma, mask) - 1) * grain_of(surface)
        gain = self.grain.strengthening(cv2.Laplacian(luma, cv2.CV_32F), mask)
        return (gain - 1) * grain_of(surface)

    def _lift(self, surface: np.ndarray, mask: np.ndarray, box: tuple[slice, slice]) -> np.ndarray:
        rows, columns = box
        changes = []
        for level, band in enumerate(bands.split(surface, len(self.typical_bands))):
            corner = (rows.start // 2 ** (level + 1), columns.start // 2 ** (level + 1))
            band_mask = bands.mask_of_energy(mask, level)
            changes.append(self.typical_bands[level].change_for(band, band_mask, corner))
        return bands.merged(changes)


def box_in_steps(alpha: np.ndarray, step_px: int) -> tuple[slice, slice]:
    """The rows and columns that hold the face, in whole steps. The rest is left out, for speed."""
    left, top, width, height = cv2.boundingRect(alpha)

    def span(start: int, length: int) -> slice:
        first = max(start - 1, 0) // step_px  # a pixel of background marks the outline
        last = math.ceil((start + length + 1) / step_px)
        return slice(first * step_px, last * step_px)

    return span(top, height), span(left, width)


def weight_of(alpha: np.ndarray, size: int) -> np.ndarray:
    """How much of a change each pixel takes: all of it inside, fading to none at the outline."""
    edge_px = max(1, round(size * EDGE_SHARE))
    core = well_inside(alpha, 2 * edge_px).astype(np.float32)
    return cv2.blur(core, (2 * edge_px + 1, 2 * edge_px + 1))


def _without_outline(luma: np.ndarray, weight: np.ndarray, size: int) -> np.ndarray:
    """The face, continued smoothly outwards. Otherwise a filter would give its outline a halo."""
    window_px = 4 * rim_px(size) + 1
    face = luma * weight
    mean = float(face.sum() / weight.sum())
    cover = bands.spread(weight, window_px) + LEAST_COVER
    surroundings = (bands.spread(face, window_px) + LEAST_COVER * mean) / cover
    return face + (1 - weight) * surroundings
