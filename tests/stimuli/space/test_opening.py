"""The geometry of an opening mouth, on a flat drawing whose teeth are the only white."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.opening import UPPER_SHARE, Mouth, only_parted, parting_field
from facespace.stimuli.space.renderer import Renderer

LIPS_Y, SKIN, TEETH = 172, 100, 250
LINE = np.column_stack([np.arange(256.0), np.full(256, float(LIPS_Y))])


def parting(height, half_width=30):
    x = np.linspace(-1, 1, 41)
    gaps = height * (1 - x**2)
    x = frame.CENTRE + half_width * x
    upper, lower = LIPS_Y - UPPER_SHARE * gaps, LIPS_Y + (1 - UPPER_SHARE) * gaps
    edges = np.array([np.column_stack([x, upper]), np.column_stack([x, lower])])
    return parting_field(edges, frame.PUPIL_DISTANCE, frame.GRID)


@pytest.fixture(scope="module")
def draw():
    mouth = Mouth(LINE, parting(16))
    x, y = np.moveaxis(frame.centres(512), 2, 0)
    across = mouth.in_textures.across(x, y)
    texture = np.where((across > 0.1) & (across < 0.9), TEETH, SKIN)
    renderer = Renderer(np.full((512, 512), 255, np.uint8), 0, mouth=mouth)
    return lambda shape: renderer.render(Face(shape, texture))


def height_of_teeth(image):
    """In units of the frame, at the middle of the mouth."""
    return (image[:, 250:262] - float(SKIN)).mean(axis=1).sum() / (TEETH - SKIN) / 2


@pytest.mark.parametrize("share", [0.25, 0.5, 1, 2])
def test_the_lips_part_in_proportion_along_a_morph(draw, share):
    image = draw(only_parted(parting(14)) * share)
    assert height_of_teeth(image) == pytest.approx(0.8 * 14 * share, abs=0.7)
    is_white = image[:, 256] > (SKIN + TEETH) / 2
    assert np.count_nonzero(np.diff(is_white)) == 2  # one row of teeth
    assert image[:, 256].max() >= TEETH  # at full strength, as no ghost would be


@pytest.mark.parametrize("share", [0, -1])
def test_closed_lips_show_no_teeth_and_do_not_pass_through_each_other(draw, share):
    image = draw(only_parted(parting(14)) * share)
    assert image[:, 216:296].max() <= SKIN + 2


@settings(max_examples=15)
@given(st.floats(0, 40), st.floats(18, 38), st.integers(0, 1000))
def test_a_point_comes_back_from_the_closed_reference(height, half_width, seed):
    random = np.random.default_rng(seed)
    shape = only_parted(parting(height, half_width))
    shape[..., :2] = frame.dense(random.normal(0, 2, (6, 6, 2)).astype(np.float32), frame.GRID)
    sides = Mouth(LINE, parting(16)).sides(shape)
    points = random.uniform([85, 140], [170, 215], (200, 2))
    misses = np.linalg.norm(sides.opened(*sides.closed(points)) - points, axis=1)
    assert misses.mean() < 0.1
    assert misses.max() < 1.5  # at the corner of a narrow, high opening
    assert np.diff(sides.edges[..., 1], axis=0).max() == pytest.approx(height, rel=0.06, abs=0.1)
