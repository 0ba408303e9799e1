"""The wall behind a head: its colour everywhere, also behind the head, and how plain it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from facespace.stimuli.cutout import fields
from facespace.stimuli.cutout.layout import Layout
from facespace.stimuli.space import frame

SIZE = 128  # a wall has no finer detail that matters
FIT_SIZE = 32  # the lighting is fitted to this many samples across
FIT_ROUNDS = 4
# These are in grey levels.
MIN_MISFIT = 4  # a sample this near to the fitted lighting always counts
MIN_STEP, MAX_STEP = 5, 16  # between neighbours: less is shading, and more is an edge
MIN_NOISE = 1.5
MIN_GRAIN = 0.6


@dataclass(frozen=True)
class Wall:
    colours: np.ndarray  # (size, size, 3) float32
    bare: np.ndarray  # where it is surely seen
    textured: np.ndarray  # from 0 to 1: where the photograph is rougher than the wall, as hair is
    exact: np.ndarray  # from 0 to 1: where it has just these colours, as beside a stray hair
    noise: float  # how far a pixel of it usually is from `colours`, in grey levels
    clutter: float  # from 0, for a plain wall, to 1


def find_wall(view: np.ndarray, layout: Layout) -> Wall:
    """Fit smooth lighting to the head's surround, then follow the wall inwards up to any edge.

    Following it takes in vignettes and soft shadows, which no simple lighting describes.
    The result is of the layout's size.
    """
    coarse = layout.at(SIZE)
    if not coarse.surround.any():
        nowhere = np.zeros(layout.face.shape, np.float32)
        return Wall(np.dstack([nowhere] * 3), nowhere > 0, nowhere, nowhere, MIN_NOISE, clutter=1)
    small = fields.resized(view, SIZE)
    calm = cv2.medianBlur(small, 3)
    surround = _without_hair(calm, coarse)
    textured = _textured(view, fields.resized_mask(surround, layout.size))
    lighting, tolerance = _fit_lighting(calm, surround)
    fits = fields.difference(calm, lighting) < tolerance

    steps = fields.length(cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, np.ones((2, 2))))
    step_limit = np.clip(6 * np.median(steps[surround]), MIN_STEP, MAX_STEP)
    # Shading is in proportion to the light, so on a dark wall a small step is already an edge.
    step_limit = step_limit * np.clip(fields.length(lighting) / 120, 0.3, 1)
    smooth = (steps <= step_limit) & (fields.resized(textured, SIZE) < 0.5)
    smooth &= coarse.seen & ~coarse.core & (coarse.below_chin < 15)
    smooth = ~fields.grown(~smooth)  # so that nothing leaks through a short break in an edge
    bare = fields.joined_to(smooth, fits & surround)

    colours = lighting + fields.spread(calm - lighting, bare, SIZE)
    misfit = fields.difference(small, colours)[surround]
    noise = max(MIN_NOISE, float(np.median(misfit)))
    colours = fields.resized(colours, layout.size)
    off_wall = fields.blurred(fields.difference(fields.resized(view, layout.size), colours), 1)
    return Wall(
        colours=colours,
        bare=fields.resized_mask(bare, layout.size),
        textured=textured,
        exact=fields.ramp(off_wall, 6 + 2 * noise, 2 + noise),
        noise=noise,
        clutter=float(fields.ramp(np.mean(misfit > 4 * MIN_MISFIT), 0.05, 0.25)),
    )


def _without_hair(view: np.ndarray, layout: Layout) -> np.ndarray:
    """The head's surround, less what has the hair's colour and is near enough to be hair."""
    if not layout.scalp.any():
        return layout.surround
    hair_colour = np.median(view[layout.scalp], axis=0)
    may_be_hair = (fields.length(view - hair_colour) < 35) & (layout.from_face < 50)
    rest = layout.surround & ~may_be_hair
    return rest if rest.sum() > 0.1 * layout.surround.sum() else layout.surround


def _textured(view: np.ndarray, surround: np.ndarray) -> np.ndarray:
    """Where the finest detail is stronger than in the `surround`, at its size. Edges are none."""
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
    detail = cv2.absdiff(grey, cv2.medianBlur(grey, 5)).astype(np.float32)
    detail = fields.resized(detail, len(surround))
    grain = MIN_GRAIN + float(np.median(fields.blurred(detail, 1)[surround]))
    roughness = fields.blurred(np.minimum(detail / grain, 3), 1.5)
    return fields.ramp(roughness, 1.2, 2)


def _fit_lighting(view: np.ndarray, surround: np.ndarray) -> tuple[np.ndarray, float]:
    """The quadratic that fits most of the surround, and the misfit that is still wall."""
    stride = len(view) // FIT_SIZE
    samples = np.s_[stride // 2 :: stride, stride // 2 :: stride]
    x, y = np.moveaxis(frame.centres(FIT_SIZE) / frame.CENTRE - 1, -1, 0)
    terms = np.dstack([np.ones_like(x), x, y, x * x, x * y, y * y])
    known_terms = terms[surround[samples]]
    known_colours = view[samples][surround[samples]].astype(np.float32)
    usual_colour = np.median(view[surround], axis=0).astype(np.float32)
    known_colours -= usual_colour

    stiffness = 0.05 * np.eye(6, dtype=np.float32)  # keeps it flat where there are few samples
    weights = np.zeros((6, 3), np.float32)
    tolerance = float(MIN_MISFIT)
    for _ in range(FIT_ROUNDS if len(known_colours) else 0):
        misfit = fields.length(known_colours - known_terms @ weights)
        tolerance = max(MIN_MISFIT, 2.5 * float(np.median(misfit)))
        fits = misfit < tolerance
        normal = known_terms[fits].T @ known_terms[fits] + stiffness
        weights = np.linalg.solve(normal, known_terms[fits].T @ known_colours[fits])
    return fields.resized(usual_colour + terms @ weights, len(view)), tolerance
