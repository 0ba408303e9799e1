"""Images that are already cut out on a plain background, for `aligned`."""

import cv2
import numpy as np

from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame
from facespace.stimuli.space.face import as_bytes

BACKGROUND_TOLERANCE = 10  # grey levels: a JPEG's ringing, and less than the darkest skin
PAD = 8  # pixels of background, which are repeated wherever the frame reaches beyond the image
SOFT_EDGE = np.ones((5, 5))


def on_background(patch: Patch, background: int) -> tuple[Patch, np.ndarray]:
    """A patch on the study's background, and 1 where it shows the head, or all of a scene."""
    colour = _plain_background(patch.pixels)
    if colour is None:
        return patch, np.ones(patch.pixels.shape[:2], np.uint8)
    pixels = cv2.copyMakeBorder(
        patch.pixels, PAD, PAD, PAD, PAD, cv2.BORDER_CONSTANT, value=colour.tolist()
    )
    head = _head(pixels, colour)
    if (colour != background).any():
        share = _share_of_background(pixels, colour, head)
        pixels = as_bytes(pixels + share[..., None] * (background - colour))
        pixels[head == 0] = background
    return Patch(pixels, patch.origin @ frame.shift(-PAD, -PAD)), head


def _plain_background(pixels: np.ndarray) -> np.ndarray | None:
    """The colour of half the top and sides, if they have one. A neck may reach the bottom."""
    border = np.vstack([pixels[0], pixels[:, 0], pixels[:, -1]])
    colour = np.median(border, axis=0)
    has_that_colour = np.abs(border - colour).max(axis=1) <= 1
    return colour if has_that_colour.mean() >= 0.5 else None


def _head(pixels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """1 on all that is not the background's `colour`, with holes such as the pupils filled."""
    behind = cv2.inRange(pixels, colour - BACKGROUND_TOLERANCE, colour + BACKGROUND_TOLERANCE)
    outlines, _ = cv2.findContours(255 - behind, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros_like(behind), outlines, -1, color=1, thickness=cv2.FILLED)


def _share_of_background(pixels: np.ndarray, colour: np.ndarray, head: np.ndarray) -> np.ndarray:
    """A pixel at the edge is part background: the more so, the nearer it is to that `colour`."""
    contrast = np.abs(pixels - colour.astype(np.float32)).max(axis=2) * head
    full_contrast = np.maximum(cv2.dilate(contrast, SOFT_EDGE), 1)
    is_at_the_edge = cv2.erode(head, SOFT_EDGE) == 0
    return np.where(is_at_the_edge, 1 - contrast / full_contrast, 0)
