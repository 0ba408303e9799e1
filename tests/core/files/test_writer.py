"""The one writer, alone and under each kind of command, stopped at every step."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
from itertools import count
from textwrap import dedent

import pytest

import facespace
from facespace import FacespaceError
from facespace.files.drafts import recover
from facespace.files.writer import writing
from facespace.study.folder import Study


def contents(folder):
    """A hash of every file, and every folder: hidden ones too, but for locks."""
    paths = (path for path in folder.rglob("*") if path.name != ".lock")
    return {path.relative_to(folder): path.is_file() and hash(path.read_bytes()) for path in paths}


def write(folder, files, **options):
    with writing(folder, "test", **options) as draft:
        for name, content in files.items():
            draft.write(name, content)


OLD = {"a.txt": "old", "gone/b.txt": "old", "same.txt": "same"}
NEW = {"a.txt": "new", "come/c.txt": "new", "same.txt": "same"}


def test_a_run_replaces_the_last_one_whole_and_spares_the_users_files(tmp_path):
    write(tmp_path, OLD)
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, NEW)
    visible = {path.as_posix() for path in contents(tmp_path) if path.name[0] != "."}
    assert visible == {*NEW, "come", "notes.txt"} and (tmp_path / "a.txt").read_text() == "new"
    write(tmp_path, {"d.txt": "more"}, adds=True)
    assert (tmp_path / "come/c.txt").exists()


@pytest.mark.parametrize("name", ["a.txt", "gone/b.txt", "come/c.txt"])
def test_an_edited_or_foreign_file_in_the_way_stops_the_run(tmp_path, name):
    write(tmp_path, OLD)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(FacespaceError, match=f"holds {name}, .* would be lost"):
        write(tmp_path, NEW)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("fault", [PermissionError(errno.EACCES, "In use"), KeyboardInterrupt()])
def test_a_failure_at_any_rename_changes_nothing(tmp_path, monkeypatch, fault):
    write(tmp_path, OLD)
    before, rename = contents(tmp_path), os.replace
    for failing in count():
        calls = count()

        def unreliable(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise fault
            rename(source, target)

        monkeypatch.setattr(os, "replace", unreliable)
        try:
            write(tmp_path, NEW)
            break
        except (FacespaceError, KeyboardInterrupt) as error:
            assert ".draft" not in str(error)
            assert str(tmp_path) in str(error) or isinstance(fault, KeyboardInterrupt)
        assert contents(tmp_path) == before
    assert failing > 8


def test_a_full_disk_names_the_file_and_leaves_no_folder(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with (
        pytest.raises(FacespaceError, match=r"out.settings\.txt: No space left"),
        writing(tmp_path / "new" / "out", "test") as draft,
    ):
        draft.update("settings.txt", lambda: "text")
    assert contents(tmp_path) == {}


def test_a_command_at_work_keeps_its_draft_while_another_clears_up(tmp_path):
    with writing(tmp_path, "test") as draft:
        draft.write("a.txt", "a")
        other = threading.Thread(target=recover, args=[tmp_path])
        other.start()
        other.join()
    assert (tmp_path / "a.txt").read_text() == "a"


def states_a_kill_could_leave(folder, job, copies):
    """Run `job`, and copy `folder` just before each thing that it does to the disk."""
    copying = threading.RLock()
    states, busy = [], []

    def watched(function):
        def call(*arguments, **options):
            with copying:
                if not busy:
                    busy.append(True)
                    states.append(shutil.copytree(folder, copies / str(len(states))))
                    busy.clear()
                return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "unlink", "rmdir", "mkdir", "fsync"):
            patch.setattr(os, name, watched(getattr(os, name)))
        job()
    return states


def test_a_kill_while_undoing_a_kill_loses_nothing_and_later_edits_stay(tmp_path):
    write(folder := tmp_path / "out", OLD)
    before = contents(folder)
    states = states_a_kill_could_leave(folder, lambda: write(folder, NEW), tmp_path / "first")
    halfway = next(state for state in states if (state / "come/c.txt").exists())
    edited = shutil.copytree(halfway, tmp_path / "edited")
    for state in states_a_kill_could_leave(halfway, lambda: recover(halfway), tmp_path / "second"):
        recover(state)
        assert contents(state) == before
    (edited / "come/c.txt").write_text("mine")
    recover(edited)
    assert (edited / "come/c.txt").read_text() == "mine"


@pytest.fixture(scope="module")
def tiny(once, small_heads):
    """Three heads, and a study of them that every command has written to once."""

    def make(folder):
        for name in ("head001.png", "head002.png", "head003.png"):
            (folder / "photos").mkdir(parents=True, exist_ok=True)
            shutil.copy(small_heads / name, folder / "photos")
        facespace.build(folder / "photos", folder / "study", aligned=True, size=64, components=[1])
        facespace.simulate(folder / "study", subjects=3)
        for name in ("analyse", "export", "morph"):
            copy = shutil.copytree(folder / "study", folder / name)
            if name == "morph":
                facespace.morph(copy, "head001", "head002", steps=3)
            else:
                getattr(facespace, name)(copy)
                facespace.simulate(copy, subjects=2)
        (folder / "study").rename(folder / "build")

    return once("tiny", make)


COMMANDS = {
    "build": lambda photos, study: facespace.build(photos, study, background=128),
    "analyse": lambda _, study: facespace.analyse(study),
    "export": lambda _, study: facespace.export(study),
    "morph": lambda _, study: facespace.morph(study, "head001", "head002", steps=2),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.not_on_windows("under Wine its copies take minutes; the test above does run")
def test_a_command_killed_at_any_step_has_changed_all_or_nothing(tiny, tmp_path, command):
    study = shutil.copytree(tiny / command, tmp_path / "study")
    before = contents(study)
    states = states_a_kill_could_leave(
        study, lambda: COMMANDS[command](tiny / "photos", study), tmp_path / "c"
    )
    after = contents(study)
    mixed = [state for state in states if contents(state) not in (before, after)]
    assert before != after and len(mixed) > 10
    outcomes = []
    for state in mixed:
        Study.open(state)
        outcomes.append([before, after].index(contents(state)))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_rename_that_fails_in_a_command_names_the_folder(tiny, tmp_path, monkeypatch, command):
    study = shutil.copytree(tiny / command, tmp_path / "study")
    before, rename, calls = contents(study), os.replace, count()

    def unreliable(source, target):
        if next(calls) == 8:
            raise PermissionError(errno.EACCES, "In use", source)
        rename(source, target)

    monkeypatch.setattr(os, "replace", unreliable)
    with pytest.raises(FacespaceError, match=r"Cannot change \S+ in .*study.*: In use") as error:
        COMMANDS[command](tiny / "photos", study)
    assert ".draft" not in str(error.value) and contents(study) == before


@pytest.mark.not_on_windows("Windows has no SIGKILL")
def test_the_next_command_undoes_a_build_that_was_really_killed(tiny, tmp_path, cli):
    study = shutil.copytree(tiny / "build", tmp_path / "study")
    before = contents(study)
    code = dedent("""
        import os, signal, sys, facespace
        photos, study, rename = sys.argv[1], sys.argv[2], os.replace
        def fatal(source, target):
            rename(source, target)
            if str(target) == os.path.join(study, "space", "faces.npz"):
                os.kill(os.getpid(), signal.SIGKILL)
        os.replace = fatal
        facespace.build(photos, study, background=128)""")
    killed = subprocess.run([sys.executable, "-c", code, tiny / "photos", study.resolve()])
    assert killed.returncode == -signal.SIGKILL and not (study / "study.toml").exists()
    assert cli("status", study).returncode == 0
    assert contents(study) == before
