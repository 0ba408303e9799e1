"""The report's main figure, of each measure's means, and the look that all its figures share."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from string import ascii_lowercase
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from facespace.analysis.models.descriptives import half_width
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.measures import Measure
from facespace.analysis.models.scores import Cell, Scores
from facespace.files.figures import COLOURS, new_figure
from facespace.study.design import Factor
from facespace.wording import some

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
MAX_PANELS_OF_A_MEASURE = 6
LEGEND_CHARACTERS = 20
MAX_TICKS = 12
MAX_WRAPPED_TICKS = 3  # long names of more levels are slanted
LEVEL_TEXT_FITS = 36  # characters of level names that fit side by side under one panel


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


@dataclass(frozen=True)
class _Layout:
    """Where each factor of a measure goes in the figure."""

    x: tuple[Factor, ...]  # one, or none
    lines: tuple[Factor, ...]
    panels: tuple[Factor, ...]
    averaged: tuple[Factor, ...]

    @classmethod
    def of(cls, scores: Scores) -> "_Layout":
        rest = list(scores.varied)
        if not rest:
            return cls((), (), (), ())
        x = max(rest, key=lambda factor: (factor.role != "between", len(factor.levels)))
        rest.remove(x)
        lines, rest = rest[:1], rest[1:]
        panels = [factor for factor in rest if len(factor.levels) <= MAX_PANELS_OF_A_MEASURE][:1]
        averaged = [factor for factor in rest if factor not in panels]
        return cls((x,), tuple(lines), tuple(panels), tuple(averaged))


def means_plot(
    findings: Sequence[Finding], name: str = "means", colours: Mapping[str, str] | None = None
) -> Plot:
    """A panel for each measure, with each subject's score and the interval of each mean."""
    layouts = [_Layout.of(finding.scores) for finding in findings]
    panels = [
        (finding, layout, place, lines)
        for finding, layout in zip(findings, layouts, strict=True)
        for place, lines in _tables_to_draw(finding, layout).items()
    ]
    columns = 3 if len(panels) % 3 == 0 else 2
    figure, axes = panel_grid(len(panels), columns, 3.9 if len(panels) <= 2 else 3.2)
    first_axis: dict[str, Axes] = {}
    legends: dict[str, dict[str, Any]] = {}
    for number, (axis, (finding, layout, place, lines)) in enumerate(
        zip(axes, panels, strict=True)
    ):
        handles = _draw_lines(axis, lines, colours or {})
        _label_x(axis, layout.x)
        letter = f"({ascii_lowercase[number % 26]})" if len(panels) > 1 else ""
        axis.set_title(fill(f"{letter} {place}".strip(), LEVEL_TEXT_FITS), loc="left")
        if first_axis.setdefault(finding.measure.name, axis) is not axis:
            axis.sharey(first_axis[finding.measure.name])
        for factor in layout.lines:
            legends.setdefault(factor.label, {}).update(handles)
    for axis, (finding, *_) in zip(axes, panels, strict=True):
        axis.autoscale(axis="y")
        _label_y(axis, finding.measure)
    for (title, handles), where in zip(legends.items(), ("center", "lower"), strict=False):
        labels = [fill(label, LEGEND_CHARACTERS) for label in handles]
        figure.legend(handles.values(), labels, title=title, loc=f"outside right {where}")
    return Plot(name, figure, _caption(findings, layouts), is_main=True)


def _tables_to_draw(finding: Finding, layout: _Layout) -> dict[str, dict[str, pd.DataFrame]]:
    """For each panel and line, a table with a row a subject and a column for each place on x."""
    scores = finding.scores

    def part(cell: Cell, factors: tuple[Factor, ...]) -> int:
        return factors[0].levels.index(cell[scores.factors.index(factors[0])]) if factors else 0

    records = [
        (*(part(group + cell, f) for f in (layout.panels, layout.lines, layout.x)), row, value)
        for row, (group, values) in enumerate(
            zip(scores.row_groups, scores.table.to_numpy(), strict=True)
        )
        for cell, value in zip(scores.cells, values, strict=True)
    ]
    long = pd.DataFrame(records, columns=["panel", "line", "x", "subject", "value"])
    means = long.groupby(["panel", "line", "subject", "x"])["value"].mean().unstack("x")
    tables: dict[str, dict[str, pd.DataFrame]] = {}
    for (panel, line), table in means.groupby(level=["panel", "line"]):
        title = "".join(scores.level_name(f, f.levels[panel]) for f in layout.panels)
        label = "".join(f.level_label(f.levels[line]) for f in layout.lines)
        tables.setdefault(title, {})[label] = table * finding.measure.scale
    return tables


def _draw_lines(
    axis: Axes, lines: Mapping[str, pd.DataFrame], colours: Mapping[str, str]
) -> dict[str, Any]:
    """Draw each line beside its subjects, and return its handle for the legend."""
    looks = looks_of(list(lines), colours)
    step = 0.6 / max(len(lines), 4)  # lines stand this far apart, so that their bars do not overlap
    handles = {}
    for number, (label, table) in enumerate(lines.items()):
        x = table.columns.to_numpy() + step * (number - (len(lines) - 1) / 2)
        beside_the_bar = np.linspace(0.03, 0.08, len(table))[:, None]
        dots = {**looks[label], "ms": 3, "mew": 0, "alpha": 0.4, "ls": "", "clip_on": False}
        axis.plot((x + beside_the_bar).ravel(), table.to_numpy().ravel(), **dots)
        handles[label] = axis.errorbar(
            x, table.mean(), half_width(table.to_numpy()), ms=5, capsize=2.5, **looks[label]
        )
    return handles


def _label_x(axis: Axes, x: tuple[Factor, ...]) -> None:
    labels = [factor.level_label(level) for factor in x for level in factor.levels] or [""]
    every = int(np.ceil(len(labels) / MAX_TICKS))
    shown = labels[::every]
    if len(shown) <= MAX_WRAPPED_TICKS:
        shown = [fill(label, LEVEL_TEXT_FITS // len(shown)) for label in shown]
    is_crowded = (
        len(shown) > MAX_WRAPPED_TICKS and max(map(len, shown)) * len(shown) > LEVEL_TEXT_FITS
    )
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axis.set_xticks(range(0, len(labels), every), shown, **slant)
    axis.set(xlabel=some(factor.label for factor in x), xlim=(-0.5, len(labels) - 0.5))


def _label_y(axis: Axes, measure: Measure) -> None:
    axis.set_ylabel(fill(measure.heading, 40))
    if measure.chance is not None:
        axis.axhline(measure.chance * measure.scale, color="#888888", lw=0.8, ls="--", zorder=0)
    axis.set_ylim(*(None if end is None else end * measure.scale for end in measure.axis))


def _caption(findings: Sequence[Finding], layouts: Sequence[_Layout]) -> str:
    sentences = [
        f"Mean {some(finding.measure.label for finding in findings)}.",
        "Small symbols are individual subjects.",
        "Error bars are 95% confidence intervals of the mean across subjects.",
    ]
    if any(factor.role != "between" for f in findings for factor in f.scores.varied):
        sentences.append("They do not show whether conditions differ within subjects.")
    references = [f.measure.chance_label for f in findings if f.measure.chance is not None]
    if references:
        sentences.append(f"A dashed line marks {some(dict.fromkeys(references))}.")
    if averaged := dict.fromkeys(f.label for layout in layouts for f in layout.averaged):
        sentences.append(f"The figure pools the levels of {some(averaged)}.")
    return " ".join(sentences)
