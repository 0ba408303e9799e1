"""`power`: how many subjects a group needs, for the tests that `analyse` reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from facespace.analysis.models import power_basis
from facespace.analysis.models.power_curve import PlannedEffect
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.trials.loading import load, reading_options
from facespace.errors import FacespaceError, check_range
from facespace.files.text import PathLike
from facespace.progress import ProgressCallback, reporting_to
from facespace.study.paper import SUBJECTS_PER_GROUP

MAX_PER_GROUP = 5000
NOTE_WIDTH = 96
WHOLE_ORDERS = '"Whole orders" rounds up, so that each block order is used equally often.'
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
        table, notes = self.table, list(self.notes)
        no_size = np.where(table["eta2"] > 0, f"over {MAX_PER_GROUP}", "no effect")
        needed = table["needed"].astype(object).where(table["needed"].notna(), no_size)
        columns = {"partial eta2": table["eta2"].map("{:.3f}".format)}
        columns["per group" if self.has_groups else "subjects"] = needed
        if table["counterbalanced"].notna().any():
            columns["whole orders"] = table["counterbalanced"].astype("string").fillna("")
            notes.insert(0, WHOLE_ORDERS)
        columns[f"power with {self.per_group}"] = table["power"].map("{:.1%}".format)
        shown = pd.DataFrame(columns).set_axis(self.labels).rename_axis(columns="Effect")
        subjects = "Subjects per group" if self.has_groups else "Subjects"
        goal = f"{self.target * 100:g}% power at alpha = {self.alpha:g}"
        lines = [
            f"{subjects} for {goal}, from {self.basis}.",
            "",
            shown.to_string(col_space=13),
            "",
        ]
        return "\n".join([*lines, *(fill(note, NOTE_WIDTH) for note in notes)]).rstrip()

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
    per_group: int = SUBJECTS_PER_GROUP,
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
    reading = reading_options(locals())
    check_range("alpha", alpha, 1e-6, 0.5)
    check_range("target", target, alpha, 0.9999)
    check_range("per_group", per_group, 2, MAX_PER_GROUP)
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
            basis = power_basis.stated(source, eta2, groups, levels, epsilon)
        elif source is None:
            basis = power_basis.from_the_paper()
        else:
            basis = power_basis.from_data(load(source, **reading))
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
