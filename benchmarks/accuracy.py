"""Accuracy of the correspondence, as Markdown: python benchmarks/accuracy.py LONDON [VARIANT...]

LONDON is the folder that `facespace fetch london` made.
"""

import csv
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from london_variants import POINT_COUNT, VARIANTS, write_variant

import facespace
from facespace.distance import mean_squared_error
from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching.landmarks import to_photograph, to_reference
from facespace.stimuli.matching.separation import encode_sources
from facespace.stimuli.photos.sources import find_photographs
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame, pca
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space

INNER = [*range(34), 55, *range(62, 66), *range(67, 109)]  # eyes, base of the nose, brows, lips
JAW = [111, 114, *range(125, 134)]
EARS, HAIRLINE = list(range(115, 125)), list(range(134, 145))
HEAD_PARTS = {"inner": ("eyes", "brows", "nose", "lips"), "jaw": ("jaw",)}
SEED_EVERY = 10  # every tenth face gives its template, and the others are scored
FOLDS = 6
PAIRS = 25


def copied(paths: Iterable[Path], folder: Path) -> Path:
    folder.mkdir(exist_ok=True, parents=True)
    for path in paths:
        shutil.copyfile(path, folder / path.name)
    return folder


def scored(photos: Sequence[Path]) -> list[Path]:
    return [photo for index, photo in enumerate(photos) if index % SEED_EVERY != 0]


def landmark_errors(study: Path, photos: Sequence[Path], work: Path) -> np.ndarray:
    """Percent of the pupil distance, (scored faces, points). A left-out face's are NaN."""
    seeds = copied([photo.with_suffix(".tem") for photo in photos[::SEED_EVERY]], work / "seeds")
    found = facespace.landmarks(study, seeds, work / "found").templates
    errors = np.full((len(scored(photos)), POINT_COUNT), np.nan)
    for row, photo in enumerate(scored(photos)):
        if photo.stem in found:
            true = read_template(photo.with_suffix(".tem")).points
            pupil_distance = np.linalg.norm(true[0] - true[1])
            errors[row] = np.linalg.norm(found[photo.stem].points - true, axis=1) / pupil_distance
    return 100 * errors


def carried_errors(study: Path, pair: Sequence[Path]) -> np.ndarray:
    """Percent of the pupil distance, (2, points), when each template is carried to the other."""
    space = facespace.open_space(study)
    rows = [space.names.index(photo.stem) for photo in pair]
    true = [read_template(photo.with_suffix(".tem")).points for photo in pair]
    errors = []
    for giver, taker in ((0, 1), (1, 0)):
        found = to_photograph(space, rows[taker], to_reference(space, rows[giver], true[giver]))
        pupil_distance = np.linalg.norm(true[taker][0] - true[taker][1])
        errors.append(np.linalg.norm(found - true[taker], axis=1) / pupil_distance)
    return 100 * np.array(errors)


def head_errors(study: Path, made: Sequence[heads.Head]) -> dict[str, tuple[float, float]]:
    """Percent of the pupil distance from the heads' true points, with the fields and with none."""

    def percent(misses: np.ndarray) -> float:
        return 100 * np.linalg.norm(misses, axis=2).mean() / frame.PUPIL_DISTANCE

    space, errors = facespace.open_space(study), {}
    for name, parts in HEAD_PARTS.items():
        on_surface = np.vstack([heads.POINTS[part] for part in parts])
        true = np.array([heads.project(head, on_surface) for head in made])
        in_reference = [to_reference(space, face, points) for face, points in enumerate(true)]
        mean = np.mean(in_reference, axis=0)
        found = np.array([to_photograph(space, face, mean) for face in range(len(made))])
        errors[name] = percent(found - true), percent(true.mean(axis=0) - true)
    return errors


