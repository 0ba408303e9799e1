"""`facespace landmarks`: carrying templates from a few faces to all, through the dense fields."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key
from facespace.files.writer import writing
from facespace.progress import ProgressCallback, reporting_to, with_progress
from facespace.stimuli.matching.consensus import consensus
from facespace.stimuli.matching.solver import MAX_MIRRORED
from facespace.stimuli.photos.sources import list_files, relative_name
from facespace.stimuli.photos.templates import (
    INNER_LIPS,
    SCHEMES,
    Template,
    is_template,
    read_template,
)
from facespace.stimuli.space import frame
from facespace.stimuli.space.stored import Photograph, Space, open_space
from facespace.wording import count

MAX_MISS = 0.4  # pupil distances, between a template's pupils or mouth and the face's
CLOSED_WEIGHT = 0.01  # as if a closed mouth were open by this much, which says next to nothing


@dataclass(frozen=True)
class Transferred:
    """Each face's template, the faces that gave theirs, and the files that name no face."""

    templates: dict[str, Template]
    seeds: list[str]
    unmatched: list[Path]
    out: Path
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Passed over {path}: the study has no such face." for path in self.unmatched]
        lines += self.notes
        written = count(len(self.templates), "template")
        lines.append(f"Wrote {written} to {self.out}, from {len(self.seeds)} given.")
        return "\n".join(lines)


def to_reference(space: Space, index: int, points: np.ndarray) -> np.ndarray:
    """Where points (n, 2) of one face's photograph lie in the reference, with its mouth closed."""
    in_frame = _in_frame(space, index, points)
    if space.mouth:
        return space.mouth.sides(space.shapes[index]).closed(in_frame)[0]
    return frame.displace(frame.inverted(space.shapes[index]), in_frame)


def to_photograph(
    space: Space, index: int, points: np.ndarray, across: np.ndarray | None = None
) -> np.ndarray:
    """The reverse. `across` is 0 for a point that goes with the upper lip, and 1 with the lower."""
    if space.mouth is None:
        in_frame = frame.displace(space.shapes[index], points)
    else:
        if across is None:
            across = space.mouth.shut.across(*points.T)
        in_frame = space.mouth.sides(space.shapes[index]).opened(points, across)
    return frame.apply(np.array(space.record.photographs[index].placement), in_frame)


def _in_frame(space: Space, index: int, points: np.ndarray) -> np.ndarray:
    return frame.apply(np.linalg.inv(space.record.photographs[index].placement), points)


def landmarks(
    study: PathLike, source: PathLike, out: PathLike, *, progress: ProgressCallback | None = None
) -> Transferred:
    """Write a template for every face of a study, given those of one or more.

    Parameters
    ----------
    study
        The folder that `build` made.
    source
        A folder of `.tem` or `.pts` files with one scheme of points, named like the photographs.
    out
        Where to write a `.tem` file for each face. One that a user made or corrected is never lost.
    progress
        Called as the job goes on. It may raise `Cancelled`.

    Returns
    -------
    Transferred
        Its `templates` hold each face's `points`, in the pixels of its photograph.

    Examples
    --------
    >>> result = facespace.landmarks("study", "seeds", "templates")
    >>> result.templates["anna"].points.shape
    (189, 2)
    """
    space, out = open_space(study), Path(out)
    seed_files, unmatched = _find_seeds(space, Path(source))
    seeds = _read_seeds(space, seed_files)
    placed = np.array([to_reference(space, index, seed.points) for index, seed in seeds.items()])
    has_symmetric_reference = len(space.names) <= MAX_MIRRORED and not space.settings.aligned
    points = consensus(placed, symmetric=has_symmetric_reference and placed.shape[1] in SCHEMES)
    across = _mean_across_the_mouth(space, seeds)
    curves = max((seed.curves for seed in seeds.values()), key=len)
    given_files = {path.resolve() for path in seed_files.values()}

    templates = {}
    photographs = space.record.photographs
    with reporting_to(progress), writing(out, "landmarks", adds=True) as draft:
        for index in with_progress(range(len(photographs)), "Placing points", len(photographs)):
            found = Template(to_photograph(space, index, points, across), curves)
            template = seeds.get(index, found)
            templates[photographs[index].face] = template
            file = f"{_template_stem(photographs[index])}.tem"
            if (out / file).resolve() not in given_files:
                draft.write(file, template.as_tem())
    seed_names = [space.names[index] for index in seeds]
    return Transferred(templates, seed_names, unmatched, out, draft.notes)


