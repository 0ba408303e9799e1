from dataclasses import replace

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.masks import filled
from facespace.stimuli.space.opening import Mouth, parting_field
from facespace.stimuli.space.renderer import Renderer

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


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_a_constant_shape_shifts_the_texture_and_its_mask(dx, dy):
    texture = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    mask = np.pad(np.full((80, 80), 255, np.uint8), 24)
    image = Renderer(mask, 77).render(Face(np.full((64, 64, 2), (2 * dx, 2 * dy)), texture))
    assert np.array_equal(image, np.roll(np.where(mask, texture, 77), (dy, dx), (0, 1)))


def ellipse(size):
    angles = np.linspace(0, 2 * np.pi, 90)
    return filled(np.column_stack([128 + 70 * np.cos(angles), 128 + 95 * np.sin(angles)]), size)


def open_mouth(height):
    x = np.linspace(100, 156, 21)
    gaps = height * np.sqrt(1 - np.linspace(-1, 1, 21) ** 2)
    edges = np.array([np.column_stack([x, 172 + share * gaps]) for share in (-0.35, 0.65)])
    return parting_field(edges, frame.PUPIL_DISTANCE, 64)


@given(seeds, st.floats(0, 40), st.sampled_from([64, 150, 256, 512]), st.booleans())
def test_the_box_that_is_drawn_holds_the_whole_face(seed, sd, size, has_a_mouth):
    renderer, shape = Renderer(ellipse(size), background=0), smooth_shape(seed, sd)
    if has_a_mouth:
        mouth = Mouth(np.column_stack([np.arange(256), np.full(256, 172)]), open_mouth(12))
        renderer, shape = replace(renderer, mouth=mouth), np.dstack([shape, open_mouth(seed % 25)])
    boxed, whole = renderer.warp(shape), replace(renderer, segmented=True).warp(shape)
    assert whole.source.shape == (size, size, 2)
    assert whole.alpha[boxed.box].sum() == whole.alpha.sum()
    on_the_face = whole.alpha[boxed.box] > 0
    differences = (boxed.source - whole.source[boxed.box])[on_the_face] * 256 / size
    assert np.abs(differences).max(initial=0) < 0.5  # where the skin is squeezed to a fifth
    assert np.abs(differences).sum() <= 0.01 * differences.size


def test_a_face_that_is_moved_out_of_the_image_leaves_the_background():
    for shift in (-400, 400):
        face = Face(np.full((64, 64, 2), shift), np.zeros((64, 64)))
        assert (Renderer(ellipse(64), background=77).render(face) == 77).all()
