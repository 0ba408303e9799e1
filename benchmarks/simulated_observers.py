"""Simulated observers with known thresholds, for models.py and for the tests of the fits."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from facespace.analysis.models.psychometric import psychometric_functions
from facespace.experiment.design.staircase import Staircase
from facespace.study.design import Design, Factor

WIDTH_IN_SD = 2 * special.ndtri(0.95)


@dataclass(frozen=True)
class Observers:
    """Simulated observers of one kind. A negative `width` makes the function fall."""

    levels: tuple[float, ...]
    thresholds: tuple[float, float]  # each observer's is drawn from this range
    width: float  # in logarithms, if the levels are geometric
    floor: float = 0.5  # chance for a function of accuracy; if lower, one of responses
    lapse: float = 0.02
    trials: int = 140
    is_log: bool = False
    procedure: str = "constant"  # or "up-down", or "quest", which is facespace's own

    @property
    def measure(self) -> str:
        return "correct" if self.floor == 0.5 else "chose"

    def on_axis(self, levels: ArrayLike) -> np.ndarray:
        return np.log(levels) if self.is_log else np.asarray(levels)

    def shares(self, threshold: float) -> np.ndarray:
        """The share of ones at each level."""
        span = 1 - self.floor - self.lapse
        at_threshold = 0.5 if self.measure == "correct" else (0.5 - self.floor) / span
        z = (self.on_axis(self.levels) - self.on_axis(threshold)) * WIDTH_IN_SD / self.width
        return self.floor + span * special.ndtr(z + special.ndtri(at_threshold))

    def simulate(self, number: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Their trials and thresholds. Up-down goes one level down, or three up after an error."""
        random = np.random.default_rng(seed)
        thresholds = random.uniform(*self.thresholds, number)
        last = len(self.levels) - 1
        rows = []
        for subject, threshold in enumerate(thresholds):
            shares = self.shares(threshold)
            quest = Staircase(self.levels, self.floor) if self.procedure == "quest" else None
            index = last
            for _ in range(self.trials):
                if quest is not None:
                    index = self.levels.index(quest.next_level())
                answer = int(random.random() < shares[index])
                rows.append((subject, self.levels[index], answer))
                if quest is not None:
                    quest.record(self.levels[index], bool(answer))
                elif self.procedure == "up-down":
                    index = max(index - 1, 0) if answer else min(index + 3, last)
                else:
                    index = (index + 1) % len(self.levels)
        return pd.DataFrame(rows, columns=["subject", "level", self.measure]), thresholds

    def recovery(self, number: int, seed: int = 0) -> dict[str, float]:
        """Bias and error, in widths, and coverage, of the fits that have no flag."""
        trials, truth = self.simulate(number, seed)
        factor = Factor("level", "mixed", self.levels)
        design = Design(None, (factor,), (self.measure,), chance=0.5)
        start = time.process_time()
        table = psychometric_functions(trials, design, factor).table.assign(truth=truth)
        seconds = time.process_time() - start
        kept = table[table["flag"] == ""]
        errors = (self.on_axis(kept["threshold"]) - self.on_axis(kept["truth"])) / abs(self.width)
        return {
            "bias": errors.mean(),
            "rms_error": np.sqrt(np.mean(errors**2)),
            "coverage": kept["truth"].between(kept["threshold_low"], kept["threshold_high"]).mean(),
            "flagged": 1 - len(kept) / number,
            "seconds_per_100": 100 * seconds / number,
        }


MORPH = tuple(range(-30, 31, 10))
STEPS = tuple(range(1, 21))
DOUBLING = (2, 4, 8, 16, 32, 64, 128)
OBSERVERS = {
    "two responses": Observers(MORPH, (-10, 10), 30, floor=0.02),
    "two responses, unequal lapses": Observers(MORPH, (-10, 10), 30, floor=0.01, lapse=0.12),
    "two responses, 700 trials": Observers(MORPH, (-10, 10), 30, floor=0.02, trials=700),
    "accuracy": Observers(tuple(range(1, 8)), (3, 5), 4),
    "accuracy, falling, log scale": Observers(DOUBLING, (10, 26), -2.5, is_log=True),
    "accuracy, 8% lapses": Observers(tuple(range(1, 8)), (3, 5), 4, lapse=0.08),
    "up-down, 60 trials": Observers(STEPS, (7, 13), 10, trials=60, procedure="up-down"),
    "QUEST+, 60 trials": Observers(STEPS, (5, 15), 7, trials=60, procedure="quest"),
}
