"""`facespace sheets`: the two papers' picture figures, as captioned PNG files."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.parallel import one_thread_each
from facespace.progress import ProgressCallback, reporting_to, with_progress
from facespace.stimuli.evaluation import illustrations
from facespace.stimuli.sets.selection import Texts, named_indices
from facespace.stimuli.sets.writer import NAME_SEPARATOR, Made, tool_folder, writing_set
from facespace.stimuli.space.images import encode, resized, sheet
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

SHEETS = 5
SDS = (6, 4, 2, 0, -2, -4, -6)
USUAL_COMPONENTS = 6  # as in the 1995 paper
MAX_FACES = 24
MAX_LOWER_LEVELS = 5  # of the study's, before all components
MIN_TILE_PX = 160  # which a caption needs
MAX_NAME_IN_CAPTION = 12
MAX_SHEET_PIXELS = 60_000_000


@dataclass(frozen=True)
class Sheet:
    """Rows of pictures with their captions, and the names of the `faces` that they show."""

    name: str
    rows: illustrations.Rows
    column_captions: Sequence[str]
    row_captions: Sequence[str]
    faces: Sequence[str] = ()

    def image(self, stimulus_px: int) -> np.ndarray:
        pictures = len(self.rows) * len(self.column_captions)
        largest_px = int(math.sqrt(MAX_SHEET_PIXELS / pictures))
        tile_px = min(max(stimulus_px, MIN_TILE_PX), largest_px)
        tiles = []
        for row in self.rows:
            tiles.append([resized(image, tile_px) for image in row])
        return sheet(tiles, self.column_captions, self.row_captions)


@one_thread_each()
def sheets(
    study: PathLike,
    faces: Texts = (),
    *,
    components: int | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write Figures 1 to 4 of both papers, with a study's faces.

    Parameters
    ----------
    study : path
        A built study.
    faces : list of str, optional
        From 2 to 24 names. All are reconstructed, and the first two are mixed. By default, four
        faces of unlike proportions.
    components : int, optional
        How many components of shape, and of texture, are drawn. By default, 6.
    out : path, optional
        The folder to write to. By default, `tools/sheets` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.sheets("study", ["head001", "head004"]).files
    """
    space = open_space(study)
    indices = named_indices(space, faces) or illustrations.unlike_faces(space)
    if not 2 <= len(indices) <= MAX_FACES:
        raise FacespaceError(f"Name from 2 to {MAX_FACES} different `faces`, or none.")
    shares = illustrations.leading_shares(space, components, USUAL_COMPONENTS)
    all_components = space.most_components
    lower_levels = [k for k in Study(study).levels[:-1] if k < all_components]
    levels = [*lower_levels[:MAX_LOWER_LEVELS], all_components] if all_components > 0 else []

    folder = tool_folder(study, out, "sheets")
    with reporting_to(progress), writing_set(folder, "sheets", space) as writer:
        figures = _figures(space, indices, shares, levels)
        for figure in with_progress(figures, "Drawing", SHEETS if levels else SHEETS - 1):
            content = encode(figure.image(space.settings.size))
            writer.add(f"{figure.name}.png", content, faces=NAME_SEPARATOR.join(figure.faces))
        if not levels:
            writer.made.notes.append("There are too few people for a sheet of reconstructions.")
    return writer.made


def _figures(
    space: Space, indices: Sequence[int], shares: Mapping[str, np.ndarray], levels: Sequence[int]
) -> Iterator[Sheet]:
    """The SHEETS, one at a time, as each can be large."""
    names = [space.names[index] for index in indices]
    pair, (first, second) = indices[:2], names[:2]

    stages = ["unaligned", "shifted", "shifted and scaled", "in correspondence"]
    rows = illustrations.means(space, pair)
    yield Sheet("means", rows, stages, [first, second, "mean"], [first, second])

    owners = [name[:MAX_NAME_IN_CAPTION] for name in (first, "both", second)]
    shapes = [f"shape of {owner}" for owner in owners]
    textures = [f"texture of {owner}" for owner in owners]
    yield Sheet("exchange", illustrations.exchange(space, pair), shapes, textures, [first, second])

    distances = [f"{sd:+} SD" if sd else "average" for sd in SDS]
    for part, shares_of_part in shares.items():
        columns, captions = [], []
        for number, share in enumerate(shares_of_part, 1):
            columns.append(illustrations.along_component(space, part, number, SDS))
            captions.append(f"{part} {number} ({share:.0%})")
        rows = [list(row) for row in zip(*columns, strict=True)]
        yield Sheet(f"{part}_components", rows, captions, distances)

    if not levels:
        return
    rows = [illustrations.reconstructions(space, index, levels) for index in indices]
    captions = ["ORIG", *(f"BTH {k}" for k in levels), *(f"PIX {k}" for k in levels)]
    yield Sheet("reconstructions", rows, captions, names, names)
