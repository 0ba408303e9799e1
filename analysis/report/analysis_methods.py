"""The methods' paragraph on the analysis. It names only the kinds of test that the text has."""

from facespace import __version__
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.scores import Scores
from facespace.analysis.report.bayes_text import BAYES_METHODS
from facespace.analysis.report.detection_text import detection_methods
from facespace.analysis.report.mixed_text import mixed_methods
from facespace.analysis.report.psychometric_text import psychometric_methods
from facespace.analysis.report.ratings_text import ratings_methods
from facespace.analysis.report.results import Results
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.exclusions import trial_counts
from facespace.analysis.trials.times import PAUSE_MEDIANS, PAUSE_S
from facespace.wording import count, some


def analysis_sentences(results: Results) -> list[str]:
    measured, findings = results.measured, results.findings
    sentences = _trials_left_out(results.data) + _subject_means(results)
    if measured.psychometric:
        sentences += psychometric_methods(measured.psychometric)
    if measured.detection:
        sentences += detection_methods(measured.detection)
    tests = _anovas(findings) + _t_tests(findings)
    sentences += tests
    if results.ratings:
        sentences += ratings_methods(results.ratings)
    if results.mixed:
        sentences += mixed_methods(results.mixed)
    level = ", with a significance level of .05" if tests else ""
    return [*sentences, f"The analysis ran in facespace {__version__}{level}."]


def _trials_left_out(data: Data) -> list[str]:
    sentences = []
    trials = [f"{reason}: {n:,}" for reason, n in trial_counts(data).items()]
    if trials:
        sentences.append(f"Some trials were left out ({'; '.join(trials)}).")
    skipped = data.excluded("rows")
    if skipped:
        rows = "; ".join(f"{row.reason}: {row.trials:,}" for row in skipped)
        sentences.append(f"Some rows of the data were not used ({rows}).")
    if data.pauses and "rt" in data.design.measures:
        sentences.append(
            f"Response times above both {PAUSE_S} s and {PAUSE_MEDIANS} times the subject's median "
            f"in that condition were left out as pauses ({count(data.pauses, 'trial')}); the "
            "answers of those trials still counted."
        )
    if not sentences:
        sentences.append("No trial was trimmed.")
    statuses = data.analysed["status"].value_counts()
    if "timeout" in statuses:
        fate = "had no response, and entered no mean"
        if "correct" in data.design.measures:
            fate = "counted as errors and had no response time"
        sentences.append(f"Timeouts ({statuses['timeout']:,}) {fate}.")
    if "repeated" in statuses:
        repeated = statuses["repeated"]
        sentences.append(f"Trials shown again after an interruption ({repeated:,}) were kept.")
    return sentences


def _subject_means(results: Results) -> list[str]:
    design = results.data.design
    logged = [finding for finding in results.findings if finding.trial_values is not None]
    if not logged:
        return []
    measures = [finding.measure for finding in logged]
    labels = [each.label if each.unit == "%" else f"mean {each.label}" for each in measures]
    verb = "were" if len(labels) > 1 else "was"
    sentence = f"Each subject's {some(labels)} {verb} computed"
    if len(logged[0].scores.cells) > 1:
        sentence += " in each condition"
    kept = [factor.name for factor in logged[0].scores.within]
    pooled = [factor.label for factor in design.within if factor.name not in kept]
    if pooled:
        sentence += f", over all levels of {some(pooled)}"
    sentences = [f"{sentence}."]
    if {"rt", "correct"} <= set(design.measures):
        sentences.append("Response times were those of both correct and incorrect trials.")
    return sentences


def _kind_of_anova(scores: Scores) -> str:
    between = [factor for factor in scores.varied if factor in scores.between]
    if not between:
        return "repeated-measures"
    return "between-subjects" if len(between) == len(scores.varied) else "mixed-design"


def _anovas(findings: list[Finding]) -> list[str]:
    """A sentence for each ANOVA's design, with the measures that entered it."""
    measures: dict[str, list[str]] = {}
    for finding in findings:
        if finding.tests:
            factors = " × ".join(factor.label for factor in finding.scores.varied)
            anova = f"a {_kind_of_anova(finding.scores)} ANOVA ({factors})"
            measures.setdefault(anova, []).append(finding.measure.label)
    sentences = [
        f"The {some(labels)} {'each entered' if len(labels) > 1 else 'entered'} {anova}."
        for anova, labels in measures.items()
    ]
    if any(finding.tests and len(finding.scores.groups) > 1 for finding in findings):
        sentences.append("Sums of squares were of type III.")
    if any(test.is_corrected for finding in findings for test in finding.tests):
        sentences.append(
            "Tests that involve a within-subjects factor of more than two levels were "
            "Greenhouse–Geisser corrected."
        )
    return sentences


def _t_tests(findings: list[Finding]) -> list[str]:
    sentences = []
    has_follow_ups = has_bayes_factors = False
    for finding in findings:
        if finding.against_chance and finding.against_chance[0].contrast.is_tested:
            measure = finding.measure
            sentences.append(f"A t test compared the {measure.label} with {measure.chance_label}.")
            has_bayes_factors = True
            has_follow_ups |= len(finding.against_chance) > 1
        for test in finding.tests:
            is_two_levels = len(test.effect.factors) == 1 and test.effect.df == 1
            has_bayes_factors |= is_two_levels
            has_follow_ups |= test.is_significant and not is_two_levels
    if has_follow_ups:
        sentences.append("The p values of each family of follow-up tests were Holm corrected.")
    return [*sentences, BAYES_METHODS] if has_bayes_factors else sentences
