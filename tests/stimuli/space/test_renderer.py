from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.masks import filled
from facespace.stimuli.space.opening import Mouth, parting_field
from facespace.stimuli.space.renderer import Renderer

from .test_frame import seeds, smooth_shape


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


@given(seeds, st.floats(0, 30))
def test_shapes_that_are_prepared_together_do_not_reach_each_other(seed, sd):
    """These move the frame's edges in and out, and some would fold."""
    shapes = np.array([smooth_shape(seed + step, sd) for step in range(3)])
    renderer = Renderer(ellipse(64), background=0, segmented=True)
    for shape, together in zip(shapes, renderer.warps(shapes), strict=True):
        differences = (together.source - renderer.warp(shape).source) * frame.SIZE / 64
        assert np.abs(differences).max() < 0.5  # where the skin is squeezed to a fifth
        assert np.abs(differences).mean() < 0.01
