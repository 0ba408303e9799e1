"""`facespace mix`: faces that are morphed, caricatured, transformed and moved all at once."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from facespace.errors import FacespaceError
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.operations.components import PARTS, components_of_part
from facespace.stimuli.operations.mixture import Amounts, Component
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.selection import Texts, chosen_names, optional_labels
from facespace.stimuli.sets.writer import Made
from facespace.stimuli.space.stored import Space, open_space
from facespace.stimuli.tools.easel import easel_for
from facespace.stimuli.tools.limits import MAX_PERCENT, MAX_SD, check_picture_count, whole_number
from facespace.stimuli.tools.palette import Dimension, Palette, Recipe
from facespace.stimuli.tools.steps import checked_part, distinct_values

Numbers = float | Sequence[float]
Operation = str | Component  # "k", "morph", "caricature", "transform", or a component


@one_thread_each()
def mix(
    study: PathLike,
    faces: Texts = (),
    *,
    k: int | Sequence[int] | None = None,
    second: str | None = None,
    morph: Numbers | None = None,
    caricature: Numbers | None = None,
    transform: Numbers | None = None,
    towards: str | None = None,
    away_from: str | None = None,
    column: str | None = None,
    shape: Mapping[int, Numbers] | None = None,
    texture: Mapping[int, Numbers] | None = None,
    only: str | None = None,
    labels: PathLike | None = None,
    where: Texts = (),
    face_column: str | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write faces that several operations have changed together, in the order given below.

    Any amount may be a list. Each face is then drawn at every combination of the amounts.

    Parameters
    ----------
    study : path
        A built study.
    faces : str or list of str, optional
        Each is a face's name, the word "average", or a group of the `labels` such as "sex=male".
        By default, every face.
    k : int or list of ints, optional
        Start from each face's reconstruction by this many components of the other faces, as in the
        study's stimuli. Averages stay as they are.
    second, morph : optional
        A face, named as in `faces`, and the percentage of the way to it.
    caricature : float or list of floats, optional
        The percentage further from the average. At -100, a face is the average.
    transform : float or list of floats, optional
        The percentage along a dimension, such as masculinity or a smile.
    towards, away_from, column : str, optional
        That dimension, as for `transform`.
    shape, texture : dict, optional
        For components of that part, counted from 1, the distance to move in SD.
    only : {"shape", "texture"}, optional
        Let `k`, `morph`, `caricature` and `transform` change just this part.
    labels : path, optional
        A CSV, TSV or .xlsx table with a row for each face.
    where : str or list of str, optional
        Conditions on the `labels` that the faces must meet, such as "sex=female".
    face_column : str, optional
        The column of the `labels` that names the faces. By default it is found by its content.
    out : path, optional
        The folder to write to. By default, `tools/mix` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest, which has a column for each amount.

    Examples
    --------
    >>> facespace.mix("study", "head001", second="head004", morph=[0, 50], shape={1: 2, 3: -1})
    """
    dimension = Dimension(column, towards, away_from)
    _check_partners(second, morph, dimension, transform)
    only = checked_part(only)
    space = open_space(study)
    palette = Palette(space, optional_labels(space, labels, face_column))
    names = chosen_names(space, faces, palette.labels, where)
    second = None if second is None else palette.end(second)[0]

    values: dict[Operation, list[float]] = {}
    if k is not None:
        values["k"] = _levels(space, k, [*names, second])
    percents = {"morph": morph, "caricature": caricature, "transform": transform}
    for operation, percent in percents.items():
        if percent is not None:
            values[operation] = distinct_values(operation, percent, MAX_PERCENT)
    values |= _distances(space, shape, texture)
    pictures = len(names) * math.prod(len(amounts) for amounts in values.values())
    check_picture_count(pictures, "faces or amounts")

    shared: Row = {}
    titles: dict[Operation, str] = {}
    notes = []
    if second is not None:
        shared["second"] = second
        titles["morph"] = f"to_{second}_"
    if transform is not None:
        direction = palette.direction(dimension)
        shared["dimension"] = direction.words
        titles["transform"] = direction.title
        notes.append(f"A transform of 100% is {direction.words}.")
    if only is not None:
        shared["only"] = only

    with reporting_to(progress), easel_for(study, space, out, "mix") as easel:

        def draw(combination: tuple[Any, ...]) -> None:
            name, *numbers = combination
            amounts = dict(zip(values, numbers, strict=True))
            used_dimension = None if transform is None else dimension
            face = palette.face(Recipe(name, second, used_dimension, as_amounts(amounts, only)))
            columns = {_column(operation): amount for operation, amount in amounts.items()}
            easel.add(_stem(name, amounts, titles, only), face, face=name, **shared, **columns)

        first, *others = product(names, *values.values())
        draw(first)  # alone, so that what all the pictures share is worked out just once
        parallel_map(draw, others, "Drawing faces")
    if palette.labels:
        notes = [*palette.labels.notes(), *notes]
    easel.made.notes += notes
    return easel.made


