"""Figure 6 of the paper, and each reconstruction's response time against its image error."""

from dataclasses import replace

from facespace.analysis.report.means_figure import means_plot
from facespace.analysis.report.notation import fraction
from facespace.analysis.report.plot_style import Plot, looks_of, panel_grid
from facespace.analysis.report.quality_figures import log_ticks, quality_plots, set_margins
from facespace.analysis.report.results import Results
from facespace.files.figures import MODE_COLOURS
from facespace.study.paper import level_name


def figure6(results: Results) -> Plot:
    errors_first = sorted(results.main_findings, key=lambda f: f.measure.name != "error_rate")
    plot = means_plot(errors_first, "figure6", MODE_COLOURS)
    caption = (
        f"After Figure 6 of Troje and Vetter (1996). {plot.caption} "
        "A slower or less accurate response means a better reconstruction."
    )
    return replace(plot, caption=caption)


def quality(results: Results) -> list[Plot]:
    return [*quality_plots(results, MODE_COLOURS), *_rt_by_image_error(results)]


def _rt_by_image_error(results: Results) -> list[Plot]:
    """The plot, if the study's manifest has the errors."""
    table = results.tables["rt_by_stimulus"].query("image_error > 0 and rt > 0")
    if table.empty:
        return []
    modes = [mode for mode in results.group_sizes if mode in set(table["mode"])]
    looks = looks_of([level_name(level) for level in sorted(set(table["components"]))], {})
    figure, axes = panel_grid(len(modes), 4, 2.9, sharex=True, sharey=True)
    handles, correlations = {}, []
    for mode, axis in zip(modes, axes, strict=True):
        of_mode = table[table["mode"] == mode]
        for level, cell in of_mode.groupby("components"):
            name, x, y = level_name(level), cell["image_error"] * 100, cell["rt"] * 1000
            handles[name] = axis.plot(x, y, ls="", ms=3.2, mew=0, alpha=0.7, **looks[name])[0]
        axis.set(title=mode, xscale="log")
        log_ticks(axis.xaxis, (1, 3))
        rho = of_mode[["rt", "image_error"]].corr("spearman").iloc[0, 1]
        correlations.append(f"{mode} {fraction(rho)}")
    set_margins(figure, handles, "QUALITY")
    figure.supxlabel("Image error (% of the pixel variance)", fontsize=9)
    figure.supylabel("Response time (ms)", fontsize=9)
    caption = (
        "Each reconstruction's mean response time against its squared pixel error, from "
        f"rt_by_stimulus.csv. Spearman's correlation, over all levels: {', '.join(correlations)}."
    )
    return [Plot("rt_by_image_error", figure, caption)]
