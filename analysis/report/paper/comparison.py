"""The key contrast in words, and the paper's values beside this study's."""

from facespace import papers
from facespace.analysis.models.measures import ERROR_RATE, RT
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.notation import (
    amount,
    difference_with_unit,
    fixed,
    p_clause,
    t_clause,
    with_unit,
)
from facespace.analysis.report.page_tables import Row, Table, d_cell, p_cell, t_test_cells
from facespace.analysis.report.results import Results

TITLE = "Faces against their reconstructions"


def key_contrast_sentences(results: Results, *, brief: bool = False) -> list[str]:
    """A sentence for each measure. A `brief` one has only the means and p."""
    sentences: list[str] = []
    for row in results.tables["key_contrast"].itertuples():
        measure = results.finding(row.measure).measure
        a, b = (name.replace(" ", " at ") for name in (row.a, row.b))
        mean_a, mean_b = with_unit(row.mean_a, measure), with_unit(row.mean_b, measure)
        if row.p < ALPHA:
            higher, lower = ("longer", "shorter") if measure is RT else ("higher", "lower")
            relation = f"was {higher if row.difference > 0 else lower} for {a} than for {b}"
        else:
            relation = f"did not differ significantly between {a} and {b}"
        opening = "The" if sentences else "In the key contrast, the"
        details = [f"{opening} {measure.label} {relation} ({mean_a} against {mean_b})"]
        if brief:
            details.append(p_clause(row.p))
        else:
            details += [
                f"Welch's {t_clause(row.t, row.df, row.p)}",
                f"difference = {difference_with_unit(row.difference, measure)}",
                f"95% CI [{amount(row.ci_low, measure)}, {amount(row.ci_high, measure)}]",
                f"d = {fixed(row.d)}",
            ]
        if measure is RT and not brief:
            details.append(f"ratio of the means = {fixed(row.ratio)}")
        sentences.append(f"{', '.join(details)}.")
    return sentences


def beside_the_paper(results: Results) -> Table:
    """Rows of a label, the 1996 value and this study's. F tests are uncorrected in both."""
    rt, errors = (results.finding(measure.name) for measure in (RT, ERROR_RATE))
    rows = []
    for (mode,), values in rt.scores.complete.groups.items():
        then = f"{papers.MEAN_RT_MS[str(mode)]} ms"
        rows.append([f"Mean response time, {mode}", then, with_unit(values.mean(), RT)])
    for key in results.tables["key_contrast"].query("measure == 'rt'").itertuples():
        rows.append([f"Response time, {key.a} over {key.b}", "almost 2", fixed(key.ratio)])
    rates = papers.MEAN_ERROR_RATE, errors.scores.table.mean(axis=None)
    rows.append(["Mean error rate", *(with_unit(rate, ERROR_RATE) for rate in rates)])
    for finding in (rt, errors):
        for test in finding.tests:
            reported = papers.F.get((finding.measure.name, test.effect.name))
            then = "F({}, {}) = {:g}".format(*reported) if reported else "not significant"
            now = f"F({test.df1}, {test.df2}) = {fixed(test.F)}"
            rows.append([f"{finding.measure.title}, {test.effect.label}", then, now])
    this_study = f"This study ({results.kind})" if results.data.mark else "This study"
    return Table(["", "1996", this_study], rows)


def key_contrast_on_page(results: Results) -> Table:
    """The two cells' means and their test, for each measure."""
    table = results.tables["key_contrast"]
    rows: list[Row] = []
    for _, row in table.iterrows():
        measure = results.finding(row["measure"]).measure
        values = [with_unit(row[name], measure) for name in ("mean_a", "mean_b", "difference")]
        test = t_test_cells(row, measure)
        rows.append([measure.title, *values, *test, p_cell(row["p"]), d_cell(row)])
    cells = [table["a"].iloc[0], table["b"].iloc[0]] if rows else []
    return Table(["Measure", *cells, "Difference", "95% CI", "t", "df", "p", "d [95% CI]"], rows)
