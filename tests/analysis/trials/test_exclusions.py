import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.analysis.trials.loading import load

from ..makers import (
    add_sessions,
    edit,
    means_of,
    one,
    reasons,
    saved,
    simulated,
    subjects,
)

EVERYONE = {f"{n:02}" for n in range(1, 13)}


def test_sessions_and_their_table_give_the_same_means(study, trials, tmp_path):
    data = load(study.folder)
    assert (data.kind, data.exclusions, data.notes) == ("real", [], [])
    for measure, table in means_of(load(saved(trials, tmp_path))).items():
        pd.testing.assert_frame_equal(means_of(data)[measure], table)


def test_withdrawn_and_unfinished_sessions_are_counted(study, trials):
    edit(study.folder / "sessions/001_a.json", withdrawn="felt ill")
    torn = study.folder / "sessions/002_a.csv"
    torn.write_bytes(torn.read_bytes()[:-9])
    (study.folder / "sessions/003_a.csv").unlink()
    (study.folder / "sessions/004_a.json").unlink()
    data = load(study.folder)
    assert subjects(data) == EVERYONE - {"01", "02", "03", "04"}
    assert reasons(data) == {
        ("01", "withdrawn"): 36,
        ("02", "unfinished block"): 35,
        ("03", "unfinished block"): 0,
    }
    assert "004_a.csv is not analysed" in data.notes[0]
    assert "02" in subjects(load(study.folder, rules={"min_block_share": 0.9}))


def test_practice_is_left_out_and_a_timeout_is_an_error_with_no_rt(empty_study, trials):
    rows = one(trials, "01").assign(status="ok", correct=1, rt=1.0)
    rows.loc[0, ["status", "correct", "rt"]] = ["timeout", 0, None]
    rows.loc[1, ["status", "rt"]] = ["repeated", 12.0]
    add_sessions(empty_study, pd.concat([rows[:3].assign(block=0, status="practice"), rows]))
    data = load(empty_study.folder)
    means = means_of(data)
    assert reasons(data) == {("01", "practice"): 3}
    assert (means["rt"].iloc[0, 0], means["error_rate"].iloc[0, 0]) == pytest.approx((2, 1 / 12))
    data = load(empty_study.folder, rules={"exclude_repeated": True})
    assert means_of(data)["rt"].iloc[0, 0] == 1


def test_a_log_that_a_spreadsheet_saved_again_is_read(study):
    before = means_of(load(study.folder))["rt"]
    log = study.folder / "sessions/001_a.csv"
    pd.read_csv(log).to_csv(log, sep=";", decimal=",", index=False, encoding="utf-16")
    pd.testing.assert_frame_equal(means_of(load(study.folder))["rt"], before)


def test_a_bad_value_in_a_log_is_named_unless_its_subject_withdrew(study, trials):
    path = add_sessions(study, one(trials, "01", "13").assign(rt="?"))
    with pytest.raises(FacespaceError, match=r"013_a\.csv, row 2: rt is '\?'"):
        load(study.folder)
    edit(path, withdrawn="")
    assert subjects(load(study.folder)) == EVERYONE


def test_a_copy_of_a_session_counts_once_and_keeps_its_withdrawal(study):
    folder = study.folder / "sessions"
    for suffix in (".csv", ".json"):
        shutil.copy(folder / f"001_a{suffix}", folder / f"001_a - Copy{suffix}")
    (folder / "001_a.csv").write_bytes((folder / "001_a.csv").read_bytes()[:500])
    data = load(study.folder)
    assert subjects(data) == EVERYONE and data.exclusions == []
    assert data.notes == ["A copy was ignored: 001_a, of 001_a - Copy."]
    edit(folder / "001_a.json", withdrawn="asked to")
    assert subjects(load(study.folder)) == EVERYONE - {"01"}


def test_booths_copied_together_are_one_study_with_their_clashes_named(study, trials):
    add_sessions(study, one(trials, "01", "Ünal"), booth="b", slot=1)
    add_sessions(study, one(trials, "02", "üNAL"), booth="c")
    add_sessions(study, one(trials, "03").assign(rt=9), booth="b")
    add_sessions(study, one(trials, "04", "other"), booth="b", fingerprint="beef")
    data = load(study.folder)
    assert subjects(data) == EVERYONE | {"Ünal"} and data.analysed["rt"].ne(9).all()
    assert reasons(data) == {
        ("üNAL", "one ID in two groups"): 36,
        ("03", "duplicate session"): 36,
        ("other", "different fingerprint"): 36,
    }
    assert "01 and Ünal share slot 1" in data.notes[0]
    separate = load(study.folder, rules={"separate_ids": True})
    assert subjects(separate) - subjects(data) == {"Ünal (2)", "03 (2)"}
    assert subjects(load(study.folder, rules={"fingerprint": "beef"})) == {"other"}
    with pytest.raises(FacespaceError, match="`fingerprint` to one of"):
        load(study.folder, rules={"fingerprint": "f00d"})


