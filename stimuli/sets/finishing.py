"""The last step of every picture that a study makes: matching its luminance and its detail."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.space import frame
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.study.paper import ORIG

Finish = Callable[[Picture], Picture]

# The typical detail is that of so many faces, spread over the study, or of fewer if they are large.
MAX_DETAIL_FACES, MAX_DETAIL_PIXELS = 64, 64_000_000


def finishing(space: Space) -> Finish:
    """What makes any picture like the study's originals, in the ways that its settings ask for.

    Call this once, and its result for each picture. Several threads may share that.
    """
    match_luminance = _luminance_matching(space)
    if not space.settings.match_detail:
        return match_luminance
    match_detail = _detail_matching(space, match_luminance)
    return lambda picture: match_detail(match_luminance(picture))


def _luminance_matching(space: Space) -> Finish:
    """To the average mean and contrast of the originals, or else no change."""
    if not space.settings.match_luminance:
        return lambda picture: picture
    luminances = [
        Picture(ORIG, None, image, alpha).luminance()
        for image, alpha in zip(space.originals, space.alphas, strict=True)
    ]
    mean, sd = np.mean(luminances, axis=0).tolist()
    return lambda picture: picture.matched(mean, sd, space.settings.background)


def _detail_matching(space: Space, match_luminance: Finish) -> Finish:
    """To the typical detail of the originals, as they are after `match_luminance`."""
    # These are imported here, as they load scipy.
    from facespace.stimuli.sets.detail.matching import Detail
    from facespace.stimuli.sets.detail.whole_heads import HeadDetail, PhotographDetail

    def original(index: int) -> Picture:
        drawn = space.renderer.warp(space.shapes[index]).drawn(space.textures[index])
        return match_luminance(Picture(ORIG, None, *drawn))

    settings, face_count = space.settings, len(space.names)
    most = min(MAX_DETAIL_FACES, MAX_DETAIL_PIXELS // settings.size**2)
    originals = parallel_map(original, range(0, face_count, math.ceil(face_count / most)))
    pupils_px = space.pupil_distance * settings.size / frame.SIZE
    face = space.head.face_mask(settings.size) if space.head else space.mask

    detail: Detail | HeadDetail | PhotographDetail
    if settings.mask == "none":
        detail = PhotographDetail(originals, pupils_px, face)
    elif space.head:
        detail = HeadDetail(originals, pupils_px, face)
    else:
        detail = Detail.of(originals, pupils_px)
    return partial(detail.matched, keep_luminance=settings.match_luminance)
