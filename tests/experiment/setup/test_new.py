"""`new --conditions`: a design from a table."""

import pandas as pd
import pytest

import facespace
from facespace import FacespaceError
from facespace.study.folder import Study

from ..colours import write_images, write_table
from ..outsider import configure
from ..scripted import sit


def rows():
    return [
        {"image": f"{2 * face + view}.png", "face": f"f{face}", "sex": "fm"[face % 2]}
        | {"view": ("front", "side")[view], "morph": morph, "group": group}
        for face in range(4)
        for view in range(2)
        for morph in (-50, 0, 50)
        for group in ("young", "old")
    ]


@pytest.fixture
def make(tmp_path):
    write_images(tmp_path, range(8))

    def new(table, task="rate", **options):
        return facespace.new(
            tmp_path / "study", task, conditions=write_table(tmp_path, table), **options
        )

    return new


def test_the_command_prints_the_design_in_words(cli, tmp_path):
    write_images(tmp_path, range(8))
    table = write_table(tmp_path, rows())
    options = ["--between", "Group", "--blocked", "view", "--repeats", 2, "--responses", "1,5"]
    result = cli("new", tmp_path / "study", "--task", "rate", "--conditions", table, *options)
    for phrase in (
        "Responses: 1, 2, 3, 4, 5.",
        "Between subjects: group (young and old)",
        "counterbalanced orders: view (front and side)",
        "trial to trial: sex (f and m)",
        "trial to trial: morph (-50, 0 and 50)",
        "Item: face (4)",
        "48 trials in 2 blocks (24 conditions, each 2 times), which takes about 4 minutes",
        "after every 4 subjects",
    ):
        assert phrase in result.stdout
    assert str(tmp_path) not in (tmp_path / "study/stimuli/conditions.csv").read_text()
    result = cli("new", tmp_path / "other", "--task", "identify", "--conditions", table)
    assert "such as --responses female,male" in result.stderr


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_study(make, tmp_path):
    clean = make(rows()).design
    table = pd.DataFrame(rows()).rename(columns=str.title)
    table["Image"] = ".\\" + table["Image"].str.upper()
    table.loc[9:, "View"] = table.loc[9:, "View"].str.upper()
    text = "My conditions\n\n" + table.to_csv(sep=";", index=False) + ";;;;;\n"
    (tmp_path / "saved.csv").write_text(text, "utf-16")
    table.to_excel(tmp_path / "saved.xlsx", index=False)
    for name in ("saved.csv", "saved.xlsx"):
        assert facespace.new(tmp_path / "s", "rate", conditions=tmp_path / name).design == clean


def test_a_column_that_restates_another_is_logged_but_is_no_factor(make):
    table = [row | {"sign": row["morph"] > 0, "norm": row["face"][1] + ".5"} for row in rows()]
    made = make(table)
    assert [factor.name for factor in made.design.factors] == ["sex", "view", "morph", "group"]
    assert "Also in the log: sign and norm" in made.description


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"image": "absent.png"}, {}, r"row 5: image names absent\.png, and there is no such"),
        ({"image": "conditions.csv"}, {}, r"row 5: .*conditions\.csv: unreadable"),
        ({"view": ""}, {}, "row 5: view is empty"),
        ({"view": "side."}, {}, r"row 5: view is 'side\.', and elsewhere .* front and side"),
        ({"morph": "#DIV/0!"}, {}, "row 5: morph is '#DIV/0!', and elsewhere .* -50, 0 and 50"),
        ({"view": "back"}, {"blocked": "view"}, "cannot be balanced: view = side has 24 trials"),
        ({}, {"between": ["sex", "face"]}, "cannot be balanced: no row has sex = f with face = f1"),
        ({}, {"between": "view", "blocked": "view"}, "cannot be both"),
        ({}, {"blocked": "veiw"}, "`blocked` names veiw.*view"),
        ({}, {"adaptive": "morph", "trials": 9}, "`adaptive` needs a task with two"),
        ({}, {"task": "identify", "responses": "a,b", "adaptive": "view", "trials": 9}, "numbers"),
        ({}, {"task": "identify", "responses": "a,b", "adaptive": "morph"}, "`trials=60`"),
        ({}, {"trials": 9}, "needs `adaptive`"),
        ({}, {"repeats": 1000}, "limit is 20,000"),
        ({}, {"responses": [0, 100]}, "2 to 10 different"),
        ({}, {"task": "choice"}, "has no column a and b"),
        ({}, {"task": "sort"}, "`task` is one of"),
        ({}, {"where": "sex=x"}, "choose from: f and m"),
        ({}, {"settings": {"exposure": 1}}, "Is it exposure_s"),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_leaves_nothing(
    make, tmp_path, change, options, message
):
    table = rows()
    table[3] |= change
    with pytest.raises(FacespaceError, match=message):
        make(table, **options)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("trigger", 256, "row 2: the trigger is '256'"),
        ("rotation", "upside down", "row 2: the rotation is"),
        ("answer", "maybe", "row 2: the answer is 'maybe'. Write one of: yes, no"),
        ("rt", 1, "has a column rt, and so has every session's log"),
    ],
)
def test_a_bad_optional_column_is_named(make, column, cell, message):
    with pytest.raises(FacespaceError, match=message):
        make([{"image": "0.png", column: cell}], "identify", responses=["yes", "no"])


def test_it_can_be_made_again_with_edits_kept_until_a_subject_has_started(make, tmp_path):
    study = make(rows()).folder
    configure(study, fixation_s=0.25)
    assert make(rows()[:6], repeats=3).trials == 18
    assert Study(study).settings.experiment.fixation_s == 0.25
    assert [path.name for path in study.glob("stimuli/*.png")] == ["0.png"]
    sit(study, "a", 1, trials=1)
    with pytest.raises(FacespaceError, match="has real sessions"):
        make(rows())
    conditions = study / "stimuli/conditions.csv"
    conditions.write_text(conditions.read_text().replace("young", "new", 1))
    with pytest.raises(FacespaceError, match="have changed since"):
        facespace.run(study, "b")


def test_a_built_study_is_not_replaced(small_study):
    with pytest.raises(FacespaceError, match="Name a new folder"):
        facespace.new(small_study, "rate", images=small_study)


def test_responses_in_one_text_lose_the_spaces_after_their_commas(make):
    assert make(rows(), "identify", responses="happy, sad").design.responses == ("happy", "sad")


def test_a_column_that_the_export_would_take_for_its_own_is_refused(make):
    with pytest.raises(FacespaceError, match="has a column pause_s"):
        make([row | {"pause_s": 2} for row in rows()])


def test_a_typographic_minus_sign_leaves_a_factor_numeric(make):
    typeset = [row | {"morph": str(row["morph"]).replace("-", "−")} for row in rows()]
    factors = {factor.name: factor for factor in make(typeset, where="morph=-50,0").design.factors}
    assert factors["morph"].levels == (-50, 0)
