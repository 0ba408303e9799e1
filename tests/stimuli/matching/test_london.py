"""Real photographs, judged against the templates that the London set's authors placed."""

import csv
import shutil

import cv2
import numpy as np
import pytest
from accuracy import (
    EARS,
    HAIRLINE,
    INNER,
    JAW,
    carried_errors,
    copied,
    held_out_errors,
    landmark_errors,
)
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

import facespace
from facespace import FacespaceError
from facespace.stimuli.matching.separation import encode_sources
from facespace.stimuli.photos.sources import Source
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame

MAX_INNER_ERROR, MAX_ERROR_OF_A_FACE, MAX_JAW_ERROR = 1.95, 3.5, 4.3
PHOTO_PX, TEMPLATE_POINTS, CHIN_POINT = 1350, 189, 129


@pytest.fixture(scope="module")
def photos(london):
    return sorted(london.glob("[!.]*.jpg"))


def test_landmarks_lie_close_to_those_that_the_sets_authors_placed(london_study, photos, tmp_path):
    """In percent of the pupil distance. With the fields taken away, the same limits are missed."""
    error = landmark_errors(london_study, photos, tmp_path)
    assert error[:, INNER].mean() <= MAX_INNER_ERROR
    assert error[:, INNER].mean(axis=1).max() <= MAX_ERROR_OF_A_FACE
    assert error[:, JAW].mean() <= MAX_JAW_ERROR

    unmatched = tmp_path / "unmatched"
    shutil.copytree(london_study, unmatched, ignore=shutil.ignore_patterns("stimuli"))
    with np.load(unmatched / "space/faces.npz") as stored:
        arrays = dict(stored, shapes=np.zeros_like(stored["shapes"]))
    np.savez(unmatched / "space/faces.npz", **arrays)
    error = landmark_errors(unmatched, photos, tmp_path / "control")
    assert error[:, INNER].mean() > MAX_INNER_ERROR
    assert error[:, INNER].mean(axis=1).max() > MAX_ERROR_OF_A_FACE
    assert error[:, JAW].mean() > MAX_JAW_ERROR


def test_a_pair_alone_is_matched_almost_as_well_as_within_the_set(london_study, photos, tmp_path):
    alone, within = [], []
    for number in range(0, 51, 7):
        pair, study = [photos[number], photos[number + 51]], tmp_path / f"study{number}"
        facespace.build(copied(pair, tmp_path / f"pair{number}"), study, size=64)
        alone.append(carried_errors(study, pair)[:, INNER])
        within.append(carried_errors(london_study, pair)[:, INNER])
    assert np.mean(alone) < 1.15 * np.mean(within)


