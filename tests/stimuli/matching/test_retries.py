"""False matches of one part of a face: escaping them, and naming those that remain."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace.stimuli import synthetic
from facespace.stimuli.matching.correspondence import COARSE_LEVELS, correspond
from facespace.stimuli.matching.match import Match
from facespace.stimuli.matching.regions import face_region
from facespace.stimuli.matching.retries import with_mouths_retried
from facespace.stimuli.matching.solver import Solver
from facespace.stimuli.photos.reading import Patch
from facespace.stimuli.space import frame

HEADS = synthetic.make_heads(6, 3)


@pytest.fixture(scope="module")
def images():
    return [synthetic.render(head) for head in HEADS]


def test_a_mouth_that_is_matched_too_low_finds_its_way_back(images):
    starts = [Match(Patch(image, np.eye(3)), frame.shift(0, 6)) for image in images]
    true = correspond(starts, face_region(), realign=True)
    y = frame.centres(frame.GRID)[..., 1:]
    lower = np.interp(y, [frame.NOSE_Y, frame.MOUTH_Y - 12], [0, 13]) * [0, 1]
    misled = replace(true[0], shape=true[0].shape + lower.astype(np.float32))

    def miss(match):
        mouth = frame.NAMED_POINTS[2:]
        return np.abs(
            frame.displace(match.shape, mouth) - frame.displace(true[0].shape, mouth)
        ).max()

    solver = Solver([misled, *true[1:]], COARSE_LEVELS[-1], face_region(), {}, symmetric=True)
    targets = solver.run(None)
    assert miss(solver.results()[0]) > 6
    assert miss(with_mouths_retried(solver, targets, are_members=True)[0]) < 3


def test_a_build_names_the_part_that_something_covers(images, tmp_path):
    (tmp_path / "photos").mkdir()
    for number, (head, image) in enumerate(zip(HEADS, images, strict=True)):
        image = image.copy()
        if number == 0:
            x, y = synthetic.project(head, synthetic.POINTS["lips"]).mean(axis=0).astype(int)
            image[y - 16 : y + 18, x - 36 : x + 36] = image[y - 25, x - 35]
        padded = np.pad(image, ((20, 20), (20, 20), (0, 0)))
        Image.fromarray(padded).save(tmp_path / "photos" / f"{head.name}.png")
    built = facespace.build(tmp_path / "photos", tmp_path / "study", size=64)
    assert f"Check {HEADS[0].name}. The match is poor at its mouth." in str(built)
    assert str(built).count("The match is poor") == 1
    weakest, *others = facespace.review(tmp_path / "study").photographs
    assert [each.face for each in (weakest, *others) if each.status == "weak"] == [HEADS[0].name]
