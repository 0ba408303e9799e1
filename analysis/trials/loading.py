"""`load`: from a study, a table or a folder of tables to the trials that enter the analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

from facespace.analysis.trials import completeness, exclusions, factors, row_selection, values
from facespace.analysis.trials.counted_sessions import sessions_that_count
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.logs import read_logs
from facespace.analysis.trials.roles import (
    Names,
    Roles,
    needed_by_rules,
    roles_asked_for,
    study_roles,
)
from facespace.analysis.trials.row_selection import Where
from facespace.analysis.trials.rows import MOST_COLUMNS_LISTED, Rows
from facespace.analysis.trials.statuses import declared_statuses, table_statuses
from facespace.analysis.trials.times import response_times
from facespace.analysis.trials.trial_tables import read_tables
from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE
from facespace.files.tables import column_key
from facespace.files.text import PathLike
from facespace.study.design import Design
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS
from facespace.study.settings import AnalysisSettings, validate
from facespace.wording import some


def load(
    source: PathLike,
    *,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
    between: Names = None,
    within: Names = None,
    measure: Names = None,
    item: str | None = None,
    where: str | Sequence[str] | None = None,
    psychometric: str | None = None,
) -> Data:
    """Read and check trials, and decide which are analysed. `analyse` describes the options."""
    if data not in (None, *FOLDERS):
        raise FacespaceError(f"`data` must be real, simulated or pilot, not {data!r}.")
    if rt_unit not in (None, "s", "ms"):
        raise FacespaceError(f"`rt_unit` must be s or ms, not {rt_unit!r}.")
    asked = roles_asked_for(between, within, measure, item, psychometric)
    conditions = row_selection.parse_where(where)
    loaded = _opened(Path(source), data, rules or {})
    if loaded.study is None:
        _load_tables(loaded, asked, conditions, columns or {}, rt_unit)
    elif columns or rt_unit == "ms":
        raise FacespaceError(f"`columns` and `rt_unit` are for tables, and {source} is a study.")
    else:
        _load_study(loaded, loaded.study, asked, conditions)
    exclusions.exclude_by_accuracy(loaded)
    exclusions.trim(loaded)
    completeness.exclude_subjects_with_empty_cells(loaded)
    if loaded.analysed.empty and loaded.study is None:
        raise FacespaceError(_why_nobody_is_left(loaded))
    loaded.design = factors.narrowed(loaded.design, loaded.analysed)
    return loaded


def reading_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `load` among a command's `locals()`. Every such command takes them all."""
    options = list(signature(load).parameters)
    options.remove("source")
    return {name: arguments[name] for name in options}


def _opened(path: Path, kind: str | None, rules: Mapping[str, Any]) -> Data:
    if not path.exists():
        raise FacespaceError(f"{path} does not exist. Give a study folder or a table of trials.")
    signs_of_a_study = (STUDY_FILE, "stimuli/manifest.csv", FOLDERS["real"])
    is_study = path.is_dir() and any((path / name).exists() for name in signs_of_a_study)
    study = Study.open(path) if is_study else None
    saved = study.settings.analysis.model_dump() if study else {}
    return Data(path, kind or "", validate(AnalysisSettings, saved | dict(rules)), study=study)


def _load_study(data: Data, study: Study, asked: Roles, where: Where) -> None:
    planned = factors.planned_design(study)
    logs, logged = read_logs(sessions_that_count(data, study))
    roles = study_roles(asked, planned, logged)
    missing = [name for name in roles.columns if name not in logs]
    if missing and logged:
        raise FacespaceError(
            f"The sessions of {data.path} have no column {some(missing)}. "
            f"Their columns are: {some(logged, MOST_COLUMNS_LISTED)}."
        )
    rows = row_selection.rows_asked_for(data, logs, where)

    # The task's own measures are checked and kept as numbers, even if others are analysed.
    to_read = _with_measures_for_rules(data, roles, available=planned.measures)
    unanalysed = [name for name in planned.measures if name not in to_read.columns]
    to_read = replace(to_read, measures=(*to_read.measures, *unanalysed))
    status = declared_statuses(data, rows)
    trials = _parsed(rows, to_read, status, planned, rt_unit=None)
    parsed = set(map(column_key, trials))
    as_logged = {name: rows[name] for name in logged if column_key(name) not in parsed}
    data.trials = trials.assign(**as_logged)

    not_chosen = set(logs["subject"].unique()) - set(rows["subject"].unique())
    everyone = list(data.sessions)
    data.sessions = {name: info for name, info in data.sessions.items() if name not in not_chosen}
    _describe_and_screen(data, roles, planned, {}, everyone)
    completeness.exclude_unfinished_sessions(data, completeness.block_lengths(logs))


