"""Which rows are trials, and which of those are practice or timeouts.

A study's logs say so in their `status` column. Other programs also write rows for instructions and
fixation crosses, and each has its own signs for practice and for a missed response.
"""

import re
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.roles import Roles
from facespace.analysis.trials.rows import Rows, each, has_no_answer, has_no_value, numbers, truths
from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.files.text import name_key
from facespace.study.conditions import as_number
from facespace.study.sessions import FOLDERS
from facespace.wording import count, some

Where = Mapping[str, Sequence[str]]

STATUSES = ("ok", "practice", "timeout", "repeated", "pause")
# A cell such as jsPsych's "practice" or E-Prime's "PracProc".
PRACTICE_VALUE = re.compile(r"prac(ti[cs]e)?([ _-]?(proc|list|trial|block|phase|loop|s|\d+))*")
PRACTICE_FLAG = re.compile(r"(is_?)?practi[cs]e(_?trial)?")  # OpenSesame's yes or no
PRACTICE_LOOP = re.compile(r".*prac.*\.this(trial|rep)?n")  # PsychoPy fills it inside that loop
TIMEOUT_FLAG = re.compile(r"timed_?out")  # Gorilla's
# Some programs count blocks from 0. Block 0 is practice only if it is this much shorter.
PRACTICE_BLOCK_SHARE = 0.9
MAX_KINDS_OF_ROW = 20
SCREEN_SHARE = 0.15  # a screen that comes with every trial has at least this share of the rows
TIMER_SPREAD = 0.04  # of the median: durations this alike come from a timer, not from people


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
    """The rows that meet every condition. Letter case and the spelling of a number do not count."""
    if rows.text.empty:
        return rows
    chosen = rows.everywhere(True)
    for column, values in where.items():
        if column not in rows:
            raise FacespaceError(
                f"`where` names {column}, which is no column of {data.path}. "
                f"Its columns are: {some(rows.text, 40)}."
            )
        cells = each(rows[column], _comparable)
        present = set(cells)
        for value in values:
            if _comparable(value) not in present:
                raise FacespaceError(
                    f"`where` asks for {column}={value}, which no row of {data.path} has. "
                    f"The values there are: {some(filter(None, rows[column].unique()))}."
                )
        chosen &= cells.isin([_comparable(value) for value in values])
    if not chosen.any():
        raise FacespaceError(f"`where` leaves no row of {data.path}: none meets every condition.")
    conditions = some(f"{column} is {' or '.join(values)}" for column, values in where.items())
    return _skip(data, rows, ~chosen, f"not among those where {conditions}")


def _comparable(cell: str) -> object:
    number = as_number(cell)
    return name_key(cell) if number is None else number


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
    return _skip(data, rows, is_no_trial, "no trial, such as instructions or a fixation cross")


def statuses(data: Data, rows: Rows, roles: Roles, spoken_for: Collection[str]) -> pd.Series:
    """Each row's status. Columns in `spoken_for` have a meaning that the user has given them."""
    declared = rows["status"].str.lower()
    status = declared.where(declared.isin(STATUSES), "ok")
    unknown = sorted(set(declared.unique()) - {*STATUSES, ""})
    if unknown:
        data.notes.append(f"These values of the status column have no effect: {some(unknown)}.")
    if data.study:
        return status

    other_columns = [name for name in rows.text if name not in spoken_for]
    status = status.mask(_is_practice(data, rows, other_columns), "practice")
    is_trial = status != "practice"
    _refuse_two_kinds_of_row(data, rows.keep(is_trial), roles, other_columns)
    is_timeout = is_trial & ~status.isin(["timeout", "pause"]) & _is_unanswered(rows, roles)
    if is_timeout.any():
        as_errors = ", and so as errors" if "correct" in roles.measures else ""
        data.notes.append(
            f"{count(is_timeout.sum(), 'trial')} with no response counted as timeouts{as_errors}, "
            f"the first in {rows.first_place(is_timeout, short=True)}."
        )
    return status.mask(is_timeout, "timeout")


def _is_practice(data: Data, rows: Rows, columns: list[str]) -> pd.Series:
    is_practice = rows.everywhere(False)
    for column in columns:
        cells = rows[column]
        if PRACTICE_FLAG.fullmatch(column):
            marked = truths(cells) == 1
        elif PRACTICE_LOOP.fullmatch(column):
            marked = ~has_no_value(cells)
        else:
            marked = rows.everywhere(False)
        marked |= cells.str.fullmatch(PRACTICE_VALUE.pattern, case=False)
        if not marked.any():
            continue
        # A column that never changes within a subject describes the subject, not the trial.
        if (marked.groupby(rows["subject"]).nunique() > 1).any():
            is_practice |= marked
            data.notes.append(f"The column {column} marks {count(marked.sum(), 'practice trial')}.")
    if "block" in columns and not is_practice.any():
        return _is_practice_block(data, rows)
    return is_practice


