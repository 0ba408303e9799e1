"""One look for every plot. Figures are made without pyplot, so they need no screen."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MODE_COLOURS = {"TEX": "#0072B2", "SHP": "#009E73", "BTH": "#D55E00", "PIX": "#555555"}


def new_figure(rows: int, columns: int, size_in: tuple[float, float], **grid: Any) -> Any:
    """A figure and its axes, as a flat list. `grid` has options of matplotlib's `subplots`."""
    figure = Figure(figsize=size_in, layout="constrained")
    axes: list[Axes] = list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes
