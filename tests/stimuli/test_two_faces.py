"""The smallest study that can be built."""

import shutil

import numpy as np
import pytest

import facespace
from facespace import FacespaceError


def test_two_faces_build_and_morph_and_say_what_they_are_too_few_for(small_heads, tmp_path, pixels):
    for name in ("head001.png", "head002.png"):
        shutil.copy(small_heads / name, tmp_path)
    study = tmp_path / "study"
    with pytest.raises(FacespaceError, match="at least 3"):
        facespace.build(tmp_path, study, aligned=True, components=[1])
    built = facespace.build(tmp_path, study, aligned=True, size=64)
    assert built.levels == ()
    assert "No reconstructions were made" in str(built)
    facespace.morph(study, "head001", "head002", steps=2)
    last = pixels(study / "tools/morph/head001_to_head002_001.png")
    assert np.array_equal(last, pixels(study / "stimuli/ORIG/head002_ORIG.png"))
    assert len(facespace.components(study, "head001", sd=1).files) == 3
    for command in (facespace.simulate, facespace.evaluate, facespace.scores):
        with pytest.raises(FacespaceError, match=r"too few|needs 3"):
            command(study)
