"""Morphs of two whole heads, drawn here as a bald one and one with wide, dark hair."""

import cv2
import numpy as np
import pytest

from facespace import Face
from facespace.stimuli.operations.morph import morphed
from facespace.stimuli.space.heads import Layers

SKIN, HAIR, WALL = 180, 40, 220
EYES_ROW, MIDDLE = 122, 128
BALD_HALF_WIDTH, HAIR_HALF_WIDTH = 50, 90


def head(layers, half_width):
    colour, coverage = np.zeros((2, 256, 256), np.uint8)
    for image, hair, skin in ((colour, HAIR, SKIN), (coverage, 255, 255)):
        cv2.ellipse(image, (MIDDLE, EYES_ROW), (half_width, half_width + 20), 0, 0, 360, hair, -1)
        cv2.ellipse(image, (MIDDLE, EYES_ROW), (BALD_HALF_WIDTH, 70), 0, 0, 360, skin, -1)
    channels = [colour] * layers.colours + [coverage]
    if layers.has_background:
        channels += [np.full_like(colour, WALL)] * layers.colours
    return Face(np.zeros((128, 128, 2)), np.dstack(channels))


@pytest.fixture(params=[Layers(3, False), Layers(1, False), Layers(1, True)], ids=str)
def layers(request):
    return request.param


@pytest.fixture
def texture_at(layers):
    bald, hairy = head(layers, BALD_HALF_WIDTH), head(layers, HAIR_HALF_WIDTH)
    return lambda percent: morphed(bald, hairy, percent, percent, layers).texture


@pytest.mark.parametrize("percent", [25, 50, 75])
def test_the_hair_is_opaque_and_ends_between_the_two_outlines(layers, texture_at, percent):
    texture = texture_at(percent)
    coverage = texture[..., layers.coverage]
    assert np.count_nonzero((coverage > 40) & (coverage < 215)) < 0.03 * np.count_nonzero(coverage)
    expected = BALD_HALF_WIDTH + percent / 100 * (HAIR_HALF_WIDTH - BALD_HALF_WIDTH)
    assert coverage[EYES_ROW].sum() / 255 / 2 == pytest.approx(expected, abs=1.5)
    assert texture[EYES_ROW, MIDDLE + BALD_HALF_WIDTH + 5, 0] == pytest.approx(HAIR, abs=1)
    assert np.abs(texture[90:160, 100:156, layers.head] - SKIN).max() < 0.01


@pytest.mark.parametrize(("end", "near"), [(0, 0.1), (100, 99.9)])
def test_a_morph_has_no_jump_at_its_ends(texture_at, end, near):
    assert np.abs(texture_at(near) - texture_at(end)).mean() < 0.1
