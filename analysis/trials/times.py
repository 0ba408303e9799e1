"""Response times: their unit, the damage that spreadsheets do to them, and pauses."""

import pandas as pd

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.rows import Rows, numbers
from facespace.errors import FacespaceError
from facespace.wording import count, some

# No task with faces takes 100 s, or less than 100 ms, on more than a few of a subject's trials.
UNIT_BOUNDARY = 100
FEW_TRIALS = 2
SHARE_TOO_SLOW = 0.05
SHARE_TOO_FAST = 0.3  # anticipations are common, so it takes more of them to suggest seconds
LONGEST_RT_S = 6 * 3600  # 1.704023 s that has lost its decimal mark is 20 days
LONGEST_USUAL_RT_MS = 60_000

PAUSE_S = 30
PAUSE_MEDIANS = 10
MIN_TRIALS_FOR_MEDIAN = 3


def response_times(rows: Rows, status: pd.Series, rt_unit: str | None, is_log: bool) -> pd.Series:
    """Checked RTs in seconds. They are NaN after a timeout."""
    rt = numbers(rows["rt"]).mask(status == "timeout")
    needs_rt = status.isin(["ok", "repeated"])
    rows.refuse(
        needs_rt & ~(rt > 0),
        "rt",
        "It must be a time above 0, such as 1.25. A timeout has none, and is not correct.",
    )
    rt = rt.where(rt > 0)
    timed = rows.keep(needs_rt)
    _check_marks(timed, rt_unit)
    if rt_unit != "s":
        _check_unit(timed, rt[needs_rt], rt_unit, is_log)
    seconds = rt / 1000 if rt_unit == "ms" else rt
    rows.refuse(needs_rt & (seconds > LONGEST_RT_S), "rt", _lost_mark(is_log))
    return seconds


def _lost_mark(is_log: bool) -> str:
    remedy = "Restore the log from a backup" if is_log else "Go back to the original file"
    return f"No response takes so long: a spreadsheet may have dropped the decimal mark. {remedy}."


def _check_marks(rows: Rows, rt_unit: str | None) -> None:
    """Refuse a mark that could separate either decimals or thousands, as in 1,460."""
    cells, files = rows["rt"], rows.places["file"]

    def in_its_file(chosen: pd.Series) -> pd.Series:
        return chosen.groupby(files).transform("sum")

    has_comma, has_point = cells.str.contains(r"\d,\d"), cells.str.contains(r"\d\.\d")
    if has_comma.any() and has_point.any():
        commas, points = in_its_file(has_comma), in_its_file(has_point)
        is_rarer = (has_comma & (commas <= points)) | (has_point & (points < commas))
        rows.refuse(is_rarer, "rt", "It must have the same decimal mark as the other rows.")
    may_be_thousands = cells.str.fullmatch(r"[1-9]\d?[.,]\d{3}")
    hundreds = cells.str.fullmatch(r"[1-9]\d\d").sum()
    in_milliseconds = rt_unit == "ms" or (rt_unit is None and hundreds > FEW_TRIALS)
    if in_milliseconds and may_be_thousands.any():
        has_decimals = in_its_file((has_comma | has_point) & ~may_be_thousands) > 0
        is_doubtful = may_be_thousands & ~has_decimals
        rows.refuse(is_doubtful, "rt", "Milliseconds must have no thousands separator.")


def _check_unit(rows: Rows, rt: pd.Series, rt_unit: str | None, is_log: bool) -> None:
    is_odd = rt < UNIT_BOUNDARY if rt_unit == "ms" else rt >= UNIT_BOUNDARY
    if not is_odd.any():
        return
    odd = is_odd.groupby(rows["subject"]).agg(["mean", "sum"])
    tolerated = SHARE_TOO_FAST if rt_unit == "ms" else SHARE_TOO_SLOW
    are_many = (odd["sum"] > FEW_TRIALS) | (odd["mean"] > 0.5)
    suspects = odd.index[(odd["mean"] > tolerated) & are_many]
    if suspects.empty:
        return
    is_suspect = is_odd & rows["subject"].isin(suspects)
    if is_log or rt[is_suspect].median() > LONGEST_USUAL_RT_MS:
        rows.refuse(is_suspect, "rt", _lost_mark(is_log))

    likely_unit, unit_name = ("s", "seconds") if rt_unit == "ms" else ("ms", "milliseconds")
    is_everyone = len(suspects) == len(odd)
    whose = "the RTs" if is_everyone else f"the RTs of subject {some(suspects)}"
    if is_everyone and is_odd.mean() > 1 - SHARE_TOO_FAST:
        remedy = f"If they are, give `rt_unit='{likely_unit}'`."
    else:
        remedy = "Other rows do not. Bring them all to one unit, and name it with `rt_unit`."
    raise FacespaceError(
        f"{rows.first_place(is_suspect)}: rt is {rt[is_suspect].iloc[0]:g}, and {whose} look like "
        f"{unit_name}. {remedy}"
    )


def set_pauses_aside(data: Data) -> None:
    """Move each RT that is far too long for a response to the column `pause_s`."""
    trials = data.analysed
    if not data.has_measure("rt") or not (trials["rt"] > PAUSE_S).any():
        return
    cells = trials.groupby(["subject", *data.cell_factors])["rt"]
    of_subject = trials.groupby("subject")["rt"].transform("median")
    is_enough = cells.transform("count") >= MIN_TRIALS_FOR_MEDIAN
    median = cells.transform("median").where(is_enough, of_subject)
    pauses = trials[(trials["rt"] > PAUSE_S) & (trials["rt"] > PAUSE_MEDIANS * median)]
    if pauses.empty:
        return
    data.trials["pause_s"] = pauses["rt"]
    data.trials.loc[pauses.index, "rt"] = float("nan")
    data.trials.loc[pauses.index, "status"] = "pause"
    data.notes.append(
        f"Left out of the RTs: {count(len(pauses), 'pause')} of over {PAUSE_S} s and "
        f"{PAUSE_MEDIANS} times the cell's median (subject {some(pauses['subject'].unique())}). "
        "The answers still count."
    )
