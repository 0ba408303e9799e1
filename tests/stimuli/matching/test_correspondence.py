"""The match of photographs, on synthetic heads whose true correspondence is known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from facespace.stimuli import synthetic
from facespace.stimuli.matching.correspondence import correspond
from facespace.stimuli.matching.features import features, mirrored
from facespace.stimuli.matching.hairline import EARS_Y, TOP_Y, with_hairline
from facespace.stimuli.matching.match import Match, no_displacement
from facespace.stimuli.matching.outline import adult_radii, points_at
from facespace.stimuli.matching.regions import face_region
from facespace.stimuli.matching.smooth_edge import with_even_chin, with_smooth_edge
from facespace.stimuli.matching.solver import Window
from facespace.stimuli.matching.targets import Targets
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.starting_face import starting_face
from facespace.stimuli.space import frame

INNER = np.vstack([synthetic.POINTS[part] for part in ("eyes", "brows", "nose", "lips")])
CELLS = frame.centres(frame.GRID)
OUTLINE = points_at(adult_radii())
NO_MARKS = np.empty((0, 2))


@pytest.fixture(scope="module")
def heads():
    """Each head's start, and its true inner points."""
    made = synthetic.make_heads(2, 11)
    starts = [Match(Patch(synthetic.render(head), np.eye(3)), frame.shift(0, 6)) for head in made]
    return starts, [synthetic.project(head, INNER) for head in made]


def carried_error(matches, true):
    """In pixels, when the first face's points are carried to the second."""
    first, second = matches[:2]
    in_frame = frame.apply(np.linalg.inv(first.placement), true[0])
    in_reference = frame.displace(frame.inverted(first.shape), in_frame)
    found = frame.apply(second.placement, frame.displace(second.shape, in_reference))
    return np.linalg.norm(found - true[1], axis=1).mean()


def test_two_faces_alone_are_matched(heads):
    starts, true = heads
    assert carried_error(starts, true) > 2
    assert carried_error(correspond(starts, face_region(), realign=True), true) < 1


def test_second_photographs_do_not_hold_their_people_back(heads):
    starts, true = heads
    again = [replace(start, placement=start.placement @ frame.shift(1, -1)) for start in starts]
    assert carried_error(correspond(starts + again, face_region(), realign=True), true) < 1


def test_a_target_holds_nothing_of_its_own_person():
    rng = np.random.default_rng(0)
    panel = rng.normal(size=(8, 32, 32, 4)).astype(np.float32)
    panel[1] = panel[0] + 0.5 * panel[1]
    targets = np.empty_like(panel)
    Targets(panel, np.ones((8, 8), np.float32), with_mirror_images=True).of_members(out=targets)
    images = np.concatenate([panel, mirrored(panel)]).reshape(16, -1)
    weights = np.linalg.lstsq(images.T, targets.reshape(8, -1).T)[0].T
    assert np.abs(weights[np.ix_([0, 1], [0, 1, 8, 9])]).max() < 1e-4
    assert weights[2, [0, 1]].sum() > 0.02
    assert weights.sum(axis=1) == pytest.approx(1, abs=0.01)


def test_mirrored_features_are_those_of_the_mirror_image(heads):
    image = heads[0][0].view(128)
    assert np.abs(mirrored(features(image)[None])[0] - features(cv2.flip(image, 1))).max() < 0.01


def test_a_window_shows_its_part_of_the_texture(heads):
    match = replace(heads[0][0], shape=(3 * np.sin(CELLS / 30)).astype(np.float32))
    window = Window(top=17, side=32)
    difference = window.texture(match, 128).astype(int) - window.pixels_of(match.texture())
    assert np.abs(difference[6:-6, 6:-6]).max() <= 3


