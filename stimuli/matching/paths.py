"""Following an edge: the best smooth path through a table of scores."""

import numpy as np


def best_path(scores: np.ndarray, bend_cost: float) -> np.ndarray:
    """For each row, the column of the smooth path with the highest total score (Viterbi)."""
    columns = np.arange(scores.shape[1])
    bend_costs = bend_cost * (columns[:, None] - columns) ** 2
    totals = np.zeros(len(columns))
    came_from = []
    for row in scores:
        routes = totals - bend_costs
        came_from.append(routes.argmax(axis=1))
        totals = routes.max(axis=1) + row
    backwards = [totals.argmax()]
    for previous in reversed(came_from[1:]):
        backwards.append(previous[backwards[-1]])
    return np.array(backwards[::-1])
