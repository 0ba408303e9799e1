"""What a referee asks for: other analyses of the same trials, assumptions, and data quality."""

import warnings
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from facespace.analysis.models.anova import (
    corrected,
    group_residuals,
    mixed_anova,
    obstacle,
    repeated_test,
    varies,
)
from facespace.analysis.models.contrasts import key_contrast
from facespace.analysis.report.notation import ALPHA, EFFECTS, MEASURES, level_name
from facespace.analysis.trials.cells import by_mode, mode_order, scores, wide
from facespace.analysis.trials.exclusions import accuracy
from facespace.analysis.trials.sources import Data
from facespace.files.tables import read_table

PAPER = "the paper's"
BY_ITEM = "by item"
KEY = "key contrast"
ROBUSTNESS_COLUMNS = [
    *("measure", "analysis", "effect", "n"),
    *("statistic", "value", "df1", "df2", "p", "holds"),
]
ANTICIPATION_S = 0.2  # too fast to have compared the faces
ALL_ORDERS_UP_TO = 3  # levels; beyond that only the orders that occur are listed


def robustness(trials: pd.DataFrame, means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each effect under each analysis, and whether the conclusion of the paper's analysis holds.

    A conclusion holds if it is significant in both or in neither, and a significant key contrast
    has the same sign. p values are Greenhouse-Geisser corrected.
    """
    if obstacle(means["error_rate"]):
        return pd.DataFrame(columns=ROBUSTNESS_COLUMNS)
    rt = trials["rt"]
    others = {
        "log RT": wide(trials, np.log(rt.where(rt > 0))),
        "medians": wide(trials, rt, "median"),
        "correct trials only": wide(trials, rt.where(trials["correct"] == 1)),
    }
    rows = []
    for measure, table in means.items():
        tables = {PAPER: table} | (others if measure == "rt" else {})
        tests = {name: _by_subject(table) for name, table in tables.items()}
        tests[BY_ITEM] = _by_item(trials, measure)
        for name, effects in tests.items():
            for effect, test in effects.items():
                if main := tests[PAPER].get(effect):
                    holds = _conclusion(test) == _conclusion(main)
                    labels = {"measure": measure, "analysis": name, "effect": effect}
                    rows.append(labels | test | {"holds": holds})
    return pd.DataFrame(rows, columns=ROBUSTNESS_COLUMNS)


def _conclusion(test: dict[str, Any]) -> float:
    return np.sign(test["value"]) if test["p"] < ALPHA else 0


def _tests(fits: dict[str, Any], key: dict[str, Any], n: int) -> dict[str, dict[str, Any]]:
    tests = {
        e: {"n": n, "statistic": "F", "value": fit["F"], **fit} for e, fit in fits.items() if fit
    }
    if key:
        tests[KEY] = {"n": n, "statistic": "t", "value": key["t"], "df2": key["df"], "p": key["p"]}
    return tests


def _by_subject(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    fits = {
        row["effect"]: row | dict(zip(("df1", "df2", "p"), corrected(row), strict=True))
        for row in mixed_anova(table).to_dict("records")
    }
    complete = table.dropna()
    return _tests(fits, {} if obstacle(table) else key_contrast(complete), len(complete))


def _by_item(trials: pd.DataFrame, measure: str) -> dict[str, dict[str, Any]]:
    """Faces as the random factor. Each occurs in every cell, so both factors are within faces."""
    table = wide(trials, scores(trials, measure), unit="face")
    faces = table.unstack("mode").drop(index="", errors="ignore").dropna()
    if len(faces) < 2:
        return {}
    cube = np.stack([faces[level].to_numpy() for level in table], axis=2)  # face, mode, level
    fits = dict(zip(EFFECTS, map(repeated_test, (cube.mean(2), cube.mean(1), cube)), strict=True))
    complete = table[table.index.isin(faces.index, level="face")]
    return _tests(fits, key_contrast(complete, paired=True), len(faces))


def assumptions(means: dict[str, pd.DataFrame], anova: pd.DataFrame) -> pd.DataFrame:
    """Normal residuals and equal group variances at each level, and sphericity."""
    rows = []
    for measure, table in means.items():
        if obstacle(table):
            continue
        table = table.dropna()
        groups = by_mode(table).values()
        for level, residuals in group_residuals(table).items():
            if not varies(residuals, table) or max(map(len, groups)) < 3:
                continue  # two subjects lie equally far from their mean, whatever the data
            at = level_name(level)
            with warnings.catch_warnings(action="ignore"):  # approximate above 5,000 subjects
                rows.append((measure, "normality", "Shapiro-Wilk", at, *stats.shapiro(residuals)))
            cells = [group[level].to_numpy() for group in groups]
            if varies([np.abs(cell - np.median(cell)).std() for cell in cells], table):
                test = stats.levene(*cells)
                rows.append((measure, "equal variances", "Brown-Forsythe", at, *test))
        mauchly = anova[anova["measure"] == measure][["mauchly_w", "mauchly_p"]].dropna()
        rows += [(measure, "sphericity", "Mauchly", "all", *row) for row in mauchly.to_numpy()[:1]]
    table = pd.DataFrame(rows, columns=["measure", "assumption", "test", "at", "statistic", "p"])
    return table.assign(violated=table["p"] < ALPHA)


def speed_accuracy(means: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Correlations of RT with error rate. A trade-off makes them negative: slower, fewer errors."""
    rows = []
    if not obstacle(means["rt"]):
        complete = means["rt"].dropna().index
        tables = [means[measure].loc[complete] for measure in MEASURES]
        cells = [table.groupby(level="mode").mean().to_numpy().ravel() for table in tables]
        subjects = [group_residuals(table).mean(axis=1).to_numpy() for table in tables]
        for across, (x, y), df in (
            ("conditions", [cell - cell.mean() for cell in cells], len(cells[0]) - 2),
            ("subjects within groups", subjects, len(complete) - len(by_mode(tables[0])) - 1),
        ):
            if varies(x, tables[0]) and varies(y, tables[1]):
                r = np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1)
                p = special.betainc(df / 2, 0.5, 1 - r**2)
                rows.append((across, r, df, p, r < 0 and p < ALPHA))
    return pd.DataFrame(rows, columns=["across", "r", "df", "p", "trade_off"])


