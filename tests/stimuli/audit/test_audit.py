import json
import shutil
from dataclasses import asdict

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.stimuli.audit import findings
from facespace.stimuli.audit.verdicts import CURES
from facespace.stimuli.audit.visibility import MEASURES
from facespace.study.cues import read_verdicts
from facespace.study.folder import Study

FACES = 12


def blob(face, *, brighter=0, contrast=1, blur=0, radius=30, right=0, red=0, ground=0):
    """A textured disc. Faces differ far more in luminance than any cue that a test adds."""
    random = np.random.default_rng(face)
    grain = random.normal(0, 4, (96, 96))
    grain = cv2.GaussianBlur(grain, (0, 0), blur) if blur else grain
    y, x = np.mgrid[:96, :96]
    level = random.uniform(90, 150) + brighter + contrast * 25 * np.sin(y / 4) + grain
    image = level[..., None] + [red, -red / 2, 0]
    image[np.hypot(x - 48 - right, y - 48) > radius] = ground
    return Image.fromarray(image.round().astype(np.uint8))


def folders(root, **looks_of):
    for name, looks in looks_of.items():
        (root / name).mkdir(parents=True)
        for face in range(FACES):
            blob(face, **looks).save(root / name / f"{face}.png")
    return root


def found(source):
    return {verdict.condition: verdict.cues for verdict in facespace.audit(source).verdicts}


def study_of(root, task, rows, **options):
    pd.DataFrame(rows).to_csv(root / "conditions.csv", index=False)
    facespace.new(root / "study", task=task, conditions=root / "conditions.csv", **options)
    return root / "study"


@pytest.mark.parametrize(
    ("looks", "cue", "words"),
    [
        ({"brighter": 6}, "luminance", "6 grey levels darker"),
        ({"contrast": 1.3}, "contrast", "lower in contrast"),
        ({"blur": 0.5}, "sharpness", "sharper"),
        ({"radius": 33}, "size", "17% smaller"),
        ({"right": 3}, "position", "3% of the width further left"),
        ({"red": 10}, "colour", "greener"),
        ({"ground": 5}, "background", "5 grey levels darker"),
    ],
)
def test_each_cue_is_named_alone_and_with_its_size(tmp_path, looks, cue, words):
    (verdict,) = facespace.audit(folders(tmp_path, a={}, b=looks)).verdicts
    assert verdict.cues == [cue]
    assert words in verdict.findings[0].evidence
    assert verdict.remedy.endswith(f"by a build with {CURES[cue]}.")


def test_tiny_but_steady_differences_are_cleared(tmp_path):
    tiny = {"brighter": 1, "contrast": 1.02, "radius": 30.2, "red": 1}
    result = facespace.audit(folders(tmp_path, a={}, b=tiny))
    assert "a against b: No cue large enough to see" in str(result)
    assert json.loads(json.dumps(asdict(result)))["verdicts"][0]["remedy"] == ""


@given(st.integers(0, 1000), st.integers(12, 200))
def test_a_large_difference_that_is_balanced_is_no_cue(seed, pairs):
    one, other = np.random.default_rng(seed).normal(0, 20, (2, pairs, len(MEASURES)))
    firsts, seconds = np.vstack([one, other]), np.vstack([other, one])
    assert findings.in_pairs(firsts, seconds, "A") == []
    assert findings.between_groups(firsts, seconds, "A") == []


def test_luck_seldom_raises_an_alarm():
    draws = np.random.default_rng(0).normal(0, 20, (200, 2, 30, len(MEASURES)))
    for compare in (findings.in_pairs, findings.between_groups):
        assert np.mean([bool(compare(*draw, "A")) for draw in draws]) < 0.08


@pytest.mark.parametrize("task", ["match", "choice", "same-different"])
def test_only_the_condition_with_the_cue_is_flagged(tmp_path, task):
    folders(tmp_path, plain={}, fair={"brighter": 1}, blurred={"blur": 0.6})
    rows = []
    for face in range(FACES):
        for kind in ("fair", "blurred"):
            plain, other = f"plain/{face}.png", f"{kind}/{face}.png"
            if task == "match":
                rows.append({"target": plain, "foil": other, "look": kind})
            elif task == "same-different":
                rows += [{"a": plain, "b": b, "look": kind} for b in (plain, other)]
            elif face % 2:
                rows.append({"a": plain, "b": other, "answer": "a", "look": kind})
            else:
                rows.append({"a": other, "b": plain, "answer": "b", "look": kind})
    study = study_of(tmp_path, task, rows)
    assert found(study) == {"look fair": [], "look blurred": ["sharpness"]}


