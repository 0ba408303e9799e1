"""`facespace classify`: section 4 and Figure 7 of the 1996 paper, for any two-valued label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace import papers
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.classifier import (
    REPRESENTATIONS,
    aligned_and_shifted,
    components_for,
    cross_validate,
    halves,
)
from facespace.stimuli.evaluation.projection import Grams
from facespace.stimuli.sets.label_files import read_labels
from facespace.stimuli.sets.selection import Texts, as_list
from facespace.stimuli.sets.writer import Made, SetWriter, writing_set
from facespace.stimuli.space.stored import open_space
from facespace.stimuli.tools.limits import whole_number
from facespace.study.folder import Study
from facespace.wording import some

MIN_GROUP = 4  # two to train on, and two to test
USUAL_SPLITS, FEWEST_SPLITS, MAX_SPLITS = 100, 20, 2000
USUAL_TESTS = 20_000  # splits x faces: a large set's splits differ little, and each takes longer


@dataclass(frozen=True)
class Classification:
    """`table` is `classification.csv`. `faces` says how often each face was misclassified."""

    column: str
    counts: dict[str, int]
    components: int
    splits: int
    table: pd.DataFrame
    faces: pd.DataFrame
    made: Made

    def error(self, condition: str, representation: str) -> float:
        """One error rate, as in `error("aligned", "BTH")`."""
        table = self.table.set_index(["condition", "representation"])
        return float(table.loc[(condition, representation), "error_rate"])

    def __str__(self) -> str:
        groups = " and ".join(f"{count} {value}" for value, count in self.counts.items())
        lines = [
            f"Classifying {self.column}: {groups}; {self.components} components; "
            f"{self.splits} splits into halves, each swapped.",
            f"{'':14}{'error':>7}{'95% interval':>18}{'95% of splits':>18}  1996 paper (sex)",
        ]
        for row in self.table.itertuples():
            interval = f"{row.ci_low:.1%} to {row.ci_high:.1%}"
            of_splits = f"{row.splits_low:.1%} to {row.splits_high:.1%}"
            line = f"{row.condition:9}{row.representation:5}{row.error_rate:7.1%}"
            line += f"{interval:>18}{of_splits:>18}"
            stated = papers.SEX_CLASSIFICATION_ERROR.get((row.condition, row.representation))
            if stated is not None:
                line += f"{stated:12.1%}"
            lines.append(line)
        smaller_share = min(self.counts.values()) / sum(self.counts.values())
        lines.append(f"Always naming the larger group would err on {smaller_share:.1%}.")
        return "\n".join([*lines, str(self.made)])


def summary(wrong: np.ndarray, signs: np.ndarray, people: int) -> dict[str, float]:
    """The error rate of mistakes (splits, faces), with its interval and its spread over splits."""
    from statsmodels.stats.proportion import proportion_confint  # here, as it is slow to load

    rate = wrong.mean()
    # Each person counts once, as further splits and photographs bring no one new.
    ci_low, ci_high = proportion_confint(rate * people, people, method="wilson")
    splits_low, splits_high = np.percentile(wrong.mean(axis=1), [2.5, 97.5])
    rates_of_groups = [wrong[:, signs == sign].mean() for sign in (-1, 1)]
    return {
        "error_rate": rate,
        "ci_low": ci_low,
        "ci_high": ci_high,
        "splits_low": splits_low,
        "splits_high": splits_high,
        "balanced_error_rate": np.mean(rates_of_groups),
    }


def _signs(labels: pd.Series) -> np.ndarray:
    return np.where(labels == labels.iloc[0], 1, -1)


def classify_conditions(
    writer: SetWriter,
    conditions: Mapping[str, Sequence[Grams]],
    labels: pd.Series,
    people: np.ndarray,
    components: int,
    splits: int,
    seed: int,
) -> Classification:
    """Classify faces, whose `labels` are indexed by their names, and write the results.

    `people` numbers each face's person from 0.
    """
    column = str(labels.name)
    signs = _signs(labels)
    people_count = len(set(people))
    method = {"label": column, "faces": len(signs), "components": components}
    method |= {"splits": splits, "seed": seed, "people": people_count}
    rows = []
    faces = pd.DataFrame({"face": labels.index, "label": labels.to_numpy()})
    for condition, draws in conditions.items():
        all_wrong = cross_validate(draws, signs, people, components, splits, seed)
        for index, representation in enumerate(REPRESENTATIONS):
            wrong = all_wrong[:, index]
            row = {"condition": condition, "representation": representation}
            rows.append({**row, **summary(wrong, signs, people_count), **method})
            faces[f"{condition}_{representation}"] = wrong.mean(axis=0)

    table = pd.DataFrame(rows)
    writer.add_table("classification.csv", rows)
    writer.add_table("classification_of_faces.csv", faces.to_dict("records"))
    plots.save(writer, "classification", plots.error_bars(table))
    counts = labels.value_counts().sort_index().to_dict()
    return Classification(column, counts, components, splits, table, faces, writer.made)


def classify(
    study: PathLike,
    labels: PathLike,
    *,
    column: str | None = None,
    where: Texts = (),
    face_column: str | None = None,
    components: int | None = None,
    splits: int | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Classification:
    """Tell two groups of faces apart by PIX, TEX, SHP and BTH, aligned and shifted.

    Parameters
    ----------
    study : path
        A built study.
    labels : path
        A CSV, TSV or .xlsx table with a row for each face.
    column : str, optional
        The label. By default, the one column that has two values.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    components : int, optional
        An even number of inputs. By default 50, or a quarter of the faces if that is less.
    splits : int, optional
        How often the people are split into halves. By default 100, or fewer in a large study.
    out : path, optional
        The folder to write to. By default, `report` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Classification
        The `table` of error rates, and how often each of the `faces` was misclassified.

    Examples
    --------
    >>> facespace.classify("study", "labels.csv", column="sex").error("aligned", "BTH")
    """
    space = open_space(study)
    opened = Study(study)
    table = read_labels(labels, space.names, face_column)
    among = table.where(as_list(where))
    column = table.two_valued(column, among)
    groups = table.groups(column, among)
    _check_groups(labels, column, groups, np.array(space.people))
    faces = np.sort(np.concatenate(list(groups.values())))
    values = pd.Series(table.values(column), index=space.names, name=column).iloc[faces]
    people, _ = pd.factorize(np.array(space.people)[faces])

    any_split = halves(_signs(values), people, np.random.default_rng(0))  # all have these sizes
    most = min(len(half) for half in any_split) - 1
    if components is None:
        components = min(components_for(len(faces)), most - most % 2)
    components = whole_number("components", components, 2, most)
    if components % 2:
        raise FacespaceError("`components` must be even, as BTH takes half from each part.")
    if splits is None:
        splits = int(np.clip(USUAL_TESTS // len(faces), FEWEST_SPLITS, USUAL_SPLITS))
    splits = whole_number("splits", splits, 1, MAX_SPLITS)

    seed = opened.settings.seed
    folder = opened.report if out is None else out
    with reporting_to(progress), writing_set(folder, "classify", space) as writer:
        writer.made.notes += [
            *table.notes(column),
            "Photographs cannot be turned, so there is no rotated condition. "
            "For that, on synthetic heads: facespace misalignment DIR",
        ]
        conditions = aligned_and_shifted(space, faces, splits, seed)
        return classify_conditions(writer, conditions, values, people, components, splits, seed)


def _check_groups(
    path: PathLike, column: str, groups: Mapping[str, np.ndarray], people: np.ndarray
) -> None:
    counts = {value: len(set(people[group])) for value, group in groups.items()}
    if len(groups) != 2 or min(counts.values()) < MIN_GROUP:
        sizes = some(f"{value} ({count})" for value, count in counts.items())
        raise FacespaceError(
            f"{path}: {column} must have two values, with at least {MIN_GROUP} people each, and "
            f"has {sizes}. Correct the file, or keep two with `where='{column}=ONE,OTHER'`."
        )
