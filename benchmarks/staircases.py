"""Staircases against constant stimuli, on simulated observers: python benchmarks/staircases.py

Each observer has a threshold of its own, and goes through the runner's schedule. The report's
fit then estimates that threshold. The exit code is 1 if a target is missed.
"""

import sys
from statistics import NormalDist

import numpy as np
import pandas as pd

from facespace.analysis.models.psychometric import psychometric_functions
from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.schedule import Schedule
from facespace.study.conditions import ConditionsTable, own_design
from facespace.study.design import Design
from facespace.study.settings.design import DesignSettings

OBSERVERS, TRIALS = 200, 60
LEVELS = range(5, 101, 5)
THRESHOLDS = (25, 80)  # the observers' lie evenly between these
WIDTH, LAPSE_RATE = 25, 0.02  # from 5% to 95% of a cumulative normal
MAX_BIAS = 0.1  # of a staircase's thresholds, in widths
MAX_ERROR_RATIO = 0.8  # a staircase's RMS error over that of constant stimuli
SD = WIDTH / (2 * NormalDist().inv_cdf(0.95))


def design_of(task: str, is_adaptive: bool) -> Design:
    images = {"target": "a", "foil": "b"} if task == "match" else {"image": "a"}
    rows = {level: images | {"level": str(level)} for level in LEVELS}
    if is_adaptive:
        roles = {"adaptive": "level", "trials": TRIALS}
    else:
        roles = {"mixed": ["level"], "repeats": TRIALS // len(LEVELS)}
    settings = DesignSettings(task=task, responses=["low", "high"], **roles)
    return own_design(ConditionsTable("the benchmark", rows), settings)


def errors_of(design: Design) -> pd.Series:
    """Each observer's estimated threshold less the true one. A flagged fit has none."""
    rng, plan = np.random.default_rng(1995), Plan(design, seed=1)
    thresholds = pd.Series(rng.uniform(*THRESHOLDS, OBSERVERS), map(str, range(1, OBSERVERS + 1)))
    lowest = design.chance or LAPSE_RATE
    hit, miss = ("target", "foil") if design.task == "match" else ("high", "low")
    trials = []
    for subject, threshold in thresholds.items():
        schedule = Schedule(plan, plan.slot(int(subject)))
        while not schedule.is_finished:
            step = schedule.next_step()
            level = step.condition.values["level"]
            hit_rate = lowest + (1 - lowest - LAPSE_RATE) * NormalDist(threshold, SD).cdf(level)
            response = hit if rng.random() < hit_rate else miss
            schedule.record(step, response)
            trials.append((subject, level, response, int(response == hit), "ok"))
    table = pd.DataFrame(trials, columns=["subject", "level", "response", "correct", "status"])
    fits = psychometric_functions(table, design, design.factors[0]).table
    return fits.set_index("subject")["threshold"] - thresholds


def main() -> None:
    print("| Task | Method | Bias | RMS error | Flagged |\n|---|---|--:|--:|--:|")
    is_met = True
    for task in ("match", "identify"):
        rms = {}
        for method, is_adaptive in (("Staircase", True), ("Constant stimuli", False)):
            errors = errors_of(design_of(task, is_adaptive)) / WIDTH
            rms[method] = np.sqrt((errors**2).mean())
            cells = f"{errors.mean():+.3f} | {rms[method]:.3f} | {errors.isna().sum()}"
            print(f"| `{task}` | {method} | {cells} |", flush=True)
            if is_adaptive:
                is_met &= abs(errors.mean()) < MAX_BIAS
        is_met &= rms["Staircase"] < MAX_ERROR_RATIO * rms["Constant stimuli"]
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
