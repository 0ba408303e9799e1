"""The same tests in other analyses of the same trials, and whether each conclusion holds there."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facespace.analysis.models import follow_up
from facespace.analysis.models.anova import FTest, anova
from facespace.analysis.models.contrasts import Contrast
from facespace.analysis.models.data_quality import AtChance
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.scores import Effect, Scores
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.trials.cells import wide_table
from facespace.analysis.trials.data import Data

MAIN = "main"
BY_ITEM = "by item"


@dataclass(frozen=True)
class Verdict:
    """One test in one analysis. `name` is for tables, and `phrase` for sentences."""

    name: str
    phrase: str
    statistic: str  # F or t
    value: float
    df1: float
    df2: float
    p: float

    @property
    def conclusion(self) -> float:
        """0 if it is not significant, and otherwise its sign."""
        return np.sign(self.value) if self.p < ALPHA else 0


Verdicts = dict[Hashable, Verdict]
PlannedTest = Callable[[Scores], Verdict | None]


@dataclass(frozen=True)
class Analysis:
    """The tests of one analysis. `phrase` follows "analysed", as in `on medians`."""

    name: str
    phrase: str
    n: int
    effects: Verdicts
    follow_ups: Verdicts  # those that the text reports for the main analysis

    @property
    def verdicts(self) -> Verdicts:
        return self.effects | self.follow_ups


@dataclass(frozen=True)
class Robustness:
    """One measure's analyses. The `others` have only tests that the `main` one has too."""

    finding: Finding
    main: Analysis
    others: list[Analysis]

    def holds(self, key: Hashable, verdict: Verdict) -> bool:
        """Whether a test is significant in neither analysis, or in both with the same sign."""
        return verdict.conclusion == self.main.verdicts[key].conclusion

    def changes(self, analysis: Analysis) -> Verdicts:
        return {key: v for key, v in analysis.verdicts.items() if not self.holds(key, v)}


def check_robustness(
    finding: Finding,
    *,
    data: Data,
    at_chance: AtChance,
    main_name: str = MAIN,
    planned: PlannedTest | None = None,
) -> Robustness:
    """Repeat a finding's tests, and any `planned` test, in each analysis that the trials allow."""
    followed_up = [test.effect for test in finding.tests if test.is_significant]

    def effects_in(scores: Scores) -> Verdicts:
        verdicts = _effects(scores, finding.measure.chance)
        if planned and not scores.obstacle and (verdict := planned(scores.complete)):
            verdicts[verdict.name] = verdict
        return verdicts

    scores = finding.scores
    follow_ups = _follow_ups(scores, followed_up)
    main = Analysis(main_name, "", len(scores.complete.table), effects_in(scores), follow_ups)
    if not main.effects:
        return Robustness(finding, main, [])
    others = []
    for name, phrase, scores in _other_scores(finding, data, at_chance):
        effects = _shared_with(main.effects, effects_in(scores))
        follow_ups = _shared_with(main.follow_ups, _follow_ups(scores, followed_up))
        if effects:
            others.append(Analysis(name, phrase, len(scores.complete.table), effects, follow_ups))
    return Robustness(finding, main, others)


def _shared_with(main: Verdicts, other: Verdicts) -> Verdicts:
    return {key: other[key] for key in main if key in other}


