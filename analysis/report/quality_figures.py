"""Figures of the data's quality: the spread of response times, and each subject's performance."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from facespace.analysis.report.plot_style import LEGEND_CHARACTERS, Plot, looks_of, panel_grid
from facespace.analysis.report.results import Results
from facespace.files.figures import COLOURS

MAX_GROUP_PANELS = 12
MAX_NAMED_SUBJECTS = 12
HISTOGRAM_BINS = 40
PARTS_OF_A_BLOCK = 5
MARGINS_IN = {"left": 0.8, "right": 0.15, "bottom": 0.6, "top": 0.4}
CHARACTER_IN, LEGEND_SYMBOL_IN = 0.075, 0.55


def quality_plots(results: Results, colours: Mapping[str, str]) -> list[Plot]:
    """The plots that the data allow. `colours` are the groups', where they are fixed."""
    trials = results.data.analysed
    if "rt" not in results.data.design.measures or trials["rt"].nunique() < 2:
        return []
    group = trials["subject"].map(results.group_of).rename(None)
    return [_rt_distributions(results, trials, group), _subjects(results, trials, group, colours)]


def log_ticks(axis: Axis, steps: tuple[int, ...]) -> None:
    """Plain numbers on a logarithmic axis, at these multiples of each power of ten."""
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def set_margins(figure: Figure, handles: Mapping[str, Any], title: str, gap: float = 0.12) -> None:
    """Make room for the axes' labels and for a legend, if there are several `handles`.

    The margins are fixed, as a layout engine would draw the figure twice more.
    """
    width, height = figure.get_size_inches()
    right_in = MARGINS_IN["right"]
    if len(handles) > 1:
        labels = [fill(label, LEGEND_CHARACTERS) for label in handles]
        title = fill(title, LEGEND_CHARACTERS)
        figure.legend(handles.values(), labels, title=title, loc="center right")
        longest = min(max(map(len, [title, *labels])), LEGEND_CHARACTERS)
        right_in += LEGEND_SYMBOL_IN + CHARACTER_IN * longest
    figure.set_layout_engine(None)
    figure.subplots_adjust(
        left=MARGINS_IN["left"] / width,
        right=1 - right_in / width,
        bottom=MARGINS_IN["bottom"] / height,
        top=1 - MARGINS_IN["top"] / height,
        wspace=gap,
        hspace=0.25,
    )


def _rt_distributions(results: Results, trials: pd.DataFrame, group: pd.Series) -> Plot:
    """A panel for each group, and a line for each level of the first within-subject factor."""
    rt = trials["rt"].where(trials["rt"] > 0)
    panels = {name: group == name for name in results.group_sizes}
    if len(panels) > MAX_GROUP_PANELS:
        panels = {"": group.notna()}
    lines, legend_title = {"": group.notna()}, ""
    for factor in reversed(results.data.design.within):
        if 1 < len(factor.levels) <= len(COLOURS) and factor.role != "adaptive":
            lines = {factor.level_label(v): trials[factor.name] == v for v in factor.levels}
            legend_title = factor.label

    figure, axes = panel_grid(len(panels), 4, 2.9, sharex=True, sharey=True)
    edges = np.geomspace(rt.min(), rt.max(), HISTOGRAM_BINS + 1)
    handles = {}
    for axis, (title, in_panel) in zip(axes, panels.items(), strict=True):
        for colour, (label, in_line) in zip(COLOURS, lines.items(), strict=False):
            times = rt[in_panel & in_line].dropna()
            if len(times):
                percent = np.histogram(times, edges)[0] / len(times) * 100
                handles[label] = axis.stairs(percent, edges, color=colour, lw=1.2)
        axis.set_title(fill(title, LEGEND_CHARACTERS, max_lines=2, placeholder="…"), size=9)
        axis.set_xscale("log")
        log_ticks(axis.xaxis, (1, 3) if edges[-1] / edges[0] < 1000 else (1,))
    set_margins(figure, handles, legend_title)
    figure.supxlabel("Response time (s)", fontsize=9)
    figure.supylabel("Trials (%)", fontsize=9)
    caption = "Distributions of all analysed response times, on a logarithmic axis."
    return Plot("rt_distributions", figure, caption)


def _subjects(
    results: Results, trials: pd.DataFrame, group: pd.Series, colours: Mapping[str, str]
) -> Plot:
    has_accuracy = "correct" in results.data.design.measures
    figure, axes = panel_grid(2 if has_accuracy else 1, 2, 3.5)
    looks = looks_of(list(results.group_sizes), colours)
    handles = _draw_course(axes[-1], results, trials, group, looks)
    course = "subject's response time over the trials, where practice or fatigue would show."
    caption = f"Each {course}"
    if has_accuracy:
        handles = _draw_speed_and_accuracy(axes[0], results, looks)
        left = "each subject's speed and accuracy; any found at chance are named"
        caption = f"Left: {left}. Right: each {course}"
    title = ", ".join(factor.label for factor in results.data.design.between)
    set_margins(figure, handles, title, gap=0.25)
    return Plot("subject_quality", figure, caption)


def _draw_speed_and_accuracy(
    axis: Axes, results: Results, looks: Mapping[str, dict]
) -> dict[str, object]:
    subjects = results.tables["subjects"]
    points = pd.DataFrame(
        {"ms": subjects["mean_rt"] * 1000, "percent": subjects["error_rate"] * 100}
    )
    handles: dict[str, object] = {}
    for name, look in looks.items():
        members = points[subjects["subject"].map(results.group_of) == name]
        handles[name] = axis.plot(members["ms"], members["percent"], ls="", ms=5, **look)[0]
    for row in subjects.index[subjects["at_chance"]][:MAX_NAMED_SUBJECTS]:
        name, place = subjects.loc[row, "subject"][:16], tuple(points.loc[row])
        axis.annotate(name, place, (4, 3), textcoords="offset points", fontsize=7)
    axis.set(xlabel="Mean response time (ms)", ylabel="Error rate (%)")
    return handles


def _draw_course(
    axis: Axes, results: Results, trials: pd.DataFrame, group: pd.Series, looks: Mapping[str, dict]
) -> dict[str, object]:
    """RT in each fifth of a block. Where no blocks are recorded, each cell counts as one."""
    in_order = pd.to_numeric(trials["trial"], errors="coerce").sort_values(kind="stable").index
    trials = trials.loc[in_order]
    has_blocks = pd.to_numeric(trials["block"], errors="coerce").notna().all()
    keys = ["block"] if has_blocks else [factor.name for factor in results.data.design.within]
    blocks = trials.groupby(["subject", *keys])["rt"]
    fifth = blocks.cumcount() * PARTS_OF_A_BLOCK // blocks.transform("size") + 1
    relative_rt = trials["rt"] / blocks.transform("mean")
    curves = relative_rt.groupby([group, trials["subject"], fifth]).mean().unstack()
    handles: dict[str, object] = {}
    for name, look in looks.items():
        members = curves.loc[name]
        lines = axis.plot(
            members.columns, members.to_numpy().T, color=look["color"], lw=0.7, alpha=0.6
        )
        handles[name] = lines[0]
    unit = "block" if has_blocks else "condition"
    axis.set(xlabel=f"Fifth of the {unit}'s trials", ylabel=f"RT over the {unit}'s mean")
    axis.set_xticks(range(1, PARTS_OF_A_BLOCK + 1))
    return handles
