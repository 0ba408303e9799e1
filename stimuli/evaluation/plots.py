"""The figures of the evaluations."""

import io
import warnings
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from facespace import papers
from facespace.files.figures import MODE_COLOURS, new_figure
from facespace.stimuli.sets.writer import SetWriter

MODES = {"pixels": "PIX", "texture": "TEX", "shape": "SHP", "combined": "BTH"}
DASHES = {"pixels": "-", "texture": "--", "shape": "-.", "combined": ":"}  # for print in grey
PAPER_MARK: Any = {"marker": "D", "linestyle": "", "markerfacecolor": "white", "markersize": 5}
FIGURE_5_PANELS = (
    ("a  Training error", "training", ("pixels", "texture", "shape")),
    ("b  Testing error", "testing", ("pixels", "texture", "shape")),
    ("c  Testing error of the images", "testing", ("pixels", "combined")),
)
MAX_GROUPS = 10  # as many as there are colours
MAX_LABEL_LENGTH = 30
TRUETYPE = 42  # the kind of font in a PDF that journals ask for
BIN_SD = 0.5
MIN_REACH_SD = 3


def save(writer: SetWriter, stem: str, figure: Figure, series: str = "") -> None:
    """Add a figure as PNG and, for journals, as PDF. The same data give the same files."""
    with rc_context({"pdf.fonttype": TRUETYPE}), warnings.catch_warnings():
        # A label in a script that the font lacks is drawn as boxes, and is whole in the table.
        warnings.filterwarnings("ignore", "Glyph")
        for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=suffix, dpi=150, metadata=metadata)
            writer.add(f"{stem}.{suffix}", content.getvalue(), series=series)
            figure.set_layout_engine("none")  # once is enough


def _label_error_axes(axis: Axes, title: str) -> None:
    axis.set_title(title, loc="left", fontsize=11)
    axis.set(xlabel="Components", xlim=(0, None), ylim=(0, None))
    axis.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axis.yaxis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))


