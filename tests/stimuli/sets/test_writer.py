import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facespace
from facespace import FacespaceError
from facespace.files.ledger import checksum
from facespace.files.names import file_stem
from facespace.stimuli.sets.writer import stale_tool_outputs, writing_set
from facespace.study.folder import Study


def write(folder, series, count, content=b"first"):
    with writing_set(folder, "tool") as writer:
        for number in range(count):
            writer.add(f"{series}_{number}.png", content, series=series, face="=1+1")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_shorter_run_leaves_no_stale_frame_and_spares_the_rest(tmp_path):
    (tmp_path / "a_notes.png").write_text("mine")
    write(tmp_path, "a", 4)
    write(tmp_path, "b", 1)
    write(tmp_path, "a", 2, b"second")
    files = contents(tmp_path)
    assert sorted(files) == ["a_0.png", "a_1.png", "a_notes.png", "b_0.png", "manifest.csv"]
    assert (files["a_1.png"], files["b_0.png"]) == (b"second", b"first")
    manifest = pd.read_csv(tmp_path / "manifest.csv")
    assert list(manifest)[:2] == ["file", "sha256"]
    assert list(manifest["file"]) == ["b_0.png", "a_0.png", "a_1.png"]
    assert set(manifest["face"]) == {"'=1+1"}


@pytest.mark.parametrize("name", ["a_0.png", "a_2.png", "b_0.png", "manifest.csv"])
def test_a_users_own_or_edited_file_is_never_lost(tmp_path, name):
    write(tmp_path, "a", 3)
    (tmp_path / name).write_text("face,note\nmy,work\n")
    before = contents(tmp_path)
    with pytest.raises(FacespaceError, match=f"{name}.*another folder"):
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
    with pytest.raises(KeyboardInterrupt), writing_set(tmp_path, "tool") as writer:
        writer.add("a_0.png", b"second", series="a")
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


def test_numbers_stay_numbers_through_any_number_of_runs(tmp_path):
    @settings(max_examples=10)
    @given(st.lists(st.floats(-500, 500) | st.integers(-500, 500), min_size=2, max_size=3))
    def check(percents):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        for run, percent in enumerate(percents):
            with writing_set(tmp_path / "out", "tool") as writer:
                writer.add(f"{run}.png", b"", percent=percent, face="-x")
        manifest = pd.read_csv(tmp_path / "out/manifest.csv", dtype=str)
        assert [float(cell) for cell in manifest["percent"]] == percents
        assert set(manifest["face"]) == {"'-x"}

    check()


def test_a_folder_of_release_1_is_mended_and_goes_on(tmp_path):
    lines = ["file,tool,series,shape_percent,texture_percent,sha256"]
    for row in ["c.png,caricature,,'-50.0,0", "m0.png,morph,m,50,'-10", "m1.png,morph,m,50,90"]:
        (tmp_path / row.split(",")[0]).write_bytes(b"old")
        lines.append(f"{row},{checksum(b'old')}")
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    write(tmp_path, "a", 1)
    manifest = pd.read_csv(tmp_path / "manifest.csv").iloc[:3]
    assert list(manifest["shape_percent"]) == [-50, 50, 50]
    assert list(manifest["percent"]) == [-50, -10, 90]
    write(tmp_path, "m", 1)
    assert sorted(contents(tmp_path)) == ["a_0.png", "c.png", "m_0.png", "manifest.csv"]


def test_outputs_of_another_build_and_of_removed_people_are_named(small_study, space, tmp_path):
    study = Study(shutil.copytree(small_study, tmp_path / "study"))
    facespace.morph(study.folder, "head001", "average", steps=1)
    facespace.average(study.folder, ["head001", "head002"], out=study.folder / "mine")
    facespace.caricature(study.folder, "head002")
    (study.folder / "tools/manifest.csv").write_text("my,own\n1,2\n")
    assert stale_tool_outputs(study, space) == []

    def rebuilt(**changes):
        return replace(space, record=space.record.model_copy(update=changes))

    oval = rebuilt(settings=space.settings.model_copy(update={"mask": "oval"}))
    assert sum("earlier build" in text for text in stale_tool_outputs(study, oval)) == 3
    without = rebuilt(source="other", photographs=space.record.photographs[1:])
    removed = [text for text in stale_tool_outputs(study, without) if "no longer" in text]
    assert [text.split()[0] for text in removed] == ["head001", "head001"]
    assert "average_head001+head002.png" in removed[0] and "to_average_000.png" in removed[1]
