import pytest
from PIL import Image

from facespace.stimuli import synthetic as heads


@pytest.fixture(scope="session")
def clean():
    """A synthetic head, higher than it is wide."""
    return Image.fromarray(heads.render(heads.make_heads(1, 3)[0])[:, 20:-20])
