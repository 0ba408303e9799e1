"""The commands and Python calls in docs/tools.md run as they are written."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import facespace

MANUAL = (Path(__file__).parents[3] / "docs" / "tools.md").read_text("utf-8")


def test_the_manuals_commands_run(printed_by, small_study, small_heads, tmp_path, monkeypatch):
    study = shutil.copytree(small_study, tmp_path / "study")
    shutil.copy(small_study / "labels.csv", tmp_path)
    shutil.copy(small_heads / "head007.png", tmp_path / "visitor.png")
    monkeypatch.chdir(tmp_path)
    stimuli = sorted(study.glob("stimuli/**/*"))
    commands = re.findall(r"^facespace (\w+ study.*)$", MANUAL, re.MULTILINE)
    assert len({command.split()[0] for command in commands}) == 13
    for command in commands:
        assert "Wrote" in printed_by(*shlex.split(command)), command
    assert sorted(study.glob("stimuli/**/*")) == stimuli
    assert {"errors.csv", "classification.csv"} < {path.name for path in study.glob("report/*")}
    assert (study / "tools/transform/head001_sex=male_shape_-50.png").exists()
    exec(re.search(r"```python\n(import .*?)```", MANUAL, re.DOTALL)[1])
    assert (tmp_path / "mixture.png").exists()


def test_the_manuals_calls_fit_the_functions():
    calls = re.findall(r"^facespace\.(\w+)(\(.*\))", MANUAL, re.MULTILINE)
    assert len({name for name, _ in calls}) == 14
    for name, arguments in calls:
        signature = inspect.signature(getattr(facespace, name))
        eval(f"bind{arguments}", {"bind": signature.bind})  # a TypeError, if they do not fit


def test_a_mistyped_percentage_is_a_message(cli, small_study, tmp_path):
    result = cli("caricature", small_study, "--percent", "half", "--out", tmp_path)
    assert result.returncode == 1 and "--percent takes percentages" in result.stderr
