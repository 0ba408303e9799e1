"""The simulated observer: a race between two diffusion processes, fed by the images alone.

Evidence for each side drifts towards a threshold, with unit noise, and the first to arrive is
the answer. Both drift at `URGENCY`; the side that matches the target drifts faster, in proportion
to the visible difference between the two lower images. The constants are round numbers that give
times and errors of a human order. They are not fitted to any data.
"""

import cv2
import numpy as np

from facespace.distance import mean_squared_error

BLUR = 1 / 256  # of the image's width: about 1.3 arc minutes, the limit of acuity
URGENCY = 0.4  # evidence per second, so that identical images get a guess in the end
SENSITIVITY = 0.4  # further evidence per second for each grey level of visible difference
THRESHOLD = 2.5
NON_DECISION_S = 0.3  # seeing and pressing
SUBJECT_SPREAD = 0.15  # SD of the log of each subject's sensitivity, threshold and non-decision


def visible_differences(original: np.ndarray, *reconstructions: np.ndarray) -> list[float]:
    """Each 8-bit image's RMS difference from the original, in grey levels, after the eye's blur."""
    sigma = BLUR * original.shape[1]
    target, *others = (cv2.GaussianBlur(a, (0, 0), sigma) for a in (original, *reconstructions))
    return [mean_squared_error(target, other) ** 0.5 for other in others]


def respond(differences: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One new subject's (correct, rt_s) for each trial's visible difference."""
    typical = np.array([SENSITIVITY, THRESHOLD, NON_DECISION_S])
    sensitivity, threshold, non_decision_s = typical * rng.lognormal(0, SUBJECT_SPREAD, 3)
    drifts = URGENCY + np.outer([sensitivity, 0], differences)
    match_s, other_s = rng.wald(threshold / drifts, threshold**2)  # first-passage times
    return match_s < other_s, non_decision_s + np.minimum(match_s, other_s)
