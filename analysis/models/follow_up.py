"""Follow-up tests: pairwise comparisons, simple effects, and means against chance.

Each function gives families of tests, and Holm's correction runs over one family.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

import numpy as np

from facespace.analysis.models.anova import FTest, anova, effects_of
from facespace.analysis.models.bayes import bayes_factor
from facespace.analysis.models.contrasts import Contrast
from facespace.analysis.models.scores import OVERALL, Effect, Scores
from facespace.analysis.models.significance import holm
from facespace.study.design import Factor, Level

MAX_COMPARED_LEVELS = 21  # a morph in steps of 5% has this many, and 210 pairs


@dataclass(frozen=True)
class Pair:
    """Level `a` less level `b` of a factor, overall or `at` one level of another factor.

    `scores_a` and `scores_b` have each subject's mean at the two levels.
    """

    factor: Factor
    at: str
    a: Level
    b: Level
    contrast: Contrast
    p_holm: float
    scores_a: np.ndarray
    scores_b: np.ndarray

    @cached_property
    def bf10(self) -> float:
        """The Bayes factor of a paired or two-group t test of these scores alone."""
        a, b, magnitude = self.scores_a, self.scores_b, self.contrast.magnitude
        if self.factor.role == "between":
            return bayes_factor(Contrast([a, b], np.array([1, -1]), magnitude).t, len(a), len(b))
        return _one_sample_bayes_factor(a - b, magnitude)


@dataclass(frozen=True)
class SimpleEffect:
    """An effect in the scores at one `level` of the factor `by`. With no variance, no `test`."""

    effect: Effect
    by: Factor
    level: Level
    test: FTest | None
    p_holm: float


@dataclass(frozen=True)
class AgainstChance:
    """The mean, overall or at one `level` of a `factor`, against a value such as 50%."""

    factor: Factor | None
    level: Level | None
    chance: float
    contrast: Contrast  # of the scores less `chance`
    p_holm: float

    @property
    def mean(self) -> float:
        return self.chance + self.contrast.difference

    @property
    def interval(self) -> tuple[float, float]:
        return self.chance + self.contrast.ci_low, self.chance + self.contrast.ci_high

    @cached_property
    def bf10(self) -> float:
        everyone = np.concatenate(self.contrast.groups)
        return _one_sample_bayes_factor(everyone, self.contrast.magnitude)


def _one_sample_bayes_factor(scores: np.ndarray, magnitude: float) -> float:
    return bayes_factor(Contrast([scores], np.ones(1), magnitude).t, len(scores))


def _weights(factors: Sequence[Factor], levels: Mapping[str, Level]) -> np.ndarray:
    """Weights on the factors' cells that pick `levels`, and average over the other factors."""
    parts = []
    for factor in factors:
        picked = np.array([levels.get(factor.name, level) == level for level in factor.levels])
        parts.append(picked / picked.sum())
    return reduce(np.kron, parts, np.ones(1))


def _subject_means(scores: Scores, levels: Mapping[str, Level]) -> np.ndarray:
    """The score at `levels` of each subject who has them."""
    in_groups, over_cells = _weights(scores.between, levels), _weights(scores.within, levels)
    groups = zip(scores.groups.values(), in_groups, strict=True)
    return np.concatenate([rows @ over_cells for rows, weight in groups if weight])


def _difference(scores: Scores, a: Mapping[str, Level], b: Mapping[str, Level]) -> Contrast:
    """The contrast of two sets of levels, which differ in one factor."""
    over_groups, over_cells = _weights(scores.between, a), _weights(scores.within, a)
    if any(a.get(factor.name) != b.get(factor.name) for factor in scores.between):
        over_groups = over_groups - _weights(scores.between, b)
    else:
        over_cells = over_cells - _weights(scores.within, b)
    groups = [rows @ over_cells for rows in scores.groups.values()]
    magnitude = max(np.abs(rows).max() for rows in scores.groups.values())
    return Contrast(groups, over_groups, magnitude)


def pairs(scores: Scores, factor: Factor, at: tuple[Factor, Level] | None = None) -> list[Pair]:
    """Every pair of a factor's levels. Within subjects, the later level comes first."""
    if len(factor.levels) > MAX_COMPARED_LEVELS:
        return []
    scores = scores.complete
    place = {at[0].name: at[1]} if at else {}
    place_name = scores.level_name(*at) if at else OVERALL
    picks = {level: place | {factor.name: level} for level in factor.levels}
    means = {level: _subject_means(scores, pick) for level, pick in picks.items()}
    compared = list(combinations(factor.levels, 2))
    if factor.role != "between":
        compared = [(later, earlier) for earlier, later in compared]
    contrasts = [_difference(scores, picks[a], picks[b]) for a, b in compared]
    corrected = holm([contrast.p for contrast in contrasts])
    return [
        Pair(factor, place_name, a, b, contrast, p_holm, means[a], means[b])
        for (a, b), contrast, p_holm in zip(compared, contrasts, corrected, strict=True)
    ]


def pair_families(scores: Scores) -> list[list[Pair]]:
    """Each factor's pairs, overall and at each level of each other factor."""
    families = []
    for factor in scores.varied:
        families.append(pairs(scores, factor))
        for other in scores.varied:
            if other is not factor and len(other.levels) <= MAX_COMPARED_LEVELS:
                families += [pairs(scores, factor, (other, level)) for level in other.levels]
    return [family for family in families if family]


def simple_effects(scores: Scores, by: Factor) -> list[SimpleEffect]:
    """The other factors' effects at each level of `by`, each with its own error term."""
    parts = {level: scores.complete.at(by, level) for level in by.levels}
    tests = {
        level: {test.effect.key: test for test in anova(part)} for level, part in parts.items()
    }
    found = []
    for effect in effects_of(scores.between, scores.within):
        if by.name in effect.key:
            continue
        family = [tests[level].get(effect.key) for level in by.levels]
        corrected = holm([test.corrected_p if test else np.nan for test in family])
        for level, test, p_holm in zip(by.levels, family, corrected, strict=True):
            found.append(SimpleEffect(effect, by, level, test, p_holm))
    return found


def split_by(interaction: Effect) -> Factor:
    """The factor at whose levels the text follows an interaction up: groups, or the fewest."""
    return min(interaction.factors, key=lambda f: (f.role != "between", len(f.levels)))


def against_chance(scores: Scores, chance: float) -> list[AgainstChance]:
    """The overall mean, and each level's. Where the ANOVA has an obstacle, the first alone."""
    if scores.obstacle:
        scores = scores.without_factors()
    if scores.obstacle:
        return []
    scores = scores.complete
    overall = _mean_less(scores, chance)
    found = [AgainstChance(None, None, chance, overall, overall.p)]
    for factor in scores.varied:
        family = [_mean_less(scores.at(factor, level), chance) for level in factor.levels]
        corrected = holm([contrast.p for contrast in family])
        for level, contrast, p_holm in zip(factor.levels, family, corrected, strict=True):
            found.append(AgainstChance(factor, level, chance, contrast, p_holm))
    return found


def _mean_less(scores: Scores, value: float) -> Contrast:
    groups = [rows.mean(axis=1) - value for rows in scores.groups.values()]
    magnitude = np.abs(scores.table.to_numpy(float)).max()
    return Contrast(groups, _weights(scores.between, {}), magnitude)