def test_a_pairs_outline_has_no_ears_and_no_dents(photos, tmp_path):
    """On this pair's dark skin, the ears' edge is the stronger one."""
    mask = facespace.build(copied(photos[40:42], tmp_path / "in"), tmp_path / "study").space.mask
    (outline,), _ = cv2.findContours(np.uint8(mask > 127), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    hull = cv2.convexHull(outline, returnPoints=False)
    assert cv2.convexityDefects(outline, hull)[..., 3].max() / 256 < 1.5  # pixels
    assert cv2.boundingRect(outline)[2] < 2.5 * frame.PUPIL_DISTANCE


def test_whole_heads_have_their_ears_and_hairlines_matched(london_study, photos, tmp_path):
    some = photos[:31]
    facespace.build(copied(some, tmp_path / "in"), tmp_path / "study", mask="head", size=64)
    error = landmark_errors(tmp_path / "study", some, tmp_path)
    faces_only = landmark_errors(london_study, some, tmp_path / "control")
    assert error[:, EARS].mean() < 0.9 * faces_only[:, EARS].mean()
    assert error[:, HAIRLINE].mean() < 0.9 * faces_only[:, HAIRLINE].mean()


def test_carried_templates_keep_the_seeds_curves(london_study, photos, tmp_path):
    seeds = copied([photos[0].with_suffix(".tem")], tmp_path / "seeds")
    facespace.landmarks(london_study, seeds, tmp_path / "found")
    given, found = photos[0].with_suffix(".tem"), tmp_path / "found" / f"{photos[1].stem}.tem"
    curves = slice(1 + TEMPLATE_POINTS, None)  # the lines after the count and the points
    assert found.read_text().split("\n")[curves] == given.read_text().split("\n")[curves]


def test_landmarks_never_overwrite_a_corrected_template(london_study, photos, tmp_path):
    seeds = copied([photos[0].with_suffix(".tem")], tmp_path / "seeds")
    facespace.landmarks(london_study, seeds, tmp_path / "out")
    copied([photos[1].with_suffix(".tem")], seeds)
    facespace.landmarks(london_study, seeds, tmp_path / "out")
    copied([photos[2].with_suffix(".tem")], tmp_path / "out")
    with pytest.raises(FacespaceError, match=f"{photos[2].stem}.*would be lost"):
        facespace.landmarks(london_study, seeds, tmp_path / "out")


def test_correspondence_beats_pixels_and_does_not_fold(london_study):
    with (london_study / "stimuli/cues.csv").open() as file:
        error = {(r["mode"], r["components"]): float(r["error"]) for r in csv.DictReader(file)}
    assert error["BTH", "15"] < error["PIX", "15"]
    assert error["BTH", "98"] < 0.46 * error["PIX", "98"]
    space = facespace.open_space(london_study)
    assert len(list(london_study.glob("stimuli/*/*.png"))) == 102 * (1 + 4 * 3)
    assert min(frame.areas(shape).min() for shape in space.shapes) > 0
    assert not space.record.lookalikes


def test_the_average_face_has_its_pupils_where_the_frame_wants_them(london_study, photos):
    placements = [p.placement for p in facespace.open_space(london_study).record.photographs]
    pupils = [
        frame.apply(np.linalg.inv(placement), read_template(photo.with_suffix(".tem")).points[:2])
        for placement, photo in zip(placements, photos, strict=True)
    ]
    assert np.abs(np.mean(pupils, axis=0) - frame.NAMED_POINTS[:2]).max() < 1.5


def test_new_faces_reconstruct_as_well_as_left_out_members(london_study, photos, tmp_path):
    members, new = held_out_errors(london_study, photos[:52], photos[52:], tmp_path)
    assert np.abs(new / members - 1).max() < 0.1


def test_a_lone_smile_leaves_no_trace_behind_the_other_faces_lips(smiling, photos, tmp_path):
    """Otherwise its reconstruction, from those faces, would show its own teeth."""
    folder = copied(photos[:5], tmp_path / "in")
    smile = Image.open(smiling / "009_08.jpg")
    hidden, shown = [], []
    for number, exposure in enumerate((1, 0.7)):
        ImageEnhance.Brightness(smile).enhance(exposure).save(folder / "smile.jpg")
        space = facespace.build(folder, tmp_path / str(number)).space
        middle = space.mouth.in_textures.edges[:, frame.SIZE // 2].mean(axis=0)
        column, row = np.rint(middle).astype(int)
        shown.append(space.face("smile").texture[row, column])
        hidden.append(space.face(photos[0].stem).texture[row, column])
    assert shown[1] < 0.8 * shown[0]
    assert hidden[1] == pytest.approx(hidden[0], abs=1)


def test_templates_constrain_the_match(photos, tmp_path):
    some = photos[:21]
    folder = copied([*some, *(photo.with_suffix(".tem") for photo in some)], tmp_path / "in")
    facespace.build(folder, tmp_path / "study", size=64)
    error = landmark_errors(tmp_path / "study", some, tmp_path)
    assert error[:, INNER].mean() < 1.3
    assert error[:, JAW].mean() < 2


def test_unfit_photographs_are_named_and_leave_no_trace(cli, photos, tmp_path):
    folder = copied(photos[:18], tmp_path / "in")
    facespace.build(folder, tmp_path / "clean", size=64)
    small = [Image.open(photo).reduce(3) for photo in photos[:22]]
    (folder / "=broken.jpg").write_bytes(photos[30].read_bytes()[:9000])
    shutil.copyfile(photos[0], folder / f"{photos[0].stem} copy.jpg")
    ImageOps.mirror(small[1]).save(folder / "mirrored.png")
    small[2].rotate(8).crop((50, 30, 420, 440)).save(folder / "turned.jpg", quality=60)
    Image.fromarray(np.hstack(small[18:20])).save(folder / "two.jpg")
    Image.new("RGB", (200, 200), "grey").save(folder / "<b>wall.jpg")
    ImageDraw.Draw(small[20]).rectangle((140, 170, 310, 240), "black")
    small[20].save(folder / "covered.jpg")
    chin = read_template(photos[21].with_suffix(".tem")).points[CHIN_POINT, 1]
    small[21].crop((0, 0, 450, (chin - 50) // 3)).save(folder / "cut.jpg")

    result = cli("build", folder, tmp_path / "study", "--size", 64)
    with (tmp_path / "study/stimuli/excluded.csv").open() as file:
        reasons = {row["file"]: row["reason"] for row in csv.DictReader(file)}
    expected = {
        "'=broken.jpg": "unreadable",
        f"{photos[0].stem} copy.jpg": f"duplicate of {photos[0].name}",
        "mirrored.png": f"near-duplicate of {photos[1].name}",
        "turned.jpg": f"near-duplicate of {photos[2].name}",
        "two.jpg": "several faces",
        "<b>wall.jpg": "no face",
        "covered.jpg": "no face",
        "cut.jpg": "the photograph's edge",
    }
    assert {file: why[: len(expected[file])] for file, why in reasons.items()} == expected
    assert all(reason in result.stdout for reason in reasons.values())
    assert "<b>wall" not in (tmp_path / "study/stimuli/report.html").read_text("utf-8")
    manifests = [(tmp_path / s / "stimuli/manifest.csv").read_text() for s in ("clean", "study")]
    assert manifests[0] == manifests[1]


def test_three_points_rescue_a_face_and_a_second_sitting_is_one_person(photos, tmp_path):
    folder = copied(photos[:18], tmp_path / "in")
    pair = np.hstack([np.asarray(Image.open(photo)) for photo in photos[18:20]])
    Image.fromarray(pair).save(folder / "pair.jpg")
    points = read_template(photos[19].with_suffix(".tem")).named_points() + np.array([PHOTO_PX, 0])
    np.savetxt(folder / "pair.tem", points + 6)
    rng = np.random.default_rng(0)
    size = (PHOTO_PX, PHOTO_PX)
    wobble = cv2.resize(rng.normal(0, 7, (9, 9, 2)), size) + np.indices(size).T
    again = cv2.GaussianBlur(cv2.imread(photos[4]), (0, 0), 2.5)
    again = cv2.remap(again, wobble.astype("f", order="C"), None, cv2.INTER_LINEAR)
    blotches = cv2.resize(rng.normal(1, 0.1, (150, 150)), size)[..., None]
    cv2.imwrite(folder / "again.jpg", cv2.convertScaleAbs(again * blotches))

    built = facespace.build(folder, tmp_path / "study", size=64)
    assert not built.space.record.excluded
    assert [pair[:2] for pair in built.space.record.lookalikes] == [(photos[4].stem, "again")]
    encoded, _ = encode_sources(built.space, [Source(photos[19], "alone")])
    alone = encoded[photos[19]]
    rescued = built.space.renderer.render(built.space.face("pair"))
    assert np.abs(built.space.renderer.render(alone) * 1.0 - rescued).mean() < 2

    np.savetxt(folder / "pair.tem", points * 3)
    excluded = facespace.build(folder, tmp_path / "study").space.record.excluded
    assert "2700 x 1350" in excluded["pair.tem"]
    assert excluded["pair.jpg"].startswith("several faces")
