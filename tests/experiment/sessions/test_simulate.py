import numpy as np
import pytest

from facespace import FacespaceError, simulate, status
from facespace.experiment.sessions import race_observer as observer
from facespace.experiment.sessions.log import replay
from facespace.files.records import csv_text, parse_records
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from ..outsider import configure
from ..scripted import schedule_of


def simulated_rows(study):
    return [row for session in read_sessions(Study(study), "simulated") for row in session.trials]


def test_simulated_subjects_follow_the_real_schedule_and_take_no_slot(study, printed_by):
    assert "24 simulated subjects" in printed_by("simulate", study)
    sessions = read_sessions(Study(study), "simulated")
    assert len({(s.info.group["mode"], s.info.order) for s in sessions if s.state == "done"}) == 24
    for session in sessions:
        replay(session, schedule_of(study, session.info.slot))  # refuses any other trial
    rows = simulated_rows(study)
    assert all(row["kind"] == "simulated" and "simulated" in row["subject"] for row in rows)
    assert all(row["correct"] == str(int(row["key"] == row["correct_side"])) for row in rows)
    assert status(study).next_slot == 1
    simulate(study)
    assert simulated_rows(study) == rows


def test_the_observer_follows_the_images_and_not_their_labels(study):
    def mean_rts():
        simulate(study, subjects=48)
        rows = simulated_rows(study)
        return [
            np.mean([float(r["rt"]) for r in rows if r["components"] == k]) for k in ("5", "98")
        ]

    coarse, fine = mean_rts()
    manifest = study / "stimuli" / "manifest.csv"
    rows = parse_records(manifest.read_text())
    for row in rows:
        row["components"] = {"5": "98", "98": "5"}.get(row["components"], row["components"])
    manifest.write_bytes(csv_text([rows[0].keys(), *(row.values() for row in rows)]).encode())
    assert coarse < 0.7 * fine
    assert mean_rts() == pytest.approx([fine, coarse], rel=0.2)


def race(differences, rng):
    responses, rts_s = zip(*observer.respond(differences, rng), strict=True)
    return np.array(responses) == "target", np.array(rts_s)


def test_the_race_matches_a_step_by_step_random_walk(monkeypatch):
    monkeypatch.setattr(observer, "SUBJECT_SPREAD", 0)
    rng, step_s = np.random.default_rng(0), 0.005
    correct, rt_s = race(np.full(20_000, 3.0), rng)
    drifts = observer.URGENCY + np.array([3 * observer.SENSITIVITY, 0])[:, None, None]
    walks = rng.normal(drifts * step_s, step_s**0.5, (2, 1000, 1500)).cumsum(axis=2)
    arrivals = (np.maximum.accumulate(walks, axis=2) < observer.THRESHOLD).sum(axis=2) * step_s
    assert correct.mean() == pytest.approx((arrivals[0] < arrivals[1]).mean(), abs=0.03)
    assert rt_s.mean() - observer.NON_DECISION_S == pytest.approx(arrivals.min(0).mean(), rel=0.06)


def test_identical_images_are_guessed():
    image = np.random.default_rng(0).integers(0, 250, (64, 64, 3), np.uint8)
    assert observer.visible_differences(image, image, image + 5) == [0, 5]
    correct, _ = race(np.zeros(5000), np.random.default_rng(0))
    assert correct.mean() == pytest.approx(0.5, abs=0.03)


def test_stale_sessions_are_replaced_and_the_task_settings_hold(study):
    simulate(study)
    configure(study, timeout_s=1.0, practice_trials=2)
    assert status(study).simulated_stale
    simulate(study, subjects=4)
    assert not status(study).simulated_stale and len(list((study / "simulated").iterdir())) == 8
    rows = simulated_rows(study)
    assert sum(row["status"] == "practice" for row in rows) == 8
    timeouts = [row for row in rows if row["status"] == "timeout"]
    assert {(row["rt"], row["key"], row["correct"]) for row in timeouts} == {("", "", "0")}
    assert max(float(row["rt"] or 0) for row in rows) <= 1


def test_a_failed_simulation_keeps_the_earlier_one(study):
    simulate(study, subjects=2)
    rows = simulated_rows(study)
    with pytest.raises(FacespaceError, match="`subjects` must be from 1 to"):
        simulate(study, subjects=10**6)
    (study / "stimuli" / "000_ORIG_None.png").unlink()
    with pytest.raises(FacespaceError, match="is missing"):
        simulate(study)
    assert simulated_rows(study) == rows
