"""Accuracy of the correspondence, as Markdown: python benchmarks/accuracy.py LONDON [VARIANT...]

LONDON is the folder that `facespace fetch london` made.
"""

import csv
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from london_variants import VARIANTS, write_variant

import facespace
from facespace.distance import mean_squared_error
from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching.framing import find_sources
from facespace.stimuli.matching.landmarks import to_photograph, to_reference
from facespace.stimuli.matching.separation import encode_sources
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame, pca
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.stored import Space

INNER = [*range(34), 55, *range(62, 66), *range(67, 109)]  # eyes, base of the nose, brows, lips
JAW = [111, 114, *range(125, 134)]


def copied(paths: Iterable[Path], folder: Path) -> Path:
    folder.mkdir(exist_ok=True, parents=True)
    for path in paths:
        shutil.copyfile(path, folder / path.name)
    return folder


def scored(photos: Sequence[Path]) -> list[Path]:
    return [photo for index, photo in enumerate(photos) if index % 10]


def landmark_errors(study: Path, photos: Sequence[Path], work: Path) -> np.ndarray:
    """Percent of the pupil distance, (scored faces, points), given every tenth face's template."""
    seeds = copied([photo.with_suffix(".tem") for photo in photos[::10]], work / "seeds")
    found = facespace.landmarks(study, seeds, work / "found").templates
    errors = np.full((len(scored(photos)), 189), np.nan)
    for row, photo in zip(errors, scored(photos), strict=True):
        if photo.stem in found:
            true = read_template(photo.with_suffix(".tem")).points
            row[:] = np.hypot(*(found[photo.stem].points - true).T) / np.hypot(*(true[0] - true[1]))
    return 100 * errors


def head_errors(study: Path, made: Sequence[heads.Head]) -> dict[str, tuple[float, float]]:
    """Percent of the pupil distance from the heads' true points, with the fields and with none."""
    space, result = facespace.open_space(study), {}
    for name, parts in {"inner": ("eyes", "brows", "nose", "lips"), "jaw": ("jaw",)}.items():
        points = np.vstack([heads.POINTS[part] for part in parts])
        true = np.array([heads.project(head, points) for head in made])
        reference = np.mean([to_reference(space, i, own) for i, own in enumerate(true)], axis=0)
        found = np.array([to_photograph(space, i, reference) for i in range(len(made))])
        matched, unmatched = (
            np.linalg.norm(p - true, axis=2).mean() for p in (found, true.mean(0))
        )
        result[name] = 100 * matched / frame.PUPIL_DISTANCE, 100 * unmatched / frame.PUPIL_DISTANCE
    return result


def _projection_errors(space: Space, basis: Sequence[Face], faces: Sequence[Face]) -> np.ndarray:
    """Mean squared shape, texture and image errors (3, levels) at 5, 15 and all components."""
    count, errors, made = len(basis), [], []
    for part, products in (("shape", space.shape_gram), ("texture", space.texture_gram)):
        data = np.array([getattr(face, part) for face in (*basis, *faces)])
        gram = products(data)
        axes = pca.Components(gram[:count, :count]).axes
        mean = np.pad(np.full(count, 1 / count), (0, len(faces)))
        own = np.eye(len(data))[count:]
        axes = np.pad(axes, ((0, 0), (0, len(faces))))
        scores = (own - mean) @ gram @ axes.T
        weights = np.array([mean + scores[:, :k] @ axes[:k] for k in (5, 15, count)])
        errors.append(np.vecdot((weights - own) @ gram, weights - own).mean(axis=1))
        made.append(pca.combine(weights, data))
    render = space.renderer.render
    images = [
        [
            mean_squared_error(render(Face(s, t)), render(f))
            for s, t, f in zip(*level, faces, strict=True)
        ]
        for level in zip(*made, strict=True)
    ]
    return np.array([*errors, np.mean(images, axis=1)])


def held_out_errors(
    study: Path, basis: Sequence[Path], held_out: Sequence[Path], work: Path
) -> tuple[np.ndarray, np.ndarray]:
    """Errors of some faces on one basis: as members of `study`, and encoded after a build."""
    whole = facespace.open_space(study)
    members = ([whole.face(photo.stem) for photo in group] for group in (basis, held_out))
    part = facespace.build(copied(basis, work / "basis"), work / "part", components=[1]).space
    new = encode_sources(part, find_sources(copied(held_out, work / "new")))[0]
    assert len(new) == len(held_out)
    own = [part.face(name) for name in part.names]
    return _projection_errors(whole, *members), _projection_errors(part, own, list(new.values()))


def _row(name: str, errors: np.ndarray) -> None:
    inner, jaw = errors[:, INNER].mean(axis=1), errors[:, JAW].mean(axis=1)
    figures = f"{np.nanmean(inner):.2f} | {np.nanmax(inner):.1f} | {np.nanmean(jaw):.1f}"
    print(f"| {name} | {len(inner)} | {figures} | {np.isnan(inner).sum()} |", flush=True)


def _measured(photos: Sequence[Path], work: Path) -> np.ndarray:
    built = facespace.build(copied(photos, work / "photos"), work / "study")
    for line in [*built.space.record.excluded.items(), *built.space.record.lookalikes]:
        print(*line, file=sys.stderr)
    return landmark_errors(work / "study", photos, work)


def main(london: Path, variants: Sequence[str], work: Path) -> None:
    photos = sorted(london.glob("[!.]*.jpg"))
    print("| Set | Scored faces | Inner | Worst face | Jaw | Left out |\n|---|--:|--:|--:|--:|--:|")
    _row("London", errors := _measured(photos, work / "london"))
    info = next(p for p in (london, london.parent) if (p / "london_info.csv").exists())
    with (info / "london_info.csv").open() as file:
        labels = {row["face_id"]: row for row in csv.DictReader(file)}
    for column in ("face_gender", "face_eth"):
        groups = np.array([labels[photo.stem[:3]][column] for photo in scored(photos)])
        for group in np.unique(groups):
            _row(f"London: {group.replace('_', ' ')}", errors[groups == group])
    for count in (20, 40):
        parts = [photos[i :: len(photos) // count][:count] for i in range(len(photos) // count)]
        errors = np.vstack([_measured(p, work / f"{count}-{i}") for i, p in enumerate(parts)])
        _row(f"{len(parts)} sets of {count}", errors)
    for name in variants:
        write_variant(name, photos, work / name / "all")
        own = sorted((work / name / "all").glob("*.jpg"))
        _row(name.replace("_", " ").capitalize(), _measured(own, work / name))

    folds = [
        held_out_errors(work / "london/study", rest, photos[i::6], work / f"fold{i}")
        for i in range(6)
        if (rest := [photo for photo in photos if photo not in photos[i::6]])
    ]
    members, new = np.mean(folds, axis=0)
    print("\n| Error of new faces over members' | 5 | 15 | All 84 |\n|---|--:|--:|--:|")
    for name, gaps in zip(("Shape", "Texture", "BTH image"), new / members - 1, strict=True):
        print(f"| {name} |", *(f"{gap:+.1%} |" for gap in gaps))

    facespace.write_heads(work / "heads", 100, 1996)
    facespace.build(work / "heads", work / "heads-study", aligned=True)
    for name, (matched, none) in head_errors(
        work / "heads-study", heads.make_heads(100, 1996)
    ).items():
        print(f"\nSynthetic heads, {name}: {matched:.2f} ({none:.2f} with no field)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2:] or list(VARIANTS), Path(folder))
