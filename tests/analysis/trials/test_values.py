import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facespace import FacespaceError
from facespace.analysis.trials.loading import load

from ..makers import means_of, reasons, saved, simulated

CLEAN = simulated(2, modes=("BTH", "PIX"))


def assert_same_as_clean(path, **options):
    found = means_of(load(path, **options))
    cells = CLEAN.assign(error_rate=1 - CLEAN["correct"]).groupby(["mode", "subject", "components"])
    for measure, table in found.items():
        pd.testing.assert_frame_equal(table, cells[measure].mean().unstack(), rtol=1e-12)


@settings(max_examples=15)
@given(
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Gesichter, März; Labor 2\n\n", "sep=;\n"]),
    header=st.sampled_from([str, str.upper, " {} ".format]),
    truth=st.sampled_from([("0", "1"), ("FALSE", "TRUE"), ("Falsch", "Wahr"), ("0.0", "1.0")]),
    level=st.sampled_from(["{}", "REC{:02}", "rec{}", "{}.0"]),
    in_ms=st.booleans(),
    order=st.permutations([*CLEAN, "note"]),
)
def test_tables_as_people_save_them_give_the_same_result(
    tmp_path_factory,
    separator,
    decimal,
    encoding,
    newline,
    title,
    header,
    truth,
    level,
    in_ms,
    order,
):
    table = CLEAN.assign(
        correct=CLEAN["correct"].map(truth.__getitem__),
        components=CLEAN["components"].map(level.format),
        rt=(CLEAN["rt"] * (1000 if in_ms else 1)).round(4),
        mode=CLEAN["mode"].str.lower().where(CLEAN["trial"] > 3, CLEAN["mode"] + " "),
        note='müde; "sehr", ja',
    )[order].rename(columns=header)
    lines = table.to_csv(index=False, sep=separator, decimal=decimal).splitlines()
    lines[20:20] = ["", separator * 8, lines[0]]
    path = tmp_path_factory.mktemp("table") / "trials.csv"
    path.write_text(title + "\n".join(lines), encoding=encoding, newline=newline)
    assert_same_as_clean(path, rt_unit="ms" if in_ms else None)


def test_a_workbook_with_other_column_names(tmp_path):
    names = {"subject": "Participant ID", "rt": "Latency (ms)", "components": "Quality"}
    table = CLEAN.assign(rt=CLEAN["rt"] * 1000, correct=CLEAN["correct"] == 1)
    path = tmp_path / "trials.xlsx"
    table.rename(columns=names).to_excel(path, index=False, startrow=2, startcol=1)
    with pytest.raises(
        FacespaceError,
        match=r"'subject': 'participant_id', 'rt': 'latency_",
    ):
        load(path)
    del names["components"]
    assert_same_as_clean(path, columns=names, rt_unit="ms")


def test_five_columns_are_enough(tmp_path):
    assert_same_as_clean(saved(CLEAN.drop(columns=["block", "trial", "face"]), tmp_path))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *[("rt", v) for v in ("slow", "-1", "0", "inf", "", "1,5", "01.Mai", "1.234,5")],
        *[("correct", v) for v in ("2", "", "0.5")],
        *[("components", v) for v in ("", "5.5", "top", "-5")],
        *[("mode", v) for v in ("BTH.", "BHT", "BTH")],
        ("subject", ""),
        ("mode", " "),
    ],
)
def test_a_bad_value_is_named_by_file_and_row(tmp_path, column, value):
    table = CLEAN.assign(correct=1).astype(str)
    table.loc[40, column] = value
    with pytest.raises(FacespaceError, match=rf"trials\.csv, row 42: {column} is"):
        load(saved(table, tmp_path))


@pytest.mark.parametrize(
    ("rt", "unit", "message"),
    [
        (CLEAN["rt"] * 1000, None, "look like milliseconds.*`rt_unit='ms'`"),
        (CLEAN["rt"], "ms", "look like seconds"),
        (CLEAN["rt"].mask(CLEAN["subject"] == "03", 900), None, "subject 03 look like milli"),
        (CLEAN["rt"].mask(CLEAN["subject"] != "03", 900), "ms", "subject 03 look like seconds"),
        ((CLEAN["rt"] * 1000).map("{:,.0f}".format), "ms", "thousands separator"),
        (CLEAN["rt"], "minutes", "s or ms"),
    ],
)
def test_doubtful_units_are_refused(tmp_path, rt, unit, message):
    with pytest.raises(FacespaceError, match=message):
        load(saved(CLEAN.assign(rt=rt), tmp_path), rt_unit=unit)


def test_an_error_with_no_rt_is_a_timeout_and_is_named(tmp_path):
    table = CLEAN.copy()
    table.loc[3, ["correct", "rt"]] = [0, None]
    data = load(saved(table, tmp_path))
    assert "1 trial with no response, the first in trials.csv, row 5" in data.notes[0]
    assert means_of(data)["rt"].loc[("BTH", "01"), 5] == pytest.approx(table["rt"][:12].mean())


def test_foreign_status_and_kind_columns_change_nothing(tmp_path):
    assert_same_as_clean(saved(CLEAN.assign(status="done", kind="target"), tmp_path))


def test_simulated_rows_are_not_pooled_with_real_ones(tmp_path):
    made_up = CLEAN.assign(kind="simulated", rt=9.0)
    path = saved(pd.concat([made_up, CLEAN.assign(kind="real")]), tmp_path)
    assert_same_as_clean(path)
    assert reasons(load(path))["01", "simulated, not real"] == 36
    assert load(path, data="simulated").analysed["rt"].eq(9).all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (CLEAN[:0], {}, "no trials"),
        (CLEAN, {"columns": {"speed": "rt"}}, "no column speed to map"),
        (CLEAN, {"columns": {"face": "item"}}, "no column item"),
        (CLEAN, {"where": "face"}, "`where` needs a column and a value"),
        (CLEAN, {"where": "task=match"}, "`where` names task, which is no column"),
        (CLEAN, {"where": "mode=TEX"}, "no row of .* has. The values there are: BTH and PIX"),
        (CLEAN, {"where": ["subject=01", "mode=PIX"]}, "`where` leaves no row"),
        (CLEAN, {"between": "mode", "within": "Mode"}, "cannot be both"),
        (CLEAN, {"between": "a,b,c"}, "`between` names 3 factors"),
        (CLEAN, {"within": "orientation"}, "no column orientation"),
        (CLEAN, {"between": "components"}, "name that factor with `within`"),
        (CLEAN, {"psychometric": "face"}, "`psychometric` needs a number"),
        (CLEAN.drop(columns=["mode", "components"]), {}, "`between` or `within` must say"),
        (CLEAN, {"data": "fake"}, "real, simulated or pilot"),
        (CLEAN, {"rules": {"rt_min": 1}}, "Is it rt_min_s"),
        (CLEAN, {"rules": {"rt_min_s": 2, "rt_max_s": 1}}, "below `rt_max_s`"),
        (CLEAN.assign(components=CLEAN.index), {}, "limit is 101"),
        (
            CLEAN.assign(components=[*CLEAN["components"][1:], 50]),
            {},
            "row 145: components is '50'",
        ),
    ],
)
def test_other_mistakes_name_their_cause(tmp_path, table, options, message):
    with pytest.raises(FacespaceError, match=message):
        load(saved(table, tmp_path), **options)
