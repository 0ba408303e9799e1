"""Print the figures in docs/models.md. All subjects are simulated.

    python benchmarks/models.py r          agreement with R, and time, side by side (needs lmerTest)
    python benchmarks/models.py sizes      the time that larger mixed models take
    python benchmarks/models.py null       false positives when faces vary and there is no effect
    python benchmarks/models.py recovery   bias and coverage of thresholds

Times are CPU times, and each program has one thread.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from scipy import stats
from simulated_observers import OBSERVERS
from simulated_trials import CASES, add_measures, crossed, design_of, read_case

from facespace.analysis.models.mixed import mixed_models


def against_r() -> None:
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    print("| Case | facespace (s) | R (s) | Largest difference in a statistic or df |")
    for name in pd.read_csv(CASES / "cases.csv")["case"]:
        start = time.process_time()
        ours = mixed_models(*read_case(name)).table
        our_time = time.process_time() - start
        with tempfile.TemporaryDirectory() as folder:
            start = os.times().children_user
            command = ["Rscript", CASES / "reference.R", CASES, folder, name]
            subprocess.run(command, check=True, capture_output=True, env=one_thread)
            r_time = os.times().children_user - start
            theirs = pd.read_csv(Path(folder) / f"{name}.mixed.csv")
        ratios = ours[["statistic", "df2"]] / theirs[["statistic", "df2"]]
        difference = (ratios - 1).abs().max(axis=None)
        print(f"| {name} | {our_time:.1f} | {r_time:.1f} | {difference:.2%} |", flush=True)


def sizes() -> None:
    paper = crossed(subject=24, face=100, level=3)
    paper["group"] = paper["subject"] % 4
    layouts = {
        "The paper's: 24 subjects in 4 groups, 100 faces, 3 levels": paper,
        "40 subjects, 60 faces, 2 × 2": crossed(subject=40, face=60, level=2, view=2),
        "100 subjects, 200 faces, 2 levels": crossed(subject=100, face=200, level=2),
        "24 subjects, 24 faces, 2 × 2 × 3": crossed(subject=24, face=24, level=2, view=2, size=3),
    }
    sds = {"subject": 0.6, "face": 0.5, "subject:level": 0.25, "face:level": 0.25}
    print("| Study | Trials | Log RT (s) | Accuracy (s) |")
    for name, layout in layouts.items():
        between = layout.columns.intersection(["group"])
        within = layout.columns.intersection(["level", "view", "size"])
        trials = add_measures(layout, sds, seed=1)
        seconds = []
        for measure in ("rt", "correct"):
            start = time.process_time()
            result = mixed_models(trials, design_of(trials, between, within, [measure]))
            assert not result.failures, result.failures
            seconds.append(f"{time.process_time() - start:.1f}")
        print(f"| {name} | {len(trials):,} | {' | '.join(seconds)} |", flush=True)


def null_p_values(measure: str, studies: int) -> pd.DataFrame:
    """The p of each test in studies of two kinds of face that do not differ on average."""
    layout = crossed(subject=24, face=24)
    layout["kind"] = layout["face"] % 2
    sds = {"subject": 0.6, "face": 0.5, "subject:kind": 0.15}
    design = design_of(layout, within=["kind"], measures=[measure])
    rows = []
    for seed in range(studies):
        trials = add_measures(layout, sds, seed)
        tests = mixed_models(trials, design).table
        means = trials.pivot_table(measure, "subject", "kind")
        by_subject = stats.ttest_rel(means[0], means[1]).pvalue  # the ANOVA of two levels
        rows.append({"mixed": tests["p"].max(), "by_subject": by_subject})
    return pd.DataFrame(rows, dtype=float)


def null(studies: int = 1000) -> None:
    print("| Measure | Mixed model | By-subject ANOVA | Failed fits |")
    for measure in ("rt", "correct"):
        p = null_p_values(measure, studies)
        mixed, by_subject = ((p[test].dropna() < 0.05).mean() for test in p)
        failed = p["mixed"].isna().sum()
        print(f"| {measure} | {mixed:.1%} | {by_subject:.1%} | {failed} |", flush=True)


def recovery(number: int = 500) -> None:
    rows = {name: observers.recovery(number) for name, observers in OBSERVERS.items()}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    parts = {"r": against_r, "sizes": sizes, "null": null, "recovery": recovery}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
