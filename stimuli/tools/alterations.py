"""`facespace caricature` and `symmetrise`: the study's faces, each altered in its own direction."""

from facespace.errors import FacespaceError
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.operations.average import average_of, member
from facespace.stimuli.operations.caricature import (
    ANTI_SHAPE_PERCENT,
    ANTI_TEXTURE_PERCENT,
    OPPOSITE_PERCENT,
    caricature_direction,
)
from facespace.stimuli.operations.own_hair import keeping_own_hair
from facespace.stimuli.sets.labels import Labels
from facespace.stimuli.sets.selection import Texts, chosen_indices, optional_labels, required
from facespace.stimuli.sets.writer import Made
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space, open_space
from facespace.stimuli.tools.easel import easel_for
from facespace.stimuli.tools.steps import Percents, Step, draw_steps, steps_for

CARICATURE_PERCENT = 50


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
    progress: ProgressCallback | None = None,
) -> Made:
    """Write caricatures, which lie further from the average than their faces, or anti-faces.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        The faces' names. By default, every face.
    percent : float or list of floats, optional
        How much further, 50 by default. At 0 a face is itself, and at -100 the average.
    anti : bool
        Write anti-faces, which have the opposite shape and the average's texture. With `only`,
        that part is the opposite one, and the other stays the face's own.
    only : {"shape", "texture"}, optional
        Change just this part.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    by : str, optional
        A column of the `labels`. The average is then that of each face's own group.
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/caricature` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.caricature("study", "head001", percent=[-50, 50], only="shape")
    """
    steps = _caricature_steps(percent, anti, only)
    space = open_space(study)
    table = optional_labels(space, labels, face_column)
    chosen = chosen_indices(space, faces, table, where)
    title = "antiface" if anti else "caricature"
    if by is None:
        column = None
        norms = dict.fromkeys(chosen, space.average)
    else:
        table = required(table, "`by`")
        column = table.column(by)
        norms = _group_averages(space, table, column, chosen)
        title += f"_by_{file_stem(column)}"

    def direction(index: int) -> Face:
        face = member(space, index)
        return keeping_own_hair(space, face, caricature_direction(face, norms[index]))

    norm = f"average by {column}" if column else "average"
    with reporting_to(progress), easel_for(study, space, out, "caricature") as easel:
        draw_steps(easel, space, list(norms), direction, steps, title, norm=norm)
    if table:
        easel.made.notes += table.notes(column)
    return easel.made


def _caricature_steps(percent: Percents | None, anti: bool, only: str | None) -> list[Step]:
    if not anti:
        return steps_for(CARICATURE_PERCENT if percent is None else percent, only)
    if percent is not None:
        raise FacespaceError("`anti=True` sets its own `percent`. Give just one of the two.")
    if only:
        return steps_for(OPPOSITE_PERCENT, only)
    return [Step(OPPOSITE_PERCENT, ANTI_SHAPE_PERCENT, ANTI_TEXTURE_PERCENT)]


def _group_averages(space: Space, table: Labels, column: str, chosen: list[int]) -> dict[int, Face]:
    """For each chosen face that has a label, the average of all the faces with that label."""
    averages: dict[int, Face] = {}
    for value, group in table.groups(column).items():
        wanted = set(chosen).intersection(group.tolist())
        if not wanted:
            continue
        if len(group) == 1:
            raise FacespaceError(
                f"{space.names[group[0]]} is the only face with {column} {value}, so is its "
                "group's average. Leave it out with `where`, or merge the group."
            )
        averages.update(dict.fromkeys(wanted, average_of(space, group)))
    if not averages:
        raise FacespaceError(f"{table.path} gives those faces no {column}. Fill it in.")
    return averages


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
    progress: ProgressCallback | None = None,
) -> Made:
    """Write faces that are averaged with their mirror images, point by corresponding point.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        The faces' names. By default, every face.
    percent : float or list of floats
        How much of the way to symmetry. Below 0, the asymmetry grows.
    only : {"shape", "texture"}, optional
        Change just this part.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/symmetrise` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.symmetrise("study", "head001", percent=[0, 100])
    """
    from facespace.stimuli.operations.symmetry import Mirror  # here, as `caricature` needs no match

    steps = steps_for(percent, only)
    space = open_space(study)
    table = optional_labels(space, labels, face_column)
    chosen = chosen_indices(space, faces, table, where)
    with reporting_to(progress), easel_for(study, space, out, "symmetrise") as easel:
        mirror = Mirror(space)
        easel.renderer = mirror.renderer

        def direction(index: int) -> Face:
            return mirror.direction_to_symmetry(member(space, index))

        draw_steps(easel, space, chosen, direction, steps, "symmetric")
    if table:
        easel.made.notes += table.notes()
    return easel.made
