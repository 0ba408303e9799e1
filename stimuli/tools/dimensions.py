"""`facespace transform` and `components`: the study's faces, all moved along one dimension."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from facespace.errors import FacespaceError, check_range
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.operations.average import member
from facespace.stimuli.operations.components import PARTS, component_direction, components_of_part
from facespace.stimuli.operations.own_hair import keeping_own_hair
from facespace.stimuli.operations.transform import (
    REGRESSION_SDS,
    group_direction,
    regression_direction,
)
from facespace.stimuli.sets.label_files import read_labels
from facespace.stimuli.sets.labels import Labels, label_value
from facespace.stimuli.sets.selection import (
    Texts,
    as_list,
    chosen_indices,
    face_or_average,
    optional_labels,
)
from facespace.stimuli.sets.writer import Made
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space, open_space
from facespace.stimuli.tools.easel import easel_for
from facespace.stimuli.tools.steps import Percents, distinct_values, draw_steps, steps_for
from facespace.wording import count, some

FIRST_COMPONENTS = (1, 2)
# Five to each tenfold step: from less than a grey level or a fifth of a pixel, to another face.
DISTANCES_SD = (0.025, 0.04, 0.063, 0.1, 0.16, 0.25, 0.4, 0.63, 1, 1.6, 2.5, 4)
MAX_SD = 20  # far beyond anything that looks like a face
MAX_PICTURES = 200_000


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
    progress: ProgressCallback | None = None,
) -> Made:
    """Write faces that are moved along a label's dimension, such as masculinity or age.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        The faces' names. By default, every face.
    labels : path
        A CSV, TSV or .xlsx table with a row for each face.
    towards : str, optional
        The value whose faces' average lies in the positive direction. Without it, `column` holds
        numbers, and 100% is the change that a regression predicts over 2 SD of them.
    away_from : str, optional
        The value at the other end. By default, all other values.
    column : str, optional
        The label. By default, the column that has the value `towards`.
    percent : float or list of floats
        How much of the difference between the two averages is added.
    only : {"shape", "texture"}, optional
        Change just this part.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/transform` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.transform("study", labels="labels.csv", towards="male", only="shape")
    """
    steps = steps_for(percent, only)
    space = open_space(study)
    table = read_labels(labels, space.names, face_column)
    chosen = chosen_indices(space, faces, table, where)
    column = table.two_valued(column or _column_with(table, towards))
    if towards is None:
        direction, words = _along_scale(space, table, column, away_from)
        title = column
    else:
        direction, words = _between_groups(space, table, column, towards, away_from)
        title = f"{column}={label_value(towards)}"
        if away_from is not None:
            title = f"{column}={label_value(away_from)}_to_{label_value(towards)}"

    with reporting_to(progress), easel_for(study, space, out, "transform") as easel:
        stem = file_stem(title)

        def direction_of(index: int) -> Face:
            return keeping_own_hair(space, member(space, index), direction)

        draw_steps(easel, space, chosen, direction_of, steps, stem, dimension=words)
    easel.made.notes += [*table.notes(column), f"100% is {words}."]
    return easel.made


def _column_with(table: Labels, value: str | None) -> str | None:
    """The one column that has this value, if there is one."""
    if value is None:
        return None
    columns = [column for column in table.table if label_value(value) in table.levels(column)]
    if len(columns) > 1:
        raise FacespaceError(f"{value} is in {some(columns)}. Choose with `column`.")
    return columns[0] if columns else None


def _along_scale(
    space: Space, table: Labels, column: str, away_from: str | None
) -> tuple[Face, str]:
    """The direction in which a column's numbers grow, and its length in words."""
    values = table.values(column)
    with_points = pd.Series(values).str.replace(",", ".")
    numbers = pd.to_numeric(with_points, errors="coerce").astype(float)
    no_numbers = values[(values != "") & ~np.isfinite(numbers)]
    is_a_scale = len(no_numbers) == 0 and numbers.nunique() > 1
    if away_from is not None or not is_a_scale:
        message = (
            f"Say which {column} is the positive direction, with `towards`: "
            f"it has {some(table.levels(column))}."
        )
        if len(no_numbers) and numbers.notna().any():
            message += f" As a scale, it must hold only numbers, not {no_numbers[0]}."
        raise FacespaceError(message)
    words = f"{REGRESSION_SDS * numbers.std():.3g} more of {column} ({REGRESSION_SDS} SD)"
    return regression_direction(space, numbers.to_numpy()), words


def _between_groups(
    space: Space, table: Labels, column: str, towards: str, away_from: str | None
) -> tuple[Face, str]:
    """The direction from one group's average to another's, and that direction in words."""
    values = table.values(column)
    target = table.having(column, towards)
    all_others = (values != "") & ~target
    source = all_others if away_from is None else table.having(column, away_from)
    if not source.any() or (source & target).any():
        raise FacespaceError(
            f"A direction needs two groups that differ in {column}. "
            f"Choose `towards` and `away_from` among {some(table.levels(column))}."
        )

    def in_words(group: np.ndarray) -> str:
        return f"{some(sorted(set(values[group])))} ({count(group.sum(), 'face')})"

    words = f"from the average of {in_words(source)} to that of {in_words(target)}"
    return group_direction(space, source, target), words


def components(
    study: PathLike,
    faces: Texts = (),
    *,
    shape: int | Sequence[int] | None = None,
    texture: int | Sequence[int] | None = None,
    sd: float | Sequence[float] | None = None,
    labels: PathLike | None = None,
    where: Texts = (),
    face_column: str | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write faces that are moved along single components, and each face unmoved.

    These are the stimuli for the just-noticeable distances that Vetter & Troje (1995) propose to
    measure.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        Each is a face's name, the word "average", or a group of the `labels` such as "sex=male".
        By default, every face.
    shape, texture : int or list of ints, optional
        The components of that part, counted from 1. If neither is given, the first two of each.
    sd : float or list of floats, optional
        The distances, in SD of the study's faces along each component. Negative ones lead the
        other way. By default, twelve from 0.025 to 4, evenly spaced on a log scale.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/components` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest, with `face`, `dimension` and `sd`. An
        unmoved face has an empty `dimension`, and `sd` 0.

    Examples
    --------
    >>> facespace.components("study", "head001", shape=[1, 2], sd=[0.25, 0.5, 1, 2])
    """
    given = distinct_values("sd", DISTANCES_SD if sd is None else sd, MAX_SD)
    distances = [distance for distance in given if distance != 0]
    if not distances:
        raise FacespaceError("`sd` needs a distance other than 0, as in `sd=[0.5, 1, 2]`.")
    space = open_space(study)
    table = optional_labels(space, labels, face_column)
    names = _starting_faces(space, as_list(faces), table, as_list(where))
    dimensions = _dimensions(space, shape, texture)
    pictures = len(names) * (1 + len(dimensions) * len(distances))
    if pictures > MAX_PICTURES:
        raise FacespaceError(
            f"That would be {pictures:,} pictures, and the limit is {MAX_PICTURES:,}. "
            "Name fewer faces, components or distances."
        )

    with reporting_to(progress), easel_for(study, space, out, "components") as easel:
        directions = {dimension: component_direction(space, *dimension) for dimension in dimensions}

        def draw(given_name: str) -> None:
            name, face = face_or_average(space, given_name, table)
            stem = file_stem(name)
            easel.add(f"{stem}_unmoved", face, face=name, dimension="", sd=0)
            for (part, number), direction in directions.items():
                if name in space.names:  # an average has nobody's hair to keep
                    direction = keeping_own_hair(space, face, direction)
                for distance in distances:
                    easel.add(
                        f"{stem}_{part}{number}_{distance:+g}",
                        face + direction * distance,
                        face=name,
                        dimension=f"{part} {number}",
                        sd=distance,
                    )

        parallel_map(draw, names, "Drawing faces")
    if table:
        easel.made.notes += table.notes()
    return easel.made


def _starting_faces(
    space: Space, faces: list[str], table: Labels | None, where: list[str]
) -> list[str]:
    """The full names of the faces and averages to move, each once."""
    if faces and not where:
        return list(dict.fromkeys(face_or_average(space, name, table)[0] for name in faces))
    return [space.names[index] for index in chosen_indices(space, faces, table, where)]


def _dimensions(
    space: Space, shape: int | Sequence[int] | None, texture: int | Sequence[int] | None
) -> list[tuple[str, int]]:
    """Each chosen component, as its part and its number."""
    if shape is None and texture is None:
        shape = texture = FIRST_COMPONENTS
    dimensions = []
    for part, numbers in zip(PARTS, (shape, texture), strict=True):
        if numbers is None:
            continue
        available = len(components_of_part(space, part).variances)
        for number in np.atleast_1d(numbers).tolist():
            check_range(part, number, 1, available)
            if number != int(number):
                raise FacespaceError(f"`{part}` takes whole numbers, as in 1,2, not {number}.")
            dimensions.append((part, int(number)))
    if not dimensions:
        raise FacespaceError("`shape` or `texture` must name a component, as in `shape=[1, 2]`.")
    return list(dict.fromkeys(dimensions))
