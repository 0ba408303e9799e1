import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import facespace
from facespace.stimuli.evaluation import illustrations
from facespace.stimuli.space import frame


def test_each_alignment_brings_two_faces_closer(space):
    photographs = list(space.record.photographs)
    moved = np.array(photographs[0].placement) @ frame.scaling(0.8, 60, 50)
    photographs[0] = photographs[0].model_copy(update={"placement": moved.tolist()})
    space = replace(space, record=space.record.model_copy(update={"photographs": photographs}))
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


def test_the_explorer_is_offline_and_its_strips_hold_what_it_says(small_study, tmp_path, pixels):
    study = shutil.copytree(small_study, tmp_path / "study")
    record = study / "space" / "space.json"
    record.write_text(record.read_text().replace('"head002"', '"</script><b>"'))
    folder = facespace.explore(study, components=2).folder
    page = (folder / "explorer.html").read_text("utf-8")
    assert "http" not in page and "<b>" not in page
    faces = json.loads(re.search(r"faces = (.*), sliders", page)[1])
    levels = json.loads(re.search(r"levels = (.*), sds", page)[1])
    assert faces[1]["name"] == "</script><b>" and len(faces[1]["scores"]) == 4
    tiles = np.split(pixels(folder / faces[0]["file"]), 1 + 4 * len(levels), axis=1)
    distances = [((tile - tiles[0]) ** 2).mean() for tile in tiles]
    assert np.corrcoef(distances, faces[0]["errors"])[0, 1] > 0.99
    assert page.count('type="range"') == 5
