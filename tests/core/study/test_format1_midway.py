"""A study that release 1.0.0 left in mid-collection, of synthetic heads and scripted subjects.

It has practice, a picture for a text, a stopped session, a withdrawal, a report, an export and a
tool's folder. Its `schedules.csv` lists the trials that release 1.0.0 gave the first nine slots.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import facespace

from ...experiment.scripted import answer_next, claim, schedule_of, sit, steps_of
from ...folders import text_in


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1_midway.zip"), tmp_path / "study")
    return tmp_path / "study"


def test_every_slot_keeps_its_schedule(study):
    rows = []
    for slot in range(1, 10):
        for step in steps_of(schedule_of(study, slot)):
            mode, level, face = (step.condition.values[n] for n in ("mode", "components", "face"))
            rows.append([slot, mode, level, step.block, step.number, face, step.side])
            assert step.condition.images["foil"] == f"{mode}/{face}_{mode}{level}.png"
    assert rows == pd.read_csv(study / "schedules.csv").to_numpy().tolist()


def test_a_stopped_session_resumes_and_is_pooled_with_old_and_new_ones(study):
    assert (facespace.status(study).next_slot, facespace.status(study).problems) == (6, [])
    with ExitStack() as stack:
        schedule, log = claim(study, "scripted5", stack, resume=True)
        assert (schedule.done, len(schedule)) == (6, 11)
        answer_next(log, 5)
    resumed = pd.read_csv(log.path.with_suffix(".csv"))
    assert list(resumed) == list(pd.read_csv(study / "sessions/scripted1_00000001.csv"))
    assert len(resumed) == 11 and resumed["file"].notna().all()
    sit(study, "new", 6, trials=11)
    subjects = facespace.analyse(study).tables["subjects"]["subject"]
    assert sorted(subjects) == ["new", *(f"scripted{n}" for n in range(1, 6))]


def test_its_report_has_the_same_numbers_and_an_edit_to_the_old_one_is_kept(study):
    before = pd.read_csv(study / "report/anova.csv")
    (study / "report/methods_and_results.txt").write_text("My own words")
    assert "report_earlier" in str(facespace.analyse(study))
    pd.testing.assert_frame_equal(pd.read_csv(study / "report/anova.csv"), before)
    assert (study / "report_earlier/methods_and_results.txt").read_text() == "My own words"


def test_a_withdrawal_clears_its_old_export_and_drafts(study):
    shutil.copytree(study / "export/bids", study / "export/.draft-0123abcd")
    assert "scripted2" in text_in(study / "export/.draft-0123abcd")
    assert "export_earlier" in str(facespace.withdraw(study, "scripted2", "asked to"))
    assert "scripted2" not in text_in(study / "export")
    facespace.export(study)
    assert "scripted1" in text_in(study / "export")
    assert "scripted2" not in text_in(study / "export")


def test_an_old_withdrawal_outlives_a_booths_copy(study):
    facespace.status(study)
    record = study / "sessions/scripted6_00000006.json"
    record.write_text(record.read_text().replace('"a test"', "null"))
    assert facespace.status(study).sessions[-1].state == "withdrawn"


def test_its_tools_folder_takes_more_pictures(study):
    facespace.caricature(study, "head001", percent=[-50, 50])
    manifest = pd.read_csv(study / "tools/caricature/manifest.csv")
    assert sorted(manifest["shape_percent"]) == [-50, 50]
