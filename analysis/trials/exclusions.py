"""Which subjects and trials enter the analysis. Whatever does not is counted, with its reason."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.special import bdtrc

from facespace.analysis.report.notation import ALPHA, count, level_name, some
from facespace.analysis.trials.sources import DUPLICATE_REMEDY, Data, read_source
from facespace.errors import FacespaceError
from facespace.files.text import PathLike, name_key

CELL = ["subject", "components"]
DOUBLED = 1.5  # a block this much longer than usual holds a second run


def load(
    source: PathLike,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Data:
    """A study's or a table's trials, screened. The options are those of `analyse`."""
    result = read_source(source, data, columns, rt_unit, rules)
    _exclude_trials(result, result.trials["status"] == "practice", "practice")
    _exclude_named(result)
    _exclude_duplicates(result)
    _exclude_unfinished(result)
    _exclude_by_accuracy(result)
    _trim(result)
    if result.analysed.empty and not result.study:
        reasons = "\n  ".join(exclusion_lines(result))
        raise FacespaceError(f"No subject in {source} can be analysed:\n  {reasons}")
    return result


def accuracy(trials: pd.DataFrame) -> pd.DataFrame:
    """Each subject's error rate, and whether a one-sided binomial test leaves them at chance."""
    table = trials.groupby("subject")["correct"].agg(["size", "sum"]).astype(int)
    p = bdtrc(table["sum"].to_numpy() - 1, table["size"].to_numpy(), 0.5)
    errors = (table["size"] - table["sum"]) / table["size"]
    return pd.DataFrame({"trials": table["size"], "error_rate": errors, "at_chance": p >= ALPHA})


def exclusion_lines(data: Data, most: int = 12) -> list[str]:
    """The exclusions in words: a line for each subject or session, and each kind of trial."""
    whole = [row for row in data.exclusions if row["unit"] != "trials"]
    lines = [
        f"{row['unit'].capitalize()} {row['subject']}, {count(row['trials'], 'trial')}: "
        f"{row['reason']}" + (f" ({row['detail']})" if row["detail"] else "")
        for row in whole[:most]
    ]
    if rest := whole[most:]:
        reasons = some(dict.fromkeys(row["reason"] for row in rest))
        lines.append(f"{len(rest)} more subjects or sessions: {reasons}")
    return lines + [f"{count(n, 'trial')}: {reason}" for reason, n in trial_counts(data).items()]


def trial_counts(data: Data) -> dict[str, int]:
    """How many single trials were left out for each reason."""
    counts: dict[str, int] = {}
    for row in data.exclusions:
        if row["unit"] == "trials":
            counts[row["reason"]] = counts.get(row["reason"], 0) + row["trials"]
    return counts


def _exclude_trials(data: Data, chosen: pd.Series, reason: str) -> None:
    chosen = chosen.reindex(data.trials.index, fill_value=False) & (data.trials["excluded"] == "")
    for subject, trials in data.trials["subject"][chosen].value_counts(sort=False).items():
        data.record("trials", subject, reason, trials)
    data.trials.loc[chosen, "excluded"] = reason


def _exclude_subjects(data: Data, details: Mapping[str, str], reason: str) -> None:
    chosen = data.trials["subject"].isin(list(details)) & (data.trials["excluded"] == "")
    sizes = data.trials["subject"][chosen].value_counts()
    for subject, detail in details.items():
        data.record("subject", subject, reason, int(sizes.get(subject, 0)), detail)
    data.trials.loc[chosen, "excluded"] = reason


def _remaining(data: Data) -> list[str]:
    """The subjects not yet left out, with those who have no trial so far."""
    gone = {row["subject"] for row in data.exclusions if row["unit"] == "subject"}
    return [name for name in data.sessions or data.trials["subject"].unique() if name not in gone]


def _exclude_named(data: Data) -> None:
    known = {name_key(row["subject"]) for row in data.exclusions}
    present = {name_key(name): name for name in _remaining(data)}
    named = [name_key(name) for name in data.rules.exclude_subjects]
    if unknown := [n for n in data.rules.exclude_subjects if name_key(n) not in {*known, *present}]:
        message = f"exclude_subjects names {some(unknown)}, who is not in {data.path.name}."
        if not data.mark:
            raise FacespaceError(f"{message} Its subjects are: {some(present.values(), 30)}.")
        data.notes.append(message)
    details = {present[key]: "" for key in named if key in present}
    _exclude_subjects(data, details, "named in exclude_subjects")


