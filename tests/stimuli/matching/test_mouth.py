"""The opening of a mouth, on drawn faces with known edges and on photographs."""

import csv
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest
from PIL import Image

from facespace.stimuli.matching.match import Match, no_displacement
from facespace.stimuli.matching.mouth import find_opening
from facespace.stimuli.matching.mouth_view import MouthView
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame

SKINS = [(225, 185, 165), (185, 135, 105), (110, 78, 64)]
TOOTH, CAVITY, GUM = np.array([215, 203, 185]), np.array([28, 14, 14]), np.array([190, 115, 115])
BARE, LIPSTICK = (0.9, 0.7, 0.78), (0.6, 0.3, 0.36)  # the share of the skin's light that lips keep
LIGHTS = [(1, 1, 1), (1.1, 0.95, 0.7), (0.8, 0.95, 1.1), (0.6, 0.6, 0.6)]
ROWS, COLUMNS = slice(280, 440), slice(150, 362)  # around the mouth, at two pixels a unit


def opening_of(match, named_points=frame.NAMED_POINTS):
    return find_opening(MouthView.of(match, named_points))


@dataclass(frozen=True)
class Mouth:
    """A mouth to draw, in frame units. Its edges are parabolas between the corners."""

    gap: float = 9
    half_width: float = 28
    y: float = 170
    smile: float = 1  # how far the middle of the upper edge lies below the corners
    skin: tuple = SKINS[0]
    lips: tuple = BARE
    light: tuple = LIGHTS[0]
    teeth: tuple = (0, 99)  # where the upper teeth begin and end, below the lip
    lower_teeth: float = 0
    moustache: bool = False
    grey: bool = False

    def arch(self, x):
        return np.clip(1 - ((x - frame.CENTRE) / self.half_width) ** 2, 0, 1)

    def upper(self, x):
        return self.y + self.smile * self.arch(x)

    def lower(self, x):
        return self.upper(x) + self.gap * self.arch(x)

    def match(self):
        image = np.full((512, 512, 3), self.skin, np.float32)
        image[ROWS, COLUMNS] = self._drawn(*np.moveaxis(frame.centres(512)[ROWS, COLUMNS], 2, 0))
        pixels = cv2.resize(image, (320, 320), interpolation=cv2.INTER_AREA) * self.light
        pixels += np.random.default_rng(0).normal(0, 1.5, pixels.shape)
        if self.grey:
            pixels[:] = pixels.mean(axis=2, keepdims=True)
        patch = Patch(pixels.clip(0, 255).astype(np.uint8), frame.scaling(256 / 320))
        return Match(patch, np.eye(3))

    def _drawn(self, x, y):
        arch, down, up = self.arch(x), y - self.upper(x), self.lower(x) - y
        image = np.full((*x.shape, 3), self.skin, np.float32)
        if self.moustache:
            streaks = np.random.default_rng(1).uniform(0.25, 0.5, (1, x.shape[1], 1))
            is_hair = (arch > 0) & (down < -7 * arch - 2) & (down > -7 * arch - 10)
            image = np.where(is_hair[..., None], image * streaks, image)
        image[(down > -6 * np.sqrt(arch)) & (up > -9 * np.sqrt(arch)) & (arch > 0)] *= self.lips

        is_inside = (down > 0) & (up > 0)
        image[is_inside] = CAVITY
        image[is_inside & (down < self.teeth[0]) & (arch > 0.3)] = GUM
        is_upper_tooth = (down > self.teeth[0]) & (down < self.teeth[1])
        is_tooth = is_inside & (arch > 0.2) & (is_upper_tooth | (up < self.lower_teeth))
        is_between_teeth = (x - frame.CENTRE) % 6 < 1
        shading = (0.6 + 0.4 * arch) * np.where(is_between_teeth, 0.55, 1)
        image[is_tooth] = TOOTH * shading[is_tooth, None]

        to_an_edge = np.minimum(np.abs(down), np.abs(up))
        crease = np.exp(-((to_an_edge / 0.7) ** 2)) * (arch > 0) * (0.75 - 0.3 * arch)
        return cv2.GaussianBlur(image * (1 - crease[..., None]), (0, 0), 0.7)


def mouths(**choices):
    """Forty seeded random mouths. A tuple is a range, and a list holds alternatives."""
    usual = {"half_width": (24, 35), "y": (164, 176), "smile": (-2, 4)}
    choices = usual | {"skin": SKINS, "light": LIGHTS} | choices
    random = np.random.default_rng(1996)

    def one_of(choice):
        if isinstance(choice, tuple):
            return random.uniform(*choice)
        return choice[random.integers(len(choice))]

    for _ in range(40):
        yield Mouth(**{name: one_of(choice) for name, choice in choices.items()})


