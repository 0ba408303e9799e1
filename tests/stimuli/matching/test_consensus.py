import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.stimuli.matching.consensus import consensus
from facespace.stimuli.matching.outline import adult_radii, points_at

SYMMETRIC = points_at(adult_radii())[::6].astype(float)


def test_one_slip_among_several_templates_moves_a_point_little():
    templates = np.array([SYMMETRIC] * 4)
    templates[0, 5] += 20
    assert np.abs(consensus(templates, symmetric=False) - SYMMETRIC).max() < 1  # a mean's is 5


def test_a_single_template_stays_as_it_is():
    assert np.allclose(consensus(SYMMETRIC[None] + 2, symmetric=False), SYMMETRIC + 2)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_the_other_side_of_a_face_makes_two_templates_more_exact(seed):
    templates = SYMMETRIC + np.random.default_rng(seed).normal(0, 1, (2, *SYMMETRIC.shape))
    with_mirror, without = (
        np.linalg.norm(consensus(templates, symmetric=symmetric) - SYMMETRIC)
        for symmetric in (True, False)
    )
    assert with_mirror < without
