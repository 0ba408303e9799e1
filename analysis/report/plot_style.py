"""The look that all the report's figures share, and their files."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from facespace.files.figures import COLOURS, new_figure

STYLE: Any = {
    "font.size": 9,
    "legend.frameon": False,
    "axes.titley": 1.0,  # or matplotlib measures every tick label to place a title
    "text.parse_math": False,  # a group's name is text, whatever it holds
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "facespace",  # the same data give the same file
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
WIDTH_IN = 9.0
MARK_COLOUR = "#b3261e"
MARKERS = "os^DvP"  # for print in grey
LEGEND_CHARACTERS = 20


@dataclass(frozen=True)
class Plot:
    """A figure with its files' stem. A PDF is slow to make, so only a main figure gets one."""

    name: str
    figure: Figure
    caption: str
    is_main: bool = False


@contextmanager
def report_style() -> Iterator[None]:
    """Figures are made and saved inside this block."""
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts set SVG text
        yield


def files_of(plot: Plot, mark: str) -> dict[str, bytes]:
    """The plot's files by name, with the `mark` of simulated or pilot data on top."""
    figure = plot.figure
    if isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine):
        if mark:
            figure.suptitle(mark, color=MARK_COLOUR, fontsize=11)
        ConstrainedLayoutEngine().execute(figure)  # once, and not again for each format
        figure.set_layout_engine(None)
    elif mark:  # its margins are fixed, and leave no room on top
        figure.text(0.995, 0.005, mark, color=MARK_COLOUR, fontsize=11, ha="right", va="bottom")
    files = {}
    for suffix in ("svg", "pdf") if plot.is_main else ("svg",):
        content = io.BytesIO()
        figure.savefig(content, format=suffix, metadata=UNDATED[suffix])
        files[f"{plot.name}.{suffix}"] = content.getvalue()
    return files


def looks_of(names: Sequence[str], colours: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each name. `colours` has those that are fixed."""
    palette = COLOURS
    if len(names) > len(palette):
        palette = [to_hex(rgb) for rgb in colormaps["viridis"](np.linspace(0, 0.9, len(names)))]
    return {
        name: {"color": colours.get(name, palette[i]), "marker": MARKERS[i % len(MARKERS)]}
        for i, name in enumerate(names)
    }


def panel_grid(count: int, columns: int, height_in: float, **shared: bool) -> Any:
    """A figure and `count` axes, in rows of up to `columns`."""
    rows, used = int(np.ceil(count / columns)), min(count, columns)
    size = (max(WIDTH_IN * used / columns, 5.5), height_in * rows)
    figure, axes = new_figure(rows, used, size, **shared)
    for axis in axes[count:]:
        axis.remove()
    return figure, axes[:count]
