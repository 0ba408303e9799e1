"""Trials to cell means, the unit of every test.

A *wide* table has a row for each subject, and a column for each cell of the within factors.
"""

from collections.abc import Sequence

import pandas as pd

from facespace.study.design import Design, Factor

ONLY_COLUMN = "all"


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
    """The responses whose proportions are measures, by the measure's name. Of two, just one."""
    if len(design.responses) != 2:
        return {f"{column}_{response}": response for response in design.responses}
    return {column: counted_of_two(design.responses, design)}


def counted_of_two(responses: Sequence[str], design: Design) -> str:
    """The response whose proportion is analysed: image `a` in a choice, and else the second."""
    return "a" if design.task == "choice" and "a" in responses else responses[1]


def response_phrase(response: str, design: Design) -> str:
    """What a proportion is of, as in `“male” responses` or `choices of image a`."""
    is_an_image = design.task == "choice" and response == "a"
    return "choices of image a" if is_an_image else f"“{response}” responses"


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
        return labels.map({level: place for place, level in enumerate(places[labels.name])})

    return table.sort_index(key=in_order).sort_index(axis="columns", key=in_order)


def cell_means(trials: pd.DataFrame, design: Design) -> dict[str, pd.DataFrame]:
    """A wide table for each measure.

    Its rows are indexed by the between-subject factors and `subject`, and its columns by the
    within-subject factors, in the order of their levels. Only cells that occur have a column.
    With no within-subject factor, the one column is `ONLY_COLUMN`.
    """
    return {
        measure: wide_table(trials, values, design.between, design.within)
        for measure, values in trial_scores(trials, design).items()
    }
