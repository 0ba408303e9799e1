"""Simulated trials of subjects crossed with faces, for models.py and for the tests of models."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from facespace.study.design import Design, Factor

CASES = Path(__file__).parents[1] / "tests" / "analysis" / "models" / "mixed_cases"


def design_of(
    trials: pd.DataFrame,
    between: Iterable[str] = (),
    within: Iterable[str] = (),
    measures: Iterable[str] = ("rt",),
    item: str | None = "face",
    chance: float | None = 0.5,
) -> Design:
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
