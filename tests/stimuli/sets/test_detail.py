import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import facespace
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.reconstructions import for_each_face

from ..altered import with_settings


def core(alpha):
    return ndimage.binary_erosion(alpha > 127, iterations=len(alpha) // 50)


def sharpnesses(picture):
    """Four usual measures, none of them by the product's code."""
    image = Image.fromarray(picture.image).convert("L")
    luma, inside = np.asarray(image, float), core(picture.alpha)
    size = len(luma) * 3 // 4
    small = np.asarray(image.resize((size, size), Image.Resampling.LANCZOS), float)
    return [
        ndimage.laplace(luma)[inside].std(),
        np.abs(ndimage.laplace(luma))[inside].mean(),
        np.sqrt(np.mean(np.hypot(*np.gradient(luma))[inside] ** 2)),
        ndimage.laplace(small)[core(cv2.resize(picture.alpha, (size, size)))].std(),
    ]


def likeness_of_detail(original, other):
    details = [
        ndimage.laplace(each.image * 1.0)[core(original.alpha)] for each in (original, other)
    ]
    return np.corrcoef(details)[0, 1]


@pytest.fixture(scope="module")
def london_pictures(london_study):
    """Some faces' ORIG, TEX, SHP, BTH and PIX at 5 components: plain, and with matched detail."""
    space = facespace.open_space(london_study)
    plain = for_each_face(space, [5], lambda _, pictures: pictures)[::6]
    finish = finishing(with_settings(space, match_detail=True))
    return plain, [[finish(picture) for picture in face] for face in plain]


def test_every_mode_is_as_sharp_as_its_original(london_pictures):
    def ratios(faces):
        measures = np.array([[sharpnesses(picture) for picture in face] for face in faces])
        return measures[:, 1:] / measures[:, :1]

    plain, matched = map(ratios, london_pictures)
    assert plain[:, 0, 0].mean() < 0.7
    assert np.abs(matched.mean(axis=0) - 1).max() < 0.05
    assert np.abs(matched[..., 0] - 1).max() < 0.05


def test_no_reconstruction_gains_its_originals_pores(london_pictures):
    plain, matched = (
        np.array([[likeness_of_detail(face[0], other) for other in face[1:]] for face in faces])
        for faces in london_pictures
    )
    tex_bth_pix = [0, 2, 3]  # SHP has its original's texture by definition
    assert (matched.mean(axis=0) < plain.mean(axis=0))[tex_bth_pix].all()


def test_the_background_is_untouched_and_the_face_stays_itself(london_pictures):
    for plain_face, matched_face in zip(*london_pictures, strict=True):
        for plain, matched in zip(plain_face, matched_face, strict=True):
            change = matched.image - plain.image.astype(float)
            assert not change[plain.alpha <= 127].any()
            pair = (plain.image, matched.image)
            coarse = [ndimage.gaussian_filter(image * 1.0, 8)[plain.alpha > 127] for image in pair]
            assert np.corrcoef(coarse)[0, 1] > 0.99


@pytest.mark.parametrize(("mask", "match_luminance"), [("head", False), ("none", True)])
def test_whole_heads_are_equally_sharp_in_the_face_and_as_a_whole(
    london, tmp_path, pixels, mask, match_luminance
):
    """These have curls, loose strands, long hair and none."""
    for person in ("001", "013", "037", "042", "100", "129"):
        shutil.copyfile(london / f"{person}_03.jpg", tmp_path / f"{person}.jpg")
    study = tmp_path / "study"
    looks = {"mask": mask, "background": 200, "match_luminance": match_luminance}
    facespace.build(tmp_path, study, components=[2], match_detail=True, **looks)
    manifest = pd.read_csv(study / "stimuli/manifest.csv")
    assert manifest["sharpness"].max() < 1.05 * manifest["sharpness"].min()
    if match_luminance:
        assert np.ptp(manifest["luminance"]) < 0.5 and np.ptp(manifest["contrast"]) < 0.25

    morph = facespace.morph(study, "013", "037", steps=5)
    assert "sharpness" not in facespace.audit(morph.folder).verdicts[0].cues
    files = [*morph.folder.glob("*.png"), *facespace.average(study).files]
    face = ndimage.binary_erosion(facespace.open_space(study).head.face_mask(256) > 127, None, 5)
    of_faces = [ndimage.laplace(pixels(file))[face].std() for file in files]
    assert max(of_faces) < 1.05 * min(of_faces)


def test_luminance_and_detail_both_hold_in_a_build_and_its_tools(small_heads, tmp_path):
    looks = {"size": 128, "colour": True, "match_luminance": True, "match_detail": True}
    facespace.build(small_heads, tmp_path, aligned=True, components=[5], **looks)
    manifest = pd.read_csv(tmp_path / "stimuli/manifest.csv")
    assert np.ptp(manifest["luminance"]) < 0.5 and np.ptp(manifest["contrast"]) < 0.25
    assert manifest["sharpness"].max() < 1.02 * manifest["sharpness"].min()
    assert "Fine detail is matched" in (tmp_path / "stimuli/report.html").read_text("utf-8")

    morph = facespace.morph(tmp_path, "head001", "head004", steps=3)
    assert morph.rows[0]["finish"] == "face mask and matched luminance and matched detail"
    first_step = next(file for file in morph.files if file.name.endswith("000.png"))
    original = tmp_path / "stimuli/ORIG/head001_ORIG.png"
    assert first_step.read_bytes() == original.read_bytes()
    assert "sharpness" not in facespace.audit(morph.folder).verdicts[0].cues


@pytest.fixture(scope="module")
def finish(small_study):
    space = facespace.open_space(small_study)
    return finishing(with_settings(space, match_detail=True))


@settings(max_examples=25)
@given(st.integers(0, 255), st.integers(0, 127), st.integers(0, 128))
@pytest.mark.filterwarnings("error")
def test_a_plain_picture_of_any_extent_is_given_no_pattern(finish, level, start, length):
    alpha = np.zeros((128, 128), np.uint8)
    alpha[start : start + length, start : start + length] = 255
    result = finish(Picture("", None, np.where(alpha, level, 0).astype(np.uint8), alpha))
    assert np.array_equal(result.image, np.where(alpha, level, 0))
