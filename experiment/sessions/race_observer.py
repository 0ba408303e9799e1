"""The observer of the paper's task: a race between two diffusions, fed by the images alone.

Evidence for each side drifts towards a threshold, with unit noise, and the first to arrive is
the answer. Both drift at `URGENCY`; the side that matches the target drifts faster, in proportion
to the visible difference between the two lower images. The constants are round numbers that give
times and errors of a human order. They are not fitted to any data.
"""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from facespace.distance import mean_squared_error
from facespace.files.images import open_image
from facespace.parallel import parallel_map
from facespace.study.design import Condition
from facespace.study.stimulus_set import StimulusSet

DESCRIPTION = (
    "The observer raced two diffusion processes, whose drift grew with the visible difference "
    "between the two test images."
)
BLUR = 1 / 256  # of the image's width: about 1.3 arc minutes, the limit of acuity
URGENCY = 0.4  # evidence per second, so that identical images get a guess in the end
SENSITIVITY = 0.4  # further evidence per second for each grey level of visible difference
THRESHOLD = 2.5
NON_DECISION_S = 0.3  # seeing and pressing
SUBJECT_SPREAD = 0.15  # SD of the log of each subject's sensitivity, threshold and non-decision

Pair = tuple[str, str]  # the files of a target and its foil


def visible_differences(target: np.ndarray, *foils: np.ndarray) -> list[float]:
    """Each 8-bit foil's RMS difference from the target, in grey levels, after the eye's blur."""
    sigma = BLUR * target.shape[1]
    seen_target = cv2.GaussianBlur(target, (0, 0), sigma)
    seen_foils = [cv2.GaussianBlur(foil, (0, 0), sigma) for foil in foils]
    return [mean_squared_error(seen_target, foil) ** 0.5 for foil in seen_foils]


def pair_of(condition: Condition) -> Pair:
    return condition.images["target"], condition.images["foil"]


def look_at(stimuli: StimulusSet, conditions: Iterable[Condition]) -> dict[Pair, float]:
    """The visible difference of each condition's pair of images."""
    foils_of: dict[str, list[str]] = {}
    for target, foil in map(pair_of, conditions):
        foils_of.setdefault(target, []).append(foil)

    def compare(target: str) -> list[float]:
        files = [target, *foils_of[target]]
        return visible_differences(*(np.asarray(open_image(stimuli.content(f))) for f in files))

    differences = {}
    for target, values in zip(foils_of, parallel_map(compare, list(foils_of)), strict=True):
        for foil, value in zip(foils_of[target], values, strict=True):
            differences[target, foil] = value
    return differences


def respond(differences: Sequence[float], rng: np.random.Generator) -> list[tuple[str, float]]:
    """One new subject's response and RT for each trial's visible difference."""
    typical = np.array([SENSITIVITY, THRESHOLD, NON_DECISION_S])
    sensitivity, threshold, non_decision_s = typical * rng.lognormal(0, SUBJECT_SPREAD, 3)
    drifts = URGENCY + np.outer([sensitivity, 0], differences)  # towards the target, and the foil
    target_s, foil_s = rng.wald(threshold / drifts, threshold**2)  # first-passage times
    responses = np.where(target_s < foil_s, "target", "foil")
    rts_s = non_decision_s + np.minimum(target_s, foil_s)
    return list(zip(responses.tolist(), rts_s.tolist(), strict=True))
