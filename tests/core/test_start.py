"""start.py's own decisions. `.ci/test_installs.py` runs it for real."""

import ast
import importlib.util
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path):
    """The script in a folder of its own, with its steps recorded and not run."""
    for name in ("start.py", "pyproject.toml", "pins.txt"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    specification = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    script = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(script)
    (tmp_path / ".venv/lib/python3.11/site-packages/numpy-1.dist-info").mkdir(parents=True)
    script.steps = []
    script.get_uv = list
    script.run_step = lambda *command: script.steps.append(command[0])
    return script


@pytest.mark.parametrize("script", ["start.py", ".ci/pins.py"])
def test_its_syntax_is_that_of_python_3_9(script):
    assert ast.parse((ROOT / script).read_text("utf-8"), feature_version=(3, 9)).body


def test_other_tools_are_told_the_python_that_it_installs(start):
    assert (ROOT / ".python-version").read_text().strip() == start.PYTHON_VERSION


def test_a_venv_whose_python_does_not_run_is_made_again(start):
    start.install()
    assert start.steps == ["venv", "pip"]


@pytest.mark.parametrize("change", ["nothing", "pins", "library"])
def test_it_installs_again_only_after_a_change(start, change):
    start.program = lambda environment, name: sys.executable
    start.IS_SUITABLE = "pass"
    start.install()
    if change == "pins":
        (start.ROOT / "pins.txt").write_text("numpy==2")
    if change == "library":
        (library,) = start.VENV.rglob("*.dist-info")
        library.rename(library.with_name("numpy-2.dist-info"))
    start.install()
    assert start.steps == (["pip"] if change == "nothing" else ["pip", "pip"])


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Failed to fetch: ...\n  cause: No space left on device (os error 28)", "disk is full"),
        ("error: Failed to fetch: ...\n  cause: Connection refused", "needs the internet"),
        ("Failed to fetch: ...\n cause: invalid peer certificate: UnknownIssuer", "certificate"),
        ("Failed to download .../python-build-standalone/... timed out", "Python 3.11 is not"),
        ("No solution found ... has no wheels with a matching\n  platform tag", "macOS 14 on"),
        ("failed to remove file: Access is denied. (os error 5)", "could not be written"),
        ("was not created successfully because ensurepip is not\navailable.", "python3-venv"),
        ("something new", "own message is above"),
    ],
)
def test_a_failure_is_put_down_to_its_own_cause(start, output, cause):
    assert cause in start.cause_of(output)
