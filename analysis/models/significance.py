"""What every test here shares: the significance level, Holm's correction, and "no variance"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
ROUNDING = 1e-6  # a spread this small beside the values themselves is no variance


def varies(residuals: ArrayLike, values: ArrayLike) -> bool:
    """Whether `residuals` are more than the rounding error of `values`."""
    return bool(np.max(np.abs(residuals)) > ROUNDING * np.max(np.abs(values)))


def holm(p_values: Sequence[float]) -> list[float]:
    """One family's p values with Holm's correction. NaN, for no test, is not counted."""
    import pingouin  # slow to load, and `export` and `power` do without it

    if np.isnan(p_values).all():
        return list(p_values)
    _, corrected = pingouin.multicomp(p_values, method="holm")
    return corrected.tolist()
