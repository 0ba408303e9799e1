"""`facespace scores`: where each face lies on the components, and how those scores are spread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, report, reporting_to
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.groups import optional_grouping
from facespace.stimuli.evaluation.projection import components_of, in_sd
from facespace.stimuli.operations.components import PARTS
from facespace.stimuli.sets.writer import Made, tool_folder, writing_set
from facespace.stimuli.space.pca import Components
from facespace.stimuli.space.stored import open_space
from facespace.stimuli.tools.limits import whole_number

MIN_FACES = 3  # two always lie at the same scores
PLOTTED = 6  # components, as in the 1995 paper's sheets
COLUMN_ORDER = (*PARTS, "pixels")


@dataclass(frozen=True)
class Scores:
    """`table` has a row for each face, and `distributions` one for each component."""

    table: pd.DataFrame
    distributions: pd.DataFrame
    made: Made

    def __str__(self) -> str:
        lines = [f"{'':12}{'variance':>9}{'skewness':>10}{'kurtosis':>10}{'p (normal)':>12}"]
        for row in self.distributions.query(f"component <= {PLOTTED}").itertuples():
            name = f"{row.representation} {row.component}"
            lines.append(
                f"{name:12}{row.variance_share:9.1%}"
                f"{row.skewness:10.2f}{row.excess_kurtosis:10.2f}{row.shapiro_p:12.2g}"
            )
        return "\n".join([*lines, str(self.made)])


def score_table(names: Sequence[str], scores_of: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Columns `face`, `shape_1`, ..., `texture_1`, ..., `pixels_1`, ..."""
    columns = {"face": names}
    for representation in COLUMN_ORDER:
        for number, values in enumerate(scores_of[representation].T, 1):
            columns[f"{representation}_{number}"] = values
    return pd.DataFrame(columns)


def scores(
    study: PathLike,
    *,
    components: int | None = None,
    labels: PathLike | None = None,
    column: str | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Scores:
    """Write every face's scores on the components, in SD, and their distributions.

    Parameters
    ----------
    study : path
        A built study.
    components : int, optional
        How many of shape, of texture and of pixels. By default, all.
    labels : path, optional
        A table with a row for each face. The histograms then show each group.
    column : str, optional
        The label. By default, the one column that has two values.
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/scores` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Scores
        The `table` of scores, and their `distributions`.

    Examples
    --------
    >>> facespace.scores("study", components=10).table["shape_1"]
    """
    space = open_space(study)
    if len(space.names) < MIN_FACES:
        raise FacespaceError(
            f"{study} has {len(space.names)} faces, and a distribution of scores needs "
            f"{MIN_FACES}. Add photographs, and build again."
        )
    all_components = len(space.names) - 1
    count = all_components if components is None else components
    count = whole_number("components", count, 1, all_components)
    grouping = optional_grouping(space, labels, column, face_column)
    folder = tool_folder(study, out, "scores")
    with reporting_to(progress), writing_set(folder, "scores", space) as writer:
        report("Finding the components")
        pcas = components_of(space)
        scores_of = {name: in_sd(pca, pca.scores, count) for name, pca in pcas.items()}
        table = score_table(space.names, scores_of)
        if grouping:
            table.insert(1, "label", grouping.labels.values(grouping.column))
            writer.made.notes += grouping.labels.notes(grouping.column)
        parts = [_distributions(name, pcas[name], scores_of[name]) for name in COLUMN_ORDER]
        distributions = pd.concat(parts, ignore_index=True)

        writer.add_table("scores.csv", table.to_dict("records"))
        writer.add_table("distributions.csv", distributions.to_dict("records"))
        plotted = {part: scores_of[part][:, :PLOTTED] for part in PARTS}
        figure = plots.histograms(plotted, grouping.groups if grouping else {})
        plots.save(writer, "distributions", figure)
    return Scores(table, distributions, writer.made)


def _distributions(representation: str, pca: Components, scores_sd: np.ndarray) -> pd.DataFrame:
    """A row for each component of `scores_sd` (faces, components)."""
    from scipy import stats  # here, as it takes a second to load

    count = scores_sd.shape[1]
    return pd.DataFrame(
        {
            "representation": representation,
            "component": np.arange(1, count + 1),
            "sd": np.sqrt(pca.variances[:count]),
            "variance_share": pca.variances[:count] / pca.variances.sum(),
            "skewness": stats.skew(scores_sd),
            "excess_kurtosis": stats.kurtosis(scores_sd),
            "shapiro_p": stats.shapiro(scores_sd, axis=0).pvalue,
        }
    )
