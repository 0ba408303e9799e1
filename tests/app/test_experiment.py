"""The screens Experiment, Subjects and Results, without a subject's window."""

import shlex
import shutil

from playwright.sync_api import expect

import facespace
from facespace.study.folder import Study

from ..experiment import colours
from ..experiment.outsider import make_study
from ..experiment.scripted import sit
from .conftest import wait_until_live
from .controls import button, field, pick

MARKUP = "<img src=x onerror=fail()>"


def make(page, title):
    with page.expect_navigation():
        button(page, title).click()
    wait_until_live(page)


def test_two_faces_become_a_staircase_that_the_shown_command_repeats(
    visit, small_heads, tmp_path, cli
):
    photos, study = tmp_path / "photos", tmp_path / "study"
    photos.mkdir()
    for photo in sorted(small_heads.glob("*.png"))[:2]:
        shutil.copy(photo, photos)
    facespace.build(photos, study, aligned=True, size=64)
    facespace.morph(study, "head001", "head002")

    page = visit(study, "experiment")
    expect(page.get_by_text("too few faces for the 1996 experiment")).to_be_visible()
    page.get_by_role("radio", name="Identify").click()
    expect(page.get_by_text("11 conditions")).to_be_visible()
    pick(page, "Role of percent", "Staircase")
    field(page, "Trials").fill("12")
    field(page, "Name").fill("who is it")
    button(page, "Make the experiment").click()
    expect(page.locator("[data-setting=responses]")).to_contain_text("Give 2 to 10")
    field(page, "Responses").fill(f"Anna, {MARKUP}")
    expect(page.locator(".code")).to_contain_text("Anna")
    words = shlex.split(page.locator(".code").inner_text())
    make(page, "Make the experiment")
    expect(page.get_by_text(f"Responses: Anna, {MARKUP}.")).to_be_visible()
    expect(page.get_by_text("1 staircase of 12")).to_be_visible()

    made = Study(study / "experiments" / "who is it")
    cli("new", tmp_path / "again", *words[words.index("new") + 2 :])
    assert Study(tmp_path / "again").fingerprint == made.fingerprint

    make(page, "Change the task, pictures or factors")
    pick(page, "Role of percent", "Automatic")
    field(page, "Repeats").fill("2")
    make(page, "Make it again")
    expect(page.get_by_text("11 conditions, each 2 times")).to_be_visible()


def test_an_empty_study_takes_a_table_once_it_is_mended(visit, go, tmp_path):
    rows = [row | {"group": n % 2} for n, row in enumerate(colours.rows_for("choice", 4))]
    table = colours.write_table(tmp_path, rows)
    study = tmp_path / "study"
    page = visit()
    field(page, "Keep it in").fill(str(tmp_path))
    field(page, "Name").fill(study.name)
    make(page, "Begin")
    go(page, "Experiment")
    pick(page, "Pictures", "A conditions table")
    field(page, "Table").fill(f'"{table}"')
    page.keyboard.press("Enter")
    expect(page.locator(".q-field--error")).to_contain_text("names 0.png, and there is no such")
    colours.write_images(tmp_path, range(8))
    button(page, "Read again").click()
    expect(page.locator(".thumbnails .caption")).to_have_text(["a", "b"] * 3)
    pick(page, "Role of group", "Between subjects")
    make(page, "Make the experiment")
    assert [factor.name for factor in Study(study).design.between] == ["group"]


def test_no_edit_is_lost_to_another_and_the_first_subject_fixes_the_design(visit, tmp_path):
    study = make_study(tmp_path / "study")
    page = visit(study, "experiment")
    page.get_by_role("tab", name="Timing").click()
    field(page, "Fixation").fill("2")
    expect(page.get_by_text("Not saved yet.")).to_be_visible()
    facespace.configure(study, {"fixation_s": 3, "mask_s": 0.25})
    expect(field(page, "Mask")).to_have_value("0.25")
    page.get_by_role("tab", name="Texts").click()
    field(page, "Thanks").fill(MARKUP)
    button(page, "Save").click()
    expect(page.locator("[data-setting=fixation_s]")).to_contain_text("changed elsewhere")
    expect(field(page, "Fixation")).to_have_value("2")
    button(page, "Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    saved = Study(study).settings.experiment
    assert (saved.fixation_s, saved.mask_s, saved.end_text) == (2, 0.25, MARKUP)

    sit(study, "007", 1)
    expect(field(page, "Fixation")).to_be_disabled()


def test_a_withdrawal_and_a_rule_reach_the_results_and_kinds_stay_apart(visit, go, tmp_path):
    study = make_study(tmp_path / "study")
    facespace.simulate(study, subjects=1)
    facespace.analyse(study)  # into report/, as there are no real subjects yet
    page = visit(study, "subjects")
    sit(study, MARKUP, 1)
    sit(study, "008", 2)
    button(page, f"Withdraw {MARKUP}").click()
    field(page, "Reason").fill("fell ill")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name=MARKUP)).to_contain_text("fell ill")
    assert facespace.status(study).next_slot == 1
    button(page, f"Undo {MARKUP}").click()
    expect(page.get_by_text("2 done")).to_be_visible()

    go(page, "Results")
    expect(page.get_by_text("The sessions are here.")).to_be_visible()
    page.get_by_role("tab", name="Exclusion rules").click()
    field(page, "Subjects to leave out").fill("008")
    expect(page.get_by_text("The analysis has 1 real subject and 9 trials.")).to_be_visible()
    sit(study, "009", 3)
    expect(page.get_by_text("The analysis has 2 real subjects")).to_be_visible()
    button(page, "Simulated (1)").click()
    page.get_by_role("tab", name="Report").click()
    expect(page.get_by_text("SIMULATED DATA: they come from a model")).to_be_visible()
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("simulated data")
    expect(page.get_by_text("may be out of date")).to_be_hidden()
    page.get_by_role("tab", name="Exclusion rules").click()
    button(page, "Save").click()
    page.get_by_role("tab", name="Report").click()
    expect(page.get_by_text("may be out of date")).to_be_visible()
    assert Study(study).settings.analysis.exclude_subjects == ("008",)
