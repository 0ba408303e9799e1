import cv2
import numpy as np
import pytest

from facespace.stimuli.space import frame
from facespace.stimuli.space.face import Face
from facespace.stimuli.space.pca import Blender

from ..altered import with_settings


def weights_that_sum_to_one(random, shape):
    weights = random.normal(0, 0.2, shape)
    return weights + (1 - weights.sum(axis=-1, keepdims=True)) / shape[-1]


def plain_blends(weights, images):
    return np.clip(np.rint(np.tensordot(weights, images, 1)), 0, 255)


def drawn_plainly(renderer, shape, texture):
    warp = renderer.warp(shape)
    face = np.zeros_like(texture)
    face[warp.box] = frame.sampled(texture, warp.source, cv2.INTER_CUBIC)
    alpha = (warp.alpha[..., None] if texture.ndim == 3 else warp.alpha) / 255
    return alpha * face + (1 - alpha) * renderer.background


@pytest.mark.parametrize("varying_rows", [0, 3, 10])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_blends_are_weighted_means_whether_or_not_the_images_agree(varying_rows, channels):
    random = np.random.default_rng(0)
    images = np.full((6, 10, 8, *channels), 90, np.uint8)
    images[:, :varying_rows] = random.integers(0, 256, images[:, :varying_rows].shape)
    weights = weights_that_sum_to_one(random, (2, 3, 6))
    assert np.abs(Blender(images).blends(weights) - plain_blends(weights, images)).max() <= 1


@pytest.mark.parametrize("mask", ["face", "oval"])
@pytest.mark.parametrize("colour", [False, True])
def test_skipping_what_the_mask_hides_changes_no_image(space, mask, colour):
    random = np.random.default_rng(0)
    channels = (3,) if colour else ()
    noise = random.integers(0, 256, space.textures.shape[:3] + channels, np.uint8)
    renderer = with_settings(space, aligned=False, mask=mask, colour=colour, background=90).renderer
    weights = weights_that_sum_to_one(random, (4, len(noise)))

    textures = Blender(noise, renderer.pixels_read()).blends(weights)
    wholes = plain_blends(weights, noise).astype(np.uint8)
    for shape, texture, whole in zip(space.shapes, textures, wholes, strict=False):
        expected = drawn_plainly(renderer, shape, whole)
        assert np.abs(renderer.render(Face(shape, texture)) - expected).max() <= 2