def bulge(x, y, width):
    """A shape that pushes the face's edge 6 units outwards, around one place on either side."""
    side = np.sign(CELLS[..., 0] - frame.CENTRE)
    distance = np.hypot(np.abs(CELLS[..., 0] - frame.CENTRE) - x, CELLS[..., 1] - y)
    height = 6 * np.exp(-((distance / width) ** 2))
    return np.dstack([side * height, np.zeros_like(height)]).astype(np.float32)


def largest_move(shape):
    return np.linalg.norm(frame.displace(shape, OUTLINE) - OUTLINE, axis=1).max()


def test_an_outline_loses_an_earring_and_keeps_a_square_jaw():
    earring = bulge(72, 150, width=8) * (CELLS[..., :1] > frame.CENTRE)
    assert largest_move(earring) > 5
    assert largest_move(with_smooth_edge(earring)) < largest_move(earring) / 2
    square_jaw = bulge(56, 192, width=26)
    assert largest_move(with_smooth_edge(square_jaw)) > 0.75 * largest_move(square_jaw)


def test_tidying_the_edge_moves_no_eye_or_mouth():
    shape = cv2.resize(np.random.default_rng(1).normal(0, 3, (9, 9, 2)), (64, 64)).astype("f")
    points = np.vstack([frame.NAMED_POINTS, frame.MOUTH_CORNERS])
    tidy = with_smooth_edge(with_even_chin(shape))
    assert np.abs(tidy - shape).max() > 2
    assert np.abs(frame.displace(tidy, points) - frame.displace(shape, points)).max() < 0.05


def test_a_chin_that_slid_with_the_neck_goes_back_under_the_mouth():
    slid = no_displacement()
    slid[..., 0] = np.interp(CELLS[..., 1], [185, 215], [0, 8])
    assert abs(frame.displace(with_even_chin(slid), OUTLINE[:1])[0, 0] - frame.CENTRE) < 3


def hairline_height(lowest_hair_y, skin, hair):
    """Where the top of the reference's hairline lands, on a face with hair down to a height."""
    rng = np.random.default_rng(2)
    face = starting_face(frame.SIZE) * np.array(skin)
    image = np.pad(face, ((64, 0), (0, 0), (0, 0)))
    x, y = np.meshgrid(np.arange(frame.SIZE), np.arange(-64, frame.SIZE))
    image[y < 60] = face[60, 128]
    across, up = (x - frame.CENTRE) / 73, (EARS_Y - y) / (EARS_Y - lowest_hair_y)
    is_hair = (np.abs(across) ** 2.6 + np.abs(up) ** 2.6 > 1) & (y < EARS_Y)
    image[is_hair] = hair * rng.uniform(0.7, 1.3, (is_hair.sum(), 1))
    match = Match(Patch(image.clip(0, 255).astype(np.uint8), np.eye(3)), frame.shift(0, 64))
    top = np.array([[frame.CENTRE, TOP_Y]])
    return frame.displace(with_hairline(match, NO_MARKS).shape, top)[0, 1]


@pytest.mark.parametrize(
    ("skin", "hair"),
    [(1, (50, 35, 25)), (1, (200, 170, 120)), ((0.4, 0.33, 0.3), (25, 22, 22))],
    ids=["dark hair", "fair hair", "dark skin"],
)
def test_a_hairline_is_followed_but_a_fringe_is_not(skin, hair):
    high, low = hairline_height(2, skin, hair), hairline_height(20, skin, hair)
    assert high < TOP_Y - 7
    assert low == pytest.approx(20, abs=3)
    assert hairline_height(50, skin, hair) < 25


def test_a_templates_hairline_stands(heads):
    angles = np.radians(np.arange(-60, 61, 20))
    marks = np.column_stack([frame.CENTRE + 78 * np.sin(angles), EARS_Y - 88 * np.cos(angles)])
    lower = marks + np.array([0, 5])
    match = Match(heads[0][0].patch, np.eye(3), marks=lower)
    assert np.abs(frame.displace(with_hairline(match, marks).shape, marks) - lower).max() < 1.5
