"""Keeping outlines smooth: flow at a face's edge also follows ears, earrings and strands of hair.

Near the edge, a shape gives way to a polynomial that is fitted to that edge. Like the flow's prior,
this uses nothing from other faces.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facespace.stimuli.space import frame

# Lengths below are in the radii of this ellipse, which an outline roughly follows.
RADII = (73, 97)
DEGREE, ASYMMETRIC_DEGREE = 5, 2  # enough for a square jaw or a pointed chin, and for a slight turn
FOREHEAD_Y, BROWS_Y, EYES_Y = -0.8, -0.42, -0.27
EDGE_RADIUS, EDGE_WIDTH = 0.97, 0.15  # of the ring that the polynomial is fitted to
BLEND_FROM, BLEND_TO = 0.72, 0.95  # between these radii, a shape gives way to the polynomial
CONSTANT_BEYOND = 1.15  # a polynomial would run wild further out


@dataclass(frozen=True)
class _Fit:
    """Weighted least squares for the x or the y of a shape."""

    terms: np.ndarray  # (cells, terms)
    to_coefficients: np.ndarray  # (terms, cells)

    def change(self, values: np.ndarray) -> np.ndarray:
        """What takes the cells' `values` to their polynomial."""
        return self.terms @ (self.to_coefficients @ values) - values


def with_smooth_edge(shape: np.ndarray) -> np.ndarray:
    """A photograph's shape with a smooth edge. Eyes, brows, nose and mouth stay as they are."""
    x, y = shape.reshape(-1, 2).T
    # A symmetric face's displacement is odd about its midline in x, and even in y.
    change = np.transpose([_fit(odd_in_x=True).change(x), _fit(odd_in_x=False).change(y)])
    along = _along_the_jaw()
    change -= along * np.vecdot(change, along)[:, None]  # sliding along the jaw makes no lump
    change = _share_of_polynomial()[:, None] * change
    return shape + change.reshape(shape.shape).astype(np.float32)


def _cells() -> np.ndarray:
    """The x and the y of every cell of the grid, from the ellipse's centre."""
    return ((frame.centres(frame.GRID) - frame.FACE_CENTRE) / RADII).reshape(-1, 2).T


def _bump(values: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.exp(-(((values - centre) / width) ** 2))


def _below(y: np.ndarray, top: float) -> np.ndarray:
    """0 above `top`, and rising to 1 a little way under it."""
    return np.clip((y - top) / 0.3, 0, 1)


@cache
def _share_of_polynomial() -> np.ndarray:
    x, y = _cells()
    start = BLEND_FROM + 0.15 * _bump(y, BROWS_Y, 0.2)  # the brows reach almost to the edge
    end = np.maximum(BLEND_TO, start + 0.1)
    share = np.clip((np.hypot(x, y) - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)  # with no corner at either end


@cache
def _along_the_jaw() -> np.ndarray:
    """The outline's direction at each cell (cells, 2), fading to nothing above the eyes."""
    x, y = _cells()
    tangent = np.stack([-y * RADII[0], x * RADII[1]], axis=1)
    return tangent * (_below(y, EYES_Y) ** 0.5 / np.hypot(*tangent.T))[:, None]


@cache
def _fit(odd_in_x: bool) -> _Fit:
    x, y = _cells()
    radius = np.hypot(x, y)
    ring = _bump(radius, EDGE_RADIUS, EDGE_WIDTH)
    # The forehead is cut off, not matched, so its edge is drawn towards the reference's.
    trusted = ring * _below(y, FOREHEAD_Y)
    x, y = np.array([x, y]) * np.minimum(1, CONSTANT_BEYOND / radius)
    monomials = []
    for x_power, y_power in np.ndindex(DEGREE + 1, DEGREE + 1):
        is_symmetric = (x_power % 2 == 1) == odd_in_x
        if x_power + y_power <= (DEGREE if is_symmetric else ASYMMETRIC_DEGREE):
            monomials.append(x**x_power * y**y_power)
    terms = np.transpose(monomials)
    return _Fit(terms, np.linalg.solve((terms.T * ring) @ terms, terms.T * trusted))
