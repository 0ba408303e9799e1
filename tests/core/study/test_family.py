import pytest

from facespace import FacespaceError
from facespace.study.family import family_of, folder_for_experiment, home_of


@pytest.fixture
def home(tmp_path):
    for folder in (tmp_path, tmp_path / "experiments" / "Naming"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "study.toml").touch()
    return tmp_path


def test_an_experiment_knows_its_home_and_its_siblings(home):
    naming = home / "experiments" / "Naming"
    assert home_of(naming) == home_of(home) == home
    assert family_of(naming) == family_of(home) == [home, naming]
    assert folder_for_experiment(naming, " Größe 2 ") == home / "experiments" / "Größe 2"


@pytest.mark.parametrize("name", ["", " ", "..", "../x", "a\\b", "a:b", "NUL", "a.", "naming"])
def test_a_name_that_is_taken_or_is_no_folders_name_is_refused(home, name):
    with pytest.raises(FacespaceError) as error:
        folder_for_experiment(home, name)
    assert error.value.setting == "name"
