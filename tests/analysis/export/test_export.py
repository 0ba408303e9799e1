import getpass
import json
import os
import platform
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from facespace import FacespaceError
from facespace.analysis.export.tables import export
from facespace.analysis.trials.cells import cell_means
from facespace.analysis.trials.exclusions import load

from ..makers import add_sessions, edit, saved


def everything(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return "\n".join(f"{file.relative_to(folder)}\n{file.read_text('utf-8')}" for file in files)


def test_the_tables_hold_what_is_analysed(study, trials):
    done = export(study.folder)
    means = cell_means(load(study.folder).analysed)
    pd.testing.assert_frame_equal(cell_means(load(done.trials).analysed)["rt"], means["rt"])
    wide = pd.read_csv(done.cell_means, dtype={"subject": str}).set_index("subject")
    block = trials.query("subject == '07' and components == 15")
    assert list(wide)[:3] == ["mode", "rt_REC05", "rt_REC15"] and len(wide) == 12
    found = wide.loc["07", ["rt_REC15", "error_rate_REC15"]].tolist()
    assert found == pytest.approx([block["rt"].mean(), 1 - block["correct"].mean()])


def test_a_withdrawn_subject_leaves_no_trace_even_of_an_earlier_export(study, trials):
    versions = {"system": platform.node(), "user": getpass.getuser()}
    path = add_sessions(study, trials[:36].assign(subject="Zoe"), versions=versions)
    folder = export(study.folder).bids.parent
    text = everything(folder)
    assert "sub-Zoe" in text
    assert not any(word in text for word in (*versions.values(), study.folder.name))
    edit(path, withdrawn="migraine")
    assert "Zoe" in str(export(study.folder))
    assert "Zoe" not in everything(folder) and "migraine" not in everything(folder)


def test_what_the_lab_added_to_the_data_set_survives_the_next_export(study):
    folder = export(study.folder).bids
    edit(folder / "dataset_description.json", License="CC0")
    (folder / "README").write_bytes((folder / "README").read_bytes() + b"Our consent form")
    (folder / "CHANGES").write_text("First release")
    export(study.folder)
    assert all(text in everything(folder) for text in ("CC0", "consent form", "First release"))
    (folder / "dataset_description.json").write_text("{ Written by facespace export")
    with pytest.raises(FacespaceError, match="not valid JSON"):
        export(study.folder)


def test_the_bids_validator_finds_no_error(study, trials, tmp_path):
    rows = trials[:36].assign(subject="=Zoë 1", status="ok", face='a\t"b', onset=1.5, file="a.png")
    rows.loc[0, ["status", "correct", "rt"]] = ["timeout", 0, None]
    rows = pd.concat([rows[1:3].assign(block=0, status="practice"), rows])
    add_sessions(study, rows, participant={"age": 93, "gender": "woman"}, instructions="Go")
    add_sessions(study, trials[:5].assign(subject="partial"))
    folder = export(study.folder).bids
    validator = Path(sysconfig.get_path("scripts")) / "bids-validator-deno"
    run = subprocess.run(
        [validator, folder, "--format", "json"],
        capture_output=True,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    report = json.loads(run.stdout)
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
    assert run.returncode == 0 and len(report["summary"]["subjects"]) == 14

    people = pd.read_csv(folder / "participants.tsv", sep="\t").set_index("subject")
    label, age = people.loc["'=Zoë 1", ["participant_id", "age"]]
    logged = pd.read_csv(next(folder.glob(f"{label}/beh/*.tsv")), sep="\t")
    assert age == 89 and logged["excluded"].count() == 2 and logged["face"][0] == 'a "b'
    assert logged["response_time"].tolist() == pytest.approx(rows["rt"].tolist(), nan_ok=True)


def test_the_command_marks_simulated_data_in_every_row(cli, trials, tmp_path):
    out = tmp_path / "out"
    run = cli("export", saved(trials, tmp_path), "--out", out, "--data", "simulated")
    assert "12 simulated subjects" in run.stdout
    tables = list(out.rglob("*.?sv"))
    assert len(tables) == 15
    for table in tables:
        assert all("simulated" in line for line in table.read_text().splitlines()[1:])


def test_nothing_of_the_users_is_overwritten(trials, tmp_path):
    with pytest.raises(FacespaceError, match="would replace"):
        export(saved(trials, tmp_path), out=tmp_path)
    (tmp_path / "out/bids").mkdir(parents=True)
    scan = saved(trials, tmp_path / "out/bids")
    for source, message in ((tmp_path / "trials.csv", "already holds bids"), (scan, "Writing to")):
        with pytest.raises(FacespaceError, match=message):
            export(source, out=tmp_path / "out")
    assert scan.exists()
