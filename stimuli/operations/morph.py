"""Faces between faces: averages, morph continua, and random draws."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key
from facespace.parallel import parallel_map
from facespace.stimuli.sets.drawing import MAX_PERCENT, easel_for, scaled
from facespace.stimuli.sets.labels import Labels, as_list
from facespace.stimuli.sets.output import MAX_SEED, Made, file_stem, within
from facespace.stimuli.sets.selection import (
    Texts,
    blend,
    chosen,
    indices,
    labels_of,
    mean_of,
    member,
    needed,
)
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import resized
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

MAX_STEPS = 1000
MAX_RANDOM = 10_000
MAX_SPREAD = 4
# An animation is a preview, and its frames are all in memory at once.
ANIMATION_PX, ANIMATION_FRAMES, SWEEP_MS = 512, 50, 2000


def average(
    study: PathLike,
    faces: Texts = (),
    *,
    labels: PathLike | None = None,
    where: Texts = (),
    by: str | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Made:
    """Average all faces, or those that are named or meet `where`; `by` a column, each group."""
    space, faces, where = open_space(study), as_list(faces), as_list(where)
    table = labels_of(space, labels, face_column)
    found = chosen(space, faces, table, where)
    title = [space.names[index] for index in found] if faces else where
    groups, column = {"+".join(title) or "all": np.array(found)}, None
    if by is not None:
        table = needed(table, "--by")
        column = table.column(by)
        groups = {
            "+".join([*title, f"{column}={value}"]): own
            for value, own in table.groups(column, found).items()
        }
    with easel_for(study, space, out, "average") as easel:
        for name, own in groups.items():
            listed = "; ".join(space.names[index] for index in own)
            easel.add(f"average_{file_stem(name)}", mean_of(space, own), n=len(own), faces=listed)
    made = easel.output.made
    made.notes += table.notes(column) if table else []
    made.notes += [f"{row['file']} is the average of {row['n']} faces." for row in made.rows[:20]]
    return made


def _end(space: Space, name: str, labels: Labels | None) -> tuple[str, Face]:
    """One end of a continuum: a face, the word `average`, or the average of COLUMN=VALUE."""
    if name_key(name) not in map(name_key, space.names):
        if name_key(name) == "average":
            return "average", space.average
        if "=" in name:
            return name_key(name), mean_of(space, needed(labels, name).where(name))
    (index,) = indices(space, name)
    return space.names[index], member(space, index)


def _span(option: str, percent: float | Sequence[float]) -> tuple[float, float]:
    values = np.atleast_1d(percent).tolist()
    if len(values) not in (1, 2):
        raise FacespaceError(f"{option} takes FROM,TO in percent, or one value to hold throughout.")
    for value in values:
        within(option, value, -MAX_PERCENT, MAX_PERCENT)
    return values[0], values[-1]


def morph(
    study: PathLike,
    first: str,
    second: str,
    *,
    steps: int = 11,
    shape: float | Sequence[float] = (0, 100),
    texture: float | Sequence[float] = (0, 100),
    labels: PathLike | None = None,
    face_column: str | None = None,
    out: PathLike | None = None,
) -> Made:
    """Write a continuum. `shape` and `texture` run from and to a percentage of `second`."""
    within("--steps", steps, 1, MAX_STEPS)
    spans = {"shape": _span("--shape", shape), "texture": _span("--texture", texture)}
    space = open_space(study)
    table = labels_of(space, labels, face_column)
    (one, start), (other, end) = (_end(space, name, table) for name in (first, second))
    series = f"{file_stem(one)}_to_{file_stem(other)}" + "".join(
        f"_{part}{low:g}" + f"to{high:g}" * (low != high)
        for part, (low, high) in spans.items()
        if (low, high) != (0, 100)
    )
    low, high = np.array([*spans.values()]).T
    percents = np.linspace(low, high, steps) if steps > 1 else np.array([(low + high) / 2])
    shown = set(np.linspace(0, steps - 1, ANIMATION_FRAMES).round())

    with easel_for(study, space, out, "morph") as easel:

        def draw(step: int) -> Image.Image | None:
            share = percents[step] / 100
            image = easel.add(
                f"{series}_{step:03}",
                scaled(start, *(1 - share)) + scaled(end, *share),
                series,
                first=one,
                second=other,
                shape_percent=round(percents[step, 0], 4),
                texture_percent=round(percents[step, 1], 4),
            )
            size = min(len(image), ANIMATION_PX)
            return Image.fromarray(resized(image, size)) if step in shown else None

        frames = list(filter(None, parallel_map(draw, range(steps), "Morphing")))
        if steps > 1:
            easel.output.add(f"{series}.gif", _animation(frames), series, first=one, second=other)
    easel.output.made.notes += table.notes() if table else []
    return easel.output.made


def _animation(frames: Sequence[Image.Image]) -> bytes:
    """A GIF that runs there and back."""
    content, rest = io.BytesIO(), [*frames[1:], *frames[-2:0:-1]]
    duration = max(SWEEP_MS // len(frames), 40)
    frames[0].save(content, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
    return content.getvalue()


def random_faces(
    study: PathLike,
    count: int = 20,
    *,
    seed: int | None = None,
    spread: float = 1,
    components: int | None = None,
    out: PathLike | None = None,
) -> Made:
    """Draw faces from the normal distribution that fits the study's, with `spread` times its SD.

    Shape and texture share one draw, so they go together as they do in the study's faces.
    """
    within("--count", count, 1, MAX_RANDOM)
    within("--spread", spread, 0, MAX_SPREAD)
    space = open_space(study)
    n, seed = len(space.names), Study(study).settings.seed if seed is None else seed
    within("--seed", seed, 0, MAX_SEED)
    series, keep = f"random{seed}" + f"_spread{spread:g}" * (spread != 1), []
    if components is not None:
        within("--components", components, 1, n - 1)
        series += f"_k{components}"
        both = (space.shape_components, space.texture_components)
        keep = [pca.scores[:, :components] @ pca.axes[:components] for pca in both]

    with easel_for(study, space, out, "random") as easel:

        def draw(number: int) -> None:
            normal = np.random.default_rng([seed, number]).standard_normal(n)
            weights = (normal - normal.mean()) * spread / np.sqrt(n - 1)
            drafts = [blend(space, 1 / n + w) for w in [weights @ k for k in keep] or [weights]]
            face = Face(drafts[0].shape, drafts[-1].texture)
            facts = {"seed": seed, "spread": spread, "components": components or n - 1}
            easel.add(f"{series}_{number:05}", face, series, **facts)

        parallel_map(draw, range(1, count + 1), "Drawing faces")
    return easel.output.made
