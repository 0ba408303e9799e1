import numpy as np
import pytest

import facespace
from facespace.stimuli.evaluation import illustrations
from facespace.stimuli.space import frame

from ..altered import with_record


def test_each_alignment_brings_two_faces_closer(space):
    photographs = list(space.record.photographs)
    moved = np.array(photographs[0].placement) @ frame.scaling(0.8, 60, 50)
    photographs[0] = photographs[0].model_copy(update={"placement": moved.tolist()})
    space = with_record(space, photographs=photographs)
    a, b, mean = np.array(illustrations.means(space, [0, 3]), float)
    differences = [1 - np.corrcoef(x.ravel(), y.ravel())[0, 1] for x, y in zip(a, b, strict=True)]
    assert differences == sorted(differences, reverse=True)
    assert differences[-1] < differences[0] / 10
    assert np.abs(mean - (a + b) / 2).mean() < 0.5


def test_exchange_and_reconstruction_sheets_hold_the_stimuli(space, stimulus):
    rows = illustrations.exchange(space, [0, 3])
    assert np.array_equal(rows[0][0], stimulus("head001"))
    swapped = facespace.Face(space.shapes[3], space.textures[0])
    assert np.array_equal(rows[0][2], space.renderer.render(swapped))
    _, both, pixels = illustrations.reconstructions(space, 3, [15])
    assert np.abs(both - stimulus("head004", "BTH", 15)).max() <= 2
    assert np.abs(pixels - stimulus("head004", "PIX", 15)).max() <= 1


@pytest.mark.parametrize("part", ["shape", "texture"])
def test_a_component_is_drawn_at_multiples_of_its_sd(space, part, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(space.renderer), "render", lambda _, face: face - space.average)
        (step,) = illustrations.along_component(space, part, 2, [4])
    other = step.texture if part == "shape" else step.shape
    assert not other.any()
    pair = np.array([getattr(step, part), -getattr(step, part)])
    length = getattr(space, f"{part}_gram")(pair)[0, 0]
    assert length == pytest.approx(16 * getattr(space, f"{part}_components").variances[1], 1e-3)
