import re
from pathlib import Path

import pandas as pd
import pytest
import typer

import facespace
from facespace.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_options_exist(page):
    commands, text = typer.main.get_command(app).commands, page.read_text("utf-8")
    for name, rest in re.findall(r"(?:^ *|`)facespace (\w+)([^`\n]*)", text, re.MULTILINE):
        if name in commands:
            known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
            assert set(re.findall(r" (--[\w-]+)", rest)) <= known | {"--help"}, name + rest
    assert set(re.findall(r"`facespace (\w+)", text)) <= set(commands)


def test_the_python_page_runs_and_names_every_function(tmp_path, monkeypatch):
    text = (ROOT / "docs/python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert (tmp_path / "caricature.png").exists()
    mixed = pd.read_csv(tmp_path / "ratings/report/mixed.csv").set_index(["measure", "effect"])
    assert mixed.loc[("response", "caricature"), "p"] < 0.001
    assert ("response", "rotation:caricature") in mixed.index
    assert [name for name in facespace.__all__ if not re.search(rf"\b{name}\b", text)] == []


def test_the_python_page_names_each_keyword_that_differs_from_its_option():
    lines = (ROOT / "docs/python.md").read_text("utf-8").splitlines()
    for command in typer.main.get_command(app).commands.values():
        for parameter in command.params:
            flag = parameter.opts[0]
            if flag.startswith("--") and flag[2:].replace("-", "_") != parameter.name:
                assert any(f"`{flag}`" in line and f"`{parameter.name}=" in line for line in lines)


def test_the_example_table_is_analysed_as_simulated(tmp_path):
    results = facespace.analyse(ROOT / "data/simulated_trials.csv", out=tmp_path)
    assert "SIMULATED" in str(results)
    assert len(results.anova) == 6
