import shutil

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


@pytest.fixture(scope="session")
def told(once, small_study, small_heads):
    """The small study, told that heads 1, 9 and 17 are one person, and 2 and 3 another."""

    def make(study):
        shutil.copytree(small_study, study)
        table = study.with_name("who.csv")
        lines = ["head001,A", "head009,a", "head017,A", "head002,B", "head003,B", "head99,C"]
        table.write_text("\n".join(["face,person", *lines]))
        (study / "said.txt").write_text(str(facespace.build(small_heads, study, people=table)))
        table.unlink()

    return once("told", make)
