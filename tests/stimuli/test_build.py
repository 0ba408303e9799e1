import csv
import hashlib
import shutil

import numpy as np
import pytest
from accuracy import head_errors
from PIL import Image
from skimage.metrics import structural_similarity

import facespace
from facespace import FacespaceError
from facespace.stimuli import build as building
from facespace.stimuli import synthetic as heads


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pixels(study, row):
    return np.asarray(Image.open(study / "stimuli" / row["file"]))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def study(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "étude 1")


def test_the_manifest_lists_every_stimulus_with_its_hash(small_study):
    manifest = rows(small_study / "stimuli/manifest.csv")
    assert list(manifest[0])[:5] == ["face", "mode", "components", "file", "sha256"]
    conditions = [(m, k) for m in ("TEX", "SHP", "BTH", "PIX") for k in ("5", "15", "22")]
    assert [(r["mode"], r["components"]) for r in manifest] == [("ORIG", ""), *conditions] * 24
    for row in manifest:
        content = (small_study / "stimuli" / row["file"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == row["sha256"]
    original, last = (pixels(small_study, row) for row in (manifest[0], manifest[12]))
    assert (last.shape, last.dtype) == ((128, 128), np.uint8)
    assert float(manifest[12]["mse"]) == pytest.approx(np.mean((last * 1.0 - original) ** 2), 1e-4)


def test_own_shape_and_texture_render_exactly_orig_which_keeps_the_framing(
    small_study, small_heads
):
    space = facespace.open_space(small_study)
    for row in rows(small_study / "stimuli/manifest.csv")[::13]:
        original = pixels(small_study, row)
        assert np.array_equal(space.renderer.render(space.face(row["face"])), original)
        given = Image.open(small_heads / f"{row['face']}.png").convert("L").reduce(2)
        assert np.abs(original - np.asarray(given, float)).mean() < 1.5


def test_fields_match_the_heads_true_correspondence(small_study):
    matched, unmatched = head_errors(small_study, heads.make_heads(24, 5))["inner"]
    assert matched < unmatched / 3


def test_the_same_input_gives_the_same_files(small_study, small_heads, tmp_path):
    facespace.build(small_heads, tmp_path / "again", aligned=True, size=128)
    assert snapshot(tmp_path / "again/stimuli") == snapshot(small_study / "stimuli")


def test_new_levels_keep_the_correspondence_and_the_users_edits(study, small_heads, monkeypatch):
    monkeypatch.delattr(building, "separate")
    toml = study / "study.toml"
    toml.write_text("# Our note\n" + toml.read_text().replace("fixation_s = 1.0", "fixation_s = 2"))
    built = facespace.build(small_heads, study, components=[3, 9])
    assert built.study.levels == [3, 9]
    assert len(list(study.glob("stimuli/*/*.png"))) == 24 * 9
    assert toml.read_text().startswith("# Our note")
    assert built.study.settings.experiment.fixation_s == 2
    assert built.study.settings.stimuli.components == (3, 9)


def test_an_oval_and_luminance_matching_apply_to_every_mode_alike(study, small_heads):
    facespace.build(small_heads, study, mask="oval", match_luminance=True, components=[5])
    images = np.array([pixels(study, row) for row in rows(study / "stimuli/manifest.csv")])
    window = facespace.open_space(study).renderer.window
    assert window.mean() > 50
    assert not images[:, window == 0].any()
    assert np.ptp(images[:, window > 127].mean(axis=1)) < 0.3
    assert np.ptp(images[:, window > 127].std(axis=1)) < 0.3


def test_centring_colour_and_background(tmp_path):
    (tmp_path / "in").mkdir()
    for i, head in enumerate(heads.make_heads(6, 1)):
        image = np.pad(heads.render(head), ((8 * i, 64 - 8 * i), (60 - 9 * i, 9 * i), (0, 0)))
        Image.fromarray(image).save(tmp_path / "in" / f"{head.name}.png")
    options = {"aligned": True, "centre": True, "colour": True, "background": 255, "size": 320}
    built = facespace.build(tmp_path / "in", tmp_path / "out", components=[2], **options)
    assert built.space.originals.shape == (6, 320, 320, 3)
    for image in built.space.originals:
        assert image[0, 0].tolist() == [255, 255, 255]
        assert np.abs(np.argwhere(image[..., 2] < 235).mean(axis=0) - 159.5).max() < 1


def test_an_aligned_image_with_a_shaded_wall_is_kept_whole(tmp_path):
    wall = np.linspace(150, 220, 256)[:, None].astype(np.uint8)
    images = [heads.render(head)[..., 1] for head in heads.make_heads(4, 1)]
    images = [np.where(image > 0, image, wall) for image in images]
    for i, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{i}.png")
    built = facespace.build(tmp_path, tmp_path / "study", aligned=True, components=[1])
    assert np.abs(built.space.originals - np.array(images, float)).mean() < 2


def test_head_size_is_removed_unless_it_is_kept(tmp_path):
    (tmp_path / "in").mkdir()
    for i, head in enumerate(heads.make_heads(8, 2)):
        image = Image.new("RGB", (400, 400))
        image.paste(Image.fromarray(heads.render(head, size=256 + 64 * (i >= 4))), (40, 40))
        image.save(tmp_path / "in" / f"{head.name}.png")
    ratios = []
    for keep in (False, True):
        built = facespace.build(
            tmp_path / "in", tmp_path / "s", components=[2], keep_head_size=keep
        )
        widths = np.sqrt((built.space.originals > 20).sum(axis=(1, 2)))
        ratios.append(widths[4:].mean() / widths[:4].mean())
    assert ratios == pytest.approx([1, 1.25], abs=0.07)


def test_a_study_with_real_sessions_is_never_changed(study, small_heads):
    (study / "sessions").mkdir()
    (study / "sessions/s1_abc.csv").write_text("subject\n")
    before = snapshot(study)
    with pytest.raises(FacespaceError, match="real sessions"):
        facespace.build(small_heads, study, components=[2])
    assert snapshot(study) == before


def test_a_build_that_fails_late_changes_nothing(study, small_heads, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(building, "write_report", full_disk)
    before = snapshot(study)
    with pytest.raises(OSError, match="No space"):
        facespace.build(small_heads, study, components=[2])
    assert snapshot(study) == before


def test_a_users_own_stimuli_folder_is_not_replaced(small_heads, tmp_path):
    (tmp_path / "stimuli").mkdir()
    (tmp_path / "stimuli/mine.png").touch()
    with pytest.raises(FacespaceError, match="would replace"):
        facespace.build(small_heads, tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--components 5,23", "has 24 usable photographs, and 23 components need at least 25"),
        ("--components 15,5", "distinct and increasing"),
        ("--components five", "whole numbers"),
        ("--size 2048", "size"),
        ("--mask square", "'face' or 'oval'"),
        ("--centre", "aligned"),
    ],
)
def test_bad_options_are_named_and_leave_nothing(cli, small_heads, tmp_path, options, cause):
    result = cli("build", small_heads, tmp_path / "study", *options.split())
    assert result.returncode == 1
    assert cause in result.stderr
    assert not (tmp_path / "study").exists()


def test_the_audit_measures_at_the_displayed_size(study):
    before = rows(study / "stimuli/cues.csv")
    manifest = rows(study / "stimuli/manifest.csv")
    original, ghosted = pixels(study, manifest[0]), pixels(study, manifest[10])
    full = structural_similarity(original, ghosted, full=True, use_sample_covariance=False)[1]
    inside = original > 10
    assert float(manifest[10]["ssim"]) == pytest.approx(full[inside].mean(), abs=0.02)
    picked = {(r["mode"], r["components"]): r["outline_picked"] for r in before}
    assert float(picked["PIX", "5"]) > 0.9
    assert {r["area_picked"] for r in before if r["mode"] == "TEX"} == {"0.5"}

    after = facespace.audit(study, display_px=256).conditions
    assert after[0]["sharpness"] < 0.7 * float(before[0]["sharpness"])
    assert "displayed size, 256 px" in (study / "stimuli/report.html").read_text("utf-8")
    assert rows(study / "stimuli/manifest.csv") == manifest
