"""Files that go from one system to another, and into Excel."""

import codecs
import csv
import errno
import os
import shutil
import sys
import threading
import unicodedata
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.files import disk, names
from facespace.files.ledger import checksum
from facespace.files.text import write_atomic
from facespace.files.writer import writing
from facespace.study.folder import Study
from facespace.study.stimulus_set import StimulusSet

FORBIDDEN = set('<>:"\\|?*')
DECOMPOSED = unicodedata.normalize("NFD", "Zoë")


def copied_to_windows(source, target):
    """Accents are composed, forbidden signs are replaced, and each file gains a `._` twin."""
    for path in source.rglob("*"):
        name = unicodedata.normalize("NFC", path.relative_to(source).as_posix())
        copy = target / "".join("_" if letter in FORBIDDEN else letter for letter in name)
        if path.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
            copy.with_name(f"._{copy.name}").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X\xff")
    return target


@pytest.fixture
def mac_study(tmp_path):
    images = tmp_path / "images"
    images.mkdir()
    for grey, face in enumerate([DECOMPOSED, "anna", "山田"]):
        Image.new("L", (8, 8), grey).save(images / f"{face}.png")
    study = tmp_path / "mac"
    facespace.new(study, "rate", images=images, settings={"instructions": f"{DECOMPOSED}.png"})
    Image.linear_gradient("L").save(study / f"{DECOMPOSED}.png")
    facespace.simulate(study, subjects=3)
    return study


def test_a_study_from_a_mac_keeps_its_images_sessions_and_fingerprint(mac_study, tmp_path):
    copy = Study.open(copied_to_windows(mac_study, tmp_path / "windows"))
    original = Study.open(mac_study)
    assert copy.fingerprint == original.fingerprint
    for file in original.stimulus_set.checksums:
        assert copy.stimulus_set.content(file) == (original.stimuli / file).read_bytes()
    assert "3 simulated subjects" in str(facespace.analyse(copy.folder))

    facespace.new(tmp_path / "second", "rate", images=copy.stimuli)
    assert len(Study(tmp_path / "second").stimulus_set.rows) == 3


def test_a_renamed_or_deep_image_is_found_and_a_missing_one_is_still_refused(tmp_path):
    folder = tmp_path / ("deep" * 25) / ("deep" * 25) / ("deep" * 25)
    reachable = names.without_length_limit(folder)
    reachable.mkdir(parents=True)
    (reachable / "who_.png").write_bytes(b"who")
    (reachable / "plain.png").write_bytes(b"plain")
    contents = {"who?.png": b"who", "plain.png": b"plain", "gone.png": b"gone"}
    rows = [{"file": file, "sha256": checksum(content)} for file, content in contents.items()]
    stimuli = StimulusSet(folder, rows)
    assert [stimuli.content(file) for file in ("who?.png", "plain.png")] == [b"who", b"plain"]
    with pytest.raises(FacespaceError, match=r"gone\.png is missing"):
        stimuli.content("gone.png")


def test_a_rerun_removes_its_own_file_though_a_copy_composed_the_name(tmp_path):
    with writing(tmp_path / "mac", "test") as draft:
        draft.write(f"{DECOMPOSED}.txt", "old")
    copy = copied_to_windows(tmp_path / "mac", tmp_path / "windows")
    with writing(copy, "test") as draft:
        draft.write("new.txt", "new")
    assert [path.name for path in copy.glob("[!.]*")] == ["new.txt"]


@given(st.lists(st.sampled_from([*'a. /:?*"<\\\t', "CON", "aux", "com1", "é"]), min_size=1))
def test_any_name_becomes_a_path_that_windows_allows(pieces):
    for part in names.path_stem("".join(pieces)).split("/"):
        assert not FORBIDDEN.intersection(part) and not part.endswith((".", " "))
        assert part.split(".")[0].rstrip() not in ("CON", "aux", "com1")
        assert not part.startswith(".")


def test_a_name_that_only_begins_as_a_device_does_is_kept():
    for name in ("conor.png", "aux 2.png", "com10.png", "anna.nul"):
        assert names.whole_name(name) == name


def test_only_tables_of_results_with_letters_beyond_ascii_start_with_a_mark(mac_study, tmp_path):
    trials = pd.concat(map(pd.read_csv, mac_study.glob("simulated/*.csv")))
    assert set(trials["face"]) >= {"山田"}
    facespace.analyse(mac_study)
    facespace.export(mac_study)

    for path in [*mac_study.rglob("*.csv"), *mac_study.rglob("*.tsv")]:
        content = path.read_bytes()
        is_result = path.parent.name in ("report", "export")
        needs_mark = is_result and not content.removeprefix(codecs.BOM_UTF8).isascii()
        assert content.startswith(codecs.BOM_UTF8) == needs_mark, path
    exported = mac_study / "export" / "trials.csv"
    assert exported.read_bytes().startswith(codecs.BOM_UTF8 + b"subject,")
    with exported.open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.reader(file)) == list(pd.read_csv(exported))


def test_piped_output_is_utf_8_whatever_the_code_page(cli, tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Zoë 山田 דוד is not a study" in cli("status", "Zoë 山田 דוד", env=environment).stderr


def test_on_a_mac_a_flush_reaches_the_drive_itself_where_it_can(tmp_path, monkeypatch):
    requests = []

    def refuse_as_a_network_drive(descriptor, request):
        requests.append((request, os.fstat(descriptor).st_size))
        raise OSError(errno.EINVAL, "Not supported")

    stand_in = SimpleNamespace(fcntl=refuse_as_a_network_drive, F_FULLFSYNC=51)
    monkeypatch.setitem(sys.modules, "fcntl", stand_in)
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    write_atomic(tmp_path / "a.txt", "text")
    assert requests == [(51, 4)] and (tmp_path / "a.txt").read_text() == "text"


def test_a_file_that_another_program_reads_for_a_moment_is_still_replaced(tmp_path):
    """Only Windows refuses at first, so only there can this fail."""
    path = tmp_path / "session.json"
    path.write_text("old")
    with path.open() as reader:
        closing = threading.Timer(0.1, reader.close)
        closing.start()
        write_atomic(path, "new")
        closing.join()
    assert path.read_text() == "new"


def test_a_path_too_long_for_windows_is_called_that(monkeypatch):
    monkeypatch.setattr(names, "sys", SimpleNamespace(platform="win32"))
    long, short = (FileNotFoundError(errno.ENOENT, "Missing", name) for name in ("a" * 270, "a"))
    assert "too long for Windows" in names.remedy_for(long, "Usual.")
    assert names.remedy_for(short, "Usual.") == "Usual."
