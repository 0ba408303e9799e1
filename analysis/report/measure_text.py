"""A measure's paragraph of the results, in APA style. The page sets its symbols in italics."""

from facespace.analysis.models import follow_up
from facespace.analysis.models.anova import FTest
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.follow_up import AgainstChance, Pair
from facespace.analysis.models.scores import OVERALL, Effect
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.bayes_text import bayes_clause
from facespace.analysis.report.csv_tables import welch_holm
from facespace.analysis.report.notation import (
    amount,
    difference_with_unit,
    either,
    f_clause,
    fixed,
    fraction,
    p_clause,
    t_clause,
    verdict,
    with_unit,
)
from facespace.study.design import Factor, Level
from facespace.wording import some

MAX_LISTED = 8  # means or tests in one sentence; the tables have the rest


def measure_sentences(finding: Finding, *, with_means: bool = True) -> list[str]:
    """The means, the test against chance, and each effect with its follow-up tests."""
    sentences = [_against_chance(finding), _means(finding) if with_means else ""]
    sentences += _levels_against_chance(finding)
    for test in finding.tests:
        sentences.append(_effect(finding, test))
        if test.is_significant and len(test.effect.factors) > 1:
            sentences += _simple_effects(finding, test.effect)
        elif test.is_significant and test.effect.df > 1:
            sentences += _pairs(finding, test.effect.factors[0])
    return sentences


def level_means(finding: Finding, factor: Factor) -> dict[Level, float]:
    return {level: finding.scores.complete.at(factor, level).mean for level in factor.levels}


def _place(finding: Finding, factor: Factor, level: Level, *, again: bool) -> str:
    """A number needs its factor's name only once in a sentence: `at morph 20`, then `at 40`."""
    if again and factor.is_numeric:
        return f"at {factor.level_label(level)}"
    return finding.scores.place(factor, level)


def mean_at(finding: Finding, factor: Factor, level: Level, mean: float, *, again: bool) -> str:
    """As in `950 ms for upright`."""
    return f"{with_unit(mean, finding.measure)} {_place(finding, factor, level, again=again)}"


def mean_range(finding: Finding, factor: Factor) -> str:
    """As in `from 950 ms for upright to 1200 ms for inverted`."""
    means = level_means(finding, factor)
    lowest, *_, highest = sorted(means, key=lambda level: means[level])
    start = mean_at(finding, factor, lowest, means[lowest], again=False)
    return f"from {start} to {mean_at(finding, factor, highest, means[highest], again=True)}"


def overall_mean(finding: Finding) -> str:
    """A sentence with the mean of the subjects' means. Empty if no subject has one."""
    subjects = finding.scores.without_factors().complete
    if subjects.table.empty:
        return ""
    measure, means = finding.measure, subjects.table.iloc[:, 0]
    sd = f" (SD = {amount(means.std(), measure)})" if len(means) > 1 else ""
    unit = f", in {measure.axis_unit}" if measure.axis_unit else ""
    return f"The mean {measure.label} was {with_unit(subjects.mean, measure)}{sd}{unit}."


def _means(finding: Finding) -> str:
    scores = finding.scores
    if scores.obstacle or not scores.varied:
        return "" if finding.against_chance else overall_mean(finding)
    clauses: list[str] = []
    for factor in scores.varied:
        means = level_means(finding, factor)
        if len(means) > MAX_LISTED:
            clause = f"ranged {mean_range(finding, factor)}"
        else:
            listed = [
                mean_at(finding, factor, level, mean, again=level != factor.levels[0])
                for level, mean in means.items()
            ]
            clause = f"was {some(listed)}"
        clauses.append(f"by {factor.label}, it {clause}" if clauses else clause)
    subject = "It" if finding.against_chance else f"The mean {finding.measure.label}"
    return f"{subject} {'; '.join(clauses)}."


