import numpy as np
import pingouin
from hypothesis import given
from hypothesis import strategies as st

from facespace.analysis.models.significance import holm


@given(st.lists(st.floats(0, 1) | st.sampled_from([np.nan, 0.02]), max_size=12))
def test_holms_correction_equals_pingouins(others):
    p_values = [*others, 0.02]
    np.testing.assert_allclose(holm(p_values), pingouin.multicomp(p_values, method="holm")[1])


def test_a_family_with_no_test_has_no_p_value():
    assert np.isnan(holm([np.nan, np.nan])).all()
    assert holm([]) == []
