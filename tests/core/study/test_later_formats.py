"""Studies that releases 2.0.0 and 3.0.0 left in mid-collection: synthetic heads, scripted subjects.

`paper` has the 1996 design, in format 3 with whole heads, and `own` a staircase along a morph. In
each, `schedules.csv` lists the images that its release showed to the first eight slots.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facespace
from facespace.stimuli.sets.finishing import finishing
from facespace.stimuli.space.picture import Picture

from ...experiment.scripted import answer_next, claim, schedule_of, sit, steps_of

BOTH = pytest.mark.parametrize("name", ["paper", "own"])


@pytest.fixture(params=["format2", "format3"])
def studies(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{request.param}_midway.zip"), tmp_path)
    return tmp_path


@BOTH
def test_every_slot_keeps_its_schedule(studies, name):
    response = "first" if name == "own" else None
    rows = [
        [slot, step.number, *step.condition.images.values()]
        for slot in range(1, 9)
        for step in steps_of(schedule_of(studies / name, slot), lambda _: response)
    ]
    assert rows == pd.read_csv(studies / name / "schedules.csv").to_numpy().tolist()


@BOTH
def test_the_report_keeps_its_numbers_and_a_stopped_session_resumes(studies, name):
    study = studies / name
    before = pd.read_csv(study / "report/cell_means.csv")
    facespace.analyse(study)
    pd.testing.assert_frame_equal(pd.read_csv(study / "report/cell_means.csv"), before)

    with ExitStack() as stack:
        schedule, log = claim(study, "scripted5", stack, resume=True)
        assert schedule.done == 4
        answer_next(log, len(schedule) - 4)
    sit(study, "new", 6, trials=len(schedule))
    status = facespace.status(study)
    assert [session.state for session in status.sessions] == ["done"] * 6
    assert status.problems == []
    assert len({session.info.fingerprint for session in status.sessions}) == 1


def test_its_space_draws_the_same_pictures(studies):
    """That release's morph was plain arithmetic on two faces."""
    space = facespace.open_space(studies / "paper")
    finish = finishing(space)
    first, second = space.face("head001"), space.face("head002")
    files = sorted((studies / "paper/tools/morph").glob("*.png"))
    assert len(files) == 7
    for file, share in zip(files, np.linspace(0, 1, 7), strict=True):
        face = first + share * (second - first)
        drawn = space.renderer.warp(face.shape).drawn(face.texture)
        then = np.asarray(Image.open(file)).astype(int)
        assert np.abs(finish(Picture("", None, *drawn)).image - then).max() <= 1


def test_its_space_makes_a_morph_between_the_same_two_faces(studies, tmp_path):
    made = facespace.morph(studies / "paper", "head001", "head002", steps=7, out=tmp_path / "new")
    first, *_, last = [file for file in made.files if file.suffix == ".png"]
    for file in (first, last):
        then = np.asarray(Image.open(studies / "paper/tools/morph" / file.name)).astype(int)
        assert np.abs(np.asarray(Image.open(file)) - then).max() <= 1


def test_its_components_are_still_those_that_made_its_stimuli(studies):
    manifest = pd.read_csv(studies / "paper/stimuli/manifest.csv").query("mode == 'BTH'")
    errors = facespace.evaluate(studies / "paper").errors["testing_combined"]
    then = manifest.groupby("components")["error"].mean()
    assert errors[then.index].to_numpy() == pytest.approx(then.to_numpy(), rel=2e-3)
