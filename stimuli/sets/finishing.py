"""The last step of every picture that a study makes: matching its luminance and its detail."""

import math
from collections.abc import Callable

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
    from facespace.stimuli.sets.detail.matching import Detail  # here, as it loads scipy

    def original(index: int) -> Picture:
        warp = space.renderer.warp(space.shapes[index])
        return match_luminance(Picture(ORIG, None, *warp.drawn(space.textures[index])))

    face_count = len(space.names)
    most = min(MAX_DETAIL_FACES, MAX_DETAIL_PIXELS // space.settings.size**2)
    sample = range(0, face_count, math.ceil(face_count / most))
    pupils_px = space.pupil_distance * space.settings.size / frame.SIZE
    detail = Detail.of(parallel_map(original, sample), pupils_px)

    def finish(picture: Picture) -> Picture:
        keep_luminance = space.settings.match_luminance
        return detail.matched(match_luminance(picture), keep_luminance=keep_luminance)

    return finish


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
