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
    # pingouin and statsmodels have it too, but load more slowly than the whole analysis runs.
    corrected = np.array(p_values, float)
    tests = np.count_nonzero(~np.isnan(corrected))
    smallest_first = np.argsort(corrected)[:tests]  # NaN is sorted last
    multiplied = corrected[smallest_first] * np.arange(tests, 0, -1)
    corrected[smallest_first] = np.minimum(np.maximum.accumulate(multiplied), 1)
    return corrected.tolist()
