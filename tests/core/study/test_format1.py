"""A study as release 1.0.0 stored it: synthetic heads, with scripted and simulated subjects."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace.stimuli import synthetic as heads
from facespace.study.folder import Study
from facespace.study.paper import built_stimuli
from facespace.study.sessions import read_sessions


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1.zip"), tmp_path / "study")
    return Study.open(tmp_path / "study")


def test_its_space_still_renders_its_stimuli(study):
    space = facespace.open_space(study.folder)
    originals = [
        stimulus for stimulus in built_stimuli(study.stimulus_set) if stimulus.mode == "ORIG"
    ]
    assert len(originals) == 5
    for stimulus in originals:
        stored = np.asarray(Image.open(study.stimuli / stimulus.file), float)
        assert np.abs(space.renderer.render(space.face(stimulus.face)) - stored).mean() < 0.1


def test_it_still_takes_a_new_photograph_and_frames_it_as_its_own(study, tmp_path):
    Image.fromarray(heads.render(heads.make_heads(1, 99)[0])).save(tmp_path / "new.png")
    facespace.encode(study.folder, tmp_path / "new.png", out=tmp_path / "out")
    is_face = np.asarray(Image.open(tmp_path / "out/new_ORIG.png")) > 0
    is_usual_face = np.median(facespace.open_space(study.folder).originals, axis=0) > 0
    assert (is_face & is_usual_face).sum() > 0.9 * (is_face | is_usual_face).sum()


def test_its_sessions_still_belong_to_it_and_are_analysed(study):
    (real,) = read_sessions(study)
    assert (real.info.fingerprint, real.state, len(real.trials)) == (study.fingerprint, "done", 10)
    assert "scripted" in str(facespace.status(study.folder))
    assert len(facespace.analyse(study.folder).tables["cell_means"]) == 2
    assert len(facespace.analyse(study.folder, data="simulated").anova) == 6
