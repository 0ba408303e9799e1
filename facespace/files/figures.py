"""One look for every plot. Figures are made without pyplot, so they need no screen."""

from typing import Any

from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
MODE_COLOURS = {"TEX": "#0072B2", "SHP": "#009E73", "BTH": "#D55E00", "PIX": "#555555"}


def new_figure(rows: int, columns: int, size_in: tuple[float, float], **grid: Any) -> Any:
    """A figure and its axes, as a flat list."""
    figure = Figure(figsize=size_in, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes
