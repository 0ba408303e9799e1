"""Cells of text to checked levels and measures, in the same way for sessions and for tables."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from facespace.analysis.trials.roles import Roles
from facespace.analysis.trials.rows import Rows, each, has_no_answer, has_no_value, numbers, truths
from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.study.conditions import as_levels, misspelt, with_plain_minus
from facespace.study.design import Design, Factor, level_text
from facespace.study.paper_trials import in_the_papers_spelling
from facespace.wording import some

MAX_GROUPS = 12
MAX_LEVELS = 101  # a morph in steps of 1%
MAX_RESPONSES = 50
STRAY_ROWS = 2  # so few rows under a name of their own are a slip, not a condition
STRAY_SHARE = 0.1  # if more rows have rare levels, those are part of the design
LARGEST_EXACT_INTEGER = 2**53


def one_spelling(cells: pd.Series, known: Iterable[str] = ()) -> pd.Series:
    """Names that differ only in letter case, all spelled as in `known` or as they first are."""
    known = list(known)
    first = {name_key(name): name for name in known}

    def spelling(name: str) -> str:
        return name if name in known else first.setdefault(name_key(name), name)

    return each(cells, spelling, str)


def subjects_of(rows: Rows) -> pd.Series:
    rows.refuse(rows["subject"] == "", "subject", "Every trial must have the subject's ID.")
    return one_spelling(rows["subject"])


def levels_of(rows: Rows, name: str, is_trial: pd.Series, planned: Factor | None) -> pd.Series:
    """A factor's level in each row. Practice needs none, and decides nothing about the others."""
    cells = rows[name]
    known = [level_text(level) for level in planned.levels] if planned else []
    is_blank = has_no_value(cells) & ~cells.isin(known)
    rows.refuse(
        is_blank & is_trial,
        name,
        "Every trial needs a level. If such rows are no trials, choose the others with `where`.",
    )
    if planned is None:
        cells = each(cells, partial(in_the_papers_spelling, name), str)
    cells = one_spelling(cells, known)
    found = cells[is_trial].unique().tolist()
    if planned and not planned.is_numeric:
        return cells.mask(is_blank)
    values = as_levels(map(with_plain_minus, found))
    if any(isinstance(value, str) for value in values.values()):
        if planned:  # its levels are numbers
            rows.refuse(is_trial & numbers(cells).isna(), name, "It must be a number.")
        return cells.mask(is_blank)
    return as_integers_if_whole(numbers(cells))


def as_integers_if_whole(values: pd.Series) -> pd.Series:
    given = values.dropna()
    if (given % 1 == 0).all() and (given.abs() < LARGEST_EXACT_INTEGER).all():
        return values.astype("Int64" if values.hasnans else "int64")
    return values


def refuse_slips(rows: Rows, trials: pd.DataFrame, roles: Roles) -> None:
    """Name the row of a mistyped level, which would otherwise cost its subject or the ANOVA."""
    for name in roles.factors:
        if name == roles.psychometric:
            rows.refuse(numbers(rows[name]).isna(), name, "`psychometric` needs a number.")
            continue
        levels, is_between = trials[name], name in roles.between
        sizes = levels.value_counts()
        setting, limit = ("between", MAX_GROUPS) if is_between else ("within", MAX_LEVELS)
        if len(sizes) > limit:
            raise FacespaceError(
                f"{rows.places['file'].iloc[0]} has {len(sizes):,} different values of {name}, and "
                f"the limit is {limit}. Check that `{setting}` names the right column."
            )
        is_odd = _is_outside_its_group if is_between else _is_stray
        is_slip = levels.isin(misspelt(sizes.index)) | is_odd(levels, trials["subject"])
        usual = some(map(level_text, sorted(levels[~is_slip].unique())))
        if is_between:
            usual += ", one for each subject"
        rows.refuse(is_slip, name, f"Elsewhere the levels are {usual}. Correct or remove that row.")


def _is_outside_its_group(levels: pd.Series, subjects: pd.Series) -> pd.Series:
    """Whether a row is one of the very few that put its subject in a second group."""
    alike = levels.groupby([subjects, levels]).transform("size")
    in_main_group = alike.groupby(subjects).transform("max")
    return (alike <= STRAY_ROWS) & (in_main_group > 2 * alike)


def _is_stray(levels: pd.Series, subjects: pd.Series) -> pd.Series:
    """Whether a row is one of very few with its level, while most subjects have all the others."""
    is_rare = levels.groupby(levels).transform("size") <= STRAY_ROWS
    is_shared = subjects.groupby(levels).transform("nunique") > subjects.nunique() / 2
    are_exceptions = is_shared[~is_rare].all() and is_rare.mean() < STRAY_SHARE
    return is_rare & ~is_shared & are_exceptions


def correct_of(rows: Rows, status: pd.Series) -> pd.Series:
    """1 or 0. A timeout is an error."""
    correct = truths(rows["correct"]).mask(status == "timeout", 0)
    remedy = "It must be 1 or 0, or TRUE or FALSE."
    if has_no_answer(rows["correct"])[correct.isna()].all():
        remedy += " If such rows have no right answer, choose the others with `where`."
    rows.refuse(correct.isna() & (status != "practice"), "correct", remedy)
    return as_integers_if_whole(correct)


def answers_of(rows: Rows, name: str, status: pd.Series, planned: Design | None) -> pd.Series:
    """Any other measure: as numbers if it mostly is, and otherwise as the answers' names."""
    is_trial = status != "practice"
    known = planned.responses if planned and name == "response" else ()
    cells = one_spelling(rows[name], known)
    is_given = (status != "timeout") & (~has_no_answer(cells) | cells.isin(known))
    values = numbers(cells).where(is_given)
    if planned and known:
        is_numeric = planned.task == "rate" and numbers(pd.Series(known, dtype=str)).notna().all()
    else:
        is_numeric = values[is_trial & is_given].notna().mean() > 0.5
    if is_numeric:
        is_bad = is_trial & is_given & values.isna()
        rows.refuse(is_bad, name, "It must be a number, as in the other rows, or empty.")
        return values

    answers = cells.where(is_given)
    sizes = answers[is_trial].value_counts()
    if len(sizes) > MAX_RESPONSES and not known:
        raise FacespaceError(
            f"`measure` names {name}, which has {len(sizes):,} different texts. A measure has "
            f"numbers, or at most {MAX_RESPONSES} named answers. Check that it is the right column."
        )
    if not known:
        rows.refuse(is_trial & answers.isin(misspelt(sizes.index)), name, "Correct that slip.")
    return answers
