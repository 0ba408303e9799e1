"""Faces moved along a direction: from the average, along a label, or towards their mirror image."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.operations.symmetry import Mirror
from facespace.stimuli.sets.drawing import MAX_PERCENT, Easel, easel_for, parts, scaled
from facespace.stimuli.sets.labels import Labels, label_value, read_labels
from facespace.stimuli.sets.output import Made, file_stem, some, within
from facespace.stimuli.sets.selection import (
    Texts,
    blend,
    chosen,
    labels_of,
    mean_of,
    member,
    needed,
)
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space, open_space

ANTI_PERCENT = -200  # as far beyond the average as the face is before it
MAX_PERCENTS = 201
Percents = float | Sequence[float]


def _move(
    easel: Easel,
    faces: Sequence[int],
    direction: Callable[[int], Face],
    title: str,
    percent: Percents,
    only: str | None,
    **facts: str,
) -> None:
    """Draw each face at each percentage of its `direction`."""
    space, (shape, texture) = easel.space, parts(only)
    percents = list(dict.fromkeys(np.atleast_1d(percent).tolist()))
    within("The number of percentages", len(percents), 1, MAX_PERCENTS)
    for value in percents:
        within("--percent", value, -MAX_PERCENT, MAX_PERCENT)
    title += f"_{only.casefold()}" if only else ""

    def draw(index: int) -> None:
        name, face, step = space.names[index], member(space, index), direction(index)
        for value in percents:
            easel.add(
                f"{file_stem(name)}_{title}_{value:+g}",
                face + scaled(step, shape * value / 100, texture * value / 100),
                face=name,
                shape_percent=value if shape else 0,
                texture_percent=value if texture else 0,
                **facts,
            )

    parallel_map(draw, faces, "Drawing faces")


def caricature(
    study: PathLike,
    faces: Texts = (),
    *,
    percent: Percents | None = None,
    anti: bool = False,
    only: str | None = None,
    labels: PathLike | None = None,
    where: Texts = (),
    by: str | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Made:
    """Move faces `percent` further from the average or, `by` a column, from their group's.

    The default is 50. At -100 a face is that average; `anti` is -200, its anti-face.
    """
    if anti and percent is not None:
        raise FacespaceError(f"--anti is --percent {ANTI_PERCENT}. Give just one of the two.")
    percent = ANTI_PERCENT if anti else 50 if percent is None else percent
    space = open_space(study)
    table = labels_of(space, labels, face_column)
    found = chosen(space, faces, table, where)
    norms, column = dict.fromkeys(found, space.average), None
    title = "antiface" if anti else "caricature"
    if by is not None:
        table = needed(table, "--by")
        column, norms = table.column(by), {}
        title += f"_by_{file_stem(column)}"
        for value, group in table.groups(column).items():
            if wanted := set(found).intersection(group.tolist()):
                if len(group) == 1:
                    raise FacespaceError(
                        f"{space.names[group[0]]} is the only face with {column} {value}, so is "
                        "its group's average. Leave it out with --where, or merge the group."
                    )
                norms |= dict.fromkeys(wanted, mean_of(space, group))
        if not norms:
            raise FacespaceError(f"{table.path} gives those faces no {column}. Fill it in.")
    with easel_for(study, space, out, "caricature") as easel:
        _move(
            easel,
            list(norms),
            lambda index: member(space, index) - norms[index],
            title,
            percent,
            only,
            norm=f"average by {column}" if column else "average",
        )
    easel.output.made.notes += table.notes(column) if table else []
    return easel.output.made


def _dimension(
    space: Space, table: Labels, name: str | None, towards: str | None, away_from: str | None
) -> tuple[str, Face, str]:
    """The column, the step that is 100%, and that step in words."""
    if name is None and towards is not None:
        holders = [c for c in table.table if label_value(towards) in table.levels(c)]
        if len(holders) > 1:
            raise FacespaceError(f"{towards} is in {some(holders)}. Choose with --column.")
        name = holders[0] if holders else None
    column = table.two_valued(name)
    values = table.values(column)
    known = values != ""
    if towards is None:
        numbers = pd.to_numeric(pd.Series(values[known]).str.replace(",", "."), errors="coerce")
        if not np.isfinite(numbers).all() or not numbers.std() > 0 or away_from is not None:
            odd = values[known][~np.isfinite(numbers) & numbers.notna().any()]
            raise FacespaceError(
                f"Say which {column} is the positive direction, with --towards: "
                f"{some(table.levels(column))}."
                + (f" As a scale, it must hold only numbers, not {odd[0]}." if len(odd) else "")
            )
        weights, sd = np.zeros(len(values)), numbers.std()
        weights[known] = (numbers - numbers.mean()) * 2 / (sd * (len(numbers) - 1))
        return column, blend(space, weights), f"{2 * sd:.3g} more of {column} (2 SD)"
    target = table.having(column, towards)
    source = known & ~target if away_from is None else table.having(column, away_from)
    if not source.any() or (source & target).any():
        raise FacespaceError(
            f"A direction needs two groups that differ in {column}. "
            f"Choose --towards and --from among: {some(table.levels(column))}."
        )
    ends = (f"{some(sorted(set(values[own])))} ({own.sum()} faces)" for own in (source, target))
    step = blend(space, target / target.sum() - source / source.sum())
    return column, step, "from the average of {} to that of {}".format(*ends)


def transform(
    study: PathLike,
    faces: Texts = (),
    *,
    labels: PathLike,
    towards: str | None = None,
    away_from: str | None = None,
    column: str | None = None,
    percent: Percents = (-50, 50),
    only: str | None = None,
    where: Texts = (),
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Made:
    """Add `percent` of the difference between two groups' averages to faces.

    Without `towards`, `column` holds numbers, and 100% is the regression's change over 2 SD.
    """
    space = open_space(study)
    table = read_labels(labels, space.names, face_column)
    found = chosen(space, faces, table, where)
    column, step, words = _dimension(space, table, column, towards, away_from)
    ends = "_to_".join(label_value(end) for end in (away_from, towards) if end is not None)
    title = file_stem(f"{column}={ends}" if ends else column)
    with easel_for(study, space, out, "transform") as easel:
        _move(easel, found, lambda _: step, title, percent, only, dimension=words)
    easel.output.made.notes += [*table.notes(column), f"100% is {words}."]
    return easel.output.made


def symmetrise(
    study: PathLike,
    faces: Texts = (),
    *,
    percent: Percents = 100,
    only: str | None = None,
    labels: PathLike | None = None,
    where: Texts = (),
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Made:
    """Move faces `percent` of the way to symmetry. Below 0, their asymmetry grows."""
    space = open_space(study)
    table = labels_of(space, labels, face_column)
    found, mirror = chosen(space, faces, table, where), Mirror(space)

    def direction(index: int) -> Face:
        face = member(space, index)
        return (mirror(face) - face) / 2

    with easel_for(study, space, out, "symmetrise") as easel:
        _move(
            replace(easel, renderer=mirror.renderer), found, direction, "symmetric", percent, only
        )
    easel.output.made.notes += table.notes() if table else []
    return easel.output.made
