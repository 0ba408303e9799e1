"""`facespace evaluate`: section 3.3 and Figure 5 of the 1996 paper, for one study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace import papers
from facespace.distance import mean_squared_error
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.groups import compare_groups, group_lines
from facespace.stimuli.evaluation.projection import components_of, ladder, remaining
from facespace.stimuli.sets.drawing import output_for
from facespace.stimuli.sets.output import Made
from facespace.stimuli.sets.selection import labels_of, needed
from facespace.stimuli.space.pca import Components, combine
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

PAPER_LEVEL = 98
# Values rendered for every k, at most: 200 faces at 256 px in grey, or 100 in colour.
EVERY_K_VALUES = 2_700_000_000
BATCH_VALUES = 30_000_000  # of textures reconstructed at a time by one thread


@dataclass(frozen=True)
class Evaluation:
    """`errors` is Figure 5, indexed by k. `faces` holds each face's testing errors."""

    count: int
    errors: pd.DataFrame
    faces: pd.DataFrame
    by_label: pd.DataFrame | None
    made: Made

    @property
    def headlines(self) -> list[tuple[str, str, str]]:
        """Each measure, the paper's value, and the study's."""
        errors, level = self.errors, min(PAPER_LEVEL, self.count - 2)
        best = errors["testing_pixels"].min()
        rows = [
            (f"Components for 90% of the variance: {name}", str(k), _first(errors[own] <= 0.1))
            for name, k in papers.COMPONENTS_FOR_90_PERCENT.items()
            for own in [f"training_{name}"]
        ]
        rows += [
            (f"Testing error at {level} components: {name}", f"{error:.0%}", f"{own:.1%}")
            for name, error in papers.TESTING_ERROR_AT_98.items()
            for own in [errors.loc[level, f"testing_{name}"]]
        ]
        return rows + [
            (f"Components that match the pixels' best: {name}", str(k), _first(errors[own] <= best))
            for name, k in papers.COMPONENTS_TO_MATCH_PIXELS.items()
            for own in [f"testing_{name}"]
        ]

    def __str__(self) -> str:
        rows = [
            ("", "1996 paper", "this study"),
            ("Faces", "100", str(self.count)),
            *self.headlines,
        ]
        lines = [f"{measure:50}{paper:>11}{own:>12}" for measure, paper, own in rows]
        if self.count - 2 < PAPER_LEVEL:
            lines.append(f"The paper's testing errors are at {PAPER_LEVEL} components.")
        if self.errors["testing_combined"].iloc[:-1].isna().any():
            lines.append("At this size the combined error is rendered at some k: see --every-k.")
        if self.by_label is not None:
            lines += ["", *group_lines(self.by_label)]
        return "\n".join([*lines, str(self.made)])


def _first(reached: pd.Series) -> str:
    return str(reached.idxmax()) if reached.any() else "never"


def training_errors(pca: Components) -> np.ndarray:
    """Equation 1, for k from 0 to n - 1."""
    return remaining(1, pca.variances / pca.variances.sum(), pca.count)


def testing_errors(pca: Components) -> np.ndarray:
    """Each left-out face's term of equation 3, as (faces, k from 0 to n - 2)."""
    n = pca.count

    def errors(face: int) -> np.ndarray:
        distance = ((pca.scores[face] * n / (n - 1)) ** 2).sum()  # from the others' mean
        return remaining(distance, pca.fold(face, n - 2)[1] ** 2, n - 1)

    return np.array([errors(face) for face in range(n)]) / pca.variances.sum()


def image_errors(space: Space, levels: Sequence[int]) -> np.ndarray:
    """Equation 3 for the images of left-out faces' BTH reconstructions, as (faces, levels)."""
    renderer, originals, n = space.renderer, space.originals, len(space.names)
    parts = ((space.shape_components, space.shapes), (space.texture_components, space.textures))
    # Each batch reads all the textures once, so it holds several faces if the levels are few.
    pairs = [(face, k) for face in range(n) for k in levels]
    step = int(np.clip(BATCH_VALUES // originals[0].size, 32, 200))
    step = step // len(levels) * len(levels) or step

    def batch(start: int) -> list[float]:
        own = pairs[start : start + step]
        wanted = {face: [k for f, k in own if f == face] for face, _ in own}
        shapes, textures = (
            combine(np.vstack([pca.leave_one_out(*item) for item in wanted.items()]), data)
            for pca, data in parts
        )
        return [
            mean_squared_error(renderer.warp(shape).draw(texture), originals[face])
            for (face, _), shape, texture in zip(own, shapes, textures, strict=True)
        ]

    errors = parallel_map(batch, range(0, len(pairs), step), "Reconstructing")
    return np.concatenate(errors).reshape(n, len(levels)) / space.pixel_variance


def _combined(space: Space, best: float, also: Sequence[int], every_k: bool) -> np.ndarray:
    """Image errors (faces, k). A large study gets some k, and all where they fall to `best`."""
    n = len(space.names)
    errors = np.full((n, n - 1), np.nan)
    if every_k or n * space.textures.size <= EVERY_K_VALUES:
        errors[:, 1:] = image_errors(space, range(1, n - 1))
        return errors
    levels = sorted({*ladder(n - 2), *also})
    errors[:, levels] = image_errors(space, levels)
    if reached := [k for k in levels if errors[:, k].mean() <= best]:
        high = reached[0]
        low = max((k for k in levels if k < high), default=0)
        while high - low > 1:
            k = (low + high) // 2
            errors[:, [k]] = image_errors(space, [k])
            low, high = (low, k) if errors[:, k].mean() <= best else (k, high)
    return errors


def evaluate(
    study: PathLike,
    *,
    labels: PathLike | None = None,
    column: str | None = None,
    face_column: str | None = None,
    every_k: bool = False,
    out: PathLike | None = None,
) -> Evaluation:
    """Measure the training and testing errors. With `labels`, also those of each group."""
    space, folder = open_space(study), Study(study)
    n, table, groups = len(space.names), labels_of(space, labels, face_column), {}
    if table or column:
        table = needed(table, "--column")
        column = table.two_valued(column)
        groups = table.groups(column)
    levels = folder.levels
    with output_for(study, space, folder.report if out is None else out, "evaluate") as output:
        spaces = components_of(space)
        testing = {name: testing_errors(pca) for name, pca in spaces.items()}
        testing["combined"] = _combined(space, testing["pixels"][:, -1].mean(), levels, every_k)
        curves = {f"training_{name}": training_errors(pca) for name, pca in spaces.items()}
        curves |= {f"testing_{name}": own.mean(axis=0) for name, own in testing.items()}
        errors = pd.DataFrame({name: pd.Series(curve) for name, curve in curves.items()})
        errors = errors.iloc[1:].round(10).rename_axis("components")
        faces = pd.DataFrame(
            {"face": face, "components": k} | {name: own[i, k] for name, own in testing.items()}
            for i, face in enumerate(space.names)
            for k in levels
        )
        output.table("errors.csv", errors.reset_index().to_dict("records"), "errors")
        output.table("errors_of_faces.csv", faces.to_dict("records"), "errors")
        plots.save(output, "errors", plots.error_curves(errors), "errors")
        by_label = None
        if table and column:
            by_label = compare_groups(column, groups, testing, levels)
            output.table("errors_by_label.csv", by_label.to_dict("records"), "errors")
            plots.save(output, "errors_by_label", plots.group_curves(groups, testing), "errors")
            output.made.notes += table.notes(column)
    return Evaluation(n, errors, faces, by_label, output.made)
