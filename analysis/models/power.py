"""`power`: how many subjects a group needs, for the tests that `analyse` reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import factorial
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from facespace import papers
from facespace.analysis.models.anova import anova_table
from facespace.analysis.report.notation import ALPHA, EFFECTS, MEASURES, count
from facespace.analysis.trials.cells import cell_means
from facespace.analysis.trials.exclusions import exclusion_lines, load
from facespace.analysis.trials.values import MAX_GROUPS, MAX_LEVELS
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.study.paper import MODES

MAX_PER_GROUP = 5000
PAPER_LEVELS, PAPER_PER_GROUP = 3, 6
CERTAIN = 1e5  # a noncentrality past which scipy's series is slow, and more changes little


@dataclass(frozen=True, repr=False)
class Power:
    """`table` has a row for each effect; `needed` is missing where no group size is enough."""

    table: pd.DataFrame
    basis: str
    notes: list[str]
    target: float
    alpha: float
    per_group: int

    def __str__(self) -> str:
        lines = [
            f"Subjects per group for {self.target * 100:g}% power at alpha = {self.alpha:g}, "
            f"from {self.basis}.",
            "",
            f"{'Effect':<30}{'partial eta2':>13}{'per group':>11}{'whole orders':>14}"
            f"{f'power with {self.per_group}':>16}",
        ]
        for row in self.table.itertuples():
            name = f"{MEASURES.get(row.measure, '')} {EFFECTS[row.effect]}".strip()
            sizes = (
                f"{row.needed:>11}{'' if pd.isna(row.counterbalanced) else row.counterbalanced:>14}"
            )
            if pd.isna(row.needed):
                sizes = f"{f'over {MAX_PER_GROUP}' if row.eta2 else 'no effect':>11}{'':14}"
            lines.append(f"{name:<30}{row.eta2:>13.3f}{sizes}{row.power:>16.1%}")
        orders = '"Whole orders" rounds up, so that each block order is used equally often.'
        return "\n".join([*lines, "", *(fill(note, 96) for note in [orders, *self.notes])])

    __repr__ = __str__


def power(
    source: PathLike | None = None,
    *,
    eta2: float | None = None,
    groups: int | None = None,
    levels: int | None = None,
    epsilon: float | None = None,
    target: float = 0.8,
    alpha: float = ALPHA,
    per_group: int = PAPER_PER_GROUP,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
) -> Power:
    """The group size at which each effect reaches the `target` power, and the power of `per_group`.

    The effects come from a study or a trial table (read as by `analyse`); or from `eta2`, the
    partial eta squared that a very large study would find, in a design of `groups` x `levels`
    with sphericity `epsilon`; or, with neither, from the F values of the 1996 paper.
    """
    if source is not None and eta2 is not None:
        raise FacespaceError("Give either data or --eta2, not both.")
    if eta2 is None and (groups, levels, epsilon) != (None, None, None):
        raise FacespaceError("--groups, --levels and --epsilon describe an effect: add --eta2.")
    if source is None and (data or columns or rt_unit or rules):
        raise FacespaceError("--data, --column, --rt-unit and --set need a study or a table.")
    _check("alpha", alpha, 1e-6, 0.5)
    _check("target", target, alpha, 0.9999)
    _check("per-group", per_group, 2, MAX_PER_GROUP)
    groups = len(MODES) if groups is None else _check("groups", groups, 2, MAX_GROUPS)
    levels = PAPER_LEVELS if levels is None else _check("levels", levels, 2, MAX_LEVELS)
    notes = [
        "The effects are corrected for the upward bias of a sample's eta2. Estimates from few "
        "subjects are still rough: plan for the smallest effect that matters, with --eta2."
    ]
    if eta2 is not None:
        _check("eta2", eta2, 0, 0.999)
        epsilon = 1 if epsilon is None else _check("epsilon", epsilon, 1 / (levels - 1), 1)
        effects = [("", effect, eta2, epsilon) for effect in EFFECTS]
        basis, notes = f"a stated effect in {groups} groups with {levels} levels", []
    elif source is None:
        effects = [
            (*name, _unbiased(f, df1, df2, 1, groups * PAPER_PER_GROUP, groups), 1)
            for name, (df1, df2, f) in papers.F.items()
        ]
        basis = "the F values of Troje & Vetter (1996), assuming sphericity"
    else:
        loaded = load(source, data, columns, rt_unit, rules)
        means = cell_means(loaded.analysed)
        effects, untested = _estimated(means)
        if not effects:
            reasons = " ".join(untested)
            raise FacespaceError(
                f"{source} gives no estimate of an effect. {reasons} "
                "Run more subjects, or state an effect with --eta2."
            )
        groups, levels = len(means["rt"].index.unique("mode")), means["rt"].shape[1]
        basis = f"{count(len(means['rt']), f'{loaded.kind} subject'.strip())} in {loaded.path.name}"
        notes.append("The sizes hold for blocks as long as those in these data.")
        notes += [f"Left out: {line}" for line in exclusion_lines(loaded)] + loaded.notes + untested

    rows = []
    sizes, orders = np.arange(2, MAX_PER_GROUP + 1), factorial(levels)
    for measure, effect, size, sphericity in effects:
        curve = power_curve(effect, size, sizes, groups, levels, sphericity, alpha)
        needed = int(sizes[curve >= target][0]) if size and curve.max() >= target else None
        whole = -(-needed // orders) * orders if needed and orders <= MAX_PER_GROUP else None
        rows.append((measure, effect, size, needed, whole, curve[per_group - 2]))
    types = {"measure": str, "effect": str, "eta2": float, "needed": "Int64"}
    types |= {"counterbalanced": "Int64", "power": float}
    table = pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)
    return Power(table, basis, notes, target, alpha, per_group)


def power_curve(
    effect: str,
    eta2: float,
    per_group: np.ndarray,
    groups: int,
    levels: int,
    epsilon: float = 1.0,
    alpha: float = ALPHA,
) -> np.ndarray:
    """The power of an effect's test at each group size.

    It is exact for MODE and for two levels. Otherwise it is Muller and Barton's approximation for
    the Greenhouse-Geisser test, whose critical value depends on the expected sample epsilon.
    """
    contrasts, epsilon = (1, 1.0) if effect == "mode" else (levels - 1, epsilon)
    df = groups * (per_group - 1)
    df1, df2 = contrasts * (1 if effect == "components" else groups - 1), contrasts * df
    # E[tr(S)^2] / (contrasts E[tr(S^2)]) for a Wishart S
    sample = (2 + df * contrasts * epsilon) / (contrasts * (df + 1 + contrasts * epsilon))
    critical = special.fdtri(df1 * sample, df2 * sample, 1 - alpha)
    noncentrality = eta2 / (1 - eta2) * groups * per_group * contrasts * epsilon
    miss = special.ncfdtr(df1 * epsilon, df2 * epsilon, noncentrality.clip(max=CERTAIN), critical)
    return 1 - np.nan_to_num(miss)  # scipy gives NaN where the tail underflows


def _check(option: str, value: Any, low: float, high: float) -> Any:
    if not low <= value <= high:
        raise FacespaceError(f"--{option} is {value:g}. Give a value from {low:g} to {high:g}.")
    return value


def _unbiased(f: float, df1: int, df2: int, epsilon: float, subjects: float, groups: int) -> float:
    """Partial eta squared in the population, from the noncentrality whose expected F is `f`."""
    noncentrality = max(0.0, df1 * (f * (1 - 2 / (df2 * epsilon)) - 1))
    return noncentrality / (noncentrality + subjects * df2 / (subjects - groups))


def _estimated(means: dict[str, pd.DataFrame]) -> tuple[list[Any], list[str]]:
    anova, untested = anova_table(means)
    effects = []
    for row in anova.itertuples():
        sizes = means[row.measure].dropna().groupby(level="mode").size()
        epsilon = 1 if pd.isna(row.eps_gg) else row.eps_gg
        if row.df2 * epsilon <= 2:  # F then has no mean
            name = f"{MEASURES[row.measure]} {EFFECTS[row.effect]}"
            untested.append(f"{name} has no estimate, because there are too few subjects.")
            continue
        size = _unbiased(row.F, row.df1, row.df2, epsilon, sizes.sum(), len(sizes))
        effects.append((row.measure, row.effect, size, epsilon))
    return effects, untested
