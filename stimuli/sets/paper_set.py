"""The stimulus set of the 1996 experiment: all that `build` writes under `stimuli/`."""

import math
from collections.abc import Sequence

import numpy as np

from facespace.files.records import for_spreadsheet
from facespace.files.writer import Draft
from facespace.parallel import in_background
from facespace.stimuli.sets.manifest import Row, manifest_text, table_text
from facespace.stimuli.sets.rendering import RenderedFace, render_faces
from facespace.stimuli.sets.report import write_report
from facespace.stimuli.sets.writer import Made, SetWriter
from facespace.stimuli.space.images import encode, sheet
from facespace.stimuli.space.stored import Space
from facespace.study.paper import MANIFEST_COLUMNS
from facespace.study.stimulus_set import MANIFEST

MIN_CAPTIONED_PX = 48  # a narrower column has no room for its caption


def write_paper_set(
    draft: Draft, space: Space, levels: Sequence[int], display_px: int | None
) -> list[Row]:
    """Add the stimuli, their tables and their report to a draft of the study's folder.

    Returns the rows of `cues.csv`, which are measured at `display_px` if that is known.
    """
    writer = SetWriter(draft, Made(draft.folder / "stimuli"), prefix="stimuli/")
    faces = render_faces(space, levels, display_px, writer)
    rows = [row for face in faces for row in face.rows]
    draft.write(f"stimuli/{MANIFEST}", manifest_text(rows, MANIFEST_COLUMNS))

    left_out = [{"file": file, "reason": reason} for file, reason in space.record.excluded.items()]
    draft.write("stimuli/excluded.csv", for_spreadsheet(table_text(["file", "reason"], left_out)))
    with in_background(lambda: encode(contact_sheet(space.names, faces))) as sheet_file:
        conditions = write_report(draft, space, faces, display_px)
        draft.write("stimuli/contact_sheet.png", sheet_file.result())
    return conditions


def contact_sheet(names: Sequence[str], faces: Sequence[RenderedFace]) -> np.ndarray:
    """Every stimulus: a row for each face, in enough panels side by side to be about square."""
    first = faces[0]
    captions = first.captions if len(first.tiles[0]) >= MIN_CAPTIONED_PX else []
    panel_columns = len(first.tiles) + 1  # with the name
    panel_count = max(1, round(math.sqrt(len(faces) / panel_columns)))
    panel_rows = math.ceil(len(faces) / panel_count)

    panels = []
    for start in range(0, len(faces), panel_rows):
        part = slice(start, start + panel_rows)
        tiles = [face.tiles for face in faces[part]]
        panels.append(sheet(tiles, captions, names[part]))

    last = panels[-1]
    missing_height = len(panels[0]) - len(last)
    filler = np.zeros((missing_height, *last.shape[1:]), last.dtype)
    panels[-1] = np.vstack([last, filler])
    return np.hstack(panels)
