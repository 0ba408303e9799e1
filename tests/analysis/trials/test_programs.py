"""Simulated trials, written as other programs write them, give the clean table's result."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from facespace import FacespaceError
from facespace.analysis.trials.loading import load

from ..makers import means_of, one, reasons, saved, simulated

TABLES = Path(__file__).with_name("tables")
CONTROL = pd.read_csv(TABLES / "control.csv")
ONE_MS_IN_A_CELL = 0.001 / 5  # the tables in milliseconds have two RTs rounded down
CLEAN = simulated(2, modes=("BTH", "PIX"), levels=(5, 15))
CLEAN.loc[[3, 40, 41], ["correct", "rt"]] = [0, None]  # timeouts


def assert_means(data, table, atol=0):
    """The data's cell means are those that pandas gives for the table."""
    cells = table.assign(error_rate=1 - table["correct"]).groupby(["subject", "components"])
    for measure, found in means_of(data).items():
        expected = cells[measure].mean().unstack()
        np.testing.assert_allclose(found.droplevel("mode").sort_index(), expected, atol=atol)


def advised_where(error):
    return re.search(r"`where='(.*)'`", str(error.value))[1]


@pytest.mark.parametrize(
    ("name", "unit", "left_out"),
    [
        ("psychopy_instructions", None, 6),
        ("jspsych_fixations", "ms", 72),
        ("gorilla_footer", "ms", 1),
        ("opensesame_practice", "ms", 12),
    ],
)
def test_rows_that_are_no_trials_or_are_practice_are_counted(name, unit, left_out):
    data = load(TABLES / f"{name}.csv", rt_unit=unit)
    assert_means(data, CONTROL, ONE_MS_IN_A_CELL)
    assert sum(row.trials for row in data.exclusions) == left_out


def test_fixation_rows_that_look_like_errors_need_where():
    with pytest.raises(FacespaceError, match="zone_type is 'fixation'") as error:
        load(TABLES / "gorilla_screens.csv", rt_unit="ms")
    data = load(TABLES / "gorilla_screens.csv", rt_unit="ms", where=advised_where(error))
    assert_means(data, CONTROL, ONE_MS_IN_A_CELL)


def test_an_rt_of_minus_one_is_a_timeout():
    data = load(TABLES / "timeouts_minus_one.csv", rt_unit="ms")
    table = pd.read_csv(TABLES / "timeouts_minus_one.csv")
    assert (data.analysed["status"] == "timeout").sum() == 5
    assert_means(data, table.assign(rt=table["rt"].replace(-1, np.nan) / 1000))


def test_a_mistyped_group_is_named_by_its_row():
    with pytest.raises(FacespaceError, match=r"row 2: mode is 'TEX\.'"):
        load(TABLES / "mode_typo.csv")


def test_block_0_is_practice_only_if_it_is_shorter(tmp_path):
    practice = CLEAN.query("trial <= 2").assign(block=0, rt=5.0)
    data = load(saved(pd.concat([practice, CLEAN]), tmp_path))
    assert_means(data, CLEAN)
    assert reasons(data)["01", "practice"] == 4
    assert_means(load(saved(CLEAN.assign(block=CLEAN["block"] - 1), tmp_path)), CLEAN)


def test_columns_that_only_resemble_practice_or_screens_change_nothing(tmp_path):
    table = CLEAN.assign(correct=np.random.default_rng(0).binomial(CLEAN["correct"], 0.6))
    table = table.assign(
        practice=np.where(table["mode"] == "BTH", "yes", "no"),  # which group had practised
        message=np.where(table["trial"] > 1, "Practice is over", "NA"),
        feedback=np.where(table["rt"].isna(), "too slow", np.where(table["correct"], "ok", "no")),
        incorrect=1 - table["correct"],
    )
    assert_means(load(saved(table, tmp_path)), table)
    assert_means(load(saved(one(table, "01"), tmp_path)), one(table, "01"))


