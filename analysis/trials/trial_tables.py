"""A table of trials, or a folder of such tables, as rows under facespace's column names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.roles import KNOWN_COLUMNS, Roles, table_roles
from facespace.analysis.trials.rows import MOST_COLUMNS_LISTED, Rows, truths
from facespace.errors import FacespaceError
from facespace.files.tables import MAX_ROWS, EmptyTable, column_key, read_table
from facespace.progress import with_progress
from facespace.study.paper_trials import BETWEEN_COLUMN, WITHIN_COLUMN, WITHIN_TITLE
from facespace.study.sessions import FOLDERS, read_info
from facespace.wording import count, some

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
# What PsychoPy, jsPsych, E-Prime, OpenSesame and Gorilla call a column. Only suggested, never used.
USUAL_NAMES = {
    "subject": r"participant(_private|_public)?(_id)?|subj(ect)?_?(nr|id)?|run_id|prolific_pid|id",
    "rt": r".*\.rt|(response|reaction)_?time|latency.*|rt_.*",
    "correct": r".*\.(corr|acc)|acc(uracy)?",
}
# The trials have columns of their own with these names, so a user's column gets a further "_".
RESERVED = ("status", "kind", "excluded", "pause_s")


def read_tables(
    data: Data, asked: Roles, columns: Mapping[str, str]
) -> tuple[Rows, Roles, dict[str, str]]:
    """The rows, their columns' roles, and the user's own name for each column that was renamed."""
    theirs = _checked_mapping(columns, asked)
    expected = {*KNOWN_COLUMNS, WITHIN_TITLE, *map(column_key, [*asked.columns, *theirs.values()])}
    if data.path.is_dir():
        tables = _read_folder(data, expected)
    else:
        tables = {data.path: read_table(data.path, expected)}
    present = list(dict.fromkeys(name for table in tables.values() for name in table))

    named = set(map(column_key, [*asked.columns, *theirs.values()]))
    has_only_the_title = WITHIN_TITLE in present and WITHIN_COLUMN not in {*present, *theirs}
    if has_only_the_title and WITHIN_TITLE not in named:
        theirs[WITHIN_COLUMN] = WITHIN_TITLE
    _check_columns(data.path, theirs, present)
    tables = {path: _renamed(table, theirs) for path, table in tables.items()}
    available = list(dict.fromkeys(name for table in tables.values() for name in table))

    if data.path.is_dir() and "subject" not in available and not _likely("subject", present):
        data.notes.append("The files have no subject column, so each file is taken for a subject.")
        tables = {path: table.assign(subject=path.stem) for path, table in tables.items()}
        available.append("subject")
    roles = table_roles(_under_our_names(asked, theirs), available)
    _check_columns(data.path, {name: name for name in roles.columns}, available)
    if not roles.factors and not asked.item and not asked.measures:
        raise FacespaceError(
            f"`between` or `within` must say which columns of {data.path} are the factors, as in "
            f"`within='orientation'`. Its columns are: {some(present, MOST_COLUMNS_LISTED)}."
        )
    _note_what_is_missing(data, asked, roles, available)
    rows = _joined(data, _with_all_columns(data, tables, roles))
    return _without_reserved_names(rows, roles, theirs)


def _checked_mapping(columns: Mapping[str, str], asked: Roles) -> dict[str, str]:
    allowed = list(dict.fromkeys([*KNOWN_COLUMNS, *map(column_key, asked.columns)]))
    for ours in columns:
        if column_key(ours) not in allowed:
            raise FacespaceError(
                f"`columns` has no column {ours} to map. Write `columns={{'OURS': 'YOURS'}}`, "
                f"where OURS is one of: {', '.join(allowed)}."
            )
    return {column_key(ours): name.strip() for ours, name in columns.items()}


def _read_folder(data: Data, expected: Collection[str]) -> dict[Path, pd.DataFrame]:
    paths = [
        path
        for path in sorted(data.path.iterdir(), key=lambda path: path.stem)
        if path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith((".", "~$"))
    ]
    _refuse_sessions(data.path, paths)
    tables: dict[Path, pd.DataFrame] = {}
    originals: dict[bytes, Path] = {}
    total_rows = 0
    for path in with_progress(paths, "Reading tables", len(paths)):
        try:
            table = read_table(path, expected)
        except EmptyTable:
            data.notes.append(f"{path.name} was ignored: it is empty.")
            continue
        original = originals.setdefault(_digest(table), path)
        if original != path:
            data.notes.append(f"A copy was ignored: {path.name}, of {original.name}.")
            continue
        tables[path] = table
        total_rows += len(table)
        if total_rows > MAX_ROWS:
            raise FacespaceError(
                f"The tables in {data.path} are past the limit of {MAX_ROWS:,} rows. "
                "Move out those that are not needed."
            )
    if not tables:
        raise FacespaceError(
            f"{data.path} is not a study, as it has no study.toml, and it holds no table of trials "
            "(CSV, TSV or .xlsx). Check the path."
        )
    return tables


def _digest(table: pd.DataFrame) -> bytes:
    return sha256(repr([list(table), table.to_numpy().tolist()]).encode()).digest()


def _refuse_sessions(folder: Path, tables: list[Path]) -> None:
    """Logs read as plain tables would bring back withdrawn subjects."""
    for record in (table.with_suffix(".json") for table in tables):
        try:
            read_info(record)
        except (FacespaceError, OSError):
            continue
        raise FacespaceError(
            f"{folder} holds a study's sessions. Give the study's own folder, the one with "
            f"study.toml and {FOLDERS['real']}/ in it, so that withdrawals are respected."
        )


def _renamed(table: pd.DataFrame, theirs: Mapping[str, str]) -> pd.DataFrame:
    """The table with our names too. A mapped column loses any meaning that its own name has."""
    keys = {ours: column_key(name) for ours, name in theirs.items()}
    mapped = {ours: table[key] for ours, key in keys.items() if key in table}
    replaced = [*keys, *(key for key in keys.values() if key in KNOWN_COLUMNS)]
    return table.drop(columns=replaced, errors="ignore").assign(**mapped)


def _under_our_names(asked: Roles, theirs: Mapping[str, str]) -> Roles:
    """A measure may be asked for by either of its names."""
    ours = {column_key(theirs[name]): name for name in ("rt", "correct") if name in theirs}
    measures = [ours.get(column_key(name), name) for name in asked.measures]
    return replace(asked, measures=tuple(dict.fromkeys(measures)))


def _likely(ours: str, present: Collection[str]) -> list[str]:
    return [name for name in present if re.fullmatch(USUAL_NAMES.get(ours, ""), name)]


def _check_columns(path: Path, wanted: Mapping[str, str], present: Collection[str]) -> None:
    """Refuse a table that lacks any of the values of `wanted`, whose keys are our names."""
    missing = {ours: name for ours, name in wanted.items() if column_key(name) not in present}
    if not missing:
        return
    unused = [name for name in present if name not in map(column_key, wanted.values())]
    example = {}
    for ours, name in missing.items():
        likely = _likely(ours, unused) or get_close_matches(column_key(name), unused)
        example[ours] = likely[0] if len(likely) == 1 else "YOURS"
    message = (
        f"{path} has no column {', '.join(missing.values())}. Its columns are: "
        f"{some(present, MOST_COLUMNS_LISTED)}. Say which is which, as in `columns={example}`."
    )
    if missing.keys() & {"rt", "correct"}:
        message += " If it has other measures, name them with `measure`."
    raise FacespaceError(message)


def _note_what_is_missing(data: Data, asked: Roles, roles: Roles, present: list[str]) -> None:
    """Say where a usual column was not found, as the table may have it under another name."""
    if not asked.factors and not asked.psychometric and len(roles.factors) == 1:
        column = WITHIN_COLUMN if roles.between else BETWEEN_COLUMN
        option = "--within" if roles.between else "--between"
        data.notes.append(
            f"The only factor is {roles.factors[0]}, as there is no column {column}. "
            f"If the table has another, name it with {option}, and name this one too."
        )
    for measure in ("rt", "correct"):
        likely = _likely(measure, present)
        if likely and not asked.measures and measure not in roles.measures:
            data.notes.append(
                f"There is no column {measure}. To analyse {likely[0]} as that, "
                f'give --column "{measure}={likely[0]}".'
            )


def _with_all_columns(
    data: Data, tables: dict[Path, pd.DataFrame], roles: Roles
) -> dict[Path, pd.DataFrame]:
    """A program that is stopped before the first trial leaves a file without the measures."""
    needed = [name for name in roles.columns if name != roles.item]
    complete = {}
    for path, table in tables.items():
        missing = [name for name in needed if column_key(name) not in table]
        if not missing:
            complete[path] = table
        elif all(name in missing for name in roles.measures):
            data.notes.append(f"{path.name} was ignored: it has no column {', '.join(missing)}.")
        elif "rt" in missing and len(missing) == 1 and _is_all_wrong(table):
            complete[path] = table  # PsychoPy writes no RT column until there is a response
        else:
            raise FacespaceError(
                f"{path} has no column {', '.join(missing)}, which other files in its folder have. "
                "Give its columns the same names, or move it out of the folder."
            )
    return complete


def _is_all_wrong(table: pd.DataFrame) -> bool:
    return "correct" in table and not (truths(table["correct"]) == 1).any()


def _joined(data: Data, tables: dict[Path, pd.DataFrame]) -> Rows:
    if not any(len(table) for table in tables.values()):
        raise FacespaceError(
            f"{data.path} has a header but no trials. Give a table with a row a trial."
        )
    if data.path.is_dir():
        data.notes.append(f"Read {count(len(tables), 'table')} from {data.path.resolve().name}.")
    text = pd.concat({str(path): table for path, table in tables.items()}, names=["file", "row"])
    return Rows(text.fillna("").reset_index(drop=True), text.index.to_frame(index=False))


def _without_reserved_names(
    rows: Rows, roles: Roles, theirs: Mapping[str, str]
) -> tuple[Rows, Roles, dict[str, str]]:
    clashing = [name for name in roles.columns if column_key(name) in RESERVED]

    def free(name: str) -> str:
        return f"{name}_" if name in clashing else name

    text = rows.text.rename(columns={column_key(n): column_key(free(n)) for n in clashing})
    roles = Roles(
        between=tuple(map(free, roles.between)),
        within=tuple(map(free, roles.within)),
        measures=tuple(map(free, roles.measures)),
        item=roles.item and free(roles.item),
        psychometric=roles.psychometric and free(roles.psychometric),
    )
    return Rows(text, rows.places), roles, {**theirs, **{free(name): name for name in clashing}}
