import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.metrics import structural_similarity

import facespace
from facespace import FacespaceError
from facespace.stimuli.sets.cues import VISIBILITY, blind_choice
from facespace.stimuli.sets.similarity import Similarity
from facespace.study.cues import CUES, read_cues
from facespace.study.folder import Study


def flagged(study):
    scores = read_cues(Study(study))
    return {(score.cue, score.mode, score.components) for score in scores if score.above_guessing}


@given(st.integers(0, 1000), st.integers(1, 120))
def test_ssim_is_that_of_scikit_image(seed, noise_sd):
    random = np.random.default_rng(seed)
    original = random.integers(0, 256, (20, 30), np.uint8)
    image = np.clip(random.normal(original, noise_sd), 0, 255).astype(np.uint8)
    _, expected = structural_similarity(original, image, use_sample_covariance=False, full=True)
    whole_windows = np.s_[3:-3, 3:-3]
    found = Similarity(original).map(image)
    assert np.abs(found - expected)[whole_windows].max() < 1e-4


@given(st.sampled_from(CUES), st.integers(0, 1000))
def test_a_steady_difference_is_a_cue_only_if_it_could_be_seen(cue, seed):
    originals = np.random.default_rng(seed).uniform(20, 40, 50)
    limit = VISIBILITY[cue]
    assert blind_choice(originals, originals * 0.997, limit)[0] == 0.5
    assert blind_choice(originals, originals * 0.97, limit) == (1, "higher")


def test_matched_luminance_is_cleared(small_heads, tmp_path):
    looks = {"size": 96, "match_luminance": True, "mask": "oval"}
    facespace.build(small_heads, tmp_path, aligned=True, components=[5], **looks)
    cues = pd.read_csv(tmp_path / "stimuli/cues.csv").iloc[1:]
    assert (cues[["luminance_picked", "contrast_picked", "area_picked"]] == 0.5).all(axis=None)
    assert ("sharpness", "TEX", 5) in flagged(tmp_path)


def test_an_audit_renews_the_report_and_no_stimulus(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    before = {path: path.read_bytes() for path in study.glob("stimuli/**/*.*")}
    result = facespace.audit(study, display_px=64)
    changed = {path.name for path, content in before.items() if path.read_bytes() != content}
    assert changed == {"cues.csv", "report.html"}
    assert "64 px" in result.report.read_text("utf-8")
    with pytest.raises(FacespaceError, match="`display_px` must be from 32"):
        facespace.audit(study, display_px=0)


@pytest.mark.photographs
@pytest.mark.parametrize("level", [5, 15, 98])
def test_londons_real_cues_are_flagged(london_study, level):
    real = [(cue, mode) for cue in ("sharpness", "contrast") for mode in ("TEX", "BTH")]
    real += [("sharpness", "PIX"), ("outline", "PIX")]
    assert {(cue, mode, level) for cue, mode in real} <= flagged(london_study)
