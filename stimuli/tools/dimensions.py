"""`facespace transform` and `components`: the study's faces, all moved along one dimension."""

from collections.abc import Sequence

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.operations.average import member
from facespace.stimuli.operations.components import PARTS, component_direction, components_of_part
from facespace.stimuli.operations.own_hair import keeping_own_hair
from facespace.stimuli.sets.selection import (
    Texts,
    chosen_indices,
    chosen_names,
    face_or_average,
    optional_labels,
)
from facespace.stimuli.sets.writer import Made
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space, open_space
from facespace.stimuli.tools.directions import named_direction
from facespace.stimuli.tools.easel import easel_for
from facespace.stimuli.tools.limits import MAX_SD, check_picture_count, whole_number
from facespace.stimuli.tools.steps import Percents, distinct_values, draw_steps, steps_for

FIRST_COMPONENTS = (1, 2)
# Five to each tenfold step: from less than a grey level or a fifth of a pixel, to another face.
DISTANCES_SD = (0.025, 0.04, 0.063, 0.1, 0.16, 0.25, 0.4, 0.63, 1, 1.6, 2.5, 4)


def transform(
    study: PathLike,
    faces: Texts = (),
    *,
    labels: PathLike | None = None,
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
    """Write faces that are moved along a dimension, such as masculinity, age or a smile.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        The faces' names. By default, every face.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face. A direction between faces needs none.
    towards : str, optional
        The value whose faces lie in the positive direction, or a face's name. Without it, `column`
        holds numbers, and 100% is the change that a regression predicts over 2 SD of them.
    away_from : str, optional
        The value or the face at the other end. By default, all other values. Two values that the
        same people have, such as two expressions, are compared within each person.
    column : str, optional
        The label. By default, the column that has the value `towards`.
    percent : float or list of floats
        How much of the difference between the two ends is added. A change within people, such as
        a smile, is scaled down where a face's skin is darker than theirs.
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
    >>> facespace.transform("study", "ben", away_from="anna", towards="anna_smiling", percent=100)
    """
    steps = steps_for(percent, only)
    space = open_space(study)
    table = optional_labels(space, labels, face_column)
    chosen = chosen_indices(space, faces, table, where)
    direction = named_direction(space, table, column, towards, away_from)

    with reporting_to(progress), easel_for(study, space, out, "transform") as easel:
        stem = file_stem(direction.title)

        def direction_of(index: int) -> Face:
            face = member(space, index)
            return keeping_own_hair(space, face, direction.for_face(space, face))

        draw_steps(easel, space, chosen, direction_of, steps, stem, dimension=direction.words)
    if table:
        easel.made.notes += table.notes(direction.column)
    easel.made.notes.append(f"100% is {direction.words}.")
    return easel.made


@one_thread_each()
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
    names = chosen_names(space, faces, table, where)
    dimensions = _dimensions(space, shape, texture)
    pictures = len(names) * (1 + len(dimensions) * len(distances))
    check_picture_count(pictures, "faces, components or distances")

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


def _dimensions(
    space: Space, shape: int | Sequence[int] | None, texture: int | Sequence[int] | None
) -> list[tuple[str, int]]:
    """Each chosen component, as its part and its number."""
    if shape is None and texture is None:
        shape = texture = FIRST_COMPONENTS[: len(space.names) - 1]  # two faces have just one
    dimensions = []
    for part, numbers in zip(PARTS, (shape, texture), strict=True):
        if numbers is None:
            continue
        available = len(components_of_part(space, part).variances)
        for number in np.atleast_1d(numbers).tolist():
            dimensions.append((part, whole_number(part, number, 1, available)))
    if not dimensions:
        raise FacespaceError("`shape` or `texture` must name a component, as in `shape=[1, 2]`.")
    return list(dict.fromkeys(dimensions))
