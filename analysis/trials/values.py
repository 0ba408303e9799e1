"""Trials as text, from a user's table or from session logs, to checked values."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facespace.analysis.report.notation import count, some
from facespace.errors import FacespaceError
from facespace.files.tables import column_key, read_table
from facespace.files.text import name_key
from facespace.study.paper import MODES
from facespace.study.sessions import FOLDERS

REQUIRED = ("subject", "mode", "components", "correct", "rt")
OPTIONAL = ("block", "trial", "face", "status", "kind")
STATUSES = ("ok", "practice", "timeout", "repeated")
MISSING = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-", ".")
TRUTH = {
    **dict.fromkeys(("true", "yes", "correct", "wahr", "vrai", "verdadero", "vero", "waar"), 1),
    **dict.fromkeys(("false", "no", "incorrect", "falsch", "faux", "falso", "onwaar"), 0),
}

# No task like this one takes 100 s, or less than 100 ms, on more than a few trials.
UNIT_BOUNDARY = 100
UNIT_SHARE = 0.05
MAX_GROUPS = 12
MAX_LEVELS = 20


def read_trials(
    path: Path, columns: Mapping[str, str], rt_unit: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """A user's trial table, checked and with `rt` in seconds, and notes on how it was read."""
    if rt_unit not in (None, "s", "ms"):
        raise FacespaceError(f"The RT unit is s or ms, not {rt_unit!r}.")
    text = _select_columns(path, columns)
    if text.empty:
        raise FacespaceError(f"{path} has a header but no trials. Give a table with a row a trial.")
    text = text.assign(source=str(path), row=text.index).reset_index(drop=True)

    notes = []
    for name, known in (("status", STATUSES), ("kind", tuple(FOLDERS))):
        text[name] = text[name].str.casefold()
        if unknown := sorted(set(text[name]) - {*known, ""}):
            notes.append(f"These values of the {name} column have no effect: {some(unknown)}.")
        text[name] = text[name].where(text[name].isin(known), known[0] if name == "status" else "")
    text.loc[text["block"].str.casefold() == "practice", "status"] = "practice"
    unanswered = (
        (text["status"] == "ok")
        & text["rt"].str.casefold().isin(MISSING)
        & (_each(text["correct"], _truth) == 0)
    )
    if unanswered.any():
        text.loc[unanswered, "status"] = "timeout"
        notes.append(
            f"{count(unanswered.sum(), 'error')} with no RT counted as timeouts "
            f"(rows {some(text['row'][unanswered])})."
        )

    trials = parse_trials(text)
    _refuse(text, trials["rt"] == 0, "rt", "a time above 0. For a timeout, leave it empty")
    _check_marks(text, rt_unit)
    _check_unit(trials, path, rt_unit)
    return trials.assign(rt=trials["rt"] / (1000 if rt_unit == "ms" else 1)), notes


def parse_trials(text: pd.DataFrame) -> pd.DataFrame:
    """Typed trials from their text, whose `source` and `row` columns locate a bad value."""
    practice, timeout = text["status"] == "practice", text["status"] == "timeout"
    trials = text.assign(
        subject=_one_spelling(text["subject"]),
        mode=_one_spelling(text["mode"]).map(lambda m: m.upper() if m.upper() in MODES else m),
        components=_each(text["components"], _level),
        correct=_each(text["correct"], _truth).mask(timeout, 0),
        rt=_number(text["rt"]).mask(timeout),
    )
    _refuse(text, text["subject"] == "", "subject", "the subject's ID, in every row")
    _refuse(text, text["mode"] == "", "mode", "the group, such as TEX, in every row")
    for name, bad, wanted in (
        ("components", trials["components"].isna(), "a whole number, such as 5 or REC05"),
        ("correct", trials["correct"].isna(), "1 or 0, or TRUE or FALSE"),
        ("rt", ~timeout & ~trials["rt"].between(0, np.inf, "left"), "a time, such as 1.25"),
    ):
        _refuse(text, bad & ~practice, name, wanted)
    for name, limit in (("mode", MAX_GROUPS), ("components", MAX_LEVELS)):
        if (found := trials[name].nunique()) > limit:
            raise FacespaceError(
                f"{text['source'].iloc[0]} has {found} different values of {name}, and the limit "
                f"is {limit}. Check that this is the right column."
            )
    return trials.astype({"components": "Int64", "correct": "Int64"})


