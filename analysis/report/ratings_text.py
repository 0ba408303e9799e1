"""The raters' agreement in words. Each function gives sentences, for the caller to join."""

from facespace.analysis.models.ratings import TWO_WAY, Ratings
from facespace.analysis.report.notation import correlation, fixed
from facespace.wording import count


def ratings_methods(result: Ratings) -> list[str]:
    overall = result.overall
    if overall is None:
        return []
    basis = "Agreement was measured on each rater's mean rating of each face"
    if overall.model != TWO_WAY:
        return [
            f"{basis}. As not all raters rated the same faces, the intraclass correlations (ICC) "
            "are those of a one-way random model."
        ]
    sentences = [
        f"{basis}, by intraclass correlations (ICC; two-way random model, absolute agreement) and "
        "by Cronbach's α with raters as items."
    ]
    left_out = len(result.faces) - overall.faces
    if left_out:
        sentences.append(f"This left out {count(left_out, 'face')} that not every rater rated.")
    return sentences


def ratings_results(result: Ratings) -> list[str]:
    sentences = []
    means = result.faces["mean"]
    if len(means) > 1:
        sentences.append(
            f"The mean ratings of the {len(means):,} faces ran from {fixed(means.min())} to "
            f"{fixed(means.max())} (M = {fixed(means.mean())}, SD = {fixed(means.std())})."
        )
    found = result.overall
    if found is None:
        return [*sentences, f"The raters' agreement was not measured, as {result.problem}."]

    kind = "A" if found.model == TWO_WAY else "1"
    of_mean = _with_interval(found.icc_mean, found.icc_mean_low, found.icc_mean_high)
    single = _with_interval(found.icc_single, found.icc_single_low, found.icc_single_high)
    sentences.append(
        f"With {count(found.raters, 'rater')}, the reliability of a face's mean was "
        f"ICC({kind},k) = {of_mean}, and that of one rater's was ICC({kind},1) = {single}."
    )
    if found.model == TWO_WAY:
        alpha = _with_interval(found.alpha, found.alpha_low, found.alpha_high)
        sentences.append(f"Cronbach's α was {alpha}.")
    by_condition = [agreement.icc_mean for agreement in result.by_condition]
    if len(by_condition) > 1:
        sentences.append(
            f"Within single conditions, the reliability of a face's mean ran from "
            f"{_coefficient(min(by_condition))} to {_coefficient(max(by_condition))}."
        )
    return sentences


def _coefficient(value: float) -> str:
    """Without agreement it can be far below −1, and a sentence needs the number."""
    return fixed(value).replace("inf", "∞") if value <= -1 else correlation(value)


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{_coefficient(value)} (95% CI {_coefficient(low)} to {_coefficient(high)})"
