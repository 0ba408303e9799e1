"""Each way to install facespace, for real. It needs micromamba.

.venv/bin/python -m pytest .ci/test_installs.py
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.app.fetching import fetch_first_screen

ROOT = Path(__file__).parents[1]
UV = [ROOT / ".uv/bin/uv", "--quiet", "--system-certs"]
AREAS = ("facespace", "stimuli", "experiment", "analysis")
OLDEST_PYTHON, NEWEST_PYTHON = "3.9", "3.15"
# NiceGUI behaves otherwise inside a test.
ENVIRONMENT = {name: value for name, value in os.environ.items() if "PYTEST" not in name}


def run(*command, cwd, **variables):
    return subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, encoding="utf-8"
    )


def output_of(*command, cwd, **variables):
    result = run(*command, cwd=cwd, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_opens_the_app(*command, cwd):
    environment = ENVIRONMENT | {"FACESPACE_CONFIG": str(cwd / "config")}
    with subprocess.Popen(
        [*command, "--no-browser"], cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            line = next(line for line in app.stdout if "http://" in line)
            assert "facespace" in fetch_first_screen(re.search(r"http://\S+", line)[0])
        finally:
            app.terminate()


@pytest.fixture(scope="module")
def pythons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pythons")
    for version in (OLDEST_PYTHON, NEWEST_PYTHON):
        create = ["micromamba", "create", "--yes", "--override-channels", "--channel=conda-forge"]
        output_of(*create, "--prefix", folder / version, f"python={version}", cwd=folder)
    return {version.name: version / "bin/python" for version in folder.iterdir()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    output_of("git", "init", "--bare", cwd=folder)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT]
    output_of(*git, "add", "--all", cwd=ROOT)
    output_of(*git, "-c", "user.name=CI", "-c", "user.email=", "commit", "-m", "Test", cwd=ROOT)
    return folder


@pytest.fixture(scope="module")
def clone(tmp_path_factory, repository, pythons):
    """A clone that the newest Python has set up, over a `.venv` that the oldest had made."""
    folder = tmp_path_factory.mktemp("clone") / "Études 1"
    output_of("git", "clone", repository, folder, cwd=ROOT)
    output_of(pythons[OLDEST_PYTHON], "-m", "venv", "--without-pip", ".venv", cwd=folder)
    output_of(pythons[NEWEST_PYTHON], "start.py", "demo", "--help", cwd=folder)
    return folder


def test_windows_can_check_out_every_file(repository):
    listing = output_of("git", "ls-tree", "-r", "-z", "--name-only", "HEAD", cwd=repository)
    files = listing.strip("\0").split("\0")
    assert [file for file in files if re.search(r'[<>:"\\|?*]', file)] == []
    assert len({file.casefold() for file in files}) == len(files)


def test_start_installs_the_pins_for_python_3_11(clone):
    python = clone / ".venv/bin/python"
    assert output_of(python, "--version", cwd=clone).startswith("Python 3.11.")
    frozen = output_of(*UV, "pip", "list", "--format=freeze", "--python", python, cwd=clone)
    pins = re.findall(r"^\S+==\S+", (clone / "pins.txt").read_text(), re.MULTILINE)
    unpinned = {line.partition("==")[0] for line in frozen.split() if line not in pins}
    assert unpinned == {"facespace", "pip"}


def test_a_script_finds_facespace_beside_a_folder_of_that_name(clone, tmp_path):
    (tmp_path / "facespace").mkdir()
    script = "import facespace; print(facespace.build.__name__)"
    assert output_of(clone / ".venv/bin/python", "-c", script, cwd=tmp_path) == "build\n"


def test_a_later_start_needs_no_network_from_any_python(clone, pythons, tmp_path):
    start = [pythons[OLDEST_PYTHON], clone / "start.py"]
    output = output_of(*start, "demo", "--help", cwd=tmp_path, UV_OFFLINE="1", PIP_NO_INDEX="1")
    assert output.startswith("Usage: facespace demo")
    assert_opens_the_app(*start, "app", cwd=tmp_path)


def test_the_macs_file_opens_the_app(clone, tmp_path):
    assert_opens_the_app(clone / "start-mac.command", cwd=tmp_path)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"UV_OFFLINE": "1", "UV_NO_CACHE": "1"}, "needs the internet"),
        ({"UV_PYTHON_DOWNLOADS": "never", "PATH": ""}, "Python 3.11 is not on this computer"),
    ],
)
def test_a_failed_start_says_its_cause(variables, cause, repository, clone, pythons, tmp_path):
    folder = tmp_path / "clone"
    output_of("git", "clone", repository, folder, cwd=ROOT)
    (folder / ".uv").symlink_to(clone / ".uv")
    result = run(pythons[OLDEST_PYTHON], "start.py", "demo", cwd=folder, **variables)
    assert result.returncode == 1 and cause in result.stderr.splitlines()[-1], result.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_the_app_elsewhere(source, repository, clone, tmp_path):
    """It takes the place of the clone's own installation, so this test comes last."""
    if source == "wheel":
        output_of(*UV, "build", "--out-dir", tmp_path, cwd=clone)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    programs = clone / ".venv/bin"
    output_of(programs / "pip", "uninstall", "--yes", "facespace", cwd=tmp_path)
    output_of(programs / "pip", "install", requirement, cwd=tmp_path)

    (package,) = clone.glob(".venv/lib/*/site-packages/facespace")
    for file in output_of("git", "ls-files", *AREAS, cwd=clone).splitlines():
        assert (package / file.removeprefix("facespace/")).is_file(), f"{file} is not installed"
    output_of(programs / "facespace", "demo", "study", cwd=tmp_path)
    assert (tmp_path / "study/report/index.html").is_file()
    assert_opens_the_app(programs / "facespace", "app", "study", cwd=tmp_path)
