"""A psychometric function for each subject and each combination of the other factors."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import stats

from facespace.analysis.models.outcomes import Outcome, cells_of, two_way_outcome
from facespace.analysis.models.psychometric_scale import Scale, scale_of
from facespace.progress import with_progress
from facespace.study.design import Cell, Design, Factor

if TYPE_CHECKING:
    from facespace.analysis.models.psychometric_fit import Curve

ESTIMATES = ["threshold", "threshold_low", "threshold_high", "width"]
DETAILS = ["lower_asymptote", "upper_asymptote", "lapse", "direction", "trials", "flag"]
BELOW, ABOVE = "below the tested range", "above the tested range"
FLAT, REVERSED, TOO_FEW = "flat", "reversed", "too few trials"

MIN_LEVELS = 3
MIN_TRIALS = 10  # with fewer, a fit shows little but its priors
MAX_FITS = 5_000
MAX_POINTS = 30  # more levels than this, as from a continuous staircase, are pooled
ASSUMED_CHANCE = 0.5  # of a table that does not state it
TREND_Z = 2.33  # a one-sided test at 1%
CLEAR_Z = 3.09  # a one-sided test at 0.1%
MIN_RISE = 0.6  # of the possible rise, for a function whose trials show no significant trend


@dataclass(frozen=True)
class Function:
    """One subject's function in one cell. With a `flag`, its threshold is not to be used."""

    subject: str
    cell: Cell  # the levels of the other factors
    counts: np.ndarray  # a row for each level: its position on the scale, ones, and trials
    rises: bool
    curve: "Curve | None"  # of positions that are mirrored, unless it `rises`
    flag: str

    def shares_at(self, positions: np.ndarray) -> np.ndarray:
        assert self.curve is not None
        return self.curve.at(_mirrored(positions, self.rises))


@dataclass(frozen=True)
class Psychometric:
    """The functions along `factor`. If none could be fitted, `problem` is a clause that says why.

    `table` is psychometric.csv, in the factor's own units. Its `threshold`, interval and `width`
    are empty in a row that has a `flag`, so nothing that is flagged can be averaged in.
    """

    factor: Factor
    others: tuple[Factor, ...]
    table: pd.DataFrame
    problem: str = ""
    functions: tuple[Function, ...] = ()
    scale: Scale = field(default_factory=Scale)
    counted: str = ""  # what the functions give the share of, such as `right answers`
    of_accuracy: bool = False
    floor: float | None = None  # the lower asymptote, unless it was estimated
    floor_is_assumed: bool = False

    @property
    def threshold_name(self) -> str:
        return "threshold" if self.of_accuracy else "point of subjective equality"


def psychometric_functions(trials: pd.DataFrame, design: Design, factor: Factor) -> Psychometric:
    """Fit a cumulative Gaussian along `factor`, from constant stimuli or from staircases."""
    others = tuple(other for other in design.factors if other.name != factor.name)
    columns = ["subject", *(other.name for other in others), *ESTIMATES, *DETAILS]
    outcome = _outcome(trials, design, factor)
    problem = _obstacle(trials, factor, others, outcome)
    if problem or outcome is None:
        return Psychometric(factor, others, pd.DataFrame(columns=columns), problem)

    planned = [row.values[factor.name] for row in design.conditions if factor.name in row.values]
    scale = scale_of(np.array([*factor.levels, *planned], float))  # a staircase may skip levels
    answers = pd.DataFrame(
        {
            "subject": trials["subject"].to_numpy(),
            "position": scale.positions(trials[factor.name].to_numpy(float)),
            "value": outcome.values.to_numpy(),
        }
    )
    of_accuracy = outcome.measure == "correct"
    floor = _floor(answers.dropna(), design) if of_accuracy else None

    jobs = []
    trends: dict[Cell, list[float]] = {}
    for cell, cell_trials in cells_of(trials.reset_index(drop=True), others):
        for subject, rows in answers.loc[cell_trials.index].groupby("subject", observed=True):
            jobs.append((subject, cell, rows.dropna()))
            trends.setdefault(cell, []).append(_trend(rows.dropna()))
    rises = _directions(trends)

    functions = []
    for subject, cell, rows in with_progress(jobs, "Fitting thresholds", len(jobs)):
        functions.append(_function(subject, cell, rows, rises[cell], floor, of_accuracy))
    functions.sort(key=lambda function: function.subject)
    return Psychometric(
        factor=factor,
        others=others,
        table=pd.DataFrame([_row(function, scale) for function in functions], columns=columns),
        functions=tuple(functions),
        scale=scale,
        counted=outcome.counted,
        of_accuracy=of_accuracy,
        floor=floor,
        floor_is_assumed=floor is not None and design.chance is None,
    )


def _outcome(trials: pd.DataFrame, design: Design, factor: Factor) -> Outcome | None:
    """What the function is of. In a table, that is the first measure with two values."""
    if design.task is None:
        candidates = design.measures
    else:
        candidates = ("correct",) if design.tracks_accuracy(factor) else ("response",)
    for measure in candidates:
        outcome = two_way_outcome(trials, design, measure) if measure in trials else None
        if outcome is not None:
            return outcome
    return None


