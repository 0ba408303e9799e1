"""The Design that the trials have."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from facespace.analysis.trials.data import Data
from facespace.analysis.trials.roles import Roles
from facespace.errors import FacespaceError
from facespace.files.text import name_key
from facespace.study.design import Design, Factor, Level, Role
from facespace.study.folder import Study
from facespace.study.paper import PAPER, PAPER_MEASURES, paper_outline
from facespace.study.paper_trials import as_the_papers_factors
from facespace.wording import some

TWO_CHOICES = 0.5  # the chance level
MIN_PSYCHOMETRIC_LEVELS = 5


def planned_design(study: Study) -> Design:
    """The study's Design. The paper's is known even if the study was shared without its stimuli."""
    if study.has_own_design:
        return study.design
    with suppress(FacespaceError):
        return study.design
    experiment = study.settings.experiment
    return paper_outline(experiment.modes, experiment.levels or ())


def design_of(
    data: Data, roles: Roles, planned: Design | None, titles: Mapping[str, str]
) -> Design:
    """The `planned` Design under these roles or, for a table, a Design without a task."""
    trials = data.trials[data.trials["status"] != "practice"]
    known = {factor.name: factor for factor in planned.factors} if planned else {}
    factors = []
    for name in roles.factors:
        role = "between" if name in roles.between else _within_role(trials, name, known.get(name))
        factor = known.get(name) or Factor(name, role, (), titles.get(name, ""))
        factors.append(replace(factor, role=role, levels=_levels(trials[name], factor.levels)))

    design = replace(
        planned or Design(None, (), ()),
        factors=tuple(factors),
        measures=roles.measures,
        item=roles.item if roles.item and (trials.empty or trials[roles.item].any()) else None,
        name="",
    )
    design = replace(design, responses=_responses(trials, design))
    papers_factors = as_the_papers_factors(design)
    if papers_factors and (planned is None or planned.name == PAPER):
        design = replace(design, factors=papers_factors)
        if set(design.measures) == set(PAPER_MEASURES):
            design = replace(design, name=PAPER, measures=PAPER_MEASURES)
    return replace(design, chance=_chance(data, design, roles))


def _within_role(trials: pd.DataFrame, name: str, planned: Factor | None) -> Role:
    if planned and planned.role != "between":
        return planned.role
    if name == "block" or trials["block"].nunique() < 2:
        return "mixed"
    levels_in_block = trials.groupby(["subject", "block"])[name].nunique()
    return "blocked" if (levels_in_block == 1).all() else "mixed"


def _levels(values: pd.Series, planned: tuple[Level, ...]) -> tuple[Level, ...]:
    """The values that occur, in the planned order or else sorted. If none does, the planned."""
    found = values.dropna().unique().tolist()
    if not found:
        return planned
    if is_numeric_dtype(values):
        return tuple(sorted(int(value) if value % 1 == 0 else value for value in found))
    unplanned = sorted(set(found) - set(planned), key=name_key)
    return (*(level for level in planned if level in found), *unplanned)


def _responses(trials: pd.DataFrame, design: Design) -> tuple[str, ...]:
    named = [name for name in design.measures if not is_numeric_dtype(trials[name])]
    if len(named) > 1:
        raise FacespaceError(
            f"`measure` names {some(named)}, whose values are all words. Analyse one at a time."
        )
    if not named:
        return design.responses
    planned = design.responses if named == ["response"] else ()
    unplanned = set(trials[named[0]].dropna().unique()) - set(planned)
    return (*planned, *sorted(unplanned, key=name_key))


def _chance(data: Data, design: Design, roles: Roles) -> float | None:
    """A table does not say how many choices there were. Two are assumed only where that is said."""
    if not data.has_measure("correct"):
        return design.chance
    if data.rules.chance is not None:
        return data.rules.chance
    if data.study:
        return design.chance
    if design.name == PAPER:
        return TWO_CHOICES
    if data.rules.exclude_at_chance or roles.psychometric:
        data.notes.append(
            "Guessing is assumed to be right half the time, as with two choices. "
            "With four, for example, give --set chance=0.25."
        )
        return TWO_CHOICES
    return None


def psychometric_factor(design: Design, asked: str | None) -> str | None:
    """The factor asked for, or a staircase's, or one that spans a range in a two-way task."""
    if asked:
        factor = next(factor for factor in design.factors if factor.name == asked)
        if not factor.is_numeric:
            raise FacespaceError(f"`psychometric` needs a column of numbers, and {asked} is none.")
        return asked
    if design.adaptive:
        return design.adaptive.name
    # Same-different answers get d′, which may peak in mid-range, as at a category's boundary.
    if design.task in (None, "rate", "same-different") or len(design.responses) != 2:
        return None
    graded = [
        factor
        for factor in design.factors_that_are("mixed")
        if factor.is_numeric and len(factor.levels) >= MIN_PSYCHOMETRIC_LEVELS
    ]
    return max(graded, key=lambda factor: len(factor.levels)).name if graded else None


def narrowed(design: Design, trials: pd.DataFrame) -> Design:
    """The Design with only the levels that these trials have."""
    factors = [replace(f, levels=_levels(trials[f.name], f.levels)) for f in design.factors]
    return replace(design, factors=tuple(factors))
