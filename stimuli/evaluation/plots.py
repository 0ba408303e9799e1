"""The figures of the evaluations."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from facespace import papers
from facespace.files.figures import MODE_COLOURS, new_figure
from facespace.stimuli.sets.output import Output

MODES = {"pixels": "PIX", "texture": "TEX", "shape": "SHP", "combined": "BTH"}
DASHES = {"pixels": "-", "texture": "--", "shape": "-.", "combined": ":"}  # for print in grey
PAPER_MARK: Any = {"marker": "D", "linestyle": "", "markerfacecolor": "white", "markersize": 5}
MAX_GROUPS = 10  # as many as there are colours


def save(output: Output, stem: str, figure: Figure, series: str = "") -> None:
    """A figure as PNG and, for journals, as PDF. The same data give the same files."""
    # A label in a script that the font lacks is drawn as boxes, and is whole in the table.
    with rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=suffix, dpi=150, metadata=metadata)
            output.add(f"{stem}.{suffix}", content.getvalue(), series)
            figure.set_layout_engine("none")  # once is enough


def _finish(axis: Any, title: str) -> None:
    axis.set_title(title, loc="left", fontsize=11)
    axis.set(xlabel="Components", xlim=(0, None), ylim=(0, None))
    axis.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))


def _legend(axis: Any, handles: list[Any], names: list[str]) -> None:
    for text in axis.legend(handles, names, frameon=False, fontsize=9).get_texts():
        text.set_parse_math(False)  # users' labels are text


def error_curves(errors: pd.DataFrame) -> Figure:
    """Figure 5, with the values that the paper states."""
    figure, axes = new_figure(1, 3, (11, 3.7), sharey=True)
    panels = (
        ("a  Training error", "training", ("pixels", "texture", "shape")),
        ("b  Testing error", "testing", ("pixels", "texture", "shape")),
        ("c  Testing error of the images", "testing", ("pixels", "combined")),
    )
    for axis, (_, measure, names) in zip(axes, panels, strict=True):
        for name in names:
            colour, curve = MODE_COLOURS[MODES[name]], errors[f"{measure}_{name}"].dropna()
            axis.plot(curve, DASHES[name], color=colour, label=name)
            if measure == "training":
                points = [(papers.COMPONENTS_FOR_90_PERCENT[name], 0.1)]
            else:
                points = [(98, papers.TESTING_ERROR_AT_98[name])]
                if k := papers.COMPONENTS_TO_MATCH_PIXELS.get(name):
                    points.append((k, papers.TESTING_ERROR_AT_98["pixels"]))
            axis.plot(*np.transpose(points), color=colour, **PAPER_MARK)
        axis.plot([], [], color="black", label="1996 paper", **PAPER_MARK)
        _legend(axis, *axis.get_legend_handles_labels())
    axes[2].axhline(errors["testing_pixels"].min(), color="grey", linewidth=0.5)
    for axis, (title, *_) in zip(axes, panels, strict=True):
        _finish(axis, title)
    axes[0].set_ylabel("Share of the variance")
    return figure


def _largest(groups: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    kept = sorted(groups, key=lambda value: -len(groups[value]))[:MAX_GROUPS]
    return {f"{value[:30]} ({len(groups[value])})": groups[value] for value in sorted(kept)}


def group_curves(groups: Mapping[str, np.ndarray], testing: Mapping[str, np.ndarray]) -> Figure:
    """Each group's mean of `testing` (faces, k)."""
    figure, axes = new_figure(1, len(testing), (12, 3.5), sharey=True)
    shown = _largest(groups)
    for axis, errors in zip(axes, testing.values(), strict=True):
        for own in shown.values():
            axis.plot(pd.Series(errors[own].mean(axis=0)).iloc[1:].dropna())
    for axis, name in zip(axes, testing, strict=True):
        _finish(axis, name.capitalize())
    axes[0].set_ylabel("Testing error")
    _legend(axes[-1], axes[-1].get_lines(), list(shown))
    return figure


def error_bars(table: pd.DataFrame) -> Figure:
    """Figure 7, with 95% intervals and the values that the paper states."""
    conditions = table.groupby("condition", sort=False)
    figure, axes = new_figure(1, len(conditions), (1 + 3 * len(conditions), 3.6), sharey=True)
    for axis, (condition, rows) in zip(axes, conditions, strict=True):
        names, rates = rows["representation"], rows["error_rate"]
        spread = np.abs([rates - rows["ci_low"], rows["ci_high"] - rates])
        axis.bar(names, rates, yerr=spread, capsize=3, color=[MODE_COLOURS[n] for n in names])
        stated = [papers.SEX_CLASSIFICATION_ERROR.get((condition, name), np.nan) for name in names]
        marks = axis.plot(np.arange(len(names)) + 0.25, stated, color="black", **PAPER_MARK)
        axis.set_title(condition.capitalize(), loc="left", fontsize=11)
        axis.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.yaxis.set_major_formatter(PercentFormatter(1))
    axes[0].set_ylabel("Error rate, with 95% interval")
    _legend(axes[0], marks, ["1996 paper (sex)"])
    return figure


def histograms(scores: Mapping[str, np.ndarray], groups: Mapping[str, np.ndarray]) -> Figure:
    """A row for each part's standard `scores` (faces, components), under the normal curve."""
    count = max(own.shape[1] for own in scores.values())
    size = (1 + 2 * count, 2.3 * len(scores))
    figure, axes = new_figure(len(scores), count, size, sharex=True, sharey=True)
    reach = np.ceil(max(3, *(np.abs(own).max() for own in scores.values())))
    edges, x = np.arange(-reach, reach + 0.1, 0.5), np.linspace(-reach, reach, 200)
    shown = _largest(groups)
    for row, (part, own) in enumerate(scores.items()):
        for k, (axis, values) in enumerate(zip(axes[row * count :], own.T, strict=False), 1):
            axis.hist(values, edges, color="#cfd6dc")
            axis.plot(x, len(values) * 0.5 * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), "k", lw=1)
            steps = [
                axis.stairs(np.histogram(values[faces], edges)[0], edges, color=f"C{i}", lw=1.3)
                for i, faces in enumerate(shown.values())
            ]
            axis.set_title(f"{part.capitalize()} {k}", loc="left", fontsize=10)
    figure.supxlabel("Score (SD)", fontsize=10)
    figure.supylabel("Faces", fontsize=10)
    if shown:
        _legend(axes[0], steps, list(shown))
    return figure
