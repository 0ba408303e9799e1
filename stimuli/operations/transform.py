"""Directions in a face space, and faces moved along them. A direction is a difference of faces."""

import numpy as np

from facespace.stimuli.operations.average import weighted_sum
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space

REGRESSION_SDS = 2  # from 1 SD below the mean to 1 above, much as between two groups' averages


def moved(face: Face, direction: Face, shape_percent: float, texture_percent: float) -> Face:
    """`face`, plus those percentages of the direction's shape and texture."""
    shape_step = direction.shape * (shape_percent / 100)
    texture_step = direction.texture * (texture_percent / 100)
    return face + Face(shape_step, texture_step)


def group_direction(space: Space, source: np.ndarray, target: np.ndarray) -> Face:
    """From the average of one group to that of another. Each is True (n,) for its faces."""
    return weighted_sum(space, target / target.sum() - source / source.sum())


def paired_ends(space: Space, source: np.ndarray, target: np.ndarray) -> tuple[Face, Face]:
    """The averages of two groups, of only the people who are in both. Each person counts once."""
    starts, ends = [], []
    for rows in space.rows_of_person.values():
        is_theirs = np.isin(np.arange(len(space.names)), rows)
        before, after = source & is_theirs, target & is_theirs
        if before.any() and after.any():
            starts.append(before / before.sum())
            ends.append(after / after.sum())
    return weighted_sum(space, np.mean(starts, axis=0)), weighted_sum(space, np.mean(ends, axis=0))


def regression_direction(space: Space, values: np.ndarray) -> Face:
    """The change that a linear regression predicts over 2 SD of `values` (n,). NaN is unknown."""
    is_known = ~np.isnan(values)
    known = values[is_known]
    weights = np.zeros(len(values))
    deviations = known - known.mean()
    weights[is_known] = deviations * REGRESSION_SDS / (known.std(ddof=1) * (len(known) - 1))
    return weighted_sum(space, weights)
