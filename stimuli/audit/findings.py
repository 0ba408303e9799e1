"""Finding the cues that tell images apart: in pairs, in groups, along a continuum or in a pile.

Every array has a row for each image, and a column for each of the MEASURES, in visible steps.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from facespace.stimuli.audit.visibility import MEASURES, Measure
from facespace.wording import count

# A cue must beat guessing by so many standard errors. With twenty rules tried on a condition, luck
# alone then raises about one alarm in twenty conditions.
LEAST_Z = 3
LEAST_PICKED = 0.6  # a cue that is right less often is of no use to a subject, however sure it is
MAX_COMPARED = 500  # images of a group, spread over it, as each meets every one of the other's
# A longer chin moves the face's middle, and a darker face has a fainter edge on black. The first of
# each pair is not named if the second is, and is larger.
FOLLOWS_FROM = {"position": "size", "outline": "luminance"}


@dataclass(frozen=True)
class Finding:
    """A cue that is large enough to see, and tells a condition's images apart.

    Attributes
    ----------
    cue : str
        luminance, background, contrast, sharpness, outline, size, position or colour.
    evidence : str
        How the images differ, as a sentence.
    steps : float
        The usual size of that difference, where 1 can just be seen.
    picked : float or None
        How often the cue alone gives the right answer, where guessing gives 0.5. None if the
        images have no right answer.
    """

    cue: str
    evidence: str
    steps: float
    picked: float | None = None


def in_pairs(firsts: np.ndarray, seconds: np.ndarray, subject: str) -> list[Finding]:
    """The cues that pick the first image of each pair, which a sentence calls `subject`."""

    def z_score(picks: np.ndarray) -> float:  # of the sign test
        return picks.sum() / math.sqrt(max(int(np.count_nonzero(picks)), 1))

    return _by_best_rule(firsts, seconds, np.subtract, z_score, subject, "pair")


def between_groups(firsts: np.ndarray, seconds: np.ndarray, subject: str) -> list[Finding]:
    """The cues that tell any image of the first group, a `subject`, from any of the second."""
    firsts, seconds = _thinned(firsts), _thinned(seconds)
    comparisons = len(firsts) * len(seconds)
    standard_error = math.sqrt((len(firsts) + len(seconds) + 1) / (3 * comparisons))

    def z_score(picks: np.ndarray) -> float:  # of Mann and Whitney's test
        return picks.mean() / standard_error

    return _by_best_rule(firsts, seconds, np.subtract.outer, z_score, subject, "comparison")


def _by_best_rule(
    firsts: np.ndarray,
    seconds: np.ndarray,
    difference: Callable[[np.ndarray, np.ndarray], np.ndarray],
    z_score: Callable[[np.ndarray], float],
    subject: str,
    trial: str,
) -> list[Finding]:
    """An observer takes the higher, lower, more typical or less typical value, or else guesses."""
    findings = []
    for measure, first, second in zip(MEASURES, firsts.T, seconds.T, strict=True):
        typical = np.median(np.concatenate([first, second]))
        by_value = difference(first, second)
        by_oddness = difference(np.abs(first - typical), np.abs(second - typical))
        for differences in (by_value, by_oddness):
            picks = np.sign(differences) * (np.abs(differences) >= 1)
            direction = np.sign(picks.sum())
            picks = picks * direction
            picked = float((1 + picks.mean()) / 2)
            # However few the images are, a cue that is right for them all can be learnt.
            is_sure = z_score(picks) >= LEAST_Z or (picked == 1 and differences is by_value)
            if not is_sure or picked < LEAST_PICKED:
                continue
            steps = float(np.median(differences[picks > 0]))
            if differences is by_value:
                how = measure.in_words(steps)
            else:
                how = f"{'less' if steps > 0 else 'more'} typical in {measure.cue}"
            evidence = f"{subject} is {how}"
            if picks.size > 1:
                evidence += f", which picks it in {picked:.0%} of {count(picks.size, trial)}"
            findings.append(Finding(measure.cue, f"{evidence}.", abs(steps), picked))
            break
    return _strongest_of_each_cue(findings)


def in_gaps(different: np.ndarray, same: np.ndarray) -> list[Finding]:
    """The cues by which "different" pairs lie further apart than "same" ones, given their gaps."""
    findings = []
    for measure, wide, narrow in zip(MEASURES, different.T, same.T, strict=True):
        hits, false_alarms = np.mean(np.abs(wide) >= 1), np.mean(np.abs(narrow) >= 1)
        picked = float((1 + hits - false_alarms) / 2)
        seen = np.mean(np.abs(np.concatenate([wide, narrow])) >= 1)
        standard_error = math.sqrt(seen * (1 - seen) * (1 / len(wide) + 1 / len(narrow)))
        is_sure = hits - false_alarms >= LEAST_Z * standard_error or picked == 1
        if is_sure and picked >= LEAST_PICKED:
            steps = float(np.median(np.abs(wide)[np.abs(wide) >= 1]))
            evidence = (
                f'{measure.cue.capitalize()} differs in {hits:.0%} of "different" pairs, by about '
                f'{measure.amount(steps)}, and in {false_alarms:.0%} of "same" ones.'
            )
            findings.append(Finding(measure.cue, evidence, steps, picked))
    return _strongest_of_each_cue(findings)


def along_continuum(steps: np.ndarray, levels: Sequence[float]) -> list[Finding]:
    """The cues that change from end to end of increasing levels, or that dip or peak between."""
    findings = []
    for measure, values in zip(MEASURES, steps.T, strict=True):
        straight = np.interp(levels, [levels[0], levels[-1]], [values[0], values[-1]])
        bends = values - straight
        deepest = np.abs(bends).argmax()
        rise, bend = values[-1] - values[0], bends[deepest]
        sentences = []
        if abs(rise) >= 1:
            sentences.append(f"The last step is {measure.in_words(rise)} than the first.")
        if abs(bend) >= 1:
            how = measure.in_words(bend)
            sentences.append(f"At {levels[deepest]:g}, the face is {how} than the two ends imply.")
        if sentences:
            size = float(max(abs(rise), abs(bend)))
            findings.append(Finding(measure.cue, " ".join(sentences), size))
    return _strongest_of_each_cue(findings)


def among(steps: np.ndarray, names: Sequence[str]) -> list[Finding]:
    """The cues in which any two images of a pile differ, with the two that differ most."""

    def extremes(measure: Measure, values: np.ndarray) -> Finding:
        widest = float(np.ptp(values))
        highest, lowest = names[int(values.argmax())], names[int(values.argmin())]
        return Finding(
            measure.cue, f"{highest} is {measure.in_words(widest)} than {lowest}.", widest
        )

    widest = [extremes(measure, values) for measure, values in zip(MEASURES, steps.T, strict=True)]
    return _strongest_of_each_cue(finding for finding in widest if finding.steps >= 1)


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / MAX_COMPARED)]


def _strongest_of_each_cue(findings: Iterable[Finding]) -> list[Finding]:
    """Position and colour have two measures each. The most telling cue comes first."""
    strongest: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.picked or 0, each.steps), reverse=True):
        strongest.setdefault(finding.cue, finding)
    for effect, cause in FOLLOWS_FROM.items():
        if {effect, cause} <= strongest.keys() and strongest[effect].steps < strongest[cause].steps:
            del strongest[effect]
    return list(strongest.values())
