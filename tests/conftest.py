import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import facespace

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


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
def london():
    folder = os.environ.get("FACESPACE_LONDON")
    if not folder:
        pytest.skip("set FACESPACE_LONDON to the folder that `facespace fetch london` made")
    return Path(folder)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Make a folder once for all the test processes. Tests only read it."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                make(root / name)
        return root / name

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
        photos.chmod(0o755)
        facespace.build(photos, folder)

    return once("london_study", make)
