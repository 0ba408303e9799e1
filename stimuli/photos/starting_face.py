"""The face that the detector looks for, and whose pupils and mouth are known.

The picture was made once from the average synthetic head. It is stored, not rendered, so that a
change to the synthetic heads cannot move anyone's stimuli. Changing it would move them all.
"""

from functools import cache
from pathlib import Path

import numpy as np

from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space.images import decode

PICTURE = Path(__file__).with_suffix(".png")
PLACEMENT = np.array(
    [
        [1.0000000560984887, 8.005529291733653e-16, -9.05990597984766e-06],
        [-8.005529291733653e-16, 1.0000000560984887, 5.999994502348256],
        [0.0, 0.0, 1.0],
    ]
)


@cache
def _patch() -> Patch:
    return Patch(decode(PICTURE.read_bytes()), np.eye(3))


def starting_face(size: int, change: np.ndarray | None = None) -> np.ndarray:
    """The face in the frame, as (size, size, 3). The similarity `change` moves it."""
    placement = PLACEMENT if change is None else PLACEMENT @ np.linalg.inv(change)
    return _patch().sample(placement, size)
