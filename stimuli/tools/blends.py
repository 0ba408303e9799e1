"""`facespace average`, `morph` and `random`: new faces that are blends of the study's."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from facespace.errors import FacespaceError, check_range
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.operations.average import average_of
from facespace.stimuli.operations.morph import continuum, morphed
from facespace.stimuli.operations.random import random_face
from facespace.stimuli.sets.selection import (
    Texts,
    as_list,
    chosen_indices,
    face_or_average,
    optional_labels,
    required,
)
from facespace.stimuli.sets.writer import NAME_SEPARATOR, Made
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.stored import open_space
from facespace.stimuli.tools.easel import easel_for
from facespace.stimuli.tools.limits import MAX_PERCENT, MAX_SEED, whole_number
from facespace.study.folder import Study
from facespace.wording import count as counted

MAX_STEPS = 1000
MAX_RANDOM_FACES = 10_000
MAX_SPREAD = 4
MAX_AVERAGES_NAMED = 20  # in what the command prints
WHOLE_WAY = (0, 100)
# An animation is a preview, and its frames are all in memory at once.
ANIMATION_PX, ANIMATION_FRAMES = 512, 50
SWEEP_MS = 2000  # from one end to the other
MIN_FRAME_MS = 40

Span = tuple[float, float]  # the percentages at the first and the last step


def average(
    study: PathLike,
    faces: Texts = (),
    *,
    labels: PathLike | None = None,
    where: Texts = (),
    by: str | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write the average of some faces, or of each group of them.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        The faces' names. By default, every face.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    by : str, optional
        A column of the `labels`. Each of its values gets an average.
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/average` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.average("study", labels="labels.csv", by="sex").files
    """
    space = open_space(study)
    faces, where = as_list(faces), as_list(where)
    table = optional_labels(space, labels, face_column)
    chosen = chosen_indices(space, faces, table, where)
    title = [space.names[index] for index in chosen] if faces else where
    column = None
    groups = {"": np.array(chosen)}
    if by is not None:
        table = required(table, "`by`")
        column = table.column(by)
        groups = table.groups(column, chosen)

    with reporting_to(progress), easel_for(study, space, out, "average") as easel:

        def draw(value: str) -> None:
            group = groups[value]
            names = NAME_SEPARATOR.join(space.names[index] for index in group)
            description = {"n": len(group), "faces": names}
            name = "+".join(title) or "all"
            if column is not None:
                name = "+".join([*title, f"{column}={value}"])
                description["group"] = value
            easel.add(f"average_{file_stem(name)}", average_of(space, group), **description)

        parallel_map(draw, list(groups), "Averaging")

    made = easel.made
    if table:
        made.notes += table.notes(column)
    for row in made.rows[:MAX_AVERAGES_NAMED]:
        made.notes.append(f"{row['file']} is the average of {counted(row['n'], 'face')}.")
    return made


