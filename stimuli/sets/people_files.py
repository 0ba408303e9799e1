"""Who is who by the user's word: a table of faces and their people, or a folder for each person."""

import os
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from facespace.errors import FacespaceError
from facespace.files.tables import read_table
from facespace.stimuli.photos.sources import Source, relative_name
from facespace.stimuli.sets.face_names import (
    BETWEEN_SEPARATORS,
    LEADING_ZEROS,
    WHOLE,
    FaceNames,
    finders_for,
)
from facespace.stimuli.sets.label_files import NAMING_WORDS, check_size
from facespace.stimuli.sets.labels import label_value
from facespace.wording import some

# Headers of the column of people, the likeliest first. Each may end in `_id`, `_name` and the like.
PERSON_WORDS = (
    *("person", "people", "identity", "individual", "who", "sitter", "actor", "poser"),
    *("model", "subject", "participant", "id"),
)
ENDINGS = ("", "id", "name", "code", "number", "no")
LAYOUT = "It needs a header, such as face,person, and a row for each photograph."


def people_in_folders(photos: Path, sources: Sequence[Source]) -> dict[str, str]:
    """Each face's person: the folder that holds its photograph. Loose photographs have none."""
    in_folders = [source for source in sources if source.path.parent != photos]
    if sources and not in_folders:
        raise FacespaceError(
            f"`people='folders'` takes each folder in {photos} for one person, and no photograph "
            "is in one. Sort them into folders, or give a table, or `people='auto'`."
        )
    return {source.name: relative_name(source.path.parent, photos) for source in in_folders}


def people_in_table(path: Path, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Each listed face's person, and a note on any rows that name no face."""
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib's raises if the text is too long)
        raise FacespaceError(f"`people` takes a table, folders or auto, and {path} is no file.")
    table = read_table(path, {*PERSON_WORDS, *NAMING_WORDS})
    if len(table.columns) < 2 or table.empty:
        raise FacespaceError(f"{path} does not say who is who. {LAYOUT}")
    check_size(path, table)
    finders = finders_for(names)
    if any(_names_one_face(finders[0], column) for column in table):
        raise FacespaceError(f"{path} has no header. {LAYOUT}")

    cells_of = {column: table[column].to_dict() for column in table}
    face_column, finder = _face_column(path, cells_of, finders, names)
    person_column = _person_column(path, [column for column in table if column != face_column])
    rows_of_face = finder.rows_by_face(cells_of[face_column])

    person_of: dict[str, str] = {}
    spelling_of: dict[str, str] = {}
    for face, rows in sorted(rows_of_face.items()):
        cells = {row: cells_of[person_column][row] for row in rows}
        row_of = {_person_key(cell): row for row, cell in cells.items() if _person_key(cell)}
        if len(row_of) > 1:
            raise FacespaceError(
                f"{path}, rows {some(row_of.values())}, give {names[face]} as different people: "
                f"{some(row_of)}. Keep one row for each photograph."
            )
        for key, row in row_of.items():
            person_of[names[face]] = spelling_of.setdefault(key, cells[row])
    if not person_of:
        raise FacespaceError(f"{path}: the column {person_column} is empty. Name the people in it.")

    used = {row for rows in rows_of_face.values() for row in rows}
    unused = {row: cell for row, cell in cells_of[face_column].items() if cell and row not in used}
    if not unused:
        return person_of, []
    places = some(f"{cell} (row {row})" for row, cell in unused.items())
    return person_of, [f"In {path.name}, no photograph has the name {places}."]


def _person_key(cell: str) -> str:
    """What the spellings of one person share: `P-01` is `p 1`. Empty if the cell names nobody."""
    words = BETWEEN_SEPARATORS.findall(label_value(normalize("NFKC", cell)))
    return LEADING_ZEROS.sub("", " ".join(words))


def _names_one_face(finder: FaceNames, text: str) -> bool:
    faces, closeness = finder.find(text)
    return len(faces) == 1 and closeness >= WHOLE


def _face_column(
    path: Path,
    cells_of: dict[str, dict[int, str]],
    finders: Sequence[FaceNames],
    names: Sequence[str],
) -> tuple[str, FaceNames]:
    """The column that best names the faces, and how. A person's code may begin a face's name."""
    for finder in finders:
        fits = {}  # each is better than another by its first part, or else by its next
        for column, cells in cells_of.items():
            naming = {cell for cell in cells.values() if finder.find(cell).faces}
            if naming:
                in_full = sum(_names_one_face(finder, cell) for cell in naming)
                fits[column] = (in_full, not _is_about_people(column), len(naming))
        if fits:
            return max(fits, key=lambda column: fits[column]), finder
    raise FacespaceError(
        f"{path} has no column that names the photographs, which are {some(names, 3)}. {LAYOUT}"
    )


def _headers_with(word: str) -> set[str]:
    return {word + ending for ending in ENDINGS} | {f"{word}_{ending}" for ending in ENDINGS}


def _is_about_people(column: str) -> bool:
    return any(column in _headers_with(word) for word in PERSON_WORDS)


def _person_column(path: Path, columns: Sequence[str]) -> str:
    for word in PERSON_WORDS:
        for column in columns:
            if column in _headers_with(word):
                return column
    if len(columns) == 1:
        return columns[0]
    raise FacespaceError(
        f"{path} has no column person. Give that header to the one of {some(columns)} that says "
        "whom each photograph shows."
    )
