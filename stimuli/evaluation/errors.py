"""`facespace evaluate`: section 3.3 and Figure 5 of the 1996 paper, for one study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from facespace import papers
from facespace.distance import mean_squared_error
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.folds import Folds
from facespace.stimuli.evaluation.groups import compare_groups, group_lines, optional_grouping
from facespace.stimuli.evaluation.projection import components_of, ladder, remaining
from facespace.stimuli.sets.writer import Made, writing_set
from facespace.stimuli.space.pca import Blender, Components, combine
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

PAPER_FACES, PAPER_LEVEL = 100, 98
# Values rendered for every k, at most: 200 faces at 256 px in grey, or 100 in colour.
EVERY_K_VALUES = 2_700_000_000
BATCH_VALUES = 30_000_000  # of textures reconstructed at a time by one thread
MIN_BATCH, MAX_BATCH = 32, 200  # pictures
SERIES = "errors"


class Headline(NamedTuple):
    """One measure, with the paper's value and the study's."""

    measure: str
    paper: str
    study: str


@dataclass(frozen=True)
class Evaluation:
    """`errors` is Figure 5, indexed by k. `faces` holds each face's testing errors."""

    count: int
    most_components: int  # that remain, whoever is left out
    errors: pd.DataFrame
    faces: pd.DataFrame
    by_label: pd.DataFrame | None
    made: Made

    @property
    def headlines(self) -> list[Headline]:
        """The values that the paper states, beside the study's."""
        headlines = []
        for name, k in papers.COMPONENTS_FOR_90_PERCENT.items():
            needed = _first_k(self.errors[f"training_{name}"] <= 0.1)
            measure = f"Components for 90% of the variance: {name}"
            headlines.append(Headline(measure, str(k), needed))

        level = min(PAPER_LEVEL, self.most_components)
        for name, stated in papers.TESTING_ERROR_AT_98.items():
            error = self.errors.loc[level, f"testing_{name}"]
            measure = f"Testing error at {level} components: {name}"
            headlines.append(Headline(measure, f"{stated:.0%}", f"{error:.1%}"))

        pixels_best = self.errors["testing_pixels"].min()
        for name, k in papers.COMPONENTS_TO_MATCH_PIXELS.items():
            needed = _first_k(self.errors[f"testing_{name}"] <= pixels_best)
            measure = f"Components that match the pixels' best: {name}"
            headlines.append(Headline(measure, str(k), needed))
        return headlines

    def __str__(self) -> str:
        rows = [
            Headline("", "1996 paper", "this study"),
            Headline("Faces", str(PAPER_FACES), str(self.count)),
            *self.headlines,
        ]
        lines = [f"{row.measure:50}{row.paper:>11}{row.study:>12}" for row in rows]
        if self.most_components < PAPER_LEVEL:
            lines.append(f"The paper's testing errors are at {PAPER_LEVEL} components.")
        if self.errors.loc[: self.most_components, "testing_combined"].isna().any():
            lines.append("At this size the combined error is rendered at some k: see --every-k.")
        if self.by_label is not None:
            lines += ["", *group_lines(self.by_label)]
        return "\n".join([*lines, str(self.made)])


def _first_k(reached: pd.Series) -> str:
    return str(reached.idxmax()) if reached.any() else "never"


def training_errors(pca: Components) -> np.ndarray:
    """Equation 1, for k from 0 to n - 1."""
    return remaining(1, pca.variances / pca.variances.sum(), max_k=pca.count - 1)


def testing_errors(folds: Folds) -> np.ndarray:
    """Each left-out face's term of equation 3, as (faces, k from 0 to the smallest fold's most)."""
    errors = np.array([folds.errors(face) for face in range(folds.pca.count)])
    return errors / folds.pca.variances.sum()