def _select_columns(path: Path, columns: Mapping[str, str]) -> pd.DataFrame:
    """The table's columns under our names; the optional ones that it lacks are empty."""
    theirs = {name: name for name in REQUIRED + OPTIONAL}
    mapped = {column_key(ours): column_key(name) for ours, name in columns.items()}
    if unknown := sorted(set(mapped) - set(theirs)):
        raise FacespaceError(
            f"There is no column {unknown[0]} to map. Write --column OURS=YOURS, "
            f"where OURS is one of: {', '.join(theirs)}."
        )
    theirs = {ours: name for ours, name in theirs.items() if name not in mapped.values()} | mapped
    table = read_table(path, {*theirs.values(), "quality"})
    if "components" not in table and "components" not in mapped and "quality" in table:
        theirs["components"] = "quality"  # the paper's name for the factor
    if missing := [n for n in dict.fromkeys([*REQUIRED, *mapped]) if theirs.get(n) not in table]:
        unused = [name for name in table if name not in theirs.values()]
        guess = get_close_matches(missing[0], unused, n=1, cutoff=0.4) or ["YOURS"]
        raise FacespaceError(
            f"{path} has no column {', '.join(theirs.get(n, n) for n in missing)}. Its columns "
            f"are: {some(table.columns, 30)}. Rename them, or say which is which, "
            f'as in: --column "{missing[0]}={guess[0]}"'
        )
    return pd.DataFrame({n: table.get(theirs.get(n), "") for n in REQUIRED + OPTIONAL})


def _each(cells: pd.Series, parse: Callable[[str], Any]) -> pd.Series:
    return cells.map({cell: parse(cell) for cell in cells.unique()}).astype(float)


def _one_spelling(names: pd.Series) -> pd.Series:
    first: dict[str, str] = {}
    return names.map({name: first.setdefault(name_key(name), name) for name in names.unique()})


def _level(cell: str) -> int | None:
    match = re.fullmatch(r"(?:rec[ _-]?)?(\d{1,6})(?:[.,]0{1,2})?", cell, re.IGNORECASE)
    return int(match[1]) if match else None


def _truth(cell: str) -> int | None:
    return int(cell[0]) if re.fullmatch(r"[01]([.,]0+)?", cell) else TRUTH.get(cell.casefold())


def _number(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)


def _refuse(text: pd.DataFrame, bad: pd.Series, column: str, wanted: str) -> None:
    if bad.any():
        first, others = text[bad].iloc[0], bad.sum() - 1
        raise FacespaceError(
            f"{first['source']}, row {first['row']}: {column} is "
            f"{repr(first[column][:40]) if first[column] else 'empty'}. It must be {wanted}."
            + (f" The same goes for {count(others, 'more row')}." if others else "")
        )


def _check_marks(text: pd.DataFrame, rt_unit: str | None) -> None:
    """Refuse a mark that could separate either decimals or thousands, as in 1,460."""
    rt = text["rt"]
    comma, point = (rt.str.contains(rf"\d{mark}\d") for mark in (",", r"\."))
    if comma.any() and point.any():
        rarer = min(comma, point, key=np.sum)
        _refuse(text, rarer, "rt", "written with the same decimal mark as the other rows")
    grouped = rt.str.fullmatch(r"[1-9]\d?[.,]\d{3}")
    whole_ms = rt.str.fullmatch(r"[1-9]\d\d").any()
    if (rt_unit == "ms" or whole_ms) and grouped.equals(comma | point):
        _refuse(text, grouped, "rt", "written with no thousands separator, if in milliseconds")


def _check_unit(trials: pd.DataFrame, path: Path, rt_unit: str | None) -> None:
    timed = trials.dropna(subset="rt")
    if rt_unit == "s":
        return
    odd = (timed["rt"] >= UNIT_BOUNDARY) != (rt_unit == "ms")
    share = odd.groupby(timed["subject"]).mean()
    # Anticipations are common, so it takes more of them to suggest seconds.
    suspects = share.index[share > (0.3 if rt_unit == "ms" else UNIT_SHARE)]
    if len(suspects):
        first = timed[odd & timed["subject"].isin(suspects)].iloc[0]
        everyone = len(suspects) == len(share)
        raise FacespaceError(
            f"{path}: the RTs{'' if everyone else f' of subject {some(suspects)}'} look like "
            f"{'seconds' if rt_unit else 'milliseconds'} (row {first['row']} has {first['rt']:g}). "
            + (
                "If they are, say so: --rt-unit " + ("s" if rt_unit else "ms")
                if everyone and odd.mean() > 1 - UNIT_SHARE
                else "Other rows do not. Bring them all to one unit, and name it with --rt-unit."
            )
        )