def chance_statement(finding: Finding, test: AgainstChance) -> str:
    """As in `The mean … was 64.0%, significantly above chance (50%)`, with no full stop."""
    measure = finding.measure
    opening = "Overall, the" if finding.scores.varied else "The"
    mean = f"{opening} mean {measure.label} was {with_unit(test.mean, measure)}"
    reference = measure.chance_label
    if reference == "chance":
        reference += f" ({test.chance * measure.scale:.3g}{measure.unit})"
    if not test.contrast.is_tested:
        return f"{mean}, which has no test against {reference}, as subjects did not vary"
    return f"{mean}, {_relation(test)} {reference}"


def _relation(test: AgainstChance) -> str:
    if test.p_holm >= ALPHA:
        return "not significantly different from"
    return "significantly above" if test.contrast.difference > 0 else "significantly below"


def _against_chance(finding: Finding) -> str:
    if not finding.against_chance:
        return ""
    overall = finding.against_chance[0]
    statement, contrast = chance_statement(finding, overall), overall.contrast
    if not contrast.is_tested:
        return f"{statement}."
    low, high = (amount(end, finding.measure) for end in overall.interval)
    return (
        f"{statement}, 95% CI [{low}, {high}], {t_clause(contrast.t, contrast.df, contrast.p)}, "
        f"d = {fixed(contrast.d)}, {bayes_clause(overall.bf10)}."
    )


def _levels_against_chance(finding: Finding) -> list[str]:
    """One sentence if all levels agree, and otherwise one for each factor."""
    tests, factors = finding.against_chance[1:], finding.scores.varied
    relations = {_relation(test) if test.contrast.is_tested else None for test in tests}
    if len(relations) != 1 or None in relations:
        return [_factor_against_chance(finding, factor) for factor in factors]
    names, p_values = [factor.label for factor in factors], [test.p_holm for test in tests]
    where = f"every level of {some(names)} (largest {p_clause(max(p_values))})"
    if p_values[0] >= ALPHA:
        where = f"any level of {either(names)} (smallest {p_clause(min(p_values))})"
    return [f"It was {relations.pop()} {finding.measure.chance_label} at {where}."]


def _factor_against_chance(finding: Finding, factor: Factor) -> str:
    places: dict[str, list[str]] = {}
    for test in finding.against_chance:
        if test.factor == factor and test.level is not None and test.contrast.is_tested:
            place = _place(finding, factor, test.level, again=_relation(test) in places)
            places.setdefault(_relation(test), []).append(f"{place} ({p_clause(test.p_holm)})")
    if not places or len(factor.levels) > MAX_LISTED:
        return ""
    clauses = []
    for relation, where in places.items():
        listed = either(where) if relation.startswith("not") else some(where)
        clauses.append(f"{relation} {finding.measure.chance_label} {listed}")
    return f"It was {', and '.join(clauses)}."


def overall_pairs(finding: Finding, factor: Factor) -> list[Pair]:
    for family in finding.pair_families:
        if family[0].factor == factor and family[0].at == OVERALL:
            return family
    return []


def _effect(finding: Finding, test: FTest) -> str:
    is_main_effect = len(test.effect.factors) == 1
    main = "main " if is_main_effect and len(finding.scores.varied) > 1 else ""
    clauses = [f"The {main}{test.effect.phrase} was {verdict(test.corrected_p)}"]
    clauses.append(f_clause(test.F, *test.corrected_df, test.corrected_p))
    if test.is_corrected:
        clauses.append(f"ε = {fraction(test.eps_gg)}")
    clauses.append(f"ηp² = {fraction(test.partial_eta2)}")
    sentence = f"{', '.join(clauses)}."
    if is_main_effect and test.effect.df == 1:
        return f"{sentence} {_two_levels(finding, test.effect.factors[0])}".strip()
    return sentence


def _two_levels(finding: Finding, factor: Factor) -> str:
    """The size of a difference between a factor's only two levels, and its Bayes factor."""
    family = overall_pairs(finding, factor)
    pair, measure = family[0], finding.measure
    contrast = pair.contrast
    if not contrast.is_tested:
        return ""
    a, b = (finding.scores.level_name(factor, level) for level in (pair.a, pair.b))
    d = "d" if factor.role == "between" else "dz"
    sentence = (
        f"The difference ({a} minus {b}) was {difference_with_unit(contrast.difference, measure)}, "
        f"95% CI [{amount(contrast.ci_low, measure)}, {amount(contrast.ci_high, measure)}], "
        f"{d} = {fixed(contrast.d)}, {bayes_clause(pair.bf10)}."
    )
    return " ".join([sentence, *_unequal_variances(finding, family)])


