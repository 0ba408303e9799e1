import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.stimuli.sets.output import file_stem, writing


def write(folder, series, count, content=b"first"):
    with writing(folder, "tool") as output:
        for number in range(count):
            output.add(f"{series}_{number}.png", content, series, face="=1+1")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_shorter_run_leaves_no_stale_frame_and_spares_the_rest(tmp_path):
    (tmp_path / "a_notes.png").write_text("mine")
    write(tmp_path, "a", 4)
    write(tmp_path, "b", 1)
    write(tmp_path, "a", 2, b"second")
    files = contents(tmp_path)
    assert sorted(files) == ["a_0.png", "a_1.png", "a_notes.png", "b_0.png", "manifest.csv"]
    assert (files["a_1.png"], files["b_0.png"]) == (b"second", b"first")
    manifest = pd.read_csv(tmp_path / "manifest.csv")
    assert list(manifest["file"]) == ["b_0.png", "a_0.png", "a_1.png"]
    assert set(manifest["face"]) == {"'=1+1"}


@pytest.mark.parametrize("name", ["a_0.png", "a_2.png", "b_0.png", "manifest.csv"])
def test_a_users_own_or_edited_file_is_never_lost(tmp_path, name):
    write(tmp_path, "a", 3)
    (tmp_path / name).write_text("face,note\nmy,work\n")
    before = contents(tmp_path)
    with pytest.raises(FacespaceError, match=f"{name}.*--out"):
        write(tmp_path, "b" if name[0] == "b" else "a", 1, b"second")
    assert contents(tmp_path) == before


def test_a_manifest_that_a_spreadsheet_saved_still_serves(tmp_path):
    write(tmp_path, "a", 3)
    manifest = tmp_path / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(",", ";"), "utf-8-sig")
    write(tmp_path, "a", 1, b"second")
    assert sorted(contents(tmp_path)) == ["a_0.png", "manifest.csv"]


def test_a_manifest_cannot_remove_a_file_elsewhere(tmp_path):
    write(folder := tmp_path / "out", "a", 2)
    (folder / "a_1.png").rename(tmp_path / "a_1.png")
    manifest = folder / "manifest.csv"
    manifest.write_text(manifest.read_text().replace("a_1", "../a_1"))
    write(folder, "a", 1)
    assert (tmp_path / "a_1.png").exists()


def test_a_failure_leaves_the_folder_as_it_was(tmp_path):
    write(tmp_path, "a", 2)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt), writing(tmp_path, "tool") as output:
        output.add("a_0.png", b"second", "a")
        raise KeyboardInterrupt
    assert contents(tmp_path) == before


@pytest.mark.parametrize("inside", ["stimuli", "space/mine", "Stimuli/ORIG", "sessions"])
def test_a_studys_own_folders_are_refused(tmp_path, inside):
    (tmp_path / "study.toml").touch()
    with pytest.raises(FacespaceError, match="kept for the study's own files"):
        write(tmp_path / inside, "a", 1)
    assert list(contents(tmp_path)) == ["study.toml"]


@given(st.text('ab./\\:*"\n\0 é顔', min_size=1, max_size=100), st.sampled_from("/:_a"))
def test_any_text_makes_a_safe_name_of_its_own(text, last):
    stem = file_stem(text + last)
    assert not re.search(r'^\.|[\\/:*"\n\0]', stem) and len(stem.encode()) < 70
    assert stem != file_stem(text + "?")
