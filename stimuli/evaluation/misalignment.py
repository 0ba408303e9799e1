"""`facespace misalignment`: the whole of the 1996 paper's Figure 7, on synthetic heads."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.classification import (
    MAX_SPLITS,
    PAPER_FACES,
    Classification,
    aligned,
    components_for,
    conditions_of,
    run_conditions,
)
from facespace.stimuli.matching.framing import find_sources
from facespace.stimuli.matching.separation import separate
from facespace.stimuli.sets.output import MAX_SEED, some, within, writing
from facespace.stimuli.space.images import encode, resized, sheet
from facespace.stimuli.space.stored import Space
from facespace.stimuli.synthetic import Head, make_heads, render
from facespace.study.settings.stimuli import StimulusSettings

TURN_SD_DEG = 3
SHOWN = 8


def _space_of(heads: Sequence[Head], turns_deg: np.ndarray) -> Space:
    """Heads at a yaw and pitch each, with their framing kept and a correspondence of their own."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def write(index: int) -> None:
            yaw, pitch = turns_deg[index]
            image = render(heads[index], yaw_deg=yaw, pitch_deg=pitch)
            (folder / f"{heads[index].name}.png").write_bytes(encode(image))

        parallel_map(write, range(len(heads)), "Making heads")
        settings = StimulusSettings.model_validate({"aligned": True, "components": [1]})
        return separate(folder, find_sources(folder), {}, settings, "")


def misalignment(
    out: PathLike, *, count: int = PAPER_FACES, splits: int = 100, seed: int = 1996
) -> Classification:
    """Classify the sex of synthetic heads that are aligned, shifted, and turned in depth."""
    within("--count", count, 16, 1000)
    within("--splits", splits, 1, MAX_SPLITS)
    within("--seed", seed, 0, MAX_SEED)
    heads = make_heads(count, seed)
    turns = np.random.default_rng([seed, *b"turns"]).normal(0, TURN_SD_DEG, (count, 2))
    with writing(out, "misalignment") as output:
        spaces = [_space_of(heads, angles) for angles in (0 * turns, turns)]
        sexes = pd.Series({head.name: head.sex for head in heads}, name="sex")
        matched = sexes.index.isin(spaces[0].names) & sexes.index.isin(spaces[1].names)
        if not matched.all():
            output.made.notes.append(f"Left out, as a match failed: {some(sexes.index[~matched])}.")
        sexes = sexes[matched]
        rows = [pd.Index(space.names).get_indexer(sexes.index) for space in spaces]
        conditions = conditions_of(spaces[0], rows[0], splits, seed)
        conditions["rotated"] = [aligned(spaces[1], rows[1])]
        shown = [
            [resized(space.originals[index], 160) for index in own[:SHOWN]]
            for space, own in zip(spaces, rows, strict=True)
        ]
        picture = sheet(shown, list(sexes.index[:SHOWN]), ["aligned", "rotated"])
        output.add("heads.png", encode(picture))
        output.made.notes.append("These are synthetic heads, as photographs cannot be turned.")
        return run_conditions(output, conditions, sexes, components_for(len(sexes)), splits, seed)
