"""`facespace encode`: new photographs as faces of an existing space, which they do not change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facespace.distance import mean_squared_error
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.projection import grams_of, project, remaining, weights_at
from facespace.stimuli.evaluation.scores import score_table, standard
from facespace.stimuli.matching.framing import find_sources
from facespace.stimuli.matching.separation import encode_sources
from facespace.stimuli.sets.drawing import output_for
from facespace.stimuli.sets.output import Made, Output, Row, file_stem, tool_folder, within
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.images import encode as png
from facespace.stimuli.space.images import sheet
from facespace.stimuli.space.pca import combine
from facespace.stimuli.space.reconstructions import Picture, finishing
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study
from facespace.study.paper import MODES, ORIG

MAX_PHOTOGRAPHS = 1000
MAX_LEVELS = 50
TWIN = 0.2  # of the usual squared distance between a texture and its nearest neighbour


@dataclass(frozen=True)
class Encoded:
    """The new `faces` by name, their `scores` and `errors`, and why any file was `excluded`."""

    faces: dict[str, Face]
    scores: pd.DataFrame
    errors: pd.DataFrame
    excluded: dict[Path, str]
    made: Made

    def __str__(self) -> str:
        means = self.errors.groupby("components").mean(numeric_only=True)
        lines = [f"Left out {path}: {why}" for path, why in self.excluded.items()]
        lines.append(f"Encoded {len(self.faces)} of {len(self.faces) + len(self.excluded)}.")
        lines.append("Image error" + "".join(f"{k:>8}" for k in means.index) + "  components")
        lines += [f"  {mode:9}" + "".join(f"{e:8.1%}" for e in means[mode]) for mode in MODES]
        return "\n".join([*lines, str(self.made)])


def encode(
    study: PathLike,
    photos: PathLike,
    *,
    components: int | Sequence[int] | None = None,
    out: PathLike | None = None,
) -> Encoded:
    """Match a photograph, or a folder of them, and reconstruct each from k components.

    The levels are the study's unless `components` gives others.
    """
    space, photos = open_space(study), Path(photos)
    given = Study(study).levels if components is None else np.atleast_1d(components).tolist()
    levels = sorted(set(given))
    within("The number of --components", len(levels), 1, MAX_LEVELS)
    for k in levels:
        within("--components", k, 0, len(space.names) - 1)
    if not photos.exists():
        raise FacespaceError(f"{photos} does not exist. Name a photograph, or a folder of them.")
    _check_apart(photos.resolve(), tool_folder(study, out, "encode").resolve())
    sources = find_sources(photos)
    if not 0 < len(sources) <= MAX_PHOTOGRAPHS:
        raise FacespaceError(
            f"{photos} holds {len(sources):,} photographs. Name a folder with 1 to "
            f"{MAX_PHOTOGRAPHS:,} (JPEG, PNG, TIFF, BMP, WebP or HEIC)."
        )
    with output_for(study, space, out, "encode") as output:
        found, excluded = encode_sources(space, sources)
        if not found:
            reasons = "".join(f"\n  {path}: {why}" for path, why in excluded.items())
            raise FacespaceError(f"No photograph could be encoded.{reasons}")
        faces = {path.stem: face for path, face in found.items()}
        scores, errors = _reconstruct(space, faces, levels, output)
        # Named for what was encoded, so that a later run leaves these tables beside their pictures.
        series = f"encoded_{file_stem(photos.resolve().name)}"
        output.table(f"{series}_scores.csv", scores.to_dict("records"), series)
        output.table(f"{series}_errors.csv", errors.to_dict("records"), series)
        if excluded:
            rows = [{"file": path.name, "reason": why} for path, why in excluded.items()]
            output.table(f"{series}_excluded.csv", rows, series)
    return Encoded(faces, scores, errors, excluded, output.made)


def _check_apart(photos: Path, folder: Path) -> None:
    """Refuse a folder in which the next run would take this one's pictures for photographs."""
    between = [p for p in (folder, *folder.parents) if p != photos and p.is_relative_to(photos)]
    if folder.is_relative_to(photos) and not any(Study(p).settings_file.exists() for p in between):
        raise FacespaceError(f"{folder} is among the photographs. Name another folder with --out.")


