"""Which code may import which, and which slow libraries a command leaves unloaded."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from ..experiment.outsider import make_study

ROOT = Path(__file__).parents[2]
AREAS = ("stimuli", "experiment", "analysis")

TOOLS_WITHOUT_LABELS = """
import facespace
study, out = sys.argv[1:]
for _ in range(2):  # the second time, there is a manifest to read
    facespace.average(study, out=out)
facespace.caricature, facespace.transform, facespace.mix  # naming a tool imports it
"""


def imports_in(tree):
    """The full name of everything that a parsed module imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules_loaded_by(code, *arguments):
    """Run `code` in a new process, where it finds `arguments` in `sys.argv`."""
    script = f"import sys\n{code}\nprint(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    return set(printed.split())


@pytest.mark.parametrize("area", AREAS)
def test_an_area_imports_no_other_prints_nothing_and_leaves_psychopy_to_the_lab(area):
    others = tuple(f"facespace.{name}" for name in (*AREAS, "cli", "app") if name != area)
    for path in (ROOT / area).rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        forbidden = others if path.parent.name == "lab" else (*others, "psychopy")
        assert [name for name in imports_in(tree) if name.startswith(forbidden)] == [], path
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        assert names.isdisjoint({"print", "input"}), path


def test_a_wheel_would_hold_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    listed = {name.removeprefix("facespace.") for name in project["tool"]["setuptools"]["packages"]}
    found = {
        ".".join(path.parent.relative_to(ROOT).parts).removeprefix("facespace.")
        for folder in ("facespace", *AREAS)
        for path in (ROOT / folder).rglob("*.py")
    }
    assert listed == found


def test_the_command_line_loads_nothing_heavy():
    heavy = {"numpy", "pandas", "psychopy", "nicegui", "fastapi", "uvicorn"}
    assert modules_loaded_by("import facespace.cli") & heavy == set()


def test_status_loads_no_heavy_library(tmp_path):
    code = "import facespace; facespace.status(sys.argv[1])"
    loaded = modules_loaded_by(code, make_study(tmp_path / "study"))
    assert loaded & {"numpy", "PIL", "pandas", "psychopy"} == set()


def test_a_preview_loads_no_psychopy(tmp_path):
    code = "import facespace; facespace.preview(sys.argv[1])"
    assert "psychopy" not in modules_loaded_by(code, make_study(tmp_path / "study"))


def test_a_tool_without_labels_loads_no_slow_library(small_study, tmp_path):
    loaded = modules_loaded_by(TOOLS_WITHOUT_LABELS, small_study, tmp_path)
    assert "numpy" in loaded
    assert loaded & {"pandas", "scipy", "matplotlib"} == set()


def test_a_build_does_not_depend_on_the_synthetic_heads():
    loaded = modules_loaded_by("import facespace.stimuli.build")
    assert "facespace.stimuli.photos.detection" in loaded
    assert "facespace.stimuli.synthetic" not in loaded