def _is_practice_block(data: Data, rows: Rows) -> pd.Series:
    block = numbers(rows["block"])
    is_block_0 = block == 0
    if not is_block_0.any() or not (block > 0).any():
        return rows.everywhere(False)
    lengths = block.groupby([block, rows["subject"]]).size()
    usual = lengths.groupby(level=0).median()
    if usual[0] < PRACTICE_BLOCK_SHARE * usual.drop(0).median():
        data.notes.append("Block 0 is shorter than the others, and is taken for practice.")
        return is_block_0
    data.notes.append(
        "Block 0 is about as long as the others, and is analysed. If it was practice, choose the "
        "other blocks with --where."
    )
    return rows.everywhere(False)


def _is_unanswered(rows: Rows, roles: Roles) -> pd.Series:
    """Whether no response came. Programs then write no RT, 0, -1, or the time limit and a sign."""
    is_missed = rows.everywhere(False)
    if "rt" in roles.measures:
        is_missed |= has_no_answer(rows["rt"]) | (numbers(rows["rt"]) <= 0)
    for column in filter(TIMEOUT_FLAG.fullmatch, rows.text):
        is_missed |= truths(rows[column]) == 1
    if "correct" in roles.measures:
        is_missed |= rows["response"].isin(["None", "null"])
        is_not_right = (truths(rows["correct"]) == 0) | has_no_answer(rows["correct"])
        return is_missed & is_not_right
    if roles.answers:
        return pd.concat([has_no_answer(rows[name]) for name in roles.answers], axis=1).all(axis=1)
    return is_missed | (rows["response"] == "None")


def _refuse_two_kinds_of_row(data: Data, rows: Rows, roles: Roles, columns: list[str]) -> None:
    """Refuse rows for screens that need no response, which Gorilla writes as wrong answers."""
    if "correct" in roles.measures:
        failed = truths(rows["correct"]) != 1
    else:
        failed = _is_unanswered(rows, roles)
    rt = numbers(rows["rt"])
    lacks_condition = rows.everywhere(False)
    for name in roles.within:
        lacks_condition |= has_no_value(rows[name])

    suspects = []
    for column in columns:
        cells = rows[column]
        if not 2 <= cells.nunique() <= MAX_KINDS_OF_ROW or column == "response":
            continue
        screens, trials = [], []
        for value in cells.unique():
            chosen = cells == value
            is_screen = lacks_condition[chosen].all() and chosen.sum() > 1
            is_screen |= _is_screen(chosen, failed, rt, rows["subject"])
            (screens if is_screen else trials).append(value)
        if screens and trials:
            covered = cells.isin(screens).sum()
            suspects.append((covered, "" not in screens + trials, -len(trials), column, screens))
    if not suspects:
        return
    *_, column, screens = max(suspects, key=lambda suspect: suspect[:3])
    wanted = ",".join(value for value in rows[column].unique() if value not in screens)
    raise FacespaceError(
        f"`where` must choose the trials, as {data.path} has rows of several kinds. Those whose "
        f"{column} is {some(repr(value) for value in screens)} look like screens that need no "
        f"answer. To leave them out, give `where={f'{column}={wanted}'!r}`."
    )


def _is_screen(chosen: pd.Series, failed: pd.Series, rt: pd.Series, subjects: pd.Series) -> bool:
    """Whether these rows are many, and are either ended by a timer or never answered right."""
    if chosen.mean() < SCREEN_SHARE:
        return False
    is_timed = _is_steady(rt[chosen]) and not _is_steady(rt[~chosen])
    is_never_right = failed[chosen].all()
    if not is_timed and not is_never_right:
        return False
    # A column such as `feedback` also gathers errors, but their number differs among subjects.
    per_subject = chosen.groupby(subjects).sum()
    is_planned = (per_subject == per_subject.median()).mean() > 0.5 and per_subject.median() > 0
    if is_timed:
        return bool(is_planned)
    is_just_the_errors = not failed[~chosen].any() and rt[chosen].notna().any()
    return bool(is_planned and not is_just_the_errors)


def _is_steady(rt: pd.Series) -> bool:
    low, middle, high = rt.quantile([0.25, 0.5, 0.75])
    return bool(high - low <= TIMER_SPREAD * middle)
