import pytest

from facespace import FacespaceError
from facespace.study import settings


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"fixaton_s": 1}, "fixaton_s is not a setting. Is it experiment.fixation_s"),
        ({"left_key": "Right"}, "must differ"),
        ({"left_key": "escape"}, "left_key`: choose another key"),
        ({"modes": ["TEX", "tex"]}, "modes`: name each one only once"),
        ({"timeout_s": 2000}, "timeout_s"),
    ],
)
def test_a_bad_setting_of_the_experiment_is_named(tmp_path, setting, message):
    with pytest.raises(FacespaceError, match=message):
        settings.load(tmp_path / "study.toml", experiment=setting)
