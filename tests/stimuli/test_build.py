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


def image_of(study, row):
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
    first_row, last_row = manifest[0], manifest[len(conditions)]  # of the first face
    original, last = (image_of(small_study, row) for row in (first_row, last_row))
    assert (last.shape, last.dtype) == ((128, 128), np.uint8)
    assert float(last_row["mse"]) == pytest.approx(np.mean((last * 1.0 - original) ** 2), 1e-4)


def test_own_shape_and_texture_render_exactly_orig_which_keeps_the_framing(
    small_study, small_heads
):
    space = facespace.open_space(small_study)
    manifest = rows(small_study / "stimuli/manifest.csv")
    for row in [row for row in manifest if row["mode"] == "ORIG"]:
        original = image_of(small_study, row)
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
    images = np.array([image_of(study, row) for row in rows(study / "stimuli/manifest.csv")])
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


def when_rendering(action):
    """A progress callback that acts once, in the middle of a build."""

    def callback(progress):
        if progress.step == "Rendering stimuli" and progress.done == 1:
            action()

    return callback


def test_a_cancelled_build_changes_nothing(study, small_heads):
    def cancel():
        raise facespace.Cancelled

    before = snapshot(study)
    with pytest.raises(facespace.Cancelled):
        facespace.build(small_heads, study, components=[2], progress=when_rendering(cancel))
    assert snapshot(study) == before


def test_a_session_that_begins_during_a_build_keeps_its_stimuli(study, small_heads):
    def begin_session():
        (study / "sessions").mkdir()
        (study / "sessions/s1_abc.json").write_text("{}")

    before = snapshot(study)
    with pytest.raises(FacespaceError, match="real sessions"):
        facespace.build(small_heads, study, components=[2], progress=when_rendering(begin_session))
    shutil.rmtree(study / "sessions")
    assert snapshot(study) == before


def test_settings_that_are_edited_during_a_build_are_kept(study, small_heads):
    def edit():
        text = (study / "study.toml").read_text().replace("fixation_s = 1.0", "fixation_s = 2")
        (study / "study.toml").write_text(text.replace("size = 128", "size = 64"))

    built = facespace.build(small_heads, study, components=[2], progress=when_rendering(edit))
    settings = built.study.settings
    assert (settings.experiment.fixation_s, settings.stimuli.size) == (2, 64)
    assert settings.stimuli.components == (2,)
    assert "Build again" in str(built)


def test_a_users_own_files_outlast_a_rebuild(study, small_heads):
    files = ["stimuli/notes.txt", "stimuli/TEX/mine.png", "space/views/0003 marked.jpg"]
    for file in files:
        (study / file).write_text("mine")
    assert facespace.build(small_heads, study, components=[2]).reused
    assert [(study / file).read_text() for file in files] == ["mine"] * 3
    assert not (study / "stimuli/TEX/head001_TEX5.png").exists()


def test_a_retouched_stimulus_stops_a_rebuild(study, small_heads):
    (study / "stimuli/ORIG/head002_ORIG.png").write_text("retouched")
    before = snapshot(study)
    with pytest.raises(FacespaceError, match=r"head002_ORIG\.png"):
        facespace.build(small_heads, study, components=[2])
    assert snapshot(study) == before


def test_photographs_are_not_taken_from_where_a_build_writes(small_heads, tmp_path):
    shutil.copytree(small_heads, tmp_path / "stimuli")
    with pytest.raises(FacespaceError, match="cannot be in there"):
        facespace.build(tmp_path / "stimuli", tmp_path)


def test_a_study_with_its_own_design_is_not_built_into(small_heads, tmp_path):
    (tmp_path / "study.toml").write_text('[design]\ntask = "rate"\n')
    with pytest.raises(FacespaceError, match="its own design"):
        facespace.build(small_heads, tmp_path)


def test_a_study_from_before_the_ledger_is_rebuilt_with_no_stale_stimulus(study, small_heads):
    (study / ".written.json").unlink()
    (study / "stimuli/cues.csv").write_text("annotated")
    built = facespace.build(small_heads, study, components=[2])
    assert len(list(study.glob("stimuli/*/*.png"))) == 24 * 5
    assert (study / "earlier/stimuli/cues.csv").read_text() == "annotated"
    assert str(study / "earlier") in str(built)


