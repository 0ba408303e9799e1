"""Finding the opening of a mouth."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Lips:
    """The edges of a mouth's opening, in the frame of a Match's placement."""

    x: np.ndarray  # (n,) increasing, from the image-left corner of the opening to the right one
    upper: np.ndarray  # (n,) y of the upper lip's inner edge. Gums are inside the opening
    lower: np.ndarray  # (n,) y of the lower lip's inner edge, which meets `upper` at both ends
