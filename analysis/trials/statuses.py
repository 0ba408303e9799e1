"""Which trials are practice, and which are timeouts.

A study's logs say so in their `status` column. Other programs each have signs of their own.
"""

import re
from collections.abc import Collection

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.roles import KNOWN_COLUMNS, Roles
from facespace.analysis.trials.rows import Rows, has_no_answer, has_no_value, numbers, truths
from facespace.analysis.trials.screen_rows import Signs, refuse_screens
from facespace.wording import count, some

STATUSES = ("ok", "practice", "timeout", "repeated", "pause")
# The names of columns: one of yes and no, as in OpenSesame and E-Prime; one that PsychoPy fills
# inside a loop; and Gorilla's sign that time ran out.
PRACTICE_FLAG = re.compile(r"(is_?)?practi[cs]e(_?trial|_?mode)?")
PRACTICE_LOOP = re.compile(r".*prac.*\.this(trial|rep)?n")
TIMEOUT_FLAG = re.compile(r"timed_?out")
# Cells, such as jsPsych's "practice_trial" or E-Prime's "PracProc".
PRACTICE_NAME = r"prac(ti[cs]e)?((proc|list|trial|block|phase|[\W\d_]).*)?"
PERHAPS_PRACTICE = r"train(ing)?|warm.?up|tutorial|demo|example"
# Some programs count blocks from 0. Block 0 is practice only if it is this much shorter.
PRACTICE_BLOCK_SHARE = 0.9


def declared_statuses(data: Data, rows: Rows) -> pd.Series:
    """What the `status` column says of each row, and otherwise "ok"."""
    declared = rows["status"].str.lower()
    unknown = sorted(set(declared.unique()) - {*STATUSES, ""})
    if unknown:
        data.notes.append(f"These values of the status column have no effect: {some(unknown)}.")
    return declared.where(declared.isin(STATUSES), "ok")


def table_statuses(data: Data, rows: Rows, roles: Roles, spoken_for: Collection[str]) -> pd.Series:
    """Each row's status. The user has said what the columns in `spoken_for` mean."""
    status = declared_statuses(data, rows)
    others = [name for name in rows.text if name not in spoken_for and name != "status"]
    is_practice = (status == "practice") | _marked_as_practice(data, rows, others)
    if "block" in others and not is_practice.any():
        is_practice = _in_a_practice_block(data, rows)

    is_unanswered = _is_unanswered(rows, roles)
    _refuse_screens(data, rows.keep(~is_practice), roles, others)
    is_timeout = is_unanswered & ~is_practice & ~status.isin(["timeout", "pause"])
    if is_timeout.any():
        as_errors = ", and so as errors" if "correct" in roles.measures else ""
        data.notes.append(
            f"Counted as timeouts{as_errors}: {count(is_timeout.sum(), 'trial')} with no response, "
            f"the first in {rows.first_place(is_timeout, short=True)}."
        )
    return status.mask(is_practice, "practice").mask(is_timeout, "timeout")


def _marked_as_practice(data: Data, rows: Rows, columns: list[str]) -> pd.Series:
    is_practice = rows.everywhere(False)
    for column in columns:
        marked = _marks_of_practice(rows[column], column)
        # A column that never changes within a subject describes the subject, not the trial.
        if (marked & ~is_practice).any() and marked.groupby(rows["subject"]).nunique().max() > 1:
            is_practice |= marked
            data.notes.append(f"The column {column} marks {count(marked.sum(), 'practice trial')}.")
    for column in columns:
        doubtful = rows[column][~is_practice & rows[column].str.fullmatch(PERHAPS_PRACTICE, False)]
        if len(doubtful):
            data.notes.append(
                f"Trials whose {column} is {doubtful.iloc[0]} are analysed. If they were practice, "
                "choose the others with --where."
            )
    return is_practice


def _marks_of_practice(cells: pd.Series, column: str) -> pd.Series:
    if PRACTICE_LOOP.fullmatch(column):
        return ~has_no_value(cells)
    marked = cells.str.lower() == "practice"
    if PRACTICE_FLAG.fullmatch(column):
        return marked | (truths(cells) == 1)
    # OpenSesame repeats a variable's last value in all later rows, such as "Practice is over".
    alike = cells.str.fullmatch(PRACTICE_NAME, case=False)
    return alike if alike.mean() < 0.5 else marked


def _in_a_practice_block(data: Data, rows: Rows) -> pd.Series:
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
        "Block 0 is no shorter than the others, and is analysed. If it was practice, choose the "
        "other blocks with --where."
    )
    return rows.everywhere(False)


def _is_unanswered(rows: Rows, roles: Roles) -> pd.Series:
    """Whether no response came. Programs then write no RT, 0, -1, or the time limit and a sign."""
    if roles.answers and "correct" not in roles.answers:
        return pd.concat([has_no_answer(rows[name]) for name in roles.answers], axis=1).all(axis=1)
    is_missed = rows["response"] == "None"
    if "rt" in roles.measures:
        is_missed |= has_no_answer(rows["rt"]) | (numbers(rows["rt"]) <= 0)
    for column in filter(TIMEOUT_FLAG.fullmatch, rows.text):
        is_missed |= truths(rows[column]) == 1
    if "correct" in roles.measures:
        is_missed &= (truths(rows["correct"]) == 0) | has_no_answer(rows["correct"])
    return is_missed


def _refuse_screens(data: Data, rows: Rows, roles: Roles, columns: list[str]) -> None:
    columns = [c for c in columns if c not in KNOWN_COLUMNS and not TIMEOUT_FLAG.fullmatch(c)]
    if not columns:
        return
    if "correct" in roles.measures:
        failed = truths(rows["correct"]) != 1
    else:
        failed = _is_unanswered(rows, roles)
    lacks_condition = rows.everywhere(False)
    for name in roles.within:
        lacks_condition |= has_no_value(rows[name])
    signs = Signs(rows["subject"], numbers(rows["rt"]), failed, lacks_condition)
    refuse_screens(str(data.path), rows, columns, signs)
