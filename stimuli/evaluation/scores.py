"""`facespace scores`: where each face lies on the components, and how those scores are spread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace.files.text import PathLike
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.projection import components_of
from facespace.stimuli.sets.drawing import output_for
from facespace.stimuli.sets.output import Made, within
from facespace.stimuli.sets.selection import labels_of, needed
from facespace.stimuli.space.pca import Components
from facespace.stimuli.space.stored import open_space

PLOTTED = 6  # as in the 1995 paper's sheets


@dataclass(frozen=True)
class Scores:
    """`table` has a row for each face, and `distributions` one for each component."""

    table: pd.DataFrame
    distributions: pd.DataFrame
    made: Made

    def __str__(self) -> str:
        lines = [f"{'':12}{'variance':>9}{'skewness':>10}{'kurtosis':>10}{'p (normal)':>12}"]
        for row in self.distributions.query(f"component <= {PLOTTED}").itertuples():
            lines.append(
                f"{f'{row.representation} {row.component}':12}{row.variance_share:9.1%}"
                f"{row.skewness:10.2f}{row.excess_kurtosis:10.2f}{row.shapiro_p:12.2g}"
            )
        return "\n".join([*lines, str(self.made)])


def standard(pca: Components, scores: np.ndarray, count: int) -> np.ndarray:
    """The first `count` scores, in units of the study's SD along each component."""
    return (scores / np.sqrt(pca.variances))[:, :count]


def score_table(names: Sequence[str], parts: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Columns `face`, `shape_1`, ..., `texture_1`, ..., `pixels_1`, ..."""
    columns = {
        f"{part}_{k}": values
        for part in ("shape", "texture", "pixels")
        for k, values in enumerate(parts[part].T, 1)
    }
    return pd.DataFrame({"face": names} | columns)


def scores(
    study: PathLike,
    *,
    components: int | None = None,
    labels: PathLike | None = None,
    column: str | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Scores:
    """Write every face's scores in SD, and their distributions, by group if there are `labels`."""
    from scipy import stats

    space = open_space(study)
    count = len(space.names) - 1 if components is None else components
    within("--components", count, 1, len(space.names) - 1)
    given, groups = labels_of(space, labels, face_column), {}
    with output_for(study, space, out, "scores") as output:
        spaces = components_of(space)
        parts = {part: standard(pca, pca.scores, count) for part, pca in spaces.items()}
        table = score_table(space.names, parts)
        if given or column:
            given = needed(given, "--column")
            column = given.two_valued(column)
            groups = given.groups(column)
            table.insert(1, "label", given.values(column))
            output.made.notes += given.notes(column)
        distributions = pd.concat(
            pd.DataFrame(
                {
                    "representation": part,
                    "component": np.arange(parts[part].shape[1]) + 1,
                    "sd": np.sqrt(pca.variances[:count]),
                    "variance_share": pca.variances[:count] / pca.variances.sum(),
                    "skewness": stats.skew(parts[part]),
                    "excess_kurtosis": stats.kurtosis(parts[part]),
                    "shapiro_p": stats.shapiro(parts[part], axis=0).pvalue,
                }
            )
            for part, pca in reversed(spaces.items())
        )
        output.table("scores.csv", table.to_dict("records"))
        output.table("distributions.csv", distributions.to_dict("records"))
        leading = {part: parts[part][:, :PLOTTED] for part in ("shape", "texture")}
        plots.save(output, "distributions", plots.histograms(leading, groups))
    return Scores(table, distributions.reset_index(drop=True), output.made)
