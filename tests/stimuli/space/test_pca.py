import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facespace
from facespace.stimuli.space.pca import Components, combine, gram


def by_svd(data, left_out, k):
    others = np.delete(data, left_out, axis=0)
    mean = others.mean(axis=0)
    basis = np.linalg.svd(others - mean, full_matrices=False)[2][:k]
    return mean + (data[left_out] - mean) @ basis.T @ basis


def sample(seed, count, width):
    return 100 + np.random.default_rng(seed).normal(size=(count, width)) * np.geomspace(9, 1, width)


@given(st.integers(0, 999), st.integers(3, 30), st.integers(2, 60), st.data())
def test_leave_one_out_equals_a_plain_svd_of_the_others(seed, count, width, draw):
    data = sample(seed, count, width)
    left_out, k = draw.draw(st.integers(0, count - 1)), draw.draw(st.integers(1, count - 2))
    (weights,) = Components(gram(data)).leave_one_out(left_out, [k])
    np.testing.assert_allclose(weights @ data, by_svd(data, left_out, k), rtol=1e-9)


@pytest.mark.parametrize("part", ["shape", "texture", "pixel"])
def test_a_built_study_projects_as_a_plain_svd_does(small_study, part):
    space = facespace.open_space(small_study)
    data = {"shape": space.shapes, "texture": space.textures, "pixel": space.originals}[part]
    if part == "shape":
        data = data[:, space.mask.reshape(64, 2, 64, 2).mean(axis=(1, 3)).round() > 127]
    data = data.reshape(len(data), -1).astype(float)
    for face in (0, 11, 23):
        weights = getattr(space, f"{part}_components").leave_one_out(face, [5, 15, 22])
        for k, own in zip([5, 15, 22], weights, strict=True):
            expected = by_svd(data, face, k)
            miss = np.linalg.norm(own @ data - expected)
            assert miss < 1e-5 * np.linalg.norm(expected - data.mean(axis=0))


def test_changing_the_left_out_face_changes_nothing_in_its_basis():
    def basis(data, left_out):
        components = Components(gram(data))
        rows = components.fold(left_out, 18)[0] @ components.axes @ data
        return rows * np.sign(rows[:, :1])

    data = sample(0, 20, 50)
    changed = data.copy()
    changed[7] = 3 * sample(1, 1, 50)
    np.testing.assert_allclose(basis(changed, 7), basis(data, 7), atol=1e-8)
    assert np.abs(basis(changed, 8) - basis(data, 8)).max() > 0.1


def test_equal_variances_and_repeated_faces_are_no_trouble():
    data = np.vstack([np.eye(6), np.eye(6)[:1]])
    (weights,) = Components(gram(data)).leave_one_out(0, [5])
    np.testing.assert_allclose(weights @ data, data[0], atol=1e-6)


def test_eight_bit_combinations_are_rounded_and_clipped():
    data = np.array([[[0, 100, 250]], [[50, 101, 100]]], np.uint8)
    assert combine(np.array([[1.7, -0.7]]), data).tolist() == [[[0, 99, 255]]]


@given(st.integers(0, 999), st.lists(st.integers(1, 5), min_size=3, max_size=9), st.data())
def test_a_face_is_left_out_with_its_person_as_a_plain_svd_would(seed, sizes, draw):
    people = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    data = sample(seed, len(people), draw.draw(st.integers(2, 60)))
    face = draw.draw(st.integers(0, len(people) - 1))
    is_kept = (people != people[face]) | (np.arange(len(people)) == face)
    k = draw.draw(st.integers(1, is_kept.sum() - 2))
    (weights,) = Components(gram(data), people).leave_one_out(face, [k])
    expected = by_svd(data[is_kept], is_kept[:face].sum(), k)
    np.testing.assert_allclose(weights @ data, expected, rtol=1e-9)


def test_a_large_sets_fold_is_exact_though_it_takes_a_short_cut():
    data = sample(0, 300, 320)
    data[1:3] = data[0] + (data[1:3] - 100) / 4
    components = Components(gram(data), ["anna"] * 3 + [str(row) for row in range(297)])
    assert components._span_of_leading(components.scores[:3], 15).shape[1] < 150
    for k, weights in zip([5, 15], components.leave_one_out(2, [5, 15]), strict=True):
        np.testing.assert_allclose(weights @ data, by_svd(data[2:], 0, k), rtol=1e-10)
