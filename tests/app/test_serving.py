"""The app's server, with no browser, so that Windows runs this too."""

from .fetching import fetch_first_screen


def test_the_start_screen_and_its_files_are_served(app):
    assert "<title>" in fetch_first_screen(app.address)
    assert "Traceback" not in app.log.read_text("utf-8")


def test_a_study_in_a_folder_of_any_script_opens(start_app, study, tmp_path):
    folder = study.rename(tmp_path / "Étude 山田")
    with start_app(tmp_path / "app", folder) as app:
        assert "Étude 山田" in fetch_first_screen(app.address)
        assert "Traceback" not in app.log.read_text("utf-8")
