"""Which rows are wanted: those that `where` asks for, of one kind, and that are trials."""

from collections.abc import Mapping, Sequence

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.roles import Roles
from facespace.analysis.trials.rows import (
    MOST_COLUMNS_LISTED,
    Rows,
    each,
    has_no_answer,
    has_no_value,
)
from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.study.conditions import comparable
from facespace.study.sessions import FOLDERS
from facespace.wording import count, some

Where = Mapping[str, Sequence[str]]


def parse_where(where: str | Sequence[str] | None) -> dict[str, list[str]]:
    """The values that each column may have, from texts such as `task=match,catch`."""
    wanted: dict[str, list[str]] = {}
    for condition in [where] if isinstance(where, str) else where or ():
        column, equals, values = condition.partition("=")
        if not equals or not column.strip():
            raise FacespaceError(
                f"`where` needs a column and a value, such as task=match, not {condition!r}."
            )
        wanted.setdefault(column_key(column), []).extend(map(str.strip, values.split(",")))
    return wanted


def rows_asked_for(data: Data, rows: Rows, where: Where) -> Rows:
    """The rows that meet every condition."""
    if rows.text.empty:
        return rows
    chosen = rows.everywhere(True)
    for column, values in where.items():
        if column not in rows:
            raise FacespaceError(
                f"`where` names {column}, which is no column of {data.path}. "
                f"Its columns are: {some(rows.text, MOST_COLUMNS_LISTED)}."
            )
        cells = each(rows[column], comparable)
        present = set(cells)
        for value in values:
            if comparable(value) not in present:
                raise FacespaceError(
                    f"`where` asks for {column}={value}, which no row of {data.path} has. "
                    f"The values there are: {some(filter(None, rows[column].unique()))}."
                )
        chosen &= cells.isin([comparable(value) for value in values])
    if not chosen.any():
        raise FacespaceError(f"`where` leaves no row of {data.path}: none meets every condition.")
    conditions = some(f"{column} is {' or '.join(values)}" for column, values in where.items())
    return _skip(data, rows, ~chosen, f"not among those where {conditions}")


def _skip(data: Data, rows: Rows, skipped: pd.Series, reason: str) -> Rows:
    if skipped.any():
        data.record("rows", "", reason, int(skipped.sum()))
    return rows.keep(~skipped)


def rows_of_one_kind(data: Data, rows: Rows) -> Rows:
    """A table's real, simulated or pilot rows, if its `kind` column tells them apart."""
    kinds = rows["kind"].str.lower()
    is_known = kinds.isin(FOLDERS)
    if not is_known.any():
        return rows
    kinds = kinds.where(is_known, "real")
    data.kind = data.kind or next(kind for kind in FOLDERS if (kinds == kind).any())
    other = kinds != data.kind
    if other.all():
        raise FacespaceError(f"{data.path} has no {data.kind} trials. Leave out `data`.")
    for (subject, kind), size in kinds[other].groupby([rows["subject"], kinds]).size().items():
        data.record("session", subject, f"{kind}, not {data.kind}", size)
    return rows.keep(~other)


def trial_rows(data: Data, rows: Rows, roles: Roles) -> Rows:
    """A table's rows without those for instructions, fixation crosses and footers."""
    blanks = pd.concat([has_no_answer(rows[name]) for name in roles.measures], axis=1)
    has_no_measure = blanks.all(axis=1)
    has_no_condition = rows.everywhere(bool(roles.within))
    for name in roles.within:
        has_no_condition &= has_no_value(rows[name])
    is_declared = rows["status"].str.lower().isin(["timeout", "pause"])
    is_no_trial = ~is_declared & (has_no_measure | (has_no_condition & blanks.any(axis=1)))
    if is_no_trial.all():
        raise FacespaceError(
            f"No row of {data.path} is a trial: none has {some([*roles.within, *roles.measures])}. "
            "Check that these are the right columns, and that each trial is in one row."
        )
    is_doubtful = is_no_trial & ~has_no_condition & ~has_no_value(rows["subject"])
    if is_doubtful.any() and "correct" in roles.measures:
        data.notes.append(
            f"Skipped {count(is_doubtful.sum(), 'row')} with no {' and no '.join(roles.measures)}, "
            f"the first in {rows.first_place(is_doubtful, short=True)}. Any that are timeouts "
            "count as errors only if correct is 0."
        )
    return _skip(data, rows, is_no_trial, "instructions, fixation or the like, with no trial")
