"""Psychometric functions in words. Each function gives sentences, for the caller to join."""

from math import floor, log10

import pandas as pd

from facespace.analysis.models.outcomes import cell_label, cells_of
from facespace.analysis.models.psychometric import (
    ABOVE,
    BELOW,
    FLAT,
    MIN_TRIALS,
    REVERSED,
    TOO_FEW,
    Psychometric,
)
from facespace.analysis.models.significance import margin_of_mean
from facespace.analysis.report.notation import fixed
from facespace.wording import count

MAX_CELLS_IN_TEXT = 8  # more are left to the table
FLAG_WORDS = {
    BELOW: "with a threshold below the tested range",
    ABOVE: "with a threshold above the tested range",
    FLAT: "with no clear slope",
    REVERSED: "that ran against the direction of the condition as a whole",
    TOO_FEW: f"with fewer than {MIN_TRIALS} trials",
}


def psychometric_methods(result: Psychometric) -> list[str]:
    if result.problem:
        return []
    axis = result.factor.label
    if result.scale.is_log:
        axis = f"the logarithm of {axis}"
    each = "each subject and condition" if result.others else "each subject"
    if result.floor is None:
        asymptotes = "Both asymptotes were estimated."
    else:
        source = "an assumed chance level of" if result.floor_is_assumed else "the chance level of"
        asymptotes = (
            f"The lower asymptote was fixed at {source} {100 * result.floor:.3g}%, and the lapse "
            "rate was estimated."
        )
    if not result.of_accuracy:
        definition = "at which the function was 50%"
    elif result.floor is None:
        definition = "halfway between the asymptotes"
    else:
        without_lapses = 100 * (1 + result.floor) / 2
        definition = f"halfway between the asymptotes ({without_lapses:.3g}% right without lapses)"
    return [
        f"For {each}, a cumulative Gaussian of {axis} was fitted to the share of {result.counted} "
        "with psignifit (Schütt, Harmeling, Macke & Wichmann, 2016), assuming binomial noise.",
        asymptotes,
        "The priors were Beta(1, 20) for lapses, and even in the logarithm of the width, with "
        "tapered ends.",
        f"The {result.threshold_name} was the level {definition}, and the width ran from 5% to "
        "95% of the rise. Estimates are posterior medians, with 95% credible intervals.",
    ]


def psychometric_results(result: Psychometric) -> list[str]:
    """Which functions were left out, and the mean threshold in each condition."""
    if result.problem:
        return [f"There are no psychometric functions, as {result.problem}."]
    table = result.table
    flags = table.loc[table["flag"] != "", "flag"].value_counts()
    usable = table[table["flag"] == ""]
    sentences = []
    if len(flags):
        kinds = [f"{number} {FLAG_WORDS[flag]}" for flag, number in flags.items()]
        verb = "was" if flags.sum() == 1 else "were"
        sentences.append(
            f"Of {count(len(table), 'psychometric function')}, {flags.sum()} {verb} left out of "
            f"means and tests: {'; '.join(kinds)}."
        )
    else:
        sentences.append(
            f"Every {result.threshold_name} lay within the tested range "
            f"({count(len(table), 'psychometric function')})."
        )

    cells = list(cells_of(usable, result.others))
    if usable.empty or len(cells) > MAX_CELLS_IN_TEXT:
        return sentences
    digits = _digits(usable["threshold"], result)
    parts = []
    for levels, rows in cells:
        where = f" for {cell_label(result.others, levels)}" if levels else ""
        parts.append(_estimate(rows, digits) + where)
    mean = "mean " if any(len(rows) > 1 for _, rows in cells) else ""
    sentences.append(
        f"In units of {result.factor.label}, the {mean}{result.threshold_name} was "
        f"{'; '.join(parts)}."
    )
    return sentences


def _digits(thresholds: pd.Series, result: Psychometric) -> int:
    """Decimals for three figures of the range of levels or, on a log scale, of the thresholds."""
    scale = result.scale
    size = thresholds.min() if scale.is_log else scale.highest - scale.lowest
    return max(1, 2 - floor(log10(size)))


def _estimate(rows: pd.DataFrame, digits: int) -> str:
    """The subjects' mean with its confidence interval, or a lone subject's credible interval."""
    thresholds = rows["threshold"]
    if len(rows) == 1:
        kind = "credible interval"
        low, high = rows["threshold_low"].item(), rows["threshold_high"].item()
    else:
        kind = "CI"
        margin = margin_of_mean(thresholds.std(), len(rows))
        low, high = thresholds.mean() - margin, thresholds.mean() + margin
    interval = f"95% {kind} {fixed(low, digits)} to {fixed(high, digits)}"
    return f"{fixed(thresholds.mean(), digits)} ({interval}, n = {len(rows)})"
