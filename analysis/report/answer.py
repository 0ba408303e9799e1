"""The answer in a few sentences, which opens the report."""

from facespace.analysis.models.anova import FTest
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.mixed import MixedModel
from facespace.analysis.models.robustness import BY_ITEM
from facespace.analysis.models.significance import ALPHA
from facespace.analysis.report.measure_text import chance_statement, mean_range, overall_mean
from facespace.analysis.report.notation import correlation, either, p_clause, verdict
from facespace.analysis.report.origin_methods import what_a_and_b_were
from facespace.analysis.report.paper.comparison import key_contrast_sentences
from facespace.analysis.report.results import Results
from facespace.analysis.report.stimulus_methods import study_as_run
from facespace.wording import count, some

MAX_INTERACTIONS = 4
MEASURE_OF_MODEL = {"log_rt": "rt", "correct": "error_rate"}


def answer(results: Results) -> str:
    """The main measures' outcome, and whatever casts doubt on it."""
    parts: list[str] = []
    for finding in results.main_findings:
        if parts and _has_only_null_results(finding):
            parts.append(f"The {finding.measure.label} showed no significant effect.")
        else:
            parts += _outcome(finding)
        if results.measured.psychometric and finding.measure.name == "threshold":
            break  # it sums up the proportions that follow it
    if results.data.design.task == "choice" and "response" in results.means:
        parts.append(what_a_and_b_were(results.data.design, study_as_run(results.data)))
    if results.ratings and results.ratings.overall:
        parts.append(_reliability(results.ratings.overall.icc_mean))
    if results.is_paper:
        parts += key_contrast_sentences(results, brief=True)
    return " ".join(filter(None, [*parts, _mixed_models(results), *_doubts(results)]))


def _reliability(icc: float) -> str:
    if icc <= 0:
        return "The raters did not agree on the faces: the ICC was not above 0."
    return f"The reliability of a face's mean was {correlation(icc)} (ICC)."


def _with_p(test: FTest) -> str:
    return f"{test.effect.label} ({p_clause(test.corrected_p)})"


def _has_only_null_results(finding: Finding) -> bool:
    p_values = [test.corrected_p for test in finding.tests]
    p_values += [test.p_holm for test in finding.against_chance if test.contrast.is_tested]
    return bool(finding.tests) and min(p_values) >= ALPHA


def _outcome(finding: Finding) -> list[str]:
    parts = []
    if finding.against_chance:
        overall = finding.against_chance[0]
        p = f", {p_clause(overall.p_holm)}" if overall.contrast.is_tested else ""
        parts.append(f"{chance_statement(finding, overall)}{p}.")
    if not finding.tests:
        return parts or [overall_mean(finding)]

    varied, steady = [], []
    for test in finding.tests:
        factor, *others = test.effect.factors
        if not others and test.is_significant:
            means = mean_range(finding, factor)
            varied.append(f"with {factor.label}, {means} ({p_clause(test.corrected_p)})")
        elif not others:
            steady.append(_with_p(test))
    if not parts and not varied:  # nothing else would give the measure's size
        parts.append(overall_mean(finding))
    interactions = [test for test in finding.tests if len(test.effect.factors) > 1]
    found = [test for test in interactions if test.is_significant]
    claims = [f"varied {', and '.join(varied)}"] if varied else []
    if steady:
        claims.append(f"did not vary significantly with {either(steady)}")
    if claims and interactions and not found:
        claims[-1] += ", and no tested interaction was significant"
    for claim in claims:
        subject = "It" if parts else f"The {finding.measure.label}"
        parts.append(f"{subject} {claim}.")
    if len(found) > 1:
        names = some(map(_with_p, found), MAX_INTERACTIONS)
        parts.append(f"The interactions {names} were significant.")
    elif found:
        p = p_clause(found[0].corrected_p)
        parts.append(f"The {found[0].effect.phrase} was significant ({p}).")
    return parts


def _mixed_models(results: Results) -> str:
    """Whether the mixed models find the same effects as the analysis by subject."""
    findings = {
        finding.measure.name: finding
        for finding in results.findings
        if finding.measure.is_main or finding.measure.name != "rt"  # errors stand in for d′
    }
    compared, differing = [], []
    for model in results.mixed.models if results.mixed else []:
        finding = findings.get(MEASURE_OF_MODEL.get(model.measure, model.measure))
        if finding is None:
            continue
        for phrase, p, p_mixed in _tests_in_both(finding, model):
            compared.append(finding.measure.label)
            if (p < ALPHA) != (p_mixed < ALPHA):
                differing.append(f"the {phrase} was {verdict(p_mixed)} ({p_clause(p_mixed)})")
                if len(results.main_findings) > 1:
                    differing[-1] = f"for the {finding.measure.label}, {differing[-1]}"
    opening = "With subjects and items as random effects"
    if differing:
        return f"{opening}, however, {'; '.join(differing)}."
    if compared:
        return (
            f"{opening}, no test of the {either(dict.fromkeys(compared))} changed in significance."
        )
    return ""


def _tests_in_both(finding: Finding, model: MixedModel) -> list[tuple[str, float, float]]:
    """Each test's phrase, its p by subject, and its p in the mixed model."""
    p_mixed = dict(zip(model.tests["effect"], model.tests["p"], strict=True))
    tests = [
        (test.effect.phrase, test.corrected_p, p_mixed[test.effect.name])
        for test in finding.tests
        if test.effect.name in p_mixed
    ]
    if model.overall and finding.against_chance:
        phrase = f"difference from {finding.measure.chance_label}"
        tests.append((phrase, finding.against_chance[0].p_holm, model.overall.p))
    return tests


def _doubts(results: Results) -> list[str]:
    doubts = []
    if results.at_chance.conditions:
        conditions = count(len(results.at_chance.conditions), "condition")
        doubts.append(f"Accuracy was not significantly above chance in {conditions}.")
    if results.tables["speed_accuracy"]["trade_off"].any():
        doubts.append("There are signs of a speed–accuracy trade-off.")
    phrases = []
    for check in results.robustness:
        for analysis in check.others if check.finding.measure.is_main else []:
            changed = [v for key, v in check.changes(analysis).items() if key in analysis.effects]
            if analysis.name == BY_ITEM:  # what only this analysis finds is no evidence
                changed = [each for each in changed if each.p >= ALPHA]
            if changed:
                phrases.append(analysis.phrase)
    if phrases:
        analyses = either(dict.fromkeys(phrases))
        doubts.append(f"Some of this changes if the data are analysed {analyses}: see the results.")
    return doubts