def _load_tables(
    data: Data, asked: Roles, where: Where, columns: Mapping[str, str], rt_unit: str | None
) -> None:
    rows, roles, users_names = read_tables(data, asked, columns)
    everyone = rows["subject"].unique().tolist()
    to_read = _with_measures_for_rules(data, roles, available=list(rows.text))
    rows = row_selection.rows_asked_for(data, rows, where)
    rows = row_selection.trial_rows(data, rows, to_read)
    rows = row_selection.rows_of_one_kind(data, rows)
    spoken_for = set(map(column_key, [*to_read.columns, *where]))
    spoken_for |= {column_key(users_names[name]) for name in to_read.columns if name in users_names}
    status = table_statuses(data, rows, to_read, spoken_for)

    trials = _parsed(rows, to_read, status, None, rt_unit)
    if data.rules.separate_ids and roles.between:
        trials["subject"] = _with_group_if_shared(trials, list(roles.between))
    is_trial = status != "practice"
    values.refuse_slips(rows.keep(is_trial), trials[is_trial], roles)
    data.trials = trials
    _describe_and_screen(data, roles, None, users_names, everyone)
    completeness.exclude_unfinished_subjects(data)


def _with_measures_for_rules(data: Data, roles: Roles, available: Sequence[str]) -> Roles:
    """The roles with the measures that are not analysed, but that a rule looks at."""
    needed = needed_by_rules(data.rules)
    for column, setting in needed.items():
        if column not in (*available, *roles.measures):
            lack = "no right answers" if column == "correct" else "no RTs"
            raise FacespaceError(f"`{setting}` cannot be used, as {data.path} has {lack}.")
    return replace(roles, measures=tuple(dict.fromkeys([*roles.measures, *needed])))


def _parsed(
    rows: Rows, roles: Roles, status: pd.Series, planned: Design | None, rt_unit: str | None
) -> pd.DataFrame:
    """The trials as checked values. Sessions have a `planned` Design, and tables have none."""
    planned_factors = {factor.name: factor for factor in planned.factors} if planned else {}
    trials = {"subject": values.subjects_of(rows), "block": rows["block"], "trial": rows["trial"]}
    if roles.item:
        trials[roles.item] = rows[roles.item]
    for name in roles.factors:
        trials[name] = values.levels_of(rows, name, status != "practice", planned_factors.get(name))
    for name in roles.measures:
        if name == "rt":
            trials[name] = response_times(rows, status, rt_unit, is_log=planned is not None)
        elif name == "correct":
            trials[name] = values.correct_of(rows, status)
        else:
            trials[name] = values.answers_of(rows, name, status, planned)
    return pd.DataFrame(trials).assign(status=status, excluded="")


def _with_group_if_shared(trials: pd.DataFrame, between: list[str]) -> pd.Series:
    """The IDs, with the group added to any that is in several groups, as in `1 (TEX)`."""
    first, *others = (trials[name].astype(str).fillna("") for name in between)
    group = first.str.cat(others, sep=", ") if others else first
    is_shared = group.groupby(trials["subject"]).transform("nunique") > 1
    return trials["subject"].mask(is_shared, trials["subject"] + " (" + group + ")")


def _describe_and_screen(
    data: Data, roles: Roles, planned: Design | None, titles: Mapping[str, str], everyone: list[str]
) -> None:
    """Give the trials their Design, and leave out practice, named subjects and duplicates."""
    data.design = factors.design_of(data, roles, planned, titles)
    data.psychometric = factors.psychometric_factor(data.design, roles.psychometric)
    data.exclude_trials(data.trials["status"] == "practice", "practice")
    exclusions.exclude_named(data, everyone)
    completeness.exclude_duplicates(data)


def _why_nobody_is_left(data: Data) -> str:
    lines = [f"No subject in {data.path} can be analysed:", *exclusions.exclusion_lines(data)]
    if any(row.reason == "one ID in two groups" for row in data.exclusions):
        lines.append("If each subject had several of its levels, name that factor with `within`.")
    return "\n  ".join(lines)
