"""The report's tables as the page shows them: rounded, and in the units of the text."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from facespace.analysis.models.descriptives import Summary, summarise
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.measures import ERROR_RATE, RT, Measure
from facespace.analysis.models.robustness import Robustness
from facespace.analysis.models.scores import OVERALL
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report import notation
from facespace.analysis.report.bayes_text import bayes_number
from facespace.analysis.report.notation import DASH, amount, degrees, fixed, fraction, with_unit
from facespace.analysis.report.results import Results
from facespace.analysis.trials.exclusions import trial_counts

MAX_COLUMNS_OF_LEVELS = 6  # more would not fit on A4
MAX_ROWS, MAX_PAIRS = 200, 40  # the CSV file has the rest


@dataclass(frozen=True)
class Marked:
    """A cell that stands out. `style` is `significant`, or `flag` for one that needs a look."""

    text: str
    style: str


Row = Sequence[str | Marked]


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are words, and the others are numbers."""

    heads: Sequence[str]
    rows: Sequence[Row]
    labels: int = 1
    max_rows: int = MAX_ROWS

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def shown_rows(self) -> Sequence[Row]:
        return self.rows[: self.max_rows]


def p_cell(p: float) -> Marked:
    return Marked(notation.p_value(p), "significant" if p < ALPHA else "")


def _flagged(text: object, is_flagged: object) -> Marked:
    return Marked(str(text), "flag" if is_flagged else "")


def interval(low: str, high: str) -> str:
    return DASH if low == DASH else f"[{low}, {high}]"


def t_test_cells(row: pd.Series, measure: Measure) -> list[str]:
    limits = interval(amount(row["ci_low"], measure), amount(row["ci_high"], measure))
    return [limits, fixed(row["t"]), degrees(row["df"])]


def d_cell(row: pd.Series) -> str:
    if pd.isna(row["d"]):
        return DASH
    return f"{fixed(row['d'])} {interval(fixed(row['d_low']), fixed(row['d_high']))}"


def rows_of(results: Results, table: str, finding: Finding) -> pd.DataFrame:
    rows = results.tables.get(table, pd.DataFrame(columns=["measure"]))
    return rows[rows["measure"] == finding.measure.name]


def means(finding: Finding) -> Table:
    """Each cell's mean (SD). The last within factor gives the columns, if they fit."""
    scores, measure = finding.scores, finding.measure
    across = [f for f in scores.within[-1:] if len(f.levels) <= MAX_COLUMNS_OF_LEVELS]
    down = [factor for factor in scores.factors if factor not in across]
    columns = [factor.level_label(level) for factor in across for level in factor.levels]
    cells: dict[tuple[str, ...], dict[str, Summary]] = {}
    for group, values in scores.groups.items():
        for cell, summary in zip(scores.cells, summarise(values), strict=True):
            levels = zip(scores.factors, group + cell, strict=True)
            labels = [factor.level_label(level) for factor, level in levels]
            column = labels.pop() if across else "Mean (SD)"
            if summary.n:
                cells.setdefault(tuple(labels), {})[column] = summary
    columns = columns or ["Mean (SD)"]
    rows = []
    for row_labels, summaries in cells.items():
        sizes = notation.span([summary.n for summary in summaries.values()])
        texts = {
            column: f"{amount(summary.mean, measure)} ({amount(summary.sd, measure)})"
            for column, summary in summaries.items()
        }
        rows.append([*row_labels, sizes, *(texts.get(column, DASH) for column in columns)])
    if across and not across[0].level_titles:
        columns = [scores.level_name(across[0], level) for level in across[0].levels]
    return Table([*(factor.label for factor in down), "n", *columns], rows, len(down))


def anova(finding: Finding) -> Table:
    rows: list[Row] = [
        [
            test.effect.label,
            f"{test.df1}, {test.df2}",
            fixed(test.F),
            p_cell(test.p),
            fraction(test.eps_gg),
            p_cell(test.p_gg),
            fraction(test.partial_eta2),
            fraction(test.generalized_eta2),
        ]
        for test in finding.tests
    ]
    return Table(["Effect", "df", "F", "p", "ε (GG)", "p (GG)", "ηp²", "ηG²"], rows)


def against_chance(results: Results, finding: Finding) -> Table:
    rows: list[Row] = [
        [
            "overall" if row["at"] == OVERALL else row["at"],
            with_unit(row["mean"], finding.measure),
            *t_test_cells(row, finding.measure),
            p_cell(row["p_holm"]),
            d_cell(row),
            bayes_number(row["bf10"]),
        ]
        for _, row in rows_of(results, "against_chance", finding).iterrows()
    ]
    return Table(["", "Mean", "95% CI", "t", "df", "p (Holm)", "d [95% CI]", "BF₁₀"], rows)


