import cv2
import numpy as np
import pytest
from PIL import Image

import facespace
from facespace.stimuli import synthetic as heads
from facespace.stimuli.matching import outline
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import decode

WIDEST_FACE = 2.3 * frame.PUPIL_DISTANCE  # with its ears, a head is about 2.5 wide


@pytest.fixture(scope="module")
def bald_textures(tmp_path_factory):
    """Against a black wall, the rims of these heads' ears are their strongest edges."""
    folder = tmp_path_factory.mktemp("bald")
    for head in heads.make_heads(8, 7):
        photograph = np.pad(heads.render(head, size=400), ((40, 40), (40, 40), (0, 0)))
        Image.fromarray(photograph).save(folder / f"{head.name}.png")
    space = facespace.build(folder, folder / "study", size=64).space
    return np.array([decode(texture) for texture in space.panel])


@pytest.mark.parametrize("copies", [1, 13], ids=["a small set", "a large set"])
def test_the_outline_of_bald_heads_takes_in_neither_ear(bald_textures, copies):
    textures = np.repeat(bald_textures, copies, axis=0)
    points = outline.fit_outline(textures, seen=np.ones((frame.SIZE, frame.SIZE), np.float32))
    left, _, width, _ = cv2.boundingRect(points.astype(np.float32))
    assert 2 * frame.PUPIL_DISTANCE < width < WIDEST_FACE
    assert left + width / 2 == pytest.approx(frame.CENTRE, abs=2)
