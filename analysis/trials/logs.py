"""The rows of sessions' logs."""

import csv
import io
from collections.abc import Mapping
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from facespace.analysis.trials.rows import Rows, each
from facespace.errors import FacespaceError
from facespace.files.records import unescape
from facespace.files.tables import column_key, read_table
from facespace.progress import with_progress
from facespace.study.sessions import Session
from facespace.wording import some

IN_EVERY_LOG = ("subject", "block", "trial", "rt", "status")


class _Log(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]  # under the numbers that a spreadsheet shows


def read_logs(sessions: Mapping[str, Session]) -> tuple[Rows, list[str]]:
    """The rows of each subject's session, and their columns' names as the logs spell them."""
    logs, places = [], []
    for subject, session in with_progress(sessions.items(), "Reading sessions", len(sessions)):
        log, file = _read_log(session), str(session.log)
        if log.rows:
            logs.append(log)
            places += [(subject, file, number) for number in log.rows]

    # A data frame for each log would be slow, and nearly all logs have the same header.
    frames = [pd.DataFrame()]
    for header, alike in groupby(logs, key=lambda log: log.header):
        cells = [row for log in alike for row in log.rows.values()]
        frames.append(pd.DataFrame(cells, columns=header, dtype=str))
    text = pd.concat(frames, ignore_index=True).fillna("")
    for name, column in text.items():
        if column.str.startswith("'").any():
            text[name] = each(column, unescape, str)

    found = pd.DataFrame(places, columns=["subject", "file", "row"])
    keyed = text.rename(columns=column_key).assign(subject=found["subject"].astype(str))
    return Rows(keyed, found[["file", "row"]]), list(text)


def trials_done(session: Session) -> int:
    """The trials without practice. A damaged log must not block a study that does not use it."""
    try:
        log = _read_log(session)
    except FacespaceError:
        return 0
    return sum(row[log.header.index("status")] != "practice" for row in log.rows.values())


def _read_log(session: Session) -> _Log:
    """A log's whole rows. One that a spreadsheet has saved again is read as any user's table."""
    whole_rows, _ = session.parts
    if not whole_rows:
        return _Log([], {})
    with suppress(UnicodeDecodeError, csv.Error):
        header, *rows = csv.reader(io.StringIO(whole_rows.decode("utf-8-sig"), newline=""))
        numbered = {number: row for number, row in enumerate(rows, 2) if any(row)}
        is_regular = all(len(row) == len(header) for row in numbered.values())
        if is_regular and set(IN_EVERY_LOG) <= set(header) and len(set(header)) == len(header):
            return _Log([unescape(name) for name in header], numbered)
    table = read_table(session.log, IN_EVERY_LOG)
    missing = [name for name in IN_EVERY_LOG if name not in table]
    if missing:
        raise FacespaceError(
            f"{session.log} has no column {some(missing)}. Restore it from a backup."
        )
    return _Log(list(table), dict(zip(table.index, table.to_numpy().tolist(), strict=True)))
