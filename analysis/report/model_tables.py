"""The page's tables of mixed models, psychometric functions, hit rates and ratings."""

from dataclasses import dataclass

from facespace.analysis.models.detection import Detection
from facespace.analysis.models.measures import digits_for
from facespace.analysis.models.mixed import MixedModel
from facespace.analysis.models.psychometric import Psychometric
from facespace.analysis.models.ratings import Ratings
from facespace.analysis.report.mixed_text import MEASURE_WORDS
from facespace.analysis.report.notation import DASH, correlation, degrees, fixed
from facespace.analysis.report.page_tables import Marked, Row, Table, interval, p_cell
from facespace.analysis.report.results import Results


@dataclass(frozen=True)
class Section:
    """A table that is `folded` has a row for each subject or face."""

    title: str
    table: Table
    note: str
    file: str
    folded: bool = True


def sections(results: Results) -> list[Section]:
    fits, signals = results.measured.psychometric, results.measured.detection
    found = [_mixed(model) for model in results.mixed.models] if results.mixed else []
    if signals and not signals.problem:
        found.append(_detection(signals))
    if results.ratings:
        found += [_agreement(results.ratings), _faces(results.ratings)]
    if fits and not fits.problem:
        found.append(_psychometric(fits))
    return [section for section in found if section.table]


def _mixed(model: MixedModel) -> Section:
    rows: list[Row] = []
    for test in model.tests.itertuples():
        df = str(test.df1) if model.is_binomial else f"{test.df1}, {degrees(test.df2)}"
        rows.append([test.label or test.effect, df, fixed(test.statistic), p_cell(test.p)])
    table = Table(["Effect", "df", "Wald χ²" if model.is_binomial else "F", "p"], rows)
    sds = "; ".join(f"{term} {sd:.3g}" for term, sd in model.sds.items())
    title = f"Mixed model of {MEASURE_WORDS.get(model.measure, model.measure)}"
    return Section(title, table, f"SDs of the random terms: {sds}.", "mixed.csv", folded=False)


def _detection(signals: Detection) -> Section:
    rows: list[Row] = [
        [
            row["subject"],
            *(factor.level_label(row[factor.name]) for factor in signals.factors),
            f"{row['hits']} of {row['signal_trials']}",
            f"{row['false_alarms']} of {row['noise_trials']}",
            fixed(row["d_prime"]),
            fixed(row["criterion"]),
        ]
        for row in signals.table.to_dict("records")
    ]
    labels = ["Subject", *(factor.label for factor in signals.factors)]
    table = Table([*labels, "Hits", "False alarms", "d′", "c"], rows, len(labels))
    note = f"A hit is a right “{signals.signal}” response."
    return Section("Hits and false alarms", table, note, "detection.csv")


def _agreement(ratings: Ratings) -> Section:
    rows: list[Row] = []
    for row in ratings.agreement.to_dict("records"):
        estimates = []
        for name in ("icc_single", "icc_mean", "alpha"):
            value, low, high = (correlation(row[name + end]) for end in ("", "_low", "_high"))
            estimates.append(value if value == DASH else f"{value} {interval(low, high)}")
        rows.append([row["condition"] or "all", str(row["faces"]), str(row["raters"]), *estimates])
    heads = ["Condition", "Faces", "Raters", "ICC of one rater", "ICC of the mean", "Cronbach's α"]
    note = "Brackets hold 95% confidence intervals."
    return Section("The raters' agreement", Table(heads, rows), note, "agreement.csv", folded=False)


def _faces(ratings: Ratings) -> Section:
    highest_first = ratings.faces.sort_values("mean", ascending=False)
    rows = [[str(r.face), fixed(r.mean), fixed(r.sd), str(r.n)] for r in highest_first.itertuples()]
    note = (
        "The file has these for each condition too, and facespace transform reads it as --labels."
    )
    return Section(
        "Each face's rating", Table(["Face", "Mean", "SD", "Raters"], rows), note, "ratings.csv"
    )


def _psychometric(fits: Psychometric) -> Section:
    digits = digits_for(fits.table["threshold"].astype(float))
    rows: list[Row] = [
        [
            row["subject"],
            *(factor.level_label(row[factor.name]) for factor in fits.others),
            fixed(row["threshold"], digits),
            interval(fixed(row["threshold_low"], digits), fixed(row["threshold_high"], digits)),
            fixed(row["width"], digits),
            str(row["trials"]),
            Marked(row["flag"], "flag" if row["flag"] else ""),
        ]
        for row in fits.table.to_dict("records")
    ]
    labels = ["Subject", *(factor.label for factor in fits.others)]
    heads = [*labels, "Threshold", "95% interval", "Width", "Trials", "Left out"]
    note = f"In units of {fits.factor.label}. The file adds the asymptotes and lapse rates."
    return Section(
        "Psychometric functions", Table(heads, rows, len(labels)), note, "psychometric.csv"
    )
