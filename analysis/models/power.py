"""`power`: how many subjects a group needs, for the tests that `analyse` reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, prod
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from facespace.analysis.models.anova import effects_of
from facespace.analysis.models.findings import Finding, untested
from facespace.analysis.models.measures import ERROR_RATE, RT
from facespace.analysis.models.measuring import measure as measure_trials
from facespace.analysis.models.power_curve import PlannedEffect, population_eta2
from facespace.analysis.models.scores import Effect
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.paper import power as paper
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.exclusions import exclusion_lines
from facespace.analysis.trials.loading import load
from facespace.errors import FacespaceError, check_range
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, reporting_to
from facespace.study.design import Design, Factor
from facespace.study.folder import Study
from facespace.wording import count

MAX_PER_GROUP = 5000
MAX_STATED_LEVELS = 100
NOTE_WIDTH = 96
AGAINST_CHANCE = "against chance"
ROUGH = (
    "The effects are corrected for the upward bias of a sample's eta2. Estimates from few "
    "subjects are still rough: plan for the smallest effect that matters, with --eta2."
)
COLUMN_TYPES = {
    "measure": str,
    "effect": str,
    "eta2": float,
    "needed": "Int64",
    "counterbalanced": "Int64",
    "power": float,
}


@dataclass(frozen=True, repr=False)
class Power:
    """`table` has a row for each effect; `needed` is missing where no group size is enough."""

    table: pd.DataFrame
    basis: str
    notes: list[str]
    target: float
    alpha: float
    per_group: int
    labels: list[str]  # of the rows
    has_groups: bool

    def __str__(self) -> str:
        table = self.table
        too_many = np.where(table["eta2"] > 0, f"over {MAX_PER_GROUP}", "no effect")
        columns = {
            "partial eta2": table["eta2"].map("{:.3f}".format),
            "per group" if self.has_groups else "subjects": (
                table["needed"].astype(object).where(table["needed"].notna(), too_many)
            ),
            "whole orders": table["counterbalanced"].astype("string").fillna(""),
            f"power with {self.per_group}": table["power"].map("{:.1%}".format),
        }
        notes = self.notes
        if table["counterbalanced"].isna().all():
            del columns["whole orders"]
        else:
            notes = [
                '"Whole orders" rounds up, so that each block order is used equally often.',
                *notes,
            ]
        shown = pd.DataFrame(columns).set_axis(self.labels).rename_axis(columns="Effect")
        heading = (
            f"Subjects{' per group' if self.has_groups else ''} for {self.target * 100:g}% power "
            f"at alpha = {self.alpha:g}, from {self.basis}."
        )
        parts = [
            heading,
            shown.to_string(col_space=13),
            "\n".join(fill(n, NOTE_WIDTH) for n in notes),
        ]
        return "\n\n".join(parts).rstrip()

    __repr__ = __str__


@dataclass(frozen=True)
class _Basis:
    """The effects to plan for, with the number of block orders and where they came from."""

    effects: list[PlannedEffect]
    orders: int
    source: str
    notes: list[str] = field(default_factory=list)


def power(
    source: PathLike | None = None,
    *,
    eta2: float | None = None,
    groups: int | None = None,
    levels: int | None = None,
    epsilon: float | None = None,
    target: float = 0.8,
    alpha: float = ALPHA,
    per_group: int = paper.PER_GROUP,
    data: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: str | None = None,
    rules: Mapping[str, Any] | None = None,
    between: str | Sequence[str] | None = None,
    within: str | Sequence[str] | None = None,
    measure: str | Sequence[str] | None = None,
    item: str | None = None,
    where: str | Sequence[str] | None = None,
    psychometric: str | None = None,
    progress: ProgressCallback | None = None,
) -> Power:
    """Find the group size at which each effect reaches the `target` power.

    Parameters
    ----------
    source : path, optional
        Earlier data, as for `analyse`, whose effects to plan for. With `eta2`, a study whose
        Design to plan for. With neither, the effects are those of Troje & Vetter (1996).
    eta2 : float, optional
        A stated effect: the partial eta squared that a very large study would find.
    groups, levels : int, optional
        With `eta2` and no study: the number of groups (4), and of levels within subjects (3).
        Either may be 1.
    epsilon : float, optional
        With `eta2`: the sphericity, up to 1, which is the default.
    target, alpha : float
        The power that is wanted, and the significance level.
    per_group : int
        A group size whose power is given too.
    data, columns, rt_unit, rules, between, within, measure, item, where, psychometric
        How to read the data, as for `analyse`.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It cancels by raising.

    Returns
    -------
    Power
        Its `table` has `measure`, `effect`, `eta2`, the group size that is `needed`, that size
        `counterbalanced` over whole sets of block orders, and the `power` of `per_group`.

    Examples
    --------
    >>> facespace.power(eta2=0.14, groups=2, levels=3).table
    """
    check_range("alpha", alpha, 1e-6, 0.5)
    check_range("target", target, alpha, 0.9999)
    check_range("per_group", per_group, 2, MAX_PER_GROUP)
    reading: dict[str, Any] = {
        "data": data,
        "columns": columns,
        "rt_unit": rt_unit,
        "rules": rules,
        "between": between,
        "within": within,
        "measure": measure,
        "item": item,
        "where": where,
        "psychometric": psychometric,
    }
    for name, value in reading.items():
        if value and (source is None or eta2 is not None):
            raise FacespaceError(
                f"`{name}` says how to read data. Give a study or a table, without `eta2`."
            )
    for name, value in {"groups": groups, "levels": levels, "epsilon": epsilon}.items():
        if value is not None and eta2 is None:
            raise FacespaceError(f"`{name}` describes a stated effect: add `eta2`.")

    with reporting_to(progress):
        if eta2 is not None:
            basis = _stated(source, eta2, groups, levels, epsilon)
        elif source is None:
            basis = _from_the_paper()
        else:
            basis = _from_data(load(source, **reading))
    rows = [_row(effect, basis.orders, target, alpha, per_group) for effect in basis.effects]
    table = pd.DataFrame(rows, columns=list(COLUMN_TYPES), dtype=object).astype(COLUMN_TYPES)
    labels = [effect.label for effect in basis.effects]
    has_groups = basis.effects[0].groups > 1
    return Power(table, basis.source, basis.notes, target, alpha, per_group, labels, has_groups)


def _row(
    effect: PlannedEffect, orders: int, target: float, alpha: float, per_group: int
) -> list[Any]:
    sizes = np.arange(2, MAX_PER_GROUP + 1)
    curve = effect.power(sizes, alpha)
    needed, counterbalanced = None, None
    if effect.eta2 > 0 and curve.max() >= target:
        needed = int(sizes[curve >= target][0])
    if needed and 1 < orders <= MAX_PER_GROUP:
        counterbalanced = ceil(needed / orders) * orders
    at_per_group = curve[sizes == per_group].item()
    return [effect.measure, effect.name, effect.eta2, needed, counterbalanced, at_per_group]


def _block_orders(design: Design) -> int:
    """The orders of a Williams square, which is how a study counterbalances its blocks."""
    blocks = prod(len(factor.levels) for factor in design.blocked)
    return 2 * blocks if blocks > 1 and blocks % 2 else blocks


def _planned(effect: Effect, eta2: float, groups: int, epsilon: float = 1.0) -> PlannedEffect:
    """An effect with no factors is the test of the overall mean against chance."""
    over_groups = Effect(tuple(factor for factor in effect.factors if factor.role == "between"))
    name, label = effect.name or AGAINST_CHANCE, effect.label or AGAINST_CHANCE
    return PlannedEffect(
        "", name, label, eta2, groups, over_groups.df, effect.df // over_groups.df, epsilon
    )


def _of_measure(effect: PlannedEffect, name: str, title: str) -> PlannedEffect:
    return replace(effect, measure=name, label=f"{title}, {effect.label}")


def _stated(
    source: PathLike | None,
    eta2: float,
    groups: int | None,
    levels: int | None,
    epsilon: float | None,
) -> _Basis:
    check_range("eta2", eta2, 0, 0.999)
    if source is None:
        design = _design_of_size(groups, levels)
        sizes = [len(factor.levels) for factor in design.factors]
        basis = f"a stated effect in {count(sizes[0], 'group')} with {count(sizes[1], 'level')}"
    elif groups is not None or levels is not None or not Path(source, "study.toml").is_file():
        raise FacespaceError(
            "`eta2` goes with a study, whose design it takes, or with `groups` and `levels`. "
            "Give either data or a stated effect, not both."
        )
    else:
        design = Study.open(source).design
        basis = f"a stated effect in the design of {Path(source).resolve().name}"
    within = [factor for factor in design.within if factor.role != "adaptive"]
    effects = effects_of(design.between, within)
    if not effects or (design.task == "choice" and design.chance is None):
        effects.insert(0, Effect(()))
    group_count = prod(len(factor.levels) for factor in design.between)
    planned = [_planned(effect, eta2, group_count) for effect in effects]
    if epsilon is not None:
        check_range("epsilon", epsilon, 1 / max(each.cell_contrasts for each in planned), 1)
        planned = [replace(p, epsilon=max(epsilon, 1 / p.cell_contrasts)) for p in planned]
    return _Basis(planned, _block_orders(design), basis)


def _design_of_size(groups: int | None, levels: int | None) -> Design:
    """The paper's Design, or one like it with other numbers of groups and levels."""
    factors: list[Factor] = list(paper.design().factors)
    if groups is None and levels is None:
        return paper.design()
    for index, (setting, size) in enumerate({"groups": groups, "levels": levels}.items()):
        size = len(factors[index].levels) if size is None else size
        check_range(setting, size, 1, MAX_STATED_LEVELS)
        factors[index] = replace(factors[index], levels=tuple(range(size)), title=setting)
    return replace(paper.design(), factors=tuple(factors))