def pairwise(results: Results, finding: Finding, *, overall: bool) -> Table:
    """The comparisons over all of the other factors' levels, or else those at one of them."""
    bayes_factors = rows_of(results, "bayes_factors", finding)["bf10"]
    table = rows_of(results, "pairwise", finding).assign(bf10=bayes_factors)
    has_groups = len(finding.scores.groups) > 1
    rows: list[Row] = []
    for _, row in table[(table["at"] == OVERALL) == overall].iterrows():
        factor = finding.scores.factor(row["factor"])
        named = f"{factor.label} " if factor.is_numeric and not factor.level_titles else ""
        place = "" if overall else f", {row['at']}"
        welch = [p_cell(row["p_welch_holm"])] if has_groups else []
        rows.append(
            [
                f"{named}{row['a']} minus {row['b']}{place}",
                with_unit(row["difference"], finding.measure),
                *t_test_cells(row, finding.measure),
                p_cell(row["p_holm"]),
                *welch,
                d_cell(row),
                bayes_number(row["bf10"]),
            ]
        )
    tests = ["p (Holm)", "Welch p (Holm)"] if has_groups else ["p (Holm)"]
    heads = ["Comparison", "Difference", "95% CI", "t", "df", *tests, "d [95% CI]", "BF₁₀"]
    return Table(heads, rows, max_rows=MAX_PAIRS)


def simple_effects(results: Results, finding: Finding) -> Table:
    rows: list[Row] = []
    table = rows_of(results, "simple_effects", finding)
    for simple, (_, row) in zip(finding.simple_effects, table.iterrows(), strict=True):
        rows.append(
            [
                f"{simple.effect.label} {finding.scores.place(simple.by, simple.level)}",
                f"{degrees(row['df1'])}, {degrees(row['df2'])}" if simple.test else DASH,
                fixed(row["F"]),
                p_cell(row["p_holm"]),
                fraction(row["partial_eta2"]),
                interval(fraction(row["eta2_low"]), fraction(row["eta2_high"])),
            ]
        )
    return Table(["Effect", "df", "F", "p (Holm)", "ηp²", "95% CI"], rows)


def robustness(check: Robustness) -> Table:
    """A row for each test, with its p in each analysis."""
    analyses = [check.main, *check.others]
    rows: list[Row] = []
    for key, main in check.main.verdicts.items() if check.others else []:
        row: list[str | Marked] = [main.phrase.removeprefix("the ")]
        for analysis in analyses:
            found = analysis.verdicts.get(key)
            if found is None:
                row.append(DASH)
            elif check.holds(key, found):
                row.append(p_cell(found.p))
            else:
                row.append(Marked(f"{notation.p_value(found.p)} (differs)", "flag"))
        rows.append(row)
    return Table(["p of the", *(f"{each.name} (n = {each.n})" for each in analyses)], rows)


def assumptions(results: Results) -> Table:
    rows: list[Row] = [
        [
            *(results.finding(row.measure).measure.title, row.assumption, row.test, row.at),
            fixed(row.statistic),
            _flagged(notation.p_value(row.p), row.violated),
        ]
        for row in results.tables["assumptions"].itertuples()
    ]
    return Table(["Measure", "Assumption", "Test", "Cell", "Statistic", "p"], rows, labels=4)


def speed_accuracy(results: Results) -> Table:
    rows: list[Row] = [
        [
            *(row.across, notation.correlation(row.r), str(row.df), p_cell(row.p)),
            _flagged("yes" if row.trade_off else "none found", row.trade_off),
        ]
        for row in results.tables["speed_accuracy"].itertuples()
    ]
    return Table(["Response time with error rate, across", "r", "df", "p", "Trade-off"], rows)


def subjects(results: Results) -> Table:
    """The columns that these data have, of those in subjects.csv."""
    table = results.tables["subjects"]
    columns: dict[str, list[str | Marked]] = {"Subject": list(table["subject"])}
    if results.data.design.between:
        columns["Group"] = list(table["subject"].map(results.group_of))
    if table["order"].any():
        columns["Block order"] = list(table["order"].str.replace(" ", "\N{NO-BREAK SPACE}"))
    labels = len(columns)
    columns["Trials"] = [str(n) for n in table["trials"]]
    if "error_rate" in table:
        columns["Errors (%)"] = [
            _flagged(amount(rate, ERROR_RATE) + (" (chance)" if at_chance else ""), at_chance)
            for rate, at_chance in zip(table["error_rate"], table["at_chance"], strict=True)
        ]
    times = {"mean_rt": "Mean RT (ms)", "median_rt": "Median", "slowest_rt": "Slowest"}
    counts = {"under_200_ms": "Under 200 ms", "timeouts": "Timeouts", "repeated": "Shown again"}
    for name in table.columns.intersection(list(times)):
        columns[times[name]] = [amount(rt, RT) for rt in table[name]]
    for name in table.columns.intersection(list(counts)):
        columns[counts[name]] = [_flagged(n, n) for n in table[name]]
    return Table(list(columns), list(zip(*columns.values(), strict=True)), labels)


def counterbalancing(results: Results) -> Table:
    table = results.tables["counterbalancing"]
    groups = list(results.group_sizes)
    rows: list[Row] = [
        [order, *(_flagged(n, n < table["subjects"].max()) for n in counts)]
        for order, counts in table.groupby("order", sort=False)["subjects"]
    ]
    return Table(["Block order", *(group or "Subjects" for group in groups)], rows)


def exclusions(results: Results) -> list[Table]:
    """Subjects and sessions, and then single trials and rows."""
    whole = [
        [f"{row.unit} {row.subject}", row.reason, row.detail, f"{row.trials:,}"]
        for row in results.data.excluded("subject", "session")
    ]
    singles = [[reason, f"{n:,}"] for reason, n in trial_counts(results.data).items()]
    singles += [[row.reason, f"{row.trials:,}"] for row in results.data.excluded("rows")]
    return [
        Table(["Left out", "Reason", "Detail", "Trials"], whole, labels=3),
        Table(["Single trials or rows left out", "Number"], singles),
    ]