def as_amounts(amounts: Mapping[Operation, float], only: str | None) -> Amounts:
    """An operation that is not named is not applied."""
    sds = {operation: sd for operation, sd in amounts.items() if isinstance(operation, tuple)}
    return Amounts(
        k=int(amounts["k"]) if "k" in amounts else None,
        morph=amounts.get("morph", 0),
        caricature=amounts.get("caricature", 0),
        transform=amounts.get("transform", 0),
        sds=sds,
        only=only,
    )


def _check_partners(
    second: str | None, morph: Numbers | None, dimension: Dimension, transform: Numbers | None
) -> None:
    if morph is not None and second is None:
        raise FacespaceError("Name the `second` face, which `morph` leads to.")
    if morph is None and second is not None:
        raise FacespaceError("Say with `morph` how far to go towards `second`, in percent.")
    if transform is None and dimension != Dimension():
        raise FacespaceError("Say with `transform` how far to go that way, in percent.")


def _levels(space: Space, k: int | Sequence[int], ends: list[str | None]) -> list[float]:
    if set(space.names).isdisjoint(ends):
        raise FacespaceError("`k` reconstructs the study's own faces. Name one, not an average.")
    if space.most_components < 1:
        raise FacespaceError("`k` needs the faces of at least three people. Build with more.")
    levels = distinct_values("k", k, math.inf)
    return [whole_number("k", level, 0, space.most_components) for level in levels]


def _distances(
    space: Space, shape: Mapping[int, Numbers] | None, texture: Mapping[int, Numbers] | None
) -> dict[Operation, list[float]]:
    distances: dict[Operation, list[float]] = {}
    for part, moves in zip(PARTS, (shape, texture), strict=True):
        for number, sd in sorted((moves or {}).items()):
            available = len(components_of_part(space, part).variances)
            component = (part, whole_number(part, number, 1, available))
            distances[component] = distinct_values(part, sd, MAX_SD)
    return distances


def _column(operation: Operation) -> str:
    if isinstance(operation, tuple):
        part, number = operation
        return f"{part}{number}_sd"
    return "components" if operation == "k" else f"{operation}_percent"


def _stem(
    name: str, amounts: Mapping[Operation, float], titles: Mapping[Operation, str], only: str | None
) -> str:
    """A file's name, such as `anna_k15_caricature+50_shape1-2`."""
    words = [] if only is None else [f"only_{only}"]
    for operation, amount in amounts.items():
        if operation == "k":
            words.append(f"k{amount:g}")
        elif isinstance(operation, tuple):
            part, number = operation
            words.append(f"{part}{number}{amount:+g}")
        else:
            words.append(f"{titles.get(operation, operation)}{amount:+g}")
    return f"{file_stem(name)}_{file_stem('_'.join(words) or 'unchanged')}"
