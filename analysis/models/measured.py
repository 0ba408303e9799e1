"""From trials to Findings: the measures of the log, and those that are estimated from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from facespace.analysis.models.detection import Detection, detection, has_detection
from facespace.analysis.models.findings import Finding
from facespace.analysis.models.measures import Measure, digits_for, measures_of
from facespace.analysis.models.psychometric import Psychometric, psychometric_functions
from facespace.analysis.models.scores import Scores
from facespace.analysis.trials.cells import trial_scores, wide_table
from facespace.analysis.trials.data import Data
from facespace.study.design import Design, Factor

DETECTION = (
    Measure("d_prime", "sensitivity d′", chance=0),
    Measure("criterion", "criterion c", chance=0, chance_label="zero"),
)


@dataclass(frozen=True)
class Measured:
    """The `findings`, main ones first, and the fits behind those that are estimated."""

    findings: list[Finding]
    detection: Detection | None = None
    psychometric: Psychometric | None = None


def measure(data: Data) -> Measured:
    """Every measure of the analysed trials, ready to be tested."""
    trials, design = data.analysed, data.design
    if trials.empty:
        return Measured([])
    fits, signals = None, None
    thresholds, sensitivity = [], []
    staircase = design.adaptive
    if data.psychometric:
        along = next(factor for factor in design.factors if factor.name == data.psychometric)
        fits = psychometric_functions(trials, design, along)
        if fits.table["threshold"].notna().any():
            thresholds = _thresholds(fits)
        if thresholds and _is_uneven(trials, along):
            staircase = along
    if "correct" in design.measures and has_detection(trials, design) and not staircase:
        signals = detection(trials, design)
        if not signals.problem:
            sensitivity = [_estimated(m, signals.table, signals.factors) for m in DETECTION]
    logged = _logged(trials, design, pooled=staircase)
    if thresholds and staircase:  # it, and not the subject, set the share of each answer
        logged = [finding for finding in logged if finding.measure.name == "rt"]

    secondary = set()
    if fits and thresholds:
        are_most_fitted = fits.table["threshold"].notna().mean() >= 0.5
        thresholds_lead = staircase or (are_most_fitted and not sensitivity)
        secondary |= {"width", "rt" if thresholds_lead else "threshold"}
    if sensitivity:
        secondary.add("error_rate")
    if design.task and "response" in design.measures:  # subjects were not asked to be quick
        secondary.add("rt")
    findings = [
        _as_secondary(finding) if finding.measure.name in secondary else finding
        for finding in (*thresholds, *sensitivity, *logged)
    ]
    findings.sort(key=lambda finding: not finding.measure.is_main)
    return Measured(findings, signals, fits)


def _is_uneven(trials: pd.DataFrame, factor: Factor) -> bool:
    """Whether some subject lacks some of the factor's levels, as after a staircase."""
    return bool((trials.groupby("subject")[factor.name].nunique() < len(factor.levels)).any())


def _as_secondary(finding: Finding) -> Finding:
    return replace(finding, measure=replace(finding.measure, is_main=False))


def _logged(trials: pd.DataFrame, design: Design, pooled: Factor | None) -> list[Finding]:
    """The measures that each trial has, averaged over the levels of any `pooled` factor."""
    within = [factor for factor in design.within if factor != pooled]
    values = trial_scores(trials, design)
    findings = []
    for column in design.measures:
        for each in measures_of(column, trials, design):
            table = wide_table(trials, values[each.name], design.between, within)
            scores = Scores.of(table, design.between, within)
            if column == "correct" and design.chance and not scores.varied:  # nothing else to test
                each = replace(each, chance=1 - design.chance)
            findings.append(Finding(each, scores, values[each.name]))
    return findings


def _thresholds(fits: Psychometric) -> list[Finding]:
    labels = {"threshold": fits.threshold_name, "width": "width of the function"}
    unit, table = f"units of {fits.factor.label}", fits.table
    measures = [
        Measure(column, label, digits=digits_for(table[column]), axis_unit=unit)
        for column, label in labels.items()
    ]
    return [_estimated(each, fits.table, fits.others) for each in measures]


def _estimated(each: Measure, table: pd.DataFrame, factors: Sequence[Factor]) -> Finding:
    """A measure that has one row of `table` for each subject and cell."""
    between = [factor for factor in factors if factor.role == "between"]
    within = [factor for factor in factors if factor.role != "between"]
    wide = wide_table(table, table[each.name].astype(float), between, within)
    return Finding(each, Scores.of(wide, between, within))
