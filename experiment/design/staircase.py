"""QUEST+ (Watson 2017): each trial gets the level that is expected to tell most."""

from collections.abc import Sequence

import numpy as np
import xarray
from questplus import QuestPlus

from facespace.study.design import Level

# The staircase works on the levels' ranks, from 0 to 1, so any spacing of them serves.
# The grid is a little lopsided, so that rounding never decides between two mirrored levels.
THRESHOLDS = np.linspace(-0.05, 1.06, 45)
SPREADS = np.geomspace(0.03, 0.4, 6)  # SDs of the cumulative normal
LAPSE_RATE = 0.02


class _EitherWay(QuestPlus):
    """QUEST+ for functions that rise or fall. A negative `sd` stands for a falling one."""

    def _gen_likelihoods(self) -> xarray.DataArray:
        from scipy.special import ndtr

        level = _axis("intensity", self.stim_domain)
        mean, sd = _axis("mean", self.param_domain), _axis("sd", self.param_domain)
        lowest = _axis("lower_asymptote", self.param_domain)
        hit = lowest + (1 - lowest - LAPSE_RATE) * ndtr((level - mean) / sd)
        return xarray.concat([hit, 1 - hit], dim=_axis("response", self.outcome_domain))


def _axis(name: str, domain: dict[str, np.ndarray]) -> xarray.DataArray:
    return xarray.DataArray(domain[name], coords={name: domain[name]}, name=name)


class Staircase:
    """One staircase over increasing `levels`. A hit is a right answer, or the second response.

    `chance` is the share of hits that guessing gives, or None if the function falls to zero.
    Whether hits grow more or less frequent with the level is found from the answers.
    """

    def __init__(self, levels: Sequence[Level], chance: float | None) -> None:
        self._rank_of = dict(zip(levels, np.linspace(0, 1, len(levels)).tolist(), strict=True))
        self._level_at = {rank: level for level, rank in self._rank_of.items()}
        self._quest = _EitherWay(
            stim_domain={"intensity": list(self._level_at)},
            param_domain={
                "mean": THRESHOLDS,
                "sd": np.concatenate([-SPREADS[::-1], SPREADS]),
                "lower_asymptote": LAPSE_RATE if chance is None else chance,
            },
            outcome_domain={"response": ["hit", "miss"]},
            func="norm_cdf",
            stim_scale="linear",
        )

    def next_level(self) -> Level:
        return self._level_at[self._quest.next_stim["intensity"]]

    def record(self, level: Level, is_hit: bool) -> None:
        outcome = {"response": "hit" if is_hit else "miss"}
        self._quest.update(stim={"intensity": self._rank_of[level]}, outcome=outcome)
