"""Reading a user's table of labels, and finding the column that names the faces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from facespace.errors import FacespaceError
from facespace.files.tables import WORKBOOKS, column_key, read_table
from facespace.files.text import PathLike
from facespace.stimuli.sets.face_names import BETWEEN_SEPARATORS, FaceNames, finders_for
from facespace.stimuli.sets.labels import Labels, find_column, label_value
from facespace.wording import some

# The last word of a header such as `face_id`, which says that its column names the faces.
NAMING_WORDS = {
    *("face", "id", "name", "model", "target"),
    *("file", "filename", "photo", "photograph", "image", "stimulus"),
}
USUAL_HEADERS = {*NAMING_WORDS, "face_id", "sex", "gender", "age", "face_gender", "face_sex"}
MOST = 0.8  # of a column's cells differ, and match a face, if it is a column of names
FIRST_COLUMNS = 3  # a sheet is judged by these, and by those whose header says that they hold names
MAX_ROWS = 100_000
MAX_COLUMNS = 1000


@dataclass(frozen=True)
class Candidate:
    """A column that may name the faces, and the `rows` that it would give each of them."""

    column: str
    cells: pd.Series  # those that are not empty
    rows: dict[int, list[int]]
    finder: FaceNames

    @property
    def names_used(self) -> int:
        """How many different cells name a face."""
        return len({self.cells[rows[0]] for rows in self.rows.values()})

    def contradicts(self, other: "Candidate") -> bool:
        shared_faces = self.rows.keys() & other.rows.keys()
        return any(self.rows[face] != other.rows[face] for face in shared_faces)


def read_labels(path: PathLike, names: Sequence[str], face_column: str | None = None) -> Labels:
    """The labels of the faces with these `names`, from a CSV, TSV or .xlsx table."""
    path = Path(path)
    expected = USUAL_HEADERS | {column_key(face_column or "face")}
    finders = finders_for(names)

    def faces_named(sheet: pd.DataFrame) -> int:
        likely = [
            column
            for place, column in enumerate(sheet.columns)
            if place < FIRST_COLUMNS or column in expected or _has_naming_header(column)
        ]
        candidates = _candidates(sheet[likely], finders, is_chosen=False)
        return max((len(candidate.rows) for candidate in candidates), default=0)

    may_have_sheets = path.suffix.lower() in WORKBOOKS
    table = read_table(path, expected, prefer=faces_named if may_have_sheets else None)
    check_size(path, table)
    if face_column is None:
        candidates = _candidates(table, finders, is_chosen=False)
        suspects = [column for column in table if _has_naming_header(column)]
    else:
        suspects = [find_column(path, list(table.columns), face_column)]
        candidates = _candidates(table[suspects], finders, is_chosen=True)
    if not candidates:
        raise _no_names(path, table, names, suspects)
    best = _best(path, candidates)

    header_is_a_name = best.finder.find(best.column).faces
    if header_is_a_name and re.search(r"\d", best.column):
        raise FacespaceError(f"{path} has no header. Add a first row such as face,sex.")
    example = ""
    if best.finder.inner_parts:
        face = min(best.rows)
        example = f"{best.cells[best.rows[face][0]]} stands for {names[face]}"
    used_rows = sorted({row for rows in best.rows.values() for row in rows})
    labels = table.loc[used_rows].drop(columns=best.column).map(label_value)
    return Labels(path, names, best.column, labels, best.rows, example)


def check_size(path: Path, table: pd.DataFrame) -> None:
    if len(table) > MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        raise FacespaceError(
            f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns of labels. "
            "Keep one row for each face, and the columns that you need."
        )
    if len(table.columns) < 2 or table.empty:
        raise FacespaceError(
            f"{path} holds no labels. It needs a header, such as face,sex, and a row for each face."
        )


def _no_names(
    path: Path, table: pd.DataFrame, names: Sequence[str], suspects: Sequence[str]
) -> FacespaceError:
    if suspects:
        column = suspects[0]
        examples = some((cell for cell in table[column] if cell), 3) or "which is empty"
        return FacespaceError(
            f"{path}: the column {column} ({examples}) names none of the faces, "
            f"which are {some(names, 3)}. Write their names in it, or give another `face_column`."
        )
    return FacespaceError(
        f"{path} has no column that names the faces, which are {some(names, 3)}. Its columns "
        f"are {some(table.columns)}. Add one, or choose it with `face_column`."
    )


def _has_naming_header(column: str) -> bool:
    last_word = BETWEEN_SEPARATORS.findall(column)[-1:]
    return column.endswith("id") or not NAMING_WORDS.isdisjoint(last_word)


def _holds_only_numbers(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"[\d.,]+").all())


def _candidates(
    table: pd.DataFrame, finders: Sequence[FaceNames], *, is_chosen: bool
) -> list[Candidate]:
    """The columns that hold names or their beginnings or, failing that, codes inside the names.

    Ages and row numbers match numbered faces by chance. So a column counts only if the user has
    chosen it, if its header says that it holds names, or if most of it fits.
    """
    for finder in finders:
        candidates = []
        for column in table:
            cells = table.loc[table[column] != "", column]
            is_trusted = is_chosen or _has_naming_header(column)
            mostly_differ = cells.nunique() >= MOST * len(cells)
            may_be_chance = finder.inner_parts and _holds_only_numbers(cells)
            if not is_trusted and (may_be_chance or not mostly_differ):
                continue
            rows = finder.rows_by_face(cells.to_dict())
            candidate = Candidate(column, cells, rows, finder)
            if rows and (is_trusted or _mostly_fits(candidate)):
                candidates.append(candidate)
        if candidates:
            return candidates
    return []


def _mostly_fits(candidate: Candidate) -> bool:
    """Whether most of the cells name a face, or most of the faces have a name among them."""
    faces = candidate.finder.count
    if candidate.names_used >= MOST * min(candidate.cells.nunique(), faces):
        return True
    # A published set's table has a row for each of many people, and a study may have several
    # photographs each of a few of them.
    covers_most_faces = len(candidate.rows) >= MOST * faces and candidate.names_used > 1
    return covers_most_faces and not _holds_only_numbers(candidate.cells)


def _best(path: Path, candidates: Sequence[Candidate]) -> Candidate:
    """The column that names most faces, unless another names about as many, and otherwise."""
    most_used = max(candidate.names_used for candidate in candidates)
    rivals = [candidate for candidate in candidates if candidate.names_used >= MOST * most_used]
    if any(_has_naming_header(rival.column) for rival in rivals):  # then row numbers are none
        rivals = [
            rival
            for rival in rivals
            if _has_naming_header(rival.column) or not _holds_only_numbers(rival.cells)
        ]
    best = max(rivals, key=lambda rival: len(rival.rows))
    if any(rival.contradicts(best) for rival in rivals):
        columns = [rival.column for rival in rivals]
        raise FacespaceError(
            f"{path} has several columns that could name the faces: {some(columns)}. "
            "Choose with `face_column`."
        )
    return best
