"""The two tables that are exported: a row a trial, and a row a subject."""

import re
from dataclasses import replace

import pandas as pd
from pandas.api.types import is_float_dtype, is_string_dtype

from facespace.analysis.trials.cells import cell_means
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.values import as_integers_if_whole
from facespace.study.conditions import as_levels
from facespace.study.design import Factor, Level

SPSS_NAME_BYTES = 64
SPSS_KEYWORDS = frozenset(
    ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")
)
ROOM_FOR_A_NUMBER = 6  # bytes, as in "_12345"


def trial_table(data: Data) -> pd.DataFrame:
    """Every trial, analysed or not: the design's columns, the log's others, `kind`, `excluded`."""
    design, trials = data.design, data.trials
    first = [
        "subject",
        *(factor.name for factor in design.factors),
        "block",
        "trial",
        *([design.item] if design.item else []),
        *(name for name in design.measures if name != "rt"),
        *(["rt"] if "rt" in design.measures else []),
        "status",
    ]
    others = [name for name in trials if name not in ("kind", "excluded")]
    table = {}
    for name in dict.fromkeys([*first, *others]):
        if (trials[name] != "").any():
            table[name] = trials[name] if name == "subject" else _plain_numbers(trials[name])
    kind = {"kind": data.kind} if data.kind else {}
    return pd.DataFrame(table).assign(**kind, excluded=trials["excluded"])


def _plain_numbers(column: pd.Series) -> pd.Series:
    """A rating of 7 is not `7.0`, and a logged -50 is a number that no spreadsheet would run."""
    if is_float_dtype(column) and column.name not in ("rt", "pause_s"):
        return as_integers_if_whole(column)
    if is_string_dtype(column) and column.str.startswith("-").any():
        values = as_levels(cell for cell in column.dropna().unique() if cell)
        return pd.Series([values.get(cell) for cell in column], column.index, dtype=object)
    return column


def subject_table(data: Data) -> pd.DataFrame:
    """A row a subject and a column for each measure in each cell, with names that SPSS accepts.

    The means are taken over a staircase's levels, which differ from subject to subject.
    """
    design = data.design
    if data.may_be_staircase:
        kept = [f for f in design.factors if f in design.between or f.name in data.cell_factors]
        design = replace(design, factors=tuple(kept))
    names, tables = [], []
    for measure, means in cell_means(data.analysed, design).items():
        tables.append(means)
        for cell in means.columns:
            levels = cell if isinstance(cell, tuple) else (cell,)
            labels = map(_level_name, design.within, levels)
            names.append("_".join([measure, *labels]))
    table = pd.concat(tables, axis=1).set_axis(range(len(names)), axis=1)
    labels_of_rows = ["subject", *(factor.name for factor in design.between)]
    table = table.reset_index()[[*labels_of_rows, *range(len(names))]]
    if data.mark:
        table[len(names)] = data.kind
        names.append("kind")
    return table.set_axis(spss_names([*labels_of_rows, *names]), axis=1)


def _level_name(factor: Factor, level: Level) -> str:
    """A name stands alone, as in `upright`. A number follows its factor, as in `morph_minus50`."""
    label = factor.level_label(level)
    if not factor.is_numeric or level in factor.level_titles:
        return label
    return f"{factor.name}_{label.replace('-', 'minus').replace('.', 'p')}"


def spss_names(names: list[str]) -> list[str]:
    """The names with only letters, digits and `_`, short enough, and distinct in any case."""
    safe: dict[str, str] = {}
    for name in names:
        stem = "_".join(re.findall(r"[^\W_]+", name))
        if not stem[:1].isalpha() or stem.lower() in SPSS_KEYWORDS:
            stem = f"v_{stem}"
        stem = stem.encode()[: SPSS_NAME_BYTES - ROOM_FOR_A_NUMBER].decode(errors="ignore")
        stem = stem.rstrip("_")
        candidate, number = stem, 1
        while candidate.casefold() in safe:
            number += 1
            candidate = f"{stem}_{number}"
        safe[candidate.casefold()] = candidate
    return list(safe.values())
