import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from typer.testing import CliRunner

import facespace
from facespace.cli import app as command_line

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark tests by their fixtures. On Windows, leave out those that say why."""
    left_out = []
    for item in items:
        if "london" in item.fixturenames:
            item.add_marker("photographs")
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.not_on_windows("there is no Chromium under Wine"))
        marker = item.get_closest_marker("not_on_windows")
        if marker and not marker.args:
            raise pytest.UsageError(f"{item.nodeid}: give not_on_windows a reason.")
        if marker and sys.platform == "win32":
            left_out.append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI may skip nothing. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def cli():
    """Run the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "facespace", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def printed_by():
    """Run a command that must succeed in this process, which has its libraries loaded already."""

    def run(*arguments):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(command_line, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def london():
    folder = os.environ.get("FACESPACE_LONDON")
    if not folder:
        pytest.skip("set FACESPACE_LONDON to the folder that `facespace fetch london` made")
    return Path(folder)


@pytest.fixture(scope="session")
def smiling(london):
    folder = london.with_name("smiling")
    if not folder.is_dir():
        pytest.skip("the smiling photographs and their lips.csv belong beside FACESPACE_LONDON")
    return folder


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all the test processes."""
    root = tmp_path_factory.getbasetemp()
    return root.parent if "PYTEST_XDIST_WORKER" in os.environ else root


@pytest.fixture(scope="session")
def once(shared_folder):
    """Make a folder once for all the test processes. Tests only read it."""

    def folder(name, make):
        with FileLock(shared_folder / f"{name}.lock"):
            if not (shared_folder / name).exists():
                make(shared_folder / name)
        return shared_folder / name

    return folder


@pytest.fixture(scope="session")
def small_heads(once):
    return once("small_heads", lambda folder: facespace.write_heads(folder, 24, 5))


@pytest.fixture(scope="session")
def small_study(once, small_heads):
    """24 synthetic heads at 128 px, with `labels.csv`."""

    def make(folder):
        facespace.build(small_heads, folder, aligned=True, size=128)
        shutil.copy(small_heads / "labels.csv", folder)

    return once("small_study", make)


@pytest.fixture(scope="session")
def london_study(once, london):
    """The London set, built without its templates."""

    def make(folder):
        photos = folder.with_name("london_photos")
        shutil.copytree(london, photos, ignore=shutil.ignore_patterns("*.tem"), dirs_exist_ok=True)
        photos.chmod(0o755)  # the copy of a read-only folder is read-only too
        facespace.build(photos, folder)

    return once("london_study", make)