def _legend(axis: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    for text in axis.legend(handles, names, frameon=False, fontsize=9).get_texts():
        text.set_parse_math(False)  # users' labels are text


def error_curves(errors: pd.DataFrame) -> Figure:
    """Figure 5, with the values that the paper states."""
    figure, axes = new_figure(1, len(FIGURE_5_PANELS), (11, 3.7), sharey=True)
    for axis, (_, measure, names) in zip(axes, FIGURE_5_PANELS, strict=True):
        for name in names:
            colour = MODE_COLOURS[MODES[name]]
            curve = errors[f"{measure}_{name}"].dropna()
            axis.plot(curve, DASHES[name], color=colour, label=name)
            stated = _stated_errors(measure, name)
            axis.plot(list(stated), list(stated.values()), color=colour, **PAPER_MARK)
        axis.plot([], [], color="black", label="1996 paper", **PAPER_MARK)
        _legend(axis, *axis.get_legend_handles_labels())
    axes[-1].axhline(errors["testing_pixels"].min(), color="grey", linewidth=0.5)
    for axis, (title, _, _) in zip(axes, FIGURE_5_PANELS, strict=True):  # now that all is drawn
        _label_error_axes(axis, title)
    axes[0].set_ylabel("Share of the variance")
    return figure


def _stated_errors(measure: str, name: str) -> dict[int, float]:
    """The errors that the paper's text gives for one curve, by the number of components."""
    if measure == "training":
        return {papers.COMPONENTS_FOR_90_PERCENT[name]: 0.1}
    stated = {98: papers.TESTING_ERROR_AT_98[name]}
    if name in papers.COMPONENTS_TO_MATCH_PIXELS:
        stated[papers.COMPONENTS_TO_MATCH_PIXELS[name]] = papers.TESTING_ERROR_AT_98["pixels"]
    return stated


def _largest_groups(groups: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The groups that a plot has room for, under their captions."""
    largest_first = sorted(groups, key=lambda value: len(groups[value]), reverse=True)
    shown = {}
    for value in sorted(largest_first[:MAX_GROUPS]):
        caption = f"{value[:MAX_LABEL_LENGTH]} ({len(groups[value])})"
        shown[caption] = groups[value]
    return shown


def group_curves(groups: Mapping[str, np.ndarray], testing: Mapping[str, np.ndarray]) -> Figure:
    """Each group's mean of `testing` (faces, k)."""
    figure, axes = new_figure(1, len(testing), (12, 3.5), sharey=True)
    shown = _largest_groups(groups)
    for axis, errors in zip(axes, testing.values(), strict=True):
        for faces in shown.values():
            curve = pd.Series(errors[faces].mean(axis=0))
            axis.plot(curve.drop(index=0).dropna())
    for axis, name in zip(axes, testing, strict=True):  # now that all is drawn
        _label_error_axes(axis, name.capitalize())
    axes[0].set_ylabel("Testing error")
    _legend(axes[-1], axes[-1].get_lines(), list(shown))
    return figure


def error_bars(table: pd.DataFrame) -> Figure:
    """Figure 7, with 95% intervals and the values that the paper states."""
    conditions = table.groupby("condition", sort=False)
    figure, axes = new_figure(1, len(conditions), (1 + 3 * len(conditions), 3.6), sharey=True)
    for axis, (condition, rows) in zip(axes, conditions, strict=True):
        names, rates = rows["representation"], rows["error_rate"]
        below_and_above = np.abs([rates - rows["ci_low"], rows["ci_high"] - rates])
        colours = [MODE_COLOURS[name] for name in names]
        axis.bar(names, rates, yerr=below_and_above, capsize=3, color=colours)
        stated = [papers.SEX_CLASSIFICATION_ERROR.get((condition, name), np.nan) for name in names]
        beside_the_intervals = np.arange(len(names)) + 0.25
        marks = axis.plot(beside_the_intervals, stated, color="black", **PAPER_MARK)
        axis.set_title(condition.capitalize(), loc="left", fontsize=11)
        axis.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes[0].set_ylabel("Error rate, with 95% interval")
    _legend(axes[0], marks, ["1996 paper (sex)"])
    return figure


def histograms(scores: Mapping[str, np.ndarray], groups: Mapping[str, np.ndarray]) -> Figure:
    """A row for each part's `scores` (faces, components) in SD, under the normal curve."""
    columns = max(of_part.shape[1] for of_part in scores.values())
    size_in = (1 + 2 * columns, 2.3 * len(scores))
    figure, axes = new_figure(len(scores), columns, size_in, sharex=True, sharey=True)
    furthest = max(np.abs(of_part).max() for of_part in scores.values())
    reach = np.ceil(max(MIN_REACH_SD, furthest))
    edges = np.arange(-reach, reach + BIN_SD / 2, BIN_SD)
    sds = np.linspace(-reach, reach, 200)
    density = np.array([NormalDist().pdf(sd) for sd in sds])
    shown = _largest_groups(groups)

    for row, (part, of_part) in enumerate(scores.items()):
        for column, values in enumerate(of_part.T):
            axis = axes[row * columns + column]
            axis.hist(values, edges, color="#cfd6dc")
            axis.plot(sds, len(values) * BIN_SD * density, color="black", linewidth=1)
            outlines = []
            for number, faces in enumerate(shown.values()):
                counts, _ = np.histogram(values[faces], edges)
                outlines.append(axis.stairs(counts, edges, color=f"C{number}", linewidth=1.3))
            axis.set_title(f"{part.capitalize()} {column + 1}", loc="left", fontsize=10)
    figure.supxlabel("Score (SD)", fontsize=10)
    figure.supylabel("Faces", fontsize=10)
    if shown:
        _legend(axes[0], outlines, list(shown))
    return figure
