"""What the methods of a lab's own study say of how its images were made."""

import shutil

import pandas as pd
import pytest
from PIL import Image, ImageOps

import facespace
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.origin_methods import making_sentences
from facespace.study.folder import Study

from ..makers import results_of


@pytest.fixture
def morph(small_study, tmp_path):
    return facespace.morph(small_study, "head001", "head002", steps=3, out=tmp_path / "morph")


def making(folder, task="rate", **options):
    facespace.new(folder / "own", task, **options)
    return " ".join(making_sentences(Study(folder / "own")))


def test_the_methods_name_the_transform_the_mask_and_the_matching(small_heads, tmp_path):
    shutil.copytree(small_heads, tmp_path / "photos", ignore=shutil.ignore_patterns("head0[12]*"))
    options = {"aligned": True, "size": 64, "mask": "oval", "match_detail": True}
    facespace.build(tmp_path / "photos", tmp_path / "built", **options)
    made = facespace.transform(
        tmp_path / "built", labels=small_heads / "labels.csv", towards="male", only="shape"
    )
    facespace.new(tmp_path / "own", "choice", images=made.folder)
    facespace.simulate(tmp_path / "own", subjects=3)
    methods = " ".join(methods_section(results_of(tmp_path / "own")))
    assert "They were made with facespace" in methods
    assert "−50 to 50% for shape and 0% for texture, where 100% is from the average of" in methods
    assert "In every pair, the amount was 50% in image a and −50% in image b." in methods
    assert "had an oval mask, and were matched in fine detail to" in methods


def test_an_adaptor_from_another_tool_is_told_apart(small_study, morph, tmp_path):
    adaptor = facespace.average(small_study, out=tmp_path / "average")
    text = making(tmp_path, images=morph.folder, adaptors=adaptor.files)
    assert "Of the 4 images, 3 showed morphs between two faces. The amount was 0 to 100%" in text
    assert "Of the 4 images, 1 showed averaged faces." in text
    assert "were not matched in luminance, contrast or fine detail" in text


def test_a_set_from_the_app_has_its_steps_named(small_study, tmp_path):
    amounts = {"morph": [0, 50], "caricature": -30, "texture": {2: 1}, "only": "shape"}
    made = facespace.mix(small_study, "head001", second="head002", out=tmp_path / "set", **amounts)
    assert (
        "These were morphed in shape by 0 to 50% towards a second face, then caricatured in shape "
        "by −30%, then moved along 1 principal component."
    ) in making(tmp_path, images=made.folder)


def test_nothing_is_claimed_of_a_retouched_image(morph, tmp_path):
    last = morph.folder / "head001_to_head002_002.png"
    ImageOps.invert(Image.open(last)).save(last)
    text = making(tmp_path, images=morph.folder)
    assert "Of the 3 images, 2 were made with facespace" in text and "0 to 50% for shape" in text


def test_a_conditions_table_finds_the_manifests_of_its_images(small_study, morph, tmp_path):
    images = [small_study / "stimuli/BTH/head003_BTH5.png", *morph.folder.glob("*001.png")]
    pd.DataFrame({"image": images}).to_csv(tmp_path / "table.csv", index=False)
    text = making(tmp_path, conditions=tmp_path / "table.csv")
    assert "1 showed faces or their reconstructions" in text and "50% for shape" in text


def test_a_labs_own_pictures_get_no_sentence(small_heads, tmp_path):
    assert making(tmp_path, images=small_heads) == ""


def test_the_record_changes_neither_the_fingerprint_nor_a_further_design(morph, tmp_path):
    making(tmp_path, images=morph.folder)
    fingerprint = Study(tmp_path / "own").fingerprint
    further = facespace.new(tmp_path / "further", "rate", images=tmp_path / "own")
    assert further.design.factors == ()

    manifest = tmp_path / "own/stimuli/manifest.csv"
    as_released = pd.read_csv(manifest)[["file", "sha256", "width", "height"]]
    as_released.to_csv(manifest, index=False)
    assert Study(tmp_path / "own").fingerprint == fingerprint
    assert making_sentences(Study(tmp_path / "own")) == []