def test_real_sessions_come_first_and_pilots_only_when_asked_for(empty_study, trials):
    folder = empty_study.folder
    add_sessions(empty_study, one(trials, "01", "pilot"), "pilot")
    with pytest.raises(FacespaceError, match="no real or simulated sessions"):
        load(folder)
    stray = add_sessions(empty_study, trials, "simulated")
    assert (load(folder).kind, subjects(load(folder))) == ("simulated", EVERYONE)
    add_sessions(empty_study, one(trials, "01", "Ann"))
    for file in (stray, stray.with_suffix(".csv")):
        shutil.copy(file, folder / "sessions")
    assert (load(folder).kind, subjects(load(folder))) == ("real", {"Ann"})
    assert reasons(load(folder)) == {("12", "simulated, not real"): 36}
    assert subjects(load(folder, data="pilot")) == {"pilot"}


def test_stale_simulated_sessions_are_refused(empty_study, trials):
    add_sessions(empty_study, trials, "simulated", fingerprint="old")
    with pytest.raises(FacespaceError, match=r"stale.*facespace simulate"):
        load(empty_study.folder)


def test_faults_in_a_table_are_found_and_named(trials, tmp_path):
    parts = [
        trials.drop(index=range(1, 12)),  # a block of one trial
        one(trials, "02"),
        one(trials, "07", "03"),
        one(trials, "05", "04"),
    ]
    data = load(saved(pd.concat(parts), tmp_path))
    assert subjects(data) == EVERYONE - {"01", "03", "04"}
    assert reasons(data) == {
        ("01", "unfinished block"): 25,
        ("02", "duplicate row"): 36,
        ("03", "duplicate session"): 72,
        ("04", "one ID in two groups"): 72,
    }


