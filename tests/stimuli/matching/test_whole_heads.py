"""`--mask head` and `--mask none`, on synthetic heads in front of a striped wall."""

import cv2
import numpy as np
import pytest
from PIL import Image

import facespace
from facespace.stimuli import synthetic
from facespace.stimuli.matching.landmarks import to_photograph
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame

COUNT, SIZE, BACKGROUND = 8, 256, 90
WALL = np.array([150, 190, 215])


def photograph(head, number):
    """A head that is turned, shifted and scaled, on a blue wall with faint stripes."""
    pixels = synthetic.render(head)
    covered = cv2.erode((pixels.max(axis=2) > 0).astype(np.uint8), np.ones((3, 3)))
    turn = frame.shift(130 + 3 * number, 125) @ frame.rotation(
        2 * number - 7, (128, 128), 0.95 + number / 50
    )
    pixels, covered = (
        cv2.warpAffine(layer.astype(np.float32), turn[:2], (520, 520))
        for layer in (pixels, covered)
    )
    wall = WALL + 5 * np.sin(np.arange(520) / 4)[None, :, None]
    return np.rint(wall + covered[..., None] * (pixels - wall)).astype(np.uint8)


@pytest.fixture(scope="module")
def photos(once):
    def make(folder):
        folder.mkdir()
        for number, head in enumerate(synthetic.make_heads(COUNT + 1, 3)):
            name = f"face{number}.png" if number < COUNT else ".new.png"
            Image.fromarray(photograph(head, number)).save(folder / name)
        rows = [f"face{number},{'ab'[number % 2]}" for number in range(COUNT)]
        (folder / "labels.csv").write_text("\n".join(["face,group", *rows]))

    return once("walled_photos", make)


@pytest.fixture(scope="module")
def built(once, photos):
    def study(mask):
        options = {"mask": mask, "colour": mask == "head", "background": BACKGROUND}
        return once(
            f"whole_{mask}", lambda out: facespace.build(photos, out, components=[2], **options)
        )

    return study


def framed(photos, photograph):
    image = np.asarray(Image.open(photos / photograph.file))
    return Patch(image, np.eye(3)).sample(np.array(photograph.placement), SIZE)


def test_a_head_is_its_photograph_on_a_plain_background(built, photos, pixels):
    space = facespace.open_space(built("head"))
    for photograph, alpha in zip(space.record.photographs, space.alphas, strict=True):
        original = pixels(built("head") / f"stimuli/ORIG/{photograph.face}_ORIG.png")
        view = framed(photos, photograph).astype(int)
        is_wall = np.abs(view - WALL).max(axis=2) < 8
        far_from_the_head = cv2.erode(is_wall.astype(np.uint8), np.ones((7, 7))) > 0
        assert np.abs(original[far_from_the_head] - BACKGROUND).mean() < 0.05
        assert np.abs(original - view)[alpha == 255].mean() < 2
        assert (alpha > 127).sum() > 0.85 * (~is_wall).sum()
        assert (original[..., 2] - original[..., 0]).max() < 40  # no rim of the blue wall


def test_with_no_mask_the_original_is_the_whole_photograph(built, photos):
    space = facespace.open_space(built("none"))
    for photograph, original in zip(space.record.photographs, space.originals, strict=True):
        view = cv2.cvtColor(framed(photos, photograph), cv2.COLOR_RGB2GRAY)
        assert np.abs(original.astype(int) - view).mean() < 1


@pytest.mark.parametrize("mask", ["head", "none"])
def test_a_transform_changes_the_face_and_not_what_is_behind_it(
    built, photos, pixels, tmp_path, mask
):
    labels = photos / "labels.csv"
    made = facespace.transform(
        built(mask), "face1", labels=labels, column="group", towards="a", out=tmp_path
    )
    less, more = (pixels(file) for file in made.files)
    space = facespace.open_space(built("head"))
    is_near = cv2.dilate(space.alphas[1], np.ones((15, 15))) > 0
    assert np.abs(less - more)[~is_near].max() <= 1
    assert np.abs(less - more)[space.alphas[1] == 255].mean() > 2


def test_every_face_has_its_eyes_in_one_place(built):
    space = facespace.open_space(built("head"))
    pupils = np.array(space.record.named_points[:2])
    for shape in space.shapes:
        assert np.abs(frame.displace(shape, pupils) - pupils).max() < 0.2


def test_the_wide_frame_keeps_the_correspondence_of_the_face(built, photos, tmp_path):
    whole = facespace.open_space(built("head"))
    face = facespace.build(photos, tmp_path / "face", components=[2]).space
    for index in range(COUNT):
        wide, close = (
            to_photograph(space, index, np.array(space.record.named_points))
            for space in (whole, face)
        )
        assert np.abs(wide - close).max() < 1.5


@pytest.mark.parametrize("mask", ["head", "none"])
def test_the_other_tools_follow(built, photos, pixels, tmp_path, mask):
    study = built(mask)
    original = pixels(study / "stimuli/ORIG/face0_ORIG.png")
    morph = facespace.morph(study, "face0", "face1", steps=3, out=tmp_path / "morph")
    assert np.abs(pixels(min(morph.folder.glob("*.png"))) - original).max() <= 1

    (file,) = facespace.symmetrise(study, faces=["face0"], out=tmp_path / "mirror").files
    symmetric = pixels(file)
    lopsided = np.abs(original - np.fliplr(original)).mean()
    assert np.abs(symmetric - np.fliplr(symmetric)).mean() < 0.5 * lopsided

    encoded = facespace.encode(study, photos / ".new.png", components=[2], out=tmp_path / "new")
    (face,) = encoded.faces.values()
    assert facespace.open_space(study).renderer.render(face).shape == original.shape