def test_a_rebuild_names_older_outputs_that_show_a_removed_person(study, small_heads, tmp_path):
    facespace.morph(study, "head001", "head002", steps=3)
    photos = tmp_path / "photos"
    shutil.copytree(small_heads, photos, ignore=shutil.ignore_patterns("head002*", "head01*"))
    built = facespace.build(photos, study, components=[2], size=64)
    assert "head002 is no longer in the study" in str(built)
    assert not list(study.glob("stimuli/*/head002*"))
    assert len(list(study.glob("space/views/*"))) == 13


def test_bad_files_are_named_and_change_no_stimulus(tmp_path):
    people = heads.make_heads(8, 2)
    for head in people:
        image = Image.new("RGB", (520, 300))
        image.paste(Image.fromarray(heads.render(head)), (0, 20))
        (tmp_path / "in" / head.name).mkdir(parents=True)
        image.save(tmp_path / "in" / head.name / "1.png")
    options = {"components": [2], "size": 64}
    clean = facespace.build(tmp_path / "in", tmp_path / "clean", **options)
    assert clean.space.names == [f"{head.name}_1" for head in people]

    bad = {
        "head001/1.pts": np.linspace(100, 400, 172, dtype="<f4").tobytes(),
        "head002/1.tem": b"900 900\n1100 900\n1000 1150\n",  # beyond the photograph
        "head003/1.tem": b"380 100\n440 100\n410 170\n",  # on the wall
        "head004/1 (1).tem": b"93 124\n161 124\n127 198\n",
        "head005/1.tem": b"1 2\n3 4\n5 6\n7 1e99\n",
        "head006/1.jpg": b"",
        "empty.avif": b"",
        "IMG_1.CR2": b"raw",
    }
    for name, content in bad.items():
        (tmp_path / "in" / name).write_bytes(content)
    Image.new("RGB", (1, 900), "red").save(tmp_path / "in/strip.gif")
    built = facespace.build(tmp_path / "in", tmp_path / "study", **options)
    reasons = {row["file"]: row["reason"] for row in rows(tmp_path / "study/stimuli/excluded.csv")}
    assert set(reasons) == {*bad, "strip.gif"}
    assert all(f"{file}: {reason}" in str(built) for file, reason in reasons.items())
    assert tmp_path.name not in (tmp_path / "study/space/space.json").read_text()
    assert built.study.stimulus_set.checksums == clean.study.stimulus_set.checksums

    (tmp_path / "seeds/head004").mkdir(parents=True)
    (tmp_path / "seeds/head004/1.tem").write_bytes(bad["head004/1 (1).tem"])
    facespace.landmarks(tmp_path / "study", tmp_path / "seeds", tmp_path / "out")
    carried = np.loadtxt(tmp_path / "out/head007/1.tem", skiprows=1, max_rows=2)
    assert np.abs(carried - heads.project(people[6], heads.POINTS["pupils"]) - (0, 20)).max() < 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--components 5,23", "has 24 usable photographs, and 23 components need at least 25"),
        ("--components 15,5", "distinct and increasing"),
        ("--components five", "whole numbers"),
        ("--size 4096", "size"),
        ("--mask square", "'face', 'oval'"),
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
    pix = next(row for row in manifest if row["mode"] == "PIX")
    original, ghosted = image_of(study, manifest[0]), image_of(study, pix)
    full = structural_similarity(original, ghosted, full=True, use_sample_covariance=False)[1]
    inside = original > 10
    assert float(pix["ssim"]) == pytest.approx(full[inside].mean(), abs=0.02)
    picked = {(r["mode"], r["components"]): r["outline_picked"] for r in before}
    assert float(picked["PIX", "5"]) > 0.9
    assert {r["area_picked"] for r in before if r["mode"] == "TEX"} == {"0.5"}

    after = facespace.audit(study, display_px=256).conditions
    assert after[0]["sharpness"] < 0.7 * float(before[0]["sharpness"])
    assert "displayed size, 256 px" in (study / "stimuli/report.html").read_text("utf-8")
    assert rows(study / "stimuli/manifest.csv") == manifest
