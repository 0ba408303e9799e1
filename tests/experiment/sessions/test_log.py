import errno
import shutil
from contextlib import ExitStack

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import facespace
from facespace import FacespaceError
from facespace.experiment.sessions import log as log_module
from facespace.experiment.sessions.run import run
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from ..colours import write_images
from ..scripted import answer_next, open_log, sit


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True), st.sampled_from([b"", b"\0" * 40]))
def test_a_log_cut_at_any_byte_resumes_to_the_same_file(study, share, padding):
    shutil.rmtree(study / "sessions", ignore_errors=True)
    path = sit(study, '被験者,"é"', 1)
    whole = path.with_suffix(".csv").read_bytes()
    path.with_suffix(".csv").write_bytes(whole[: int(share * len(whole))] + padding)
    with ExitStack() as stack:
        log = open_log(path, stack)
        answer_next(log, 9 - log.done)
    assert path.with_suffix(".csv").read_bytes() == whole


def test_the_trial_that_a_full_disk_refused_is_kept_and_added_once(study, monkeypatch):
    path = sit(study, "a", 1, trials=2)
    before = path.with_suffix(".csv").read_bytes()

    def full_disk(file, text):
        file.write(text.encode()[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with ExitStack() as stack, monkeypatch.context() as patch:
        log = open_log(path, stack)
        patch.setattr(log_module, "_write", full_disk)
        with pytest.raises(FacespaceError, match=r"No space left.*`resume=True`"):
            answer_next(log)
    assert path.with_suffix(".csv").read_bytes() == before
    for _ in range(2):
        with ExitStack() as stack:
            assert open_log(path, stack).done == 3
    assert [row["trial"] for row in read_sessions(Study(study))[0].trials] == ["1", "2", "3"]


def test_the_log_knows_whether_the_next_trial_has_been_seen(study):
    path = sit(study, "a", 1, trials=2)
    with ExitStack() as stack:
        log = open_log(path, stack)
        assert log.shown == 2
        log.showing()
    with ExitStack() as stack:
        assert open_log(path, stack).shown == 3


def test_one_session_cannot_be_open_twice(study):
    path = sit(study, "a", 1, trials=2)
    with ExitStack() as stack:
        open_log(path, stack)
        with pytest.raises(FacespaceError, match="is running now"):
            open_log(path, stack)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("007,", "7,").encode(),
        lambda text: text.replace(",", ";").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: (text + text.splitlines(True)[-1]).encode(),
    ],
)
def test_a_log_saved_from_a_spreadsheet_is_not_appended_to(study, edit):
    log = sit(study, "007", 1, trials=4).with_suffix(".csv")
    log.write_bytes(edited := edit(log.read_text()))
    with pytest.raises(FacespaceError, match=r"007_.*spreadsheet.*backup"):
        run(study, "007", resume=True)
    assert log.read_bytes() == edited


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_other_line_ends_and_a_missing_last_one_lose_no_trial(study, ending):
    path = sit(study, "a", 1, trials=4)
    log = path.with_suffix(".csv")
    log.write_bytes(ending.join(log.read_bytes().splitlines()))
    with ExitStack() as stack:
        answer_next(open_log(path, stack))
    [session] = read_sessions(Study(study))
    assert [row["trial"] for row in session.trials] == list("12312") and session.completed == 5


def test_a_crash_after_the_last_trial_needs_no_window_to_finish(study):
    sit(study, "a", 1)
    assert run(study, "a", resume=True).session.info.finished
    with pytest.raises(FacespaceError, match="nothing to resume"):
        run(study, "a", resume=True)


def study_with(folder, column, **options):
    """Six trials, whose conditions have one further column."""
    write_images(folder, range(6))
    table = pd.DataFrame({"image": [f"{number}.png" for number in range(6)]} | column)
    table.to_csv(folder / "conditions.csv", index=False)
    options |= {"conditions": folder / "conditions.csv", "responses": ["no", "yes"]}
    return facespace.new(folder / "study", "identify", **options).folder


def test_a_cell_of_several_lines_does_not_count_as_several_trials(tmp_path):
    study = study_with(tmp_path, {"story": 'She said:\n"Hello"'})
    sit(study, "a", 1, trials=3)
    [session] = facespace.status(study).sessions
    assert (session.completed, session.state) == (3, "partial")


def test_a_log_cut_inside_a_cell_of_several_lines_resumes_to_the_same_file(tmp_path):
    study = study_with(tmp_path, {"story, in full": 'one\n"two"\nthree'})
    path = sit(study, "a", 1, trials=3)
    whole = path.with_suffix(".csv").read_bytes()
    for size in range(whole.rindex(b"one"), len(whole)):
        path.with_suffix(".csv").write_bytes(whole[:size])
        with ExitStack() as stack:
            log = open_log(path, stack)
            assert log.done == (3 if size == len(whole) - 1 else 2)
            answer_next(log, 3 - log.done)
        assert path.with_suffix(".csv").read_bytes() == whole


def test_a_stray_quote_in_a_log_loses_no_later_trial(study):
    log = sit(study, "a", 1, trials=4).with_suffix(".csv")
    log.write_bytes(edited := log.read_bytes().replace(b",ok,", b',o"k,', 1))
    [session] = read_sessions(Study(study))
    assert session.parts == (edited, b"")
    assert [row["trial"] for row in session.trials] == ["1", "2", "3", "1"]


@pytest.mark.parametrize("options", [{}, {"adaptive": "level", "trials": 6}])
def test_levels_with_all_of_a_spreadsheets_digits_resume(tmp_path, options):
    study = study_with(tmp_path, {"level": [number / 7 for number in range(1, 7)]}, **options)
    path = sit(study, "a", 1, trials=3)
    with ExitStack() as stack:
        answer_next(open_log(path, stack), 3)
    assert read_sessions(Study(study))[0].state == "done"
