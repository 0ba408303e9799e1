import numpy as np
import pytest

from facespace import Face


def test_the_sum_of_faces_over_their_number_is_their_average(space):
    average = sum(space.face(name) for name in space.names) / len(space.names)
    np.testing.assert_allclose(average.shape, space.shapes.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(average.texture, space.textures.mean(axis=0), atol=1e-3)


def test_no_other_number_adds_to_a_face():
    with pytest.raises(TypeError):
        1 + Face(np.zeros((64, 64, 2)), np.zeros((8, 8)))
