"""The quality of the data: each subject's summary, block orders, and performance at chance."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import permutations

import pandas as pd

from facespace.analysis.models.descriptives import factor_columns
from facespace.analysis.models.scores import Scores
from facespace.analysis.models.significance import ALPHA, is_at_chance
from facespace.analysis.trials.cells import wide_table
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.exclusions import accuracy
from facespace.study.design import Cell, Factor, Level, level_text, places_of
from facespace.wording import some

ANTICIPATION_S = 0.2  # too fast to have looked at a face
ALL_ORDERS_UP_TO = 3  # blocks; beyond that only the orders that occur are listed
Order = tuple[str, ...]  # a subject's blocks, in the order in which they came


def subject_groups(data: Data) -> dict[str, Cell]:
    """Each analysed subject's levels of the between factors, sorted by group and then ID."""
    between = data.design.between
    firsts = data.analysed.drop_duplicates("subject").sort_values("subject")
    rows = firsts[["subject", *(factor.name for factor in between)]].to_numpy().tolist()
    groups = {subject: tuple(group) for subject, *group in rows}
    in_order = sorted(groups, key=lambda subject: places_of(groups[subject], between))
    return {subject: groups[subject] for subject in in_order}


def subject_table(data: Data) -> pd.DataFrame:
    """Each analysed subject's group, block order and quality measures."""
    trials, groups, orders = data.analysed, subject_groups(data), block_orders(data)

    def per_subject(values: pd.Series, summary: str) -> pd.Series:
        return values.groupby(trials["subject"]).agg(summary)

    columns = {"order": pd.Series({name: _order_name(orders.get(name, ())) for name in groups})}
    if "rt" in data.design.measures:
        for name, summary in (("mean_rt", "mean"), ("median_rt", "median"), ("slowest_rt", "max")):
            columns[name] = per_subject(trials["rt"], summary)
        columns["under_200_ms"] = per_subject(trials["rt"] < ANTICIPATION_S, "sum")
    columns["timeouts"] = per_subject(trials["status"] == "timeout", "sum")
    columns["repeated"] = per_subject(trials["status"] == "repeated", "sum")
    columns["trials"] = per_subject(trials["status"], "size")
    if "correct" in data.design.measures:
        columns |= accuracy(trials, data.chance).to_dict("series")
    names = factor_columns(data.design.between, taken=columns)
    table = pd.DataFrame(list(groups.values()), index=list(groups), columns=names)
    return table.join(pd.DataFrame(columns)).rename_axis("subject").reset_index()


def _order_name(order: Iterable[str]) -> str:
    return " > ".join(order)  # with hyphens, a spreadsheet would make a date of it


def block_orders(data: Data) -> dict[str, Order]:
    """Each analysed subject's order of blocks. Empty unless each level has one known block."""
    trials = data.analysed
    if data.sessions:
        orders = {name: data.sessions[name].order for name in trials["subject"].unique()}
        return {name: tuple(map(level_text, order)) for name, order in orders.items() if order}
    blocked = [factor.name for factor in data.design.blocked]
    if not blocked:
        return {}
    blocks = trials.drop_duplicates(["subject", "block", *blocked])
    numbers = pd.to_numeric(blocks["block"], errors="coerce")
    is_mixed = blocks.duplicated(["subject", "block"]).any()
    if numbers.isna().any() or is_mixed or blocks.duplicated(["subject", *blocked]).any():
        return {}
    in_order = blocks.loc[numbers.sort_values().index]
    names = in_order[blocked].map(level_text).agg(", ".join, axis="columns")
    return names.groupby(in_order["subject"]).agg(tuple).to_dict()


def order_counts(data: Data) -> dict[Cell, Counter[Order]]:
    """How many subjects of each group had each order of blocks."""
    orders = block_orders(data)
    counts: dict[Cell, Counter[Order]] = {}
    for subject, group in subject_groups(data).items():
        if subject in orders:
            counts.setdefault(group, Counter())[orders[subject]] += 1
    return counts


def counterbalancing(data: Data) -> pd.DataFrame:
    counts = order_counts(data)
    orders = sorted({order for of_group in counts.values() for order in of_group})
    if orders and len(orders[0]) <= ALL_ORDERS_UP_TO:
        places = [level_text(level) for factor in data.design.blocked for level in factor.levels]
        blocks = sorted(orders[0], key=lambda name: places.index(name) if name in places else 0)
        orders = list(dict.fromkeys([*permutations(blocks), *orders]))
    rows = [
        (*group, _order_name(order), of_group[order])
        for group, of_group in counts.items()
        for order in orders
    ]
    columns = ["order", "subjects"]
    return pd.DataFrame(rows, columns=[*factor_columns(data.design.between, columns), *columns])


@dataclass(frozen=True)
class AtChance:
    """The subjects and the conditions whose accuracy is not significantly above chance.

    Leaving out the `levels` of `factor` removes those conditions, and as few others as possible.
    """

    subjects: list[str] = field(default_factory=list)
    conditions: dict[str, float] = field(default_factory=dict)  # the share correct, by name
    factor: Factor | None = None
    levels: list[Level] = field(default_factory=list)
    level_names: str = ""

    @property
    def without_subjects(self) -> str:
        """The name of the analysis that leaves out the `subjects`, or empty if there are none."""
        noun = "subject" if len(self.subjects) == 1 else "subjects"
        return f"without the {noun} at chance" if self.subjects else ""

    @property
    def without_levels(self) -> str:
        return f"without {self.level_names}" if self.levels else ""

    @property
    def analyses(self) -> list[str]:
        return [name for name in (self.without_subjects, self.without_levels) if name]


def find_at_chance(data: Data) -> AtChance:
    """Test each subject's trials, and each condition's, with a one-sided binomial test."""
    trials, design, chance = data.analysed, data.design, data.chance
    if chance is None or trials.empty or "correct" not in design.measures:
        return AtChance()
    by_subject = accuracy(trials, chance)
    subjects = list(by_subject.index[by_subject["at_chance"]])
    # The hard end of a psychometric function is at chance on purpose.
    within = [factor for factor in design.within if factor.name != data.psychometric]
    table = wide_table(trials, trials["correct"], design.between, within)
    scores = Scores.of(table, design.between, within)
    if not scores.varied:
        return AtChance(subjects)

    keys = [trials[factor.name] for factor in scores.varied]
    counts = trials["correct"].astype(int).groupby(keys).agg(["sum", "size"])
    could_be_significant = chance ** counts["size"] < ALPHA
    guessed = counts[is_at_chance(counts["sum"], counts["size"], chance) & could_be_significant]
    cells = list(guessed.index.to_frame().itertuples(index=False, name=None))
    if not cells:
        return AtChance(subjects)
    names = [scores.cell_name(scores.varied, cell) for cell in cells]
    conditions = dict(zip(names, guessed["sum"] / guessed["size"], strict=True))

    def levels_guessed(factor: Factor) -> list[Level]:
        found = set(guessed.index.get_level_values(factor.name))
        return [level for level in factor.levels if level in found]

    factor = min(scores.varied, key=lambda each: len(levels_guessed(each)) / len(each.levels))
    levels = levels_guessed(factor)
    level_names = some(scores.level_name(factor, level) for level in levels)
    return AtChance(subjects, conditions, factor, levels, level_names)
