"""Scores: one measure's value for each subject in each cell, and the factors of those cells."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice, product
from math import prod

import numpy as np
import pandas as pd

from facespace.study.design import Cell, Factor, Level, places_of
from facespace.wording import some

OVERALL = "all"  # in a table's `at` column: averaged over the other factors
# These levels mean nothing without their factor's name.
VAGUE_LEVELS = {OVERALL, "", "yes", "no", "true", "false", "none", "on", "off", "low", "high"}
EMPTY_CELLS_NAMED = 4


@dataclass(frozen=True)
class Effect:
    """The main effect of one factor, or the interaction of several."""

    factors: tuple[Factor, ...]

    @property
    def name(self) -> str:
        """As in the tables: `group:orientation`."""
        return ":".join(factor.name for factor in self.factors)

    @property
    def label(self) -> str:
        return " × ".join(factor.label for factor in self.factors)

    @property
    def phrase(self) -> str:
        """What follows "the" in a sentence."""
        return f"{self.label} interaction" if len(self.factors) > 1 else f"effect of {self.label}"

    @property
    def key(self) -> frozenset[str]:
        """What one effect has in common in all analyses, whatever the order of its factors."""
        return frozenset(factor.name for factor in self.factors)

    @property
    def df(self) -> int:
        return prod(len(factor.levels) - 1 for factor in self.factors)


@dataclass(frozen=True, eq=False)
class Scores:
    """A wide table, as `cells.wide_table` makes it, and its factors.

    In an analysis by item, the rows are items. A factor with one level has no effect to test.
    """

    table: pd.DataFrame
    between: tuple[Factor, ...]
    within: tuple[Factor, ...]

    @classmethod
    def of(
        cls, table: pd.DataFrame, between: Sequence[Factor], within: Sequence[Factor]
    ) -> "Scores":
        """The table, with its factors narrowed to the levels that it has."""
        return cls(
            table,
            tuple(_narrowed(factor, table.index) for factor in between),
            tuple(_narrowed(factor, table.columns) for factor in within),
        )

    @property
    def factors(self) -> tuple[Factor, ...]:
        return self.between + self.within

    @property
    def varied(self) -> tuple[Factor, ...]:
        """The factors that have more than one level."""
        return tuple(factor for factor in self.factors if len(factor.levels) > 1)

    def factor(self, name: str) -> Factor:
        return next(factor for factor in self.factors if factor.name == name)

    @cached_property
    def row_groups(self) -> list[Cell]:
        """Each row's levels of the between factors."""
        return _cells_of(self.table.index, self.between)

    @cached_property
    def cells(self) -> list[Cell]:
        """Each column's levels of the within factors."""
        return _cells_of(self.table.columns, self.within)

    @cached_property
    def groups(self) -> dict[Cell, np.ndarray]:
        """The rows of each group that occurs, in the order of the levels."""
        rows: dict[Cell, list[int]] = {}
        for row, group in enumerate(self.row_groups):
            rows.setdefault(group, []).append(row)
        values = self.table.to_numpy(float)
        in_order = sorted(rows, key=lambda group: places_of(group, self.between))
        return {group: values[rows[group]] for group in in_order}

    @cached_property
    def complete(self) -> "Scores":
        """Only the rows that have a score in every cell. They alone enter the tests."""
        return replace(self, table=self.table.dropna())

    @cached_property
    def group_means(self) -> np.ndarray:
        """A row for each group, and a column for each cell."""
        return np.array([rows.mean(axis=0) for rows in self.groups.values()])

    @cached_property
    def residuals(self) -> np.ndarray:
        """Each row less its group's mean, group by group."""
        return np.concatenate([rows - rows.mean(axis=0) for rows in self.groups.values()])

    @property
    def mean(self) -> float:
        """The mean in which each group and each cell counts alike, as in the ANOVA."""
        return float(self.complete.group_means.mean())

    def stacked(self) -> pd.Series:
        """One score a row, indexed by the between factors, the subject and the within factors."""
        rows = self.table.index.to_frame().itertuples(index=False, name=None)
        labels = [row + cell for row in rows for cell in self.cells]
        names = [*self.table.index.names, *(factor.name for factor in self.within)]
        index = pd.MultiIndex.from_tuples(labels, names=names)
        return pd.Series(self.table.to_numpy(float).ravel(), index)

    def keeping(self, factor: Factor, levels: Collection[Level]) -> "Scores":
        """The scores at some levels of one factor."""
        if factor.name in self.table.index.names:
            table = self.table[self.table.index.isin(levels, level=factor.name)]
        else:
            table = self.table.loc[:, self.table.columns.isin(levels, level=factor.name)]
        return Scores.of(table, self.between, self.within)

    def at(self, factor: Factor, level: Level) -> "Scores":
        return self.keeping(factor, [level])

    def without_factors(self) -> "Scores":
        """Each row's mean over the cells that it has, in one group."""
        return Scores(self.table.mean(axis="columns").to_frame(), (), ())

    def level_name(self, factor: Factor, level: Level) -> str:
        """A level in words that say which factor it is of: `upright`, but `rotation 180`."""
        label = factor.level_label(level)
        if level in factor.level_titles and label not in VAGUE_LEVELS:
            return label
        others = [other for other in self.factors if other.name != factor.name]
        is_shared = any(level in other.levels for other in others)
        is_vague = label.casefold() in VAGUE_LEVELS or len(label) == 1
        if factor.is_numeric or is_shared or is_vague:
            return f"{factor.label} {label}"
        return label

    def place(self, factor: Factor, level: Level) -> str:
        """A level as it follows a value: `for upright`, or `at rotation 180`."""
        return f"{'at' if factor.is_numeric else 'for'} {self.level_name(factor, level)}"

    def cell_name(self, factors: Sequence[Factor], cell: Cell) -> str:
        names = [self.level_name(f, level) for f, level in zip(factors, cell, strict=True)]
        return ", ".join(names) or OVERALL

    @cached_property
    def obstacle(self) -> str:
        """Why these scores allow no test, or an empty string."""
        if self.table.empty:
            return "no subject has complete data"
        return self._confound() or self._empty_cells() or self._too_few_subjects()

    @cached_property
    def _occupied(self) -> set[Cell]:
        """The combinations of all factors' levels in which anyone has a score."""
        return {
            group + cell
            for group, rows in self.groups.items()
            for cell, has_scores in zip(self.cells, (~np.isnan(rows)).any(axis=0), strict=True)
            if has_scores
        }

    def _confound(self) -> str:
        for first, second in combinations(self.varied, 2):
            i, j = self.factors.index(first), self.factors.index(second)
            pairs = {(cell[i], cell[j]) for cell in self._occupied}
            finer, coarser = sorted((first, second), key=lambda f: len(f.levels), reverse=True)
            levels_found = {pair[0 if finer is first else 1] for pair in pairs}
            if len(pairs) == len(levels_found) == len(finer.levels):
                return (
                    f"{first.label} and {second.label} are confounded: each level of "
                    f"{finer.label} occurs with only one level of {coarser.label}"
                )
        return ""

    def _empty_cells(self) -> str:
        missing = prod(len(factor.levels) for factor in self.factors) - len(self._occupied)
        if not self._occupied:
            return "no subject has a value of it"
        if not missing:
            return ""
        every_cell = product(*(factor.levels for factor in self.factors))
        empty = (cell for cell in every_cell if cell not in self._occupied)
        names = [self.cell_name(self.factors, cell) for cell in islice(empty, EMPTY_CELLS_NAMED)]
        if missing == 1:
            return f"a cell of the design is empty ({names[0]})"
        such_as = "such as " if missing > len(names) else ""
        return f"{missing:,} cells of the design are empty ({such_as}{'; '.join(names)})"

    def _too_few_subjects(self) -> str:
        sizes = Counter(self.complete.row_groups)
        if not sizes:
            return "no subject has a value in every cell"
        if len(self.groups) == 1 and sizes.total() < 2:
            return "there are too few subjects: a test needs two with complete data"
        small = [
            f"{self.cell_name(self.between, group)} has {sizes[group]}"
            for group in self.groups
            if sizes[group] < 2
        ]
        if small:
            return f"there are too few subjects: each group needs two, and {some(small)}"
        return ""


def subsets(factors: Sequence[Factor]) -> list[tuple[Factor, ...]]:
    """Every choice of the factors that vary: none of them, then each one, each two, and so on."""
    varied = [factor for factor in factors if len(factor.levels) > 1]
    return [subset for size in range(len(varied) + 1) for subset in combinations(varied, size)]


def _narrowed(factor: Factor, labels: pd.Index) -> Factor:
    found = set(labels.get_level_values(factor.name))
    return replace(factor, levels=tuple(level for level in factor.levels if level in found))


def _cells_of(labels: pd.Index, factors: Sequence[Factor]) -> list[Cell]:
    if not factors:
        return [()] * len(labels)
    levels = [labels.get_level_values(factor.name).tolist() for factor in factors]
    return list(zip(*levels, strict=True))
