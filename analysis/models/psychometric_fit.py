"""One psychometric function, fitted with psignifit. This module is imported only when needed.

Levels are scaled here so that the design's run from 0 to 1, and the function rises.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import psignifit
from psignifit.sigmoids import Gaussian
from scipy.special import ndtr, ndtri

WIDTH_IN_SD = 2 * ndtri(0.95)  # the width runs from 5% to 95% of the function's rise
# psignifit's own priors expect wide functions and 9% of lapses. With those, thresholds from short
# staircases come out low by up to a fifth of the width.
LAPSE_BETA = 20  # lapses have a Beta(1, 20) prior, whose mean is 5%
MIN_WIDTH = 0.02  # these two are shares of the range of levels
NARROW_WIDTH = 0.1  # few experiments can tell narrower functions apart, so the prior is level here
QUANTILES = (0.025, 0.5, 0.975)
BINS_PER_STEP = 15  # an odd number
# psignifit finds the posterior's extent on a coarse grid, and integrates it on a fine one.
COARSE_STEPS = {"threshold": 25, "width": 20, "lambda": 6, "gamma": 6}
FINE_STEPS = {"threshold": 36, "width": 24, "lambda": 10, "gamma": 10}


@dataclass(frozen=True)
class Curve:
    """A rising function. All but the interval's ends are medians of the posterior."""

    threshold: float
    low: float
    high: float
    midpoint: float  # halfway between the asymptotes
    width: float
    floor: float  # the lower asymptote
    lapse: float  # 1 less the upper asymptote

    def at(self, levels: np.ndarray) -> np.ndarray:
        rise = ndtr((levels - self.midpoint) * WIDTH_IN_SD / self.width)
        return self.floor + (1 - self.floor - self.lapse) * rise


class _QuickGaussian(Gaussian):
    """psignifit's cumulative Gaussian, without scipy.stats' checks, which take most of a fit."""

    def _value(self, level: np.ndarray, threshold: np.ndarray, width: np.ndarray) -> np.ndarray:
        return ndtr((level - threshold) * (WIDTH_IN_SD / width))


def _lapse_prior(rate: np.ndarray) -> np.ndarray:
    return np.where((rate >= 0) & (rate < 1), (1 - rate) ** (LAPSE_BETA - 1), 0.0)


def _width_prior(width: np.ndarray) -> np.ndarray:
    """Even in the width's logarithm up to the range of levels, and 0 from three times that."""
    rising = np.clip(width / MIN_WIDTH - 1, 0, 1)
    falling = np.clip((width - 1) / 2, 0, 1)
    taper = np.sin(rising * np.pi / 2) ** 2 * (1 + np.cos(falling * np.pi)) / 2
    return taper / np.maximum(width, NARROW_WIDTH)


def fit_curve(counts: np.ndarray, floor: float | None, at_half: bool) -> Curve:
    """Fit rows of level, trials that count, and all trials.

    The lower asymptote is `floor`, or is estimated. The threshold is halfway between the
    asymptotes or, `at_half`, where the function itself is 0.5.
    """
    fixed = {"eta": 0.0}  # binomial noise: estimating overdispersion takes ten times as long
    if floor is not None:
        fixed["gamma"] = floor
    # It warns of a high fixed asymptote, which is meant, and of impossible rates that it tries.
    with warnings.catch_warnings(action="ignore"):
        result = psignifit.psignifit(
            counts,
            experiment_type="yes/no",
            sigmoid=_QuickGaussian(),
            stimulus_range=(0.0, 1.0),
            width_min=MIN_WIDTH,
            fixed_parameters=fixed,
            bounds={"lambda": (0.0, min(0.5, 1 - (floor or 0)))},
            priors={"lambda": _lapse_prior, "gamma": _lapse_prior, "width": _width_prior},
            steps_moving_bounds=dict(COARSE_STEPS),
            grid_steps=dict(FINE_STEPS),
            verbose=False,
            debug=True,  # keeps the posterior
        )

    mass = result.debug["posteriors"][0]  # its axes are in alphabetical order, after eta's
    grids = [result.parameter_values[name] for name in ("gamma", "lambda", "threshold", "width")]
    floors, lapses, midpoints, widths = np.meshgrid(*grids, indexing="ij", sparse=True)
    thresholds = midpoints
    if at_half:
        tiny = np.finfo(float).eps  # an asymptote of exactly 0.5 is never crossed
        share_of_rise = (0.5 - floors + tiny) / (1 - floors - lapses + 2 * tiny)
        thresholds = midpoints + ndtri(share_of_rise) * widths / WIDTH_IN_SD
    midpoint_step = np.diff(grids[2])[0]
    low, threshold, high = _quantiles(thresholds, mass, midpoint_step)
    medians = [_median(values, mass) for values in (midpoints, widths, floors, lapses)]
    return Curve(threshold, low, high, *medians)


def _median(parameter: np.ndarray, mass: np.ndarray) -> float:
    """Of a parameter that lies along one axis of the posterior's grid."""
    values = parameter.ravel()
    other_axes = tuple(axis for axis, size in enumerate(parameter.shape) if size == 1)
    marginal = mass.sum(axis=other_axes).ravel()
    return float(np.interp(0.5, np.cumsum(marginal) - marginal / 2, values))


def _quantiles(values: np.ndarray, mass: np.ndarray, step: float) -> np.ndarray:
    """The `QUANTILES` of a quantity whose `values` broadcast over the posterior's grid.

    Each grid point's mass is spread over the `step` around it. psignifit's own intervals count
    all of it as lying below the point, which shifts them down by half a step.
    """
    bin_width = step / BINS_PER_STEP
    start = values.min() - step
    bins = np.broadcast_to(np.rint((values - start) / bin_width).astype(int), mass.shape)
    histogram = np.bincount(bins.ravel(), mass.ravel())
    spread = np.convolve(histogram, np.full(BINS_PER_STEP, 1 / BINS_PER_STEP))
    centres = start + (np.arange(len(spread)) - BINS_PER_STEP // 2) * bin_width
    return np.interp(QUANTILES, np.cumsum(spread), centres + bin_width / 2)
