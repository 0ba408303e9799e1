"""What a program that calls facespace can count on."""

import inspect
import shutil

import pytest
import typer

import facespace
from facespace.cli import app
from facespace.cli.messages import with_options

FUNCTIONS = [name for name in facespace.__all__ if name.islower()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_a_real_signature_and_documents_it(name):
    function = getattr(facespace, name)
    signature, manual = inspect.signature(function), inspect.getdoc(function)
    assert signature.return_annotation is not signature.empty
    for parameter in signature.parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert parameter.annotation is not parameter.empty and parameter.name in manual
    assert "Parameters\n" in manual and ">>> " in manual


def test_each_option_of_a_command_is_a_keyword_of_its_function():
    other_names = {"app": "open_app", "heads": "write_heads", "random": "random_faces"}
    for name, command in typer.main.get_command(app).commands.items():
        keywords = inspect.signature(getattr(facespace, other_names.get(name, name))).parameters
        assert {parameter.name for parameter in command.params} <= set(keywords), name


def test_a_build_reports_progress_prints_nothing_and_can_be_cancelled(
    small_study, small_heads, tmp_path, capfd
):
    study = shutil.copytree(small_study, tmp_path / "study")
    before, seen = sorted(study.rglob("*")), []

    def cancel_midway(progress):
        seen.append(progress)
        if progress.done == 2:
            raise facespace.Cancelled

    with pytest.raises(facespace.Cancelled):
        facespace.build(small_heads, study, components=[2], progress=cancel_midway)
    assert seen[-1].total > 2 and {*study.rglob("*")} - {study / ".lock"} <= {*before}
    assert "components = [2]" not in (study / "study.toml").read_text()
    assert capfd.readouterr() == ("", "")


def test_an_error_names_its_setting_which_the_command_words_as_an_option(small_study, cli):
    with pytest.raises(facespace.FacespaceError, match="`steps` must be") as error:
        facespace.morph(small_study, "head001", "head002", steps=0)
    assert error.value.setting == "steps"
    assert "--steps must be" in cli("morph", small_study, "head1", "head2", "--steps", 0).stderr


@pytest.mark.parametrize(
    ("command", "message", "worded"),
    [
        ("run", "add `resume=True`", "add --resume"),
        ("build", "`keep_head_size=False`", "--no-keep-head-size"),
        ("build", "`stimuli.size`: too large", "--size: too large"),
        ("build", "in study.toml: `stimuli.size`", "in study.toml: stimuli.size"),
        ("withdraw", "`reason='fell ill'`", '--reason "fell ill"'),
        ("analyse", "`columns={'rt': 'latency'}`", "--column rt=latency"),
        ("analyse", "set `separate_ids`", "set separate_ids"),
    ],
)
def test_settings_are_worded_as_they_are_typed(command, message, worded):
    assert with_options(message, command) == worded