def test_ids_that_restart_in_each_group_need_a_word_from_the_user(trials, tmp_path):
    path = saved(trials.assign(subject=(trials["subject"].astype(int) - 1) // 4), tmp_path)
    with pytest.raises(FacespaceError, match=r"one ID in two groups.*separate_ids"):
        load(path)
    assert len(subjects(load(path, rules={"separate_ids": "true"}))) == 12


def test_a_subject_at_chance_is_named_and_stays_unless_a_rule_says_otherwise(trials, tmp_path):
    trials.loc[trials["subject"] == "05", "correct"] = trials["trial"] % 2
    path = saved(trials, tmp_path)
    assert subjects(load(path)) == EVERYONE
    assert "(50%, assuming two choices) for subject 05 (50.0% errors)" in load(path).notes[0]
    for rule in ({"exclude_at_chance": True}, {"max_error_rate": 0.4}, {"exclude_subjects": "05"}):
        assert subjects(load(path, rules=rule)) == EVERYONE - {"05"}
    with pytest.raises(FacespaceError, match="names 5, who is not in"):
        load(path, rules={"exclude_subjects": "5"})


def test_trimming_comes_from_the_settings_file_and_options_override_it(study, trials):
    text = study.settings_file.read_text(encoding="utf-8")
    study.settings_file.write_text(text.replace('rt_min_s = ""', "rt_min_s = 0.6"), "utf-8")
    assert len(load(study.folder).analysed) == (trials["rt"] >= 0.6).sum() < len(trials)
    z = trials.groupby(["subject", "components"])["rt"].transform(
        lambda x: (x - x.mean()) / x.std()
    )
    data = load(study.folder, rules={"rt_min_s": "", "rt_max_sd": 2})
    assert data.analysed["rt"].tolist() == trials["rt"][z.abs() <= 2].tolist()


def test_a_published_table_loses_only_a_subject_with_under_half_a_cell(tmp_path):
    rng = np.random.default_rng(1)
    lengths = {(s, level): rng.integers(42, 60) for s in range(10) for level in (5, 15)}
    lengths[3, 15], lengths[4, 15] = 20, 28
    rows = [
        (f"p{s}", ("TEX", "PIX")[s % 2], level, 1, rng.uniform(0.5, 2))
        for (s, level), length in lengths.items()
        for _ in range(length)
    ]
    table = pd.DataFrame(rows, columns=["subject", "mode", "components", "correct", "rt"])
    path = saved(table, tmp_path)
    (left_out,) = load(path).exclusions
    assert left_out.subject == "p3" and "REC15 has 20 of the usual" in left_out.detail
    strict = load(path, rules={"min_block_share": 0.7})
    assert {row.subject for row in strict.exclusions} == {"p3", "p4"}


@pytest.mark.parametrize("as_table", [False, True])
def test_a_pause_is_left_out_of_rt_alone(empty_study, trials, tmp_path, as_table):
    trials.loc[0, ["rt", "correct"]] = [300, 0]
    trials.loc[13, "rt"] = 29  # slow, but under 30 s
    trials.loc[36:47, "rt"] = [5] * 11 + [40]  # over 30 s, but not ten medians
    add_sessions(empty_study, trials)
    source = saved(trials, tmp_path) if as_table else empty_study.folder
    data = load(source)
    assert data.pauses == 1 and "1 pause" in data.notes[0] and data.exclusions == []
    assert data.analysed["rt"].sum() == pytest.approx(trials["rt"][1:].sum())
    assert data.analysed["correct"].tolist() == trials["correct"].tolist()
    assert load(source, rules={"keep_pauses": True}).analysed["rt"].max() == 300


@pytest.mark.parametrize("damaged", [slice(0, 35), slice(4, 4)])
def test_lost_decimal_marks_are_refused_in_a_session_as_in_a_table(study, damaged):
    log = study.folder / "sessions/001_a.csv"
    table = pd.read_csv(log, dtype=str)
    table.loc[damaged, "rt"] = "1704023"
    table.to_csv(log, index=False, sep=";")
    for source in (study.folder, log):
        with pytest.raises(FacespaceError, match=r"001_a.csv, row \d: rt is '1704023'.*decimal"):
            load(source)


def test_finished_sessions_decide_the_fingerprint(empty_study, trials):
    for n in range(7):
        add_sessions(empty_study, one(trials, "01", f"stub{n}")[:2])
    add_sessions(empty_study, trials[trials["subject"] <= "02"])
    later = trials[trials["subject"] >= "05"]
    add_sessions(empty_study, later, fingerprint="beef")
    assert subjects(load(empty_study.folder)) == set(later["subject"])


@pytest.mark.parametrize("length", [0, 5])
def test_a_whole_session_counts_after_a_false_start_with_its_id(empty_study, trials, length):
    log = add_sessions(empty_study, one(trials, "01").assign(rt=9)).with_suffix(".csv")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[: 1 + length]))
    add_sessions(empty_study, one(trials, "01"))
    data = load(empty_study.folder)
    assert data.analysed["rt"].tolist() == one(trials, "01")["rt"].tolist()
    assert reasons(data) == ({("01", "duplicate session"): 5} if length else {})


def test_where_chooses_among_a_studys_finished_sessions(study, trials):
    add_sessions(study, one(trials, "01", "partial")[:30])
    data = load(study.folder, where=["mode=tex,PIX", "block=1"])
    wanted = trials.query("mode in ('TEX', 'PIX') and block == 1")
    assert data.analysed["rt"].tolist() == wanted["rt"].tolist()
    assert data.design.factors[0].levels == ("TEX", "PIX")
    assert reasons(data)["partial", "unfinished block"] == 12


def test_a_folder_of_sessions_is_not_read_as_plain_tables(study):
    with pytest.raises(FacespaceError, match="withdrawals are respected"):
        load(study.folder / "sessions")


TRIALS = simulated(2, modes=("BTH", "PIX"))


@settings(max_examples=12)
@given(
    dropped=st.sets(st.integers(0, 71), max_size=4),
    doubled=st.sets(st.integers(0, 143), max_size=4),
    rules=st.fixed_dictionaries(
        {},
        optional={
            "rt_min_s": st.floats(0.1, 1),
            "rt_max_s": st.floats(1.5, 3),
            "rt_max_sd": st.floats(1, 3),
            "min_block_share": st.floats(0.5, 1),
        },
    ),
)
def test_every_trial_is_analysed_or_counted(tmp_path_factory, dropped, doubled, rules):
    table = pd.concat([TRIALS.drop(index=list(dropped)), TRIALS.loc[list(doubled)]])
    try:
        data = load(saved(table, tmp_path_factory.mktemp("table")), rules=rules)
    except FacespaceError as error:
        assert "No subject" in str(error)
        return
    assert len(data.analysed) + sum(row.trials for row in data.exclusions) == len(table)
    assert len(data.analysed) == len(data.analysed.drop_duplicates(["subject", "block", "trial"]))
