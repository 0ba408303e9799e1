"""The results section, and the warnings above it."""

from facespace.analysis.report import checks_text
from facespace.analysis.report.measure_text import measure_sentences
from facespace.analysis.report.mixed_text import mixed_problems, mixed_results
from facespace.analysis.report.paper.comparison import key_contrast_sentences
from facespace.analysis.report.psychometric_text import psychometric_results
from facespace.analysis.report.ratings_text import ratings_results
from facespace.analysis.report.results import Results

NOBODY = "No test is possible, because no subject has complete data."


def paragraphs(*parts: list[str]) -> list[str]:
    """A paragraph of each list of sentences that has any."""
    joined = [" ".join(filter(None, part)) for part in parts]
    return [paragraph for paragraph in joined if paragraph]


def warnings_of(results: Results) -> list[str]:
    """What a reader must know before anything else."""
    notes = [*results.data.notes, *(results.untested if results.findings else [NOBODY])]
    fits = results.measured.psychometric
    if fits and (fits.problem or fits.table["flag"].any()):
        notes.append(psychometric_results(fits)[0])
    return notes + (mixed_problems(results.mixed) if results.mixed else [])


def results_section(results: Results) -> list[str]:
    """A paragraph for each measure and each model, and then those on the checks."""
    if not results.findings:
        return [NOBODY]
    fits = results.measured.psychometric
    parts = [psychometric_results(fits)] if fits else []
    for finding in results.findings:
        if fits and finding.measure.name == "threshold":  # the functions' paragraph has its means
            parts[0] += measure_sentences(finding, with_means=False)
        else:
            parts.append(measure_sentences(finding))
        if results.ratings and results.ratings.measure == finding.measure.name:
            parts.append(ratings_results(results.ratings))
    if results.is_paper:
        parts.append(key_contrast_sentences(results))
    if results.mixed:
        parts += [[paragraph] for paragraph in mixed_results(results.mixed)]

    at_chance = checks_text.at_chance_sentences(results.at_chance, results.robustness)
    repeated = []
    for check in results.robustness:
        repeated += checks_text.robustness_sentences(check, results.at_chance)
    trade_off = checks_text.trade_off_sentences(results.tables["speed_accuracy"])
    section = paragraphs(*parts, results.untested, at_chance, repeated, trade_off)
    if results.data.mark and section:
        section[0] = f"These results are from {results.kind} subjects. {section[0]}"
    return section
