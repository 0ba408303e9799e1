import shutil
from contextlib import ExitStack

import pytest

from facespace.experiment.design.plan import Plan
from facespace.experiment.sessions.log import SessionLog
from facespace.experiment.sessions.rows import Response, file_stem, new_info, trial_cells
from facespace.study.folder import Study

from .outsider import make_study, outsider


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
    """Log some trials of a real session, with no window. Returns the session's JSON file."""

    def sit(folder, subject, slot, trials=9):
        study = Study.open(folder)
        plan = Plan.of(study)
        info = new_info(study, plan, plan.slot(slot), subject, "real")
        path = folder / "sessions" / f"{file_stem(subject, f'{slot:08}')}.json"
        with ExitStack() as stack:
            log = SessionLog(path, stack, info)
            for trial in plan.schedule(plan.slot(slot))[:trials]:
                log.showing()
                log.append(trial_cells(info, trial, "a.png", Response("left", 0.5, 1.0, 1.0)))
        return path

    return sit
