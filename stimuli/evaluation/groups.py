"""Results split by a label: the 1995 paper found women's faces easier to reconstruct."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace.files.text import PathLike
from facespace.stimuli.sets.labels import Labels
from facespace.stimuli.sets.selection import optional_labels, required
from facespace.stimuli.space.stored import Space


@dataclass(frozen=True)
class Grouping:
    """One `column` of the `labels`, and the indices of the faces with each of its values."""

    labels: Labels
    column: str
    groups: dict[str, np.ndarray]
    people: np.ndarray  # each face's person


def optional_grouping(
    space: Space, path: PathLike | None, column: str | None, face_column: str | None
) -> Grouping | None:
    """The groups that a user asked for, by giving labels."""
    if path is None and column is None:
        return None
    labels = required(optional_labels(space, path, face_column), "`column`")
    column = labels.two_valued(column)
    return Grouping(labels, column, labels.groups(column), np.array(space.people))


def compare_groups(
    grouping: Grouping, testing: Mapping[str, np.ndarray], levels: Sequence[int]
) -> pd.DataFrame:
    """Each group's mean of `testing` (faces, k), its interval, and Welch's p against the rest.

    A person counts once in a group, with the mean of their faces.
    """

    def by_person(errors: np.ndarray, faces: np.ndarray) -> np.ndarray:
        return pd.Series(errors[faces]).groupby(grouping.people[faces]).mean().to_numpy()

    labelled = np.concatenate(list(grouping.groups.values()))
    rows = []
    for value, group in grouping.groups.items():
        rest = np.setdiff1d(labelled, group)
        for representation, errors in testing.items():
            for k in levels:
                row = {"label": grouping.column, "value": value, "n": len(group)}
                row |= {"representation": representation, "components": k}
                at_k = errors[:, k]
                rows.append(row | _compare(by_person(at_k, group), by_person(at_k, rest)))
    return pd.DataFrame(rows)


def _compare(group: np.ndarray, rest: np.ndarray) -> dict[str, float]:
    from scipy import stats  # here, as it takes a second to load

    low = high = p = np.nan
    if len(group) > 1:
        low, high = stats.ttest_1samp(group, 0).confidence_interval(0.95)
    if len(group) > 1 and len(rest) > 1:
        p = stats.ttest_ind(group, rest, equal_var=False).pvalue
    return {"error": group.mean(), "ci_low": low, "ci_high": high, "p": p}


def group_lines(table: pd.DataFrame) -> list[str]:
    """The combined error at the top level, for the terminal."""
    level = table["components"].max()
    rows = table[(table["representation"] == "combined") & (table["components"] == level)]
    lines = [f"Combined error at {level} components by {table['label'][0]}, with 95% intervals"]
    for row in rows.itertuples():
        line = f"  {row.value:20}{row.n:5} faces{row.error:8.1%}"
        if not np.isnan(row.p):
            line += f"  [{row.ci_low:.1%}, {row.ci_high:.1%}]  p = {row.p:.2g} against the rest"
        lines.append(line)
    return lines