def _pair_name(finding: Finding, pair: Pair) -> str:
    a, b = (finding.scores.level_name(pair.factor, level) for level in (pair.a, pair.b))
    return f"{a} against {b}"


def _pairs(finding: Finding, factor: Factor) -> list[str]:
    family = overall_pairs(finding, factor)
    tested = [pair for pair in family if pair.contrast.is_tested]
    differing = [pair for pair in tested if pair.p_holm < ALPHA]
    untested = [_pair_name(finding, pair) for pair in family if not pair.contrast.is_tested]
    pair_noun = "tested pair" if untested else "pair"
    sentences = []
    if len(differing) > MAX_LISTED:
        sentences.append(f"Of {len(tested)} {pair_noun}s, {len(differing)} differed significantly.")
    elif differing:
        clauses = [_higher_first(finding, pair, again=i > 0) for i, pair in enumerate(differing)]
        rest = (
            f"; no other {pair_noun} differed significantly" if len(differing) < len(tested) else ""
        )
        sentences.append(
            f"In pairwise comparisons, {finding.measure.was_higher} {some(clauses)}{rest}."
        )
    elif tested:
        sentences.append(f"No {pair_noun} differed significantly.")
    if untested:
        sentences.append(
            f"There is no test of {some(untested, MAX_LISTED)}, as those scores did not vary "
            "between subjects."
        )
    return sentences + _unequal_variances(finding, family)


def _higher_first(finding: Finding, pair: Pair, *, again: bool) -> str:
    factor = pair.factor
    higher, lower = (pair.a, pair.b) if pair.contrast.difference > 0 else (pair.b, pair.a)
    first = _place(finding, factor, higher, again=again)
    second = (
        factor.level_label(lower) if factor.is_numeric else finding.scores.level_name(factor, lower)
    )
    return f"{first} than {second} ({p_clause(pair.p_holm)})"


def _unequal_variances(finding: Finding, family: list[Pair]) -> list[str]:
    changes = [
        f"{_pair_name(finding, pair)} was {verdict(p_welch)} ({p_clause(p_welch)})"
        for pair, p_welch in zip(family, welch_holm(family), strict=True)
        if pair.contrast.is_tested and (pair.p_holm < ALPHA) != (p_welch < ALPHA)
    ]
    return [f"Without assuming equal variances, {some(changes, MAX_LISTED)}."] if changes else []


def _simple_effects(finding: Finding, interaction: Effect) -> list[str]:
    by = follow_up.split_by(interaction)
    effect = Effect(tuple(factor for factor in interaction.factors if factor != by))
    family = [s for s in finding.simple_effects if s.by == by and s.effect == effect]
    if len(family) > MAX_LISTED:
        significant = sum(simple.p_holm < ALPHA for simple in family)
        return [
            f"The simple {effect.phrase} was significant at {significant} of the {len(family)} "
            f"levels of {by.label}."
        ]
    clauses = []
    for simple in family:
        place = finding.scores.place(by, simple.level)
        if simple.test is None:
            clauses.append(f"not testable {place}, where the subjects did not vary")
            continue
        test = f_clause(simple.test.F, *simple.test.corrected_df, simple.p_holm)
        clauses.append(f"{verdict(simple.p_holm)} {place}{_two_means(finding, simple)}, {test}")
    return [f"The simple {effect.phrase} was {'; '.join(clauses)}."]


def _two_means(finding: Finding, simple: follow_up.SimpleEffect) -> str:
    """The direction of a simple effect of two levels, as their means in brackets."""
    factor, *others = simple.effect.factors
    if others or len(factor.levels) > 2:
        return ""
    part = finding.scores.complete.at(simple.by, simple.level)
    first, second = (
        mean_at(
            finding, factor, level, part.at(factor, level).mean, again=level != factor.levels[0]
        )
        for level in factor.levels
    )
    return f" ({first}, {second})"
