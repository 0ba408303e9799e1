"""Names, lists and numbers as they are printed."""

import numpy as np

from facespace.wording import count, some  # noqa: F401

ALPHA = 0.05
MEASURES = {"rt": "Response time", "error_rate": "Error rate"}
EFFECTS = {"mode": "MODE", "components": "QUALITY", "mode:components": "MODE × QUALITY"}


def level_name(components: int) -> str:
    """The paper's name for a level of QUALITY, such as REC05."""
    return f"REC{components:02d}"


def fixed(value: float, digits: int = 2) -> str:
    return "–" if np.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def fraction(value: float, digits: int = 2) -> str:
    """A number that cannot exceed 1, without its leading zero, as APA style has it."""
    return fixed(value, digits).replace("0.", ".", 1)


def p_value(p: float) -> str:
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    return fraction(p, 4 if f"{p:.3f}" == f"{ALPHA:.3f}" else 3)  # show which side of .05 it is on


def p_clause(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def degrees(df: float) -> str:
    """Degrees of freedom, with decimals only if they were corrected."""
    return fixed(df, 0 if abs(df - np.round(df)) < 1e-9 else 2)


def amount(value: float, measure: str) -> str:
    """An RT in milliseconds or an error rate in percent, without the unit."""
    return fixed(value * 1000, 0) if measure == "rt" else fixed(value * 100, 1)


def with_unit(value: float, measure: str) -> str:
    return amount(value, measure) + (" ms" if measure == "rt" else "%")
