import base64
import csv
import shlex
import subprocess

import numpy as np
from playwright.sync_api import expect

import facespace
from facespace.stimuli.space.images import decode

from .controls import button, pick


def type_amount(page, title, amount):
    page.get_by_label(f"{title}, as a number", exact=True).fill(str(amount))
    expect(page.get_by_role("slider", name=title, exact=True)).to_have_attribute(
        "aria-valuenow", str(amount)
    )


def test_the_live_face_the_saved_picture_and_the_command_agree(visit, study, tmp_path):
    page = visit(study, "make")
    face = page.locator(".live-face[src]")
    unchanged = face.get_attribute("src")
    for title, amount in {"k": 9, "Morph": 40, "Transform": -80, "Shape 2": 3}.items():
        type_amount(page, title, amount)
    page.get_by_role("slider", name="Caricature").press("PageUp")
    expect(page.locator(".code")).to_contain_text("--caricature 10")
    button(page, "Save this picture").click()
    expect(page.get_by_text("Saved 1 picture in tools/mix.")).to_be_visible()

    (saved,) = (study / "tools" / "mix").glob("*.png")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy the command").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert {"--k", "--morph", "--transform", "--shape"} <= set(command)
    subprocess.run([*command, "--out", tmp_path / "again"], check=True)
    assert (tmp_path / "again" / saved.name).read_bytes() == saved.read_bytes()

    def distance_from_saved(url):
        shown = decode(base64.b64decode(url.partition(",")[2]))
        return np.abs(shown.astype(int) - decode(saved.read_bytes())).mean()

    assert distance_from_saved(face.get_attribute("src")) < 1 < distance_from_saved(unchanged)
    button(page, "Reset").click()
    expect(face).to_have_attribute("src", unchanged)


def test_a_set_is_saved_and_an_error_loses_no_input(visit, study):
    page = visit(study, "make")
    type_amount(page, "Caricature", 60)
    button(page, "Save a set").click()
    dialog = page.get_by_role("dialog")
    pick(page, "Faces", "Each of the 24 faces")
    dialog.get_by_label("Name of the set").fill("strong & weak")
    dialog.get_by_label("Steps").fill("0")
    button(page, "Save the set").click()
    expect(dialog.locator(".q-field--error")).to_contain_text("“Steps” must be from 2")
    dialog.get_by_label("Steps").fill("3")
    expect(dialog).to_contain_text("72 pictures")
    button(page, "Save the set").click()
    expect(page.get_by_text("Saved 72 pictures in tools/strong & weak.")).to_be_visible()
    with (study / "tools" / "strong & weak" / "manifest.csv").open(encoding="utf-8-sig") as file:
        assert {float(row["caricature_percent"]) for row in csv.DictReader(file)} == {-60, 0, 60}


def test_a_set_of_one_group_names_its_direction_and_can_be_looked_at(visit, study):
    with (study / "labels.csv").open(encoding="utf-8-sig") as file:
        men = {row["face"] for row in csv.DictReader(file) if row["sex"] == "male"}
    page = visit(study, "make")
    pick(page, "Transform along", "sex: female")
    type_amount(page, "Transform", 50)
    button(page, "Save a set").click()
    pick(page, "Faces", "Each face with sex: male")
    page.get_by_label("Steps").fill("2")
    summary = f"The transform is along sex: female. {2 * len(men)} pictures will be saved"
    expect(page.get_by_role("dialog")).to_contain_text(summary)
    button(page, "Save the set").click()
    button(page, "Check the set").click()
    with (study / "tools" / "set 1" / "manifest.csv").open(encoding="utf-8-sig") as file:
        assert {row["face"] for row in csv.DictReader(file)} == men

    pictures = page.locator(".set-pictures img")
    expect(pictures).to_have_count(2 * len(men))
    expect(pictures.first).to_have_js_property(
        "naturalWidth", facespace.open_space(study).settings.size
    )
    button(page, "Look for cues").click()
    expect(page.get_by_text("build again with “")).to_contain_text("make these pictures again")
    button(page, "Close").click()
    expect(pictures).to_have_count(0)


def test_a_rebuild_with_two_faces_is_followed(visit, study, small_heads, tmp_path):
    page = visit(study, "make")
    type_amount(page, "Caricature", 50)
    type_amount(page, "Shape 3", 1)
    (tmp_path / "two").mkdir()
    for name in ("head007.png", "head008.png"):
        (tmp_path / "two" / name).write_bytes((small_heads / name).read_bytes())
    facespace.build(tmp_path / "two", study)
    expect(page.locator(".code")).to_contain_text("head007 --caricature 50")
    expect(page.locator(".code")).not_to_contain_text("--shape")
    expect(page.get_by_label("k, as a number")).to_be_disabled()