def test_single_images_are_compared_by_their_answer_or_level(tmp_path):
    folders(tmp_path, low={}, middle={"blur": 0.6}, high={})
    rows = [
        {"image": f"{name}/{face}.png", "face": f"f{face}", "percent": percent}
        for name, percent in (("low", 0), ("middle", 50), ("high", 100))
        for face in range(FACES)
    ]
    (verdict,) = facespace.audit(study_of(tmp_path, "rate", rows)).verdicts
    assert verdict.cues == ["sharpness"] and "At 50" in str(verdict)

    for row in rows:
        row["answer"] = "blend" if row.pop("percent") == 50 else "real"
    shutil.rmtree(tmp_path / "study")
    study = study_of(tmp_path, "identify", rows, responses=["real", "blend"])
    assert found(study) == {"All trials, real against blend": ["sharpness"]}


def test_a_pile_names_its_odd_image_in_any_format(tmp_path):
    blob(0).save(tmp_path / "a.png")
    blob(0).convert("RGBA").save(tmp_path / "b.tiff")
    blob(0, brighter=20).save(tmp_path / "odd.bmp")
    (tmp_path / "._a.png").write_bytes(b"left by macOS")
    (verdict,) = facespace.audit(tmp_path).verdicts
    assert verdict.cues == ["luminance"] and "odd.bmp is 20 grey levels brighter" in str(verdict)


def test_one_scene_makes_all_images_be_measured_whole(tmp_path):
    blob(0).save(tmp_path / "face.png")
    blob(0, radius=200).save(tmp_path / "scene.png")
    result = facespace.audit(tmp_path)
    assert "scene.png has no plain background" in result.notes[0]
    assert "size" not in result.verdicts[0].cues


def test_bad_input_is_named(tmp_path):
    with pytest.raises(FacespaceError, match="is not a folder"):
        facespace.audit(tmp_path / "nowhere")
    with pytest.raises(FacespaceError, match="holds 0 images"):
        facespace.audit(tmp_path)
    blob(0).save(tmp_path / "a.png")
    (tmp_path / "b.png").write_text("no picture")
    with pytest.raises(FacespaceError, match=r"b\.png: unreadable"):
        facespace.audit(tmp_path)


def test_the_tools_folders_are_read_by_their_manifests(small_study, tmp_path):
    facespace.morph(small_study, "head001", "head004", steps=5, out=tmp_path)
    facespace.components(small_study, "head001", shape=1, sd=[0.01, -3, 3], out=tmp_path)
    cues = found(tmp_path)
    assert cues["Morph head001_to_head004"]
    assert cues["components, shape 1, +0.01 SD against unchanged"] == []
    assert cues["components, shape 1, +3 SD against -3 SD"]


def test_a_builds_audit_measures_the_files_as_they_are(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    before = found(study)
    assert "sharpness" in before["TEX 5"] and "luminance" not in before["SHP 5"]
    for path in study.glob("stimuli/SHP/*_SHP5.png"):
        Image.open(path).point(lambda level: level * 0.8).save(path)
    assert "luminance" in found(study / "stimuli")["SHP 5"]
    stored = {verdict.condition: verdict for verdict in read_verdicts(Study(study))}
    assert "luminance" in stored["SHP 5"].sentence.lower()
    assert "`match_luminance=True`" in stored["SHP 5"].remedy

    path.unlink()
    with pytest.raises(FacespaceError, match=f"{path.name} is missing"):
        facespace.audit(study)


def test_a_study_with_no_reconstructions_has_a_report_and_a_verdict(small_heads, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("head001.png", "head004.png"):
        shutil.copy(small_heads / name, tmp_path / "photos")
    facespace.build(tmp_path / "photos", tmp_path / "study", aligned=True, size=64)
    result = facespace.audit(tmp_path / "study")
    assert [verdict.condition for verdict in result.verdicts] == ["All 2 originals"]
    page = result.report.read_text("utf-8")
    assert "There are no reconstructions" in page and "2 faces are 2 people" in page
    assert "<script" not in page


def test_a_set_of_mix_is_audited_along_the_amount_that_varies(small_study, space, tmp_path):
    first, second = space.names[:2]
    facespace.mix(small_study, caricature=[-50, 50], out=tmp_path / "pairs")
    facespace.mix(
        small_study, first, second=second, morph=[0, 50, 100], caricature=20, out=tmp_path / "morph"
    )
    (pairs,) = facespace.audit(tmp_path / "pairs").verdicts
    (morph,) = facespace.audit(tmp_path / "morph").verdicts
    assert pairs.condition == "caricature, +50% against -50%"
    assert morph.condition == f"Morph {first} to {second}"
