"""What the tests share: the significance level, intervals, corrections, and "no variance"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

ALPHA = 0.05
ROUNDING = 1e-6  # a spread this small beside the values themselves is no variance


def varies(residuals: ArrayLike, values: ArrayLike) -> bool:
    """Whether `residuals` are more than the rounding error of `values`."""
    return bool(np.max(np.abs(residuals)) > ROUNDING * np.max(np.abs(values)))


def margin_of_mean(sd: ArrayLike, n: ArrayLike) -> np.ndarray:
    """Half the 95% confidence interval of the mean of `n` values."""
    sizes = np.asarray(n, float)
    return np.asarray(sd) / np.sqrt(sizes) * special.stdtrit(sizes - 1, 1 - ALPHA / 2)


def is_at_chance(right: ArrayLike, total: ArrayLike, chance: float) -> np.ndarray:
    """Whether a one-sided binomial test fails to put `right` answers of `total` above `chance`."""
    p_of_as_many_right = special.bdtrc(np.asarray(right) - 1, np.asarray(total), chance)
    return p_of_as_many_right >= ALPHA


def holm(p_values: Sequence[float]) -> list[float]:
    """One family's p values with Holm's correction. NaN, for no test, is not counted."""
    # pingouin and statsmodels have it too, but load more slowly than the whole analysis runs.
    corrected = np.array(p_values, float)
    tests = np.count_nonzero(~np.isnan(corrected))
    smallest_first = np.argsort(corrected)[:tests]  # NaN is sorted last
    multiplied = corrected[smallest_first] * np.arange(tests, 0, -1)
    corrected[smallest_first] = np.minimum(np.maximum.accumulate(multiplied), 1)
    return corrected.tolist()
