"""Bayes factors as they are printed."""

import numpy as np

from facespace.analysis.models.bayes import PRIOR_SCALE

LARGEST_SHOWN = 10_000  # past this, the digits say more of the prior than of the data
BAYES_METHODS = (
    "Bayes factors (BF₁₀, in favour of a difference) are two-sided, with a Cauchy prior of scale "
    f"{PRIOR_SCALE:.3f} on the standardised effect."
)


def bayes_number(factor: float) -> str:
    """`0.042`, `0.31`, `4.52`, `38.1`, `2,140` or `> 10,000`."""
    if np.isnan(factor):
        return "–"
    if factor > LARGEST_SHOWN:
        return f"> {LARGEST_SHOWN:,}"
    if factor >= 100:
        return f"{factor:,.0f}"
    if factor >= 10:
        return f"{factor:.1f}"
    return f"{factor:.2f}" if factor >= 0.1 else f"{factor:#.2g}"


def bayes_clause(factor: float) -> str:
    """`BF₁₀ = 4.52`, or nothing where there is no Bayes factor."""
    if np.isnan(factor):
        return ""
    number = bayes_number(factor)
    return f"BF₁₀ {number}" if factor > LARGEST_SHOWN else f"BF₁₀ = {number}"
