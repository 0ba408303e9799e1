"""Numbers and tests as APA style prints them."""

from collections.abc import Iterable

import numpy as np

from facespace.analysis.models.measures import Measure
from facespace.analysis.models.significance import ALPHA

DASH = "–"  # stands for a value that does not exist
SMALLEST_P = 0.001
MAX_P_DIGITS = 8


def fixed(value: float, digits: int = 2) -> str:
    return DASH if np.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def fraction(value: float, digits: int = 2) -> str:
    """A number that cannot exceed 1, without its leading zero."""
    return fixed(value, digits).replace("0.", ".", 1)


def correlation(r: float) -> str:
    """Three decimals where two would round to 1. An ICC without agreement can be below −1."""
    if r < -1 and not np.isclose(r, -1):
        return "< −1"
    return fraction(r, 3 if 0.995 <= abs(r) < 1 else 2)


def p_value(p: float) -> str:
    """Three decimals, or as many more as show which side of .05 it is on."""
    if p < SMALLEST_P:
        return "< .001"
    if p > 1 - SMALLEST_P:
        return "> .999"
    for digits in range(3, MAX_P_DIGITS + 1):
        if round(p, digits) != ALPHA:
            return fraction(p, digits)
    return "< .05" if p < ALPHA else ".050"


def p_clause(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def verdict(p: float) -> str:
    return "significant" if p < ALPHA else "not significant"


def degrees(df: float) -> str:
    """Degrees of freedom, with decimals only if they were corrected."""
    is_whole = abs(df - np.round(df)) < 1e-9
    return fixed(df, 0 if is_whole else 2)


def f_clause(f: float, df1: float, df2: float, p: float) -> str:
    return f"F({degrees(df1)}, {degrees(df2)}) = {fixed(f)}, {p_clause(p)}"


def t_clause(t: float, df: float, p: float) -> str:
    return f"t({degrees(df)}) = {fixed(t)}, {p_clause(p)}"


def amount(value: float, measure: Measure) -> str:
    """A value in the unit of the page, such as milliseconds or percent, without that unit."""
    return fixed(value * measure.scale, measure.digits)


def with_unit(value: float, measure: Measure) -> str:
    if np.isnan(value):
        return DASH
    space = "" if measure.unit in ("", "%") else " "
    return f"{amount(value, measure)}{space}{measure.unit}"


def difference_with_unit(value: float, measure: Measure) -> str:
    if measure.unit == "%":
        return f"{amount(value, measure)} percentage points"
    return with_unit(value, measure)


def either(items: Iterable[str]) -> str:
    """`a, b or c`."""
    *first, last = items
    return f"{', '.join(first)} or {last}" if first else last


def span(values: Iterable[float | None], digits: int = 1) -> str:
    """The one value, or the range of several, as in `57 to 60`. Empty if none is known."""
    known = [round(value, digits) for value in values if value is not None]
    ends = sorted({min(known), max(known)}) if known else []
    return " to ".join(f"{end:.10g}" for end in ends)