def _exclude_duplicates(data: Data) -> None:
    trials = data.analysed
    key = [*CELL, "mode", "block", "trial", "face", "correct", "rt"]
    _exclude_trials(data, trials.duplicated(key) & (trials["trial"] != ""), "duplicate row")
    groups = trials.drop_duplicates(["subject", "mode"])
    groups = groups[groups.duplicated("subject", keep=False)]
    details = {
        subject: some(f"{r.mode} from row {r.row}" for r in rows.itertuples())
        + f". {DUPLICATE_REMEDY}"
        for subject, rows in groups.groupby("subject")
    }
    _exclude_subjects(data, details, "one ID in two groups")


def _exclude_unfinished(data: Data) -> None:
    """Compare each block's length with the plan or, in a table, with the commonest length."""
    trials = data.analysed
    sizes = trials.groupby(CELL).size()
    usual = int(sizes.mode().max()) if len(sizes) else 0
    levels = sorted(trials["components"].unique())
    numbered = trials[trials["trial"] != ""]
    rerun = set(numbered["subject"][numbered.duplicated([*CELL, "block", "trial"])])
    size_of = sizes.to_dict()
    unfinished, doubled, longer = {}, {}, []
    for subject in _remaining(data):
        info = data.sessions.get(subject)
        planned = info.trials_per_block if info else usual
        found = {k: size_of.get((subject, k), 0) for k in (info.order if info else levels)}
        least, most = min(found.values(), default=0), max(found.values(), default=0)
        detail = ", ".join(
            f"{level_name(k)} has {n} of {planned} trials" for k, n in found.items() if n != planned
        )
        if most > planned and (subject in rerun or most >= DOUBLED * planned):
            doubled[subject] = f"{detail}. Keep one run, or give each person an ID of their own"
        elif least == 0 or least / planned < data.rules.min_block_share:
            unfinished[subject] = detail
        elif most > planned:
            longer.append(subject)
    uneven = sizes[(sizes != usual) & sizes.between(usual / 2, usual * DOUBLED, "neither")]
    is_told = data.study or "min_block_share" in data.rules.model_fields_set
    if not is_told and len(uneven.index.unique("subject")) > max(1, len(_remaining(data)) / 2):
        raise FacespaceError(
            f"In {data.path}, most subjects' blocks differ in length (from {sizes.min()} to "
            f"{sizes.max()} trials), so unfinished ones cannot be told apart. If trials were "
            "removed on purpose, say what share of a block must remain: --set min_block_share=0.5"
        )
    _exclude_subjects(data, doubled, "duplicate session")
    _exclude_subjects(data, unfinished, "unfinished block")
    if longer:
        data.notes.append(f"Subject {some(longer)}: a block has more trials than the usual number.")


def _exclude_by_accuracy(data: Data) -> None:
    table = accuracy(data.analysed)
    detail = table["error_rate"].map("{:.1%} errors".format)
    if data.rules.exclude_at_chance:
        _exclude_subjects(data, detail[table["at_chance"]].to_dict(), "performance at chance")
        table, detail = table[~table["at_chance"]], detail[~table["at_chance"]]
    if (limit := data.rules.max_error_rate) is not None:
        inaccurate = table["error_rate"] > limit
        _exclude_subjects(data, detail[inaccurate].to_dict(), f"error rate above {limit * 100:g}%")
        table = table[~inaccurate]
    if chance := [f"{name} ({detail[name]})" for name in table.index[table["at_chance"]]]:
        data.notes.append(
            f"Performance at chance, or below it: subject {some(chance)}. They stay in the "
            "analysis unless you set exclude_at_chance."
        )


def _trim(data: Data) -> None:
    rules, rt = data.rules, data.trials["rt"]
    if rules.exclude_repeated:
        _exclude_trials(data, data.trials["status"] == "repeated", "shown again")
    if rules.rt_min_s:
        _exclude_trials(data, rt < rules.rt_min_s, f"faster than {rules.rt_min_s:g} s")
    if rules.rt_max_s:
        _exclude_trials(data, rt > rules.rt_max_s, f"slower than {rules.rt_max_s:g} s")
    if rules.rt_max_sd:
        cells = data.analysed.groupby(CELL)["rt"]
        far = (data.analysed["rt"] - cells.transform("mean")).abs()
        reason = f"more than {rules.rt_max_sd:g} SD from the cell mean"
        _exclude_trials(data, far > rules.rt_max_sd * cells.transform("std"), reason)
    levels = data.analysed.groupby("subject")["components"].nunique()
    emptied = [name for name in _remaining(data) if levels.get(name, 0) < max(levels, default=1)]
    _exclude_subjects(data, dict.fromkeys(emptied, ""), "no trial left at a level")
