"""Bayes factors against R's BayesFactor, whose values reference.R writes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace.analysis.models.bayes import PRIOR_SCALE, bayes_factor
from facespace.analysis.report.bayes_text import bayes_clause


def test_bayes_factors_equal_rs():
    cases = pd.read_csv(Path(__file__).with_name("bayes_factors.csv"))
    found = [bayes_factor(row.t, row.n, row.n_other or None) for row in cases.itertuples()]
    np.testing.assert_allclose(found, np.exp(cases["log_bf"]), rtol=1e-3)


def test_a_t_that_r_only_approximates_equals_pingouins():
    expected = pingouin.bayesfactor_ttest(50, 24, r=PRIOR_SCALE)
    assert bayes_factor(50, 24) == pytest.approx(expected)


@settings(max_examples=50)
@given(st.floats(0.1, 1e6), st.integers(2, 5000), st.none() | st.integers(2, 5000))
def test_evidence_grows_with_t_however_large(t, n, n_other):
    assert bayes_factor(-2 * t, n, n_other) >= bayes_factor(t, n, n_other) > 0


@pytest.mark.parametrize(
    ("factor", "clause"),
    [
        (0.0421, "BF₁₀ = 0.042"),
        (4.518, "BF₁₀ = 4.52"),
        (2140.3, "BF₁₀ = 2,140"),
        (bayes_factor(300, 3000), "BF₁₀ > 10,000"),
        (bayes_factor(np.inf, 10), ""),
        (bayes_factor(2, 1), ""),
    ],
)
def test_bayes_factors_are_printed_briefly(factor, clause):
    assert bayes_clause(factor) == clause
