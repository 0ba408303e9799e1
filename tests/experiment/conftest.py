import shutil
import sys
from contextlib import ExitStack

import pytest
from filelock import FileLock

from .outsider import make_study, outsider
from .windows_outsider import windows_outsider


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "Étude 1")


@pytest.fixture
def screen(tmp_path, shared_folder):
    """Return the outside subject, at a new Xvfb or at Windows' own desktop."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            stack.enter_context(FileLock(shared_folder / "desktop.lock"))  # it has one keyboard
            yield lambda: stack.enter_context(windows_outsider(tmp_path))
        elif shutil.which("Xvfb"):
            yield lambda *options: stack.enter_context(outsider(tmp_path, *options))
        else:
            pytest.skip("needs Xvfb: sudo apt install xvfb libglu1-mesa libfontconfig1")
