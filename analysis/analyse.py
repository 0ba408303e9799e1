"""`analyse`: from sessions or a trial table to one offline page, with its tables and figures."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from facespace import papers
from facespace.analysis.export.output import check_overwrite, holds, marked, write_frame
from facespace.analysis.models import checks
from facespace.analysis.report import figures as plots
from facespace.analysis.report import notation as wording
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.results import Results
from facespace.analysis.report.sentences import results_section
from facespace.analysis.trials.exclusions import load, trial_counts
from facespace.files.page import render_page
from facespace.files.text import PathLike, staged, write_atomic

SIGNATURE = 'id="facespace-analysis"'  # tells an earlier report from a user's own index.html
TEXT_FILE = "methods_and_results.txt"
SYMBOLS = re.compile(
    r"(?<![\w&#])(?:[Ftr](?=\(\d)|(?:[pdnM]|SD)(?= (?:=|&lt;|&gt;) )|p(?= values))"
)


def analyse(
    source: PathLike,
    *,
    out: PathLike | None = None,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Results:
    """Analyse a study folder or a trial table as Troje & Vetter (1996) did, and write a report.

    `out` is the report's folder: by default the study's `report/`, or `NAME_report/` beside a
    table. `data` is "real", "simulated" or "pilot"; by default real if there are any such
    sessions, else simulated. For tables, `columns` maps our column names to the table's, as in
    `{"rt": "latency"}`, and `rt_unit` is "s" or "ms". `rules` overrides `[analysis]` settings for
    this call, as in `{"rt_min_s": 0.2}`.
    """
    loaded = load(source, data, columns, rt_unit, rules)
    default = loaded.default_folder("report")
    folder = default if out is None else Path(out)
    results = Results.of(loaded, folder / "index.html")

    names = ["index.html", TEXT_FILE, *plots.FILES, *(f"{name}.csv" for name in results.tables)]
    ours = folder.resolve() == default.resolve() or holds(results.report, SIGNATURE)
    check_overwrite(folder, names, loaded, ours=ours)

    figures = plots.draw(results)
    text = {"Methods": methods_section(results), "Results": results_section(results)}
    plain = "\n\n".join(part for title, body in text.items() for part in (title, *body))
    files = figures | {TEXT_FILE: f"{plain}\n".encode()}
    files["index.html"] = _page(results, text, figures).encode()
    with staged(folder) as draft:
        for name, content in files.items():
            write_atomic(draft / name, content)
        for name, table in results.tables.items():
            write_frame(draft / f"{name}.csv", table if name == "anova" else marked(table, loaded))
    for name in set(plots.FILES) - set(figures):
        (folder / name).unlink(missing_ok=True)
    return results


def _typeset(text: str) -> Markup:
    """Plain text as HTML, with statistical symbols in italics."""
    html = SYMBOLS.sub(r"<i>\g<0></i>", str(escape(text)))
    html = re.sub(r" (=|&lt;|&gt;) ", r"&nbsp;\1&nbsp;", html)
    return Markup(html.replace("ηp²", "η<sub>p</sub><sup>2</sup>"))


def _page(results: Results, text: dict[str, list[str]], figures: dict[str, bytes]) -> str:
    stimuli = results.tables["rt_by_stimulus"].groupby("mode")[["rt", "image_error"]]
    return render_page(
        Path(__file__).parent / "report" / "report.html",
        **{name: table.to_dict("records") for name, table in results.tables.items()},
        results=results,
        data=results.data,
        text={title: list(map(_typeset, body)) for title, body in text.items()},
        figures=figures,
        level_names=[wording.level_name(level) for level in results.means["rt"]],
        beside=_beside_the_paper(results),
        trial_counts=trial_counts(results.data),
        rules=results.data.rules.model_dump(exclude_defaults=True),
        correlations={mode: cell.corr("spearman").iloc[0, 1] for mode, cell in stimuli},
        effects=wording.EFFECTS | {checks.KEY: "Key contrast"},
        citation=papers.CITATION_1996,
        w=wording,
    )


def _beside_the_paper(results: Results) -> list[tuple[str, str, str]]:
    """Rows of a label, the 1996 value and this study's. F tests are uncorrected in both."""
    if not results.group_sizes:
        return []
    rt = results.means["rt"].dropna().groupby(level="mode").mean().mean(axis=1)
    rows = [
        (f"Mean response time, {mode}", f"{value} ms", wording.with_unit(rt[mode], "rt"))
        for mode, value in papers.MEAN_RT_MS.items()
        if mode in rt
    ]
    for key in results.tables["key_contrast"].query("measure == 'rt'").itertuples():
        rows.append((f"Response time, {key.a} over {key.b}", "almost 2", wording.fixed(key.ratio)))
    errors = (papers.MEAN_ERROR_RATE, results.means["error_rate"].to_numpy().mean())
    paper, ours = (wording.with_unit(rate, "error_rate") for rate in errors)
    rows.append(("Mean error rate", paper, ours))

    def f_test(df1: int, df2: int, f: float) -> str:
        return _typeset(f"F({df1}, {df2}) = {f:g}")

    for row in results.anova.itertuples():
        reported = papers.F.get((row.measure, row.effect))
        label = f"{wording.MEASURES[row.measure]}, {wording.EFFECTS[row.effect]}"
        paper = f_test(*reported) if reported else "not significant"
        rows.append((label, paper, f_test(row.df1, row.df2, round(row.F, 2))))
    return rows
