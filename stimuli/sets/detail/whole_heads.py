"""Matching the detail of pictures that show more than a face."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import geometric_mean

import cv2
import numpy as np

from facespace.distance import grey
from facespace.stimuli.sets.detail.grain import Grain
from facespace.stimuli.sets.detail.matching import Detail, box_in_steps, weight_of
from facespace.stimuli.sets.detail.zones import Zone, matched_in_zones
from facespace.stimuli.space.picture import Picture, rim_px, well_inside

MAX_GAIN = 4  # more would show the rounding of an average's wall
# Of a typical photograph's sharpness. A blend has about 0.6, and to meet it halfway does least
# harm: sharpening draws out its ghosts of hair, while softening looks like depth of field.
AIM_OF_PHOTOGRAPHS = 0.8
MAKE_UP_GAIN = 1.04  # too little to see. It makes up for a fading neck, which has no detail
FAINTEST_HAIR = 8  # of 255: a strand with less coverage cannot be seen
GAP_SHARE = 1 / 100  # of the image's width: strands that are closer make one lock


class PhotographDetail:
    """For pictures that keep their background. The `face` is a mask of where the average lies.

    The face is matched as if it were cut out. Around it only the fine detail is scaled, as most of
    what is coarser there is the edge of the hair against the wall.
    """

    def __init__(self, originals: Sequence[Picture], pupils_px: float, face: np.ndarray) -> None:
        self._face = face
        self._detail = Detail.of([replace(each, alpha=face) for each in originals], pupils_px)
        everywhere = well_inside(originals[0].alpha, rim_px(len(face)))
        sharpness = AIM_OF_PHOTOGRAPHS * _typical_sharpness(originals, everywhere)
        self._around = Zone(1 - weight_of(face, len(face)), everywhere, sharpness, MAX_GAIN)

    def matched(self, picture: Picture, *, keep_luminance: bool = False) -> Picture:
        face = replace(picture, alpha=self._face)
        image = self._detail.matched(face, keep_luminance=keep_luminance).image
        return matched_in_zones(replace(picture, image=image), [self._around], keep_luminance)


class HeadDetail:
    """For heads that are cut out. The `face` is a mask of where the average lies.

    The head is matched as one. Its face is then made as sharp as a typical face, the rest of it
    makes up for that, and loose hair is softened if it would make the whole any sharper.
    """

    def __init__(self, originals: Sequence[Picture], pupils_px: float, face: np.ndarray) -> None:
        self._detail = Detail.of(originals, pupils_px)
        self._size = len(face)
        self._face_weight = weight_of(face, self._size)
        self._face_mask = well_inside(face, rim_px(self._size))
        self._face_sharpness = _typical_sharpness(originals, self._face_mask)
        gap_px = 2 * round(GAP_SHARE * self._size / 2) + 1
        self._gap = np.ones((gap_px, gap_px), np.uint8)

    def matched(self, picture: Picture, *, keep_luminance: bool = False) -> Picture:
        picture = self._detail.matched(picture, keep_luminance=keep_luminance)
        box = box_in_steps(picture.alpha, rim_px(self._size))
        part = replace(picture, image=picture.image[box], alpha=picture.alpha[box])
        image = picture.image.copy()
        image[box] = matched_in_zones(part, self._zones(part.alpha, box), keep_luminance).image
        return replace(picture, image=image)

    def _zones(self, alpha: np.ndarray, box: tuple[slice, slice]) -> list[Zone]:
        on_the_head = weight_of(alpha, self._size)
        on_the_face = on_the_head * self._face_weight[box]
        solid = well_inside(alpha, rim_px(self._size))
        with_loose_hair = well_inside(self._with_loose_hair(alpha), rim_px(self._size))
        is_loose = with_loose_hair > cv2.dilate(solid, self._gap)
        on_loose_hair = cv2.blur(is_loose.astype(np.float32), self._gap.shape)
        sharpness = self._detail.grain.strength
        return [
            Zone(on_the_face, self._face_mask[box], self._face_sharpness, MAX_GAIN),
            Zone(on_the_head - on_the_face, solid, sharpness, MAX_GAIN),
            Zone(on_loose_hair, with_loose_hair, sharpness, max_gain=1),
            Zone(on_the_head - on_the_face, with_loose_hair, sharpness, MAKE_UP_GAIN),
        ]

    def _with_loose_hair(self, alpha: np.ndarray) -> np.ndarray:
        """The mask of a head, all its strands of hair, and the gaps between them."""
        is_seen = (alpha >= FAINTEST_HAIR).view(np.uint8)
        joined = cv2.morphologyEx(is_seen, cv2.MORPH_CLOSE, self._gap)
        outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return cv2.drawContours(np.zeros_like(joined), outlines, -1, 255, cv2.FILLED)


def _typical_sharpness(originals: Sequence[Picture], mask: np.ndarray) -> float:
    return geometric_mean(Grain.of(grey(picture.image), mask).strength for picture in originals)
