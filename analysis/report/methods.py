"""The methods section, from what the data record. What they do not record is not said."""

from collections import Counter
from collections.abc import Sequence
from math import factorial
from statistics import mean, stdev

from facespace.analysis.models.data_quality import Order, order_counts
from facespace.analysis.report.analysis_methods import analysis_sentences
from facespace.analysis.report.notation import fixed, span
from facespace.analysis.report.origin_methods import making_sentences, what_a_and_b_were
from facespace.analysis.report.paper import paper_methods
from facespace.analysis.report.procedure import procedure_sentences
from facespace.analysis.report.results import Results
from facespace.analysis.report.results_text import paragraphs
from facespace.analysis.report.stimulus_methods import (
    image_count_sentence,
    size_sentences,
    study_as_run,
)
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.factors import planned_design
from facespace.study.design import Factor
from facespace.study.sessions import SessionInfo
from facespace.wording import count, some


def methods_section(results: Results) -> list[str]:
    """Paragraphs on the subjects and design, the stimuli, the procedure, and the analysis."""
    if not results.findings:
        return []
    data = results.data
    infos = [data.sessions[name] for name in results.group_of if name in data.sessions]
    design = paper_methods.design_sentences(results) if results.is_paper else _design(results)
    foil = "a foil" if data.study and data.study.has_own_design else paper_methods.FOIL
    return paragraphs(
        _subjects(results, infos) + design + _block_order(results),
        _stimuli(data, infos),
        procedure_sentences(data, infos, foil) if infos else [],
        analysis_sentences(results),
    )


def _stimuli(data: Data, infos: list[SessionInfo]) -> list[str]:
    study = study_as_run(data)
    if study is None or not planned_design(study).conditions:
        return []
    sizes = size_sentences(study, infos)
    if study.has_own_design:
        example = what_a_and_b_were(study.design, study) if study.design.task == "choice" else ""
        return [image_count_sentence(study), *making_sentences(study), example, *sizes]
    cues = paper_methods.cue_sentences(study, data)
    return [*paper_methods.making_sentences(study), *sizes, *cues]


def _subjects(results: Results, infos: list[SessionInfo]) -> list[str]:
    noun = f"{results.kind} subject" if results.data.mark else "subject"
    sentences = [f"The data of {count(len(results.group_of), noun)} were analysed."]
    people = [info.participant for info in infos]
    sentences.append(_ages([person.age for person in people]))
    sentences.append(_tally("Gender", [person.gender for person in people]))
    sentences.append(_tally("Vision", [person.vision for person in people]))
    for unit in ("subject", "session"):
        reasons = Counter(row.reason for row in results.data.excluded(unit))
        if reasons:
            listed = "; ".join(f"{reason}: {n}" for reason, n in reasons.items())
            left_out = count(reasons.total(), f"further {unit}")
            sentences.append(f"The analysis left out {left_out} ({listed}).")
    return sentences


def _ages(answers: list[int | None]) -> str:
    ages = [age for age in answers if age is not None]
    if not ages:
        return ""
    details = []
    if len(ages) > 1:
        details.append(f"M = {fixed(mean(ages), 1)}, SD = {fixed(stdev(ages), 1)}")
    if len(ages) < len(answers):
        details.append(f"recorded for {len(ages)}")
    in_brackets = f" ({'; '.join(details)})" if details else ""
    return f"They were aged {span(ages)} years{in_brackets}."


def _tally(label: str, answers: list[str | None]) -> str:
    if not any(answers):
        return ""
    tally = Counter((answer or "not recorded").strip().lower() for answer in answers)
    return f"{label}: {some(f'{n} {answer}' for answer, n in tally.most_common())}."


def _design(results: Results) -> list[str]:
    design = results.data.design
    sentences = [_factors("between", design.between), _group_sizes(results.group_sizes)]
    sentences.append(_factors("within", [_as_offered(f, results) for f in design.within]))
    for factor in design.factors:
        if len(factor.levels) == 1:
            level = factor.level_label(factor.levels[0])
            sentences.append(f"In all of these data, {factor.label} was {level}.")
    return sentences


def _as_offered(factor: Factor, results: Results) -> Factor:
    """A staircase's factor with all its levels, of which the trials may have visited only some."""
    study = results.data.study
    if factor.role == "adaptive" and study and study.design.adaptive:
        return study.design.adaptive
    return factor


def _factors(side: str, factors: Sequence[Factor]) -> str:
    varied = [factor.with_levels for factor in factors if len(factor.levels) > 1]
    if not varied:
        return ""
    noun = "factor was" if len(varied) == 1 else "factors were"
    return f"The {side}-subjects {noun} {some(varied)}."


def _group_sizes(sizes: dict[str, int]) -> str:
    if len(sizes) < 2:
        return ""
    if min(sizes.values()) == max(sizes.values()):
        return f"Each of the {len(sizes)} groups had {count(min(sizes.values()), 'subject')}."
    listed = "; ".join(f"{name}: n = {n}" for name, n in sizes.items())
    return f"The groups differed in size ({listed})."


def _block_order(results: Results) -> list[str]:
    by_group = list(order_counts(results.data).values())
    used: Counter[Order] = sum(by_group, Counter())
    blocks = {block for order in used for block in order}
    if len(blocks) < 2 or used.total() < 2:
        return []
    possible = factorial(len(blocks))
    in_each_group, within_groups = "", ""
    if len(by_group) > 1:
        in_each_group, within_groups = "in each group, ", " within groups"
    if len(used) == 1:
        return ["Block order was not counterbalanced: all subjects had the same order."]
    if all(len(orders) == possible and len(set(orders.values())) == 1 for orders in by_group):
        return [
            f"Block order was completely counterbalanced: {in_each_group}each of the {possible} "
            "orders was used equally often."
        ]
    if all(_fills_positions_evenly(orders, len(blocks)) for orders in by_group):
        return [
            f"Block order was counterbalanced over {len(used)} orders: {in_each_group}each block "
            "came equally often in each position."
        ]
    uses = span(used.values())
    return [
        f"Block order was not completely counterbalanced{within_groups}: {len(used)} of the "
        f"{possible:,} possible orders occurred, each with {uses} "
        f"{'subject' if uses == '1' else 'subjects'}."
    ]


def _fills_positions_evenly(orders: Counter[Order], blocks: int) -> bool:
    places = Counter(place for order in orders.elements() for place in enumerate(order))
    return len(places) == blocks**2 and len(set(places.values())) == 1
