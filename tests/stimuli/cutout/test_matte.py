"""Drawn heads, whose coverage is known, put before walls and cut out again."""

import pickle
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.stimuli.cutout import doubts
from facespace.stimuli.cutout.matte import cut_out, find_matte
from facespace.stimuli.photos.reading import Patch, read_photograph
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame, heads

SIZE = 512
EYES, CHIN = 2 * heads.PUPILS_Y, 2 * heads.PUPILS_Y + 150  # rows
EVERYWHERE = np.ones((SIZE, SIZE), bool)
PALE_SKIN, DARK_SKIN = (225, 175, 155), (105, 68, 52)
BLACK_HAIR, BLOND_HAIR, GREY_HAIR = (35, 30, 28), (190, 160, 105), (140, 140, 140)
WHITE, GREEN, BLUE, BLACK = (235, 235, 232), (40, 170, 80), (80, 120, 200), (8, 8, 8)


def shrunk(image, size=SIZE):
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)


def oval(x, below_eyes, half_width, half_height):
    """At twice SIZE. The lengths are in frame units, and x counts from the midline."""
    centre = (SIZE + 4 * x, 2 * EYES + 4 * below_eyes)
    image = np.zeros((2 * SIZE, 2 * SIZE), np.uint8)
    cv2.ellipse(image, centre, (4 * half_width, 4 * half_height), 0, 0, 360, 255, -1, cv2.LINE_AA)
    return image / np.float32(255)


@cache
def parts():
    """The coverage of skin, hair and shirt, at twice SIZE."""
    ears = np.maximum(oval(-46, 12, 7, 15), oval(46, 12, 7, 15))
    skin = np.max([oval(0, 12, 43, 63), ears, oval(0, 70, 30, 70)], axis=0)
    strands = np.zeros(skin.shape, np.uint8)
    for angle in np.linspace(0.2, np.pi - 0.2, 14):
        root = (SIZE, 2 * EYES - 80)
        tip = np.add(root, (260 * np.cos(angle), -280 * np.sin(angle))).astype(int)
        cv2.line(strands, root, tip.tolist(), 255, 2, cv2.LINE_AA)
    hair = np.maximum(oval(0, -20, 52, 56), strands / np.float32(255))
    return skin, hair, oval(0, 140, 120, 58)


FACE = shrunk(oval(0, 17, 40, 58)) > 0.5


@dataclass
class Portrait:
    view: np.ndarray
    coverage: np.ndarray
    on_black: np.ndarray

    def error(self, coverage):
        """Above the chin, as a share of the head's area."""
        return np.abs(coverage - self.coverage)[:CHIN].sum() / self.coverage[:CHIN].sum()


