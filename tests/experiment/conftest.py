import shutil
from contextlib import ExitStack

import pytest

from .outsider import make_study, outsider
from .scripted import sit as sit_scripted


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "Étude 1")


@pytest.fixture
def screen(tmp_path):
    """Start an Xvfb, and return the outside subject who sits at it."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb: sudo apt install xvfb libglu1-mesa libfontconfig1")
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(outsider(tmp_path, *options))


@pytest.fixture
def sit():
    return sit_scripted
