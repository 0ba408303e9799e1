import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facespace.stimuli.space.downdate import Downdate


@given(st.integers(0, 9999), st.integers(1, 25), st.booleans(), st.sampled_from([1, 0.5, 1e-4]))
def test_tied_variances_and_tiny_scores_give_lapacks_components(seed, count, has_ties, length):
    random = np.random.default_rng(seed)
    scatter = 10 ** random.uniform(-random.uniform(0, 10), 0, count)
    scatter = np.sort(random.choice(scatter, count, replace=has_ties))[::-1]
    direction = random.normal(size=count) * 10 ** random.uniform(-random.uniform(0, 12), 0, count)
    removed = length * direction / np.linalg.norm(direction) * np.sqrt(scatter)
    matrix = np.diag(scatter) - np.outer(removed, removed)

    downdate = Downdate(scatter, removed, count, null=1e-11 * scatter[0])
    basis = downdate.basis(count)
    tolerance = 1e-8 * scatter[0]
    expected = np.linalg.eigvalsh(matrix)[::-1][: len(basis)]
    np.testing.assert_allclose(downdate.scatter, expected, atol=tolerance, rtol=0)
    np.testing.assert_allclose((basis.T * downdate.scatter) @ basis, matrix, atol=tolerance, rtol=0)
    np.testing.assert_allclose(basis @ basis.T, np.eye(len(basis)), atol=1e-10)