def test_a_few_rts_that_are_alike_by_chance_are_no_screens(tmp_path):
    table = one(CLEAN, "01").dropna().groupby("components").head(4).assign(correct=1)
    table = table.assign(rt=[0.8, 0.81, 0.5, 1.4, 0.6, 1.1, 0.9, 2.0], key=list("ppqqqqqq"))
    assert_means(load(saved(table, tmp_path)), table)


def test_a_folder_has_a_file_for_each_subject_and_other_things(tmp_path):
    for subject, rows in CONTROL.groupby("subject"):
        saved(rows, tmp_path, f"{subject}.csv", sep=";" if subject == "p2" else ",")
    saved(one(CONTROL, "p1"), tmp_path, "p1 (1).csv")
    for name in ("aborted.csv", "._p1.csv", "p1.log"):
        (tmp_path / name).touch()
    data = load(tmp_path)
    assert_means(data, CONTROL)
    assert "A copy was ignored: p1 (1).csv, of p1.csv." in data.notes
    assert data.default_folder("report") == tmp_path.with_name(f"{tmp_path.name}_report")
    saved(one(CONTROL, "p1", "p7").rename(columns={"rt": "latency"}), tmp_path, "p7.csv")
    with pytest.raises(FacespaceError, match=r"p7\.csv has no column rt"):
        load(tmp_path)


def test_files_with_no_subject_column_are_subjects(tmp_path):
    for subject, rows in CONTROL.groupby("subject"):
        saved(rows.drop(columns="subject"), tmp_path, f"{subject}.csv")
    assert_means(load(tmp_path), CONTROL)


def each_trial(rows):
    """Two practice trials with wild values, and then the real ones."""
    for trial in rows[:2].assign(rt=7.0, correct=0).itertuples():
        yield True, trial
    for trial in rows.itertuples():
        yield False, trial


def milliseconds(trial, if_missed):
    return if_missed if np.isnan(trial.rt) else round(trial.rt * 1000, 1)


def test_psychopy(tmp_path):
    for subject, rows in CLEAN.groupby("subject"):
        lines = [{"welcome.keys": "space", "welcome.rt": 4.2}]
        for number, (is_practice, trial) in enumerate(each_trial(rows)):
            loop = "practice_trials" if is_practice else "trials"
            lines.append(
                {"components": trial.components, f"{loop}.thisRepN": 0, f"{loop}.thisN": number}
                | {"key_resp.keys": "None" if np.isnan(trial.rt) else "left"}
                | {"key_resp.corr": trial.correct, "key_resp.rt": trial.rt}
            )
        about = {"participant": subject, "mode": rows["mode"].iloc[0], "frameRate": 59.9, "": ""}
        table = pd.DataFrame([*lines, {"thanks.started": 99.1}]).assign(**about)
        saved(table, tmp_path, f"{subject}_faces_2026-03-02.csv", encoding="utf-8-sig")
    saved(table[:1].dropna(axis=1), tmp_path, "04_faces_aborted.csv")
    columns = {"subject": "participant", "rt": "key_resp.rt", "correct": "key_resp.corr"}
    with pytest.raises(FacespaceError, match="'subject': 'participant'"):
        load(tmp_path)
    assert_means(load(tmp_path, columns=columns), CLEAN)


def test_jspsych(tmp_path):
    lines = []
    for subject, rows in CLEAN.groupby("subject"):
        about = {"subject": subject, "mode": rows["mode"].iloc[0]}
        welcome = {"rt": 8211, "stimulus": '<p class="a">Welcome,\nand thanks</p>', "response": " "}
        lines += [about | {"trial_type": "preload"}, about | welcome]
        for is_practice, trial in each_trial(rows):
            lines.append(about | {"task": "fixation", "rt": "null", "response": "null"})
            lines.append(
                about
                | {"task": "practice_response" if is_practice else "response"}
                | {"stimulus": "A" * 140_000 if trial.Index == 9 else "face.png"}
                | {"components": trial.components, "rt": milliseconds(trial, "null")}
                | {"response": "null" if np.isnan(trial.rt) else "f"}
                | {"correct": "true" if trial.correct else "false"}
            )
    path = saved(pd.DataFrame(lines), tmp_path, quoting=csv.QUOTE_ALL)
    with pytest.raises(FacespaceError, match="`rt_unit='ms'`"):
        load(path)
    assert_means(load(path, rt_unit="ms"), CLEAN)


