import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import facespace
from facespace.stimuli.evaluation import errors as evaluation
from facespace.stimuli.evaluation.folds import Folds
from facespace.stimuli.evaluation.projection import components_of
from facespace.stimuli.space.pca import Components


@pytest.fixture(scope="module")
def evaluated(small_study, labels, tmp_path_factory):
    return facespace.evaluate(small_study, labels=labels, out=tmp_path_factory.mktemp("errors"))


def folds_of(space):
    return {name: Folds(pca) for name, pca in components_of(space).items()}


def plain_testing_errors(data):
    """Equation 3 with one SVD for each fold."""
    errors = []
    for face in range(len(data)):
        others = np.delete(data, face, axis=0)
        axes = np.linalg.svd(others - others.mean(axis=0), full_matrices=False)[2]
        own = data[face] - others.mean(axis=0)
        errors.append(
            [((own - own @ axes[:k].T @ axes[:k]) ** 2).sum() for k in range(len(data) - 1)]
        )
    return np.array(errors) / data.var(axis=0, ddof=1).sum()


@given(st.integers(3, 12), st.integers(2, 20), st.integers(0, 1000))
def test_errors_equal_those_of_a_plain_svd(count, length, seed):
    data = np.random.default_rng(seed).normal(5, 1, (count, length))
    pca = Components(data @ data.T)
    errors = evaluation.testing_errors(Folds(pca))
    assert errors == pytest.approx(plain_testing_errors(data), abs=1e-6)
    power = np.linalg.svd(data - data.mean(axis=0), compute_uv=False) ** 2
    expected = [power[k:].sum() / power.sum() for k in range(count)]
    assert evaluation.training_errors(pca) == pytest.approx(expected, abs=1e-9)


def test_the_table_has_every_k_and_no_training_error_at_full_rank(evaluated):
    table = pd.read_csv(evaluated.made.folder / "errors.csv", index_col="components")
    assert list(table.index) == list(range(1, 24))
    assert table.loc[:22].notna().all(axis=None)
    training = table.filter(like="training")
    assert (training.loc[23] == 0).all() and (training.loc[22] > 0).all()
    for name in ("pixels", "texture", "shape"):
        assert (table.loc[:22, f"testing_{name}"] > table.loc[:22, f"training_{name}"]).all()


def test_pixel_errors_are_those_of_the_stimuli_on_disk(evaluated, space, stimulus):
    data = np.array([stimulus(name).ravel() for name in space.names], float)
    gram_rows = np.linalg.qr(data.T, mode="r").T  # the same distances, in 24 dimensions
    expected = plain_testing_errors(gram_rows).mean(axis=0)[1:]
    assert evaluated.errors["testing_pixels"].dropna().to_numpy() == pytest.approx(expected)
    for k in (5, 15, 22):
        squares = [((stimulus(n, "BTH", k) - stimulus(n)) ** 2).sum() for n in space.names]
        expected = np.mean(squares) / data.var(axis=0, ddof=1).sum()
        assert evaluated.errors.loc[k, "testing_combined"] == pytest.approx(expected, rel=1e-3)


def test_a_large_study_gets_some_k_and_the_same_crossing(evaluated, space, monkeypatch):
    monkeypatch.setattr(evaluation, "EVERY_K_VALUES", 0)
    full = evaluated.errors["testing_combined"]
    target = (full[12] + full[13]) / 2
    some = evaluation.combined_errors(space, folds_of(space), target, [], False).mean(axis=0)
    known = np.flatnonzero(~np.isnan(some))
    assert {12, 13, 22} < set(known) and len(known) < 16
    assert some[known] == pytest.approx(full[known].to_numpy(), rel=1e-3)


def test_headlines_stand_beside_the_papers(evaluated):
    text, errors = str(evaluated), evaluated.errors
    line = next(line for line in text.splitlines() if "22 components: pixels" in line)
    assert line.split()[-2:] == ["28%", f"{errors.loc[22, 'testing_pixels']:.1%}"]
    _, paper, own = evaluated.headlines[-1]
    combined, best = errors["testing_combined"], errors["testing_pixels"].min()
    assert paper == "12" and combined[int(own)] <= best < combined[int(own) - 1]


def test_errors_split_by_a_label(evaluated, labels):
    faces = evaluated.faces.merge(pd.read_csv(labels)).query("components == 15")
    women, men = (faces.loc[faces["sex"] == sex, "texture"] for sex in ("female", "male"))
    query = "value == 'female' and representation == 'texture' and components == 15"
    row = evaluated.by_label.query(query).iloc[0]
    interval = stats.ttest_1samp(women, 0).confidence_interval()
    assert [row["n"], row["error"], row["ci_low"], row["ci_high"]] == pytest.approx(
        [12, women.mean(), *interval]
    )
    assert row["p"] == pytest.approx(stats.ttest_ind(women, men, equal_var=False).pvalue)


def test_scores_are_those_of_a_plain_pca(small_study, labels, space, stimulus, tmp_path):
    result = facespace.scores(small_study, labels=labels, components=4, out=tmp_path)
    table = pd.read_csv(tmp_path / "scores.csv")
    assert list(table["face"]) == space.names and list(table["label"][:2]) == ["female", "male"]
    data = np.array([stimulus(name).ravel() for name in space.names], float)
    expected = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)[0][:, :4] * 23**0.5
    assert table.filter(like="pixels").abs().to_numpy() == pytest.approx(abs(expected), abs=1e-4)
    row = result.distributions.query("representation == 'shape' and component == 2").iloc[0]
    assert row["shapiro_p"] == pytest.approx(stats.shapiro(table["shape_2"]).pvalue, abs=1e-3)


def test_london_needs_few_components_to_match_the_pixels_best(london_study):
    """It needs 19, where the paper's scans needed 12. One more allows for another computer."""
    space = facespace.open_space(london_study)
    folds = folds_of(space)
    best = evaluation.testing_errors(folds["pixels"]).mean(axis=0).min()
    assert evaluation.image_errors(space, folds, [20]).mean() <= best
