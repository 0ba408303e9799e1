"""The observer of a lab's own design: a stated threshold or bias, and stated effects.

Each trial has a strength z. The chance of a hit (a right answer, the second response, or in a
choice `a`) is a cumulative normal of z, and a rating rises with it. Where a numeric factor grades
the trials, z is the level's distance from the threshold. Otherwise it is the bias. No constant
here is fitted to any data.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log
from statistics import NormalDist

import numpy as np

from facespace.errors import FacespaceError, check_range
from facespace.experiment.design.sequences import item_of
from facespace.experiment.design.trial import Trial
from facespace.files.images import open_image
from facespace.files.tables import column_key
from facespace.shuffling import shuffled
from facespace.study.design import Condition, Design, Factor
from facespace.study.folder import Study
from facespace.wording import some

LAPSE_RATE = 0.02
WIDTH_IN_SDS = 3.29  # from 5% to 95% of a cumulative normal
USUAL_WIDTH = 0.5  # of the range of levels
USUAL_BIAS = 0.5
MIN_GRADES = 3  # levels of a numeric factor that has a threshold
LOG_SCALE_RATIO = 10  # positive levels that span this much are taken on a log scale
SUBJECT_SD, ITEM_SD = 0.25, 0.25  # of z
RATING_NOISE_SD = 0.6
RATING_SDS = 6  # of z, from one end of a scale to the other
EASY_RT_S, HARD_RT_EXTRA_S, RT_LOG_SD, SUBJECT_SPEED_LOG_SD = 0.6, 0.5, 0.25, 0.12
COMPARED_PX = 64
SMALLEST_WIDTH, LARGEST_VALUE = 1e-9, 10**9  # far past any use, and they keep z finite
NORMAL = NormalDist()


@dataclass(frozen=True)
class Scale:
    """The numeric factor that grades the trials, and the psychometric function along it."""

    factor: Factor
    is_log: bool
    rises: bool
    threshold: float
    sd: float  # on the scale, so in log units on a log scale

    def position(self, level: float) -> float:
        return log(level) if self.is_log else level

    def strength(self, level: float, threshold: float) -> float:
        distance = (self.position(level) - self.position(threshold)) / self.sd
        return distance if self.rises else -distance


class StatedObserver:
    """`effects` are changes from a factor's first level to its last: of the threshold, or of z."""

    def __init__(
        self,
        study: Study,
        threshold: float | None,
        width: float | None,
        bias: float | None,
        effects: Mapping[str, float],
    ) -> None:
        _check_stated(threshold, width, bias, effects)
        self.design = study.design
        effects = {column_key(name): size for name, size in effects.items()}
        self.scale = _scale(study, threshold, width, effects)
        is_neutral = self.scale is not None or self.design.task == "rate"
        default_bias = 0.0 if is_neutral else USUAL_BIAS
        self.bias = default_bias if bias is None else bias
        self._effects = self._checked(effects)
        if self.scale:
            self.scores_accuracy = self.design.tracks_accuracy(self.scale.factor)
        else:
            self.scores_accuracy = self.design.chance is not None
        # Items differ only where there is no threshold, whose function they would flatten.
        items = shuffled({item_of(self.design, c) for c in self.design.conditions}, "items")
        has_threshold = self.scale is not None and self.design.task != "rate"
        item_sd = 0 if has_threshold else ITEM_SD
        offsets = np.random.default_rng(study.settings.seed).normal(0, item_sd, len(items))
        self._item_offsets = dict(zip(items, (offsets - offsets.mean()).tolist(), strict=True))

    def _checked(self, effects: Mapping[str, float]) -> list[tuple[Factor, float]]:
        graded = self.scale.factor if self.scale else None
        factors = {factor.name: factor for factor in self.design.factors if factor != graded}
        for name in effects:
            if name not in factors:
                raise FacespaceError(
                    f"`effects` names {name}, which can have none. "
                    f"Choose from: {some(factors) or 'no factor'}."
                )
        if self.scale and self.scale.is_log:
            lowest = self.scale.threshold - sum(map(abs, effects.values())) / 2
            if lowest <= 0:
                raise FacespaceError("These `effects` take the threshold to 0. Give smaller ones.")
        return [(factors[name], size) for name, size in effects.items()]

    def description(self) -> str:
        scale = self.scale
        if scale is None:
            stated = f"had a bias of z = {self.bias:g}"
        else:
            shape = f"{'rising' if scale.rises else 'falling'} cumulative normal"
            of = f"the logarithm of {scale.factor.label}" if scale.is_log else scale.factor.label
            stated = (
                f"followed a {shape} of {of}, with a threshold of {scale.threshold:.4g} and a "
                f"width of {scale.sd * WIDTH_IN_SDS:.4g}{' log units' if scale.is_log else ''}"
            )
            stated += f", and a bias of z = {self.bias:g}" if self.bias else ""
        changes = [
            f"by {size:+g} from {factor.label} {factor.level_label(factor.levels[0])} to "
            f"{factor.level_label(factor.levels[-1])}"
            for factor, size in self._effects
        ]
        what = "The threshold" if scale else "Its z"
        effects = (
            f"{what} changed {some(changes)}." if changes else "No other factor had an effect."
        )
        return f"The observer {stated}. {effects} Subjects varied about these values."

    def strength(self, condition: Condition) -> float:
        """A condition's z for the average subject."""
        shift = 0.0
        for factor, size in self._effects:
            place = factor.levels.index(condition.values[factor.name])
            shift += size * (place / max(1, len(factor.levels) - 1) - 0.5)
        z = self.bias + self._item_offsets[item_of(self.design, condition)]
        if self.scale is None:
            return z + shift
        level = float(condition.values[self.scale.factor.name])
        return z + self.scale.strength(level, self.scale.threshold + shift)

    def choose(self, trial: Trial, z: float, rng: np.random.Generator) -> str:
        responses = self.design.responses
        if self.design.task == "rate":
            share = 0.5 + (z + rng.normal(0, RATING_NOISE_SD)) / RATING_SDS
            return responses[round(min(max(share, 0), 1) * (len(responses) - 1))]
        if self.scores_accuracy:
            hit, lowest = trial.answer, self.design.chance or 0
        else:
            hit = "a" if self.design.task == "choice" else responses[-1]
            lowest = LAPSE_RATE
        if hit is not None and rng.random() < lowest + (1 - lowest - LAPSE_RATE) * NORMAL.cdf(z):
            return hit
        others = [response for response in responses if response != hit]
        return others[rng.integers(len(others))]


