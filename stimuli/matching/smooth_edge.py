"""Keeping outlines smooth: flow at a face's edge also follows ears, earrings and strands of hair.

Near the edge, a shape gives way to a polynomial that is fitted to that edge. Like the flow's prior,
this uses nothing from other faces.
"""

from functools import cache

import numpy as np

from facespace.stimuli.space import frame

CENTRE, RADII = (127.5, 126), (73, 97)  # of the ellipse that an outline roughly follows
DEGREE, ASYMMETRIC_DEGREE = 5, 2  # enough for a square jaw or a pointed chin, and for a slight turn


@cache
def _operators() -> tuple[np.ndarray, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Each grid cell's share of the polynomial and direction of the jaw, and the two fits."""
    x, y = ((frame.centres(frame.GRID) - CENTRE) / RADII).reshape(-1, 2).T
    radius = np.hypot(x, y)
    start = 0.72 + 0.15 * np.exp(-(((y + 0.42) / 0.2) ** 2))  # the brows reach almost to the edge
    share = np.clip((radius - start) / (np.maximum(0.95, start + 0.1) - start), 0, 1)
    ring = np.exp(-(((radius - 0.97) / 0.15) ** 2))
    # The forehead is cut off, not matched, so its edge is drawn towards the reference's.
    trusted = ring * np.clip((y + 0.8) / 0.3, 0, 1)
    along = np.stack([-y * RADII[0], x * RADII[1]], axis=1)
    along *= (np.clip((y + 0.27) / 0.3, 0, 1) ** 0.5 / np.hypot(*along.T))[:, None]
    x, y = np.array([x, y]) * np.minimum(1, 1.15 / radius)  # constant further out
    fits = []
    for parity in (1, 0):  # symmetric displacements are odd in x for x, and even for y
        basis = np.transpose(
            [
                x**i * y**j
                for i, j in np.ndindex(DEGREE + 1, DEGREE + 1)
                if i + j <= (DEGREE if i % 2 == parity else ASYMMETRIC_DEGREE)
            ]
        )
        fits.append((basis, np.linalg.solve((basis.T * ring) @ basis, basis.T * trusted)))
    return share * share * (3 - 2 * share), along, fits


def rounded(shape: np.ndarray) -> np.ndarray:
    """A photograph's shape with a smooth edge. Eyes, brows, nose and mouth stay as they are."""
    share, along, fits = _operators()
    parts = shape.reshape(-1, 2).T
    change = np.transpose(
        [basis @ (fit @ own) - own for own, (basis, fit) in zip(parts, fits, strict=True)]
    )
    change -= along * np.vecdot(change, along)[:, None]  # sliding along the jaw makes no lump
    return shape + (share[:, None] * change).reshape(shape.shape).astype(np.float32)
