"""Adding a change of brightness to a picture."""

from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.space.picture import Picture


def changed(picture: Picture, change: np.ndarray) -> Picture:
    """A picture with whole grey levels added to all its channels alike."""
    levels = np.rint(change).astype(np.int16)
    if picture.image.ndim == 3:
        levels = cv2.merge([levels] * 3)
    return replace(picture, image=cv2.add(picture.image, levels, dtype=cv2.CV_8U))


def back_to_luminance(before: Picture, change: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """What to add to a `change`, so that the picture keeps its mean and contrast.

    `surface` holds the grey levels of the face before the change.
    """
    mean_before, sd_before = before.luminance()
    mean_now, sd_now = changed(before, change).luminance()
    stretch = sd_before / sd_now - 1 if sd_now else 0
    correction = stretch * (surface + change - mean_now) + (mean_before - mean_now)
    return correction * before.alpha / 255
