from dataclasses import replace

import numpy as np
import pytest

import facespace
from facespace.stimuli.evaluation.drawing import Drawer
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import combine


@pytest.mark.parametrize("mask", ["face", "oval"])
@pytest.mark.parametrize("colour", [False, True])
def test_the_images_are_the_renderers_own(small_study, mask, colour):
    space, random = facespace.open_space(small_study), np.random.default_rng(0)
    options = {"aligned": False, "mask": mask, "colour": colour, "background": 90}
    record = space.record.model_copy(update={"settings": space.settings.model_copy(update=options)})
    channels = (3,) if colour else ()
    noise = random.integers(0, 256, space.textures.shape[:3] + channels, np.uint8)
    space = replace(space, record=record, textures=noise)
    shape_weights, texture_weights = random.normal(1 / len(noise), 0.2, (2, 4, len(noise)))

    images = Drawer(space).images(shape_weights, texture_weights)
    shapes, textures = combine(shape_weights, space.shapes), combine(texture_weights, noise)
    for image, shape, texture in zip(images, shapes, textures, strict=True):
        expected = space.renderer.render(Face(shape, texture))
        assert np.abs(image.astype(int) - expected).max() <= 1