def _from_the_paper() -> _Basis:
    design = paper.design()
    groups = len(design.between[0].levels)
    effects = {effect.name: effect for effect in effects_of(design.between, design.within)}
    titles = {each.name: each.title for each in (RT, ERROR_RATE)}
    planned = []
    for (name, effect), (df1, df2, f) in paper.F_VALUES.items():
        eta2 = population_eta2(f, df1, df2, groups * paper.PER_GROUP, groups)
        planned.append(_of_measure(_planned(effects[effect], eta2, groups), name, titles[name]))
    return _Basis(planned, _block_orders(design), paper.BASIS, [ROUGH])


def _from_data(data: Data) -> _Basis:
    findings = measure_trials(data).findings
    effects, missing = [], untested(findings)
    for finding in findings:
        estimates, too_few = estimated_effects(finding)
        effects += estimates
        missing += [
            f"{name} has no estimate, because there are too few subjects." for name in too_few
        ]
    if not effects:
        raise FacespaceError(
            f"{data.path} gives no estimate of an effect. {' '.join(missing)} "
            "Run more subjects, or state an effect with `eta2`."
        )
    subjects = count(data.analysed["subject"].nunique(), f"{data.kind} subject".strip())
    notes = [ROUGH, "The sizes hold for as many trials a subject as these data have."]
    notes += [f"Left out: {line}" for line in exclusion_lines(data)] + data.notes + missing
    basis = f"{subjects} in {data.path.resolve().name}"
    return _Basis(effects, _block_orders(data.design), basis, notes)


def estimated_effects(finding: Finding) -> tuple[list[PlannedEffect], list[str]]:
    """The population size of each tested effect, and the names of those with too few subjects."""
    tests = [(test.effect, test.F, test.df2, test.epsilon) for test in finding.tests]
    for overall in finding.against_chance[:1]:
        if overall.contrast.is_tested and not finding.scores.obstacle:
            tests.insert(0, (Effect(()), overall.contrast.t**2, int(overall.contrast.df), 1.0))
    scores, each = finding.scores.complete, finding.measure
    subjects, groups = len(scores.table), len(scores.groups)
    estimates, too_few = [], []
    for effect, f, df2, epsilon in tests:
        planned = _of_measure(_planned(effect, 0, groups, epsilon), each.name, each.title)
        if df2 * epsilon <= 2:  # F then has no mean
            too_few.append(planned.label)
            continue
        eta2 = population_eta2(f, effect.df, df2, subjects, groups, epsilon)
        estimates.append(replace(planned, eta2=eta2))
    return estimates, too_few