def _other_scores(
    finding: Finding, data: Data, at_chance: AtChance
) -> Iterator[tuple[str, str, Scores]]:
    """Each other analysis's name, its phrase, and its scores."""
    trials, design = data.analysed, data.design
    scores, values = finding.scores, finding.trial_values

    def by_subject(values: pd.Series, summary: str = "mean") -> Scores:
        table = wide_table(trials, values, scores.between, scores.within, summary=summary)
        return Scores(table, scores.between, scores.within)

    if values is not None and finding.measure.name == "rt":
        yield "log RT", "on log RT", by_subject(np.log(values.where(values > 0)))
        yield "medians", "on medians", by_subject(values, "median")
        if "correct" in design.measures:
            when_right = by_subject(values.where(trials["correct"] == 1))
            yield "correct trials only", "on correct trials only", when_right
    if values is not None and design.item and design.item not in [f.name for f in scores.factors]:
        yield BY_ITEM, BY_ITEM, _by_item(trials, values, scores, design.item)
    if at_chance.subjects:
        kept = ~scores.table.index.isin(at_chance.subjects, level="subject")
        name = at_chance.without_subjects
        yield name, name, Scores.of(scores.table[kept], scores.between, scores.within)
    if at_chance.factor and at_chance.factor.name in [f.name for f in scores.factors]:
        factor = scores.factor(at_chance.factor.name)
        name = at_chance.without_levels
        yield name, name, scores.keeping(factor, set(factor.levels) - set(at_chance.levels))


def _by_item(trials: pd.DataFrame, values: pd.Series, scores: Scores, item: str) -> Scores:
    """Items as the random factor. A factor is within items if any item has two of its levels."""
    named = trials[trials[item].notna() & (trials[item] != "")]
    levels_of_item = named.groupby(item)[[factor.name for factor in scores.factors]].nunique()
    within = [factor for factor in scores.factors if levels_of_item[factor.name].max() > 1]
    between = [factor for factor in scores.factors if factor not in within]
    table = wide_table(named, values[named.index], between, within, unit=item)
    return Scores.of(table, between, within)


def _effects(scores: Scores, chance: float | None) -> Verdicts:
    verdicts: Verdicts = {}
    if chance is not None:
        for overall in follow_up.against_chance(scores, chance)[:1]:
            name, contrast = "against chance", overall.contrast
            if contrast.is_tested:
                verdicts[name] = _t_verdict(name, f"the test {name}", contrast, contrast.p)
    for test in anova(scores):
        phrase = f"the {test.effect.phrase}"
        verdicts[test.effect.key] = _f_verdict(test.effect.name, phrase, test, test.corrected_p)
    return verdicts


def _follow_ups(scores: Scores, effects: list[Effect]) -> Verdicts:
    """The pairs of each main effect that has several, and each interaction's simple effects."""
    verdicts: Verdicts = {}
    varied = {factor.name for factor in scores.varied}
    for effect in effects:
        if scores.obstacle or not effect.key <= varied:
            continue
        if len(effect.factors) > 1:
            verdicts |= _simple_effects(scores, effect)
        elif effect.df > 1:
            verdicts |= _pairs(scores, effect)
    return verdicts


def _pairs(scores: Scores, effect: Effect) -> Verdicts:
    verdicts: Verdicts = {}
    factor = scores.factor(effect.name)
    for pair in follow_up.pairs(scores, factor):
        name = f"{scores.level_name(factor, pair.a)} against {scores.level_name(factor, pair.b)}"
        if pair.contrast.is_tested:
            phrase = f"the comparison of {name}"
            verdicts[name] = _t_verdict(name, phrase, pair.contrast, pair.p_holm)
    return verdicts


def _simple_effects(scores: Scores, interaction: Effect) -> Verdicts:
    verdicts: Verdicts = {}
    by = scores.factor(follow_up.split_by(interaction).name)
    for simple in follow_up.simple_effects(scores, by):
        if simple.test and simple.effect.key == interaction.key - {by.name}:
            place = scores.place(by, simple.level)
            name, phrase = f"{simple.effect.label} {place}", f"the {simple.effect.phrase} {place}"
            key = (simple.effect.key, place)
            verdicts[key] = _f_verdict(name, phrase, simple.test, simple.p_holm)
    return verdicts


def _f_verdict(name: str, phrase: str, test: FTest, p: float) -> Verdict:
    return Verdict(name, phrase, "F", test.F, *test.corrected_df, p)


def _t_verdict(name: str, phrase: str, contrast: Contrast, p: float) -> Verdict:
    return Verdict(name, phrase, "t", contrast.t, np.nan, contrast.df, p)
