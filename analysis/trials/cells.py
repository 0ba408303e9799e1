"""Trials to cell means, the unit of every test.

A *wide* table has a row for each (mode, subject) and a column for each component level.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from facespace.analysis.report.notation import ALPHA, MEASURES
from facespace.study.design import Design, Factor
from facespace.study.paper import MODES

ONLY_COLUMN = "all"


def mode_order(modes: "pd.Series | pd.Index") -> list[str]:
    """The paper's modes in its order, then any others."""
    found = set(modes.unique())
    return [mode for mode in MODES if mode in found] + sorted(found - set(MODES))


def scores(trials: pd.DataFrame, measure: str) -> pd.Series:
    """Each trial's value of a measure. A timeout is an error, and has no RT."""
    return trials["rt"] if measure == "rt" else 1.0 - trials["correct"].astype(float)


def wide(
    trials: pd.DataFrame, values: pd.Series, summary: str = "mean", unit: str = "subject"
) -> pd.DataFrame:
    """The summary of `values` in each cell; NaN where a cell has none."""
    keys = [trials["mode"], trials[unit], trials["components"].astype(int)]
    table = values.groupby(keys).agg(summary).unstack()
    return table.loc[mode_order(trials["mode"])] if len(table) else table


def trial_scores(trials: pd.DataFrame, design: Design) -> dict[str, pd.Series]:
    """Each trial's value of each measure, under the measure's name in the report.

    `correct` becomes `error_rate`. A named response becomes 1 or 0, so that its mean is a
    proportion. A trial with no value, as a timeout has no RT, is NaN.
    """
    found = {}
    for column in design.measures:
        values = trials[column]
        if column == "correct":
            found["error_rate"] = 1.0 - values.astype(float)
        elif pd.api.types.is_numeric_dtype(values):
            found[column] = values.astype(float)
        else:
            answered = values.isin(design.responses)
            for name, response in counted_responses(column, design).items():
                found[name] = (values == response).astype(float).where(answered)
    return found


def counted_responses(column: str, design: Design) -> dict[str, str]:
    """The responses whose proportions are measures, by the measure's name.

    Of two responses one is enough: `a` in a choice, and otherwise the second.
    """
    if len(design.responses) != 2:
        return {f"{column}_{response}": response for response in design.responses}
    first, second = design.responses
    is_choice = design.task == "choice" or (first, second) == ("a", "b")
    return {column: first if is_choice else second}


def wide_table(
    rows: pd.DataFrame,
    values: pd.Series,
    between: Sequence[Factor],
    within: Sequence[Factor],
    *,
    unit: str = "subject",
    summary: str = "mean",
) -> pd.DataFrame:
    """The `summary` of the `values` of `rows` in each cell; NaN where a unit has none."""
    row_names = [*(factor.name for factor in between), unit]
    column_names = [factor.name for factor in within]
    keys = [rows[name] for name in row_names + column_names]
    summaries = values.groupby(keys, observed=True).agg(summary)
    table = summaries.unstack(column_names) if within else summaries.to_frame(ONLY_COLUMN)
    places = {factor.name: factor.levels for factor in (*between, *within)}

    def in_order(labels: pd.Index) -> pd.Index:
        if labels.name not in places:
            return labels
        return pd.Index([places[str(labels.name)].index(level) for level in labels])

    return table.sort_index(key=in_order).sort_index(axis="columns", key=in_order)


def cell_means(trials: pd.DataFrame, design: Design | None = None) -> dict[str, pd.DataFrame]:
    """A wide table for each measure.

    Its rows are indexed by the between-subject factors and `subject`, and its columns by the
    within-subject factors, in the order of their levels. Only cells that occur have a column.
    With no within-subject factor, the one column is `ONLY_COLUMN`.
    """
    if design is None:
        return {measure: wide(trials, scores(trials, measure)) for measure in MEASURES}
    return {
        measure: wide_table(trials, values, design.between, design.within)
        for measure, values in trial_scores(trials, design).items()
    }


def by_mode(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each group, in order."""
    return dict(iter(table.groupby(level="mode", sort=False)))


def half_width(table: pd.DataFrame) -> pd.Series:
    """Half the 95% confidence interval of each column's mean."""
    n = table.count().astype(float)
    return table.std() / np.sqrt(n) * stdtrit(n - 1, 1 - ALPHA / 2)


def descriptives(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each cell's mean over subjects, with its between- and within-subject intervals."""
    rows = []
    for measure, table in means.items():
        for mode, group in by_mode(table).items():
            k = group.shape[1]
            # Cousineau (2005), with Morey's (2008) correction
            centred = group.dropna().pipe(lambda g: g.sub(g.mean(axis=1), axis=0))
            within = half_width(centred) * (np.sqrt(k / (k - 1)) if k > 1 else np.nan)
            mean, half = group.mean(), half_width(group)
            summary = {"n": group.count(), "mean": mean, "sd": group.std()}
            summary |= {"ci_low": mean - half, "ci_high": mean + half, "within_ci_half": within}
            rows += [
                {"measure": measure, "mode": mode, "components": level, **values}
                for level, values in pd.DataFrame(summary).to_dict("index").items()
            ]
    columns = "measure mode components n mean sd ci_low ci_high within_ci_half"
    return pd.DataFrame(rows, columns=columns.split())


def long_cell_means(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each subject and level."""
    if means["rt"].empty:
        return pd.DataFrame(columns=["mode", "subject", "components", *means])
    return pd.DataFrame({m: t.stack(future_stack=True) for m, t in means.items()}).reset_index()
