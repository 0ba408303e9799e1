"""Mixed models in words. Each function gives sentences, for the caller to join."""

from math import isnan
from typing import Any

from facespace.analysis.models.mixed import INTERCEPT, MixedModel, MixedModels
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.notation import degrees, fixed, p_clause
from facespace.wording import count, some

FEW_UNITS = 50  # with 24 subjects and 24 faces, Wald tests at 5% reject about 7.5% of true nulls
MARGINAL_P = 0.02
MEASURE_WORDS = {
    "rt": "log response time",
    "log_rt": "log response time",
    "correct": "accuracy",
    "response": "the responses",
}


def mixed_methods(result: MixedModels) -> list[str]:
    """How the models that have results were fitted and tested."""
    if not result.models:
        return []
    sentences = [
        "Single trials were analysed with mixed models, with subjects and items "
        f"({result.item}) as crossed random effects."
    ]
    if any(set(model.tests["effect"]) != {INTERCEPT} for model in result.models):
        sentences.append(
            "All factors and their interactions were fixed effects, with type III tests. Subjects "
            "and items each had a random intercept, and one for their crossing with every effect "
            "that varied within them and had repeated trials."
        )
    linear = [_words(model.measure) for model in result.models if not model.is_binomial]
    binomial = [_words(model.measure) for model in result.models if model.is_binomial]
    if linear:
        sentences.append(
            f"For {some(linear)}, the model was linear and fitted by REML with mixedlm, and "
            "F tests had Satterthwaite's degrees of freedom."
        )
    if binomial:
        sentences.append(
            f"For {some(binomial)}, the model was binomial with a logit link and fitted by the "
            "Laplace approximation, with Wald χ² tests."
        )
    return sentences


def mixed_results(result: MixedModels) -> list[str]:
    """A paragraph for each measure: its tests, or why it has none."""
    return [" ".join(_sentences(model)) for model in result.models] + mixed_problems(result)


def mixed_problems(result: MixedModels) -> list[str]:
    """A sentence for each reason that a model has no results. `mixed_results` includes them."""
    measures_by_reason: dict[str, list[str]] = {}
    for measure, reason in result.failures.items():
        measures_by_reason.setdefault(reason, []).append(_words(measure))
    return [
        f"There is no mixed model of {' or '.join(measures)}, as {reason}."
        for reason, measures in measures_by_reason.items()
    ]


def mixed_test_clause(test: Any) -> str:
    """A row of a model's `tests`, from `itertuples`: `F(1, 22.36) = 12.13, p = .002`."""
    is_wald = isnan(test.df2)
    name = f"χ²({test.df1})" if is_wald else f"F({test.df1}, {degrees(test.df2)})"
    return f"{name} = {fixed(test.statistic)}, {p_clause(test.p)}"


def _words(measure: str) -> str:
    return MEASURE_WORDS.get(measure, measure)


def _sentences(model: MixedModel) -> list[str]:
    sentences = [
        f"The mixed model of {_words(model.measure)} had {count(model.trials, 'trial')}, "
        f"from {count(model.subjects, 'subject')} and {count(model.items, 'item')}."
    ]
    if model.dropped:
        terms = "that term" if len(model.dropped) == 1 else "those terms"
        sentences.append(
            f"With all {len(model.sds)} random terms it was singular, with no variance for "
            f"{some(model.dropped, len(model.dropped))}. The tests are "
            f"those of the model without {terms}."
        )
    tests = [test for test in model.tests.itertuples() if test.effect != INTERCEPT]
    significant = [test for test in tests if test.p < ALPHA]
    others = [test for test in tests if test.p >= ALPHA]
    for verdict, group in (("significant", significant), ("not significant", others)):
        clauses = [f"{test.label}, {mixed_test_clause(test)}" for test in group]
        if clauses:
            opening = "This effect was" if len(clauses) == 1 else "These effects were"
            sentences.append(f"{opening} {verdict}: {'; '.join(clauses)}.")

    overall = model.overall
    if overall is not None and (not tests or model.measure != "correct"):
        side = "above" if overall.share > overall.null else "below"
        verdict = (
            f"significantly {side}" if overall.p < ALPHA else "not significantly different from"
        )
        scope = "Over all conditions, for" if tests else "For"
        sentences.append(
            f"{scope} a typical subject and item, the share of {model.counted} was "
            f"{overall.share:.1%} (95% CI {overall.low:.1%} to {overall.high:.1%}), {verdict} "
            f"{100 * overall.null:.3g}%, χ²(1) = {fixed(overall.statistic)}, {p_clause(overall.p)}."
        )
    is_marginal = model.tests["p"].between(MARGINAL_P, ALPHA, inclusive="left").any()
    if model.is_binomial and is_marginal and min(model.subjects, model.items) < FEW_UNITS:
        sentences.append(
            "Wald tests are somewhat liberal with few subjects or items, so a p just under .05 "
            "is weak evidence."
        )
    return sentences
