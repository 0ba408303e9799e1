"""The axis of a psychometric function: linear or logarithmic, and from 0 to 1 over the levels."""

from dataclasses import dataclass

import numpy as np

MIN_LOG_RATIO = 4  # over a narrower range of levels, the two scales hardly differ
ZERO_POSITION = -10.0  # a level of 0 on a log scale: so far down that any function is level there


@dataclass(frozen=True)
class Scale:
    """Position 0 is the level `lowest`, and position 1 the level `highest`."""

    lowest: float = 0.0
    highest: float = 1.0
    is_log: bool = False

    def positions(self, levels: np.ndarray) -> np.ndarray:
        if not self.is_log:
            return (levels - self.lowest) / (self.highest - self.lowest)
        with np.errstate(divide="ignore"):
            positions = np.log(levels / self.lowest) / np.log(self.highest / self.lowest)
        return np.maximum(positions, ZERO_POSITION)

    def levels(self, positions: np.ndarray) -> np.ndarray:
        if self.is_log:
            return self.lowest * (self.highest / self.lowest) ** positions
        return self.lowest + (self.highest - self.lowest) * positions


def scale_of(levels: np.ndarray) -> Scale:
    """A log scale if the levels, apart from a 0, are far more evenly spaced on it."""
    levels = np.unique(levels)
    positive = levels[levels > 0]
    may_be_log = levels[0] >= 0 and len(positive) >= 3
    if may_be_log and positive[-1] >= MIN_LOG_RATIO * positive[0]:
        is_far_more_even = _unevenness(np.log(positive)) < _unevenness(levels) / 2
        if is_far_more_even and not _has_one_usual_step(levels):
            return Scale(positive[0], positive[-1], is_log=True)
    return Scale(levels[0], levels[-1])


def _has_one_usual_step(levels: np.ndarray) -> bool:
    """As even levels have, of which a staircase skipped some."""
    steps = np.diff(levels)
    return bool(np.isclose(steps, steps.min(), atol=0).mean() > 0.5)


def _unevenness(values: np.ndarray) -> float:
    """How far sorted values lie from evenly spaced ones, at most, as a share of their range."""
    even = np.linspace(values[0], values[-1], len(values))
    return float(np.abs(values - even).max() / np.ptp(values))
