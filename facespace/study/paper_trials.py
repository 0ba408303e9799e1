"""Knowing the paper's Design in a table of trials."""

import re

from facespace.files.text import name_key
from facespace.study.design import Design, Factor
from facespace.study.paper import LEVEL_COLUMN, MODES, paper_factors

BETWEEN_COLUMN = "mode"
WITHIN_COLUMN = LEVEL_COLUMN
WITHIN_TITLE = "quality"  # the paper's name for that factor
PAPER_COLUMNS = {
    "mode": "Reconstruction of texture (TEX), shape (SHP), both (BTH) or pixels (PIX)",
    "components": "Number of principal components in the reconstruction",
    "face": "Name of the face",
    "correct": "1 if the identical image was chosen, else 0",
    "file": "File of the reconstruction, in the study's stimuli folder",
}


def in_the_papers_spelling(column: str, cell: str) -> str:
    """`tex` is TEX, and `REC05` is 5. Any other cell stays as it is."""
    if column == BETWEEN_COLUMN:
        return next((mode for mode in MODES if name_key(mode) == name_key(cell)), cell)
    if column == WITHIN_COLUMN:
        return re.sub(r"(?i)^(rec[ _-]?)?0*(?=\d+$)", "", cell)
    return cell


def as_the_papers_factors(design: Design) -> tuple[Factor, Factor] | None:
    """The Design's factors under the paper's names, if they are the paper's."""
    names = [[factor.name for factor in side] for side in (design.between, design.within)]
    if names != [[BETWEEN_COLUMN], [WITHIN_COLUMN]]:
        return None
    modes, levels = design.between[0].levels, design.within[0].levels
    are_counts = all(isinstance(level, int) and level >= 0 for level in levels)
    if not are_counts or not set(modes) <= set(MODES):
        return None
    return paper_factors(map(str, modes), map(int, levels))