def portrait(wall, hair=BLACK_HAIR, skin=PALE_SKIN, shirt=(30, 50, 110), shadow=None, size=SIZE):
    """`wall` is a colour or an image, and `shadow` the blur of the head's shadow in pixels."""
    rng = np.random.default_rng(0)
    is_skin, is_hair, is_shirt = (shrunk(part, size)[..., None] for part in parts())
    streaks = cv2.resize(rng.normal(1, 0.12, (size // 8, size)), (size, size))[..., None]
    on_black = is_skin * skin + (1 - is_skin) * is_hair * streaks * hair
    coverage = is_skin + (1 - is_skin) * is_hair

    light = 1 - 0.12 * frame.elliptic_radius(frame.centres(size), (90, 100), (128, 128)) ** 2
    if shadow:
        light *= 1 - 0.4 * cv2.GaussianBlur(np.roll(coverage, (10, 28), (0, 1)), (0, 0), shadow)
    behind = is_shirt * shirt + (1 - is_shirt) * light[..., None] * wall
    view = on_black + (1 - coverage) * behind + rng.normal(0, 1.5, (size, size, 1))
    return Portrait(np.clip(view, 0, 255).round().astype(np.uint8), coverage[..., 0], on_black)


@settings(max_examples=12)
@given(
    wall=st.sampled_from([WHITE, GREEN, BLUE]),
    hair=st.sampled_from([BLACK_HAIR, BLOND_HAIR, GREY_HAIR]),
    skin=st.sampled_from([PALE_SKIN, DARK_SKIN]),
    shadow=st.sampled_from([None, 2, 15]),
    misplacement=st.integers(-8, 8),
)
def test_the_known_coverage_is_found_before_plain_walls(wall, hair, skin, shadow, misplacement):
    drawn = portrait(wall, hair, skin, shadow=shadow)
    matte = find_matte(drawn.view, EVERYWHERE, np.roll(FACE, misplacement, axis=1))
    assert drawn.error(matte.coverage) < 0.025
    assert matte.doubt is None


@pytest.mark.parametrize(
    ("wall", "hair", "background"),
    [(WHITE, BLACK_HAIR, 0), (GREEN, BLOND_HAIR, 255), (BLACK, BLOND_HAIR, 255)],
)
def test_the_wall_leaves_no_halo(wall, hair, background):
    drawn = portrait(wall, hair)
    picture, coverage = cut_out(drawn.view, find_matte(drawn.view, EVERYWHERE, FACE), background)
    expected = drawn.on_black + (1 - drawn.coverage[..., None]) * background
    soft = (drawn.coverage > 0.1) & (drawn.coverage < 0.9)
    soft[CHIN:] = False
    masked = background + drawn.coverage[..., None] * (drawn.view - float(background))
    halo_of_a_perfect_mask = np.linalg.norm((masked - expected)[soft].mean(axis=0))
    halo = np.linalg.norm((picture - expected)[soft].mean(axis=0))
    assert halo < halo_of_a_perfect_mask / 2
    assert np.all(picture[coverage == 0] == background)
    solid = cv2.erode(drawn.coverage, np.ones((9, 9))) == 1
    assert np.array_equal(picture[solid & FACE], drawn.view[solid & FACE])


def test_a_larger_view_gives_sharper_strands_than_the_enlarged_matte():
    drawn = portrait(WHITE, size=2 * SIZE)
    matte = find_matte(shrunk(drawn.view), EVERYWHERE, FACE)
    _, coverage = cut_out(drawn.view, matte, 0)
    enlarged = cv2.resize(matte.coverage, coverage.shape, interpolation=cv2.INTER_CUBIC)
    assert drawn.error(coverage / 255) < 0.7 * drawn.error(enlarged)


@pytest.mark.parametrize("size", [64, 333, 700])
def test_the_head_covers_as_much_at_any_size(size):
    drawn = portrait(BLUE)
    matte = find_matte(drawn.view, EVERYWHERE, FACE)
    picture, coverage = cut_out(shrunk(drawn.view, size), matte, 128)
    assert picture.shape == (size, size, 3)
    assert coverage.mean() / 255 == pytest.approx(matte.coverage.mean(), rel=0.01)


@pytest.mark.parametrize("shirt", [(250, 250, 250), (170, 30, 40), (30, 50, 110)])
def test_clothes_go_and_the_neck_fades(shirt):
    coverage = find_matte(portrait(WHITE, shirt=shirt).view, EVERYWHERE, FACE).coverage
    assert coverage[CHIN:, :190].max() < 0.1
    neck = coverage[CHIN:, SIZE // 2]
    assert (neck[10], neck[-1]) == (1, 0)
    assert np.diff(neck).min() > -0.05 and np.diff(neck).max() <= 0


def test_a_crop_through_the_hair_leaves_no_streaks_and_is_doubted():
    top = EYES - 125
    view = np.pad(portrait(WHITE).view[top:], [(top, 0), (0, 0), (0, 0)], mode="edge")
    seen = EVERYWHERE.copy()
    seen[:top] = False
    matte = find_matte(view, seen, FACE)
    assert not matte.coverage[:top].any()
    assert matte.coverage[top + 14, SIZE // 2] == 1
    assert matte.doubt == doubts.CROPPED


def test_clutter_is_doubted():
    patches = np.random.default_rng(1).uniform(0, 255, (20, 20, 3))
    wall = cv2.resize(patches, (SIZE, SIZE), interpolation=cv2.INTER_NEAREST)
    assert find_matte(portrait(wall).view, EVERYWHERE, FACE).doubt == doubts.CLUTTERED


def test_hair_of_the_walls_colour_is_doubted():
    drawn = portrait(wall=(37, 32, 30), hair=BLACK_HAIR)
    assert find_matte(drawn.view, EVERYWHERE, FACE).doubt == doubts.HIDDEN


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seen", [EVERYWHERE, FACE])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_photograph_keeps_its_face_and_is_doubted(level, seen):
    matte = find_matte(np.full((SIZE, SIZE, 3), level, np.uint8), seen, FACE)
    assert matte.coverage[EYES, SIZE // 2] == 1
    assert matte.doubt


def test_a_matte_is_small():
    assert len(pickle.dumps(find_matte(portrait(WHITE).view, EVERYWHERE, FACE))) < 150_000


@pytest.mark.parametrize("name", ["005_03", "042_03", "081_03", "123_03"])
def test_photographs_keep_the_ears_and_crown_and_lose_the_wall(london, name):
    points = read_template(london / f"{name}.tem").points
    placement = frame.similarity(frame.apply(heads.FROM_FACE_FRAME, frame.PUPILS), points[:2])
    patch = Patch.cut(read_photograph(london / f"{name}.jpg"), placement, SIZE)
    points = frame.apply(frame.scaling(2) @ np.linalg.inv(placement), points).astype(np.int32)
    ears, jaw_and_hairline = points[115:125], points[125:145]
    face = cv2.fillConvexPoly(np.zeros((SIZE, SIZE), np.uint8), cv2.convexHull(jaw_and_hairline), 1)
    seen = patch.reaches(placement, frame.centres(SIZE))
    matte = find_matte(patch.sample(placement, SIZE), seen, face > 0)

    coverage = matte.coverage
    for rim, root in [(ears[:5], points[109:112]), (ears[5:], points[112:115])]:
        x, y = np.rint((rim + root.mean(axis=0)) / 2).astype(int).T
        assert coverage[y, x].min() > 0.9
    hairline = jaw_and_hairline[:, 1].min()
    assert coverage[hairline - 12 : hairline, 230:282].min() == 1
    assert not coverage[:, :40].any() and not coverage[:, -40:].any()
    assert matte.doubt is None