def subject_table(data: Data) -> pd.DataFrame:
    """Each analysed subject's design and quality measures."""
    trials = data.analysed
    flags = trials.assign(
        fast=trials["rt"] < ANTICIPATION_S,
        timeouts=trials["status"] == "timeout",
        repeated=trials["status"] == "repeated",
    )
    table = flags.groupby("subject").agg(
        mode=("mode", "first"),
        mean_rt=("rt", "mean"),
        median_rt=("rt", "median"),
        slowest_rt=("rt", "max"),
        under_200_ms=("fast", "sum"),
        timeouts=("timeouts", "sum"),
        repeated=("repeated", "sum"),
    )
    table.insert(1, "order", pd.Series(_block_orders(data), dtype=str).reindex(table.index))
    table = table.join(accuracy(trials)).fillna({"order": ""}).reset_index()
    rank = {mode: place for place, mode in enumerate(mode_order(table["mode"]))}
    return table.sort_values("mode", key=lambda modes: modes.map(rank), kind="stable")


def _order_name(levels: Any) -> str:
    return " > ".join(map(str, levels))  # with hyphens, a spreadsheet would make a date of it


def _block_orders(data: Data) -> dict[str, str]:
    """Each subject's levels in the order of their blocks, where that is known."""
    if data.sessions:
        return {name: _order_name(info.order) for name, info in data.sessions.items()}
    blocks = data.analysed.drop_duplicates(["subject", "block", "components"])
    blocks = blocks.assign(block=pd.to_numeric(blocks["block"], errors="coerce"))
    if blocks["block"].isna().any() or blocks.duplicated(["subject", "block"]).any():
        return {}
    return blocks.sort_values("block").groupby("subject")["components"].agg(_order_name).to_dict()


def counterbalancing(subjects: pd.DataFrame, levels: list[int]) -> pd.DataFrame:
    """The number of subjects with each mode and block order."""
    counts = subjects[subjects["order"] != ""].value_counts(["mode", "order"])
    orders = sorted({order for _, order in counts.index})
    if orders and len(levels) <= ALL_ORDERS_UP_TO:
        orders = list(dict.fromkeys([*map(_order_name, permutations(levels)), *orders]))
    rows = [(m, o, counts.get((m, o), 0)) for m in mode_order(subjects["mode"]) for o in orders]
    return pd.DataFrame(rows, columns=["mode", "order", "subjects"])


def stimulus_table(data: Data) -> pd.DataFrame:
    """Each stimulus's mean RT and error rate beside its image error, if the manifest has one."""
    key = ["mode", "components", "face"]
    empty = pd.DataFrame(columns=[*key, "trials", "rt", "error_rate", "image_error"])
    study = data.study
    if not study or not study.manifest_file.exists() or data.analysed.empty:
        return empty
    manifest = read_table(study.manifest_file, key)
    same_stimuli = all(info.fingerprint == study.fingerprint for info in data.sessions.values())
    if "error" not in manifest or not same_stimuli:
        return empty
    manifest = manifest[key].assign(
        components=pd.to_numeric(manifest["components"], errors="coerce").astype("Int64"),
        image_error=pd.to_numeric(manifest["error"], errors="coerce"),
    )
    trials = data.analysed.assign(error=scores(data.analysed, "error_rate"))
    table = trials.groupby(key, as_index=False).agg(
        trials=("rt", "size"), rt=("rt", "mean"), error_rate=("error", "mean")
    )
    return table.merge(manifest.dropna(), on=key)