def morph(
    study: PathLike,
    first: str,
    second: str,
    *,
    steps: int = 11,
    shape: float | Sequence[float] = WHOLE_WAY,
    texture: float | Sequence[float] = WHOLE_WAY,
    labels: PathLike | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write a continuum between two faces, and an animation of it.

    Parameters
    ----------
    study : path
        A built study.
    first, second : str
        Each is a face's name, the word "average", or a group of the `labels` such as "sex=male".
    steps : int
        The number of pictures, with both ends. 1 gives the midpoint alone.
    shape, texture : float or pair of floats
        The percentages of `second` that this part runs from and to. One value holds it still.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/morph` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.morph("study", "head001", "head004", steps=21, texture=50)
    """
    steps = whole_number("steps", steps, 1, MAX_STEPS)
    shape_span, texture_span = _span("shape", shape), _span("texture", texture)
    space = open_space(study)
    table = optional_labels(space, labels, face_column)
    first_name, first_face = face_or_average(space, first, table)
    second_name, second_face = face_or_average(space, second, table)
    series = f"{file_stem(first_name)}_to_{file_stem(second_name)}"
    series += _span_in_name("shape", shape_span) + _span_in_name("texture", texture_span)
    shared = {"series": series, "first": first_name, "second": second_name}

    shape_percents = continuum(*shape_span, steps)
    texture_percents = continuum(*texture_span, steps)
    only_texture_moves = _moves(texture_span) and not _moves(shape_span)
    percents = texture_percents if only_texture_moves else shape_percents
    animated_steps = set(np.linspace(0, steps - 1, ANIMATION_FRAMES).round())
    layers = space.renderer.layers

    with reporting_to(progress), easel_for(study, space, out, "morph") as easel:

        def draw(step: int) -> Image.Image | None:
            shape_percent, texture_percent = shape_percents[step], texture_percents[step]
            face = morphed(first_face, second_face, shape_percent, texture_percent, layers)
            image = easel.add(
                f"{series}_{step:03}",
                face,
                **shared,
                percent=round(percents[step], 4),
                shape_percent=round(shape_percent, 4),
                texture_percent=round(texture_percent, 4),
            )
            if step not in animated_steps:
                return None
            return Image.fromarray(resized(image, min(len(image), ANIMATION_PX)))

        drawn = parallel_map(draw, range(steps), "Morphing")
        if steps > 1:
            frames = [frame for frame in drawn if frame is not None]
            easel.writer.add(f"{series}.gif", _there_and_back(frames), **shared)

    if table:
        easel.made.notes += table.notes()
    return easel.made


def _span(setting: str, percent: float | Sequence[float]) -> Span:
    values = np.atleast_1d(percent).tolist()
    if len(values) not in (1, 2):
        raise FacespaceError(f"`{setting}` takes FROM,TO in percent, or one value to hold.")
    for value in values:
        check_range(setting, value, -MAX_PERCENT, MAX_PERCENT)
    return values[0], values[-1]


def _moves(span: Span) -> bool:
    return span[0] != span[1]


def _span_in_name(part: str, span: Span) -> str:
    if span == WHOLE_WAY:
        return ""
    start, end = span
    return f"_{part}{start:g}to{end:g}" if _moves(span) else f"_{part}{start:g}"


def _there_and_back(frames: Sequence[Image.Image]) -> bytes:
    """A GIF that repeats for ever."""
    way_back = reversed(frames[1:-1])
    content = io.BytesIO()
    frames[0].save(
        content,
        "GIF",
        save_all=True,
        append_images=[*frames[1:], *way_back],
        duration=max(SWEEP_MS // len(frames), MIN_FRAME_MS),
        loop=0,
    )
    return content.getvalue()


@one_thread_each()
def random_faces(
    study: PathLike,
    count: int = 20,
    *,
    seed: int | None = None,
    spread: float = 1,
    components: int | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write faces that are drawn from the normal distribution that fits the study's.

    Parameters
    ----------
    study : path
        A built study.
    count : int
        The number of faces. A larger count leaves the first ones as they were.
    seed : int, optional
        By default, the study's.
    spread : float
        Their SD, as a multiple of that of the study's faces.
    components : int, optional
        Use only this many of the first components of shape and of texture.
    out : path, optional
        The folder to write to. By default, `tools/random` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.random_faces("study", 10, seed=7, spread=0.7)
    """
    count = whole_number("count", count, 1, MAX_RANDOM_FACES)
    check_range("spread", spread, 0, MAX_SPREAD)
    space = open_space(study)
    if seed is None:
        seed = Study(study).settings.seed
    seed = whole_number("seed", seed, 0, MAX_SEED)
    all_components = len(space.names) - 1
    series = f"random{seed}"
    if spread != 1:
        series += f"_spread{spread:g}"
    if components is not None:
        components = whole_number("components", components, 1, all_components)
        series += f"_k{components}"

    with reporting_to(progress), easel_for(study, space, out, "random") as easel:

        def draw(number: int) -> None:
            random = np.random.default_rng([seed, number])
            easel.add(
                f"{series}_{number:05}",
                random_face(space, random, spread, components),
                series=series,
                seed=seed,
                spread=spread,
                components=components or all_components,
            )

        parallel_map(draw, range(1, count + 1), "Drawing faces")
    return easel.made