def _projected(
    basis: list[np.ndarray], new: list[np.ndarray], gram_of: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """`new` shapes or textures at 5, 15 and all components of a `basis`, and each level's error."""
    data, count = np.array([*basis, *new]), len(basis)
    gram = gram_of(data)
    # Each of these holds weights on all of `data`.
    mean = np.pad(np.full(count, 1 / count), (0, len(new)))
    axes = np.pad(pca.Components(gram[:count, :count]).axes, ((0, 0), (0, len(new))))
    originals = np.eye(len(data))[count:]
    scores = (originals - mean) @ gram @ axes.T
    weights = np.array([mean + scores[:, :k] @ axes[:k] for k in (5, 15, count)])
    misses = weights - originals
    return pca.combine(weights, data), np.vecdot(misses @ gram, misses).mean(axis=1)


def _projection_errors(space: Space, basis: Sequence[Face], faces: Sequence[Face]) -> np.ndarray:
    """Mean squared shape, texture and image errors (3, levels) at 5, 15 and all components."""
    shapes, shape_errors = _projected(
        [face.shape for face in basis], [face.shape for face in faces], space.shape_gram
    )
    textures, texture_errors = _projected(
        [face.texture for face in basis], [face.texture for face in faces], space.texture_gram
    )
    originals = [space.renderer.render(face) for face in faces]
    image_errors = np.empty(shapes.shape[:2])
    for level, face in np.ndindex(image_errors.shape):
        image = space.renderer.render(Face(shapes[level, face], textures[level, face]))
        image_errors[level, face] = mean_squared_error(image, originals[face])
    return np.array([shape_errors, texture_errors, image_errors.mean(axis=1)])


def held_out_errors(
    study: Path, basis: Sequence[Path], held_out: Sequence[Path], work: Path
) -> tuple[np.ndarray, np.ndarray]:
    """Errors of some faces on one basis: as members of `study`, and encoded after a build."""
    whole = facespace.open_space(study)
    as_members = _projection_errors(
        whole,
        basis=[whole.face(photo.stem) for photo in basis],
        faces=[whole.face(photo.stem) for photo in held_out],
    )
    part = facespace.build(copied(basis, work / "basis"), work / "part", components=[1]).space
    encoded, excluded = encode_sources(
        part, find_photographs(copied(held_out, work / "new")).sources
    )
    assert not excluded, excluded
    as_new = _projection_errors(
        part, basis=[part.face(name) for name in part.names], faces=list(encoded.values())
    )
    return as_members, as_new


def _print_row(name: str, errors: np.ndarray) -> None:
    inner, jaw = errors[:, INNER].mean(axis=1), errors[:, JAW].mean(axis=1)
    figures = f"{np.nanmean(inner):.2f} | {np.nanmax(inner):.1f} | {np.nanmean(jaw):.2f}"
    print(f"| {name} | {len(inner)} | {figures} | {np.isnan(inner).sum()} |", flush=True)


def _measured(photos: Sequence[Path], work: Path) -> np.ndarray:
    """The `landmark_errors` of photographs that are built without their templates."""
    built = facespace.build(copied(photos, work / "photos"), work / "study")
    for line in [*built.space.record.excluded.items(), *built.space.record.lookalikes]:
        print(*line, file=sys.stderr)
    return landmark_errors(work / "study", photos, work)


def _print_groups(london: Path, photos: Sequence[Path], errors: np.ndarray) -> None:
    """A row for each self-reported gender and ethnicity."""
    table = london / "london_info.csv"
    if not table.exists():
        table = london.parent / table.name
    with table.open() as file:
        labels = {row["face_id"]: row for row in csv.DictReader(file)}
    people = [photo.stem.partition("_")[0] for photo in scored(photos)]
    for column in ("face_gender", "face_eth"):
        groups = np.array([labels[person][column] for person in people])
        for group in np.unique(groups):
            _print_row(f"London: {group.replace('_', ' ')}", errors[groups == group])


def _print_small_sets(photos: Sequence[Path], size: int, work: Path) -> None:
    set_count = len(photos) // size
    errors = [
        _measured(photos[number::set_count][:size], work / f"{size}-{number}")
        for number in range(set_count)
    ]
    _print_row(f"{set_count} sets of {size}", np.vstack(errors))


def _print_pairs(study: Path, photos: Sequence[Path], work: Path) -> None:
    alone, in_the_set = [], []
    for number in range(PAIRS):
        pair = [photos[number], photos[number + len(photos) // 2]]
        facespace.build(copied(pair, work / f"pair{number}"), work / f"pair{number}-study")
        alone.append(carried_errors(work / f"pair{number}-study", pair))
        in_the_set.append(carried_errors(study, pair))
    _print_row(f"{PAIRS} pairs, each alone", np.vstack(alone))
    _print_row("Those pairs, within London", np.vstack(in_the_set))


def _print_whole_heads(photos: Sequence[Path], work: Path) -> None:
    facespace.build(copied(photos, work / "photos"), work / "study", mask="head")
    errors = landmark_errors(work / "study", photos, work)
    print("\n| Whole heads | Inner | Jaw | Ears | Hairline |\n|---|--:|--:|--:|--:|")
    means = [np.nanmean(errors[:, points]) for points in (INNER, JAW, EARS, HAIRLINE)]
    print("| London |", *(f"{mean:.2f} |" for mean in means))


def _print_held_out(study: Path, photos: Sequence[Path], work: Path) -> None:
    errors = []
    for fold in range(FOLDS):
        held_out = photos[fold::FOLDS]
        basis = [photo for photo in photos if photo not in held_out]
        errors.append(held_out_errors(study, basis, held_out, work / f"fold{fold}"))
    members, new = np.mean(errors, axis=0)
    print("\n| Error of new faces over members' | 5 | 15 | All 84 |\n|---|--:|--:|--:|")
    for name, gaps in zip(("Shape", "Texture", "BTH image"), new / members - 1, strict=True):
        print(f"| {name} |", *(f"{gap:+.1%} |" for gap in gaps))


def _print_heads(work: Path) -> None:
    facespace.write_heads(work / "heads", count=100, seed=1996)
    facespace.build(work / "heads", work / "heads-study", aligned=True)
    errors = head_errors(work / "heads-study", heads.make_heads(count=100, seed=1996))
    for name, (matched, unmatched) in errors.items():
        print(f"\nSynthetic heads, {name}: {matched:.2f} ({unmatched:.2f} with no field)")


def main(london: Path, variants: Sequence[str], work: Path) -> None:
    photos = sorted(path for path in london.glob("*.jpg") if not path.name.startswith("."))
    print("| Set | Scored faces | Inner | Worst face | Jaw | Left out |\n|---|--:|--:|--:|--:|--:|")
    errors = _measured(photos, work / "london")
    _print_row("London", errors)
    _print_groups(london, photos, errors)
    for size in (20, 40):
        _print_small_sets(photos, size, work)
    _print_pairs(work / "london/study", photos, work)
    for name in variants:
        write_variant(name, photos, work / name / "all")
        changed = sorted((work / name / "all").glob("*.jpg"))
        _print_row(name.replace("_", " ").capitalize(), _measured(changed, work / name))
    _print_whole_heads(photos, work / "whole")
    _print_held_out(work / "london/study", photos, work)
    _print_heads(work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2:] or list(VARIANTS), Path(folder))
