import json
import shutil

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.stimuli import synthetic as heads
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.review import Reviewer

PEOPLE = heads.make_heads(7, 2)


@pytest.fixture(scope="module")
def built(once):
    """Five portraits, and a photograph of two people, in which no one face is found."""

    def make(folder):
        (folder / "photos").mkdir(parents=True)
        images = [np.pad(heads.render(head), ((20, 20), (20, 20), (0, 0))) for head in PEOPLE]
        for head, image in zip(PEOPLE[:5], images, strict=False):
            Image.fromarray(image).save(folder / "photos" / f"{head.name}.png")
        Image.fromarray(np.hstack(images[5:])).save(folder / "photos/two.png")
        facespace.build(folder / "photos", folder / "study", components=[1], size=64)

    return once("corrected", make)


@pytest.fixture
def photos(built, tmp_path):
    return shutil.copytree(built / "photos", tmp_path / "photos")


@pytest.fixture
def study(built, tmp_path):
    return shutil.copytree(built / "study", tmp_path / "study")


def by_face(study):
    return {each.face: each for each in facespace.review(study).photographs}


def matched_points(space, face):
    return Reviewer(space).matched_points(space.record.photographs[space.index(face)])


def test_a_review_gives_every_photograph_weakest_first_with_its_points(built):
    left_out, *kept = facespace.review(built / "study").photographs
    assert (left_out.file, left_out.status, left_out.size) == ("two.png", "left out", (592, 296))
    assert "several faces" in left_out.verdict
    assert [each.quality for each in kept] == sorted(each.quality for each in kept)
    for head in PEOPLE[:5]:
        (face,) = (each for each in kept if each.face == head.name)
        pupils = heads.project(head, heads.POINTS["pupils"]) + 20
        assert np.abs([face.points["left_pupil"], face.points["right_pupil"]] - pupils).max() < 2
        assert abs(max(y for _, y in face.outline) - face.points["chin"][1]) < 10


def test_corrections_are_applied_by_content_and_leave_the_photographs_alone(
    photos, study, printed_by
):
    left, right = heads.project(PEOPLE[6], heads.POINTS["pupils"]) + np.array([316, 20])
    below = np.array([0, 1.09 * (right - left)[0]])  # the usual way from the pupils to the mouth
    points = {"left_pupil": left, "right_pupil": right}
    points |= {"left_mouth": left + below + (7, 0), "right_mouth": right + below - (7, 0)}
    before = {path: path.read_bytes() for path in photos.iterdir()}
    options = [f"--point={name}={x},{y}" for name, (x, y) in points.items()]
    assert "Build again" in printed_by("correct", study, photos / "two.png", *options)
    chin = np.add(by_face(study)["head001"].points["chin"], (0, 7))
    facespace.correct(study, "head001", points={"chin": chin})
    facespace.correct(study, "head002.png", leave_out=True)
    facespace.correct(study, "head003", same_as="head004")
    assert {path: path.read_bytes() for path in photos.iterdir()} == before
    assert facespace.review(study).is_pending

    (photos / "head002.png").rename(photos / "renamed.png")
    (photos / "head005.png").rename(photos / "head002.png")
    space = facespace.build(photos, study).space
    assert space.names == ["head001", "head002", "head003", "head004", "two"]
    assert space.people == ["head001", "head002", "head003", "head003", "two"]
    assert matched_points(space, "head001")["chin"] == pytest.approx(chin, abs=0.5)
    assert matched_points(space, "two")["left_pupil"] == pytest.approx(left, abs=0.5)
    assert not facespace.review(study).is_pending


def test_undoing_everything_gives_the_first_build_again(photos, study):
    facespace.correct(study, "head001", points={"chin": (148, 240)}, leave_out=True)
    facespace.correct(study, "head002", same_as="head003")
    facespace.correct(study, "head002", not_same_as="head004")
    assert by_face(study)["head004"].not_same_as == ["head002.png"]
    assert facespace.correct(study, "head001", undo="points").leave_out
    facespace.correct(study, "head001", undo="leave-out")
    facespace.correct(study, "head003", undo="same_as")
    facespace.correct(study, "head002", undo="all")
    assert json.loads((study / "corrections.json").read_text()) == {}
    assert facespace.build(photos, study).reused


@pytest.mark.parametrize(
    ("face", "points", "reason"),
    [
        ("head001", {"ear": (1, 1)}, "no 'ear'"),
        ("head001", {"chin": (148, 900)}, "296 x 296"),
        ("head001", {"chin": (np.nan, 9)}, "outside"),
        ("head001", {"chin": "low"}, "two numbers"),
        ("head001", {"chin": (148, 150)}, "above chin"),
        ("head001", {"left_pupil": (250, 118)}, "left of right_pupil"),
        ("head001", {"left_cheek": (5, 170)}, "too far"),
        ("two", {"left_pupil": (110, 118)}, "right_pupil, left_mouth and right_mouth"),
    ],
)
def test_wrong_points_are_refused_with_the_reason(study, face, points, reason):
    with pytest.raises(FacespaceError, match=reason) as error:
        facespace.correct(study, face, points=points)
    assert error.value.setting == "points"
    assert not (study / "corrections.json").exists()


def test_a_changed_file_a_contradiction_and_real_sessions_are_refused(photos, study):
    Image.new("RGB", (296, 296), "grey").save(photos / "head001.png")
    with pytest.raises(FacespaceError, match="has changed since"):
        facespace.correct(study, photos / "head001.png", leave_out=True)
    facespace.correct(study, "head001", same_as="head002")
    facespace.correct(study, "head002", same_as="head003")
    with pytest.raises(FacespaceError, match="both one person and two"):
        facespace.correct(study, "head003", not_same_as="head001")
    (study / "sessions").mkdir()
    (study / "sessions/s1_abc.csv").write_text("subject\n")
    with pytest.raises(FacespaceError, match="real sessions"):
        facespace.correct(study, "head004", leave_out=True)


def test_a_study_that_recorded_no_checksums_is_corrected_by_path(photos, study):
    record = json.loads((study / "space/space.json").read_text())
    for photograph in record["photographs"]:
        del photograph["sha256"], photograph["person"]
    (study / "space/space.json").write_text(json.dumps(record))
    with pytest.raises(FacespaceError, match="Give the path"):
        facespace.correct(study, "head001", leave_out=True)
    facespace.correct(study, photos / "head001.png", leave_out=True)
    assert by_face(study)["head001"].leave_out


def test_points_pull_a_real_face_to_where_the_sets_authors_put_it(london, tmp_path):
    some = sorted(london.glob("[!.]*.jpg"))[:8]
    for photo in some:
        shutil.copyfile(photo, tmp_path / photo.name)
    first = facespace.build(tmp_path, tmp_path / "study", components=[1], size=64).space
    face = facespace.review(tmp_path / "study").photographs[0].face
    placed = read_template(london / f"{face}.tem").points
    wanted = {"left_cheek": placed[111], "right_cheek": placed[114], "chin": placed[129]}
    facespace.correct(tmp_path / "study", face, points=wanted)
    second = facespace.build(tmp_path, tmp_path / "study").space

    def worst_miss(space):
        points = matched_points(space, face)
        return max(np.linalg.norm(points[name] - wanted[name]) for name in wanted)

    assert worst_miss(second) < 3 < worst_miss(first)
