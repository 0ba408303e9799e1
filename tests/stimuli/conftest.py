import numpy as np
import pytest
from PIL import Image

import facespace


@pytest.fixture(scope="session")
def space(small_study):
    return facespace.open_space(small_study)


@pytest.fixture(scope="session")
def labels(small_study):
    return small_study / "labels.csv"


@pytest.fixture(scope="session")
def pixels():
    """An image file's values, as signed numbers."""
    return lambda path: np.asarray(Image.open(path)).astype(int)


@pytest.fixture(scope="session")
def stimulus(small_study, pixels):
    """The pixels of an image that the build wrote."""
    return lambda face, mode="ORIG", k="": pixels(
        small_study / "stimuli" / mode / f"{face}_{mode}{k}.png"
    )
