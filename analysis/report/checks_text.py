"""What the results say of the checks: chance performance, other analyses, speed and accuracy."""

import pandas as pd

from facespace.analysis.models.assumptions import CONDITIONS
from facespace.analysis.models.data_quality import AtChance
from facespace.analysis.models.robustness import Analysis, Robustness
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.measure_text import MAX_LISTED
from facespace.analysis.report.notation import correlation, either, p_clause, verdict
from facespace.wording import count, some


def at_chance_sentences(at_chance: AtChance, checks: list[Robustness]) -> list[str]:
    """Who and what was at chance, and what becomes of the tests without them."""
    places = []
    if at_chance.subjects:
        subjects = count(len(at_chance.subjects), "subject")
        places.append(f"for {subjects} ({some(at_chance.subjects, MAX_LISTED)})")
    if at_chance.conditions:
        named = [f"{name}: {share:.0%} correct" for name, share in at_chance.conditions.items()]
        listed = named if len(named) <= MAX_LISTED else [*named[:MAX_LISTED], "and others"]
        places.append(f"in {count(len(named), 'condition')} ({'; '.join(listed)})")
    if not places:
        return []
    sentences = [
        f"By one-sided binomial tests, accuracy was not significantly above chance {some(places)}.",
    ]
    if not any(check.main.verdicts for check in checks):
        return sentences
    sentences.append("The tests above include these data.")
    for name in at_chance.analyses:
        repeated, changes = [], []
        for check in checks:
            analyses = [analysis for analysis in check.others if analysis.name == name]
            label = check.finding.measure.label
            repeated += [label] if analyses else []
            changes += [f"for the {label}, {change}" for change in _changes(check, analyses, False)]
        opening = name[0].upper() + name[1:]
        if changes:
            sentences.append(f"{opening}, not every conclusion held: {'; '.join(changes)}.")
        elif repeated:
            sentences.append(
                f"{opening}, no repeated test of the {either(repeated)} changed in significance."
            )
        else:
            sentences.append(f"{opening}, the tests could not be repeated.")
    return sentences


def robustness_sentences(check: Robustness, at_chance: AtChance) -> list[str]:
    """Which other analyses were run, and which of the tests in the text changed in them."""
    analyses = [analysis for analysis in check.others if analysis.name not in at_chance.analyses]
    if not analyses:
        return []
    is_whole = all(analysis.verdicts.keys() == check.main.verdicts.keys() for analysis in analyses)
    phrases = some(analysis.phrase for analysis in analyses)
    tests = "The tests" if is_whole else "Where possible, the tests"
    repeated = f"{tests} of the {check.finding.measure.label} were repeated {phrases}"
    changes = _changes(check, analyses, True)
    if not changes:
        return [f"{repeated}, and none changed in significance."]
    return [f"{repeated}.", f"Unlike in the main analysis, {'; '.join(changes)}."]


def _changes(check: Robustness, analyses: list[Analysis], say_where: bool) -> list[str]:
    """A clause for each set of tests that changed in one way, in the same analyses."""
    where: dict[tuple[str, str], list[str]] = {}
    for analysis in analyses:
        for key, changed in check.changes(analysis).items():
            main = check.main.verdicts[key]
            is_reversed = changed.conclusion * main.conclusion < 0
            outcome = "significant in the other direction" if is_reversed else verdict(changed.p)
            where.setdefault((main.phrase, outcome), []).append(analysis.phrase)
    alike: dict[str, list[str]] = {}
    for (test, outcome), phrases in where.items():
        places = either(phrases) if outcome.startswith("not") else some(phrases)
        alike.setdefault(f"{outcome} {places}" if say_where else outcome, []).append(test)
    return [
        f"{some(tests, MAX_LISTED)} {'was' if len(tests) == 1 else 'were'} {outcome}"
        for outcome, tests in alike.items()
    ]


def trade_off_sentences(correlations: pd.DataFrame) -> list[str]:
    sentences = []
    for row in correlations.itertuples():
        test = f"r({row.df}) = {correlation(row.r)}, {p_clause(row.p)}"
        slower = "Slower conditions" if row.across == CONDITIONS else "Slower subjects"
        if row.across.endswith("groups"):
            slower = f"Within groups, {slower.lower()}"
        if row.p >= ALPHA:
            sentences.append(
                f"Across {row.across}, response time and error rate were not significantly "
                f"correlated, {test}."
            )
        elif row.trade_off:
            sentences.append(
                f"{slower} had fewer errors, {test}, which suggests a speed–accuracy trade-off."
            )
        else:
            sentences.append(
                f"{slower} also had more errors, {test}, which is the opposite of a "
                "speed–accuracy trade-off."
            )
    return sentences
