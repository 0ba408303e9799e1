"""`analyse`: from sessions or a trial table to one offline page, with its tables and figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from facespace.analysis.holdings import REPORT_COMMAND, report_source
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.report_page import report_files
from facespace.analysis.report.results import Results
from facespace.analysis.report.results_text import results_section
from facespace.analysis.trials.loading import load, reading_options
from facespace.errors import FacespaceError
from facespace.files.records import frame_for_spreadsheet
from facespace.files.text import PathLike
from facespace.files.writer import earlier_output, writing
from facespace.progress import ProgressCallback, report, reporting_to

TEXT_FILE = "methods_and_results.txt"
UNMARKED_TABLES = ("anova", "mixed")  # their columns are the same for every kind of data


def analyse(
    source: PathLike,
    *,
    out: PathLike | None = None,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
    between: str | Sequence[str] | None = None,
    within: str | Sequence[str] | None = None,
    measure: str | Sequence[str] | None = None,
    item: str | None = None,
    where: str | Sequence[str] | None = None,
    mixed: bool = False,
    psychometric: str | None = None,
    progress: ProgressCallback | None = None,
) -> Results:
    """Test the effects of a design, and write a report with text, tables and figures.

    Parameters
    ----------
    source : path
        A study's folder, a table with a row a trial, or a folder of such tables.
    out : path, optional
        The report's folder. By default, the study's `report/`, or `NAME_report/` beside a table.
    data : {"real", "simulated", "pilot"}, optional
        By default, real sessions if there are any, and otherwise simulated ones.
    columns : mapping, optional
        A table's own names for the usual columns, as in `{"rt": "latency"}`.
    rt_unit : {"s", "ms"}, optional
        The unit of a table's response times. By default, seconds.
    rules : mapping, optional
        `[analysis]` settings for this call only, as in `{"rt_min_s": 0.2}`.
    between, within : str or sequence of str, optional
        The columns of up to two between-subject and three within-subject factors. A study knows
        its own.
    measure : str or sequence of str, optional
        The columns to analyse, such as `["rt", "correct"]` or `"rating"`.
    item : str, optional
        The column that names the face.
    where : str or sequence of str, optional
        Use only the rows that have a value, as in `"phase=test"`.
    mixed : bool
        Also fit mixed models, with subjects and items as crossed random effects.
    psychometric : str, optional
        The numeric factor along which to fit psychometric functions.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It cancels by raising, and then no file
        changes.

    Returns
    -------
    Results
        With `anova`, the other `tables` by their files' stems, and the path of the `report`.

    Examples
    --------
    >>> results = facespace.analyse("trials.csv", between="group", within="orientation")
    >>> results.tables["pairwise"]
    """
    reading = reading_options(locals())
    with reporting_to(progress):
        loaded = load(source, **reading)
        folder = loaded.default_folder("report") if out is None else Path(out)
        made_from = report_source(loaded)
        results = Results.of(loaded, folder / "index.html", mixed=mixed)
        report("Making the report")
        files = _files(results)
        _refuse_to_replace(loaded.path, folder, list(files))
        with writing(folder, REPORT_COMMAND, source=made_from) as draft:
            for name, content in files.items():
                draft.write(name, content)
    results.file_notes.extend(draft.notes)
    return results


def _files(results: Results) -> dict[str, str | bytes]:
    """The content of each file of the report, by name."""
    text = {"Methods": methods_section(results), "Results": results_section(results)}
    plain = "\n\n".join(part for title, body in text.items() for part in (title, *body))
    files: dict[str, str | bytes] = {TEXT_FILE: f"{plain}\n", **report_files(results, text)}
    for name, table in results.tables.items():
        is_marked = results.data.mark and name not in UNMARKED_TABLES
        marked = table.assign(kind=results.kind) if is_marked else table
        files[f"{name}.csv"] = frame_for_spreadsheet(marked)
    return files


def _refuse_to_replace(source: Path, folder: Path, names: list[str]) -> None:
    """A report's own table may be analysed, but then the writer would take it for stale."""
    replaced = {*names, *earlier_output(folder, REPORT_COMMAND).files}
    if source.resolve().parent == folder.resolve() and source.name in replaced:
        raise FacespaceError(
            f"`out` must name another folder: a report in {folder} would replace {source}."
        )
