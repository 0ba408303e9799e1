"""The report's figures and its page."""

import re
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from facespace import papers
from facespace.analysis.report import model_tables, page_tables, psychometric_figure
from facespace.analysis.report.answer import answer
from facespace.analysis.report.means_figure import means_plot
from facespace.analysis.report.paper import comparison, paper_figures
from facespace.analysis.report.plot_style import Plot, files_of, report_style
from facespace.analysis.report.quality_figures import quality_plots
from facespace.analysis.report.ratings_figure import ratings_plot
from facespace.analysis.report.results import Results
from facespace.analysis.report.results_text import warnings_of
from facespace.files.page import render_page
from facespace.progress import allow_cancelling
from facespace.wording import count, some

# A letter is a statistical symbol if a bracket of degrees of freedom follows it, or a relation.
SYMBOLS = re.compile(
    r"(?<![\w&#])(?:[Ftr](?=\(\d)|(?:[pdnM]|SD|dz)(?= (?:=|&lt;|&gt;) )|p(?= values)|t(?= test))"
)
SUBSCRIPTS = {
    "ηp²": "η<sub>p</sub><sup>2</sup>",
    "ηG²": "η<sub>G</sub><sup>2</sup>",
    "<i>dz</i>": "<i>d</i><sub>z</sub>",
}
MAX_MEASURES_IN_FIGURE = 6
MAX_MEASURES_IN_TITLE = 3


@dataclass(frozen=True)
class Plots:
    """The figures, by their place on the page."""

    top: list[Plot]
    models: list[Plot]
    quality: list[Plot]


def report_files(results: Results, text: dict[str, list[str]]) -> dict[str, bytes]:
    """The figures' files and index.html, by name. `text` has each section's paragraphs."""
    files: dict[str, bytes] = {}
    with report_style():
        plots = _plots(results)
        for plot in (*plots.top, *plots.models, *plots.quality):
            files |= files_of(plot, results.data.mark)
            allow_cancelling()
    return files | {"index.html": _page(results, text, plots, files).encode()}


def _plots(results: Results) -> Plots:
    if not results.findings:
        return Plots([], [], [])
    models = _psychometric_plots(results)
    if results.is_paper:
        return Plots([paper_figures.figure6(results)], models, paper_figures.quality(results))
    quality = quality_plots(results, {})
    if results.ratings and len(results.ratings.faces):
        rated = results.finding(results.ratings.measure)
        is_all_there_is = results.main_findings == [rated] and not rated.scores.varied
        faces = ratings_plot(results.ratings, rated.measure, is_main=is_all_there_is)
        if is_all_there_is:
            return Plots([faces], models, quality)
        models.append(faces)
    return Plots([means_plot(results.main_findings[:MAX_MEASURES_IN_FIGURE])], models, quality)


def _psychometric_plots(results: Results) -> list[Plot]:
    fits = results.measured.psychometric
    if fits is None or fits.problem:
        return []
    plots = []
    for number, figure in enumerate(psychometric_figure.psychometric_figures(fits), 1):
        name = "psychometric" if number == 1 else f"psychometric_{number}"
        plots.append(Plot(name, figure, psychometric_figure.CAPTION))
    return plots


def typeset(text: str) -> Markup:
    """Plain text as HTML, with statistical symbols in italics."""
    html = SYMBOLS.sub(r"<i>\g<0></i>", str(escape(text)))
    html = re.sub(r" (=|&lt;|&gt;) ", r"&nbsp;\1&nbsp;", html)
    for plain, lowered in SUBSCRIPTS.items():
        html = html.replace(plain, lowered)
    return Markup(html)


def _title(results: Results) -> str:
    if results.is_paper:
        return comparison.TITLE
    if not results.findings:
        return results.data.path.resolve().name
    labels = [finding.measure.label for finding in results.main_findings]
    measures = some(labels, MAX_MEASURES_IN_TITLE)
    factors = some(factor.label for factor in results.main_findings[0].scores.varied)
    return measures[0].upper() + measures[1:] + (f" by {factors}" if factors else "")


def _rules(results: Results) -> list[str]:
    rules = results.data.rules.model_dump(exclude_defaults=True)
    return [
        f"{name} = {', '.join(value) if isinstance(value, tuple) else value}"
        for name, value in rules.items()
    ]


def _left_out(results: Results) -> str:
    """The subjects who are in no part of the analysis, in words. Empty if there are none."""
    named = dict.fromkeys(row.subject for row in results.data.excluded("subject", "session"))
    absent = [name for name in named if name not in results.group_of]
    noun = "subject" if len(absent) == 1 else "subjects"
    return f"{noun} {some(absent)}" if absent else ""


def _page(
    results: Results, text: dict[str, list[str]], plots: Plots, files: dict[str, bytes]
) -> str:
    data = results.data
    paper = None
    if results.is_paper and results.findings:
        paper = {
            "beside": comparison.beside_the_paper(results),
            "key_contrast": comparison.key_contrast_on_page(results),
            "citation": papers.CITATION_1996,
        }
    other_analyses = {other.name for check in results.robustness for other in check.others}
    checks = (results.tables["assumptions"], results.tables["speed_accuracy"])
    return render_page(
        Path(__file__).with_name("report.html"),
        results=results,
        data=data,
        title=_title(results),
        warnings=warnings_of(results),
        left_out=_left_out(results),
        answer=answer(results),
        text=text,
        plots=plots,
        files=files,
        tables=page_tables,
        sections=model_tables.sections(results),
        paper=paper,
        other_analyses=other_analyses,
        has_checks=bool(other_analyses) or any(len(table) for table in checks),
        exclusions=page_tables.exclusions(results),
        rules=_rules(results),
        typeset=typeset,
        count=count,
    )
