"""`facespace heads`: a folder of synthetic heads, with their labels."""

import io

from PIL import Image

from facespace.files.records import csv_text
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.parallel import parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.synthetic.rendering import render
from facespace.stimuli.synthetic.variation import Head, make_heads
from facespace.stimuli.tools.limits import MAX_SEED, whole_number

MAX_HEADS = 3000
MIN_SIZE, MAX_SIZE = 64, 1024


def write_heads(
    folder: PathLike,
    count: int = 100,
    seed: int = 1996,
    size: int = 256,
    *,
    progress: ProgressCallback | None = None,
) -> None:
    """Write synthetic heads on black, for `build` with `aligned=True`.

    Parameters
    ----------
    folder
        It gets `head001.png` and so on, and `labels.csv` with the columns `face` and `sex`. They
        take the place of an earlier run's heads.
    count
        From 1 to 3,000. Women and men take turns.
    seed
        Decides the heads. A larger `count` leaves the first ones as they were.
    size
        Width and height in pixels, from 64 to 1024.
    progress
        Called as the job goes on. It may raise `Cancelled`.

    Examples
    --------
    >>> facespace.write_heads("heads", 20, seed=1)
    """
    count = whole_number("count", count, 1, MAX_HEADS)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    size = whole_number("size", size, MIN_SIZE, MAX_SIZE)
    heads = make_heads(count, seed)
    with reporting_to(progress), writing(folder, "heads") as draft:

        def write(head: Head) -> None:
            content = io.BytesIO()
            Image.fromarray(render(head, size=size)).save(content, "PNG", compress_level=1)
            draft.write(f"{head.name}.png", content.getvalue())

        parallel_map(write, heads, "Making heads")
        labels = [(head.name, head.sex) for head in heads]
        draft.write("labels.csv", csv_text([("face", "sex"), *labels]))
