"""Where a template's points lie in the reference, given several faces' templates.

Each clicked point has an error of its own, and a few are far out. With few templates, those errors
are much of what is carried to the other faces.
"""

import numpy as np

from facespace.stimuli.space import frame

USUAL_ERROR = 1.5  # frame units: a click that is further from the others counts for less
ROUNDS = 8
MAX_ASYMMETRY = 8.0  # frame units: a point with no mirror image this near has no partner
MIRRORS_WORTH = 16  # with this many templates, a mirrored click counts half
# Pose and lighting move neighbouring points together, and are mostly the same throughout a set.
NEIGHBOURHOOD, REAL_SHARE = 15, 0.6


def consensus(templates: np.ndarray, *, symmetric: bool) -> np.ndarray:
    """The (points, 2) on which some `templates` (n, points, 2) agree.

    If scheme and reference are `symmetric`, each click on the left is also one on the right.
    """
    clicks, weights = templates, np.ones(templates.shape[:2])
    if symmetric:
        mirrored, has_partner = _from_the_other_side(templates)
        trust = MIRRORS_WORTH / (MIRRORS_WORTH + len(templates))
        clicks = np.concatenate([clicks, mirrored])
        weights = np.concatenate([weights, weights * trust * has_partner])

    points = templates.mean(axis=0)
    for _ in range(ROUNDS):
        distances = np.linalg.norm(clicks - points, axis=2)
        shares = weights / np.hypot(1, distances / USUAL_ERROR)
        shares /= shares.sum(axis=0)
        points = (shares[..., None] * clicks).sum(axis=0)
    return points


def _from_the_other_side(templates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each point's partner says that it lies, and which points have a partner."""
    mean = templates.mean(axis=0)
    partners, has_partner = _partners(mean)
    mirrored = _mirrored(templates)[:, partners]

    distances = np.linalg.norm(mean[:, None] - mean, axis=2)
    nearness = np.exp(-((distances / NEIGHBOURHOOD) ** 2) / 2) * has_partner
    nearness /= nearness.sum(axis=1, keepdims=True) + 1e-9
    shared_asymmetry = nearness @ (mean - mirrored.mean(axis=0))
    return mirrored + REAL_SHARE * shared_asymmetry, has_partner


def _mirrored(points: np.ndarray) -> np.ndarray:
    return points * [-1, 1] + [2 * frame.CENTRE, 0]


def _partners(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair the points off as symmetrically as can be. One on the midline is its own partner."""
    from scipy.optimize import linear_sum_assignment  # here, as it is slow to load

    asymmetries = np.linalg.norm(points[:, None] - _mirrored(points), axis=2)
    rows, partners = linear_sum_assignment(asymmetries**2)
    return partners, asymmetries[rows, partners] < MAX_ASYMMETRY
