"""The principal components of a set once one face is taken out, without a new PCA.

Taking a face out subtracts one vector's outer product from the scatter. Each new component's
scatter is then a root x of the *secular equation* (Bunch, Nielsen and Sorensen, 1978):

    sum(weights / (poles - x)) = 1

The poles are the old components' scatters, and the weights are the vector's squared scores. One
root lies below each pole and above the next. LAPACK finds one root a call and holds Python's lock
meanwhile, which for 1,000 faces is three million calls on one core. Here all are found together.
"""

import numpy as np

POLE_SPREAD = 1e-15  # equal poles are parted by this share, so that a root fits between them
SMALLEST_SCORE = 1e-9  # of the first component's: a pole with no weight would have no root
TOLERANCE = 1e-8  # each step squares the error, so after one this small a root is exact
USUAL_STEPS, MAX_STEPS = 5, 100
SMALLEST_GAP = 1e-40  # of its interval: no root is this near to a pole
BLOCK = 64_000  # terms summed at a time, which stay in the processor's cache


class Downdate:
    """The first `count` components of a `scatter` (components,) less a `removed` vector's.

    Components whose scatter is at most `null` are rounding error, and are dropped. A root can be
    nearer to a pole than floats can tell, so each is kept as that pole and an offset from it.

    Attributes
    ----------
    scatter : (at most count,)
        The new components' sums of squares, from the largest down.
    """

    def __init__(self, scatter: np.ndarray, removed: np.ndarray, count: int, null: float) -> None:
        self._poles = scatter * (1 - POLE_SPREAD * np.arange(len(scatter)))
        smallest = SMALLEST_SCORE * np.sqrt(scatter.max(initial=0))
        self._removed = np.where(np.abs(removed) > smallest, removed, smallest)
        origins, offsets = _roots(self._poles, self._removed**2, count)
        is_kept = origins + offsets > null
        self._origins, self._offsets = origins[is_kept], offsets[is_kept]
        self.scatter = self._origins + self._offsets

    def basis(self, count: int) -> np.ndarray:
        """Up to `count` new components, as rows of unit length in terms of the old ones."""
        rows = _distances(self._poles, self._origins[:count], self._offsets[:count])
        np.divide(self._removed, rows, out=rows)
        rows *= 1 / np.sqrt(np.vecdot(rows, rows))[:, None]
        return rows


def _distances(poles: np.ndarray, origins: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each pole less each root, as (roots, poles). This order keeps a tiny offset's digits."""
    distances = poles - origins[:, None]
    distances -= offsets[:, None]
    return distances


def _excess_and_slope(
    poles: np.ndarray, weights: np.ndarray, origins: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By how much the secular sum exceeds 1 at each trial root, and how fast it rises there."""
    sums, slopes = np.empty((2, len(origins)))
    rows = max(BLOCK // max(len(poles), 1), 1)
    for start in range(0, len(origins), rows):
        block = slice(start, start + rows)
        terms = _distances(poles, origins[block], offsets[block])
        np.divide(1, terms, out=terms)
        sums[block] = terms @ weights
        terms *= terms
        slopes[block] = terms @ weights
    return sums - 1, slopes


def _roots(poles: np.ndarray, weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest `count` roots, each as its nearest pole and its offset from that."""
    # The last root is at most the sum of the weights below its pole. A pole with no weight, four
    # times as far down, gives it an interval like the others, in whose upper half it lies.
    ends = np.append(poles, poles[-1:] - 4 * weights.sum())
    widths = np.append(-np.diff(poles), 4 * weights.sum())[: min(count, len(poles))]
    upper = np.arange(len(widths))

    # The sum rises through each interval, so its middle tells which end is nearer to the root.
    excess, slope = _excess_and_slope(poles, weights, poles[upper], -widths / 2)
    nearest = np.where(excess > 0, upper + 1, upper)
    sides = np.where(excess > 0, 1.0, -1.0)  # 1 where the root is above its nearest pole
    origins = ends[nearest]

    gaps = widths / 2  # from the nearest pole to the root, which is between `least` and `most`
    least, most = SMALLEST_GAP * gaps, gaps.copy()
    unsettled = upper
    for step in range(MAX_STEPS):
        gap = gaps[unsettled]
        overshoot = excess * sides[unsettled]
        low = least[unsettled] = np.where(overshoot < 0, gap, least[unsettled])
        high = most[unsettled] = np.where(overshoot > 0, gap, most[unsettled])
        better = _better_gap(gap, overshoot, slope, weights[nearest[unsettled]])
        is_settled = np.abs(better - gap) <= TOLERANCE * gap
        # Beside a cluster of poles the steps are short, so late ones take turns with bisection.
        must_bisect = step > USUAL_STEPS and step % 2 == 1
        is_astray = must_bisect | (better <= low) | (better >= high)
        gaps[unsettled] = np.where(is_astray & ~is_settled, np.sqrt(low * high), better)
        unsettled = unsettled[~is_settled]
        if len(unsettled) == 0:
            break
        offsets = sides[unsettled] * gaps[unsettled]
        excess, slope = _excess_and_slope(poles, weights, origins[unsettled], offsets)
    return origins, sides * gaps


def _better_gap(
    gap: np.ndarray, overshoot: np.ndarray, slope: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Newton's step, but for the nearest pole's own term, which is kept exact.

    The result is the root of `intercept + others_slope * gap - weight / gap`, a quadratic's.
    """
    others_slope = np.maximum(slope - weight / gap**2, 0)
    intercept = overshoot + weight / gap - others_slope * gap
    both = np.abs(intercept) + np.sqrt(intercept**2 + 4 * others_slope * weight)
    with np.errstate(divide="ignore", invalid="ignore"):  # of two forms, the one that keeps digits
        return np.where(intercept > 0, 2 * weight / both, both / (2 * others_slope))
