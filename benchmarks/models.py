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
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats

from facespace.analysis.models.mixed import mixed_models
from facespace.analysis.models.psychometric import psychometric_functions
from facespace.experiment.design.staircase import Staircase
from facespace.study.design import Design, Factor

CASES = Path(__file__).parents[1] / "tests" / "analysis" / "models" / "mixed_cases"
WIDTH_IN_SD = 2 * special.ndtri(0.95)


def design_of(trials, between=(), within=(), measures=("rt",), item="face", chance=0.5) -> Design:
    roles = dict.fromkeys(between, "between") | dict.fromkeys(within, "mixed")
    factors = [
        Factor(name, role, tuple(sorted(trials[name].unique().tolist())))
        for name, role in roles.items()
    ]
    return Design(None, tuple(factors), tuple(measures), item, chance)


def crossed(**sizes: int) -> pd.DataFrame:
    """A trial for each combination of these columns' numbered levels."""
    levels = [range(size) for size in sizes.values()]
    return pd.MultiIndex.from_product(levels, names=list(sizes)).to_frame(index=False)


def add_measures(trials: pd.DataFrame, sds: dict[str, float], seed: int) -> pd.DataFrame:
    """RT and accuracy with no fixed effect. `sds` is in logits, by terms such as `face:view`."""
    random = np.random.default_rng(seed)
    signal = np.zeros(len(trials))
    for term, sd in sds.items():
        group = trials.groupby(term.split(":")).ngroup().to_numpy()
        signal += random.normal(0, sd, group.max() + 1)[group]
    rt = np.exp(0.3 * signal + random.normal(0, 0.25, len(trials)))
    correct = random.binomial(1, special.expit(1 + signal))
    return trials.assign(rt=rt, correct=correct)


def read_case(name: str) -> tuple[pd.DataFrame, Design]:
    case = pd.read_csv(CASES / "cases.csv", index_col="case", keep_default_na=False).loc[name]
    trials = pd.read_csv(CASES / f"{name}.csv.gz")
    return trials, design_of(trials, *(words.split() for words in case))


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


@dataclass(frozen=True)
class Observers:
    """Simulated observers of one kind. A negative `width` makes the function fall."""

    levels: tuple[float, ...]
    thresholds: tuple[float, float]  # each observer's is drawn from this range
    width: float  # in logarithms, if the levels are geometric
    floor: float = 0.5  # chance for a function of accuracy; if lower, one of responses
    lapse: float = 0.02
    trials: int = 140
    is_log: bool = False
    procedure: str = "constant"  # or "up-down", or "quest", which is facespace's own

    @property
    def measure(self) -> str:
        return "correct" if self.floor == 0.5 else "chose"

    def on_axis(self, levels):
        return np.log(levels) if self.is_log else np.asarray(levels)

    def shares(self, threshold: float) -> np.ndarray:
        """The share of ones at each level."""
        span = 1 - self.floor - self.lapse
        at_threshold = 0.5 if self.measure == "correct" else (0.5 - self.floor) / span
        z = (self.on_axis(self.levels) - self.on_axis(threshold)) * WIDTH_IN_SD / self.width
        return self.floor + span * special.ndtr(z + special.ndtri(at_threshold))

    def simulate(self, number: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Their trials and thresholds. Up-down goes one level down, or three up after an error."""
        random = np.random.default_rng(seed)
        thresholds = random.uniform(*self.thresholds, number)
        last = len(self.levels) - 1
        rows = []
        for subject, threshold in enumerate(thresholds):
            shares = self.shares(threshold)
            quest = Staircase(self.levels, self.floor) if self.procedure == "quest" else None
            index = last
            for _ in range(self.trials):
                if quest is not None:
                    index = self.levels.index(quest.next_level())
                answer = int(random.random() < shares[index])
                rows.append((subject, self.levels[index], answer))
                if quest is not None:
                    quest.record(self.levels[index], bool(answer))
                elif self.procedure == "up-down":
                    index = max(index - 1, 0) if answer else min(index + 3, last)
                else:
                    index = (index + 1) % len(self.levels)
        return pd.DataFrame(rows, columns=["subject", "level", self.measure]), thresholds

    def recovery(self, number: int, seed: int = 0) -> dict[str, float]:
        """Bias and error, in widths, and coverage, of the fits that have no flag."""
        trials, truth = self.simulate(number, seed)
        factor = Factor("level", "mixed", self.levels)
        design = Design(None, (factor,), (self.measure,), chance=0.5)
        start = time.process_time()
        table = psychometric_functions(trials, design, factor).table.assign(truth=truth)
        seconds = time.process_time() - start
        kept = table[table["flag"] == ""]
        errors = (self.on_axis(kept["threshold"]) - self.on_axis(kept["truth"])) / abs(self.width)
        return {
            "bias": errors.mean(),
            "rms_error": np.sqrt(np.mean(errors**2)),
            "coverage": kept["truth"].between(kept["threshold_low"], kept["threshold_high"]).mean(),
            "flagged": 1 - len(kept) / number,
            "seconds_per_100": 100 * seconds / number,
        }


MORPH = tuple(range(-30, 31, 10))
STEPS = tuple(range(1, 21))
DOUBLING = (2, 4, 8, 16, 32, 64, 128)
OBSERVERS = {
    "two responses": Observers(MORPH, (-10, 10), 30, floor=0.02),
    "two responses, unequal lapses": Observers(MORPH, (-10, 10), 30, floor=0.01, lapse=0.12),
    "two responses, 700 trials": Observers(MORPH, (-10, 10), 30, floor=0.02, trials=700),
    "accuracy": Observers(tuple(range(1, 8)), (3, 5), 4),
    "accuracy, falling, log scale": Observers(DOUBLING, (10, 26), -2.5, is_log=True),
    "accuracy, 8% lapses": Observers(tuple(range(1, 8)), (3, 5), 4, lapse=0.08),
    "up-down, 60 trials": Observers(STEPS, (7, 13), 10, trials=60, procedure="up-down"),
    "QUEST+, 60 trials": Observers(STEPS, (5, 15), 7, trials=60, procedure="quest"),
}


def recovery(number: int = 500) -> None:
    rows = {name: observers.recovery(number) for name, observers in OBSERVERS.items()}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    parts = {"r": against_r, "sizes": sizes, "null": null, "recovery": recovery}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
