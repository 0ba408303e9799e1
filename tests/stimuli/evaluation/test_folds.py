import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from facespace.stimuli.evaluation.folds import MOST_DOWNDATES, Folds
from facespace.stimuli.space.pca import Components, gram


@given(st.integers(0, 999), st.lists(st.integers(1, 5), min_size=3, max_size=7), st.integers(1, 40))
@example(0, [MOST_DOWNDATES + 1, MOST_DOWNDATES, 2], 60)
def test_weights_and_errors_equal_those_of_a_plain_svd_of_other_people(seed, sizes, width):
    random = np.random.default_rng(seed)
    people = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    data = random.normal(5, np.geomspace(9, 1, width), (len(people), width))
    folds = Folds(Components(gram(data), people))
    levels = random.integers(1, folds.pca.most_components + 1, len(people))
    pictures = list(enumerate(levels))

    for (face, k), weights in zip(pictures, folds.weights(pictures), strict=True):
        others = data[people != people[face]]
        mean = others.mean(axis=0)
        axes = np.linalg.svd(others - mean, full_matrices=False)[2][:k]
        expected = mean + (data[face] - mean) @ axes.T @ axes
        assert weights @ data == pytest.approx(expected, abs=1e-7)
        squared_error = ((data[face] - expected) ** 2).sum()
        assert folds.errors(face)[k] == pytest.approx(squared_error, abs=1e-6)