def test_eprime(tmp_path):
    lines = [
        {"ExperimentName": "faces", "Subject": subject, "Session": 1, "Mode": trial.mode}
        | {"Procedure[Block]": "PracProc" if is_practice else "BlockProc"}
        | {"Components": "NULL" if is_practice else trial.components}
        | {"Face.ACC": trial.correct, "Face.RT": milliseconds(trial, 0)}
        for subject, rows in CLEAN.groupby("subject")
        for is_practice, trial in each_trial(rows)
    ]
    path = tmp_path / "merged.txt"
    table = pd.DataFrame(lines).to_csv(sep="\t", index=False, lineterminator="\r\n")
    path.write_bytes(f"C:\\Data\\faces.emrg3\r\n{table}".encode("utf-16"))
    with pytest.raises(FacespaceError, match=r"'rt': 'face\.rt', 'correct': 'face\.acc'"):
        load(path)
    assert_means(load(path, columns={"rt": "Face.RT", "correct": "Face.ACC"}, rt_unit="ms"), CLEAN)
    path.write_bytes("*** Header Start ***\r\nVersionPersist: 1\r\n".encode("utf-16"))
    with pytest.raises(FacespaceError, match="E-DataAid"):
        load(path)


def test_opensesame(tmp_path):
    for subject, rows in CLEAN.groupby("subject"):
        lines = [
            {"acc": "undefined", "components": trial.components, "correct": trial.correct}
            | {"mode": trial.mode, "practice": "yes" if is_practice else "no"}
            | {"response": "None" if np.isnan(trial.rt) else "z"}
            | {"response_time": milliseconds(trial, 3000.4), "subject_nr": subject}
            for is_practice, trial in each_trial(rows)
        ]
        saved(pd.DataFrame(lines), tmp_path, f"subject-{subject}.csv")
    columns = {"subject": "subject_nr", "rt": "response_time"}
    assert_means(load(tmp_path, columns=columns, rt_unit="ms"), CLEAN)


def test_gorilla(tmp_path):
    rng = np.random.default_rng(0)
    lines = []
    for subject, rows in CLEAN.groupby("subject"):
        about = {"Participant Private ID": subject, "mode": rows["mode"].iloc[0], "Correct": 0}
        lines.append(about | {"Trial Number": "BEGIN TASK"})
        button = {"Zone Type": "continue_button", "display": "instructions", "Reaction Time": 6021}
        lines.append(about | button)
        for is_practice, trial in each_trial(rows):
            row = about | {"components": trial.components}
            row["display"] = "practice" if is_practice else "trial"
            lines.append(row | {"Zone Type": "fixation", "Reaction Time": rng.uniform(400, 900)})
            answer = {"Zone Type": "response_keyboard_single", "Attempt": 1}
            if np.isnan(trial.rt):
                answer = {"Zone Type": "timelimit_screen", "Timed Out": 1}
            rt = milliseconds(trial, 3000.2)
            lines.append(row | answer | {"Correct": trial.correct, "Reaction Time": rt})
        lines.append(about | {"Trial Number": "END TASK"})
    table = pd.DataFrame(lines).rename_axis("Event Index")
    path = tmp_path / "data_exp_1-v2_task-abcd.csv"
    path.write_text(table.to_csv() + "END OF FILE\n", "utf-8-sig")
    columns = {"subject": "Participant Private ID", "rt": "Reaction Time"}
    with pytest.raises(FacespaceError, match="'continue_button' and 'fixation'") as error:
        load(path, columns=columns, rt_unit="ms")
    assert_means(load(path, columns=columns, rt_unit="ms", where=advised_where(error)), CLEAN)