class StatedSubject:
    """One simulated subject, whose z and speed differ from the observer's by a fixed amount."""

    def __init__(self, observer: StatedObserver, rng: np.random.Generator) -> None:
        self._observer, self._rng = observer, rng
        self._offset = rng.normal(0, SUBJECT_SD)
        self._slowness = rng.lognormal(0, SUBJECT_SPEED_LOG_SD)

    def respond(self, trial: Trial) -> tuple[str, float]:
        z = self._observer.strength(trial.step.condition) + self._offset
        doubt = exp(-(z**2) / 2)  # greatest where both responses are equally likely
        difficulty = NORMAL.cdf(-z) if self._observer.scores_accuracy else doubt
        typical_s = self._slowness * (EASY_RT_S + HARD_RT_EXTRA_S * difficulty)
        rt_s = typical_s * self._rng.lognormal(0, RT_LOG_SD)
        return self._observer.choose(trial, z, self._rng), rt_s


def _check_stated(
    threshold: float | None, width: float | None, bias: float | None, effects: Mapping[str, float]
) -> None:
    for setting, value in (("threshold", threshold), ("bias", bias)):
        if value is not None:
            check_range(setting, value, -LARGEST_VALUE, LARGEST_VALUE)
    if width is not None:
        check_range("width", width, SMALLEST_WIDTH, LARGEST_VALUE)
    for size in effects.values():
        check_range("effects", size, -LARGEST_VALUE, LARGEST_VALUE)


def _graded_factor(design: Design) -> Factor | None:
    if design.adaptive:
        return design.adaptive
    numeric = [
        factor
        for factor in design.within
        if factor.is_numeric and len(factor.levels) >= MIN_GRADES and factor.name != "rotation"
    ]
    return max(numeric, key=lambda factor: len(factor.levels), default=None)


def _scale(
    study: Study, threshold: float | None, width: float | None, effects: Mapping[str, float]
) -> Scale | None:
    """The curve along the graded factor, unless ratings are given a plain effect of that."""
    factor = _graded_factor(study.design)
    needs_a_curve = threshold is not None or width is not None or study.design.adaptive
    if factor and factor.name in effects and study.design.task == "rate" and not needs_a_curve:
        return None
    if factor is None:
        if threshold is not None or width is not None:
            raise FacespaceError(
                f"A `threshold` or `width` needs a numeric factor of {MIN_GRADES} levels or more, "
                "and this design has none. Give a `bias`."
            )
        return None
    low, high = float(factor.levels[0]), float(factor.levels[-1])
    is_log = low > 0 and high >= LOG_SCALE_RATIO * low and not _evenly_spaced(factor)
    if threshold is None:
        threshold = (low * high) ** 0.5 if is_log else (low + high) / 2
    if is_log and threshold <= 0:
        raise FacespaceError(f"`threshold` must be above 0, as {factor.label} is on a log scale.")
    if width is None:
        width = USUAL_WIDTH * (log(high / low) if is_log else high - low)
    return Scale(factor, is_log, _rises(study, factor), threshold, width / WIDTH_IN_SDS)


def _evenly_spaced(factor: Factor) -> bool:
    steps = np.diff(np.array(factor.levels, float))
    return bool(steps.max() <= 2 * steps.min())


def _rises(study: Study, factor: Factor) -> bool:
    """Two images are told apart at the end of the scale where they differ more."""
    design = study.design
    if design.task not in ("match", "same-different"):
        return True

    def difference(level: object) -> float:
        condition = next(c for c in design.conditions if c.values[factor.name] == level)
        files = [file for column, file in condition.images.items() if column != "adaptor"]
        images = [open_image(study.stimulus_set.content(file)).convert("L") for file in files]
        first, second = (np.asarray(im.resize((COMPARED_PX,) * 2), float) for im in images)
        return float(np.abs(first - second).mean())

    return difference(factor.levels[-1]) >= difference(factor.levels[0])
