import pytest

from .makers import add_sessions, make_study, simulated


@pytest.fixture
def trials():
    return simulated()


@pytest.fixture
def empty_study(tmp_path):
    return make_study(tmp_path / "Étude 1")


@pytest.fixture
def study(empty_study, trials):
    """Twelve finished sessions, 001_a to 012_a, of subjects 01 to 12."""
    add_sessions(empty_study, trials)
    return empty_study
