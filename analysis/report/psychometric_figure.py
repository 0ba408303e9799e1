"""A plot of every psychometric function: a panel for each subject, a colour for each condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from facespace.analysis.models.outcomes import cell_label
from facespace.analysis.models.psychometric import Function, Psychometric
from facespace.analysis.report.plot_style import MARKERS
from facespace.files.figures import COLOURS, new_figure
from facespace.study.design import Cell

CONDITIONS_ON_A_PAGE = 4  # more would be a tangle
COLUMNS, ROWS = 4, 6  # of a full page, which fits on A4
PANEL_IN = (2.05, 1.6)
LEFT_IN, RIGHT_IN, BOTTOM_IN, TITLE_IN, LEGEND_LINE_IN = 0.75, 0.15, 0.6, 0.4, 0.19
MIN_WIDTH_IN, MIN_PANELS_HEIGHT_IN = 4.5, 2.4
TITLE_CHARACTERS = 30
HALF_A_LEGEND_CHARACTERS = 55  # labels below this fit side by side on a full page
MAX_TICKS = 5
ZERO_AT = -0.2  # where a level of 0 is drawn on a log scale
MAX_MARKER_AREA = 28
BAR_SPACING = 9  # the thresholds' bars lie below 0%, this far apart
CAPTION = (
    "Each subject's psychometric functions. A point's area shows its number of trials. The bars at "
    "the foot are the thresholds, with their 95% intervals. A dashed function was left out."
)


@dataclass(frozen=True)
class _Panel:
    title: str
    functions: dict[Cell, Function]  # by the levels of the within-subject factors


def psychometric_figures(result: Psychometric) -> Iterator[Figure]:
    """Pages of up to 24 subjects and 4 conditions, made one at a time. `CAPTION` describes them."""
    within = [factor for factor in result.others if factor.role != "between"]
    panels = _panels(result)
    found = {cell for panel in panels for cell in panel.functions}
    cells = [cell for cell in product(*(factor.levels for factor in within)) if cell in found]
    for some_cells in _batches(cells, CONDITIONS_ON_A_PAGE):
        labels = {cell: cell_label(within, cell) for cell in some_cells}
        having = [panel for panel in panels if set(panel.functions) & set(some_cells)]
        for some_panels in _batches(having, COLUMNS * ROWS):
            yield _page(result, some_panels, labels)


def _batches(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _panels(result: Psychometric) -> list[_Panel]:
    panels: dict[str, _Panel] = {}
    for function in result.functions:
        groups, cell = [], []
        for factor, level in zip(result.others, function.cell, strict=True):
            if factor.role == "between":
                groups.append(factor.level_label(level))
            else:
                cell.append(level)
        title = f"{function.subject} ({', '.join(groups)})" if groups else str(function.subject)
        panels.setdefault(title, _Panel(title, {})).functions[tuple(cell)] = function
    return list(panels.values())


def _page(result: Psychometric, panels: Sequence[_Panel], labels: dict[Cell, str]) -> Figure:
    columns = min(len(panels), COLUMNS)
    rows = ceil(len(panels) / columns)
    has_legend = any(labels.values())
    are_labels_short = max(map(len, labels.values())) < HALF_A_LEGEND_CHARACTERS
    legend_columns = 2 if columns == COLUMNS and are_labels_short else 1
    legend_lines = ceil(len(labels) / legend_columns) if has_legend else 0
    top_in = TITLE_IN + LEGEND_LINE_IN * legend_lines
    width = max(LEFT_IN + RIGHT_IN + PANEL_IN[0] * columns, MIN_WIDTH_IN)
    height = BOTTOM_IN + top_in + max(PANEL_IN[1] * rows, MIN_PANELS_HEIGHT_IN)

    figure, axes = new_figure(rows, columns, (width, height))
    figure.set_layout_engine(None)  # fixed margins: a layout engine would draw everything twice
    figure.subplots_adjust(
        left=LEFT_IN / width,
        right=1 - RIGHT_IN / width,
        bottom=BOTTOM_IN / height,
        top=1 - top_in / height,
        wspace=0.12,
        hspace=0.3,
    )
    for unused in axes[len(panels) :]:
        unused.remove()
    most_trials = max(function.counts[:, 2].max(initial=1) for function in result.functions)
    for index, (axis, panel) in enumerate(zip(axes, panels, strict=False)):
        _frame(axis, result, is_left=index % columns == 0, is_bottom=index + columns >= len(panels))
        axis.set_ylim(-BAR_SPACING * (len(labels) + 1), 106)
        axis.set_title(_short(panel.title), fontsize=8, y=1, pad=3, parse_math=False)
        for look, cell in enumerate(labels):
            if cell in panel.functions:
                _draw(axis, panel.functions[cell], look, most_trials)

    log_note = " (log scale)" if result.scale.is_log else ""
    counted = result.counted[0].upper() + result.counted[1:]
    figure.supxlabel(result.factor.label + log_note, y=0.08 / height, size=9, parse_math=False)
    figure.supylabel(f"{counted} (%)", x=0.08 / width, size=9, parse_math=False)
    if has_legend:
        handles = [
            Line2D([], [], color=COLOURS[look], marker=MARKERS[look], markersize=4, label=label)
            for look, label in enumerate(labels.values())
        ]
        legend = figure.legend(
            handles=handles, loc="upper center", ncols=legend_columns, fontsize=8, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def _short(text: str) -> str:
    """Long names mostly differ at one end, so the middle goes."""
    half = TITLE_CHARACTERS // 2
    return text if len(text) <= TITLE_CHARACTERS else f"{text[:half]}…{text[-half:]}"


def _frame(axis: Axes, result: Psychometric, is_left: bool, is_bottom: bool) -> None:
    """Limits and ticks. The x axis is in positions on the result's scale, labelled with levels."""
    scale = result.scale
    levels = np.sort(np.array(result.factor.levels, float))
    if scale.is_log:
        levels = levels[:: ceil(len(levels) / MAX_TICKS)]
    elif len(levels) > MAX_TICKS:
        round_levels = np.array(MaxNLocator(MAX_TICKS).tick_values(scale.lowest, scale.highest))
        levels = round_levels[np.abs(scale.positions(round_levels) - 0.5) < 0.501]
    positions = np.maximum(scale.positions(levels), ZERO_AT)
    names = [f"{float(f'{level:.4g}'):zg}".replace("-", "−") for level in levels]
    axis.set_xticks(positions, names if is_bottom else [], size=8)
    axis.set_yticks([0, 50, 100], ["0", "50", "100"] if is_left else [], size=8)
    axis.set_xlim(min(positions[0], 0) - 0.05, 1.05)
    axis.spines["left"].set_bounds(0, 100)
    guide = result.floor if result.of_accuracy else 0.5
    if guide is not None:
        axis.axhline(100 * guide, color="0.85", linewidth=0.6, zorder=0)


def _draw(axis: Axes, function: Function, look: int, most_trials: float) -> None:
    colour = COLOURS[look]
    positions, ones, trials = function.counts.T
    axis.scatter(
        np.maximum(positions, ZERO_AT),
        100 * ones / trials,
        s=np.maximum(MAX_MARKER_AREA * trials / most_trials, 2),
        color=colour,
        marker=MARKERS[look],
        linewidths=0,
        alpha=0.7,
    )
    curve = function.curve
    row = -BAR_SPACING * (look + 1)
    if function.flag:
        axis.text(1, row, function.flag, color=colour, size=6, ha="right", va="center")
    if curve is None:
        return
    along = np.linspace(0, 1, 60)
    style = "--" if function.flag else "-"
    axis.plot(along, 100 * function.shares_at(along), style, color=colour, linewidth=1)
    if function.flag:
        return
    bar = np.array([curve.low, curve.threshold, curve.high])
    bar = bar if function.rises else 1 - bar
    axis.plot(bar, [row] * 3, color=colour, linewidth=1, marker="|", markersize=4, markevery=[1])
