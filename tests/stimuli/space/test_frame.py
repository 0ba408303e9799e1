import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.renderer import Renderer

seeds = st.integers(0, 9999)


def smooth_shape(seed, sd):
    coarse = np.random.default_rng(seed).normal(0, sd, (5, 5, 2)).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(coarse, (64, 64), interpolation=cv2.INTER_CUBIC), (0, 0), 2)


@given(seeds)
def test_the_inverse_of_a_shape_leads_back(seed):
    shape, points = smooth_shape(seed, 5), np.random.default_rng(seed).uniform(40, 216, (30, 2))
    back = frame.displace(frame.inverted(shape), frame.displace(shape, points))
    assert np.abs(back - points).max() < 0.1


@given(seeds, st.floats(0, 80))
def test_unfolding_leaves_no_fold_between_the_pixels(seed, sd):
    moved = frame.pixel_map(frame.unfolded(smooth_shape(seed, sd)), 256)
    across, down = np.gradient(moved, axis=1), np.gradient(moved, axis=0)
    assert (across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]).min() > 0


def test_a_shape_that_does_not_fold_is_left_alone():
    shape = smooth_shape(0, 3)
    assert np.array_equal(frame.unfolded(shape), shape)


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_a_constant_shape_shifts_the_texture_and_its_mask(dx, dy):
    texture = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    mask = np.pad(np.full((80, 80), 255, np.uint8), 24)
    image = Renderer(mask, 77).render(Face(np.full((64, 64, 2), (2 * dx, 2 * dy)), texture))
    assert np.array_equal(image, np.roll(np.where(mask, texture, 77), (dy, dx), (0, 1)))
