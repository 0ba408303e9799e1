import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.operations.average import average_of, member
from facespace.stimuli.operations.components import component_direction
from facespace.stimuli.operations.morph import morphed
from facespace.stimuli.operations.symmetry import Mirror
from facespace.stimuli.operations.transform import moved
from facespace.stimuli.space import frame

PERCENTS = st.floats(-500, 500)


def test_a_morph_is_a_move_along_the_difference_and_its_middle_is_the_average(space):
    first, second = member(space, 0), member(space, 3)

    @given(PERCENTS, PERCENTS)
    def check(shape_percent, texture_percent):
        face = morphed(first, second, shape_percent, texture_percent)
        expected = moved(first, second - first, shape_percent, texture_percent)
        assert np.allclose(face.shape, expected.shape, atol=1e-3)
        assert np.allclose(face.texture, expected.texture, atol=1e-2)

    check()
    assert np.allclose(morphed(first, second, 50, 50).texture, average_of(space, [0, 3]).texture)


@pytest.mark.parametrize("number", [1, 3])
def test_a_components_direction_is_one_sd_of_a_plain_svd(space, number):
    textures = space.textures.reshape(24, -1).astype(float)
    _, lengths, axes = np.linalg.svd(textures - textures.mean(axis=0), full_matrices=False)
    expected = axes[number - 1] * lengths[number - 1] / np.sqrt(23)
    direction = component_direction(space, "texture", number)
    found = direction.texture.ravel()
    assert np.abs(found - np.sign(found @ expected) * expected).max() < 1e-3
    assert not direction.shape.any()


def test_a_shape_component_has_its_variance_and_leaves_the_texture(space):
    direction = component_direction(space, "shape", 2)
    squared_length = space.shape_gram(np.array([direction.shape, -direction.shape]))[0, 0]
    assert squared_length == pytest.approx(space.shape_components.variances[1], 1e-3)
    assert not direction.texture.any()


def test_the_mirror_image_of_a_mirror_image_is_the_face(space):
    mirror, face = Mirror(space), member(space, 2)
    once = mirror.mirror_image(face)
    twice = mirror.mirror_image(once)
    middle = np.s_[20:44, 20:44]
    change = np.abs(once.shape - face.shape)[middle].mean()
    assert np.abs(twice.shape - face.shape)[middle].mean() < change / 10


def test_no_extrapolation_folds_or_tears(space):
    @given(st.integers(0, 23), st.floats(-12, 12))
    def check(index, factor):
        """Each place in the image shows the skin that the shape sends there."""
        shape = frame.unfolded(space.shapes[index] * factor)
        assert frame.areas(shape).min() > 0
        places = frame.centres(32)[4:-4, 4:-4].reshape(-1, 2)
        sources = frame.displace(frame.inverted(shape), places)
        assert np.abs(frame.displace(shape, sources) - places).max() < 1.5

    check()