def _twins(products: np.ndarray, count: int) -> np.ndarray:
    """Pairs of a new face and one of the first `count`, too near to be two photographs."""
    lengths = products.diagonal()
    distances = (lengths[:, None] + lengths - 2 * products)[:, :count]
    usual = np.median(np.sort(distances[:count])[:, 1])
    return np.argwhere(distances[count:] < TWIN * usual)


def _reconstruct(
    space: Space, faces: dict[str, Face], levels: Sequence[int], output: Output
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write each face's pictures, and return the tables of scores and errors."""
    renderer, finish, names = space.renderer, finishing(space), list(faces)
    known, new = np.split(np.arange(len(space.names) + len(faces)), [len(space.names)])
    grams = grams_of(
        space,
        np.concatenate([space.originals, parallel_map(renderer.render, list(faces.values()))]),
        np.concatenate([space.textures, [face.texture.astype("u1") for face in faces.values()]]),
        np.concatenate([space.shapes, [face.shape for face in faces.values()]]),
    )
    fits = {part: project(products, known, new) for part, products in grams.items()}
    variances = {part: pca.variances.sum() for part, (pca, _) in fits.items()}
    distances = {  # squared, from the study's mean
        part: g[new, new] - 2 * g[np.ix_(new, known)].mean(axis=1) + g[np.ix_(known, known)].mean()
        for part, g in grams.items()
    }
    output.made.notes += [
        f"{names[index]} seems to be the study's own {space.names[twin]}, so its errors say "
        "nothing of how well a new face is reconstructed."
        for index, twin in _twins(grams["texture"], len(known))
    ]

    def one(index: int) -> list[Row]:
        name, face = names[index], faces[names[index]]
        weights = {part: weights_at(pca, own[index], levels) for part, (pca, own) in fits.items()}
        shapes = combine(weights["shape"], space.shapes)
        textures = combine(weights["texture"], space.textures)
        pixels, ghosts = (
            combine(weights["pixels"], data) for data in (space.originals, space.alphas)
        )
        own = renderer.warp(face.shape)
        original = Picture(ORIG, None, own.draw(face.texture), own.alpha)

        def write(picture: Picture) -> np.ndarray:
            image, stem, k = finish(picture).image, file_stem(name), picture.components
            file = f"{stem}_{picture.mode}{'' if k is None else k}.png"
            output.add(file, png(image), f"{stem}_ORIG", face=name, mode=picture.mode, components=k)
            return image

        rows, tiles, shown = [], [], write(original)
        for k, shape, texture, image, ghost in zip(
            levels, shapes, textures, pixels, ghosts, strict=True
        ):
            warp = renderer.warp(shape)
            pictures = [
                Picture("TEX", k, own.draw(texture), own.alpha),
                Picture("SHP", k, warp.draw(face.texture), warp.alpha),
                Picture("BTH", k, warp.draw(texture), warp.alpha),
                Picture("PIX", k, image, ghost),
            ]
            row: Row = {"face": name, "components": k}
            for picture in pictures:
                error = mean_squared_error(picture.image, original.image) * image.size
                row[picture.mode] = error / variances["pixels"]
            for part in ("texture", "shape"):
                left = remaining(distances[part][index], fits[part][1][index] ** 2, k + 1)[k]
                row[part] = left / variances[part]
            rows.append(row)
            tiles.append([shown, *map(write, pictures)])
        page = sheet(tiles, [ORIG, *MODES], [f"k = {k}" for k in levels])
        output.add(f"{file_stem(name)}_sheet.png", png(page), f"{file_stem(name)}_ORIG", face=name)
        return rows

    errors = parallel_map(one, range(len(names)), "Reconstructing")
    parts = {part: standard(pca, own, pca.count) for part, (pca, own) in fits.items()}
    return score_table(names, parts), pd.DataFrame(row for rows in errors for row in rows)
