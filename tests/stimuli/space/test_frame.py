import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.space import frame

seeds = st.integers(0, 9999)


def smooth_shape(seed, sd):
    coarse = np.random.default_rng(seed).normal(0, sd, (5, 5, 2)).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(coarse, (64, 64), interpolation=cv2.INTER_CUBIC), (0, 0), 2)


@given(seeds, st.sampled_from([64, 90, 256, 300]))
def test_the_spline_follows_a_parabola_at_pixels_and_at_points(seed, size):
    a, b, c = np.random.default_rng(seed).normal(0, 1, (3, 2))

    def parabola(points):
        x, y = np.moveaxis(points[..., None] / 100, -2, 0)
        return (a * x * x + b * x * y + c * y).astype(np.float32)

    shape, inner = parabola(frame.centres(64)), np.s_[size // 8 : -size // 8, size // 4 : -9]
    pixels = frame.centres(size)[inner]
    assert np.abs(frame.dense(shape, size, inner) - parabola(pixels)).max() < 1e-4
    points = pixels[::7, ::5].reshape(-1, 2)
    assert np.abs(frame.values_at(shape, points) - parabola(points)).max() < 1e-4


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
