import shutil
from threading import Event

import pandas as pd
import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.experiment.design.trial import Picture
from facespace.experiment.lab import pictures
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.layout import lay_out, room_needed
from facespace.study.folder import Study

from ..colours import colour_study, rows_for, write_images, write_table
from ..outsider import configure
from ..scripted import sit


def roles(made):
    return {factor.name: factor.role for factor in made.design.factors}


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
    assert list(roles(made)) == ["sex", "view", "morph", "group"]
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


def test_folders_of_pictures_give_faces_and_answers(tmp_path):
    write_images(tmp_path / "in" / "happy", [1, 2])
    write_images(tmp_path / "in" / "sad", [1, 3])
    made = facespace.new(tmp_path / "study", "identify", images=tmp_path / "in")
    answers = {c.images["image"]: c.answer for c in made.design.conditions}
    assert answers == {"happy_1.png": "happy", "2.png": "happy", "sad_1.png": "sad", "3.png": "sad"}
    assert (made.design.item, made.design.chance) == ("face", 0.5)
    assert facespace.new(tmp_path / "pairs", "choice", images=tmp_path / "in").trials == 6


@pytest.fixture(scope="module")
def tools(small_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    faces, labels = ["head001", "head002"], small_study / "labels.csv"
    for only in ("shape", "texture"):
        options = {"labels": labels, "towards": "male", "percent": [-50, 0, 50], "only": only}
        facespace.transform(small_study, faces, out=folder / "transform", **options)
    facespace.morph(small_study, *faces, steps=5, out=folder / "morph")
    return folder


def shown(made):
    """Each condition's images, by the ends of their names."""
    ends = [
        [file[:-4].split("_")[-1] for file in c.images.values()] for c in made.design.conditions
    ]
    return {tuple(pair) for pair in ends}


def test_a_tools_folder_needs_no_table(tools, small_study, tmp_path):
    def new(task, folder, **options):
        shutil.rmtree(tmp_path / "study", ignore_errors=True)
        return facespace.new(tmp_path / "study", task, images=folder, **options)

    made = new("choice", tools / "transform")
    assert shown(made) == {("+50", "-50")} and roles(made) == {"part": "mixed"} and made.trials == 4
    made = new("match", tools / "transform", where="percent=50")
    assert shown(made) == {("+0", "+50"), ("+50", "+0")}
    made = new("identify", tools / "morph", responses=["Ann", "Ben"], rotations=[0, 180])
    assert roles(made) == {"percent": "mixed", "rotation": "mixed"} and made.trials == 10
    made = new("same-different", tools / "morph")
    assert {("000", "002"), ("001", "003"), ("002", "004")} < shown(made)
    assert [c.answer for c in made.design.conditions] == ["different", "same"] * 3
    assert made.design.item is None  # one morph has no items beside its levels
    made = new("match", small_study, where="mode=BTH", adaptive="components", trials=20)
    assert shown(made) == {("ORIG", "BTH5"), ("ORIG", "BTH15"), ("ORIG", "BTH22")}
    assert (made.trials, Study(made.folder).background) == (20, 0)


def test_an_image_too_tall_for_the_screen_is_named_before_the_first_screen(tmp_path):
    write_images(tmp_path, [0])
    Image.new("RGB", (50, 400)).save(tmp_path / "tall.png")
    table = write_table(tmp_path, [{"image": "0.png"}, {"image": "tall.png"}])
    study = Study(facespace.new(tmp_path / "study", "rate", conditions=table).folder)
    geometry = Geometry(53, 57, (1920, 1080))
    with pytest.raises(FacespaceError, match=r"does not fit.*tall\.png, in row 3.*image_deg"):
        lay_out(geometry, study.settings.experiment, room_needed(study), (1920, 1080))


def test_pictures_in_memory_stay_within_their_bound(tmp_path, monkeypatch):
    study = Study(colour_study(tmp_path, "choice", rows_for("choice", 20)))
    geometry = Geometry(30, 57, (800, 600))
    layout = lay_out(geometry, study.settings.experiment, room_needed(study), (800, 600))
    monkeypatch.setattr(pictures, "MAX_PIXELS", 10 * layout.cell_px[0] * layout.cell_px[1])
    store, wanted = (
        pictures.Pictures(study, layout),
        [Picture(f"{n}.png", "left") for n in range(40)],
    )
    store.preload(wanted, Event())
    assert store.is_ready(wanted[0]) and not store.is_ready(wanted[10])
    assert [store.get(picture).getpixel((5, 5))[0] for picture in wanted] == list(range(40))
    assert sum(map(store.is_ready, wanted)) == 10


def pairs_of_a_mix(study, folder, task, faces, **amounts):
    """The manifest's rows for images `a` and `b` of each pair that has two different ones."""
    made = facespace.mix(study, faces, out=folder / "set", **amounts)
    row_of = {row["file"]: row for row in made.rows}
    design = facespace.new(folder / "own", task, images=made.folder).design
    pairs = [(row_of[each.images["a"]], row_of[each.images["b"]]) for each in design.conditions]
    return [(a, b) for a, b in pairs if a is not b]


def test_a_set_from_the_app_pairs_each_face_with_its_own_opposite(small_study, tmp_path):
    faces = ["head001", "head002", "head003"]
    pairs = pairs_of_a_mix(small_study, tmp_path, "choice", faces, k=5, caricature=[-50, 0, 50])
    assert [(a["face"], b["face"]) for a, b in pairs] == [(face, face) for face in faces]
    assert {(a["caricature_percent"], b["caricature_percent"]) for a, b in pairs} == {(50, -50)}


def test_a_morph_from_the_app_pairs_steps_that_are_two_apart(small_study, tmp_path):
    amounts = {"second": "head002", "morph": [0, 25, 50, 75, 100]}
    pairs = pairs_of_a_mix(small_study, tmp_path, "same-different", "head001", **amounts)
    steps = [(a["morph_percent"], b["morph_percent"]) for a, b in pairs]
    assert steps == [(0, 50), (25, 75), (50, 100)]


def test_a_pair_from_a_mix_of_two_amounts_differs_in_the_last_alone(small_study, tmp_path):
    amounts = {"caricature": [0, 40], "shape": {1: [0, 2]}}
    pairs = pairs_of_a_mix(small_study, tmp_path, "choice", "head001", **amounts)
    assert [(a["caricature_percent"], b["caricature_percent"]) for a, b in pairs] == [
        (0, 0),
        (40, 40),
    ]
    assert {(a["shape1_sd"], b["shape1_sd"]) for a, b in pairs} == {(2, 0)}


def test_responses_in_one_text_lose_the_spaces_after_their_commas(make):
    assert make(rows(), "identify", responses="happy, sad").design.responses == ("happy", "sad")


def test_a_column_that_the_export_would_take_for_its_own_is_refused(make):
    with pytest.raises(FacespaceError, match="has a column pause_s"):
        make([row | {"pause_s": 2} for row in rows()])


def test_a_typographic_minus_sign_leaves_a_factor_numeric(make):
    typeset = [row | {"morph": str(row["morph"]).replace("-", "−")} for row in rows()]
    factors = {factor.name: factor for factor in make(typeset, where="morph=-50,0").design.factors}
    assert factors["morph"].levels == (-50, 0)
