"""The short account of an analysis that `facespace analyse` prints."""

from textwrap import fill, indent

import pandas as pd

from facespace.analysis.models.findings import Finding
from facespace.analysis.report import page_tables
from facespace.analysis.report.answer import answer
from facespace.analysis.report.mixed_text import mixed_test_clause
from facespace.analysis.report.notation import fixed, fraction, p_value
from facespace.analysis.report.results import Results
from facespace.analysis.report.results_text import warnings_of
from facespace.analysis.trials.exclusions import exclusion_lines

WIDTH = 100
MAX_ROWS_OF_MEANS = 24


def console_text(results: Results) -> str:
    data = results.data
    parts = [f"{data.mark}: {results.sample}" if data.mark else results.sample]
    if left_out := exclusion_lines(data):
        parts.append("Left out:\n" + indent("\n".join(left_out), "  "))
    parts.append("\n".join(f"Note: {note}" for note in warnings_of(results) + results.file_notes))
    parts += [_finding(finding) for finding in results.main_findings]
    for model in results.mixed.models if results.mixed else []:
        tests = [f"{t.label or t.effect}: {mixed_test_clause(t)}" for t in model.tests.itertuples()]
        parts.append(f"Mixed model of {model.measure}\n" + indent("\n".join(tests), "  "))
    parts += [fill(answer(results), WIDTH), f"Report: {results.report}"]
    return "\n\n".join(part for part in parts if part)


def _finding(finding: Finding) -> str:
    """A measure's table of means, if it is short, and its ANOVA."""
    means = page_tables.means(finding)
    lines = []
    if 0 < len(means.rows) <= MAX_ROWS_OF_MEANS:
        lines = pd.DataFrame(means.rows, columns=means.heads).to_string(index=False).splitlines()
    width = max((len(test.effect.label) for test in finding.tests), default=0)
    for test in finding.tests:
        statistic = f"F({test.df1}, {test.df2}) = {fixed(test.F)}"
        corrected = f"p(GG) {p_value(test.p_gg)}" if test.is_corrected else ""
        lines.append(
            f"{test.effect.label:<{width}}  {statistic:<20} p {p_value(test.p):<7} {corrected:<13} "
            f"partial eta2 {fraction(test.partial_eta2)}"
        )
    return (
        f"{finding.measure.heading}: mean (SD)\n" + indent("\n".join(lines), "  ") if lines else ""
    )
