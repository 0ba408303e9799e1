"""`facespace landmarks`: carrying templates from a few faces to all, through the dense fields."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key, staged
from facespace.stimuli.photos import templates
from facespace.stimuli.photos.reading import by_stem, find_files
from facespace.stimuli.photos.templates import Template
from facespace.stimuli.space import frame
from facespace.stimuli.space.stored import Space, open_space

WRITTEN = ".written"  # digests of the templates in an output folder that no user has corrected
MAX_MISS = 0.4 * frame.PUPIL_DISTANCE  # between a template's pupils or mouth and the face's


@dataclass(frozen=True)
class Transferred:
    """Each face's template, the faces that gave theirs, and the files that name no face."""

    templates: dict[str, Template]
    seeds: list[str]
    unmatched: list[Path]
    out: Path

    def __str__(self) -> str:
        lines = [f"Passed over {path}: the study has no such face." for path in self.unmatched]
        done = f"Wrote {len(self.templates)} templates to {self.out}, from {len(self.seeds)} given."
        return "\n".join([*lines, done])


def to_reference(space: Space, index: int, points: np.ndarray) -> np.ndarray:
    """Where points (n, 2) of one face's photograph lie in the reference."""
    in_frame = frame.apply(np.linalg.inv(space.record.photographs[index].placement), points)
    return frame.displace(frame.inverted(space.shapes[index]), in_frame)


def to_photograph(space: Space, index: int, points: np.ndarray) -> np.ndarray:
    """Where points (n, 2) of the reference lie in one face's photograph."""
    placement = np.array(space.record.photographs[index].placement)
    return frame.apply(placement, frame.displace(space.shapes[index], points))


def landmarks(study: PathLike, source: PathLike, out: PathLike) -> Transferred:
    """Write a `.tem` file for every face to `out`, given templates for one or more in `source`."""
    space, out = open_space(study), Path(out)
    paths = by_stem(find_files(Path(source), templates.SUFFIXES))
    given = {i: paths.pop(key) for i, key in enumerate(map(name_key, space.names)) if key in paths}
    if not given:
        raise FacespaceError(
            f"{source} has no template for a face of the study. Give .tem or .pts files named like "
            f"the photographs, such as {space.names[0]}.tem."
        )
    seeds = {index: templates.read_template(path) for index, path in given.items()}
    first = min(seeds)
    for index, seed in seeds.items():
        if len(seed.points) != len(seeds[first].points):
            raise FacespaceError(
                f"{given[index]} has {len(seed.points)} points, but {given[first]} has "
                f"{len(seeds[first].points)}. Give templates of one kind."
            )
        _check_fit(space, index, seed, given[index])
    placed = np.sort([to_reference(space, i, seed.points) for i, seed in seeds.items()], axis=0)
    points = placed[len(seeds) // 10 : len(seeds) - len(seeds) // 10].mean(axis=0)  # trimmed
    curves = max((seed.curves for seed in seeds.values()), key=len)
    made = {
        name: seeds.get(index) or Template(to_photograph(space, index, points), curves)
        for index, name in enumerate(space.names)
    }
    _write(made, out, [path.resolve() for path in given.values()])
    return Transferred(made, [space.names[i] for i in seeds], list(paths.values()), out)


def _check_fit(space: Space, index: int, seed: Template, path: Path) -> None:
    photograph, named = space.record.photographs[index], seed.named_points()
    if named is None or space.settings.aligned:
        middle = np.median(seed.points, axis=0)
        fits = (middle >= 0).all() and (middle <= photograph.size).all()
    else:
        fits = (
            np.abs(to_reference(space, index, named) - space.record.named_points).max() < MAX_MISS
        )
    if not fits:
        raise FacespaceError(
            f"{path} is not on the face in {photograph.file}, which is {photograph.size[0]} x "
            f"{photograph.size[1]} px. Was it made for another size or crop? Correct or remove it."
        )


def _write(made: dict[str, Template], out: Path, seeds: list[Path]) -> None:
    """Write templates, over no file but those that an earlier run wrote."""
    ours = (out / WRITTEN).read_text().split() if (out / WRITTEN).is_file() else []
    with staged(out) as draft:
        for name, template in made.items():
            path, content = out / f"{name}.tem", template.as_tem().encode()
            if path.resolve() in seeds:
                continue
            ours.append(hashlib.sha256(content).hexdigest())
            if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() not in ours:
                raise FacespaceError(
                    f"{path} was made or corrected by someone else, and would be lost. "
                    "Name a new folder with --out."
                )
            (draft / path.name).write_bytes(content)
        (draft / WRITTEN).write_text("\n".join(sorted(set(ours))))
