"""Sensitivity d′ and criterion c, by the equal-variance Gaussian model of a yes-no decision."""

from dataclasses import dataclass, field, replace

import pandas as pd
from scipy.special import ndtri

from facespace.analysis.models.outcomes import two_responses
from facespace.study.design import Design, Factor, Level, level_text

MEASURES = ["d_prime", "criterion"]
COUNTS = ["hits", "signal_trials", "false_alarms", "noise_trials"]
RATES = ["hit_rate", "false_alarm_rate"]
SIGNAL_WORDS = ("different", "yes", "old", "present")  # else the second response is the signal


@dataclass(frozen=True)
class Detection:
    """d′ and c for each subject and cell. If there are none, `problem` is a clause that says why.

    `table` has `subject`, the `factors`, `d_prime`, `criterion`, and the counts and uncorrected
    rates behind them. `factors` are those to analyse it by. They lack the `pooled` factors, whose
    level decides the right answer, and each lacks a level that is `shared` by its other levels.
    """

    table: pd.DataFrame
    factors: tuple[Factor, ...] = ()
    signal: str = ""  # the response that is a hit when it is right
    noise: str = ""
    pooled: tuple[Factor, ...] = ()
    shared: dict[str, str] = field(default_factory=dict)  # factor's name: the answer that is shared
    problem: str = ""


def has_detection(trials: pd.DataFrame, design: Design) -> bool:
    """Whether each answer is one of two named responses, and is right or wrong."""
    if design.task not in (None, "same-different", "identify"):
        return False
    if "correct" not in trials or "response" not in trials or trials["correct"].isna().all():
        return False
    return two_responses(trials["response"], design) is not None


def detection(trials: pd.DataFrame, design: Design) -> Detection:
    """d′ = z(H) − z(F) and c = −(z(H) + z(F)) / 2, from the trials that have a response.

    Every rate is (count + 0.5) / (trials + 1), the log-linear correction, so none is 0 or 1.
    """
    names = two_responses(trials["response"], design) if has_detection(trials, design) else None
    if names is None:
        return _none("the answers are not two named responses that are right or wrong")
    if design.adaptive is not None:
        return _none("a staircase held accuracy near one value")
    for factor in design.factors:
        if factor.name in (*MEASURES, *COUNTS, *RATES):
            return _none(f"the factor {factor.name} has the name of one of the results")
    noise, signal = names[::-1] if str(names[0]).casefold() in SIGNAL_WORDS else names

    answered = trials[trials["response"].isin(names) & trials["correct"].notna()]
    answered = answered.reset_index(drop=True)
    said_signal = answered["response"] == signal
    is_signal = said_signal == (answered["correct"] == 1)
    if is_signal.nunique() < 2:
        return _none("the right answer was the same in every trial")

    factors, pooled, shared = _sort_factors(design, answered, is_signal, signal, noise)
    keys = ["subject", *(factor.name for factor in factors)]
    signal_keys = [key for key in keys if shared.get(key) != signal]
    noise_keys = [key for key in keys if shared.get(key) != noise]
    hits = _count(answered[is_signal], said_signal, signal_keys, COUNTS[:2])
    false_alarms = _count(answered[~is_signal], said_signal, noise_keys, COUNTS[2:])
    table = hits.merge(false_alarms)  # on the keys that both have
    if table.empty:
        return _none("no subject had trials with each right answer in one condition")

    z_hit = ndtri((table["hits"] + 0.5) / (table["signal_trials"] + 1))
    z_false_alarm = ndtri((table["false_alarms"] + 0.5) / (table["noise_trials"] + 1))
    table["d_prime"] = z_hit - z_false_alarm
    table["criterion"] = -(z_hit + z_false_alarm) / 2
    table["hit_rate"] = table["hits"] / table["signal_trials"]
    table["false_alarm_rate"] = table["false_alarms"] / table["noise_trials"]
    table = table[[*keys, *MEASURES, *RATES, *COUNTS]]
    present = tuple(replace(factor, levels=_levels_in(table, factor)) for factor in factors)
    return Detection(table, present, level_text(signal), level_text(noise), tuple(pooled), shared)


def _none(problem: str) -> Detection:
    return Detection(pd.DataFrame(columns=["subject", *MEASURES]), problem=problem)


def _sort_factors(
    design: Design, answered: pd.DataFrame, is_signal: pd.Series, signal: str, noise: str
) -> tuple[list[Factor], list[Factor], dict[str, str]]:
    """A Detection's `factors`, `pooled` and `shared`, from the levels that have each answer."""
    factors, pooled, shared = [], [], {}
    for factor in design.factors:
        with_signal = _levels_in(answered[is_signal], factor)
        with_noise = _levels_in(answered[~is_signal], factor)
        if with_signal == with_noise or factor.role == "between":
            factors.append(factor)
        elif len(with_noise) == 1 and len(with_signal) > 1:
            factors.append(replace(factor, levels=with_signal))
            shared[factor.name] = noise
        elif len(with_signal) == 1 and len(with_noise) > 1:
            factors.append(replace(factor, levels=with_noise))
            shared[factor.name] = signal
        elif _decides_answer(with_signal, with_noise):
            pooled.append(factor)
        else:
            factors.append(factor)
    return factors, pooled, shared


def _levels_in(trials: pd.DataFrame, factor: Factor) -> tuple[Level, ...]:
    found = set(trials[factor.name])
    return tuple(level for level in factor.levels if level in found)


def _decides_answer(with_signal: tuple[Level, ...], with_noise: tuple[Level, ...]) -> bool:
    """Whether fewer than two levels have both answers, as along a morph with its midpoint."""
    return len(set(with_signal) & set(with_noise)) < 2


def _count(
    trials: pd.DataFrame, said_signal: pd.Series, keys: list[str], names: list[str]
) -> pd.DataFrame:
    """For each cell, the number of signal responses and of trials, under these two `names`."""
    by_cell = said_signal[trials.index].groupby([trials[key] for key in keys], observed=True)
    return by_cell.agg(["sum", "size"]).set_axis(names, axis="columns").reset_index()
