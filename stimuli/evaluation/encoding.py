"""`facespace encode`: new photographs as faces of an existing space, which they do not change."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facespace.distance import mean_squared_error
from facespace.errors import FacespaceError
from facespace.files.names import file_stem
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each, parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.evaluation.new_faces import NewFaces
from facespace.stimuli.evaluation.scores import score_table
from facespace.stimuli.matching.separation import encode_sources
from facespace.stimuli.photos.sources import find_photographs
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.rendering import condition_name
from facespace.stimuli.sets.writer import Made, SetWriter, tool_folder, writing_set
from facespace.stimuli.space import images
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.stored import Space, open_space
from facespace.stimuli.tools.limits import whole_number
from facespace.study.folder import Study
from facespace.study.paper import MODES, ORIG

MAX_PHOTOGRAPHS = 1000
MAX_LEVELS = 50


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
        lines = [f"Left out {path}: {reason}" for path, reason in self.excluded.items()]
        lines.append(f"Encoded {len(self.faces)} of {len(self.faces) + len(self.excluded)}.")
        levels = "".join(f"{k:>8}" for k in means.index)
        lines.append(f"Image error{levels}  components")
        for mode in MODES:
            errors = "".join(f"{error:8.1%}" for error in means[mode])
            lines.append(f"  {mode:9}{errors}")
        return "\n".join([*lines, str(self.made)])


@one_thread_each()
def encode(
    study: PathLike,
    photos: PathLike,
    *,
    components: int | Sequence[int] | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Encoded:
    """Match new photographs to a study's reference, and reconstruct each from its components.

    Parameters
    ----------
    study : path
        A built study. It does not change.
    photos : path
        A photograph, or a folder of them.
    components : int or list of ints, optional
        The numbers of components to reconstruct from. By default, the study's levels, or all.
    out : path, optional
        The folder to write to. By default, `tools/encode` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Encoded
        The new `faces`, their `scores` and `errors`, and the files that were `excluded`.

    Examples
    --------
    >>> facespace.encode("study", "visitor.png", components=[5, 15]).faces["visitor"]
    """
    space = open_space(study)
    photos = Path(photos)
    if components is None:
        components = Study(study).levels or len(space.names) - 1
    levels = _checked_levels(space, components)
    if not photos.exists():
        raise FacespaceError(f"{photos} does not exist. Name a photograph, or a folder of them.")
    folder = tool_folder(study, out, "encode")
    _check_apart(photos.resolve(), folder.resolve())
    photographs = find_photographs(photos)
    sources = photographs.sources
    if not 0 < len(sources) <= MAX_PHOTOGRAPHS:
        raise FacespaceError(
            f"{photos} holds {len(sources):,} photographs. Name a folder with 1 to "
            f"{MAX_PHOTOGRAPHS:,}."
        )

    with reporting_to(progress), writing_set(folder, "encode", space) as writer:
        found, excluded = encode_sources(space, sources)
        excluded |= photographs.passed_over
        if not found:
            reasons = "".join(f"\n  {path}: {reason}" for path, reason in excluded.items())
            raise FacespaceError(f"No photograph could be encoded.{reasons}")
        faces = {source.name: found[source.path] for source in sources if source.path in found}
        names = list(faces)
        new_faces = NewFaces(space, list(faces.values()))
        for index, twin in new_faces.twins():
            writer.made.notes.append(
                f"{names[index]} seems to be the study's own {space.names[twin]}, so its errors "
                "say nothing of how well a new face is reconstructed."
            )
        scores = score_table(names, new_faces.scores_in_sd())
        errors = _write_reconstructions(writer, new_faces, names, levels)

        # Named for what was encoded, so that a later run leaves these tables beside their pictures.
        series = f"encoded_{file_stem(photos.resolve().name)}"
        writer.add_table(f"{series}_scores.csv", scores.to_dict("records"), series)
        writer.add_table(f"{series}_errors.csv", errors.to_dict("records"), series)
        if excluded:
            rows = [{"file": path.name, "reason": reason} for path, reason in excluded.items()]
            writer.add_table(f"{series}_excluded.csv", rows, series)
    return Encoded(faces, scores, errors, excluded, writer.made)


def _checked_levels(space: Space, components: int | Sequence[int]) -> list[int]:
    levels = sorted(set(np.atleast_1d(components).tolist()))
    if not 1 <= len(levels) <= MAX_LEVELS:
        raise FacespaceError(f"`components` takes 1 to {MAX_LEVELS} values, not {len(levels)}.")
    return [whole_number("components", k, 0, len(space.names) - 1) for k in levels]


def _check_apart(photos: Path, folder: Path) -> None:
    """Refuse a folder in which the next run would take this one's pictures for photographs."""
    if not folder.is_relative_to(photos):
        return
    for path in (folder, *folder.parents):
        if path == photos:
            raise FacespaceError(
                f"{folder} is among the photographs. Name another folder with `out`."
            )
        if Study(path).settings_file.exists():  # a study is never searched for photographs
            return


def _write_reconstructions(
    writer: SetWriter, new_faces: NewFaces, names: Sequence[str], levels: Sequence[int]
) -> pd.DataFrame:
    """Write each face's pictures and its sheet, and return the table of errors."""
    finish = finishing(new_faces.space)

    def write_face(index: int) -> list[Row]:
        name = names[index]
        stem = file_stem(name)
        shared = {"series": f"{stem}_{ORIG}", "face": name}

        def write(picture: Picture) -> np.ndarray:
            image = finish(picture).image
            mode, k = picture.mode, picture.components
            file = f"{stem}_{condition_name(mode, k)}.png"
            writer.add(file, images.encode(image), **shared, mode=mode, components=k)
            return image

        original, by_level = new_faces.pictures(index, levels)
        shown_original = write(original)
        rows, tiles = [], []
        for k, pictures in by_level.items():
            row: Row = {"face": name, "components": k}
            for picture in pictures:
                mse = mean_squared_error(picture.image, original.image)
                row[picture.mode] = mse / new_faces.pixel_variance
            for part in ("texture", "shape"):
                row[part] = new_faces.error(index, part, k)
            rows.append(row)
            tiles.append([shown_original, *(write(picture) for picture in pictures)])
        sheet = images.sheet(tiles, [ORIG, *MODES], [f"k = {k}" for k in levels])
        writer.add(f"{stem}_sheet.png", images.encode(sheet), **shared)
        return rows

    rows_by_face = parallel_map(write_face, range(len(names)), "Reconstructing")
    return pd.DataFrame([row for rows in rows_by_face for row in rows])
