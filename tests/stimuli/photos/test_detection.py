import cv2
import numpy as np
import pytest
from PIL import Image

from facespace.stimuli import synthetic as heads
from facespace.stimuli.photos.detection import find_face
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.photos.unusable import Unusable
from facespace.stimuli.space import frame


@pytest.mark.parametrize(("size", "roll", "wall"), [(160, 0, 700), (256, 20, 400), (900, -20, 999)])
def test_a_face_is_found_at_any_size_and_roll(size, roll, wall):
    head, corner = heads.make_heads(2, 3)[1], (150, 60)
    image = Image.new("RGB", (wall + 200, wall))
    image.paste(Image.fromarray(heads.render(head, size=size)).rotate(roll), corner)
    turn = cv2.getRotationMatrix2D((size / 2, size / 2), roll, scale=1)
    upright_pupils = heads.project(head, heads.POINTS["pupils"], size=size)
    pupils = cv2.transform(upright_pupils[None], turn)[0] + corner

    placement = find_face(image)[0]
    misses = np.linalg.norm(frame.apply(placement, frame.NAMED_POINTS[:2]) - pupils, axis=1)
    assert misses.max() < 0.12 * np.linalg.norm(pupils[1] - pupils[0])


def test_a_small_second_face_is_ignored_but_an_equal_one_is_not(clean):
    image = Image.new("RGB", (2 * clean.width, clean.height))
    image.paste(clean)
    image.paste(clean.reduce(2), (clean.width, 0))
    placement = find_face(image)[0]
    frames_left_edge = placement[0, 2]
    assert frames_left_edge < 0  # so it is the large face, which the frame overhangs
    image.paste(clean, (clean.width, 0))
    with pytest.raises(Unusable, match="several faces"):
        find_face(image)


def test_the_starting_face_has_its_pupils_where_the_frame_wants_them():
    lightness = cv2.GaussianBlur(starting_face(frame.SIZE).mean(axis=2), (0, 0), 2)
    for pupil in frame.PUPILS:
        left, top = pupil.astype(int) - 8
        row, column = np.unravel_index(lightness[top:, left:][:17, :17].argmin(), (17, 17))
        assert np.abs((left + column, top + row) - pupil).max() <= 2
