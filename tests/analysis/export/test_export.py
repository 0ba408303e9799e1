import getpass
import json
import os
import platform
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.analysis.export.columns import spss_names
from facespace.analysis.export.tables import export
from facespace.analysis.trials.loading import load

from ...folders import text_in
from ..makers import add_sessions, edit, make_own_study, means_of, one, saved

needs_validator = pytest.mark.not_on_windows("the BIDS validator is not installed under Wine")


def validated(folder):
    """The validator's summary of a data set in which it finds no error."""
    validator = Path(sysconfig.get_path("scripts")) / "bids-validator-deno"
    run = subprocess.run(
        [validator, folder, "--format", "json"],
        capture_output=True,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    report = json.loads(run.stdout)
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
    assert run.returncode == 0
    return report["summary"]


def test_the_tables_hold_what_is_analysed(study, trials):
    done = export(study.folder)
    means = means_of(load(study.folder))
    pd.testing.assert_frame_equal(means_of(load(done.trials))["rt"], means["rt"])
    wide = pd.read_csv(done.cell_means, dtype={"subject": str}).set_index("subject")
    block = trials.query("subject == '07' and components == 15")
    assert list(wide)[:3] == ["mode", "rt_REC05", "rt_REC15"] and len(wide) == 12
    found = wide.loc["07", ["rt_REC15", "error_rate_REC15"]].tolist()
    assert found == pytest.approx([block["rt"].mean(), 1 - block["correct"].mean()])


def test_a_withdrawn_subject_leaves_no_trace_even_of_an_earlier_export(study, trials):
    versions = {"system": platform.node(), "user": getpass.getuser()}
    path = add_sessions(study, trials[:36].assign(subject="Zoe"), versions=versions)
    folder = export(study.folder).bids.parent
    text = text_in(folder)
    assert "sub-Zoe" in text
    assert not any(word in text for word in (*versions.values(), study.folder.name))
    edit(path, withdrawn="migraine")
    assert "Zoe" in str(export(study.folder))
    assert "Zoe" not in text_in(folder) and "migraine" not in text_in(folder)


def test_what_the_lab_added_to_the_data_set_survives_the_next_export(study):
    folder = export(study.folder).bids
    edit(folder / "dataset_description.json", License="CC0", Name="Our faces")
    (folder / "README").write_bytes((folder / "README").read_bytes() + b"Our consent form")
    (folder / "CHANGES").write_text("First release")
    export(study.folder)
    assert all(text in text_in(folder) for text in ("CC0", "consent form", "First release"))
    assert json.loads((folder / "dataset_description.json").read_bytes())["Name"] == "Our faces"
    (folder / "dataset_description.json").write_text("{ Written by facespace export")
    with pytest.raises(FacespaceError, match="not valid JSON"):
        export(study.folder)


@needs_validator
def test_the_bids_validator_finds_no_error(study, trials, tmp_path):
    rows = trials[:36].assign(subject="=Zoë 1", status="ok", face='a\t"b', onset=1.5, file="a.png")
    rows.loc[0, ["status", "correct", "rt"]] = ["timeout", 0, None]
    rows = pd.concat([rows[1:3].assign(block=0, status="practice"), rows])
    add_sessions(study, rows, participant={"age": 93, "gender": "woman"}, instructions="Go")
    add_sessions(study, trials[:5].assign(subject="partial"))
    folder = export(study.folder).bids
    assert len(validated(folder)["subjects"]) == 14

    people = pd.read_csv(folder / "participants.tsv", sep="\t").set_index("subject")
    label, age = people.loc["'=Zoë 1", ["participant_id", "age"]]
    logged = pd.read_csv(next(folder.glob(f"{label}/beh/*.tsv")), sep="\t")
    assert age == 89 and logged["excluded"].count() == 2 and logged["face"][0] == 'a "b'
    assert logged["response_time"].tolist() == pytest.approx(rows["rt"].tolist(), nan_ok=True)


def test_the_command_marks_simulated_data_in_every_row(printed_by, trials, tmp_path):
    out = tmp_path / "out"
    printed = printed_by("export", saved(trials, tmp_path), "--out", out, "--data", "simulated")
    assert "12 simulated subjects" in printed
    tables = list(out.rglob("*.?sv"))
    assert len(tables) == 15
    for table in tables:
        assert all("simulated" in line for line in table.read_text().splitlines()[1:])


def test_nothing_of_the_users_is_overwritten(trials, tmp_path):
    table = saved(trials, tmp_path)
    before = table.read_bytes()
    with pytest.raises(FacespaceError, match=r"trials\.csv, which facespace did not write"):
        export(table, out=tmp_path, rules={"rt_min_s": 0.5})
    done = export(table)
    with pytest.raises(FacespaceError, match="would replace"):
        export(done.trials, out=done.trials.parent)
    assert table.read_bytes() == before


def test_other_data_never_replace_a_real_export(study, trials, tmp_path):
    add_sessions(study, trials.assign(rt=9), "simulated")
    folder = export(study.folder).trials.parent
    before = text_in(folder)
    assert export(study.folder, data="simulated").trials.parent.name == "export_simulated"
    with pytest.raises(FacespaceError, match=r"real data, which these simulated data would"):
        export(study.folder, data="simulated", out=folder)
    with pytest.raises(FacespaceError, match="another source"):
        export(saved(trials, tmp_path), out=folder)
    assert text_in(folder) == before
    renamed = study.folder.rename(tmp_path / "renamed")
    assert "11 real subjects" in str(export(renamed, rules={"exclude_subjects": "01"}))


def test_tables_with_one_name_are_two_sources(trials, tmp_path):
    for lab in ("first", "second"):
        (tmp_path / lab).mkdir()
        saved(trials[:72], tmp_path / lab)
    for _ in range(2):
        export(tmp_path / "first/trials.csv", out=tmp_path / "out")
    with pytest.raises(FacespaceError, match="another source"):
        export(tmp_path / "second/trials.csv", out=tmp_path / "out")
    assert "first" not in text_in(tmp_path / "out")


def test_real_data_replace_a_simulated_export_and_its_mark(empty_study, trials):
    add_sessions(empty_study, one(trials, "01", "madeup"), "simulated")
    readme = export(empty_study.folder).bids / "README"
    assert "(simulated data)." in readme.read_text()
    readme.write_text(readme.read_text() + "Our consent form")
    add_sessions(empty_study, one(trials, "01"))
    export(empty_study.folder)
    assert "simulated data" not in readme.read_text() and "consent form" in readme.read_text()
    assert "madeup" not in text_in(empty_study.folder / "export")


def test_when_everybody_withdraws_an_export_elsewhere_is_emptied(empty_study, trials, tmp_path):
    path = add_sessions(empty_study, one(trials, "01", "Zoe"))
    out = tmp_path / "shared"
    export(empty_study.folder, out=out)
    with pytest.raises(FacespaceError, match="no subject to export"):
        export(empty_study.folder, out=out, rules={"exclude_subjects": "Zoe"})
    assert "Zoe" in text_in(out)
    edit(path, withdrawn="asked to")
    with pytest.raises(FacespaceError, match="was removed"):
        export(empty_study.folder, out=out)
    assert "Zoe" not in text_in(out)


def test_an_export_with_no_record_as_release_1_left_it_is_exported_over(study, trials):
    add_sessions(study, trials, "simulated")
    folder = export(study.folder).trials.parent
    (study.folder / ".written.json").unlink()
    with pytest.raises(FacespaceError, match="export of real data"):
        export(study.folder, data="simulated", out=folder)
    assert "export_earlier" in str(export(study.folder, rules={"exclude_subjects": "01"}))
    assert pd.read_csv(folder / "trials.csv")["subject"].nunique() == 11


def test_a_pause_has_its_rt_only_in_the_raw_record(trials, tmp_path):
    trials.loc[0, ["rt", "correct"]] = [300, 1]
    done = export(saved(trials[:72], tmp_path))
    raw = pd.read_csv(next(done.bids.glob("sub-01/beh/*.tsv")), sep="\t")
    assert raw.loc[0, ["response_time", "status"]].tolist() == [300, "pause"]
    again = load(done.trials)
    assert again.pauses == 1 and again.analysed["rt"].max() == trials["rt"][1:72].max()


@needs_validator
def test_a_labs_own_study_is_exported_in_its_own_words(tmp_path):
    study = make_own_study(tmp_path / "own", "rate", responses=[-3, 3], between="age")
    done = export(study)
    assert validated(done.bids)["tasks"] == ["rate"]
    text = text_in(done.trials.parent)
    assert not any(word in text for word in ("reconstruction", "Troje", "components", "'-"))
    logs = pd.concat(map(pd.read_csv, study.glob("simulated/*.csv"))).query("status == 'ok'")
    expected = logs.query("morph == -50").groupby("subject")["response"].mean()
    wide = pd.read_csv(done.cell_means, index_col="subject")
    assert wide["response_morph_minus50"].to_dict() == pytest.approx(expected.to_dict())
    assert pd.read_csv(done.trials)["response"].dtype == int


@given(st.lists(st.text(max_size=70) | st.sampled_from(["by", "a b", "A_B", "5"]), max_size=8))
def test_any_names_become_distinct_ones_that_spss_accepts(names):
    safe = spss_names(names)
    assert len({name.casefold() for name in safe}) == len(names)
    for name in safe:
        assert name[0].isalpha() and name.replace("_", "").isalnum() and name != "by"
        assert len(name.encode()) <= 64 and not name.endswith("_")