def image_errors(space: Space, folds: Mapping[str, Folds], levels: Sequence[int]) -> np.ndarray:
    """Equation 3 for the images of left-out faces' BTH reconstructions, as (faces, levels)."""
    renderer, originals = space.renderer, space.originals
    of_textures = Blender(space.textures, renderer.pixels_read())
    pictures = [(face, k) for face in space.rows_by_person for k in levels]

    def batch_errors(batch: Sequence[tuple[int, int]]) -> list[float]:
        shapes = combine(folds["shape"].weights(batch), space.shapes)
        textures = of_textures.blends(folds["texture"].weights(batch))
        errors = []
        for (face, _), warp, texture in zip(batch, renderer.warps(shapes), textures, strict=True):
            errors.append(mean_squared_error(warp.draw(texture), originals[face]))
        return errors

    # Each batch reads all the textures once, so it holds several whole faces if they fit.
    size = int(np.clip(BATCH_VALUES // originals[0].size, MIN_BATCH, MAX_BATCH))
    if size >= len(levels):
        size -= size % len(levels)
    batches = [pictures[start : start + size] for start in range(0, len(pictures), size)]
    errors = np.concatenate(parallel_map(batch_errors, batches, "Reconstructing"))
    by_person = errors.reshape(len(originals), len(levels))
    return by_person[np.argsort(space.rows_by_person)] / space.pixel_variance


def combined_errors(
    space: Space, folds: Mapping[str, Folds], target: float, also: Sequence[int], every_k: bool
) -> np.ndarray:
    """Image errors (faces, k). A large study gets them at some k, and NaN at the others.

    Those k are a ladder, the levels in `also`, and enough to find where they fall to `target`.
    """
    count, most = len(space.names), space.most_components
    errors = np.full((count, most + 1), np.nan)
    if every_k or count * space.textures.size <= EVERY_K_VALUES:
        errors[:, 1:] = image_errors(space, folds, range(1, most + 1))
        return errors

    levels = sorted({*ladder(most), *also})
    errors[:, levels] = image_errors(space, folds, levels)
    good_enough = [k for k in levels if errors[:, k].mean() <= target]
    if not good_enough:
        return errors
    enough = good_enough[0]
    too_few = max((k for k in levels if k < enough), default=0)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        errors[:, [middle]] = image_errors(space, folds, [middle])
        if errors[:, middle].mean() <= target:
            enough = middle
        else:
            too_few = middle
    return errors


def evaluate(
    study: PathLike,
    *,
    labels: PathLike | None = None,
    column: str | None = None,
    face_column: str | None = None,
    every_k: bool = False,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Evaluation:
    """Measure the training and testing errors of reconstructions from k components.

    Parameters
    ----------
    study : path
        A built study.
    labels : path, optional
        A table with a row for each face. The errors are then also given for each group.
    column : str, optional
        The label. By default, the one column that has two values.
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    every_k : bool
        Render the combined error at every k in a large study too.
    out : path, optional
        The folder to write to. By default, `report` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Evaluation
        The tables `errors`, `faces` and `by_label`, and the `headlines` beside the paper's.

    Examples
    --------
    >>> facespace.evaluate("study").errors["testing_combined"].plot()
    """
    space = open_space(study)
    opened = Study(study)
    most = space.most_components
    if most < 1:
        raise FacespaceError(
            f"{study} has too few faces to measure errors: each is reconstructed from at least two "
            "of other people. Add photographs, and build again."
        )
    # An older release may have built a level that leaving out a whole person does not allow.
    levels = sorted({min(level, most) for level in opened.levels}) or [most]
    grouping = optional_grouping(space, labels, column, face_column)
    folder = opened.report if out is None else out
    with reporting_to(progress), writing_set(folder, "evaluate", space) as writer:
        pcas = components_of(space)
        folds = {name: Folds(pca) for name, pca in pcas.items()}
        testing = {name: testing_errors(folds[name]) for name in pcas}
        pixels_best = testing["pixels"][:, -1].mean()
        testing["combined"] = combined_errors(space, folds, pixels_best, levels, every_k)

        errors = _curves(pcas, testing)
        faces = _errors_of_faces(space.names, testing, levels)
        writer.add_table("errors.csv", errors.reset_index().to_dict("records"), SERIES)
        writer.add_table("errors_of_faces.csv", faces.to_dict("records"), SERIES)
        plots.save(writer, "errors", plots.error_curves(errors), SERIES)

        by_label = None
        if grouping:
            by_label = compare_groups(grouping, testing, levels)
            writer.add_table("errors_by_label.csv", by_label.to_dict("records"), SERIES)
            figure = plots.group_curves(grouping.groups, testing)
            plots.save(writer, "errors_by_label", figure, SERIES)
            writer.made.notes += grouping.labels.notes(grouping.column)
    return Evaluation(len(space.names), most, errors, faces, by_label, writer.made)


def _curves(pcas: Mapping[str, Components], testing: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Figure 5 as a table, indexed by k from 1."""
    curves = {}
    for name, pca in pcas.items():
        curves[f"training_{name}"] = pd.Series(training_errors(pca))
    for name, errors in testing.items():
        curves[f"testing_{name}"] = pd.Series(errors.mean(axis=0))
    table = pd.DataFrame(curves).drop(index=0).rename_axis("components")
    return table.round(10)  # so that no error at all is exactly 0


def _errors_of_faces(
    names: Sequence[str], testing: Mapping[str, np.ndarray], levels: Sequence[int]
) -> pd.DataFrame:
    rows = []
    for index, face in enumerate(names):
        for k in levels:
            at_k = {name: errors[index, k] for name, errors in testing.items()}
            rows.append({"face": face, "components": k, **at_k})
    return pd.DataFrame(rows)
