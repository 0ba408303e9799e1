"""How likely each pixel's colour is as skin, hair, wall or clothes, in this one photograph.

Every likelihood is a density over YCrCb colours, per cubic grey level.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import scipy  # whose parts are slow to load, and load only when a whole head needs them

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.cutout.wall import Wall

BINS = 24  # along each axis of a histogram of colours
BIN_WIDTHS = np.array([256 / BINS, 4, 4])  # skin and clothes may differ by little but their tint
BIN_BLUR = (1, 0.7, 0.7)
ANY_COLOUR = float(1 / (BINS**3 * BIN_WIDTHS.prod()))  # the likelihood if nothing is known
# A colour that was met nowhere is head above the shoulders (an earring), and clothes below them.
STRANGE_HEAD, STRANGE_CLOTHES = 0.05 * ANY_COLOUR, 0.5 * ANY_COLOUR
DARKEST_SHADOW = 0.4  # as a share of the wall's brightness
SHADOW_WEIGHT = 0.6  # against the lit wall's 1


@dataclass(frozen=True)
class Likelihoods:
    skin: np.ndarray
    hair: np.ndarray
    head: np.ndarray
    shadow: np.ndarray
    backdrop: np.ndarray  # wall, shadow, clutter or clothes


def find_likelihoods(view: np.ndarray, layout: Layout, wall: Wall) -> Likelihoods:
    """Learn each part's colours where that part is expected."""
    bins = _histogram_bins(view)
    lit_wall, shadow = _wall_likelihoods(view, layout, wall)
    not_wall = unlike(lit_wall)

    skin = _learnt(bins, layout.inner_face | (layout.throat & (not_wall > 0.1)))
    may_be_hair = layout.crown + layout.beside_face * wall.textured * (1 - wall.clutter) / 2
    surely_hair = layout.scalp & layout.skull
    hair = _learnt(bins, np.maximum(may_be_hair * unlike(lit_wall + shadow), surely_hair))
    head = (skin + hair) / 2 + STRANGE_HEAD

    clothes = _learnt(bins, layout.shoulders * not_wall * unlike(head)) + STRANGE_CLOTHES
    backdrop = lit_wall + SHADOW_WEIGHT * shadow + layout.body * clothes + fields.TINY
    if wall.clutter > 0:
        clutter = _learnt(bins, layout.surround * not_wall) + ANY_COLOUR
        backdrop += wall.clutter / 2 * clutter
    return Likelihoods(skin, hair, head, shadow, backdrop)


def unlike(likelihood: np.ndarray) -> np.ndarray:
    """The probability that a pixel is something other than what has this likelihood."""
    return ANY_COLOUR / (ANY_COLOUR + likelihood)


def _histogram_bins(view: np.ndarray) -> np.ndarray:
    """The number of each pixel's bin. The bins are centred on middle grey."""
    from_grey = np.arange(256)[:, None] - 128
    table = np.clip(from_grey // BIN_WIDTHS + BINS // 2, 0, BINS - 1).astype(np.int16)
    luma, red, blue = cv2.split(cv2.LUT(cv2.cvtColor(view, cv2.COLOR_RGB2YCrCb), table[None]))
    return ((luma * BINS + red) * BINS + blue).astype(np.intp)


def _learnt(bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each pixel's likelihood, if it were drawn from those that have weight."""
    counts = np.bincount(bins.ravel(), weights.ravel(), BINS**3).astype(np.float32)
    counts /= max(counts.sum(), 1) * BIN_WIDTHS.prod()
    return scipy.ndimage.gaussian_filter(counts.reshape(BINS, BINS, BINS), BIN_BLUR).take(bins)


def _wall_likelihoods(
    view: np.ndarray, layout: Layout, wall: Wall
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's likelihood as lit wall, and as a shadow on the wall. Neither is textured."""
    luma, red, blue = _luma_and_tints(view.astype(np.float32))
    wall_luma, wall_red, wall_blue = _luma_and_tints(wall.colours)
    light = np.clip(luma / np.maximum(wall_luma, 1), DARKEST_SHADOW, 1)
    tint_noise = 1.5 + wall.noise / 3
    right_tint = _normal(red - light * wall_red, tint_noise)
    right_tint *= _normal(blue - light * wall_blue, tint_noise)
    in_the_open = fields.lightness(wall.colours) * ~layout.core

    lit_wall = right_tint * _normal(luma - wall_luma, 2.5 * wall.noise)
    lit_wall *= np.maximum(1.02 - wall.textured, 5 * wall.exact * in_the_open)

    is_darker = (light > DARKEST_SHADOW) & (light < 1)
    shadow_range = (1 - DARKEST_SHADOW) * np.maximum(wall_luma, 1)
    shadow = right_tint * is_darker / shadow_range
    shadow *= (1 - wall.textured) ** 2 * in_the_open
    return lit_wall, shadow


def _luma_and_tints(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of float32 RGB colours. Both tints of a grey are 0."""
    luma, red, blue = cv2.split(cv2.cvtColor(colours, cv2.COLOR_RGB2YCrCb))
    return luma, red - 0.5, blue - 0.5


def _normal(misfit: np.ndarray, sigma: float) -> np.ndarray:
    squares = np.minimum((misfit / sigma) ** 2, 40)  # smaller densities are slow, and as good as 0
    return np.exp(-squares / 2) / float(sigma * np.sqrt(2 * np.pi))
