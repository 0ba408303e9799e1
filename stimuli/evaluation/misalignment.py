"""`facespace misalignment`: the whole of the 1996 paper's Figure 7, on synthetic heads."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.evaluation.classification import (
    MAX_SPLITS,
    USUAL_SPLITS,
    Classification,
    classify_conditions,
)
from facespace.stimuli.evaluation.classifier import (
    PAPER_FACES,
    aligned_and_shifted,
    components_for,
    unshifted,
)
from facespace.stimuli.matching.separation import separate
from facespace.stimuli.photos.sources import find_photographs
from facespace.stimuli.sets.writer import writing_set
from facespace.stimuli.space.images import encode, resized, sheet
from facespace.stimuli.space.stored import Space
from facespace.stimuli.synthetic import Head, make_heads, render
from facespace.stimuli.tools.limits import MAX_SEED, whole_number
from facespace.study.settings.stimuli import StimulusSettings
from facespace.wording import some

TURN_SD_DEG = 3
MIN_HEADS, MAX_HEADS = 16, 1000
EXAMPLES, EXAMPLE_PX = 8, 160  # in heads.png


def misalignment(
    out: PathLike,
    *,
    count: int = PAPER_FACES,
    splits: int = USUAL_SPLITS,
    seed: int = 1996,
    progress: ProgressCallback | None = None,
) -> Classification:
    """Classify the sex of synthetic heads that are aligned, shifted, and turned in depth.

    Parameters
    ----------
    out : path
        The folder to write to.
    count : int
        The number of heads.
    splits : int
        How often they are split into halves.
    seed : int
        Decides the heads, their shifts and turns, and the splits.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Classification
        As from `classify`, with a third condition, "rotated".

    Examples
    --------
    >>> facespace.misalignment("figure7").error("rotated", "PIX")
    """
    count = whole_number("count", count, MIN_HEADS, MAX_HEADS)
    splits = whole_number("splits", splits, 1, MAX_SPLITS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    heads = make_heads(count, seed)
    turns_deg = np.random.default_rng([seed, *b"turns"]).normal(0, TURN_SD_DEG, (count, 2))
    with reporting_to(progress), writing_set(out, "misalignment") as writer:
        frontal = _space_of(heads, np.zeros_like(turns_deg))
        turned = _space_of(heads, turns_deg)

        sexes = pd.Series({head.name: head.sex for head in heads}, name="sex")
        is_matched = sexes.index.isin(frontal.names) & sexes.index.isin(turned.names)
        if not is_matched.all():
            failed = some(sexes.index[~is_matched])
            writer.made.notes.append(f"Left out, as a match failed: {failed}.")
        sexes = sexes[is_matched]
        names = list(sexes.index)

        conditions = aligned_and_shifted(frontal, _rows_of(names, frontal), splits, seed)
        conditions["rotated"] = [unshifted(turned, _rows_of(names, turned))]
        writer.add("heads.png", encode(_examples(names[:EXAMPLES], frontal, turned)))
        writer.made.notes.append("These are synthetic heads, as photographs cannot be turned.")
        components = components_for(len(names))
        people = np.arange(len(names))
        return classify_conditions(writer, conditions, sexes, people, components, splits, seed)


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
        return separate(folder, find_photographs(folder).sources, {}, settings, "")


def _rows_of(names: Sequence[str], space: Space) -> np.ndarray:
    return pd.Index(space.names).get_indexer(names)


def _examples(names: Sequence[str], frontal: Space, turned: Space) -> np.ndarray:
    rows = []
    for space in (frontal, turned):
        images = space.originals[_rows_of(names, space)]
        rows.append([resized(image, EXAMPLE_PX) for image in images])
    return sheet(rows, names, ["aligned", "rotated"])
