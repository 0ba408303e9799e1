"""The effects that `power` plans for: stated ones, the paper's, or those of earlier data."""

from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path

from facespace import papers
from facespace.analysis.models.anova import effects_of
from facespace.analysis.models.findings import Finding, untested
from facespace.analysis.models.measured import measure
from facespace.analysis.models.measures import ERROR_RATE, RT
from facespace.analysis.models.power_curve import PlannedEffect, population_eta2
from facespace.analysis.models.scores import Effect
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.exclusions import exclusion_lines
from facespace.errors import FacespaceError, check_range
from facespace.files.text import PathLike
from facespace.study.design import Design
from facespace.study.folder import Study
from facespace.study.paper import SUBJECTS_PER_GROUP, paper_outline
from facespace.wording import count

MAX_STATED_LEVELS = 100
AGAINST_CHANCE = "against chance"
ROUGH = (
    "The effects are corrected for the upward bias of a sample's eta2. Estimates from few "
    "subjects are still rough: plan for the smallest effect that matters, with --eta2."
)


@dataclass(frozen=True)
class Basis:
    """The effects to plan for, with the number of block orders and where they came from."""

    effects: list[PlannedEffect]
    orders: int
    source: str
    notes: list[str] = field(default_factory=list)


def _block_orders(design: Design) -> int:
    """The orders of a Williams square, which is how a study counterbalances its blocks."""
    blocks = prod(len(factor.levels) for factor in design.blocked)
    return 2 * blocks if blocks > 1 and blocks % 2 else blocks


def _planned(effect: Effect, eta2: float, groups: int, epsilon: float = 1.0) -> PlannedEffect:
    """An effect with no factors is the test of the overall mean against chance."""
    over_groups = Effect(tuple(factor for factor in effect.factors if factor.role == "between"))
    name, label = effect.name or AGAINST_CHANCE, effect.label or AGAINST_CHANCE
    cell_contrasts = effect.df // over_groups.df
    return PlannedEffect("", name, label, eta2, groups, over_groups.df, cell_contrasts, epsilon)


def _of_measure(effect: PlannedEffect, name: str, title: str) -> PlannedEffect:
    return replace(effect, measure=name, label=f"{title}, {effect.label}")


def stated(
    source: PathLike | None,
    eta2: float,
    groups: int | None,
    levels: int | None,
    epsilon: float | None,
) -> Basis:
    check_range("eta2", eta2, 0, 0.999)
    if source is None:
        design = _design_of_size(groups, levels)
        sizes = [len(factor.levels) for factor in design.factors]
        basis = f"a stated effect in {count(sizes[0], 'group')} with {count(sizes[1], 'level')}"
    elif groups is not None or levels is not None or not Study(source).settings_file.is_file():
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
    return Basis(planned, _block_orders(design), basis)


def _design_of_size(groups: int | None, levels: int | None) -> Design:
    """The paper's Design, or one like it with other numbers of groups and levels."""
    design = paper_outline()
    if groups is None and levels is None:
        return design
    sizes = {"groups": groups, "levels": levels}
    factors = []
    for factor, (setting, size) in zip(design.factors, sizes.items(), strict=True):
        size = len(factor.levels) if size is None else size
        check_range(setting, size, 1, MAX_STATED_LEVELS)
        factors.append(replace(factor, levels=tuple(range(size)), title=setting))
    return replace(design, factors=tuple(factors))


def from_the_paper() -> Basis:
    design = paper_outline()
    groups = len(design.between[0].levels)
    effects = {effect.name: effect for effect in effects_of(design.between, design.within)}
    titles = {each.name: each.title for each in (RT, ERROR_RATE)}
    planned = []
    for (name, effect), (df1, df2, f) in papers.F.items():
        eta2 = population_eta2(f, df1, df2, groups * SUBJECTS_PER_GROUP, groups)
        planned.append(_of_measure(_planned(effects[effect], eta2, groups), name, titles[name]))
    basis = "the F values of Troje & Vetter (1996), assuming sphericity"
    return Basis(planned, _block_orders(design), basis, [ROUGH])


def from_data(data: Data) -> Basis:
    findings = measure(data).findings
    effects, missing = [], untested(findings)
    for finding in findings:
        estimates, too_few = estimated_effects(finding)
        effects += estimates
        missing += [
            f"{name} has no estimate, because there are too few subjects." for name in too_few
        ]
    if not effects:
        problem = f"{data.path} gives no estimate of an effect."
        remedy = "Run more subjects, or state an effect with `eta2`."
        raise FacespaceError(" ".join([problem, *missing, remedy]))
    notes = [ROUGH, "The sizes hold for as many trials a subject as these data have."]
    notes += [f"Left out: {line}" for line in exclusion_lines(data)] + data.notes + missing
    basis = f"{data.subjects_in_words} in {data.path.resolve().name}"
    return Basis(effects, _block_orders(data.design), basis, notes)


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
