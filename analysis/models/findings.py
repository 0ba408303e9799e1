"""A Finding: all the tests of one measure."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from facespace.analysis.models import follow_up
from facespace.analysis.models.anova import FTest, anova, effects_of
from facespace.analysis.models.follow_up import AgainstChance, Pair, SimpleEffect
from facespace.analysis.models.measures import Measure
from facespace.analysis.models.scores import Effect, Scores
from facespace.wording import some


@dataclass(frozen=True, eq=False)
class Finding:
    """Each test is run when it is first asked for.

    `trial_values` has each trial's value, unless the measure is fitted to many, as a threshold is.
    """

    measure: Measure
    scores: Scores
    trial_values: pd.Series | None = None

    @cached_property
    def effects(self) -> list[Effect]:
        return effects_of(self.scores.between, self.scores.within)

    @cached_property
    def tests(self) -> list[FTest]:
        return anova(self.scores)

    @cached_property
    def pair_families(self) -> list[list[Pair]]:
        return [] if self.scores.obstacle else follow_up.pair_families(self.scores)

    @cached_property
    def simple_effects(self) -> list[SimpleEffect]:
        if self.scores.obstacle:
            return []
        found = []
        for by in self.scores.varied:
            found += follow_up.simple_effects(self.scores, by)
        return sorted(found, key=lambda simple: self.effects.index(simple.effect))

    @cached_property
    def against_chance(self) -> list[AgainstChance]:
        """The overall mean comes first. A measure with no chance level has no such test."""
        if self.measure.chance is None:
            return []
        return follow_up.against_chance(self.scores, self.measure.chance)

    @property
    def incomplete_subjects(self) -> list[str]:
        table = self.scores.table
        return list(table.index[table.isna().any(axis="columns")].get_level_values("subject"))


def untested(findings: list[Finding]) -> list[str]:
    """Sentences on every test that is missing, and on every subject whom a test lacks."""
    obstacles = {finding.scores.obstacle for finding in findings}
    if len(obstacles) == 1 and "" not in obstacles:
        has_chance_test = any(finding.against_chance for finding in findings)
        missing = "ANOVA" if has_chance_test else "test"
        return [f"No {missing} is possible, because {obstacles.pop()}."]
    notes = []
    for finding in findings:
        title = finding.measure.title
        if finding.scores.obstacle:
            notes.append(f"{title} has no ANOVA, because {finding.scores.obstacle}.")
            continue
        if lacking := finding.incomplete_subjects:
            subjects = "subject" if len(lacking) == 1 else "subjects"
            notes.append(
                f"{title} is tested without {subjects} {some(lacking)}, who had no value of it in "
                "some cell."
            )
        tested = [test.effect for test in finding.tests]
        if effects := [effect.label for effect in finding.effects if effect not in tested]:
            notes.append(
                f"{title} has no test of {' or '.join(effects)}, because the subjects do not vary "
                "enough to give an error term."
            )
    return notes
