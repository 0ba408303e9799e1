"""The wall behind a head: its colour everywhere, also behind the head, and how plain it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.space import frame

FIT_SIZE = 32  # the lighting is fitted to this many samples across
FIT_ROUNDS = 4
MIN_MISFIT = 4  # grey levels: a sample this near to the fitted lighting always counts
MIN_STEP = 2.5  # grey levels between neighbours: less is shading, and not an edge
MAX_STEP = 8
MIN_NOISE = 1.5  # grey levels


@dataclass(frozen=True)
class Wall:
    colours: np.ndarray  # (size, size, 3) float32
    bare: np.ndarray  # where it is surely seen
    noise: float  # how far a pixel of it usually is from `colours`, in grey levels
    plainness: float  # the share of the head's surround that `colours` describes

    def at(self, size: int) -> "Wall":
        colours = fields.resized(self.colours, size)
        return Wall(colours, fields.resized_mask(self.bare, size), self.noise, self.plainness)


def find_wall(view: np.ndarray, layout: Layout) -> Wall:
    """Fit smooth lighting to the head's surround, then follow the wall inwards up to any edge.

    Following it takes in vignettes and soft shadows, which no simple lighting describes.
    """
    if not layout.surround.any():
        return Wall(np.zeros(view.shape, np.float32), layout.surround, MIN_NOISE, 0)
    calm = cv2.medianBlur(view, 3)
    lighting, tolerance = _fit_lighting(calm, layout)
    fits = _length(calm - lighting) < tolerance

    steps = _length(cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, np.ones((2, 2))))
    step_limit = np.clip(3 * np.median(steps[layout.surround]), MIN_STEP, MAX_STEP)
    smooth = (steps <= 2 * step_limit) & layout.seen & ~layout.core & (layout.below_chin < 15)
    smooth = cv2.erode(smooth.view(np.uint8), np.ones((3, 3))).view(bool)
    bare = fields.joined_to(smooth, fits & layout.surround)

    colours = lighting + fields.spread(calm - lighting, bare, layout.size)
    misfit = _length(view - colours)[layout.surround]
    noise = max(MIN_NOISE, float(np.median(misfit)))
    plainness = float(np.mean(misfit < 4 * MIN_MISFIT))
    return Wall(colours, bare, noise, plainness)


def _length(differences: np.ndarray) -> np.ndarray:
    """The root mean square of colour differences (..., 3)."""
    differences = differences.astype(np.float32, copy=False)
    return np.sqrt(fields.dot(differences, differences) / 3)


def _fit_lighting(view: np.ndarray, layout: Layout) -> tuple[np.ndarray, float]:
    """The quadratic that fits most of the surround, and the misfit that is still wall."""
    stride = layout.size // FIT_SIZE
    samples = np.s_[stride // 2 :: stride, stride // 2 :: stride]
    x, y = np.moveaxis(frame.centres(FIT_SIZE) / frame.CENTRE - 1, -1, 0)
    terms = np.dstack([np.ones_like(x), x, y, x * x, x * y, y * y])
    known_terms = terms[layout.surround[samples]]
    known_colours = view[samples][layout.surround[samples]].astype(np.float32)
    usual_colour = np.median(view[layout.surround], axis=0).astype(np.float32)
    known_colours -= usual_colour

    stiffness = 0.05 * np.eye(6, dtype=np.float32)  # keeps it flat where there are few samples
    weights = np.zeros((6, 3), np.float32)
    tolerance = float(MIN_MISFIT)
    for _ in range(FIT_ROUNDS if len(known_colours) else 0):
        misfit = _length(known_colours - known_terms @ weights)
        tolerance = max(MIN_MISFIT, 2.5 * float(np.median(misfit)))
        fits = misfit < tolerance
        normal = known_terms[fits].T @ known_terms[fits] + stiffness
        weights = np.linalg.solve(normal, known_terms[fits].T @ known_colours[fits])
    return fields.resized(usual_colour + terms @ weights, layout.size), tolerance