def _obstacle(
    trials: pd.DataFrame, factor: Factor, others: tuple[Factor, ...], outcome: Outcome | None
) -> str:
    if outcome is None:
        return "no measure is right or wrong, 0 or 1, or one of two responses"
    if not factor.is_numeric:
        return f"the levels of {factor.label} are not numbers"
    if factor.role == "between":
        return f"each subject had only one level of {factor.label}"
    if len(factor.levels) < MIN_LEVELS:
        return f"{factor.label} has fewer than {MIN_LEVELS} levels"
    if outcome.values.isna().all():
        return "no trial has a response"
    for other in others:
        if other.name in (*ESTIMATES, *DETAILS):
            return f"the factor {other.name} has the name of one of the results, so rename it"
    fits = len(trials.drop_duplicates(["subject", *(other.name for other in others)]))
    if fits > MAX_FITS:
        return f"{fits:,} functions are past the limit of {MAX_FITS:,}"
    return ""


def _floor(answers: pd.DataFrame, design: Design) -> float | None:
    """The chance level. Unstated, it is that of two alternatives, unless the data deny it."""
    if design.chance is not None:
        return design.chance
    third = pd.qcut(answers["position"], 3, labels=False, duplicates="drop")
    # Thirds of the range serve where each level has few trials.
    for parts in (third, answers["position"]):
        by_part = answers["value"].groupby(parts)
        z = (by_part.mean() - ASSUMED_CHANCE) * np.sqrt(by_part.size()) / ASSUMED_CHANCE
        if z.min() < -CLEAR_Z:
            return None
    return ASSUMED_CHANCE


def _trend(answers: pd.DataFrame) -> float:
    """The z of the Cochran-Armitage test for a trend along the ranks of the levels."""
    if answers["position"].nunique() < 2 or answers["value"].nunique() < 2:
        return 0.0
    ranks = stats.rankdata(answers["position"])
    return float(np.corrcoef(ranks, answers["value"])[0, 1] * np.sqrt(len(answers)))


def _directions(trends: dict[Cell, list[float]]) -> dict[Cell, bool]:
    """Whether each cell's functions rise, from its subjects' trends.

    One direction serves a whole cell, so that a subject who swapped the keys stands out. A cell
    with no clear trend, such as one at ceiling, takes the direction of all cells together.
    """
    pooled = {cell: sum(found) / np.sqrt(len(found)) for cell, found in trends.items()}
    overall = sum(pooled.values())
    return {cell: bool((z if abs(z) > TREND_Z else overall) >= 0) for cell, z in pooled.items()}


def _mirrored(positions: np.ndarray, rises: bool) -> np.ndarray:
    """Positions along which a function rises. Mirroring them again gives the first ones."""
    return positions if rises else 1 - positions


def _counts(answers: pd.DataFrame) -> np.ndarray:
    points = answers["position"]
    if points.nunique() > MAX_POINTS:
        points = pd.qcut(points, MAX_POINTS, labels=False, duplicates="drop")
    by_point = answers.groupby(points.to_numpy())
    return np.column_stack([by_point["position"].mean(), by_point["value"].sum(), by_point.size()])


def _function(
    subject: str,
    cell: Cell,
    answers: pd.DataFrame,
    rises: bool,
    floor: float | None,
    of_accuracy: bool,
) -> Function:
    from facespace.analysis.models.psychometric_fit import fit_curve

    counts = _counts(answers)
    if len(answers) < MIN_TRIALS:
        return Function(subject, cell, counts, rises, None, TOO_FEW)
    rising_counts = np.column_stack([_mirrored(counts[:, 0], rises), counts[:, 1:]])
    curve = fit_curve(rising_counts, floor, at_half=not of_accuracy)
    return Function(subject, cell, counts, rises, curve, _flag(curve, answers, rises, floor))


def _flag(curve: "Curve", answers: pd.DataFrame, rises: bool, floor: float | None) -> str:
    """Why a fit's threshold is not to be used, or an empty string."""
    threshold = _mirrored(np.array(curve.threshold), rises)
    trend = _trend(answers) if rises else -_trend(answers)
    at_start, at_end = curve.at(np.array([0.0, 1.0]))
    rise = (at_end - at_start) / (1 - (floor or 0))
    if trend < -CLEAR_Z:
        return REVERSED
    if threshold < max(answers["position"].min(), 0):
        return BELOW
    if threshold > answers["position"].max():
        return ABOVE
    if trend < TREND_Z and rise < MIN_RISE:  # a good staircase may show no trend by itself
        return FLAT
    return ""


def _row(function: Function, scale: Scale) -> list[object]:
    curve = function.curve
    estimates = [np.nan] * len(ESTIMATES)
    asymptotes = [np.nan] * 3
    if curve is not None:
        asymptotes = [curve.floor, 1 - curve.lapse, curve.lapse]
    if curve is not None and not function.flag:
        foot, shoulder = curve.midpoint - curve.width / 2, curve.midpoint + curve.width / 2
        positions = np.array([curve.threshold, curve.low, curve.high, foot, shoulder])
        threshold, low, high, foot, shoulder = scale.levels(_mirrored(positions, function.rises))
        estimates = [threshold, min(low, high), max(low, high), abs(shoulder - foot)]
    direction = "rising" if function.rises else "falling"
    trials = int(function.counts[:, 2].sum())
    details = [*asymptotes, direction, trials, function.flag]
    return [function.subject, *function.cell, *estimates, *details]
