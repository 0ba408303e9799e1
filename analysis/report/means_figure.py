"""The report's main figure: each measure's means, with each subject's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from string import ascii_lowercase
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from facespace.analysis.models.descriptives import half_width
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.measures import Measure
from facespace.analysis.models.scores import Scores
from facespace.analysis.report.plot_style import LEGEND_CHARACTERS, Plot, looks_of, panel_grid
from facespace.study.design import Factor
from facespace.wording import some

MAX_PANELS_OF_A_MEASURE = 6
MAX_TICKS = 12
MAX_WRAPPED_TICKS = 3  # long names of more levels are slanted
PANEL_CHARACTERS = 36  # that fit side by side in one panel's width


@dataclass(frozen=True)
class _Layout:
    """Which factor runs along x, which has a line for each level, and which has panels."""

    x: Factor | None
    lines: Factor | None
    panels: Factor | None
    averaged: list[Factor]

    @classmethod
    def of(cls, scores: Scores) -> "_Layout":
        rest = list(scores.varied)

        def take(factor: Factor | None) -> Factor | None:
            if factor:
                rest.remove(factor)
            return factor

        x = take(max(rest, key=lambda f: (f.role != "between", len(f.levels)), default=None))
        lines = take(rest[0] if rest else None)
        with_few_levels = [f for f in rest if len(f.levels) <= MAX_PANELS_OF_A_MEASURE]
        panels = take(with_few_levels[0] if with_few_levels else None)
        return cls(x, lines, panels, rest)


@dataclass(frozen=True)
class _Panel:
    """Each of the `lines` has a row for each subject, and a column for each place along x."""

    measure: Measure
    layout: _Layout
    title: str
    lines: dict[str, pd.DataFrame]


def means_plot(
    findings: Sequence[Finding], name: str = "means", colours: Mapping[str, str] | None = None
) -> Plot:
    """One panel or more for each measure. `colours` are those of levels that have a fixed one."""
    panels = [panel for finding in findings for panel in _panels(finding)]
    columns = 3 if len(panels) % 3 == 0 else 2
    figure, axes = panel_grid(len(panels), columns, height_in=3.9 if len(panels) <= 2 else 3.2)
    first_axis_of: dict[str, Axes] = {}
    legends: dict[str, dict[str, Any]] = {}
    for axis, panel, letter in zip(axes, panels, cycle(ascii_lowercase)):
        first_axis = first_axis_of.setdefault(panel.measure.name, axis)
        if axis is not first_axis:
            axis.sharey(first_axis)
        handles = _draw_lines(axis, panel.lines, colours or {})
        if panel.layout.lines:
            legends.setdefault(panel.layout.lines.label, {}).update(handles)
        if len(panels) > 1:
            axis.set_title(fill(f"({letter}) {panel.title}", PANEL_CHARACTERS), loc="left")
        _label_x(axis, panel.layout.x)
    for axis, panel in zip(axes, panels, strict=True):  # once shared axes have all their data
        _label_y(axis, panel.measure)
    for (title, handles), where in zip(legends.items(), ("center", "lower", "upper"), strict=False):
        labels = [fill(label, LEGEND_CHARACTERS) for label in handles]
        figure.legend(handles.values(), labels, title=title, loc=f"outside right {where}")
    return Plot(name, figure, _caption(findings, panels), is_main=True)


def _panels(finding: Finding) -> list[_Panel]:
    scores, layout = finding.scores, _Layout.of(finding.scores)
    values = scores.stacked() * finding.measure.scale

    def places(factor: Factor | None) -> np.ndarray:
        """The place of each value's level among the factor's. With no factor, all are at 0."""
        if factor is None:
            return np.zeros(len(values), int)
        return pd.Index(factor.levels).get_indexer(values.index.get_level_values(factor.name))

    subjects = values.index.get_level_values("subject")
    keys = [places(layout.panels), places(layout.lines), subjects, places(layout.x)]
    table = values.groupby(keys).mean().unstack()
    panels = []
    for panel_place, in_panel in table.groupby(level=0):
        title, lines = "", {}
        if layout.panels:
            title = scores.level_name(layout.panels, layout.panels.levels[panel_place])
        for place, line in in_panel.groupby(level=1):
            label = layout.lines.level_label(layout.lines.levels[place]) if layout.lines else ""
            lines[label] = line
        panels.append(_Panel(finding.measure, layout, title, lines))
    return panels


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


def _label_x(axis: Axes, factor: Factor | None) -> None:
    labels = [factor.level_label(level) for level in factor.levels] if factor else [""]
    places = range(0, len(labels), ceil(len(labels) / MAX_TICKS))
    shown = [labels[place] for place in places]
    room = PANEL_CHARACTERS // len(shown)
    if len(shown) <= MAX_WRAPPED_TICKS:
        axis.set_xticks(places, [fill(label, room) for label in shown])
    elif max(map(len, shown)) > room:
        axis.set_xticks(places, shown, rotation=35, ha="right")
    else:
        axis.set_xticks(places, shown)
    axis.set(xlabel=factor.label if factor else "", xlim=(-0.5, len(labels) - 0.5))


def _label_y(axis: Axes, measure: Measure) -> None:
    label = fill(measure.heading, PANEL_CHARACTERS)
    if measure.axis_unit:
        label = f"{measure.title}\n({measure.axis_unit})"
    axis.set_ylabel(label)
    if measure.chance is not None:
        axis.axhline(measure.chance * measure.scale, color="#888888", lw=0.8, ls="--", zorder=0)
    bottom, top = (None if end is None else end * measure.scale for end in measure.axis)
    axis.set_ylim(bottom, top)


def _caption(findings: Sequence[Finding], panels: Sequence[_Panel]) -> str:
    measures = [finding.measure for finding in findings]
    sentences = [
        f"Mean {some(measure.label for measure in measures)}.",
        "Small symbols are individual subjects.",
        "Error bars are 95% confidence intervals of the mean across subjects.",
    ]
    if any(len(finding.scores.cells) > 1 for finding in findings):
        sentences.append("They do not show whether conditions differ within subjects.")
    references = [measure.chance_label for measure in measures if measure.chance is not None]
    if references:
        sentences.append(f"A dashed line marks {some(dict.fromkeys(references))}.")
    averaged = [factor.label for panel in panels for factor in panel.layout.averaged]
    if averaged:
        sentences.append(f"The figure pools the levels of {some(dict.fromkeys(averaged))}.")
    return " ".join(sentences)
