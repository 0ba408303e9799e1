"""The report's figures."""

import io
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from facespace.analysis.report.notation import level_name
from facespace.analysis.report.results import Results
from facespace.analysis.trials.cells import by_mode, half_width
from facespace.files.figures import MODE_COLOURS, new_figure

STYLE: Any = {
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a group's name is text, whatever it holds
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "facespace",  # the same data give the same file
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
WIDTH_IN = 9.0
OTHER_COLOURS = ["#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933"]
MARKERS = "os^DvP"
AXES = {"error_rate": (100, "Error rate (%)"), "rt": (1000, "Response time (ms)")}


def _looks(results: Results) -> dict[str, dict[str, str]]:
    """A colour and, for print in grey, a marker for each group."""
    return {
        mode: {"color": MODE_COLOURS.get(mode, OTHER_COLOURS[i % 6]), "marker": MARKERS[i % 6]}
        for i, mode in enumerate(results.group_sizes)
    }


def _shades(results: Results) -> dict[int, float]:
    """An opacity for each level, rising with the number of components."""
    levels = list(results.means["rt"])
    return dict(zip(levels, np.linspace(1, 0.35, len(levels))[::-1], strict=True))


def _panels(results: Results, **grid: Any) -> tuple[Figure, dict[str, Any]]:
    """A panel for each group, four to a row."""
    modes = list(results.group_sizes)
    rows, columns = -(-len(modes) // 4), min(len(modes), 4)
    figure, axes = new_figure(rows, columns, (max(WIDTH_IN * columns / 4, 4), 2.9 * rows), **grid)
    for axis in axes[len(modes) :]:
        axis.remove()
    for mode, axis in zip(modes, axes, strict=False):
        axis.set_title(mode)
    return figure, dict(zip(modes, axes, strict=False))


def _log_axis(axis: Any, steps: tuple[int, ...]) -> None:
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def figure6(results: Results) -> Figure:
    """Error rates and response times, as in Figure 6 of the 1996 paper."""
    figure, axes = new_figure(1, 2, (WIDTH_IN, 3.9))
    looks = _looks(results)
    offsets = (np.arange(len(looks)) - (len(looks) - 1) / 2) * 0.6 / max(len(looks), 4)
    for axis, letter, (measure, (scale, label)) in zip(axes, "ab", AXES.items(), strict=True):
        table = results.means[measure] * scale
        places = np.arange(table.shape[1])
        for offset, (mode, group) in zip(offsets, by_mode(table).items(), strict=True):
            x = places + offset
            spread = np.linspace(0.03, 0.08, len(group))[:, None]  # beside the error bar
            dots = {**looks[mode], "ms": 3, "mew": 0, "alpha": 0.4, "ls": ""}
            axis.plot((x + spread).ravel(), group.to_numpy().ravel(), clip_on=False, **dots)
            axis.errorbar(
                x, group.mean(), half_width(group), label=mode, ms=5, capsize=2.5, **looks[mode]
            )
        axis.set_xticks(places, [level_name(level) for level in table])
        axis.set(ylabel=label, xlabel="QUALITY", xlim=(-0.5, len(places) - 0.5))
        axis.set_ylim(bottom=0)
        axis.set_title(f"({letter})", loc="left")
    figure.legend(axes[0].containers, list(looks), title="MODE", loc="outside right center")
    return figure


def rt_distributions(results: Results) -> Figure | None:
    trials = results.data.analysed
    trials = trials[trials["rt"] > 0]
    if trials["rt"].nunique() < 2:
        return None
    figure, panels = _panels(results, sharex=True, sharey=True)
    looks, shades = _looks(results), _shades(results)
    edges = np.geomspace(trials["rt"].min(), trials["rt"].max(), 41)
    for (mode, level), rt in trials.groupby(["mode", "components"])["rt"]:
        share = np.histogram(rt, edges)[0] / len(rt) * 100
        line = {"color": looks[mode]["color"], "alpha": shades[level], "lw": 1.4}
        panels[mode].stairs(share, edges, label=level_name(level), **line)
    for axis in panels.values():
        axis.set_xscale("log")
        _log_axis(axis.xaxis, (1, 3) if edges[-1] / edges[0] < 1000 else (1,))
        axis.legend(fontsize=7, handlelength=1, loc="upper right")
    figure.supxlabel("Response time (s)", fontsize=9)
    figure.supylabel("Trials (%)", fontsize=9)
    return figure


def subject_quality(results: Results) -> Figure:
    figure, (across, course) = new_figure(1, 2, (WIDTH_IN, 3.5))
    subjects, looks = results.tables["subjects"], _looks(results)
    for mode, group in subjects.groupby("mode", sort=False):
        across.plot(group["mean_rt"] * 1000, group["error_rate"] * 100, ls="", ms=5, **looks[mode])
    handles = list(across.lines)
    for row in subjects[subjects["at_chance"]].head(12).itertuples():
        place = (row.mean_rt * 1000, row.error_rate * 100)
        across.annotate(row.subject[:16], place, (4, 3), textcoords="offset points", fontsize=7)
    across.set(xlabel="Mean response time (ms)", ylabel=AXES["error_rate"][1])

    trials = results.data.analysed
    trials = trials.sort_values("trial", key=partial(pd.to_numeric, errors="coerce"), kind="stable")
    cells = trials.groupby(["subject", "components"])["rt"]
    fifths = (cells.cumcount() * 5 // cells.transform("size") + 1).rename("fifth")
    relative = trials["rt"] / cells.transform("mean")
    curves = relative.groupby([trials["mode"], trials["subject"], fifths]).mean().unstack()
    for mode, group in by_mode(curves).items():
        course.plot(
            group.columns, group.to_numpy().T, color=looks[mode]["color"], lw=0.7, alpha=0.6
        )
    course.set(xlabel="Fifth of the block", ylabel="RT over the block's mean", xticks=range(1, 6))
    figure.legend(handles, list(looks), title="MODE", loc="outside right center")
    return figure


def rt_by_image_error(results: Results) -> Figure | None:
    table = results.tables["rt_by_stimulus"].query("image_error > 0 and rt > 0")
    if table.empty:
        return None
    figure, panels = _panels(results, sharex=True, sharey=True)
    looks, shades = _looks(results), _shades(results)
    for (mode, level), cell in table.groupby(["mode", "components"]):
        look = {"color": looks[mode]["color"], "alpha": shades[level] * 0.8, "ms": 3.2, "mew": 0}
        marker = MARKERS[list(shades).index(level) % 6]
        x, y = cell["image_error"] * 100, cell["rt"] * 1000
        panels[mode].plot(x, y, marker=marker, ls="", label=level_name(level), **look)
    for axis in panels.values():
        axis.set_xscale("log")
        _log_axis(axis.xaxis, (1, 3))
        axis.legend(fontsize=7, handletextpad=0, loc="upper right")
    figure.supxlabel("Image error (% of the pixel variance)", fontsize=9)
    figure.supylabel(AXES["rt"][1], fontsize=9)
    return figure


FIGURES: dict[str, Callable[[Results], Figure | None]] = {
    plot.__name__: plot for plot in (figure6, rt_distributions, subject_quality, rt_by_image_error)
}
# A PDF's embedded font is slow to make, so only the figure that goes to a journal gets one.
FILES = [*(f"{name}.svg" for name in FIGURES), "figure6.pdf"]
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(results: Results) -> dict[str, bytes]:
    """The content of each figure that the data allow, by file name."""
    files = {}
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts set SVG text
        for name, plot in FIGURES.items():
            if not results.group_sizes or not (figure := plot(results)):
                continue
            if results.data.mark:
                figure.suptitle(results.data.mark, color="#b3261e", fontsize=11)
            ConstrainedLayoutEngine().execute(figure)  # once, and not again for each format
            figure.set_layout_engine(None)
            for suffix, metadata in UNDATED.items():
                if (file := f"{name}.{suffix}") in FILES:
                    content = io.BytesIO()
                    figure.savefig(content, format=suffix, metadata=metadata)
                    files[file] = content.getvalue()
    return files
