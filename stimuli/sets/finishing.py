"""The last step of every picture that a study makes."""

from collections.abc import Callable

import numpy as np

from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space
from facespace.study.paper import ORIG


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