def assert_finds(mouth, match=None):
    lips = opening_of(match or mouth.match())
    assert lips is not None, mouth
    assert np.all(np.diff(lips.x) > 0)
    assert np.all(lips.lower >= lips.upper)
    assert np.array_equal(lips.lower[[0, -1]], lips.upper[[0, -1]])
    assert np.abs(lips.x[[0, -1]] - frame.CENTRE) == pytest.approx(mouth.half_width, abs=4)
    assert np.abs(lips.upper - mouth.upper(lips.x)).mean() < 1
    assert np.abs(lips.lower - mouth.lower(lips.x)).mean() < 1.25


def test_the_edges_around_teeth_are_found():
    for mouth in mouths(gap=(6, 15), moustache=[False, True], grey=[False, True]):
        assert_finds(mouth)


def test_a_wide_open_mouth_is_found_with_or_without_teeth():
    for mouth in mouths(gap=(14, 24), smile=(-8, -2), teeth=[(0, 0), (0, 5)], lower_teeth=[0, 3]):
        assert_finds(mouth)


def test_a_closed_mouth_has_no_opening():
    either = [False, True]
    for mouth in mouths(gap=[0], lips=[BARE, LIPSTICK], moustache=either, grey=either):
        assert opening_of(mouth.match()) is None, mouth


@pytest.mark.parametrize(
    "mouth",
    [
        Mouth(gap=13, teeth=(2.5, 99)),
        Mouth(gap=13, teeth=(0, 9), lower_teeth=3),
        Mouth(lips=LIPSTICK),
    ],
    ids=["gums", "lower teeth", "lipstick"],
)
def test_gums_and_lower_teeth_are_inside_the_opening_and_dark_lips_are_not(mouth):
    assert_finds(mouth)


@pytest.mark.parametrize("miss", [-6, 6])
def test_the_match_may_miss_the_mouth_by_the_height_of_a_lip(miss):
    shape = no_displacement() + np.float32([0, miss])
    assert_finds(Mouth(), replace(Mouth().match(), shape=shape))


def test_a_face_with_a_framing_of_its_own_is_found_by_its_named_points():
    change = frame.rotation(8, (100, 60), 0.7)
    match = replace(Mouth().match(), placement=np.linalg.inv(change))
    lips = opening_of(match, frame.apply(change, frame.NAMED_POINTS))
    x, y = frame.apply(match.placement, np.column_stack([lips.x, lips.lower])).T
    assert np.abs(y - Mouth().lower(x)).mean() < 1.25


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_has_no_opening(level):
    patch = Patch(np.full((4, 4, 3), level, np.uint8), np.eye(3))
    assert opening_of(Match(patch, np.eye(3))) is None


def placed_by_the_pupils(path, pupils):
    """A start for which nothing about the mouth is known."""
    placement = frame.similarity(frame.PUPILS, pupils)
    with Image.open(path) as image:
        return Match(Patch.cut(image, placement, frame.SIZE), placement)


def test_neutral_faces_are_closed(london):
    paths = sorted(london.glob("[!.]*.jpg"))
    opened = []
    for path in paths:
        pupils = read_template(path.with_suffix(".tem")).points[:2]
        if opening_of(placed_by_the_pupils(path, pupils)):
            opened.append(path.stem)
    assert len(paths) == 102
    assert opened == []


def test_the_gloss_of_a_lower_lip_is_no_row_of_teeth_however_the_face_is_placed(london):
    path = london / "126_03.jpg"
    match = placed_by_the_pupils(path, read_template(path.with_suffix(".tem")).points[:2])
    for error in np.random.default_rng(0).normal(0, 0.7, (30, 3, 2)):
        assert opening_of(match, frame.NAMED_POINTS + error) is None


def test_smiles_agree_with_the_lips_that_mediapipe_labelled(smiling):
    """In percent of the pupil distance. To call every mouth closed would miss the gap by 7."""
    _, *rows = csv.reader((smiling / "lips.csv").read_text().splitlines())
    gap_errors, edge_errors = [], []
    for name, *values in rows:
        points = np.array(values, float).reshape(-1, 2)
        match = placed_by_the_pupils(smiling / f"{name}.jpg", points[:2])
        points = frame.apply(np.linalg.inv(match.placement), points)
        upper, lower = points[23:32], points[:32:-1]
        lips = opening_of(match)
        gap = 0
        if lips:
            gap = np.interp(upper[4, 0], lips.x, lips.lower - lips.upper)
            for edge, labelled in ((lips.upper, upper), (lips.lower, lower)):
                edge_errors += list(np.interp(labelled[:, 0], lips.x, edge) - labelled[:, 1])
        gap_errors.append(gap - (lower[4, 1] - upper[4, 1]))
    percent = 100 / frame.PUPIL_DISTANCE
    assert np.abs(gap_errors).mean() * percent < 1.6
    assert np.abs(edge_errors).mean() * percent < 1.5
