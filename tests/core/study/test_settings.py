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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_open_as_notepad_saves_them(tmp_path, encoding):
    text = '[experiment]\r\ninstructions = "Wählen Sie, s\'il vous plaît\xa0!"\r\n'
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    loaded, _ = settings.load(tmp_path / "study.toml")
    assert loaded.experiment.instructions == "Wählen Sie, s'il vous plaît\xa0!"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[stimuli]\ncolor = true", "stimuli.color is not a setting. Is it stimuli.colour?"),
        ("[stimuli]\nsize = 255", "stimuli.size"),
        ("format_version = 4", "Install a newer facespace"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(FacespaceError, match=r"study\.toml") as error:
        settings.load(tmp_path / "study.toml")
    assert message in str(error.value)