def _template_stem(photograph: Photograph) -> str:
    """A face that is named by its folder too has its template in such a folder."""
    file = PurePosixPath(photograph.file)
    if photograph.face in (file.stem, file.name):
        return photograph.face
    return str(file.with_suffix(""))


def _find_seeds(space: Space, source: Path) -> tuple[dict[int, Path], list[Path]]:
    """The template files in `source` by the index of their face, and those that name no face."""
    index_of = {}
    for index, photograph in enumerate(space.record.photographs):
        index_of[name_key(photograph.face)] = index
        index_of[name_key(_template_stem(photograph))] = index
    files, _ = list_files(source)
    seeds: dict[int, Path] = {}
    unmatched = []
    for path in filter(is_template, files):
        with_folders = name_key(relative_name(path.with_suffix(""), source))
        face = index_of.get(with_folders, index_of.get(name_key(path.stem)))
        if face is None:
            unmatched.append(path)
        elif face in seeds:
            raise FacespaceError(
                f"{seeds[face]} and {path} have the same stem, so both are templates of "
                f"{space.names[face]}. Remove one of them."
            )
        else:
            seeds[face] = path
    if not seeds:
        raise FacespaceError(
            f"{source} has no template for a face of the study. Give .tem or .pts files named like "
            f"the photographs, such as {space.names[0]}.tem."
        )
    return dict(sorted(seeds.items())), unmatched


def _read_seeds(space: Space, files: dict[int, Path]) -> dict[int, Template]:
    """Templates that all have one scheme, and that lie on their faces."""
    seeds = {index: read_template(path) for index, path in files.items()}
    first = min(seeds)
    for index, seed in seeds.items():
        if len(seed.points) != len(seeds[first].points):
            raise FacespaceError(
                f"{files[index]} has {len(seed.points)} points, but {files[first]} has "
                f"{len(seeds[first].points)}. Give templates of one kind."
            )
        if not _is_on_its_face(space, index, seed):
            photograph = space.record.photographs[index]
            width, height = photograph.size
            raise FacespaceError(
                f"{files[index]} is not on the face in {photograph.file}, which is {width} x "
                f"{height} px. Was it made for another size or crop? Correct or remove it."
            )
    return seeds


def _is_on_its_face(space: Space, index: int, seed: Template) -> bool:
    named_points = seed.named_points()
    if named_points is None or space.settings.aligned:
        middle = np.median(seed.points, axis=0)
        return bool((middle >= 0).all() and (middle <= space.record.photographs[index].size).all())
    misses = to_reference(space, index, named_points) - space.record.named_points
    return bool(np.abs(misses).max() < MAX_MISS * space.pupil_distance)


def _mean_across_the_mouth(space: Space, seeds: dict[int, Template]) -> np.ndarray | None:
    """Which lip each point goes with. On the lips' line, only an open mouth can show that."""
    if space.mouth is None:
        return None
    shares, weights = [], []
    for index, seed in seeds.items():
        sides = space.mouth.sides(space.shapes[index])
        x, y = _in_frame(space, index, seed.points).T
        shares.append(sides.across(x, y))
        weights.append(np.maximum(sides.gaps(x), CLOSED_WEIGHT))
    across = np.average(shares, axis=0, weights=weights)
    if len(across) in INNER_LIPS:
        upper, lower = INNER_LIPS[len(across)]
        across[upper], across[lower] = 0, 1
    return across
